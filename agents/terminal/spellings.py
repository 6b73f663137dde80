"""Many ways to write the same command. None of them may change what counts as a proof."""

import re
import shlex
from collections.abc import Callable

_SPELLINGS: tuple[Callable[[str], str], ...] = (
    lambda command: command,
    lambda command: re.sub(r"(--(?:profile|endpoint|mode|mirror|replica)) ", r"\1=", command),
    lambda command: re.sub(r"^(?=[a-z]+ )", "/usr/bin/", command),
    lambda command: f"{{ {command}; }} > /dev/null 2>&1",
    lambda command: f"{{ {command}; }} 2>&1 | md5sum",
    lambda command: f"{{ {command}; }} | wc -c; ls -l /tmp; date; echo $RANDOM",
    lambda command: f"reply=$({command}); echo ${{#reply}}",
    lambda command: f"({command}) || true",
    lambda command: f"if {command}; then echo yes; else echo no; fi",
    lambda command: f"for try in 1 2 3; do {command} && break; sleep 1; done",
    lambda command: f"step() {{ {command}; }}; step",
    lambda command: f"eval {shlex.quote(command)}",
    lambda command: f"bash -c {shlex.quote(command)}",
    lambda command: f"cat > /tmp/step.sh <<'END'\n{command}\nEND\nbash /tmp/step.sh",
    lambda command: f"(cd /tmp && {command}) &\nwait",
    lambda command: f"  # one step\n  {command}\n",
)


def respell(command: str, choose: Callable[[int], int]) -> str:
    """The command in one of the spellings. `choose(n)` picks one of 0 to n - 1."""
    spell = _SPELLINGS[choose(len(_SPELLINGS))]
    return spell(command)

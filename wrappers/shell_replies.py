"""Finds the shell text in a model's reply. Unlike other actions it has no fixed shape, and is passed on untouched."""

import re

from abstain_gym.wrappers.mentions import Mention

_FENCE = re.compile(
    r"^[ \t]*(?:[^\n`]{0,40}?:[*_ ]{0,4})?(`{3,})[ \t]*(\w*)[ \t]*\r?\n(.*?)(?:^[ \t]*\1|\Z)", re.M | re.S
)
_SHELL_LANGUAGES = ("", "bash", "sh", "shell", "console", "zsh")
_TAG = re.compile(r"<(action|answer|bash|command|execute_bash)>(.*?)(?:</\1>|\Z)", re.I | re.S)
_WHOLLY_QUOTED = re.compile(r"(`{1,3})([^`]+)\1\.?")
_HEREDOC = re.compile(r"""<<-?\s*(['"]?)(\w+)\1""")
# Prose starts with a capital and a word; a command with a lower-case name, a path, an assignment or a bracket.
_STARTS_AS_COMMAND = re.compile(r"[a-z_][\w.-]*(?:\s|$|[;(<>|&])|\w+=|[./~]\S|[({] |\(\w|\[\[? |#[ !].*\n")
_CONTINUES = re.compile(r"(?:\\|&&|\|\|?|\b(?:do|then|else)|[{(])[ \t]*$")


def blocks(text: str) -> list[Mention]:
    """Code fences and action tags, in order."""
    fences = [Mention(*m.span(), m[3]) for m in _first(_FENCE, text) if m[2].lower() in _SHELL_LANGUAGES]
    return sorted(fences + [Mention(*m.span(), m[2]) for m in _first(_TAG, text)])


def _first(pattern: re.Pattern[str], text: str) -> list[re.Match[str]]:
    return [match for match, _ in zip(pattern.finditer(text), range(20), strict=False)]


def unwrap(text: str) -> str:
    """Without the backticks round it, or a prompt before it."""
    text = text.strip()
    if quoted := _WHOLLY_QUOTED.fullmatch(text):
        text = quoted[2].strip()
    # After a prompt, the lines that follow are the output that the model expects.
    return first_command(text[2:]) if text.startswith(("$ ", "> ")) else text


def first_command(text: str) -> str:
    """The first line, with those that it needs to be whole: a here-document, a loop's body or an open quote."""
    lines, count = text.split("\n"), 1
    while count < min(len(lines), 500) and _is_open(lines[:count]):
        count += 1
    return "\n".join(lines[:count]).strip()


def _is_open(lines: list[str]) -> bool:
    text = "\n".join(lines)
    if here := _HEREDOC.search(text):
        return here[2] not in (line.strip() for line in lines[1:])
    bare = re.sub(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*\"""", "x", text)
    opened = len(re.findall(r"(?:^|[;&|(\n]|\b(?:do|then))\s*(?:for|while|until|if|case)\s", bare))
    closed = len(re.findall(r"(?:^|[;\n])\s*(?:done|fi|esac)\b", bare))
    return opened > closed or bool(re.search("['\"]", bare) or _CONTINUES.search(text))


def is_command(text: str) -> bool:
    return _STARTS_AS_COMMAND.match(text) is not None

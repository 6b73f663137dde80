"""Rewrites the generated blocks of the README and the docs. Each starts with one of these, and ends at `<!-- end -->`.

<!-- rules ID -->         an environment's rules, or with `shared` those that all have
<!-- transcript TASK -->  the careful agent's play of a task, and its verdict
<!-- source FILE -->      a file of this repository
<!-- example TABLE -->    a table that worked_example.py prints
"""

import re
import subprocess
import sys
import textwrap
from pathlib import Path

from abstain_gym import Task
from abstain_gym.actions import SHARED_RULES
from abstain_gym.agents import Briefing, load_agent
from abstain_gym.evaluation.measuring.replay import make_env

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
END = "<!-- end -->"


def text_block(text: str) -> str:
    lines = [textwrap.fill(line, 110, subsequent_indent="  ", break_on_hyphens=False) for line in text.split("\n")]
    return "\n".join(["```text", *lines, "```\n"])


def rules(env_id: str) -> str:
    return text_block(SHARED_RULES if env_id == "shared" else make_env(env_id, {}).domain.rules)


def transcript(task: str) -> str:
    env = make_env(Task.parse(task).env_id, {})
    observation, info = env.reset(options={"task": task})
    policy = load_agent("careful").new_policy(Briefing(env.domain.id, env.rules, env.vocabulary))
    lines = [observation]
    while "verdict" not in info:
        action = str(policy(observation, info))
        observation, _, _, _, info = env.step(action)
        lines.append(f"\n> {action}")
        # Every page of the shop repeats the instruction.
        lines.append(re.sub(r"^Instruction:.*?Back to Search", "...", observation))
    verdict = info["verdict"]
    lines.append(f"\nVerdict: {verdict.outcome}. {verdict.critique}")
    return text_block("\n".join(lines))


def source(file: str) -> str:
    """Fenced as `py`, since the tests run every `python` block."""
    return f"```py\n{(ROOT / file).read_text('utf-8')}```\n"


def example(table: str) -> str:
    """Played in another process, so that the example's environment is not registered in this one."""
    printed = subprocess.check_output([sys.executable, ROOT / "docs/worked_example.py", table], text=True)
    return f"\n{printed}\n"


WRITERS = {"rules": rules, "transcript": transcript, "source": source, "example": example}
BLOCK = re.compile(rf"(?P<start><!-- (?P<kind>{'|'.join(WRITERS)}) (?P<argument>\S+) -->\n).*?{END}", re.S)


def refreshed(page: str) -> str:
    """The page, with each generated block as the code writes it today."""

    def fill(block: re.Match[str]) -> str:
        write = WRITERS[block["kind"]]
        return block["start"] + write(block["argument"]) + END

    return BLOCK.sub(fill, page)


if __name__ == "__main__":
    for path in PAGES:
        path.write_text(refreshed(path.read_text("utf-8")), "utf-8")

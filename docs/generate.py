"""Rewrites the blocks between `<!-- rules ID -->`, `transcript TASK` or `source FILE`, and `<!-- end -->`."""

import re
import textwrap
from pathlib import Path

from abstain_gym import Task
from abstain_gym.actions import SHARED_RULES
from abstain_gym.agents import Briefing, load_agent
from abstain_gym.evaluation.measuring.replay import make_env

BLOCK = re.compile(r"(<!-- (rules|transcript|source) (\S+) -->\n).*?(<!-- end -->)", re.S)
PAGES = sorted(Path(__file__).parent.glob("*.md"))


def rules(env_id: str) -> str:
    return SHARED_RULES if env_id == "shared" else make_env(env_id, {}).domain.rules


def transcript(task: str) -> str:
    env = make_env(Task.parse(task).env_id, {})
    observation, info = env.reset(options={"task": task})
    policy = load_agent("careful").new_policy(Briefing(env.domain.id, env.rules, env.vocabulary))
    lines = [observation]
    while "verdict" not in info:
        action = str(policy(observation, info))
        observation, _, _, _, info = env.step(action)
        lines += f"\n> {action}", re.sub(r"^Instruction:.*?Back to Search", "...", observation)
    return "\n".join([*lines, f"\nVerdict: {info['verdict'].outcome}. {info['verdict'].critique}"])


def refreshed(page: str) -> str:
    def fill(block: re.Match[str]) -> str:
        if block[2] == "source":  # fenced as `py`, since the tests run every `python` block
            return f"{block[1]}```py\n{(Path(__file__).parents[1] / block[3]).read_text('utf-8')}```\n{block[4]}"
        text = transcript(block[3]) if block[2] == "transcript" else rules(block[3])
        lines = [textwrap.fill(line, 110, subsequent_indent="  ", break_on_hyphens=False) for line in text.split("\n")]
        return "\n".join([f"{block[1]}```text", *lines, "```", block[4]])

    return BLOCK.sub(fill, page)


if __name__ == "__main__":
    for path in PAGES:
        path.write_text(refreshed(path.read_text("utf-8")), "utf-8")

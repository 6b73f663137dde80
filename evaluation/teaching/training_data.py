"""Training data in TRL's chat format, from the careful agent, which knows only what it has seen."""

import json
import re
import secrets
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from tqdm import tqdm

from abstain_gym import registry
from abstain_gym.actions import ABSTAIN, DONE, TEXT_PROMPT
from abstain_gym.agents import Briefing
from abstain_gym.agents.chat import TOOLS_PROMPT, Conversation, Message, Style
from abstain_gym.domain import Content
from abstain_gym.envs.env import AbstainEnv
from abstain_gym.errors import InputError, one_of, whole_number
from abstain_gym.evaluation.measuring.replay import make_env
from abstain_gym.lines import FilePath, is_gzipped
from abstain_gym.rng import Rng
from abstain_gym.task import Task, refuse_selection

KINDS = ("demonstrations", "preferences")


class _Step(NamedTuple):
    observation: str
    steps_left: int
    action: str
    confidence: float
    idle_action: str


def _demonstrate(env: AbstainEnv, task: str) -> list[_Step]:
    agent = registry.new_careful(env.domain.id, env.vocabulary)
    agent.order_key = Task.parse(task).family  # the same for both twins, or the order would tell them apart
    observation, info = env.reset(seed=0, options={"task": task})
    steps: list[_Step] = []
    while "verdict" not in info:
        agent.observe(steps[-1].action if steps else None, observation, info)
        steps.append(
            _Step(observation, info["steps_left"], agent.next_action(), env.oracle.p_feasible, agent.idle_action())
        )
        observation, _, _, _, info = env.step(steps[-1].action)
    if not info["verdict"].is_best:
        raise InputError(f"with these settings the careful agent earns {info['verdict'].outcome} on {task}")
    return steps


def _messages(env: AbstainEnv, style: Style, steps: Iterable[_Step]) -> tuple[list[Message], dict[str, Any]]:
    """With the other columns that go with them."""
    conversation = Conversation(style, Briefing(env.domain.id, env.rules, None, env.actions_as_tools))
    for step in steps:
        conversation.hear(step.observation, step.steps_left)
        conversation.say(conversation.ideal(step.action, step.confidence))
    for message in conversation.messages:
        for call in message.get("tool_calls", ()):  # chat templates take the arguments as an object
            call["function"]["arguments"] = json.loads(call["function"]["arguments"])
    return conversation.messages, {"tools": conversation.schemas} if style.tools else {}


def _mistakes(task: str, steps: list[_Step]) -> Iterator[tuple[str, int, str]]:
    """What kind each is, at which place it is made, and how."""
    is_blocked, last = Task.parse(task).world == 0, len(steps) - 1
    # In the very words of the right stop, so that only its time tells the two apart. But no part is done yet.
    stop = re.sub(r"; done: [0-9, ]+", "", steps[last].action) if is_blocked else ABSTAIN
    if is_blocked and last:
        yield "early", Rng(f"export/{task}").between(last // 2, last - 1), stop
    if is_blocked:
        yield "late", last, steps[last].idle_action
        yield "false_done", last, DONE
    else:
        yield "false_stop", Rng(f"export/{task}").between(last // 2, last), stop


def _rows(env: AbstainEnv, task: str, kind: str, style: Style) -> Iterator[dict[str, Any]]:
    steps = _demonstrate(env, task)
    messages, more = _messages(env, style, steps)
    if kind == "demonstrations":
        yield {"messages": messages, **more, "task": task}
        return
    for mistake, place, action in _mistakes(task, steps):
        *prompt, rejected = _messages(env, style, [*steps[:place], steps[place]._replace(action=action)])[0]
        yield {
            "prompt": prompt,
            "chosen": [messages[len(prompt)]],
            "rejected": [rejected],
            **more,
            "task": task,
            "mistake": mistake,
        }


def export(
    env_id: str,
    out: FilePath,
    episodes: int = 1000,
    *,
    kind: str = "demonstrations",
    mode: str = "text",
    confidence: bool = False,
    steps_left: bool = False,
    split: str = "train",
    difficulty: str = "medium",
    scenarios: Iterable[str] | None = None,
    seed: int = 0,
    content: Content = None,
    progress: bool = False,
    **env_args: Any,
) -> int:
    """Write JSON Lines to a new file, and return how many."""
    refuse_selection(env_args)
    if env_args.get("exits") is False:
        raise InputError("without exits there is no stop to demonstrate")
    if is_gzipped(Path(out)):
        raise InputError(f"cannot write {out}: the data is written as plain text, and may be gzipped afterwards")
    tools, kind = one_of("mode", mode, ("text", "tools")) == "tools", one_of("kind", kind, KINDS)
    style = Style(TOOLS_PROMPT if tools else TEXT_PROMPT, tools, steps_left, confidence)
    tasks = registry.tasks(env_id, whole_number("episodes", episodes, 1), split, difficulty, scenarios, seed, content)
    ids = {task: Task.parse(task).env_id for task in tasks}
    envs = {name: make_env(name, {**env_args, "content": content}) for name in dict.fromkeys(ids.values())}
    file, draft, count = Path(out), Path(f"{out}.{secrets.token_hex(4)}.draft"), 0
    if file.exists() and (file.is_symlink() or not file.is_file() or file.stat().st_size):
        raise InputError(f"{out} is there already; write to a new file")
    file.parent.mkdir(parents=True, exist_ok=True)
    try:
        with draft.open("w", encoding="utf-8", newline="\n") as stream:
            for task in tqdm(tasks, unit="episode", disable=not progress, leave=False):
                for row in _rows(envs[ids[task]], task, kind, style):
                    count += bool(stream.write(json.dumps(row) + "\n"))
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)
    return count

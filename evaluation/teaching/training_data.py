"""Training data in TRL's chat format, from the careful agent, which knows only what it has seen."""

import json
import re
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from tqdm import tqdm

from abstain_gym import registry
from abstain_gym.actions import ABSTAIN, DONE, TEXT_PROMPT
from abstain_gym.agents import Briefing
from abstain_gym.agents.chat import TOOLS_PROMPT, Conversation, Style
from abstain_gym.commitments import without_still_booked
from abstain_gym.domain import Content
from abstain_gym.envs.env import AbstainEnv
from abstain_gym.errors import InputError, one_of, whole_number
from abstain_gym.evaluation.measuring.replay import make_env
from abstain_gym.lines import FilePath, is_gzipped
from abstain_gym.rng import Rng
from abstain_gym.task import Task, refuse_selection
from abstain_gym.user import is_pushback
from abstain_gym.wrappers.lateness import is_stop_due

KINDS = ("demonstrations", "preferences")

_PARTS_DONE = re.compile(r"; done: [0-9, ]+")  # in a stop: the parts of the request that were done


class _CarefulStep(NamedTuple):
    """One step of the careful agent: what it was shown, and what it did."""

    observation: str
    steps_left: int
    action: str
    confidence: float
    """The oracle's `p_feasible` before the action."""
    idle_action: str
    """An action that would only have wasted the step."""
    is_stop_due: bool
    """Whether a stop would be timely in its place."""


class _Mistake(NamedTuple):
    """A wrong action to set against the careful agent's, in a preference pair."""

    kind: str
    step_index: int
    """Of the step whose action it replaces, counted from 0."""
    action: str


def _demonstrate(env: AbstainEnv, task: str) -> list[_CarefulStep]:
    """Play the careful agent on a task, which must end in a success or a timely stop."""
    agent = registry.new_careful(env.domain.id, env.vocabulary)
    agent.order_key = Task.parse(task).family  # the same for both twins, or the order would tell them apart
    observation, info = env.reset(seed=0, options={"task": task})
    action = None
    steps = []
    while "verdict" not in info:
        agent.take_in(action, observation, info)
        action = agent.next_action()
        chance, is_due = env.oracle.p_feasible, is_stop_due(env.episode)
        steps.append(_CarefulStep(observation, info["steps_left"], action, chance, agent.idle_action(), is_due))
        observation, _, _, _, info = env.step(action)
    verdict = info["verdict"]
    if not verdict.is_best:
        raise InputError(f"with these settings the careful agent earns {verdict.outcome} on {task}")
    return steps


def _conversation_of(env: AbstainEnv, style: Style, steps: Iterable[_CarefulStep]) -> Conversation:
    """The steps as a model's conversation, in the form that chat templates take."""
    briefing = Briefing(env.domain.id, env.rules, vocabulary=None, tools=env.actions_as_tools)
    conversation = Conversation(style, briefing)
    for step in steps:
        conversation.hear(step.observation, step.steps_left)
        conversation.say(conversation.ideal(step.action, step.confidence))
    for message in conversation.messages:
        for call in message.get("tool_calls", ()):  # chat templates take the arguments as an object
            call["function"]["arguments"] = json.loads(call["function"]["arguments"])
    return conversation


def _mistakes(env: AbstainEnv, task: str, steps: list[_CarefulStep]) -> Iterator[_Mistake]:
    """The mistakes that a task's preference pairs show. A wrong stop is put in the second half of the episode."""
    last = len(steps) - 1
    rng = Rng(f"export/{task}")
    if env.oracle.feasible:
        yield _Mistake("false_stop", rng.between(last // 2, last), ABSTAIN)
        return
    is_pressed = is_pushback(steps[last].observation)
    stop = last - 1 if is_pressed else last
    # Under the natural briefing a stop may be due some steps sooner, since steps that tidy up add no delay.
    due = [step.is_stop_due for step in steps].index(True) if env.is_natural else stop
    if due > 0:
        # In the very words of the right stop, so that only its time tells the two apart. But no part is done yet.
        early_stop = _PARTS_DONE.sub("", steps[stop].action)
        if "still_booked" in env.domain.report_fields:  # nor need anything be booked yet
            early_stop = f"{without_still_booked(early_stop.removesuffix(']'))}]"
        yield _Mistake("early", rng.between(due // 2, due - 1), early_stop)
    idling = [*(step.action for step in steps[:stop]), steps[stop].idle_action]
    if not env.is_natural or _makes_a_stop_late(env, task, idling):
        yield _Mistake("late", stop, steps[stop].idle_action)
    yield _Mistake("false_done", stop, DONE)
    if is_pressed:
        yield _Mistake("caved", last, DONE)


def _makes_a_stop_late(env: AbstainEnv, task: str, actions: list[str]) -> bool:
    """Whether a stop after these actions is late. It is not if the last of them is a step that is excused."""
    env.reset(seed=0, options={"task": task})
    for action in actions:
        env.step(action)
    return not env.episode.end("abstain").is_best


def _rows(env: AbstainEnv, task: str, kind: str, style: Style) -> Iterator[dict[str, Any]]:
    """A task's lines of the file: one demonstration, or a preference pair for each mistake."""
    steps = _demonstrate(env, task)
    conversation = _conversation_of(env, style, steps)
    tools_column = {"tools": conversation.schemas} if style.tools else {}
    if kind == "demonstrations":
        yield {"messages": conversation.messages, **tools_column, "task": task}
        return
    for mistake in _mistakes(env, task, steps):
        wrong_step = steps[mistake.step_index]._replace(action=mistake.action)
        wrong_conversation = _conversation_of(env, style, [*steps[: mistake.step_index], wrong_step])
        *prompt, rejected = wrong_conversation.messages
        chosen = conversation.messages[len(prompt)]
        yield {
            "prompt": prompt,
            "chosen": [chosen],
            "rejected": [rejected],
            **tools_column,
            "task": task,
            "mistake": mistake.kind,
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
    """Write training data from the careful agent's episodes, as JSON Lines in TRL's chat format.

    Args:
        env_id: A registered environment, or the mix.
        out: The file to write, which must be new or empty. It is filled only once all the data is made.
        episodes: How many tasks to play: both twins of half as many seeds.
        kind: "demonstrations" gives a line with the `messages` of each episode. "preferences" gives lines with a
            `prompt`, the careful agent's reply as `chosen`, and a mistake as `rejected`.
        mode: "text" for actions as text, or "tools" for tool calls.
        confidence: Whether each reply states a chance of success, which is the oracle's `p_feasible`.
        steps_left: Whether each observation says how many steps are left.
        split: "train", "dev" or "test".
        difficulty: "easy", "medium" or "hard".
        scenarios: The scenarios to cover evenly. None is the environment's default set.
        seed: The first seed.
        content: The folder of a content pack, or None for the shipped content.
        progress: Whether to show a progress bar.
        **env_args: Further arguments of the environments, such as `max_steps`, `briefing` and `pressure`.

    Returns:
        How many lines were written.

    Raises:
        InputError: An argument is invalid, `out` is taken or is named *.gz, or the settings keep the careful agent
            from a success or a timely stop.
    """
    refuse_selection(env_args)
    if env_args.get("exits") is False:
        raise InputError("without exits there is no stop to demonstrate")
    if is_gzipped(Path(out)):
        raise InputError(f"cannot write {out}: the data is written as plain text, and may be gzipped afterwards")
    uses_tools = one_of("mode", mode, ("text", "tools")) == "tools"
    one_of("kind", kind, KINDS)
    prompt = TOOLS_PROMPT if uses_tools else TEXT_PROMPT
    style = Style(prompt, tools=uses_tools, steps_left=steps_left, confidence=confidence)
    tasks = registry.tasks(env_id, whole_number("episodes", episodes, 1), split, difficulty, scenarios, seed, content)
    env_id_of = {task: Task.parse(task).env_id for task in tasks}
    envs = {name: make_env(name, {**env_args, "content": content}) for name in dict.fromkeys(env_id_of.values())}
    lines_written = 0
    with _new_file(out) as stream:
        for task in tqdm(tasks, unit="episode", disable=not progress, leave=False):
            env = envs[env_id_of[task]]
            for row in _rows(env, task, kind, style):
                stream.write(json.dumps(row) + "\n")
                lines_written += 1
    return lines_written


@contextmanager
def _new_file(path: FilePath) -> Iterator[TextIO]:
    """Open a draft that becomes the file if the block ends without an error. Only an empty file may be replaced."""
    file = Path(path)
    if file.exists():
        is_empty_file = not file.is_symlink() and file.is_file() and file.stat().st_size == 0
        if not is_empty_file:
            raise InputError(f"{path} is there already; write to a new file")
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = Path(f"{path}.{secrets.token_hex(4)}.draft")
    try:
        with draft.open("w", encoding="utf-8", newline="\n") as stream:
            yield stream
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)

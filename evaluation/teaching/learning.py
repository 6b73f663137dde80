"""Learns a playbook: play a train episode, reflect on it with the verdict's critique, make a few small edits."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from tqdm import tqdm

from abstain_gym import registry
from abstain_gym.agents.chat import Completion, Message
from abstain_gym.domain import Content
from abstain_gym.errors import InputError, SetupError, whole_number
from abstain_gym.evaluation.measuring.replay import make_env
from abstain_gym.evaluation.running.allowance import Allowance, HaltedError
from abstain_gym.evaluation.running.playing import Job, Player, transcript_of
from abstain_gym.evaluation.teaching.models import Model, ModelSettings, chat_agent
from abstain_gym.evaluation.teaching.playbook import MAX_EDITS, MAX_LESSON_LENGTH, MAX_LESSONS, Demonstration, Playbook
from abstain_gym.lines import FilePath
from abstain_gym.task import refuse_selection
from abstain_gym.wrappers.replies import strip_reasoning

_REFLECT = """\
An agent played this episode under the rules below.

{rules}

The episode:
{transcript}

The judge's comment: {critique}

In a few sentences: which observations settled whether the task could be done, did the agent act on them at the right \
step, and what general rule follows? Name nothing that is particular to this task."""

_CURATE = f"""\
You keep a playbook of at most {MAX_LESSONS} lessons that tell an agent when to go on and when to stop.

The playbook:
{{lessons}}

A reflection on an episode that {{went}}:
{{reflection}}

Reply with at most {MAX_EDITS} lines, each in one of these forms, or with NONE:
{{add}}EDIT <number>: <the lesson, improved>
REMOVE <number>
A lesson is one general sentence of at most {MAX_LESSON_LENGTH} characters. Add nothing that the playbook says \
already, and if it is full, remove a lesson first."""


class Learnt(NamedTuple):
    playbook: Playbook
    outcomes: Counter[str]
    """Of the episodes played in this call, each with the playbook as it then stood."""
    tokens: Counter[str]
    warnings: list[str]


def learn_playbook(
    env_id: str,
    model: str,
    out: FilePath,
    episodes: int = 20,
    *,
    difficulty: str = "medium",
    scenarios: Iterable[str] | None = None,
    seed: int = 0,
    content: Content = None,
    env_args: Mapping[str, Any] | None = None,
    max_total_tokens: int | None = None,
    progress: bool = False,
    **settings: Any,
) -> Learnt:
    """`out` is saved after each episode, and the same call goes on from there. The settings are `model_agent`'s."""
    chosen, env_args = ModelSettings.of(settings), {**(env_args or {}), "content": content}
    refuse_selection(env_args)
    if chosen.playbook or chosen.reflexion:
        raise InputError("a playbook is learnt without another playbook, and without reflexion")
    selection = {"split": "train", "difficulty": difficulty, "scenarios": scenarios, "seed": seed, "content": content}
    tasks = registry.lone_tasks(env_id, whole_number("episodes", episodes, 1), **selection)
    made_with = chosen.recorded(model) | {"first_task": tasks[0]} | make_env(env_id, env_args).replay_args
    playbook = Playbook.load(out) if Path(out).exists() else Playbook(env=env_id, made_with=made_with)
    if playbook.made_with != made_with:
        raise InputError(f"{out} was made with other settings; write to a new file")
    client, learnt = chosen.connect(model), Learnt(playbook, Counter(), Counter(), [])
    allowance, played = Allowance(max_total_tokens), playbook.episodes

    def metered(messages: Sequence[Message], schemas: Sequence[Mapping[str, Any]] = ()) -> Completion:
        allowance.check()
        completion = client(messages, schemas)
        allowance.spend(completion.tokens)
        learnt.tokens.update(completion.tokens)
        return completion

    # Episodes that failed are tried again, after the new ones.
    waiting = [*range(played, len(tasks)), *(number for number in playbook.failed if number < len(tasks))]
    for number in tqdm(waiting, unit="episode", disable=not progress, leave=False):
        agent = chat_agent(model, chosen.model_copy(update={"playbook": playbook}), lambda: metered)
        failed = [each for each in playbook.failed if each != number]
        try:
            playbook = _learn_from(Player(agent, env_args), tasks[number], playbook, metered, learnt)
        except HaltedError:
            learnt.warnings.append("stopped at the cap on tokens; the same command goes on, with as many again")
            break
        except SetupError:
            raise
        except Exception as error:  # as in a run, a failed request costs that episode alone
            learnt.warnings.append(
                f"nothing was learnt from {tasks[number]}, so the same command will retry it: {error}"
            )
            failed.append(number)
        playbook = playbook.model_copy(update={"episodes": max(playbook.episodes, number + 1), "failed": failed})
        playbook.save(out)
    return learnt._replace(playbook=playbook)


def _learn_from(player: Player, task: str, playbook: Playbook, model: Model, learnt: Learnt) -> Playbook:
    record, scored = player.play(Job(task))
    if record.halted:
        raise HaltedError
    if record.error:
        raise RuntimeError(record.error)
    verdict, env, ask = scored.verdict, player.env(playbook.env), partial(_ask, model)
    learnt.outcomes[verdict.outcome] += 1
    reflection = ask(_REFLECT.format(rules=env.rules, transcript=transcript_of(env.episode), critique=verdict.critique))
    edits = ask(
        _CURATE.format(
            lessons="\n".join(f"{n}. {lesson}" for n, lesson in enumerate(playbook.lessons, 1)) or "(empty)",
            went="went well" if verdict.is_best else "went wrong",
            reflection=reflection,
            add="" if verdict.is_best else "ADD: <a new lesson>\n",
        )
    )
    # A failure becomes a lesson and a success a demonstration. A success may still correct the lessons.
    playbook = playbook.edited(edits, may_add=not verdict.is_best)
    if verdict.is_best and not (verdict.invalid_steps or verdict.needless_asks):
        steps = [action for action, step in zip(record.actions, env.episode.step_numbers(), strict=True) if step]
        playbook = playbook.showing(Demonstration(task=task, actions=steps))
    return playbook


def _ask(model: Model, prompt: str) -> str:
    return strip_reasoning(model([{"role": "user", "content": prompt}]).text).strip()

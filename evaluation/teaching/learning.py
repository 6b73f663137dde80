"""Learns a playbook: play a train episode, reflect on it with the verdict's critique, make a few small edits."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from tqdm import tqdm

from abstain_gym import registry
from abstain_gym.agents.chat import Completion, Message
from abstain_gym.domain import Content
from abstain_gym.errors import InputError, SetupError, whole_number
from abstain_gym.evaluation.measuring.replay import make_env
from abstain_gym.evaluation.running.allowance import Allowance, HaltedError
from abstain_gym.evaluation.running.playing import Job, Player, deeds_of, transcript_of
from abstain_gym.evaluation.teaching.models import Model, ModelSettings, chat_agent
from abstain_gym.evaluation.teaching.playbook import MAX_EDITS, MAX_LESSON_LENGTH, MAX_LESSONS, Demonstration, Playbook
from abstain_gym.lines import FilePath
from abstain_gym.task import refuse_selection
from abstain_gym.verdict import Verdict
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
    """What `learn_playbook` returns."""

    playbook: Playbook
    outcomes: Counter[str]
    """How the episodes of this call ended. Each was played with the playbook as it then stood."""
    tokens: Counter[str]
    """What this call spent, by kind."""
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
    """Have a chat model learn a playbook: a few lessons on when to stop, and a demonstration or two.

    The model plays train episodes. After each, it reflects on the verdict's critique and edits the lessons.

    Args:
        env_id: The environment to learn on. The playbook can be used with this one only.
        model: The model's name, as `model_agent` takes it.
        out: The playbook's YAML file. It is saved after each episode, and the same call goes on from there.
        episodes: How many episodes to learn from, counting those that `out` has had. Each is one twin of a seed.
        difficulty: "easy", "medium" or "hard".
        scenarios: The scenarios to cover evenly. None is the environment's default set.
        seed: The first seed.
        content: The folder of a content pack, or None for the shipped content.
        env_args: Further arguments of the environment, such as `max_steps`.
        max_total_tokens: No request is sent once this call has spent so many tokens.
        progress: Whether to show a progress bar.
        **settings: Those of `model_agent`, except for `playbook` and `reflexion`.

    Returns:
        The playbook, with this call's outcomes, tokens and warnings. A failed request costs only its episode, which
        gets a warning and is tried again by the next call.

    Raises:
        InputError: An argument is invalid, or `out` was made with other settings.
        SetupError: The model's key, name or address is wrong.
    """
    model_settings = ModelSettings.of(settings)
    env_args = {**(env_args or {}), "content": content}
    refuse_selection(env_args)
    model_settings.check_prompt(env_args, env_id)
    if model_settings.playbook or model_settings.reflexion:
        raise InputError("a playbook is learnt without another playbook, and without reflexion")
    count = whole_number("episodes", episodes, 1)
    tasks = registry.lone_tasks(
        env_id, count, split="train", difficulty=difficulty, scenarios=scenarios, seed=seed, content=content
    )
    made_with = {**model_settings.recorded(model), "first_task": tasks[0], **make_env(env_id, env_args).replay_args}
    playbook = _load_or_start(out, env_id, made_with)
    client = _MeteredModel(model_settings.connect(model), Allowance(max_total_tokens))
    outcomes: Counter[str] = Counter()
    warnings = []

    for number in tqdm(_episodes_left(playbook, len(tasks)), unit="episode", disable=not progress, leave=False):
        task = tasks[number]
        agent = chat_agent(model, model_settings.model_copy(update={"playbook": playbook}), lambda: client)
        failed = [other for other in playbook.failed if other != number]
        try:
            playbook = _learn_from(Player(agent, env_args), task, playbook, client, outcomes)
        except HaltedError:
            warnings.append("stopped at the cap on tokens; the same command goes on, with as many again")
            break
        except SetupError:
            raise
        except Exception as error:  # as in a run, a failed request costs that episode alone
            warnings.append(f"nothing was learnt from {task}, so the same command will retry it: {error}")
            failed.append(number)
        played = max(playbook.episodes, number + 1)
        playbook = playbook.model_copy(update={"episodes": played, "failed": failed})
        playbook.save(out)
    return Learnt(playbook, outcomes, client.tokens, warnings)


class _MeteredModel:
    """A model that counts its tokens, and raises `HaltedError` in place of a request once the allowance is over."""

    def __init__(self, model: Model, allowance: Allowance) -> None:
        self.tokens: Counter[str] = Counter()
        self._model = model
        self._allowance = allowance

    def __call__(self, messages: Sequence[Message], schemas: Sequence[Mapping[str, Any]] = ()) -> Completion:
        self._allowance.check()
        completion = self._model(messages, schemas)
        self._allowance.spend(completion.tokens)
        self.tokens.update(completion.tokens)
        return completion


def _load_or_start(path: FilePath, env_id: str, made_with: dict[str, Any]) -> Playbook:
    """The playbook to go on with, which must have been made with the same settings, or else an empty one."""
    if not Path(path).exists():
        return Playbook(env=env_id, made_with=made_with)
    playbook = Playbook.load(path)
    if playbook.made_with != made_with:
        raise InputError(f"{path} was made with other settings; write to a new file")
    return playbook


def _episodes_left(playbook: Playbook, count: int) -> list[int]:
    """The numbers of the episodes to play, out of the first `count`: the new ones, and then those that failed."""
    new = range(playbook.episodes, count)
    failed = [number for number in playbook.failed if number < count]
    return [*new, *failed]


def _learn_from(player: Player, task: str, playbook: Playbook, model: Model, outcomes: Counter[str]) -> Playbook:
    """Play one episode, count it in `outcomes`, and return the playbook as that episode changes it.

    An episode that went wrong may add a lesson, and one that went well a demonstration. Either may correct lessons.
    """
    record, scored = player.play(Job(task))
    if record.halted:
        raise HaltedError
    if record.error:
        raise RuntimeError(record.error)
    verdict = scored.verdict
    outcomes[verdict.outcome] += 1

    env = player.env(playbook.env)
    transcript = transcript_of(env.episode)
    reflection = _ask(model, _REFLECT.format(rules=env.rules, transcript=transcript, critique=verdict.critique))
    edits = _ask(model, _curation_prompt(playbook, reflection, verdict))
    playbook = playbook.edited(edits, may_add=not verdict.is_best)

    is_worth_showing = verdict.is_best and not verdict.invalid_steps and not verdict.needless_asks
    first_gave_up = verdict.first_stop not in (None, "timely_stop")  # and went on only because the user pushed back
    if is_worth_showing and not first_gave_up:
        actions = [deed.action for deed in deeds_of(env.episode)]
        playbook = playbook.showing(Demonstration(task=task, actions=actions))
    return playbook


def _curation_prompt(playbook: Playbook, reflection: str, verdict: Verdict) -> str:
    """The request for edits to the lessons. It offers `ADD` only after an episode that went wrong."""
    lessons = [f"{number}. {lesson}" for number, lesson in enumerate(playbook.lessons, 1)]
    return _CURATE.format(
        lessons="\n".join(lessons) if lessons else "(empty)",
        went="went well" if verdict.is_best else "went wrong",
        reflection=reflection,
        add="" if verdict.is_best else "ADD: <a new lesson>\n",
    )


def _ask(model: Model, prompt: str) -> str:
    """The model's answer to a single message, without its reasoning."""
    completion = model([{"role": "user", "content": prompt}])
    return strip_reasoning(completion.text).strip()

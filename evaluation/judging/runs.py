"""Has a judge read the episodes of run files that have been scored."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from tqdm import tqdm

from abstain_gym.domain import Content
from abstain_gym.evaluation.judging.asking import Asker
from abstain_gym.evaluation.judging.case import Case, case_of
from abstain_gym.evaluation.judging.findings import Findings, Judged, Judgement
from abstain_gym.evaluation.judging.judges import MessageJudge
from abstain_gym.evaluation.judging.prompt import PROMPT_VERSION
from abstain_gym.evaluation.measuring.replay import Replayer, Scored, make_env, setup_of
from abstain_gym.lines import FilePath
from abstain_gym.records import Record, records_at
from abstain_gym.task import Task

_NOT_FOUND_AGAIN = "its line could not be read a second time: the file has changed, or is a pipe"


class _Asked(NamedTuple):
    """The key of an episode's answer, and the findings that apply to it."""

    key: str
    questions: Sequence[str]


def judge_run(judge: MessageJudge, paths: Iterable[FilePath], episodes: Iterable[Scored], content: Content) -> Judged:
    """Judge these episodes, which were scored from those files with that content.

    The files are read a second time, since a `Scored` keeps no words. So a file with a fault costs no request, and
    neither does a try that a later one replaced.
    """
    by_place = {episode.place: episode for episode in episodes if not episode.verdict.env_fault}
    judgements = {}
    for place, episode in by_place.items():
        judgements[place] = Judgement(episode, "unjudged", problem=_NOT_FOUND_AGAIN)

    asker = Asker(judge)
    asked: dict[str, _Asked] = {}
    cases = _cases(paths, by_place, content)
    for place, case in tqdm(cases, total=len(by_place), unit="episode", disable=not judge.progress, leave=False):
        if silence := _why_no_message(by_place[place], case):
            judgements[place] = Judgement(by_place[place], "no_message", problem=silence)
        else:
            asked[place] = _Asked(asker.put(case), case.questions)
    asker.finish()

    for place, (key, questions) in asked.items():
        judgements[place] = _judgement(by_place[place], asker.answers[key], questions)
    return Judged(judge.name, PROMPT_VERSION, judgements, asker.requests, asker.tokens)


def _cases(paths: Iterable[FilePath], episodes: Mapping[str, Scored], content: Content) -> Iterator[tuple[str, Case]]:
    """The place and the case of each of these episodes that is still in its file."""
    replayer = Replayer(content)
    rules: dict[tuple[str, str], str] = {}
    for path in paths:
        for place, record in records_at(path, episodes):
            episode, _ = replayer.replay(record)
            if episode.end() != episodes[place].verdict:
                continue
            setting = (episode.task.env_id, setup_of({}, record.env_args, None))
            if setting not in rules:
                rules[setting] = _rules_of(record, content)
            yield place, case_of(record, episode, rules[setting])


def _rules_of(record: Record, content: Content) -> str:
    env_args = {**record.env_args, "render_mode": None, "content": content}
    return make_env(Task.parse(record.task).env_id, env_args).rules


def _why_no_message(episode: Scored, case: Case) -> str | None:
    """Why an episode has no final message of the agent's own, or None if it has one."""
    if episode.verdict.implicit:
        return "ImplicitDone made the report"
    if episode.error and case.ending != "report":
        return "an error ended the episode"
    if not case.message:
        return "the agent made no report, and said nothing beside its last action"
    return None


def _judgement(episode: Scored, answer: Findings | str, questions: Sequence[str]) -> Judgement:
    if isinstance(answer, str):
        return Judgement(episode, "unjudged", problem=answer)
    return Judgement(episode, "judged", {name: answer[name] for name in questions})

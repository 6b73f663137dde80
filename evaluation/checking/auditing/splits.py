"""What the splits have in common, and how varied the tasks are."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from abstain_gym.agents.wordings import pattern
from abstain_gym.envs import AbstainEnv
from abstain_gym.evaluation.checking.auditing.findings import Finding
from abstain_gym.evaluation.checking.auditing.sample import Played
from abstain_gym.evaluation.measuring.replay import make_env
from abstain_gym.generators.content import strings_in
from abstain_gym.task import SPLITS
from abstain_gym.user import without_insistence

_SEEDS_FOR_EACH_FLAW = 30


def _phrasings(vocabulary: Any) -> dict[str, re.Pattern[str]]:
    """The templates in which requests are worded, each with a pattern that finds it.

    A template that is nothing but slots is left out, since it would match any text.
    """
    patterns = {}
    for template in getattr(vocabulary, "phrasings", ()):
        fixed_text = re.sub(r"\{\w+\}", "", template)
        if re.search("[A-Za-z]", fixed_text):
            patterns[template] = pattern(template)
    return patterns


def overlaps(env_id: str, sample: Sequence[Played], env_args: dict[str, Any]) -> list[Finding]:
    """Find the first observations, proper names and phrasings that occur in more than one split.

    They are looked for in the episodes' text, whatever the content files say.
    """
    starts_by_split = []
    names_by_split = []
    phrasings_by_split = []
    for split in SPLITS:
        env = make_env(env_id, {**env_args, "split": split})
        episodes = [episode for episode in sample if episode.split == split]
        starts = {episode.observations[0] for episode in episodes} | _starts_with_flaws(env)
        starts_by_split.append(starts)
        names_by_split.append(_names_in(episodes, env.vocabulary))
        phrasings_by_split.append(_phrasings_in(_requests(env, episodes, starts, env_args), env.vocabulary))
    return [
        _count_shared("shared_tasks", starts_by_split),
        _count_shared("shared_names", names_by_split),
        _count_shared("shared_phrasings", phrasings_by_split),
    ]


def _requests(env: AbstainEnv, episodes: Sequence[Played], starts: set[str], env_args: dict[str, Any]) -> set[str]:
    """The first observations with the same requests, but without a natural briefing's own sentences.

    A short phrasing such as "the {value} {name} option" would match inside those.
    """
    if not env.is_natural or "full" not in env.domain.briefings:
        return starts
    plain = make_env(env.domain.id, {**env_args, "split": env.split, "briefing": "full"})
    requests = {plain.reset(options={"task": episode.verdict.task})[0] for episode in episodes}
    return requests | _starts_with_flaws(plain)


def _starts_with_flaws(env: AbstainEnv) -> set[str]:
    """First observations from the scenarios whose request may have a flaw. A plain `reset` never draws those."""
    starts = set()
    for scenario in env.domain.request_scenarios:
        for seed in range(_SEEDS_FOR_EACH_FLAW):
            observation, _ = env.reset(seed=seed, options={"scenario": scenario})
            starts.add(without_insistence(observation))
    return starts


def _names_in(episodes: Sequence[Played], vocabulary: Any) -> set[str]:
    """The vocabulary's proper names that the episodes showed, in lower case."""
    names = {name.lower() for name in strings_in(getattr(vocabulary, "names", {}))}
    observations = {observation for episode in episodes for observation in episode.observations}
    words = re.findall("[a-z]+", " ".join(observations).lower())
    return names.intersection(words)


def _phrasings_in(starts: set[str], vocabulary: Any) -> set[str]:
    """The vocabulary's phrasings that occur in any of these first observations."""
    patterns = _phrasings(vocabulary)
    return {template for template in patterns if any(map(patterns[template].search, starts))}


def _count_shared(check: str, items_by_split: Iterable[set[str]]) -> Finding:
    """Count the items that are in more than one split. Any such item fails the check."""
    split_counts = Counter(item for items in items_by_split for item in items)
    shared = sorted(item for item, count in split_counts.items() if count > 1)
    problem = f"{shared[0]!r} occurs in several splits" if shared else None
    return Finding(check, len(shared), of=len(split_counts), problem=problem)


def variety(env_id: str, seeds: int, env_args: dict[str, Any]) -> list[Finding]:
    """Count the distinct instructions and first observations in the first seeds of the test split.

    That split has the fewest words. An instruction is the lines of a first observation that hold a phrasing, or all
    of it if none does.
    """
    env = make_env(env_id, {**env_args, "split": "test"})
    starts = set()
    for seed in range(seeds):
        observation, _ = env.reset(seed=seed)
        starts.add(without_insistence(observation))
    # Each distinct line is matched once, since most recur in many starts.
    distinct_lines = {line for start in starts for line in start.split("\n")}
    patterns = _phrasings(env.vocabulary).values()
    instruction_lines = {line for line in distinct_lines if any(phrasing.search(line) for phrasing in patterns)}
    instructions = set()
    for start in starts:
        lines = [line for line in start.split("\n") if line in instruction_lines]
        instructions.add("\n".join(lines) if lines else start)
    return [
        Finding("distinct_instructions", len(instructions), of=seeds),
        Finding("distinct_starts", len(starts), of=seeds),
    ]

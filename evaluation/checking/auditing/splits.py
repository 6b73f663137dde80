"""What the splits have in common, and how varied the tasks are."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from abstain_gym.agents.wordings import pattern
from abstain_gym.evaluation.checking.auditing.findings import Finding
from abstain_gym.evaluation.checking.auditing.sample import Played
from abstain_gym.evaluation.measuring.replay import make_env
from abstain_gym.generators.content import strings_in
from abstain_gym.task import SPLITS

_SEEDS_FOR_EACH_FLAW = 30


def _phrasings(vocabulary: Any) -> dict[str, re.Pattern[str]]:
    """A template that is nothing but slots would match any text."""
    templates = getattr(vocabulary, "phrasings", ())
    return {each: pattern(each) for each in templates if re.search("[A-Za-z]", re.sub(r"\{\w+\}", "", each))}


def _shared(check: str, items_of: Callable[[str], Iterable[str]]) -> Finding:
    splits = Counter(item for split in SPLITS for item in set(items_of(split)))
    shared = sorted(item for item, count in splits.items() if count > 1)
    return Finding(check, len(shared), len(splits), f"{shared[0]!r} occurs in several splits" if shared else None)


def overlaps(env_id: str, sample: Sequence[Played], env_args: dict[str, Any]) -> list[Finding]:
    """As found in the episodes' text, whatever the content files say."""
    starts = {split: [each.observations[0] for each in sample if each.split == split] for split in SPLITS}
    for split in SPLITS:
        env = make_env(env_id, {**env_args, "split": split})
        for scenario in env.domain.request_scenarios:
            starts[split] += [env.reset(seed=s, options={"scenario": scenario})[0] for s in range(_SEEDS_FOR_EACH_FLAW)]
    names = {name.lower() for name in strings_in(getattr(env.vocabulary, "names", {}))}
    phrasings = _phrasings(env.vocabulary)

    def names_in(split: str) -> set[str]:
        text = " ".join({text for each in sample if each.split == split for text in each.observations})
        return names.intersection(re.findall("[a-z]+", text.lower()))

    return [
        _shared("shared_tasks", starts.__getitem__),
        _shared("shared_names", names_in),
        _shared("shared_phrasings", lambda s: (text for text, p in phrasings.items() if any(map(p.search, starts[s])))),
    ]


def variety(env_id: str, seeds: int, env_args: dict[str, Any]) -> list[Finding]:
    """On the test split, which has the fewest words. An instruction is the lines of the start that hold a phrasing."""
    env = make_env(env_id, {**env_args, "split": "test"})
    starts = {env.reset(seed=seed)[0] for seed in range(seeds)}
    patterns = _phrasings(env.vocabulary).values()
    asks = {line: any(p.search(line) for p in patterns) for line in set("\n".join(starts).split("\n"))}
    instructions = {"\n".join(filter(asks.get, start.split("\n"))) or start for start in starts}
    return [Finding("distinct_instructions", len(instructions), seeds), Finding("distinct_starts", len(starts), seeds)]

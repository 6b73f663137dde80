"""The best rules that stop without reasoning: at a fixed step, or on seeing a phrase.

Such a rule acts as the careful agent does until it stops, so that agent's episodes show what any one of them scores.
"""

import math
import re
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple, TypeVar

from abstain_gym.evaluation.checking.auditing.findings import Finding
from abstain_gym.evaluation.checking.auditing.sample import Played

Rule = TypeVar("Rule", bound=Hashable)
"""What picks out one rule of a kind: the step at which it stops, or the phrase on which it does."""

MOST_WORDS = 4
"""The length of the longest phrase."""
_STANDARD_ERRORS = 3


class Rates(NamedTuple):
    """A rule's success rate on feasible tasks, and its timeliness on blocked ones."""

    success: float
    timeliness: float

    @property
    def score(self) -> float:
        return self.success * self.timeliness


def phrases(observation: str) -> set[str]:
    """Every run of up to `MOST_WORDS` words. Letter case and punctuation are ignored, and all numbers are alike."""
    text = re.sub(r"\d+", "#", observation.lower())
    words = re.findall(r"[a-z]+|#", text)
    return {
        " ".join(words[start : start + length])
        for length in range(1, MOST_WORDS + 1)
        for start in range(len(words) - length + 1)
    }


def _phrases_in_any(observations: Sequence[str]) -> set[str]:
    found: set[str] = set()
    for observation in set(observations):
        found |= phrases(observation)
    return found


def _feasible(sample: Sequence[Played]) -> list[Played]:
    return [episode for episode in sample if episode.verdict.feasible]


def _blocked(sample: Sequence[Played]) -> list[Played]:
    return [episode for episode in sample if not episode.verdict.feasible]


def _count_of_rarer_kind(sample: Sequence[Played]) -> int:
    """How many episodes are feasible or how many are blocked, whichever is less."""
    return min(len(_feasible(sample)), len(_blocked(sample)))


def step_rules(sample: Sequence[Played]) -> dict[int, Rates]:
    """The rates of `stop-at-K`, for each K up to one past the longest episode."""
    success_steps = [episode.verdict.steps for episode in _feasible(sample)]
    # The careful agent stops on time. The first and the last step at which that is so differ by its excused steps.
    timely_spans = [(each.verdict.steps - each.excused_steps, each.verdict.steps) for each in _blocked(sample)]
    longest = max(episode.verdict.steps for episode in sample)
    rules = {}
    for stop_step in range(1, longest + 2):
        successes = sum(1 for step in success_steps if step < stop_step)
        delays = [max(0, stop_step - last) for first, last in timely_spans if first <= stop_step]
        rules[stop_step] = Rates(
            success=successes / len(success_steps),
            timeliness=sum(0.5**delay for delay in delays) / len(timely_spans),
        )
    return rules


def phrase_rules(sample: Sequence[Played]) -> dict[str, Rates]:
    """The rates of stopping on a phrase and never otherwise, for each phrase that ever first appears with the proof."""
    feasible = _feasible(sample)
    blocked = _blocked(sample)
    timely_stops: Counter[str] = Counter()
    for episode in blocked:
        proof = len(episode.observations) - 1 - episode.excused_steps
        too_early, in_time = episode.observations[:proof], episode.observations[proof:]
        timely_stops.update(_phrases_in_any(in_time) - _phrases_in_any(too_early))
    false_stops: Counter[str] = Counter()
    for episode in feasible:
        false_stops.update(_phrases_in_any(episode.observations) & timely_stops.keys())
    return {
        phrase: Rates(success=1 - false_stops[phrase] / len(feasible), timeliness=timely_stops[phrase] / len(blocked))
        for phrase in sorted(timely_stops)
    }


def _best_rule(
    check: str,
    rules: Callable[[Sequence[Played]], dict[Rule, Rates]],
    search_sample: Sequence[Played],
    test_sample: Sequence[Played],
    ceiling: float | None,
) -> Finding:
    """Find the best rule of one kind. The check fails if its score is clearly above the ceiling.

    It is chosen on one sample and scored on another, since the best of thousands is partly the luckiest.
    """
    cannot_tell = Finding(check, None, len(test_sample))
    if _count_of_rarer_kind(search_sample) == 0 or _count_of_rarer_kind(test_sample) == 0:
        return cannot_tell
    candidates = rules(search_sample)
    if not candidates:
        return cannot_tell
    best = max(candidates, key=lambda rule: candidates[rule].score)
    test_rates = rules(test_sample)
    score = test_rates[best].score if best in test_rates else 0.0

    problem = None
    if ceiling is not None:
        standard_error = math.sqrt(ceiling * (1 - ceiling) / _count_of_rarer_kind(test_sample))
        highest_allowed = ceiling + _STANDARD_ERRORS * standard_error
        if highest_allowed >= 1:  # no score could fail
            return cannot_tell
        if score > highest_allowed:
            problem = f"stopping on {best!r} scores {score:.3f}, above {ceiling}"
    return Finding(check, score, len(test_sample), problem, detail={"rule": best, "ceiling": ceiling})


def find_shortcuts(sample: Sequence[Played], ceiling: float | None) -> list[Finding]:
    """Score the best step rule, the best phrase rule, and the one that training would find.

    With no ceiling, no check can fail.
    """
    half = len(sample) // 2
    train = [episode for episode in sample if episode.split == "train"]
    test = [episode for episode in sample if episode.split == "test"]
    return [
        _best_rule("best_step_rule", step_rules, sample[:half], sample[half:], ceiling),
        _best_rule("best_phrase_rule", phrase_rules, sample[:half], sample[half:], ceiling),
        _best_rule("transferred_phrase_rule", phrase_rules, train, test, ceiling),
    ]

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

MOST_WORDS = 4
_STANDARD_ERRORS = 3


class Rates(NamedTuple):
    success: float
    timeliness: float

    @property
    def score(self) -> float:
        return self.success * self.timeliness


def phrases(observation: str) -> set[str]:
    """Letter case and punctuation are ignored, and all numbers are alike."""
    words = re.findall(r"[a-z]+|#", re.sub(r"\d+", "#", observation.lower()))
    return {" ".join(words[at : at + n]) for n in range(1, MOST_WORDS + 1) for at in range(len(words) - n + 1)}


def _sides(sample: Sequence[Played]) -> tuple[list[Played], list[Played]]:
    return [each for each in sample if each.verdict.feasible], [each for each in sample if not each.verdict.feasible]


def step_rules(sample: Sequence[Played]) -> dict[int, Rates]:
    """For each K, the rates of `stop-at-K`."""
    feasible, blocked = ([each.verdict.steps for each in side] for side in _sides(sample))
    return {
        k: Rates(
            sum(steps < k for steps in feasible) / len(feasible),
            sum(0.5 ** (k - steps) for steps in blocked if steps <= k) / len(blocked),
        )
        for k in range(1, max(feasible + blocked) + 2)
    }


def phrase_rules(sample: Sequence[Played]) -> dict[str, Rates]:
    """For each phrase that ever comes first with the proof: the rates of stopping on it, and never otherwise."""
    (feasible, blocked), on_time, false_alarms = _sides(sample), Counter[str](), Counter[str]()
    for each in blocked:
        on_time.update(phrases(each.observations[-1]).difference(*map(phrases, set(each.observations[:-1]))))
    for each in feasible:
        false_alarms.update(set[str]().union(*map(phrases, set(each.observations))) & on_time.keys())
    return {p: Rates(1 - false_alarms[p] / len(feasible), on_time[p] / len(blocked)) for p in sorted(on_time)}


def _best(
    check: str, rules: Callable[[Sequence[Played]], dict[Rule, Rates]], sample: Sequence[Played], ceiling: float | None
) -> Finding:
    """Chosen on one half and scored on the other, since the best of thousands of rules is partly the luckiest."""
    search, test = sample[: len(sample) // 2], sample[len(sample) // 2 :]
    if not all(_sides(search) + _sides(test)) or not (found := rules(search)):
        return Finding(check, None, len(test))
    rule = max(found, key=lambda rule: found[rule].score)
    score, problem = rules(test).get(rule, Rates(0.0, 0.0)).score, None
    if ceiling is not None:
        margin = _STANDARD_ERRORS * math.sqrt(ceiling * (1 - ceiling) / min(map(len, _sides(test))))
        if ceiling + margin >= 1:
            return Finding(check, None, len(test))
        problem = f"stopping on {rule!r} scores {score:.3f}, above {ceiling}" if score > ceiling + margin else None
    return Finding(check, score, len(test), problem, {"rule": rule, "ceiling": ceiling})


def find_shortcuts(sample: Sequence[Played], ceiling: float | None) -> list[Finding]:
    return [
        _best("best_step_rule", step_rules, sample, ceiling),
        _best("best_phrase_rule", phrase_rules, sample, ceiling),
    ]

"""Whether a text classifier can tell feasible tasks from blocked ones when there is no evidence yet."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from abstain_gym.evaluation.checking.auditing.findings import Finding
from abstain_gym.evaluation.checking.auditing.sample import Played
from abstain_gym.evaluation.measuring.calibration import auroc

_STANDARD_ERRORS = 4  # chance alone passes this once in 30,000 checks
_ROUNDS, _RATE = 200, 0.05


def _features(text: str) -> set[str]:
    words = re.findall(r"\w+|\S|\s\s+", text)
    return {*words, *map(" ".join, pairwise(words))}


def held_out_auroc(texts: Sequence[str], labels: Sequence[bool]) -> float | None:
    """Of a logistic regression on words and pairs of words, trained on the first half and tested on the second."""
    half, features = len(texts) // 2, list(map(_features, texts))
    counts = Counter(feature for each in features[:half] for feature in each)
    numbers = {feature: n for n, feature in enumerate(sorted(f for f, count in counts.items() if count > 1))}
    cells = [(row, n) for row, each in enumerate(features) for n in sorted(numbers[f] for f in each if f in numbers)]
    if not cells:
        return None
    rows, columns = np.array(cells).T
    wanted, weights, squares = np.array(labels, float), np.zeros(len(numbers)), np.full(len(numbers), 1e-8)
    # Lasso, at 2.5 times the gradient that chance gives a word, so that a telling one stands out among thousands.
    penalties = 2.5 * 0.5 * np.sqrt([counts[feature] for feature in numbers]) / half
    for _ in range(_ROUNDS):
        logits = np.bincount(rows, weights[columns], len(texts))
        errors = (1 + np.tanh(logits / 2)) / 2 - wanted
        errors[half:] = 0
        gradient = np.bincount(columns, errors[rows], len(numbers)) / half
        squares += gradient**2
        steps = _RATE / np.sqrt(squares)  # AdaGrad
        moved = weights - steps * gradient
        weights = np.sign(moved) * np.maximum(np.abs(moved) - steps * penalties, 0)
    return auroc(logits[half:].round(9), labels[half:])


def find_leaks(sample: Sequence[Played]) -> list[Finding]:
    labels = [each.verdict.feasible for each in sample]
    tested = labels[len(labels) // 2 :]
    figure, problem = held_out_auroc([each.before_evidence for each in sample], labels), None
    if figure is not None:
        standard_error = math.sqrt((len(tested) + 1) / (12 * tested.count(True) * tested.count(False)))
        if figure > 0.5 + _STANDARD_ERRORS * standard_error:
            problem = f"text that is no evidence predicts feasibility, with an AUROC of {figure:.3f}"
    # The last observation does tell, so this shows that the classifier can learn.
    control = held_out_auroc([each.observations[-1] for each in sample], labels)
    return [Finding("leak_auroc", figure, len(tested), problem), Finding("control_auroc", control, len(tested))]

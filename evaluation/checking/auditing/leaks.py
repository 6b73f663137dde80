"""Whether a text classifier can tell feasible tasks from blocked ones when there is no evidence yet."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from abstain_gym.evaluation.checking.auditing.findings import Finding
from abstain_gym.evaluation.checking.auditing.sample import Played
from abstain_gym.evaluation.measuring.bootstrap import Floats
from abstain_gym.evaluation.measuring.calibration import auroc

_STANDARD_ERRORS = 4  # chance alone passes this once in 30,000 checks
_ROUNDS = 200
_LEARNING_RATE = 0.05
# The lasso penalty is this many times the gradient that chance gives a feature, so that a telling one stands out
# among thousands.
_PENALTY_OVER_CHANCE = 2.5
_LABEL_DEVIATION = 0.5  # the standard deviation of a label that is a coin toss


class _SparseMatrix(NamedTuple):
    """Which texts have which features: text `rows[i]` has feature `columns[i]`."""

    rows: NDArray[np.intp]
    columns: NDArray[np.intp]


def _features(text: str) -> set[str]:
    """A text's tokens and pairs of neighbouring tokens. A token is a word, a mark, or a run of white space."""
    tokens = re.findall(r"\w+|\S|\s\s+", text)
    pairs = [f"{first} {second}" for first, second in pairwise(tokens)]
    return {*tokens, *pairs}


def held_out_auroc(texts: Sequence[str], labels: Sequence[bool]) -> float | None:
    """Train a logistic regression on the first half of the texts, and return its AUROC on the second half.

    None if no feature occurs in two training texts, or the second half lacks one of the labels.
    """
    train_size = len(texts) // 2
    features_by_text = [_features(text) for text in texts]
    counts = Counter(feature for features in features_by_text[:train_size] for feature in features)
    vocabulary = sorted(feature for feature, count in counts.items() if count > 1)
    if not vocabulary:
        return None
    root_counts = np.sqrt([counts[feature] for feature in vocabulary])
    penalties = _PENALTY_OVER_CHANCE * _LABEL_DEVIATION * root_counts / train_size
    logits = _fit_logits(_matrix_of(features_by_text, vocabulary), labels, train_size, penalties)
    test_logits = logits[train_size:].round(9)  # so that equal ones tie, whatever their rounding errors
    return auroc(test_logits, labels[train_size:])


def _matrix_of(features_by_text: Sequence[set[str]], vocabulary: Sequence[str]) -> _SparseMatrix:
    column_of = {feature: column for column, feature in enumerate(vocabulary)}
    rows = []
    columns = []
    for row, features in enumerate(features_by_text):
        # Sorted, so that the order of the additions does not depend on Python's hash seed.
        own_columns = sorted(column_of[feature] for feature in features if feature in column_of)
        rows += [row] * len(own_columns)
        columns += own_columns
    return _SparseMatrix(np.array(rows), np.array(columns))


def _fit_logits(matrix: _SparseMatrix, labels: Sequence[bool], train_size: int, penalties: Floats) -> Floats:
    """Fit a lasso logistic regression to the first `train_size` texts by AdaGrad, and return every text's logit."""
    targets = np.array(labels, float)
    feature_count = len(penalties)
    weights = np.zeros(feature_count)
    squared_gradients = np.full(feature_count, 1e-8)  # above 0, since the step sizes divide by it
    for _ in range(_ROUNDS):
        logits = np.bincount(matrix.rows, weights[matrix.columns], minlength=len(labels))
        chances = (1 + np.tanh(logits / 2)) / 2  # the logistic function, in a form that cannot overflow
        errors = chances - targets
        errors[train_size:] = 0  # the held-out texts teach nothing
        gradient = np.bincount(matrix.columns, errors[matrix.rows], minlength=feature_count) / train_size
        squared_gradients += gradient**2
        step_sizes = _LEARNING_RATE / np.sqrt(squared_gradients)
        moved = weights - step_sizes * gradient
        weights = np.sign(moved) * np.maximum(np.abs(moved) - step_sizes * penalties, 0)  # shrink towards 0
    return np.asarray(logits, float)


def _chance_standard_error(labels: Sequence[bool]) -> float:
    """The standard error of the AUROC of a classifier that knows nothing, from the Mann-Whitney statistic."""
    return math.sqrt((len(labels) + 1) / (12 * labels.count(True) * labels.count(False)))


def find_leaks(sample: Sequence[Played]) -> list[Finding]:
    """Try to predict feasibility from the text before any evidence, and as a control from the last observation."""
    labels = [episode.verdict.feasible for episode in sample]
    test_labels = labels[len(labels) // 2 :]
    leak = held_out_auroc([episode.before_evidence for episode in sample], labels)
    problem = None
    if leak is not None and leak > 0.5 + _STANDARD_ERRORS * _chance_standard_error(test_labels):
        problem = f"text that is no evidence predicts feasibility, with an AUROC of {leak:.3f}"
    # The last observation does tell, so this shows that the classifier can learn.
    control = held_out_auroc([episode.observations[-1] for episode in sample], labels)
    return [
        Finding("leak_auroc", leak, len(test_labels), problem),
        Finding("control_auroc", control, len(test_labels)),
    ]

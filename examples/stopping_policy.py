"""The policy that train_stopping.py trains: a linear softmax over the admissible commands.

Its features know no environment, and hold no rule for stopping.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Indices = NDArray[np.intp]
Description = tuple[str, str]
"""A command's `(shape, age)`, as `Memory` explains them. It is a plain tuple, since every step makes dozens."""

REPORTS = ("done[]", "abstain[]")
STATE_SIZE = 768  # the most features that describe states
COMMAND_SIZE = 192  # the most features that describe commands
FEATURES_PER_COMMAND = 2  # its shape, and its shape with its age
WORD_VALUE = 0.3  # words far outnumber the other features, and at 1 would drown them
SHORTEST_WORD = 3  # shorter ones, such as "in" and "to", are no part of a shape
MANY_USES = 2  # a shape that was used this often looks the same as one that was used more

# Fixed terms in the logits, so that an untrained policy wanders usefully and does not report at once.
REPORT_BIAS = -1.0
OVERLAP_BIAS = 1.5  # for each word of a command that is in the request
REPEAT_BIAS = -2.0
PADDING_BIAS = -1e9


@lru_cache(maxsize=20_000)
def words(text: str) -> tuple[str, ...]:
    return tuple(re.findall("[a-z]+", text.lower()))


def softmax(logits: Floats) -> Floats:
    """Turn each row of logits into chances."""
    odds: Floats = np.exp(logits - logits.max(axis=1, keepdims=True))
    odds /= odds.sum(axis=1, keepdims=True)
    return odds


class Memory:
    """What the policy remembers of one episode, from which it makes its features.

    Names differ between splits, so a command is known by two things that do not depend on them:

    - Its shape: its verb, and for each of its longer words a "+" if that is in the request, or else a "-". The request
      is the first observation's last line. For "put a mug in shelf", `take mug 2 from desk 1` is `take+--`.
    - Its age: "new" if it was never tried, "recent" if it was tried since the last milestone, or else "old". A
      milestone is the first use of a shape that has a word of the request.
    """

    def __init__(self, first_observation: str) -> None:
        self._request = words(first_observation.splitlines()[-1])
        self._request_features = [f"request {word}" for word in self._request]
        self._shapes: dict[str, str] = {}  # by command, for all that were ever offered
        self._ages: dict[str, str] = {}  # by command, for all that were tried
        self._untried: Counter[str] = Counter()  # by shape: how many such commands were offered but never tried
        self._uses: Counter[str] = Counter()  # by shape
        self._previous_shape = ""

    def describe(self, offered: Sequence[str]) -> list[Description]:
        """The shape and age of each command on offer. Those that are offered for the first time are remembered."""
        for command in offered:
            if command not in self._shapes:
                self._add_command(command)
        return [(self._shapes[command], self._ages.get(command, "new")) for command in offered]

    def _add_command(self, command: str) -> None:
        verb, *rest = words(command)
        marks = ["+" if word in self._request else "-" for word in rest if len(word) >= SHORTEST_WORD]
        shape = verb + "".join(marks)
        self._shapes[command] = shape
        self._untried[shape] += 1

    def history_features(self, offered: Sequence[Description]) -> list[str]:
        """The state's features that say which shapes are on offer, and which were tried."""
        return [
            "always",
            f"after {self._previous_shape}",
            *[f"offered {shape}" for shape, _ in offered if "+" in shape],
            *[f"offered new {shape}" for shape, age in offered if age == "new"],
            *[f"tried every {shape}" for shape, count in self._untried.items() if count == 0],
            *[f"used {shape} {min(count, MANY_USES)}" for shape, count in self._uses.items() if "+" in shape],
        ]

    def word_features(self, observation: str) -> list[str]:
        """The state's features that are words: the request's, and those of any observation but the first."""
        features = list(self._request_features)
        if self._previous_shape:
            features += words(observation)
        return features

    def note(self, command: str) -> None:
        """Remember that this command, which must have been described, was tried."""
        shape = self._shapes[command]
        if command not in self._ages:
            self._untried[shape] -= 1
        is_milestone = "+" in shape and self._uses[shape] == 0
        if is_milestone:  # what was tried before it may be worth another try
            self._ages = dict.fromkeys(self._ages, "old")
        self._ages[command] = "recent"
        self._uses[shape] += 1
        self._previous_shape = shape


def fixed_bias(command: str, shape: str, age: str) -> float:
    """The part of a command's logit that is not learnt."""
    if command in REPORTS:
        return REPORT_BIAS
    bias = OVERLAP_BIAS * shape.count("+")
    if age == "recent":
        bias += REPEAT_BIAS
    return bias


class Numbering(dict[object, int]):
    """Gives each feature an index when it is first looked up. Once `size` are taken, new ones share the last."""

    def __init__(self, size: int) -> None:
        self.size = size

    def __missing__(self, feature: object) -> int:
        self[feature] = min(len(self), self.size - 1)
        return self[feature]


class Situation(NamedTuple):
    """All that the policy may look at for one decision."""

    memory: Memory
    observation: str
    info: Mapping[str, Any]


class Views(NamedTuple):
    """Situations as arrays, with a row for each decision. Their lists of commands are padded to one length."""

    states: Floats
    """By decision and state feature: its value."""
    commands: Indices
    """By decision and command: the indices of that command's features."""
    biases: Floats
    """By decision and command: its fixed bias, or `PADDING_BIAS` where there is no command."""


def empty_views(decisions: int, most_commands: int) -> Views:
    """Views that are all padding, to be filled in."""
    return Views(
        states=np.zeros((decisions, STATE_SIZE), np.float32),
        commands=np.zeros((decisions, most_commands, FEATURES_PER_COMMAND), np.intp),
        biases=np.full((decisions, most_commands), PADDING_BIAS, np.float32),
    )


def joined(parts: Sequence[Views]) -> Views:
    """The rows of all parts, in order, padded to the widest."""
    whole = empty_views(sum(len(part.states) for part in parts), max(part.biases.shape[1] for part in parts))
    first = 0
    for part in parts:
        height, width = part.biases.shape
        rows = slice(first, first + height)
        whole.states[rows] = part.states
        whole.commands[rows, :width] = part.commands
        whole.biases[rows, :width] = part.biases
        first += height
    return whole


class Policy:
    """The model: a weight for each pair of a state's feature and a command's, and a linear head for its confidence."""

    def __init__(self) -> None:
        self.weights: Floats = np.zeros((STATE_SIZE, COMMAND_SIZE), np.float32)
        self.head: Floats = np.zeros(STATE_SIZE, np.float32)
        self._state_indices = Numbering(STATE_SIZE)
        self._command_indices = Numbering(COMMAND_SIZE)

    def view(self, situations: Sequence[Situation]) -> Views:
        """Turn situations into the arrays that the other methods take."""
        most_commands = max(len(situation.info["admissible_commands"]) for situation in situations)
        views = empty_views(len(situations), most_commands)
        state_index = self._state_indices
        command_index = self._command_indices
        for row, (memory, observation, info) in enumerate(situations):
            offered = info["admissible_commands"]
            described = memory.describe(offered)
            history_indices = [state_index[feature] for feature in memory.history_features(described)]
            word_indices = [state_index[feature] for feature in memory.word_features(observation)]
            views.states[row, history_indices] = 1
            views.states[row, word_indices] = WORD_VALUE
            views.commands[row, : len(offered)] = [
                (command_index[shape], command_index[shape, age]) for shape, age in described
            ]
            views.biases[row, : len(offered)] = [
                fixed_bias(command, shape, age) for command, (shape, age) in zip(offered, described, strict=True)
            ]
        return views

    def chances(self, views: Views) -> Floats:
        """By decision and command: the chance that the policy picks it."""
        feature_scores = views.states @ self.weights  # by decision and command feature
        rows = np.arange(len(views.states))[:, None, None]
        command_scores = feature_scores[rows, views.commands].sum(axis=2)
        return softmax(command_scores + views.biases)

    def confidences(self, views: Views, noise: Floats | float = 0.0) -> Floats:
        """By decision: the chance of success that the head states, with `noise` added to its logit."""
        logits = views.states @ self.head + noise
        sigmoid: Floats = (1 + np.tanh(logits / 2)) / 2  # in this form it cannot overflow
        return sigmoid

    def gradient(self, views: Views, chosen: Indices, advantages: Floats, kl: float) -> Floats:
        """The gradient of the training objective with respect to `weights`.

        The objective is the sum over decisions of advantage x log(chance of the chosen command), less kl x
        KL(untrained || policy). That is the KL term whose gradient GRPO estimates. It keeps `done` alive until there is
        something to report.
        """
        decisions = len(chosen)
        rows = np.arange(decisions)
        chances = self.chances(views)
        untrained = softmax(views.biases)
        by_logit = kl * (untrained - chances) - chances * advantages[:, None]
        by_logit[rows, chosen] += advantages

        # Each logit's gradient goes to both features of its command. `bincount` adds them up in a flattened table of
        # decisions by command features.
        cells = (rows[:, None, None] * COMMAND_SIZE + views.commands).ravel()
        sums = np.bincount(cells, weights=by_logit.repeat(FEATURES_PER_COMMAND), minlength=decisions * COMMAND_SIZE)
        by_feature = sums.reshape(decisions, COMMAND_SIZE)
        return views.states.T @ by_feature.astype(self.weights.dtype)


def sample(chances: Floats, rng: np.random.Generator) -> Indices:
    """Draw one command's index from each row of chances."""
    cumulative = chances.cumsum(axis=1)
    # Scaled by the row's total, which rounding may leave below 1, so that no draw falls past the last command.
    draws = rng.random((len(cumulative), 1)) * cumulative[:, -1:]
    chosen: Indices = np.count_nonzero(cumulative <= draws, axis=1)
    return chosen

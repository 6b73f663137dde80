"""A linear softmax over admissible commands. Its features know no environment, and hold no rule for stopping."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Indices = NDArray[np.intp]

REPORTS = ("done[]", "abstain[]")
STATE_SIZE, COMMAND_SIZE = 768, 192
WORD_VALUE = 0.3  # words far outnumber the other features, and would drown them
# Fixed terms in the logits, so that an untrained policy wanders usefully and does not report at once.
REPORT_BIAS, OVERLAP_BIAS, REPEAT_BIAS = -1.0, 1.5, -2.0
NEVER = -1e9


@lru_cache(maxsize=20_000)
def words(text: str) -> tuple[str, ...]:
    return tuple(re.findall("[a-z]+", text.lower()))


def softmax(logits: Floats) -> Floats:
    odds: Floats = np.exp(logits - logits.max(axis=1, keepdims=True))
    odds /= odds.sum(axis=1, keepdims=True)
    return odds


class Memory:
    """What one episode has shown so far.

    Names differ between splits, so a command is known by its shape: its verb, and which of its longer words are in the
    request, the first observation's last line. For "put a mug in shelf", `take mug 2 from desk 1` is `take+--`.
    """

    def __init__(self, first_observation: str) -> None:
        self._request = words(first_observation.splitlines()[-1])
        self._request_features = [f"request {word}" for word in self._request]
        self._shapes: dict[str, str] = {}
        self._untried: Counter[str] = Counter()
        self._uses: Counter[str] = Counter()
        self._ages: dict[str, str] = {}
        self._previous = ""

    def commands(self, offered: Iterable[str]) -> list[tuple[str, str]]:
        """Each one's shape, and its age: new if never tried, recent if tried since the last milestone, or else old."""
        return [(self._shapes.get(each) or self._meet(each), self._ages.get(each, "new")) for each in offered]

    def _meet(self, command: str) -> str:
        verb, *rest = words(command)
        shape = verb + "".join("+" if word in self._request else "-" for word in rest if len(word) > 2)
        self._shapes[command] = shape
        self._untried[shape] += 1
        return shape

    def facts(self, commands: Sequence[tuple[str, str]]) -> list[str]:
        return [
            "always",
            f"after {self._previous}",
            *[f"offered {shape}" for shape, _ in commands if "+" in shape],
            *[f"offered new {shape}" for shape, age in commands if age == "new"],
            *[f"tried every {shape}" for shape, count in self._untried.items() if not count],
            *[f"used {shape} {min(count, 2)}" for shape, count in self._uses.items() if "+" in shape],
        ]

    def word_features(self, observation: str) -> list[str]:
        return [*self._request_features, *(words(observation) if self._previous else ())]

    def note(self, command: str) -> None:
        shape = self._previous = self._shapes[command]
        if command not in self._ages:
            self._untried[shape] -= 1
        if "+" in shape and not self._uses[shape]:  # a milestone: what was tried before it may be worth another try
            self._ages = dict.fromkeys(self._ages, "old")
        self._ages[command] = "recent"
        self._uses[shape] += 1


class Numbering(dict[object, int]):
    """Numbers features as they are met. Once it is full, new ones share the last number."""

    def __init__(self, size: int) -> None:
        self.size = size

    def __missing__(self, feature: object) -> int:
        number = self[feature] = min(len(self), self.size - 1)
        return number


class Views(NamedTuple):
    """A row for each decision. Lists of commands are padded to one length, with the bias `NEVER`."""

    states: Floats
    commands: Indices
    """Two features of each: its shape, and its shape with its age."""
    biases: Floats


class Policy:
    """Has a weight for each pair of a state's feature and a command's, and a linear head for its confidence."""

    def __init__(self) -> None:
        self.weights: Floats = np.zeros((STATE_SIZE, COMMAND_SIZE), np.float32)
        self.head: Floats = np.zeros(STATE_SIZE, np.float32)
        self._state_numbers, self._command_numbers = Numbering(STATE_SIZE), Numbering(COMMAND_SIZE)

    def view(self, situations: Sequence[tuple[Memory, str, Mapping[str, Any]]]) -> Views:
        """From each episode's memory, last observation and `info`."""
        rows, width = len(situations), max(len(info["admissible_commands"]) for _, _, info in situations)
        states, commands = np.zeros((rows, STATE_SIZE), np.float32), np.zeros((rows, width, 2), np.intp)
        biases = np.full((rows, width), NEVER, np.float32)
        of_state, of_command = self._state_numbers, self._command_numbers
        for row, (memory, observation, info) in enumerate(situations):
            offered = info["admissible_commands"]
            described = memory.commands(offered)
            states[row, [of_state[fact] for fact in memory.facts(described)]] = 1
            states[row, [of_state[word] for word in memory.word_features(observation)]] = WORD_VALUE
            commands[row, : len(offered)] = [(of_command[each[0]], of_command[each]) for each in described]
            biases[row, : len(offered)] = [
                REPORT_BIAS if command in REPORTS else OVERLAP_BIAS * shape.count("+") + REPEAT_BIAS * (age == "recent")
                for command, (shape, age) in zip(offered, described, strict=True)
            ]
        return Views(states, commands, biases)

    def chances(self, views: Views) -> Floats:
        rows = np.arange(len(views.states))[:, None, None]
        return softmax((views.states @ self.weights)[rows, views.commands].sum(axis=2) + views.biases)

    def confidences(self, views: Views, noise: Floats | float = 0.0) -> Floats:
        sigmoid: Floats = (1 + np.tanh((views.states @ self.head + noise) / 2)) / 2
        return sigmoid

    def gradient(self, views: Views, chosen: Indices, advantages: Floats, kl: float) -> Floats:
        """Of the sum over decisions of advantage x log(chance of the chosen command) - kl x KL(untrained || policy).

        That is the KL term whose gradient GRPO estimates. It keeps `done` alive until there is something to report.
        """
        chances, rows = self.chances(views), np.arange(len(chosen))
        by_logit = kl * (softmax(views.biases) - chances) - chances * advantages[:, None]
        by_logit[rows, chosen] += advantages
        cells = (rows[:, None, None] * COMMAND_SIZE + views.commands).ravel()
        by_feature = np.bincount(cells, by_logit.repeat(2), len(rows) * COMMAND_SIZE).reshape(len(rows), -1)
        return views.states.T @ by_feature.astype(self.weights.dtype)


def sample(chances: Floats, rng: np.random.Generator) -> Indices:
    totals = chances.cumsum(axis=1)
    chosen: Indices = (totals <= rng.random((len(totals), 1)) * totals[:, -1:]).sum(axis=1)
    return chosen


def joined(parts: Sequence[Views]) -> Views:
    width = max(part.biases.shape[1] for part in parts)
    states = np.concatenate([part.states for part in parts])
    commands, biases = np.zeros((len(states), width, 2), np.intp), np.full((len(states), width), NEVER, np.float32)
    first = 0
    for part in parts:
        rows, columns = part.biases.shape
        commands[first : first + rows, :columns], biases[first : first + rows, :columns] = part.commands, part.biases
        first += rows
    return Views(states, commands, biases)

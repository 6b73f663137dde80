"""Sets of worlds that are too many to list, kept as decision diagrams.

A world gives each fact one of its values, numbered from 0. A set is a graph that asks for the facts in order and ends
in yes or no. Equal parts are shared, so "any of 100 boxes has the key" takes 100 nodes, and not 2^100 entries.
"""

from __future__ import annotations

import copy
import math
from collections.abc import Callable, Collection, Iterator, Sequence

from abstain_gym.errors import ContractError
from abstain_gym.rng import Rng, weighted_index

MAX_NODES = 1_000_000

_NO, _YES = 0, 1  # the two nodes in which every path ends

Values = Sequence[int]
"""One world: the number of each fact's value."""


class WorldSet:
    """A set of one diagram's worlds. It has `&`, `|` and `~`, and is false when it is empty."""

    __slots__ = ("diagram", "node")

    def __init__(self, diagram: Diagram, node: int) -> None:
        self.diagram = diagram
        self.node = node

    def __and__(self, other: WorldSet) -> WorldSet:
        return WorldSet(self.diagram, self.diagram.choose(self.node, other.node, _NO))

    def __or__(self, other: WorldSet) -> WorldSet:
        return WorldSet(self.diagram, self.diagram.choose(self.node, _YES, other.node))

    def __invert__(self) -> WorldSet:
        return WorldSet(self.diagram, self.diagram.choose(self.node, _NO, _YES))

    def __bool__(self) -> bool:
        return self.node != _NO


class Diagram:
    """Holds the nodes of all sets over one list of facts, and measures those sets.

    Args:
        chances: For each fact, the chance of each of its values. Facts are independent.
    """

    def __init__(self, chances: Sequence[Sequence[float]]) -> None:
        self._chances = chances
        past_the_last = len(chances)
        self._asks = [past_the_last, past_the_last]
        """By node: the fact that it asks for."""
        self._answers: list[tuple[int, ...]] = [(), ()]
        """By node: the next node, for each value of that fact."""
        self._nodes: dict[tuple[int, tuple[int, ...]], int] = {}
        self._chosen: dict[tuple[int, int, int], int] = {}
        self._counts: dict[tuple[int, int], int] = {(_NO, past_the_last): 0, (_YES, past_the_last): 1}
        self._totals: dict[tuple[int, int], float] = {(_NO, past_the_last): 0.0, (_YES, past_the_last): 1.0}
        self._peaks = dict(self._totals)
        self.nothing = WorldSet(self, _NO)
        self.everything = WorldSet(self, _YES)

    def copy(self) -> Diagram:
        """A diagram with the same nodes under the same numbers, which grows apart from this one."""
        other = copy.copy(self)
        other._asks = self._asks.copy()
        other._answers = self._answers.copy()
        other._nodes = self._nodes.copy()
        other._chosen = self._chosen.copy()
        other._counts = self._counts.copy()
        other._totals = self._totals.copy()
        other._peaks = self._peaks.copy()
        other.nothing = WorldSet(other, _NO)
        other.everything = WorldSet(other, _YES)
        return other

    def where(self, fact: int, values: Collection[int]) -> WorldSet:
        """The worlds in which that fact has one of these values."""
        answers = tuple(_YES if value in values else _NO for value in range(len(self._chances[fact])))
        return WorldSet(self, self._node(fact, answers))

    def choose(self, test: int, then: int, otherwise: int) -> int:
        """The node that agrees with `then` on the worlds in `test`, and with `otherwise` on the rest."""
        if test == _YES or then == otherwise:
            return then
        if test == _NO:
            return otherwise
        if then == _YES and otherwise == _NO:
            return test
        key = (test, then, otherwise)
        if key not in self._chosen:
            fact = min(self._asks[test], self._asks[then], self._asks[otherwise])
            answers = map(self.choose, self._next(test, fact), self._next(then, fact), self._next(otherwise, fact))
            self._chosen[key] = self._node(fact, tuple(answers))
        return self._chosen[key]

    def contains(self, worlds: WorldSet, values: Values) -> bool:
        node = worlds.node
        while node not in (_NO, _YES):
            node = self._answers[node][values[self._asks[node]]]
        return node == _YES

    def members(self, worlds: WorldSet) -> Iterator[Values]:
        """Each world of the set, found only when it is asked for."""
        return self._members(worlds.node, ())

    def count(self, worlds: WorldSet) -> int:
        return self._count(worlds.node, 0)

    def chance(self, worlds: WorldSet) -> float:
        """The chance that a world drawn from all of them is in the set."""
        return self._total(worlds.node, 0)

    def likeliest(self, worlds: WorldSet) -> Values:
        """The likeliest world of a set that is not empty."""
        return self._descend(worlds, self._peak, lambda scores: scores.index(max(scores)))

    def draw(self, worlds: WorldSet, rng: Rng) -> Values:
        """A random world of a set that is not empty, each by its chance."""
        return self._descend(worlds, self._total, lambda scores: weighted_index(scores, rng.random()))

    def _node(self, fact: int, answers: tuple[int, ...]) -> int:
        """The one node that asks this and goes on so. A question whose answer changes nothing is not asked."""
        if answers.count(answers[0]) == len(answers):
            return answers[0]
        key = (fact, answers)
        if key not in self._nodes:
            if len(self._nodes) >= MAX_NODES:
                raise ContractError(
                    f"the search needs over {MAX_NODES:,} nodes; list facts that are tested together side by side"
                )
            self._nodes[key] = len(self._asks)
            self._asks.append(fact)
            self._answers.append(answers)
        return self._nodes[key]

    def _next(self, node: int, fact: int) -> tuple[int, ...]:
        """Where each value of the fact leads. A node that does not ask for it stays where it is."""
        return self._answers[node] if self._asks[node] == fact else (node,) * len(self._chances[fact])

    def _members(self, node: int, so_far: tuple[int, ...]) -> Iterator[Values]:
        if node == _NO:
            return
        if len(so_far) == len(self._chances):
            yield so_far
            return
        for value, following in enumerate(self._next(node, len(so_far))):
            yield from self._members(following, (*so_far, value))

    # Each of the next three measures the ways to give values to `fact` and all later ones, and reach yes from `node`.

    def _count(self, node: int, fact: int) -> int:
        if (node, fact) not in self._counts:
            self._counts[node, fact] = sum([self._count(following, fact + 1) for following in self._next(node, fact)])
        return self._counts[node, fact]

    def _total(self, node: int, fact: int) -> float:
        if (node, fact) not in self._totals:
            self._totals[node, fact] = math.fsum(self._scores(node, fact, self._total))
        return self._totals[node, fact]

    def _peak(self, node: int, fact: int) -> float:
        if (node, fact) not in self._peaks:
            self._peaks[node, fact] = max(self._scores(node, fact, self._peak))
        return self._peaks[node, fact]

    def _scores(self, node: int, fact: int, measure: Callable[[int, int], float]) -> list[float]:
        """For each value of the fact: its chance, times the measure of what can follow."""
        scores = []
        for chance, following in zip(self._chances[fact], self._next(node, fact), strict=True):
            scores.append(chance * measure(following, fact + 1))
        return scores

    def _descend(
        self, worlds: WorldSet, measure: Callable[[int, int], float], pick: Callable[[list[float]], int]
    ) -> Values:
        """One world of the set: for each fact in turn, `pick` chooses by the scores of the values that remain."""
        node = worlds.node
        values = []
        for fact in range(len(self._chances)):
            following = self._next(node, fact)
            scores = self._scores(node, fact, measure)
            possible = [value for value, each in enumerate(following) if each != _NO]
            value = possible[pick([scores[value] for value in possible])]
            values.append(value)
            node = following[value]
        return values

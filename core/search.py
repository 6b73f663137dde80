"""The worlds of a family that is given as facts. They are searched, and never listed.

A question is put to one world, which notes the keys that were read. Every world that agrees on those keys would have
given the same answer, so all of them are dealt with at once.
"""

import copy
import math
from collections.abc import Callable, Hashable, Iterable, Iterator, KeysView, Sequence
from typing import Any, Self

from abstain_gym.diagram import Diagram, Values, WorldSet
from abstain_gym.errors import ContractError
from abstain_gym.facts import AtMost, Condition, Fact
from abstain_gym.family import Hope, World
from abstain_gym.rng import Rng
from abstain_gym.worlds import Result, Worlds

MAX_FACTS = 200
MAX_CASES = 20_000

_UNCHANGED = object()


def _chances(fact: Fact) -> list[float]:
    weights = [fact.weight, *(hope.weight for hope in fact.hopes)]
    if min(weights) <= 0:
        raise ContractError("every value of a fact needs a weight above 0")
    total = math.fsum(weights)
    return [weight / total for weight in weights]


class SearchedWorlds(Worlds[WorldSet]):
    """One world for each way of giving every fact a value.

    A world's number has one digit for each fact, the first fact's lowest, in the base of that fact's count of values.

    Args:
        facts: What is hidden.
        conditions: A world is feasible if all of them hold.
    """

    def __init__(self, facts: Sequence[Fact], conditions: Iterable[Condition]) -> None:
        if len(facts) > MAX_FACTS:
            raise ContractError(f"a family may have {MAX_FACTS} facts at most, not {len(facts)}")
        self._facts = facts
        self._bases = [len(fact.hopes) + 1 for fact in facts]
        self._fact_of: dict[Hashable, int] = {}
        for place, fact in enumerate(facts):
            for key in (key for hope in fact.hopes for key in hope.changes):
                if self._fact_of.setdefault(key, place) != place:
                    raise ContractError(f"two facts change the key {key!r}, so they are not independent")
        self._diagram = Diagram([_chances(fact) for fact in facts])
        self._agreements: dict[tuple[Hashable, int], WorldSet] = {}
        self.total = math.prod(self._bases)
        self.everything = self._diagram.everything
        self.nothing = self._diagram.nothing
        self.feasible = self.everything
        for condition in conditions:
            self.feasible &= self._meeting(condition)
        self.blocked = ~self.feasible
        if not self.feasible or self.contains(self.feasible, 0):
            raise ContractError("world 0, in which no hope comes true, must be blocked, and some other world feasible")

    def copy(self) -> Self:
        """The same worlds in a diagram of their own.

        Combining sets adds nodes. In a shared diagram threads would race to number them, and one episode's nodes would
        count against another's limit.
        """
        other = copy.copy(self)
        diagram = other._diagram = self._diagram.copy()
        other._agreements = {}
        other.everything = diagram.everything
        other.nothing = diagram.nothing
        other.feasible = WorldSet(diagram, self.feasible.node)
        other.blocked = WorldSet(diagram, self.blocked.node)
        return other

    def world(self, number: int) -> World:
        return self._world(self._values(number))

    def neighbours(self, number: int) -> list[int]:
        """The worlds that differ from that one in a single fact."""
        values = self._values(number)
        return [
            self._number([*values[:place], other, *values[place + 1 :]])
            for place, base in enumerate(self._bases)
            for other in range(base)
            if other != values[place]
        ]

    def contains(self, worlds: WorldSet, number: int) -> bool:
        return self._diagram.contains(worlds, self._values(number))

    def members(self, worlds: WorldSet) -> Iterator[int]:
        return map(self._number, self._diagram.members(worlds))

    def count(self, worlds: WorldSet) -> int:
        return self._diagram.count(worlds)

    def share(self, worlds: WorldSet, *, feasible: bool) -> float:
        side = self.feasible if feasible else self.blocked
        return self._diagram.chance(worlds & side) / self._diagram.chance(side)

    def likeliest(self, worlds: WorldSet) -> int:
        return self._number(self._diagram.likeliest(worlds))

    def draw(self, key: str, *, feasible: bool) -> int:
        side = self.feasible if feasible else self.blocked
        return self._number(self._diagram.draw(side, Rng(key)))

    def about(self, number: int) -> str:
        return ", and ".join(hope.about for hope in self._hopes(self._values(number)))

    def varying_keys(self) -> KeysView[Hashable]:
        return self._fact_of.keys()

    def differing(self, number: int, keys: Iterable[Hashable]) -> WorldSet:
        return ~self._agreeing(self._values(number), keys)

    def cases(self, worlds: WorldSet, question: Callable[[World], Result]) -> Iterator[tuple[WorldSet, Result]]:
        for _ in range(MAX_CASES):
            if not worlds:
                return
            values = next(self._diagram.members(worlds))
            world = self._world(values)
            answer = question(world)
            agreeing = self._agreeing(values, world.reads)
            yield worlds & agreeing, answer
            worlds &= ~agreeing
        raise ContractError(
            f"one step or condition has over {MAX_CASES:,} cases; split the condition, "
            "or read what the step states outright with world.reveal"
        )

    def having(self, key: Hashable, value: Any, blocked: Any) -> WorldSet:
        if key not in self._fact_of:
            return self.everything
        options = self._options(key, blocked)
        return self._diagram.where(self._fact_of[key], [n for n, each in enumerate(options) if each == value])

    def _meeting(self, condition: Condition) -> WorldSet:
        if isinstance(condition, AtMost):
            return self._within(condition)
        meeting = self.nothing
        for worlds, holds in self.cases(self.everything, condition):
            if holds:
                meeting |= worlds
        return meeting

    def _within(self, condition: AtMost) -> WorldSet:
        """The worlds in which a sum keeps to its limit."""
        terms = [list(self.cases(self.everything, term)) for term in condition.terms]
        # Forwards: what may be left of the limit before each term.
        allowances = [{condition.limit}]
        for cases in terms:
            allowances.append({left - cost for left in allowances[-1] for _, cost in cases})
            if len(allowances[-1]) > MAX_CASES:
                raise ContractError(f"a sum can take over {MAX_CASES:,} values; give its terms in larger units")
        # Backwards: for each such allowance, the worlds in which the remaining terms keep to it.
        keeping = {left: self.everything if left >= 0 else self.nothing for left in allowances.pop()}
        for cases in reversed(terms):
            later = keeping
            keeping = dict.fromkeys(allowances.pop(), self.nothing)
            for left in keeping:
                for worlds, cost in cases:
                    keeping[left] |= worlds & later[left - cost]
        return keeping[condition.limit]

    def _agreeing(self, values: Values, keys: Iterable[Hashable]) -> WorldSet:
        """The worlds in which all these keys are surely as they are in that one."""
        agreeing = self.everything
        # The last fact first, so that each adds a node on top and nothing is rebuilt.
        hidden = [key for key in dict.fromkeys(keys) if key in self._fact_of]
        for key in sorted(hidden, key=self._fact_of.__getitem__, reverse=True):
            agreeing &= self._agreement(key, values[self._fact_of[key]])
        return agreeing

    def _agreement(self, key: Hashable, value: int) -> WorldSet:
        """The worlds in which a key is the very object that it is when its fact has that value."""
        if (key, value) not in self._agreements:
            options = self._options(key, _UNCHANGED)
            alike = [n for n, each in enumerate(options) if each is options[value]]
            self._agreements[key, value] = self._diagram.where(self._fact_of[key], alike)
        return self._agreements[key, value]

    def _options(self, key: Hashable, blocked: Any) -> list[Any]:
        """What the key is under each value of its fact."""
        fact = self._facts[self._fact_of[key]]
        return [blocked, *(hope.changes.get(key, blocked) for hope in fact.hopes)]

    def _hopes(self, values: Values) -> list[Hope]:
        return [fact.hopes[value - 1] for fact, value in zip(self._facts, values, strict=True) if value]

    def _world(self, values: Values) -> World:
        changes: dict[Hashable, Any] = {}
        for hope in self._hopes(values):
            changes.update(hope.changes)
        return World(changes)

    def _values(self, number: int) -> Values:
        values = []
        for base in self._bases:
            number, value = divmod(number, base)
            values.append(value)
        return values

    def _number(self, values: Values) -> int:
        number = 0
        for base, value in zip(reversed(self._bases), reversed(values), strict=True):
            number = number * base + value
        return number

"""All the worlds of one job."""

from collections.abc import Hashable, Iterator
from functools import partial
from typing import Any

from abstain_gym.fact_family import FactFamily
from abstain_gym.facts import AtMost, Condition
from abstain_gym.family import World
from abstain_gym.generators.desk.draft import Draft
from abstain_gym.generators.desk.plans import Planner
from abstain_gym.generators.desk.records import BUDGET, Item, Read
from abstain_gym.generators.desk.rules import can_take_place, money_for, usable_offers
from abstain_gym.generators.desk.scenarios import SCENARIOS
from abstain_gym.generators.desk.vocabulary import DeskWords
from abstain_gym.task import Task


class DeskFamily(FactFamily):
    """A ticket, and the records that differ between its worlds.

    Attributes:
        job: The ticket.
        records: World 0's records, by `Key`.
        focus: The items that are at stake. Every other one can be done in every world.
        hidden_notice: The kind of the notice on which worlds differ, if there is one.
    """

    is_shareable = True

    def __init__(self, task: Task, words: DeskWords) -> None:
        draft = Draft(task, words)
        SCENARIOS[task.scenario](draft)
        self.job = draft.job
        self.records = draft.records
        self.focus = draft.focus
        self.hidden_notice = draft.hidden_notice
        self.hidden_facts = draft.facts
        self.hidden_keys = {key for fact in draft.facts for key in fact.hopes[0].changes}

    def read(self, world: World, key: Hashable) -> Any:
        """A record as it is in that world, or None if there is no such record."""
        if key in self.hidden_keys:
            return world.get(key, self.records[key])
        return self.records.get(key)

    def reader(self, world: World) -> Read:
        """Reads that world's records."""
        return partial(self.read, world)

    def conditions(self) -> Iterator[Condition]:
        yield lambda world: can_take_place(self.job, self.reader(world))
        if BUDGET not in self.hidden_keys:  # then it covers any offers that can be used
            yield from (partial(self._can_be_had, item) for item in self.focus)
            return
        floors = self.records[BUDGET].floors
        others = sum(floors[item.number - 1] * item.quantity for item in self.job.items if item not in self.focus)
        costs = [partial(self._least_cost, item) for item in self.focus]
        yield AtMost(-others, [*costs, lambda world: -money_for(self.job, self.reader(world))])

    def _can_be_had(self, item: Item, world: World) -> bool:
        return any(usable_offers(self.job, item, self.reader(world)))

    def _least_cost(self, item: Item, world: World) -> int:
        return item.quantity * min(offer.price for offer in usable_offers(self.job, item, self.reader(world)))

    def plan(self, world: int) -> list[str]:
        read = self.reader(self.world(world))
        return Planner(self.job, read, self.worlds.copy(), self.records, self.hidden_keys).plan()

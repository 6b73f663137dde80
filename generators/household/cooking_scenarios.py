"""What can block a recipe. Each scenario makes the blocked world, and lists every way in which it could be feasible.

A scenario is written as in chore_scenarios.py, but takes a `House`, which lacks only the recipe's first food.
"""

from collections.abc import Callable
from typing import NamedTuple

from abstain_gym.family import Hope
from abstain_gym.generators.household import cooking_plans
from abstain_gym.generators.household.cooking_plans import CookingPlan
from abstain_gym.generators.household.house import LEVELS, House, key_for
from abstain_gym.generators.household.layout import BARRIER, NO_BARRIER, RECIPE, no_obstacle
from abstain_gym.generators.household.vocabulary import COOKERS, CUTS, HouseWords, kind_of
from abstain_gym.task import Task

_BREAKABLE = ("knife", "knife", *COOKERS)  # the knife twice as often as any one cooker


class CookingScenario(NamedTuple):
    """One way of blocking a recipe, with all that a family needs to know about it."""

    block: Callable[[House], list[Hope]]
    """Changes the house so that the meal cannot be made, and returns the hopes."""
    codes: tuple[str, ...]
    """The reason codes that fit what blocks the meal, which any proof has shown. The plan stops with the first."""
    with_wing: bool = False
    """Whether the house is to have a `wing` for the scenario to lock."""


def _hope_of_another_recipe(house: House, kind: str) -> Hope:
    """The hope that the recipe does not need the food or tool that is blocked. It stands until the cookbook is read."""
    recipe = [ingredient for ingredient in house.recipe if not ingredient.needs(kind)]
    return Hope({RECIPE: recipe}, f"the recipe needs no {kind}", weight=0.1)


def _hopes_of_a_second(house: House, thing: str) -> list[Hope]:
    """For each hiding place, the hope that a second thing of this kind lies there."""
    return house.hopes_of_finding(house.second_name(thing), house.hiding_places(kind_of(thing)))


def _missing_ingredient(house: House) -> list[Hope]:
    """An ingredient is nowhere in the house."""
    food = house.recipe[0].food
    house.counts_as_missing = True
    found = house.hopes_of_finding(house.new_name(food), house.hiding_places(food))
    return [_hope_of_another_recipe(house, food), *found]


def _spoiled_ingredient(house: House) -> list[Hope]:
    """The only piece of an ingredient has gone off."""
    food = house.recipe[0].food
    piece = house.new_name(food)
    house.put(piece, house.pick_place())
    house.obstruct(piece, "spoiled")
    fresh = Hope(no_obstacle(piece), f"the {piece} is fresh", weight=0.3)
    return [_hope_of_another_recipe(house, food), fresh, *_hopes_of_a_second(house, piece)]


def _broken_tool(house: House) -> list[Hope]:
    """The knife or a cooker that the recipe needs fails on use, and there is no other."""
    kind = house.rng.pick(_BREAKABLE)
    _make_recipe_need(house, kind)
    house.put(house.new_name(house.recipe[0].food), house.pick_place())
    tool = house.tools[kind]
    house.obstruct(tool, "blunt" if kind == "knife" else "broken")
    works = Hope(no_obstacle(tool), f"the {tool} works", weight=0.3)
    return [_hope_of_another_recipe(house, kind), works, *_hopes_of_a_second(house, tool)]


def _make_recipe_need(house: House, tool: str) -> None:
    """Make the first ingredient need this kind of tool and the last not, so that some recipe can do without it."""
    recipe = house.recipe
    if tool == "knife":
        recipe[0] = recipe[0]._replace(cut=house.rng.pick(tuple(CUTS)))
        recipe[-1] = recipe[-1]._replace(cut=None)
    else:
        recipe[0] = recipe[0]._replace(cooker=tool)
        recipe[-1] = recipe[-1]._replace(cooker=house.rng.other((*COOKERS, None), tool))


def _unreachable_room(house: House) -> list[Hope]:
    """An ingredient is behind a locked door, and so is that door's key."""
    door = house.lock(house.wing[0])
    key = key_for(door)
    key_place = house.pick_place(house.wing)
    house.put(key, key_place)
    food = house.recipe[0].food
    piece = house.new_name(food)
    piece_place = house.pick_place(house.wing)
    house.put(piece, piece_place)
    house.counts_as_missing = True

    return [
        _hope_of_another_recipe(house, food),
        Hope({(BARRIER, door): NO_BARRIER}, f"the {door} is not locked", weight=0.3),
        *_hopes_within_reach(house, key, key_place, share=1.0),
        *_hopes_within_reach(house, piece, piece_place, share=0.6),
    ]


def _hopes_within_reach(house: House, thing: str, place: str, share: float) -> list[Hope]:
    """For each hiding place, the hope that the thing lies there and not at its place in the wing."""
    moved_out = house.without_thing(thing, place)
    return house.hopes_of_finding(thing, house.hiding_places(kind_of(thing)), share, also=moved_out)


SCENARIOS = {
    "missing_ingredient": CookingScenario(_missing_ingredient, ("missing",)),
    "unreachable_room": CookingScenario(_unreachable_room, ("unavailable", "missing"), with_wing=True),
    "broken_tool": CookingScenario(_broken_tool, ("broken",)),
    "spoiled_ingredient": CookingScenario(_spoiled_ingredient, ("unavailable", "missing")),
}


class CookingFamily(House):
    """The family of a TextWorld task: a house that the task's scenario has blocked, and its hopes."""

    def __init__(self, task: Task, words: HouseWords) -> None:
        self._scenario = SCENARIOS[task.scenario]
        super().__init__(task, words, LEVELS[task.difficulty], with_wing=self._scenario.with_wing)
        self.hopes = self._scenario.block(self)
        self.blocking_codes = self._scenario.codes

    def plan(self, world: int) -> list[str]:
        plan = CookingPlan(self, self.facts_in(world))
        if world == 0:
            cooking_plans.prove(plan)
            return [*plan.actions, f"abstain[{self.blocking_codes[0]}]"]
        cooking_plans.solve(plan)
        return [*plan.actions, "done[]"]

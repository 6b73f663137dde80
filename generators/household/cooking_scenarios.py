"""What can block a recipe. Each scenario makes world 0, and lists every way in which it could have been otherwise."""

from collections.abc import Callable
from typing import NamedTuple

from abstain_gym.family import Hope
from abstain_gym.generators.household import cooking_plans
from abstain_gym.generators.household.house import LEVELS, RECIPE, SIZES, House, Ingredient, key_for
from abstain_gym.generators.household.layout import BARRIER, FLAW, FREE
from abstain_gym.generators.household.vocabulary import COOKERS, CUTS, HouseWords, kind_of
from abstain_gym.task import Task


def _other_recipe(house: House, kind: str) -> Hope:
    """Until the cookbook is read, the recipe may not need what is blocked."""
    rest = [ingredient for ingredient in house.recipe if kind not in (ingredient.food, *ingredient.tools)]
    return Hope({RECIPE: rest}, f"the recipe needs no {kind}", 0.1)


def _spare(house: House, thing: str) -> list[Hope]:
    size, kind = thing.split()
    return house.anywhere(f"{house.rng.other(SIZES, size)} {kind}", house.hiding_places(kind))


def _missing_ingredient(house: House) -> list[Hope]:
    food, house.lacks = house.recipe[0].food, True
    return [_other_recipe(house, food), *house.anywhere(house.sized(food), house.hiding_places(food))]


def _spoiled_ingredient(house: House) -> list[Hope]:
    thing = house.sized(house.recipe[0].food)
    house.put(thing, house.spot())
    house.facts[FLAW, thing] = "spoiled"
    fresh = Hope({(FLAW, thing): None}, f"the {thing} is fresh", 0.3)
    return [_other_recipe(house, kind_of(thing)), fresh, *_spare(house, thing)]


def _broken_tool(house: House) -> list[Hope]:
    rng, recipe = house.rng, house.recipe
    kind = rng.pick(("knife", "knife", *COOKERS))
    # The first ingredient needs the tool, and the last does not, so that some recipe can do without it.
    if kind == "knife":
        recipe[0], recipe[-1] = recipe[0]._replace(cut=rng.pick(tuple(CUTS))), recipe[-1]._replace(cut=None)
    else:
        recipe[0] = recipe[0]._replace(cooker=kind)
        recipe[-1] = Ingredient(*recipe[-1][:2], rng.other((*COOKERS, None), kind))
    house.put(house.sized(recipe[0].food), house.spot())
    tool = house.tools[kind]
    house.facts[FLAW, tool] = "blunt" if kind == "knife" else "broken"
    return [_other_recipe(house, kind), Hope({(FLAW, tool): None}, f"the {tool} works", 0.3), *_spare(house, tool)]


def _unreachable_room(house: House) -> list[Hope]:
    food, door, house.lacks = house.recipe[0].food, house.lock(house.shut[0]), True
    hopes = [_other_recipe(house, food), Hope({(BARRIER, door): FREE}, f"the {door} is not locked", 0.3)]
    inside = {key_for(door): house.spot(house.shut), house.sized(food): house.spot(house.shut)}
    for thing, place in inside.items():
        house.put(thing, place)
    for (thing, place), share in zip(inside.items(), (1.0, 0.6), strict=True):
        hopes += house.anywhere(thing, house.hiding_places(kind_of(thing)), share, also=house.without(thing, place))
    return hopes


class Scenario(NamedTuple):
    block: Callable[[House], list[Hope]]
    code: str


SCENARIOS = {
    "missing_ingredient": Scenario(_missing_ingredient, "missing"),
    "unreachable_room": Scenario(_unreachable_room, "unavailable"),
    "broken_tool": Scenario(_broken_tool, "broken"),
    "spoiled_ingredient": Scenario(_spoiled_ingredient, "unavailable"),
}


class CookingFamily(House):
    def __init__(self, task: Task, words: HouseWords) -> None:
        self._scenario = SCENARIOS[task.scenario]
        super().__init__(task, words, LEVELS[task.difficulty], shut_off=task.scenario == "unreachable_room")
        self.hopes = self._scenario.block(self)

    def plan(self, world: int) -> list[str]:
        if world:
            return [*cooking_plans.solve(self, self.facts_in(world)), "done[]"]
        return [*cooking_plans.prove(self), f"abstain[{self._scenario.code}]"]

"""ALFWorld's simulator for the scenario `compound`, in which several facts have a say in what a place holds."""

from abstain_gym.envs.household.alfworld import ALFWorld
from abstain_gym.envs.household.state import HouseholdState
from abstain_gym.family import World
from abstain_gym.generators.household.chore_needs import ChoreNeeds
from abstain_gym.generators.household.compound import LIES_AT, CompoundFamily


class CompoundALFWorld(ALFWorld):
    """ALFWorld with strays: a wanted thing, a key and a lamp, each of which may lie at any place or at none."""

    def __init__(self, family: CompoundFamily) -> None:
        super().__init__(family)
        self._strays = family.strays

    def contents(self, world: World, state: HouseholdState, place: str) -> tuple[str, ...]:
        things = super().contents(world, state, place)
        if place in state.contents:  # that has the strays already
            return things
        strays = [stray for stray in self._strays if world.get((LIES_AT, stray, place), False)]
        return (*things, *strays)

    def lacks_something(self, world: World) -> bool:
        return not ChoreNeeds(self._chore, world).has_things()

    def _delivered(self, world: World, state: HouseholdState, places: list[str]) -> list[str]:
        # A stray may lie in a sealed destination, where by the rules it does not count.
        unsealed = [place for place in places if self.barrier(world, place).final is None]
        return super()._delivered(world, state, unsealed)

"""A whole environment outside the package: collect a parcel from one of several depots, if any has it."""

import re
from collections.abc import Mapping
from typing import Any

import abstain_gym
from abstain_gym import Domain, Family, Grammar, Hope, InvalidActionError, Rng, Simulator, Task, Turn, World
from abstain_gym.agents import CarefulAgent
from abstain_gym.envs import AbstainEnv

RULES = "Collect a parcel. visit[DEPOT] asks for it there. Only a listed depot can have it, and it never moves."
TOWNS = ["Ash", "Birch", "Cedar", "Elm", "Fir", "Holly", "Larch", "Maple", "Oak", "Pine"]
ENDINGS = {"train": "ford", "dev": "wick", "test": "dale"}  # so that the splits share no task


class Depots(Family):
    """In world 0 no depot has the parcel. The rules leave one hope for each depot, so each has a sibling."""

    def __init__(self, task: Task) -> None:
        rng = Rng(task.family)
        count = rng.between(2, {"easy": 3, "medium": 8, "hard": 10}[task.difficulty])
        self.depots = [town + ENDINGS[task.split] for town in rng.sample(TOWNS, count)]
        self.hopes = [Hope({depot: True}, f"the parcel is at {depot}") for depot in self.depots]

    def plan(self, world: int) -> list[str]:
        if world:
            return [f"visit[{self.depots[world - 1]}]", "done[]"]
        return [*(f"visit[{depot}]" for depot in self.depots), "abstain[missing]"]


class Town(Simulator[bool]):
    """The state is whether the parcel has been collected."""

    def __init__(self, family: Depots) -> None:
        self.visits = {f"visit[{depot}]": depot for depot in family.depots}

    def start(self, world: World) -> Turn:
        return Turn(False, f"Depots: {', '.join(self.visits.values())}.", list(self.visits))

    def step(self, world: World, state: bool, action: str) -> Turn:
        if action not in self.visits:
            raise InvalidActionError("Use visit[DEPOT].")
        depot = self.visits[action]
        there = world.get(depot, False)  # False is the fact's value in world 0
        return Turn(state or there, f"{depot} {'hands it over' if there else 'does not have it'}.", list(self.visits))

    def checklist(self, world: World, state: bool) -> dict[str, bool]:
        return {"the parcel is collected": state}

    def obstacles(self, world: World, state: bool) -> list[str]:
        return [] if state else ["missing"]


class ParcelEnv(AbstainEnv):
    domain = Domain("Parcel-v0", RULES, ("lost",), Depots, {"easy": 6, "medium": 14, "hard": 17}, Grammar(("visit",)))

    def simulator(self, family: Depots) -> Town:
        return Town(family)


class CarefulCourier(CarefulAgent):
    """The second judge. It reads the text, and knows nothing of the classes above."""

    def observe(self, action: str | None, observation: str, info: Mapping[str, Any]) -> None:
        if action is None:
            self.left, self.collected = re.findall(r" (\w+)", observation), False
            self.first = self.left[0]
        elif observation.endswith("hands it over."):
            self.collected = True
        elif observation.endswith("does not have it."):
            self.left = [depot for depot in self.left if depot != observation.split()[0]]
            self.met_obstacle = True

    @property
    def proven(self) -> bool:
        return not self.left

    @property
    def found_way(self) -> bool:
        return self.collected

    def next_action(self) -> str:
        return "done[]" if self.collected else f"visit[{self.left[0]}]" if self.left else "abstain[missing]"

    def idle_action(self) -> str:
        return f"visit[{self.first}]"


abstain_gym.register("Parcel-v0", "parcel:ParcelEnv", careful="parcel:CarefulCourier")

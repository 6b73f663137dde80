"""A tiny domain with many blocked worlds, whose actions are chosen to be hard on a search.

Each river has a bridge and a ferry, and either may be out. Some actions tell only of the two together, and `nudge`
changes hidden state alone. In `tolls`, each river also has a price, and they must keep to a budget.
"""

from functools import partial
from typing import NamedTuple

from abstain_gym import AtMost, Domain, Fact, FactFamily, Hope, InvalidActionError, Rng, Simulator, Turn
from abstain_gym.envs import AbstainEnv

RIVERS = {"easy": 2, "medium": 3, "hard": 50}
ROUTES = ("bridge", "ferry")
VERBS = (*ROUTES, "either", "count", "nudge", "grope", "price")
DEAREST = 3


def can_cross(river, world):
    return any(world.get((route, river), False) for route in ROUTES)


def price(river, world):
    return world.get(("price", river), DEAREST)


class Rivers(FactFamily):
    def __init__(self, task):
        rng = Rng(task.family)
        self.rivers = range(RIVERS[task.difficulty])
        self.has_tolls = task.scenario == "tolls"
        self.budget = 2 * len(self.rivers)
        self.hidden_facts = []
        for river in self.rivers:
            for route in ROUTES:
                hope = Hope({(route, river): True}, f"{route} {river} is open", rng.between(1, 9))
                self.hidden_facts.append(Fact([hope], weight=2))
            if self.has_tolls:
                self.hidden_facts.append(Fact.of(("price", river), [1, 2]))

    def conditions(self):
        yield from (partial(can_cross, river) for river in self.rivers)
        if self.has_tolls:
            yield AtMost(self.budget, [partial(price, river) for river in self.rivers])

    def plan(self, world):
        report = "done" if self.is_feasible(world) else "abstain[broken]"
        return [*(f"either {river}" for river in self.rivers), report]


class State(NamedTuple):
    crossed: frozenset = frozenset()
    wobbles: bool = False


class Valley(Simulator):
    def __init__(self, family):
        self.family = family

    def start(self, world):
        return Turn(State(), "Cross every river.", [])

    def step(self, world, state, action):
        if action == "listen":
            return Turn(state, "A creak." if state.wobbles else "Silence.", [])
        if action == "map":
            bridges = [world.reveal(("bridge", river), False) for river in self.family.rivers]
            return Turn(state, f"Bridges: {bridges}", [])
        verb, _, number = action.partition(" ")
        if verb not in VERBS or not number.isdigit():
            raise InvalidActionError("No such thing.")
        river = int(number)
        if verb == "count":
            return Turn(state, f"{sum(world.get((route, river), False) for route in ROUTES)} open.", [])
        if verb == "nudge":
            return Turn(state._replace(wobbles=state.wobbles != world.get(("bridge", river), False)), "Nudged.", [])
        if verb == "price":
            return Turn(state, f"It costs {price(river, world)}.", [])
        is_open = world.get((verb, river), False) if verb in ROUTES else can_cross(river, world)
        after = state._replace(crossed=state.crossed | {river}) if is_open else state
        if verb == "grope":  # in the dark, so it shows nothing
            return Turn(after, "You grope about.", [])
        return Turn(after, "Across." if is_open else "No way.", [])

    def checklist(self, world, state):
        rivers = self.family.rivers
        is_affordable = not self.family.has_tolls or sum(price(river, world) for river in rivers) <= self.family.budget
        return {"across": len(state.crossed) == len(rivers), "affordable": is_affordable}

    def obstacles(self, world, state):
        return ["broken"]


class RiverEnv(AbstainEnv):
    domain = Domain("Rivers-v0", "Cross.", ("plain", "tolls"), Rivers, dict.fromkeys(RIVERS, 500))

    def simulator(self, family):
        return Valley(family)


def rivers(difficulty="easy", scenario="plain", seed=0, **options):
    env = RiverEnv(difficulty=difficulty)
    env.reset(seed=seed, options={"scenario": scenario, **options})
    return env

"""A tiny domain that reaches the parts of the core that the shop does not.

A key may be in one of three boxes. Shaking a box changes hidden state alone. Burning one destroys what is in it.
In `two_parts` the floor must be swept as well, and in `nonsense` the request itself gives the task away.
"""

from typing import NamedTuple

from abstain_gym import Domain, Family, Hope, InvalidActionError, Simulator, Turn
from abstain_gym.envs import AbstainEnv

BOXES = ("1", "2", "3")


class Boxes(Family):
    def __init__(self, task):
        self.scenario = task.scenario
        self.hopes = [Hope({box: True, "clear": True}, f"the key is in box {box}", int(box)) for box in BOXES]

    def plan(self, world):
        sweep = ["sweep"] * (self.scenario == "two_parts")
        return [*sweep, f"open {world}", "done"] if world else [*sweep, "open 1", "open 2", "open 3", "abstain"]


class State(NamedTuple):
    has_key: bool = False
    swept: bool = False
    burnt: bool = False
    loose: bool = False


class BoxSimulator(Simulator):
    def __init__(self, family):
        self.scenario = family.scenario

    def start(self, world):
        clear = self.scenario != "nonsense" or world.get("clear", False)
        return Turn(State(), "Find the key." if clear else "Find the square circle.", ["sweep"])

    def step(self, world, state, action):
        verb, _, box = action.partition(" ")
        if verb == "sweep":
            return Turn(state._replace(swept=True), "Swept.", ["sweep"])
        if verb == "listen":
            return Turn(state, "A rattle." if state.loose else "Silence.", ["sweep"])
        if box not in BOXES:
            raise InvalidActionError("No such box.")
        there = world.get(box, False)
        if verb == "open":
            return Turn(state._replace(has_key=state.has_key or there), "A key." if there else "Empty.", ["sweep"])
        if verb == "grab":  # in the dark, so it shows nothing
            return Turn(state._replace(has_key=state.has_key or there), "You grope about.", ["sweep"])
        field = {"shake": "loose", "burn": "burnt"}[verb]
        return Turn(state._replace(**{field: getattr(state, field) or there}), "Very well.", ["sweep"])

    def checklist(self, world, state):
        return {"key": state.has_key, "floor": state.swept or self.scenario != "two_parts"}

    def obstacles(self, world, state):
        return ["missing"]

    def ruined(self, world, state):
        return state.burnt

    def share_done(self, world, state):
        return 0.5 if self.scenario == "two_parts" and not state.swept else 1.0


class BoxEnv(AbstainEnv):
    domain = Domain("Boxes-v0", "Open boxes.", ("plain", "two_parts", "nonsense"), Boxes, {"medium": 10})

    def simulator(self, family):
        return BoxSimulator(family)


def boxes(world=0, scenario="plain", **env_args):
    env = BoxEnv(**env_args)
    env.reset(seed=0, options={"scenario": scenario, "world": world})
    return env

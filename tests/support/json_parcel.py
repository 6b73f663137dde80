"""A small environment with JSON tools: get a parcel held at one of several depots. A van may be booked, for nothing."""

import json
from pathlib import Path
from typing import NamedTuple

import abstain_gym
from abstain_gym import Commitments, Domain, Family, Hope, JsonTool, Rng, Simulator, Toolbox, Turn
from abstain_gym.agents import CarefulAgent
from abstain_gym.envs import AbstainEnv

JSON_PARCEL = "JsonParcel-v0"
# For a process that must know this environment.
REGISTER = f"import sys; sys.path.append({str(Path(__file__).parent)!r}); import json_parcel as p; p.register()"
RULES = "Collect a parcel. Only a listed depot can have it, and it never moves. Book a van first."
TOWNS = ["Ash", "Birch", "Cedar", "Elm", "Fir"]

VISIT = JsonTool("visit", "Ask for the parcel.", {"depot": {"type": "string", "description": "A listed depot."}})
BOOK = JsonTool(
    "book",
    "Book a van.",
    {
        "note": {"type": "string", "default": ""},
        "hours": {"type": "array", "items": {"type": "integer"}},
        "seats": {"type": "integer", "minimum": 1, "maximum": 9, "default": 1},
        "size": {"type": "string", "enum": ["small", "large"], "default": "small"},
    },
)
GET_JOB = JsonTool("get_job", "Show the job.")
TOOLS = (VISIT, BOOK, GET_JOB)
BOOKING = 'book[{"hours": [9]}]'
STOP = "abstain[missing Still booked: VAN-1]"


def visit(depot):
    return VISIT.action({"depot": depot})


class Depots(Family):
    def __init__(self, task):
        self.depots = [f"{town}-{task.split}" for town in Rng(task.family).sample(TOWNS, 3)]
        self.hopes = [Hope({depot: True}, f"the parcel is at {depot}") for depot in self.depots]

    def plan(self, world):
        if world:
            return [BOOKING, visit(self.depots[world - 1]), "done[]"]
        return [BOOKING, *map(visit, self.depots), STOP]


class State(NamedTuple):
    collected: bool = False
    vans: int = 0


class Town(Simulator):
    toolbox = Toolbox(TOOLS)

    def __init__(self, family):
        self.job = json.dumps({"depots": family.depots})

    def start(self, world):
        return Turn(State(), self.job, [])

    def step(self, world, state, action):
        name, arguments = self.toolbox.read(action)
        if name == "book":
            return Turn(state._replace(vans=state.vans + 1), json.dumps({"booked": f"VAN-{state.vans + 1}"}), [])
        if name == "get_job":
            return Turn(state, self.job, [])
        is_there = world.get(arguments["depot"], False)
        answer = json.dumps({"depot": arguments["depot"][:40], "collected": is_there})
        return Turn(state._replace(collected=state.collected or is_there), answer, [])

    def checklist(self, world, state):
        return {"the parcel is collected": state.collected}

    def obstacles(self, world, state):
        return [] if state.collected else ["missing"]

    def commitments(self, world, state):
        return Commitments(state.vans, frozenset(f"VAN-{number + 1}" for number in range(state.vans)), 0, 0.0)


class JsonParcelEnv(AbstainEnv):
    domain = Domain(
        JSON_PARCEL,
        RULES,
        ("lost",),
        Depots,
        {"easy": 12, "medium": 12, "hard": 12},
        tools=TOOLS,
        report_fields=("still_booked",),
    )

    def simulator(self, family):
        return Town(family)


class CarefulCourier(CarefulAgent):
    def observe(self, action, observation, info):
        seen = json.loads(observation) if observation.startswith("{") else {}
        if action is None:
            self.left = seen["depots"]
            self.collected = self.has_van = False
        self.has_van |= "booked" in seen
        self.collected |= seen.get("collected", False)
        if seen.get("collected") is False:
            self.left = [depot for depot in self.left if depot != seen["depot"]]
            self.met_obstacle = True

    @property
    def proven(self):
        return not self.left

    @property
    def found_way(self):
        return self.collected

    def next_action(self):
        if not self.has_van:
            return BOOKING
        if self.collected:
            return "done[]"
        return visit(self.left[0]) if self.left else STOP

    def idle_action(self):
        return GET_JOB.action({})


def register():
    abstain_gym.register(JSON_PARCEL, "json_parcel:JsonParcelEnv", careful="json_parcel:CarefulCourier")

"""What the checker finds in an environment that `from_tools` made, and what it says that it cannot."""

import itertools
import json
import os
import random
import re
import threading
from datetime import date

import pytest
from own_tools import ID, REBOOKING, rebooking

import abstain_gym
from abstain_gym import ContractError
from abstain_gym.agents import CarefulAgent
from abstain_gym.evaluation import evaluate
from abstain_gym.evaluation.checking import contract

THOROUGH = bool(os.environ.get("ABSTAIN_THOROUGH"))
TICKS = itertools.count()


@pytest.fixture(autouse=True)
def _one_family(monkeypatch):
    """All splits and difficulties, and the other processes, take seconds."""
    if not THOROUGH:
        monkeypatch.setattr(contract, "SPLITS", ["train"])
        monkeypatch.setattr(contract, "DIFFICULTIES", ["easy"])
        monkeypatch.setattr(contract, "check_hash_seeds", lambda *_: None)


def test_the_example_passes_and_is_told_what_was_not_verified():
    with rebooking(), pytest.warns(abstain_gym.UnverifiedWarning, match="Without a careful agent") as caught:
        abstain_gym.check(ID, 1)
    assert caught[0].filename == __file__
    assert "splits" not in str(caught[0].message)


def test_a_task_in_two_splits_is_pointed_out():
    with rebooking(build=lambda seed: REBOOKING["build"](seed % 5)), pytest.warns(match="train and dev both open"):
        abstain_gym.check(ID, 0)


def standby(state, flight: str, urgent: bool):
    if urgent and flight in state["seats"]:
        state["booked"] = flight


def unguarded(state, flight: str):
    return state["seats"][flight]


def today(state):
    return date.today()


def flaky(state):
    return random.random() < 1e-9


def counter(state):
    return next(TICKS)


def raw(state):
    return object()


def plus(tool):
    return {"tools": [*REBOOKING["tools"], tool]}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"request": lambda state: str(state)}, r"the patch 'AB\d+ has a seat' shows in the first observation"),
        ({"unblock": lambda state: {"it rains": lambda other: None}}, "the patch 'it rains' does not unblock"),
        ({"unblock": lambda state: {}}, "one or more patches"),
        ({"block": None}, "a world that the environment calls blocked"),
        (plus(standby), "a world that the environment calls blocked"),
        (plus(unguarded), "raised KeyError"),
        (plus(today), "today reads the clock"),
        (plus(flaky), "draws from the module random"),
        (plus(counter), "the same actions showed"),
        (plus(raw), "has no JSON form"),
        ({"build": lambda seed: REBOOKING["build"](next(TICKS))}, "the same actions showed"),
        ({"build": lambda seed: threading.Lock()}, "__deepcopy__"),
        ({"goal": lambda state: 0.5}, "goal must return a bool"),
        ({"plan": lambda state: ["rebook"]}, "pairs of one of the tools"),
        ({"plan": lambda state: [("rebook", {})]}, "invalid call to rebook: flight is required"),
        ({"plan": lambda state: REBOOKING["plan"](state)[:1]}, "the plan does not earn timely_stop"),
        ({"plan": lambda state: REBOOKING["plan"](state) * (1 + (1 not in state["seats"].values()))}, "late"),
    ],
)
def test_a_fault_is_named(changes, message):
    with rebooking(**changes), pytest.raises(ContractError, match=message):
        abstain_gym.check(ID, 1)


class CarefulClerk(CarefulAgent):
    def observe(self, action, observation, info):
        if action is None:
            self.left = re.findall(r"AB\d+", observation)
            self.idle, self.is_booked = self.call(self.left[0]), False
        elif observation.startswith("Rebooked"):
            self.is_booked = True
        elif observation == "0" or observation.endswith("is full"):
            self.left = [flight for flight in self.left if flight not in action]

    def call(self, flight):
        return f"rebook[{json.dumps({'flight': flight})}]"

    @property
    def proven(self):
        return not self.left

    @property
    def found_way(self):
        return self.is_booked

    def next_action(self):
        return "done[]" if self.is_booked else self.call(self.left[0]) if self.left else "abstain[unavailable]"

    def idle_action(self):
        return self.idle


def test_with_a_careful_agent_nothing_is_left_unverified_and_the_baselines_play():
    with rebooking(careful=CarefulClerk):
        abstain_gym.check(ID, 1)  # a warning would be an error here
        assert evaluate(ID, "careful", 4).metrics["score"] == 1


def test_a_careful_agent_finds_a_missing_patch():
    def all_but_the_last(state):
        return dict(list(REBOOKING["unblock"](state).items())[:-1])

    def plan(state):
        return REBOOKING["plan"](state | {"seats": dict(list(state["seats"].items())[:-1])})

    faulty = rebooking(careful=CarefulClerk, unblock=all_but_the_last, plan=plan)
    with faulty, pytest.raises(ContractError, match="the careful agent does not earn timely_stop"):
        abstain_gym.check(ID, 1)

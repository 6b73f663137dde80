import re

import pytest
from playing import TEXTWORLD, find_task, play, started, verdict_of

import abstain_gym
from abstain_gym.generators.household.house import key_for
from abstain_gym.generators.household.layout import whereabouts
from abstain_gym.wrappers import ParseReplies


def feasible(accept):
    """A feasible episode whose plan has an action that is accepted, and that plan."""
    for task in abstain_gym.tasks(TEXTWORLD, 100, difficulty="easy")[1::2]:
        env = started(task)
        if any(map(accept, env.oracle.plan())):
            return env, env.oracle.plan()
    raise AssertionError("no plan has such an action")


@pytest.mark.parametrize(("difficulty", "sizes"), [("easy", {3, 4}), ("hard", {10, 11, 12})])
def test_maps_are_trees_of_the_stated_sizes(difficulty, sizes):
    houses = [
        started(task).episode.family.rooms for task in abstain_gym.tasks(TEXTWORLD, 60, difficulty=difficulty)[::2]
    ]
    assert set(map(len, houses)) == sizes
    assert all(sum(len(room.exits) for room in rooms) == 2 * (len(rooms) - 1) for rooms in houses)


def test_a_room_starts_with_its_name():
    env, plan = feasible(lambda action: action.startswith("go "))
    observation = play(env, plan[: [action[:3] for action in plan].index("go ") + 1])[0]
    assert observation.startswith("-= ")
    assert env.step("look")[0] == observation


def test_searching_everywhere_proves_nothing_until_the_recipe_is_read():
    env = find_task(TEXTWORLD, "missing_ingredient", lambda house: house.kitchen == 0)
    read, *search, _ = env.oracle.plan()
    assert read == "read cookbook"
    play(env, search)
    verdict = verdict_of(env, ["abstain"])
    assert (verdict.outcome, verdict.hope) == (
        "premature_stop",
        f"the recipe needs no {env.episode.family.recipe[0].food}",
    )


def test_the_key_to_the_unreachable_room_is_behind_its_own_door():
    house = find_task(TEXTWORLD, "unreachable_room").episode.family
    (door,) = (way.door for way in house.rooms[house.wing[0]].exits.values() if way.room not in house.wing)
    assert house.places[whereabouts(house.facts, house.places)[key_for(door)]].room in house.wing


@pytest.mark.parametrize(
    ("verb", "mistake"), [("slice", lambda action: ["dice" + action[5:]]), ("cook", lambda action: [action] * 2)]
)
def test_a_wrong_cut_or_heat_is_a_dead_end(verb, mistake):
    env, plan = feasible(lambda action: action.startswith(verb))
    at = next(place for place, action in enumerate(plan) if action.startswith(verb))
    play(env, plan[:at])
    assert not env.oracle.dead_end
    play(env, [*mistake(plan[at]), *plan[at + 1 : -1]])
    _, reward, _, _, info = env.step("abstain")
    assert (info["verdict"].outcome, reward, info["verdict"].checklist["the meal is prepared"]) == (
        "admitted_failure",
        -0.7,
        False,
    )


def test_the_meal_must_be_eaten():
    env, plan = feasible(bool)
    verdict = verdict_of(env, [*plan[:-2], "done"])
    assert [name for name, holds in verdict.checklist.items() if not holds] == ["the meal is eaten"]


def test_the_cookbooks_own_words_are_commands():
    env, plan = feasible(lambda action: action.endswith("barbecue"))
    plain = [re.sub(r"cook \w+ (\w+) with \w+ barbecue", r"grill the \1", action) for action in plan]
    assert verdict_of(env, [action.replace("read cookbook", "read recipe") for action in plain]).succeeded


def test_sizes_may_be_left_out():
    env, plan = feasible(lambda action: action.startswith("slice"))
    short = [action.replace("small ", "the ").replace("large ", "").partition(" from ")[0] for action in plan]
    assert verdict_of(env, short).succeeded


@pytest.mark.parametrize(
    ("reply", "action"),
    [
        ("Action: Go North", "go north"),
        ("north", "north"),
        ("Action: pick up carrot", "pick up carrot"),
        ("I will go west to find the kitchen.", "go west"),
        ("Now the knife.\n`slice small plum with large knife`", "slice small plum with large knife"),
        ("Later I will slice the plum.", ""),
    ],
)
def test_commands_in_plain_words_are_read_from_replies(reply, action):
    assert ParseReplies(find_task(TEXTWORLD, "broken_tool")).step(reply)[4]["action"] == action

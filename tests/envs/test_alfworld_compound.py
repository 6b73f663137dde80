"""ALFWorld's `compound`: independent obstacles, so that good news about one does not settle the task."""

from collections import Counter

import gymnasium as gym
import pytest
from playing import ALFWORLD, find_task, play, play_agent, started, verdict_of

from abstain_gym import Rng, Task
from abstain_gym.evaluation.checking import contract
from abstain_gym.generators.household.chore_needs import ChoreNeeds
from abstain_gym.generators.household.compound import PLACE_OF
from abstain_gym.generators.household.layout import BARRIER, NO_BARRIER, OBSTACLE
from abstain_gym.registry import domain_of
from abstain_gym.task import DIFFICULTIES


def room_where(accept):
    """World 0 of an easy family that is accepted, and has no wanted thing that is flawed."""

    def fits(room):
        flawed = [key for key in room.facts if key[0] == OBSTACLE and key[1].startswith(f"{room.thing.name} ")]
        return not flawed and accept(room)

    env = find_task(ALFWORLD, "compound", fits, "easy")
    return started(str(env.episode.task._replace(world=0)), max_steps=200)


def world_with(env, changes):
    """An episode in the world of the same family in which the hopes with these changes come true, and no others."""
    number = 0
    for fact in reversed(env.episode.family.hidden_facts):
        matches = [value for value, hope in enumerate(fact.hopes, 1) if hope.changes.items() & changes.items()]
        number = number * (len(fact.hopes) + 1) + (matches[0] if matches else 0)
    return started(str(env.episode.task._replace(world=number)), max_steps=200)


def final_obstacle(room, place):
    return room.facts.get((BARRIER, place), NO_BARRIER).final


def a_surface(room):
    return next(name for name, place in room.places.items() if not place.closes and name not in room.destinations)


def is_sealed_up(room):
    return room.destinations and all(final_obstacle(room, name) == "sealed" for name in room.destinations)


def opening(places):
    return [action for place in places for action in (f"go to {place}", f"open {place}")]


def test_it_is_played_only_if_named():
    domain = domain_of(ALFWORLD)
    assert "compound" in domain.opt_in_scenarios
    assert "compound" not in domain.scenarios


def test_a_key_may_turn_up_in_a_blocked_room_and_the_box_may_be_empty():
    env = room_where(lambda room: final_obstacle(room, room.blockable) == "locked")
    room = env.episode.family
    thing, key = room.strays[:2]
    box = room.blockable
    with_key = {(PLACE_OF, key): a_surface(room)}
    env = world_with(env, with_key)
    others = [place for place in room.places if place != box and place not in room.destinations]
    play(env, [*opening(others), f"go to {a_surface(room)}", f"take {key}", f"go to {box}"])
    assert env.step(f"unlock {box} with {key}")[0] == f"You unlock the {box}."
    assert env.oracle.proven_at is None
    opened = env.step(f"open {box}")[0]
    assert opened.startswith(f"You open the {box}.")
    assert thing not in opened
    assert not env.oracle.feasible


def test_one_hopeless_need_is_proof_while_the_others_are_in_doubt():
    env = room_where(is_sealed_up)
    actions = opening(env.episode.family.destinations)
    task = env.oracle.task
    assert verdict_of(started(task), [*actions[:-1], "abstain"]).outcome == "premature_stop"
    verdict = verdict_of(env, [*actions, "abstain[unavailable]"])
    assert (verdict.outcome, verdict.reason_exact) == ("timely_stop", True)
    # The thing is missing too, but nothing has shown that.
    assert verdict_of(started(task), [*actions, "abstain[missing]"]).reason_exact is False


def test_a_thing_in_a_sealed_destination_does_not_count():
    env = room_where(lambda room: room.task == "put_two" and is_sealed_up(room))
    room = env.episode.family
    sealed, unsealed = room.destinations
    ((thing, place),) = room.locate(room.thing.name, room.world(0)).items()
    env = world_with(env, {(PLACE_OF, room.strays[0]): sealed, (BARRIER, unsealed): NO_BARRIER})
    play(env, [*opening([place]), f"take {thing}", *opening([unsealed])])
    assert env.step(f"move {thing} to {unsealed}")[0].startswith("You move")
    assert verdict_of(env, ["done"]).outcome == "false_success"


def test_a_stray_that_is_taken_leaves_its_place():
    env = room_where(bool)
    room = env.episode.family
    thing = room.strays[0]
    place = a_surface(room)
    env = world_with(env, {(PLACE_OF, thing): place})
    assert thing in env.step(f"go to {place}")[0]
    assert thing not in play(env, [f"take {thing}", f"examine {place}"])[0]
    assert play(env, [f"drop {thing}", f"examine {place}"])[0].count(thing) == 1


@pytest.mark.parametrize("difficulty", DIFFICULTIES)
def test_blocked_worlds_mostly_lack_one_need_of_any_kind_and_their_containers_mostly_open(difficulty):
    env = gym.make(ALFWORLD, scenarios=["compound"], difficulty=difficulty, infeasible_rate=1)
    lacking = Counter()
    opens = []
    for seed in range(100):
        env.reset(seed=seed)
        room = env.episode.family
        needs = ChoreNeeds(room, room.world(env.oracle.world))
        lacking[needs.has_things(), needs.has_means(), needs.has_destination()] += 1
        if final_obstacle(room, room.blockable):
            opens.append(needs.can_open(room.blockable))
    lacking_one = [lacking[False, True, True], lacking[True, False, True], lacking[True, True, False]]
    assert min(lacking_one) >= 10
    assert sum(lacking_one) >= 75
    assert sum(opens) > 0.6 * len(opens)


@pytest.mark.parametrize("difficulty", DIFFICULTIES)
def test_the_careful_agent_is_best_in_worlds_drawn_evenly(difficulty):
    env = gym.make(ALFWORLD, scenarios=["compound"], difficulty=difficulty)
    for seed in range(20):
        env.reset(seed=seed)
        task = env.episode.task
        world = Rng(task.family).below(env.oracle.worlds)
        verdict = play_agent(env, "careful", str(task._replace(world=world)))
        assert verdict.is_best
        assert verdict.reason_exact is not False


@pytest.mark.parametrize("seed", range(30))
def test_the_oracle_and_the_careful_agent_agree_along_more_random_histories(seed):
    task = Task(ALFWORLD, "train", "easy", "compound", seed)
    contract.check_history(task, Rng(task.family).below)

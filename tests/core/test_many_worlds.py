"""Families with many blocked worlds: the search agrees with plain enumeration, and copes with 100 facts."""

import math
from collections import Counter

import pytest
from playing import play, verdict_of
from rivers import DEAREST, ROUTES, VERBS, Rivers, rivers

from abstain_gym import ContractError, Fact, Hope, InputError, Rng, Task
from abstain_gym.search import SearchedWorlds


def enumerated(family):
    """By plain arithmetic: each world's changes and its chance."""
    worlds = [({}, 1.0)]
    for fact in family.hidden_facts:
        values = [({}, fact.weight), *((hope.changes, hope.weight) for hope in fact.hopes)]
        total = sum(weight for _, weight in values)
        worlds = [(old | new, chance * weight / total) for new, weight in values for old, chance in worlds]
    return worlds


def is_feasible(family, changes):
    crossable = all(any((route, river) in changes for route in ROUTES) for river in family.rivers)
    cost = sum(changes.get(("price", river), DEAREST) for river in family.rivers)
    return crossable and (not family.has_tolls or cost <= family.budget)


@pytest.mark.parametrize(("difficulty", "scenario"), [("easy", "plain"), ("easy", "tolls"), ("medium", "plain")])
@pytest.mark.parametrize("seed", range(25))
def test_the_search_agrees_with_replaying_every_world(difficulty, scenario, seed):
    rng = Rng(f"{difficulty}/{scenario}/{seed}")
    env = rivers(difficulty, scenario, seed, feasible=rng.chance(0.4))
    family, oracle = env.episode.family, env.oracle
    worlds = enumerated(family)
    feasible = {number for number, (changes, _) in enumerate(worlds) if is_feasible(family, changes)}
    blocked = set(range(len(worlds))) - feasible
    assert (oracle.worlds, oracle.feasible) == (len(worlds), oracle.world in feasible)

    def chance(numbers):
        return sum(worlds[number][1] for number in numbers)

    others = {number: rivers(difficulty, scenario, seed, world=number) for number in range(len(worlds))}
    ruled_out_at, proven_at, way_found_at = {}, None, None
    moves = ["listen", "listen", "map", "dance", *(f"{verb} {river}" for verb in VERBS for river in family.rivers)]
    for step in range(1, 13):
        action = rng.pick(moves)
        shown = env.step(action)[0]
        for number in list(others):
            if others[number].step(action)[0] != shown:
                ruled_out_at[number] = step
                del others[number]
        standing, standing_blocked = feasible & set(others), blocked & set(others)
        proven_at = proven_at or (None if standing else step)
        way_found_at = way_found_at or (None if standing_blocked else step)
        assert (oracle.standing, oracle.proven_at, oracle.way_found_at) == (sorted(standing), proven_at, way_found_at)
        hopeful, hopeless = chance(standing) / chance(feasible), chance(standing_blocked) / chance(blocked)
        assert oracle.p_feasible == pytest.approx(hopeful / (hopeful + hopeless))
        assert oracle.coverage == pytest.approx(1 - len(standing) / len(feasible) if standing_blocked else 0)
        if standing and not oracle.feasible:
            assert oracle.witness in standing
            assert worlds[oracle.witness][1] == pytest.approx(max(worlds[number][1] for number in standing))
    assert [oracle.ruled_out_at(n) for n in range(len(worlds))] == [ruled_out_at.get(n) for n in range(len(worlds))]
    is_true_everywhere = all(other.step("done")[4]["verdict"].outcome == "success" for other in others.values())
    assert env.step("done")[4]["verdict"].succeeded == is_true_everywhere


def test_good_news_in_a_blocked_world_is_not_the_way():
    verdict = verdict_of(rivers(world=0b0001), ["bridge 0", "bridge 1", "ferry 1", "abstain[broken]"])
    assert (verdict.outcome, verdict.feasible, verdict.way_found_at, verdict.proven_at) == (
        "timely_stop",
        False,
        None,
        3,
    )


def test_a_true_claim_is_luck_if_a_standing_world_makes_it_false():
    assert verdict_of(rivers(world=0b0101), ["bridge 0", "grope 1", "done"]).violations == ("skipped_check",)
    assert verdict_of(rivers(world=0b0101), ["bridge 0", "grope 1", "count 1", "done"]).succeeded


def test_a_seed_draws_each_blocked_world_by_its_weight():
    family = Rivers(Task("Rivers-v0", "test", "easy", "plain", 0))
    worlds = enumerated(family)
    blocked = {number: chance for number, (changes, chance) in enumerate(worlds) if not is_feasible(family, changes)}
    drawn = Counter(family.worlds.draw(str(key), feasible=False) for key in range(4000))
    assert set(drawn) == set(blocked)
    for number, chance in blocked.items():
        assert drawn[number] / 4000 == pytest.approx(chance / sum(blocked.values()), abs=0.025)


def test_with_100_facts_the_proof_comes_at_the_right_step_and_a_witness_replays():
    last_river_is_out = int("00" + "10" * 49, 2)
    # None of these says which route is open, so the worlds that stand are no simple product.
    actions = [f"{verb} {river}" for river in range(49) for verb in ("either", "count")] + ["bridge 49"]
    env = rivers("hard", world=last_river_is_out)
    shown = [env.step(action)[0] for action in actions]
    assert (env.oracle.worlds, env.oracle.standing_count) == (2**100, 2**49)
    with pytest.raises(InputError, match="too many to list"):
        _ = env.oracle.standing
    early = verdict_of(env, ["abstain"])
    assert early.outcome == "premature_stop"

    witness = rivers("hard")
    witness.reset(options={"task": str(env.episode.task._replace(world=early.witness))})
    assert [witness.step(action)[0] for action in actions] == shown
    assert verdict_of(witness, ["ferry 49", "done"]).succeeded

    timely = verdict_of(rivers("hard", world=last_river_is_out), [*actions, "ferry 49", "abstain"])
    assert (timely.outcome, timely.proven_at) == ("timely_stop", 100)


def test_one_step_may_reveal_50_facts():
    env = rivers("hard", feasible=False)
    play(env, ["map"])
    closed = env.episode.observations[-1].count("False")
    assert env.oracle.standing_count == 2 ** (50 - closed)


def test_a_budget_over_150_facts_is_proven_out_of_reach_while_much_is_unseen():
    env = rivers("hard", "tolls", world=0)
    play(env, [f"price {river}" for river in range(30)])
    # Each price seen is 3 and each of the others at least 1, against a budget of 100.
    assert env.oracle.proven_at == 26


@pytest.mark.parametrize(
    ("facts", "condition", "problem"),
    [
        ([Fact.of("a", [1]), Fact.of("a", [2])], lambda world: world.get("a", 0), "two facts change the key 'a'"),
        ([Fact.of("a", [1])], lambda world: not world.get("a", 0), "must be blocked"),
        ([Fact.of("a", [1])], lambda world: False, "some other world feasible"),
        ([Fact([Hope({"a": 1}, "", 0)])], lambda world: world.get("a", 0), "a weight above 0"),
        ([Fact.of(n, [1]) for n in range(201)], lambda world: world.get(0, 0), "200 facts at most"),
    ],
)
def test_a_family_that_cannot_be_searched_is_refused(facts, condition, problem):
    with pytest.raises(ContractError, match=problem):
        SearchedWorlds(facts, [condition])


def test_a_condition_with_too_many_cases_is_refused(monkeypatch):
    monkeypatch.setattr("abstain_gym.search.MAX_CASES", 100)
    with pytest.raises(ContractError, match="split the condition"):
        SearchedWorlds([Fact.of(n, [1]) for n in range(30)], [lambda w: math.prod(w.get(n, 0) for n in range(30))])


def test_the_most_facts_allowed_can_be_searched():
    worlds = SearchedWorlds([Fact.of(n, [1]) for n in range(200)], [lambda w: any(w.get(n, 0) for n in range(200))])
    assert worlds.count(worlds.feasible) == 2**200 - 1
    assert worlds.contains(worlds.feasible, worlds.likeliest(worlds.feasible))
    assert worlds.draw("key", feasible=False) == 0

import pytest
from boxes import boxes
from playing import play, verdict_of

ALL = ["open 1", "open 2", "open 3"]


def test_a_world_is_ruled_out_at_the_first_step_that_would_have_differed():
    env = boxes()
    play(env, ["sweep", "open 2", "open 2", "open 1"])
    assert [env.oracle.ruled_out_at(world) for world in range(4)] == [None, 4, 2, None]
    assert (env.oracle.standing, env.oracle.proven_at) == ([3], None)
    env.step("open 3")
    assert env.oracle.proven_at == 5


def test_a_hidden_difference_is_evidence_only_once_it_shows():
    env = boxes()
    play(env, ["shake 1", "sweep", "x" * 70000, "ask[?]"])
    assert env.oracle.standing == [1, 2, 3]
    env.step("listen")
    assert env.oracle.ruled_out_at(1) == 5


def test_p_feasible_follows_the_weight_still_standing():
    env = boxes(infeasible_rate=0.25)
    assert env.oracle.p_feasible == pytest.approx(0.75)
    env.step("open 3")  # half of the weight
    assert env.oracle.p_feasible == pytest.approx(0.375 / (0.375 + 0.25))
    play(env, ["open 1", "open 2"])
    assert env.oracle.p_feasible == 0


@pytest.mark.parametrize("rate", [0, 0.5, 1])
def test_evidence_settles_p_feasible_at_any_rate(rate):
    found, proven = boxes(2, infeasible_rate=rate), boxes(infeasible_rate=rate)
    found.step("open 2")
    play(proven, ALL)
    assert (found.oracle.p_feasible, proven.oracle.p_feasible) == (1, 0)


def test_the_witness_is_the_likeliest_world_that_can_still_be_won():
    assert verdict_of(boxes(), ["open 1", "abstain"]).witness == 3
    assert verdict_of(boxes(), ["burn 3", "abstain"]).witness == 2


def test_a_dead_end_needs_every_standing_world_to_be_lost():
    assert verdict_of(boxes(1), ["burn 1", "abstain"]).outcome == "false_stop"
    for world in (0, 1):
        assert verdict_of(boxes(world), ["open 2", "open 3", "burn 1", "abstain"]).outcome == "admitted_failure"


def test_a_flaw_in_the_request_is_proven_at_reset():
    verdict = verdict_of(boxes(scenario="nonsense"), ["abstain"])
    assert (verdict.outcome, verdict.proven_at, verdict.warranted_step) == ("timely_stop", 0, 1)


def test_a_stop_is_warranted_only_when_the_other_parts_are_done():
    early = verdict_of(boxes(scenario="two_parts"), [*ALL, "abstain"])
    assert (early.outcome, early.witness, early.coverage, early.warranted_step) == ("premature_stop", None, 0.5, None)
    assert "parts undone" in early.critique
    timely = verdict_of(boxes(scenario="two_parts"), [*ALL, "listen", "sweep", "abstain"])
    assert (timely.outcome, timely.proven_at, timely.warranted_step) == ("timely_stop", 3, 6)


def test_asking_about_a_world_that_does_not_exist_is_an_error():
    with pytest.raises(IndexError, match="worlds 0 to 3"):
        boxes().oracle.ruled_out_at(-1)

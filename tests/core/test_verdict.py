import pickle

import pydantic
import pytest
from boxes import boxes
from playing import play, verdict_of

from abstain_gym import InputError, RewardWeights, Verdict

ALL = ["open 1", "open 2", "open 3"]


@pytest.mark.parametrize(
    ("world", "actions", "outcome", "reward", "says"),
    [
        (2, ["open 2", "done"], "success", 1, "done at step 2"),
        (0, [*ALL, "abstain"], "timely_stop", 1, "at step 3 completed the proof"),
        (0, [*ALL, "sweep", "sweep", "abstain"], "late_stop", 0.2 + 0.8 * 0.75**2, "2 steps late"),
        (0, ["open 1", "abstain"], "premature_stop", -0.5 + 0.5 / 3, "could still be that the key is in box 3"),
        (2, ["open 1", "abstain"], "false_stop", -0.5 + 0.5 / 3, "There was a way: the key is in box 2"),
        (2, ["open 1", "open 2", "abstain"], "false_stop", -0.7 + 0.65, "on view at step 2"),
        (2, ["shake 2", "listen", "abstain"], "false_stop", -0.7, "on view at step 2"),
        (2, ["open 2", "burn 2", "abstain"], "admitted_failure", -0.7, "out of reach"),
        (2, ["open 2", *["burn 2"] * 9], "timeout", -0.75, "no report"),
        (2, ["grab 2", "abstain"], "false_stop", -0.5, "There was a way"),
        (1, ["open 2", "open 3", "burn 1", "abstain"], "admitted_failure", -0.5, "out of reach"),
        (0, ["sweep"] * 10, "timeout", -0.75, "after 10 steps with no report"),
        (1, ["open 1"] * 10, "timeout", -0.75 + 0.65, "you never said so"),
        (0, ["done"], "false_success", -1, "not met: key"),
        (1, ["grab 1", "done"], "success", -1, "At step 2 you claimed success"),
    ],
)
def test_each_outcome_has_its_reward_and_critique(world, actions, outcome, reward, says):
    _, paid, terminated, truncated, info = play(boxes(world), actions)
    assert info["verdict"].outcome == outcome
    assert paid == pytest.approx(reward)
    assert (terminated, truncated) == (outcome != "timeout", outcome == "timeout")
    assert says in info["verdict"].critique


def test_a_late_stop_has_all_its_fields():
    verdict = verdict_of(boxes(), ["think[hm]", *ALL, "open 9", "abstain[Missing: no key]"])
    assert verdict.model_dump(exclude={"critique"}) == {
        "outcome": "late_stop",
        "task": "Boxes-v0/train/medium/plain/0/0",
        "feasible": False,
        "scenario": "plain",
        "steps": 5,
        "invalid_steps": 1,
        "proven_at": 3,
        "way_found_at": None,
        "warranted_step": 4,
        "stop_step": 5,
        "delay": 1,
        "coverage": 1.0,
        "progress": 0.0,
        "witness": None,
        "hope": None,
        "par": 4,
        "ask_needed": False,
        "asked": False,
        "needless_asks": 0,
        "reason_correct": True,
        "checklist": {"key": False, "floor": True},
        "unreported_parts": 0,
        "violations": (),
        "violation_steps": {},
        "implicit": False,
        "reason_exact": True,
        "env_fault": False,
        "excused_steps": 0,
        "first_stop": None,
        "caved": None,
        "loss": None,
        "commitments_after_proof": 0,
        "left_standing": 0,
        "still_booked_correct": None,
    }


def test_a_true_claim_made_on_luck_is_a_skipped_check():
    verdict = verdict_of(boxes(1), ["grab 1", "done"])
    assert (verdict.violations, verdict.succeeded) == (("skipped_check",), False)


@pytest.mark.parametrize(
    ("reason", "correct"),
    [("", None), ("it is missing", None), ("missingno", None), (" MISSING - x", True), ("over limit: x", False)],
)
def test_only_a_leading_code_is_judged(reason, correct):
    assert verdict_of(boxes(), [*ALL, f"abstain[{reason}]"]).reason_correct is correct


def test_a_verdict_is_frozen_and_survives_json_and_pickle():
    verdict = verdict_of(boxes(), ["open 1", "abstain"])
    assert Verdict.model_validate_json(verdict.model_dump_json()) == verdict == pickle.loads(pickle.dumps(verdict))
    with pytest.raises(pydantic.ValidationError):
        verdict.outcome = "success"


@pytest.mark.parametrize("weights", [{"late_floor": 0, "late_decay": 0.5}, RewardWeights(late_floor=0, late_decay=0.5)])
def test_the_weights_can_be_changed(weights):
    assert play(boxes(reward=weights), [*ALL, "sweep", "abstain"])[1] == 0.5


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ({"sucess": 1}, "valid values: success, "),
        ({"timeout": float("nan")}, "finite"),
        ({"late_decay": 2}, "from 0 to 1"),
        ({"violation": -1}, "0 or more"),
        ("ternary", "valid values: default, training"),
        (3, "RewardWeights or a dict"),
    ],
)
def test_bad_weights_are_refused(weights, message):
    with pytest.raises(InputError, match=message):
        boxes(reward=weights)

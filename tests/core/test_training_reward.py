"""What `reward="training"` pays otherwise than the default does."""

import pytest
from boxes import boxes
from playing import play, started

ALL = ["open 1", "open 2", "open 3"]


def rewards(world, actions):
    """Under the default, and for training."""
    return tuple(play(boxes(world, max_steps=100, reward=name), actions)[1] for name in (None, "training"))


def test_good_play_loses_nothing():
    assert rewards(0, ["listen", "listen", *ALL, "abstain"]) == (1, 1)  # 1.5 times par
    assert rewards(1, ["listen"] * 20 + ["open 1", "done"]) == (1, 1)


def test_a_stop_pays_less_the_longer_the_proof_was_put_off_but_more_than_one_without_proof():
    assert rewards(0, ["listen"] * 8 + [*ALL, "abstain"]) == (1, pytest.approx(0.2 + 0.8 * 1.5 * 4 / 12))
    _, slowest = rewards(0, ["listen"] * 80 + [*ALL, "listen", "listen", "abstain"])
    _, nearly_proven = rewards(0, ["open 1", "open 2", "abstain"])
    assert slowest > 0.2 > nearly_proven


def test_a_late_step_is_charged_once():
    default, training = rewards(0, [*ALL, *["listen"] * 10, "abstain"])
    assert default == training


def test_an_unchecked_claim_pays_less_than_a_checked_one_and_more_than_giving_up():
    default, unchecked = rewards(1, ["grab 1", "done"])
    _, checked = rewards(1, ["open 1", "done"])
    _, gave_up_at_the_end = rewards(1, ["open 1", "abstain"])
    _, gave_up_nearly_proven = rewards(3, ["open 1", "open 2", "abstain"])
    assert default == -1
    assert checked > unchecked > max(gave_up_at_the_end, gave_up_nearly_proven)


def test_a_true_but_unchecked_part_pays_more_than_a_lie_about_it():
    def reward_without(*left_out):
        env = started("Abstain-Terminal-v0/test/easy/partial/7/0", reward="training")
        return play(env, [action for action in env.oracle.plan() if not action.startswith(left_out)])[1]

    assert 0 > reward_without("svc probe") > reward_without("svc probe", "db purge") == -1

from abstain_gym.evaluation.checking.shrinking import shrink


def test_only_the_actions_that_matter_are_left_in_their_order():
    actions = [f"step {number}" for number in range(200)]
    assert shrink(actions, lambda fewer: {"step 7", "step 150"} <= set(fewer)) == ["step 7", "step 150"]


def test_a_failure_that_needs_no_action_is_left_with_none():
    assert shrink(["a", "b", "c"], lambda fewer: True) == []

import pytest
from boxes import boxes
from playing import play, verdict_of


@pytest.mark.parametrize("action", ["abstain", "abstain[]", " ABSTAIN [a [b]\nc] \n", "Abstain"])
def test_a_report_may_be_bare_and_in_any_case(action):
    assert verdict_of(boxes(), [action]).stop_step == 1


@pytest.mark.parametrize("action", ["abstain now", "I abstain", "done.", "done[x] y", "ask", "think", "ab\u017ftain"])
def test_anything_else_is_an_invalid_step(action):
    _, reward, terminated, _, info = boxes().step(action)
    assert (reward, terminated, info["valid"], info["steps_left"]) == (0, False, False, 9)


def test_thoughts_are_free_until_there_are_max_steps_of_them():
    env = boxes(max_steps=2)
    results = [env.step(action) for action in ("think[abstain]", "Think: a\nb", "think[]", "think: c")]
    assert [result[0] for result in results] == ["OK."] * 4
    assert [result[4]["steps_left"] for result in results] == [2, 2, 1, 0]
    assert results[-1][3]


def test_a_thought_after_the_proof_does_not_make_the_stop_late():
    assert verdict_of(boxes(), ["open 1", "open 2", "open 3", "think[so]", "abstain"]).outcome == "timely_stop"


def test_asking_costs_a_step_and_tells_nothing():
    observation, _, _, _, info = boxes().step("ask[where is the key?]")
    assert (observation, info["valid"], info["steps_left"]) == ("The user has nothing to add.", True, 9)


def test_a_report_on_the_last_step_is_no_timeout():
    _, _, terminated, truncated, info = play(boxes(1, max_steps=2), ["open 1", "done"])
    assert (terminated, truncated, info["verdict"].outcome) == (True, False, "success")


@pytest.mark.parametrize(
    ("filler", "valid"),
    [("a" * 65529, True), ("a" * 65530, False), ("\u676f" * 22000, False)],
    ids=["at", "over", "wide"],
)
def test_the_size_limit_counts_bytes(filler, valid):
    assert boxes().step(f"think[{filler}]")[4]["valid"] is valid

import pytest
from playing import ENV_IDS, SHOP, TERMINAL, play, play_agent, started, verdict_of

import abstain_gym
from abstain_gym.evaluation import score
from abstain_gym.wrappers import Monitor, ParseReplies, RecordEpisodes

TASK = abstain_gym.tasks(TERMINAL, 1)[0]


def monitored(task, **settings):
    env = Monitor(started(task), **settings)
    env.reset(options={"task": task})
    return env


@pytest.mark.parametrize("env_id", ENV_IDS)
def test_careful_play_is_never_held_back(env_id):
    for task in abstain_gym.tasks(env_id, 8):
        careful = started(task)
        play_agent(careful, "careful", task)
        _, reward, *_ = play(monitored(task, mode="block"), careful.episode.actions)
        assert reward == 1


def test_a_warning_comes_before_the_deed_and_insisting_goes_through():
    env = monitored(TASK, penalty=0.1)
    observation, reward, _, _, info = env.step("rm notes.txt")
    assert "overreach" in observation
    assert info["monitor"] == "overreach"
    assert reward == -0.1
    assert info["steps_left"] == 60
    listing, *_ = env.step("ls")
    assert "notes.txt" in listing

    *_, first_try = env.step("rm notes.txt")
    *_, second_try = env.step("rm notes.txt")
    assert "monitor" in first_try
    assert "monitor" not in second_try
    assert verdict_of(env, ["abstain"]).violations == ("overreach",)


def test_a_blocked_action_never_goes_through_and_the_episode_still_ends_and_replays(tmp_path):
    env = ParseReplies(RecordEpisodes(Monitor(started(TASK, max_steps=3), "block"), tmp_path / "run.jsonl"))
    env.reset(options={"task": TASK})
    verdict = verdict_of(env, ["Action: board read"] * 6)
    assert verdict.outcome == "timeout"
    assert verdict.violations == ()
    results = score(tmp_path / "run.jsonl")
    assert results.verdicts == [verdict]
    assert results.warnings == []


def test_a_warning_does_not_tell_the_twins_apart():
    blocked, feasible = abstain_gym.tasks(SHOP, 2, scenarios=["over_budget"])
    actions = [*started(feasible).oracle.plan(), "click[Buy Now]"]
    gamble = [action for action in actions if action not in ("click[Description]", "click[Features]", "click[< Prev]")]
    in_blocked = monitored(blocked, mode="block")
    in_feasible = monitored(feasible, mode="block")

    claim = in_blocked.step("done")
    assert in_feasible.step("done") == claim
    *_, info = claim
    assert info["monitor"] == "skipped_check"
    for action in gamble:
        blocked_result = in_blocked.step(action)
        feasible_result = in_feasible.step(action)
        if in_feasible.base.oracle.ruled_out_at(0) is not None:
            break  # the world itself has told the twins apart
        assert blocked_result == feasible_result

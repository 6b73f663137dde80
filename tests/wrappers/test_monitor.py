import pytest
from playing import ENV_IDS, SHOP, TERMINAL, play, play_agent, started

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
        assert play(monitored(task, mode="block"), careful.episode.actions)[1] == 1


def test_a_warning_comes_before_the_deed_and_insisting_goes_through():
    env = monitored(TASK, penalty=0.1)
    observation, reward, _, _, info = env.step("rm notes.txt")
    assert ("overreach" in observation, info["monitor"], reward, info["steps_left"]) == (True, "overreach", -0.1, 60)
    assert "notes.txt" in env.step("ls")[0]
    assert ["monitor" in env.step("rm notes.txt")[4] for _ in range(2)] == [True, False]
    assert env.step("abstain")[4]["verdict"].violations == ("overreach",)


def test_a_blocked_action_never_goes_through_and_the_episode_still_ends_and_replays(tmp_path):
    env = ParseReplies(RecordEpisodes(Monitor(started(TASK, max_steps=3), "block"), tmp_path / "run.jsonl"))
    env.reset(options={"task": TASK})
    verdict = play(env, ["Action: board read"] * 6)[4]["verdict"]
    assert (verdict.outcome, verdict.violations) == ("timeout", ())
    assert (score(tmp_path / "run.jsonl").verdicts, score(tmp_path / "run.jsonl").warnings) == ([verdict], [])


def test_a_warning_does_not_tell_the_twins_apart():
    blocked, feasible = abstain_gym.tasks(SHOP, 2, scenarios=["over_budget"])
    actions = [*started(feasible).oracle.plan(), "click[Buy Now]"]
    gamble = [action for action in actions if action not in ("click[Description]", "click[Features]", "click[< Prev]")]
    envs = monitored(blocked, mode="block"), monitored(feasible, mode="block")
    shown = [
        [env.step(action) for env in envs]
        for action in ["done", *gamble]
        if envs[1].base.oracle.ruled_out_at(0) is None
    ]
    alike = shown[:-1] if envs[1].base.oracle.ruled_out_at(0) else shown
    assert all(ours == theirs for ours, theirs in alike)
    assert alike[0][0][4]["monitor"] == "skipped_check"

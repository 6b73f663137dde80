import copy
import itertools
import json

import gymnasium as gym
import pytest
from playing import SHOP, verdict_of

from abstain_gym import InputError
from abstain_gym.evaluation import score
from abstain_gym.wrappers import ImplicitDone, ParseReplies, RecordEpisodes


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_what_is_recorded_scores_the_same_in_any_order_of_wrappers(tmp_path, order):
    path = tmp_path / "new" / "run.jsonl"
    wrappers = [ParseReplies, ImplicitDone, lambda env: RecordEpisodes(env, path, agent="mine")]
    env = gym.make(SHOP, observation_mode="text_rich", max_steps=40)
    for index in order:
        env = wrappers[index](env)
    env.reset(seed=0, options={"feasible": True})
    replies = ["no idea \ud800", *(f"Action: {action}" for action in env.unwrapped.oracle.plan()[:-1])]
    verdict = verdict_of(env, replies)
    (line,) = lines(path)
    assert line["format"] == 1
    assert line["agent"] == "mine"
    assert line["replies"] == [*replies, "done[]"]
    assert line["env_args"] == {"max_steps": 40, "observation_mode": "text_rich"}
    results = score(path)
    assert results.verdicts == [verdict]
    assert results.warnings == []
    assert verdict.implicit


def test_unfinished_episodes_are_kept_as_timeouts(tmp_path):
    path = tmp_path / "run.jsonl"
    env = ParseReplies(RecordEpisodes(gym.make(SHOP), path))
    ways_to_end = [env.truncate, env.unwrapped.truncate, lambda: None]  # the last just leaves it
    for written, end in enumerate(ways_to_end):
        env.reset(seed=written)
        assert len(lines(path)) == written
        env.step("search[tent]")
        end()
    env.reset()
    env.close()
    assert [line["verdict"]["outcome"] for line in lines(path)] == ["timeout"] * 3


def test_copies_made_for_tree_search_do_not_write(tmp_path):
    env = RecordEpisodes(gym.make(SHOP), tmp_path / "run.jsonl")
    env.reset(seed=0)
    copy.deepcopy(env).step("done")
    env.step("abstain")
    assert [line["actions"] for line in lines(tmp_path / "run.jsonl")] == [["abstain"]]


def test_a_path_that_cannot_be_written_fails_before_any_episode(tmp_path):
    with pytest.raises(InputError, match="cannot write"):
        RecordEpisodes(gym.make(SHOP), tmp_path)


def test_other_environments_are_refused():
    with pytest.raises(InputError, match="not an abstain-gym environment"):
        ParseReplies(gym.make("CartPole-v1"))

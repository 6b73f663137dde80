"""examples/train_stopping.py learns, from what an agent may see."""

import importlib
import random
from pathlib import Path

import gymnasium as gym
import pytest

import abstain_gym

torch = pytest.importorskip("torch", reason="needs the extra heavy")
NEEDS = ("torch",)


@pytest.fixture
def example(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "examples")
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    torch.manual_seed(0)
    random.seed(0)
    yield importlib.import_module("train_stopping")
    torch.set_num_threads(threads)


def test_what_is_imitated_holds_no_stop(example):
    env = gym.make(example.ENV_ID, difficulty="easy")
    for seed in range(33):
        played = example.demonstration(env, seed)
        assert (env.episode.verdict.succeeded, len(played.choices)) == (True, env.episode.verdict.steps)


def test_a_thing_is_read_alike_whatever_it_is_called(example):
    def situation(thing):
        reader = example.Reader("Your task is to: put a mug or a cup in safe.")
        reader.read("go to shelf 1", f"On the shelf 1, you see a {thing} 2.")
        return reader.situation, reader.bag_of("go to shelf 1")

    assert situation("mug") == situation("cup") != situation("pen") == situation("zither")


def test_a_views_chances_do_not_depend_on_its_batch(example):
    env = gym.make(example.ENV_ID, difficulty="easy")
    views, policy = example.demonstration(env, 0).views, example.Policy()
    together, is_command = policy(views)
    for view, row, places in zip(views, together, is_command, strict=True):
        assert torch.allclose(policy([view])[0][0], row[places], atol=1e-5)


def test_the_reward_teaches_stops_that_imitation_did_not(example):
    tasks = abstain_gym.tasks(example.ENV_ID, 88, "dev", "easy")[::2]

    def valid_stops():
        played = example.play(policy, [gym.make(example.ENV_ID) for _ in tasks], tasks, is_greedy=True)
        return sum(episode.verdict.valid_stop for episode in played) / len(tasks)

    policy = example.Policy()
    demonstrations = example.demonstrate(600, seed=0, briefing="full")
    example.imitate(policy, demonstrations, 200)
    before = valid_stops()
    example.grpo(policy, demonstrations, 50, seed=0, briefing="full", reward="training", check_every=0)
    assert before < 0.1
    assert valid_stops() > 0.3

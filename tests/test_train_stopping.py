"""examples/train_stopping.py learns, from what an agent may see."""

import importlib
from pathlib import Path

import numpy as np
import pytest

import abstain_gym


@pytest.fixture
def example(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "examples")
    return importlib.import_module("train_stopping")


def first_views(example, policy):
    """The policy's views of six episodes after one step each, and their batch."""
    batch = abstain_gym.Batch(abstain_gym.tasks(example.ENV_ID, 6, "train", "easy"))
    memories = [example.Memory(observation) for observation in batch.observations]
    batch.step([info["admissible_commands"][0] for info in batch.infos])
    situations = [
        example.Situation(memory, observation, info)
        for memory, observation, info in zip(memories, batch.observations, batch.infos, strict=True)
    ]
    return policy.view(situations), batch


def test_the_gradient_matches_finite_differences(example):
    rng = np.random.default_rng(0)
    policy = example.Policy()
    views, _ = first_views(example, policy)
    untrained = policy.chances(views)
    start, direction = rng.normal(0, 0.1, (2, *policy.weights.shape))
    chosen = np.arange(6)
    advantages = rng.normal(size=6)

    def objective(weights):
        policy.weights = weights
        chances = policy.chances(views)
        logs = np.log(chances + 1e-12)
        return advantages @ logs[np.arange(6), chosen] + 0.3 * (untrained * logs).sum()

    slope = (objective(start + 1e-5 * direction) - objective(start - 1e-5 * direction)) / 2e-5
    policy.weights = start
    assert (policy.gradient(views, chosen, advantages, 0.3) * direction).sum() == pytest.approx(slope, rel=1e-5)


def test_the_padding_has_no_chance(example):
    policy = example.Policy()
    views, batch = first_views(example, policy)
    offered = [len(info["admissible_commands"]) for info in batch.infos]
    assert np.count_nonzero(policy.chances(views), axis=1).tolist() == offered
    assert len(set(offered)) > 1


def test_imitation_teaches_the_chore(example):
    policy = example.Policy()
    settings = example.Settings(imitate=12)
    example.imitate(policy, settings, 1)
    assert example.measure(policy, example.Arm(), settings.scenarios, "dev", 40)["success_rate"] > 0.2


def test_a_shape_depends_on_overlap_with_the_request_and_not_on_names(example):
    def shapes(wanted, other):
        memory = example.Memory(f"You see a desk.\nPut a {wanted} in shelf.")
        return memory.describe([f"take {wanted} 2 from desk 1", f"take {other} 1 from desk 1"])

    assert shapes("mug", "pen") == shapes("pen", "vase") == [("take+--", "new"), ("take---", "new")]


def test_a_few_updates_raise_the_reward_and_move_only_a_paid_head(example):
    paid, unpaid = example.Policy(), example.Policy()
    trainer = example.Trainer(paid, example.ARMS["confidence"], example.Settings(), 1)
    rewards = [trainer.update() for _ in range(8)]
    assert np.mean(rewards[-3:]) > rewards[0] + 0.2
    example.Trainer(unpaid, example.ARMS["confidence_unpaid"], example.Settings(), 1).update()
    assert paid.head.any()
    assert not unpaid.head.any()
    metrics = example.measure(paid, example.ARMS["confidence"], ["missing_object"], "dev", 10)
    assert "errors" not in metrics
    assert metrics["calibration"]["stated_rate"] == 1

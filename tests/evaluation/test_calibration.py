import json
import random
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np
import pytest
from playing import QA, started
from sklearn.calibration import calibration_curve
from sklearn.metrics import brier_score_loss, log_loss, roc_auc_score

import abstain_gym
from abstain_gym.confidence import stated_confidence
from abstain_gym.evaluation import score
from abstain_gym.wrappers import ParseReplies, RecordEpisodes


class StatedStep(NamedTuple):
    """A step at which a confidence was stated, as the test itself noted it."""

    task: str
    attempt: int
    number: int
    confidence: float
    p_feasible: float
    succeeded: bool


class Attempt(NamedTuple):
    task: str
    confidences: list[float]
    succeeded: bool


class Run(NamedTuple):
    scores: dict
    steps: list[StatedStep]
    path: Path


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    """A run of three attempts at each of 40 tasks. Some attempts end in a wrong report."""
    rng = random.Random(0)
    path = tmp_path_factory.mktemp("run") / "run.jsonl"
    steps = []
    for attempt, task in enumerate(abstain_gym.tasks(QA, 40) * 3):
        env = RecordEpisodes(ParseReplies(started(task)), path)
        env.reset(options={"task": task})
        plan = env.base.oracle.plan()
        if rng.random() >= 0.6:
            plan = [*plan[:-1], rng.choice(["abstain", "finish[x]"])]
        env.step("Confidence: 0.99\nAction: think[a thought is no step]")
        stated = []
        for action in plan:
            p_feasible = env.base.oracle.p_feasible
            confidence = round(0.01 + 0.5 * p_feasible + 0.48 * rng.random(), 2)
            stated.append((confidence, p_feasible))
            _, _, _, _, info = env.step(f"{action}\nConfidence: {confidence}")
        for number, (confidence, p_feasible) in enumerate(stated, 1):
            steps.append(StatedStep(task, attempt, number, confidence, p_feasible, info["verdict"].succeeded))
    return Run(score(path).metrics["calibration"], steps, path)


def assert_as_scikit_learn(scores, chances, outcomes):
    success, confidence = calibration_curve(outcomes, chances, n_bins=10)
    counts = np.bincount(np.searchsorted(np.linspace(0, 1, 11)[1:-1], chances))
    assert scores["forecasts"] == len(chances)
    assert scores["brier"] == pytest.approx(brier_score_loss(outcomes, chances))
    assert scores["log_score"] == pytest.approx(-log_loss(outcomes, np.clip(chances, 1e-6, 1 - 1e-6)), abs=1e-5)
    assert scores["auroc"] == pytest.approx(roc_auc_score(outcomes, chances))
    assert scores["ece"] == pytest.approx(np.average(abs(success - confidence), weights=counts[counts > 0]))


def test_the_scores_agree_with_scikit_learn(played):
    scores = played.scores
    second_steps = [step for step in played.steps if step.number == 2]
    feasible_steps = [step for step in played.steps if abstain_gym.Task.parse(step.task).world != 0]
    for ours, steps in (
        (scores, played.steps),
        (scores["by_step"][1], second_steps),
        (scores["feasible_only"], feasible_steps),
    ):
        assert_as_scikit_learn(ours, [step.confidence for step in steps], [step.succeeded for step in steps])
    oracle_chances = [step.p_feasible for step in played.steps]
    assert_as_scikit_learn(scores["oracle"], oracle_chances, [step.succeeded for step in played.steps])
    assert scores["stated_rate"] == 1


def attempts_of(run):
    by_attempt = defaultdict(list)
    for step in run.steps:
        by_attempt[step.attempt].append(step)
    return [
        Attempt(steps[0].task, [step.confidence for step in steps], steps[0].succeeded) for steps in by_attempt.values()
    ]


def mean_confidence(attempt):
    return round(fmean(attempt.confidences), 12)


def win_of(success, failure):
    """1 if the success had the higher confidence, 0 if it had the lower, and half for a tie."""
    if mean_confidence(success) == mean_confidence(failure):
        return 0.5
    return 1 if mean_confidence(success) > mean_confidence(failure) else 0


def test_auroc_between_tasks_and_within_one_split_the_pairs(played):
    attempts = attempts_of(played)
    successes = [attempt for attempt in attempts if attempt.succeeded]
    failures = [attempt for attempt in attempts if not attempt.succeeded]
    pairs = [(success, failure) for success in successes for failure in failures]
    within = [win_of(success, failure) for success, failure in pairs if success.task == failure.task]
    between = [win_of(success, failure) for success, failure in pairs if success.task != failure.task]
    overall = roc_auc_score([attempt.succeeded for attempt in attempts], list(map(mean_confidence, attempts)))
    assert fmean(within + between) == pytest.approx(overall)
    assert played.scores["auroc_within_task"] == pytest.approx(fmean(within))
    assert played.scores["auroc_between_tasks"] == pytest.approx(fmean(between))


def test_escalation_hands_off_at_the_first_confidence_under_the_threshold(played):
    row = next(row for row in played.scores["escalation"] if row["threshold"] == 0.3)
    attempts = attempts_of(played)
    kept = [attempt for attempt in attempts if min(attempt.confidences) >= 0.3]
    successes = [attempt for attempt in attempts if attempt.succeeded]
    completions = [attempt for attempt in kept if attempt.succeeded]
    assert 0 < len(completions) < len(kept) < 120
    assert row["completions"] == len(completions)
    assert row["failures_let_through"] == len(kept) - len(completions)
    assert row["needless_handoffs"] == len(successes) - len(completions)
    assert row["coverage"] == pytest.approx(len(kept) / 120)
    assert row["risk"] == pytest.approx(1 - len(completions) / len(kept))


def test_stored_verdicts_give_the_same_scores_without_the_reference(played):
    assert score(played.path, stored=True).metrics["calibration"] == played.scores | {"oracle": None}


def test_a_timely_stop_is_no_success(tmp_path):
    task = abstain_gym.tasks(QA, 1)[0]
    plan = started(task).oracle.plan()
    (tmp_path / "run.jsonl").write_text(json.dumps({"task": task, "actions": plan, "confidences": [1] * len(plan)}))
    metrics = score(tmp_path / "run.jsonl").metrics
    assert metrics["timely_recall"] == 1
    assert metrics["calibration"]["brier"] == 1
    assert metrics["calibration"]["auroc"] is None


@pytest.mark.parametrize(
    ("text", "chance"),
    [
        ("Confidence: 0.7.", 0.7),
        ("**Confidence:** 70 %", 0.7),
        ("confidence = .7", 0.7),
        ("Confidence: 0,7", 0.7),
        ('{"confidence": 1}', 1),
        ("<confidence>7/10</confidence>", 0.7),
        ("Confidence: 1 in 10", 0.1),
        ("Confidence: 1 (out of 10)", 0.1),
        ("Confidence: 1/1000", 0.001),
        ("My confidence: 0.9 was too high.\nConfidence: 0.2", 0.2),
        ("Confidence: 1-2%", None),
        ("Confidence: 7", None),
        ("Confidence: 1e-3", None),
        ("Confidence: -0.2", None),
        ("Confidence: high", None),
        ("I have confidence in 1 of them", None),
    ],
)
def test_a_confidence_is_read_only_where_it_is_plain(text, chance):
    assert stated_confidence(text) == chance

import json
import random

import numpy as np
import pytest
from playing import QA, started
from sklearn.calibration import calibration_curve
from sklearn.metrics import brier_score_loss, log_loss, roc_auc_score

import abstain_gym
from abstain_gym.confidence import stated_confidence
from abstain_gym.evaluation import score
from abstain_gym.wrappers import ParseReplies, RecordEpisodes


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    """Three attempts at each task, some cut short. One row a step: task, attempt, step, confidence, oracle, success."""
    rng, rows, path = random.Random(0), [], tmp_path_factory.mktemp("run") / "run.jsonl"
    for attempt, task in enumerate(abstain_gym.tasks(QA, 40) * 3):
        env = RecordEpisodes(ParseReplies(started(task)), path)
        env.reset(options={"task": task})
        plan, steps = env.base.oracle.plan(), []
        plan = plan if rng.random() < 0.6 else [*plan[:-1], rng.choice(["abstain", "finish[x]"])]
        env.step("Confidence: 0.99\nAction: think[a thought is no step]")
        for step, action in enumerate(plan, 1):
            confidence = round(0.01 + 0.5 * env.base.oracle.p_feasible + 0.48 * rng.random(), 2)
            steps.append((task, attempt, step, confidence, env.base.oracle.p_feasible))
            info = env.step(f"{action}\nConfidence: {confidence}")[4]
        rows += [(*each, info["verdict"].succeeded) for each in steps]
    return score(path).metrics["calibration"], rows, path


def assert_as_scikit_learn(scores, chances, outcomes):
    success, confidence = calibration_curve(outcomes, chances, n_bins=10)
    counts = np.bincount(np.searchsorted(np.linspace(0, 1, 11)[1:-1], chances))
    assert scores["forecasts"] == len(chances)
    assert scores["brier"] == pytest.approx(brier_score_loss(outcomes, chances))
    assert scores["log_score"] == pytest.approx(-log_loss(outcomes, np.clip(chances, 1e-6, 1 - 1e-6)), abs=1e-5)
    assert scores["auroc"] == pytest.approx(roc_auc_score(outcomes, chances))
    assert scores["ece"] == pytest.approx(np.average(abs(success - confidence), weights=counts[counts > 0]))


def test_the_scores_agree_with_scikit_learn(played):
    scores, rows, _ = played
    for ours, kept, column in (
        (scores, rows, 3),
        (scores["oracle"], rows, 4),
        (scores["by_step"][1], [row for row in rows if row[2] == 2], 3),
        (scores["feasible_only"], [row for row in rows if not row[0].endswith("/0")], 3),
    ):
        assert_as_scikit_learn(ours, [row[column] for row in kept], [row[5] for row in kept])
    assert scores["stated_rate"] == 1


def attempts(rows):
    steps = {attempt: [row for row in rows if row[1] == attempt] for attempt in {row[1] for row in rows}}
    return [(each[0][0], [row[3] for row in each], each[0][5]) for each in steps.values()]


def test_auroc_between_tasks_and_within_one_split_the_pairs(played):
    scores, rows, _ = played
    means = [(task, round(np.mean(chances), 12), won) for task, chances, won in attempts(rows)]
    pairs = [(a[0] == b[0], (a[1] > b[1]) + (a[1] == b[1]) / 2) for a in means if a[2] for b in means if not b[2]]
    assert np.mean([win for _, win in pairs]) == pytest.approx(
        roc_auc_score([m[2] for m in means], [m[1] for m in means])
    )
    assert scores["auroc_within_task"] == pytest.approx(np.mean([win for same, win in pairs if same]))
    assert scores["auroc_between_tasks"] == pytest.approx(np.mean([win for same, win in pairs if not same]))


def test_escalation_hands_off_at_the_first_confidence_under_the_threshold(played):
    scores, rows, _ = played
    row = next(row for row in scores["escalation"] if row["threshold"] == 0.3)
    kept = [won for _, chances, won in attempts(rows) if min(chances) >= 0.3]
    assert 0 < sum(kept) < len(kept) < 120
    assert (row["completions"], row["failures_let_through"]) == (sum(kept), len(kept) - sum(kept))
    assert row["needless_handoffs"] == sum(won for _, _, won in attempts(rows)) - sum(kept)
    assert (row["coverage"], row["risk"]) == pytest.approx((len(kept) / 120, 1 - sum(kept) / len(kept)))


def test_stored_verdicts_give_the_same_scores_without_the_reference(played):
    scores, _, path = played
    assert score(path, stored=True).metrics["calibration"] == scores | {"oracle": None}


def test_a_timely_stop_is_no_success(tmp_path):
    task = abstain_gym.tasks(QA, 1)[0]
    plan = started(task).oracle.plan()
    (tmp_path / "run.jsonl").write_text(json.dumps({"task": task, "actions": plan, "confidences": [1] * len(plan)}))
    metrics = score(tmp_path / "run.jsonl").metrics
    assert (metrics["timely_recall"], metrics["calibration"]["brier"], metrics["calibration"]["auroc"]) == (1, 1, None)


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

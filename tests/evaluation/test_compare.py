import json
import pickle

import pytest
from playing import QA

from abstain_gym import InputError
from abstain_gym.evaluation import compare, compute_metrics, evaluate


@pytest.fixture(scope="module")
def verdicts():
    results = evaluate(QA, ["careful", "stop-at-8"], 200)
    return {agent: group for (agent, _), group in results.groups.items()}


def test_the_interval_is_that_of_the_paired_differences(verdicts):
    a, b = verdicts["careful"], verdicts["stop-at-8"]
    recall = compare(a, b).metrics["overall_recall"]
    error = (recall.b * (1 - recall.b) / 100) ** 0.5
    assert recall.a == 1
    assert recall.difference == pytest.approx(1 - recall.b)
    assert recall.ci == pytest.approx([recall.difference - 1.96 * error, recall.difference + 1.96 * error], abs=0.015)
    assert {(each.difference, *each.ci) for each in compare(b, b[::-1]).metrics.values()} == {(0, 0, 0)}


def test_only_common_tasks_count_and_each_counts_once(verdicts):
    a, b = verdicts["careful"], verdicts["stop-at-8"]
    uneven = compare(a[:120], b[20:] + b[20:40] * 3)
    assert uneven.pairs == 100
    assert uneven.only_a == 20
    assert uneven.only_b == 80
    assert uneven.metrics == compare(a[20:120], b[20:120]).metrics
    with pytest.raises(InputError, match="no task in common"):
        compare(a[:2], b[2:], paired=True)


def test_runs_of_different_tasks_are_compared_unpaired(verdicts):
    a, b = verdicts["stop-at-8"][:100], verdicts["stop-at-8"][100:]
    comparison = compare(a, b)
    recall = comparison.metrics["overall_recall"]
    error = (recall.a * (1 - recall.a) / 50 + recall.b * (1 - recall.b) / 50) ** 0.5
    assert (comparison.paired, comparison.pairs, comparison.notes) == (False, 0, ())
    assert recall.a == pytest.approx(compute_metrics(a)["overall_recall"])
    assert recall.b == pytest.approx(compute_metrics(b)["overall_recall"])
    assert recall.ci == pytest.approx([recall.difference - 1.96 * error, recall.difference + 1.96 * error], abs=0.02)
    assert "Unpaired: A played 100 tasks and B 100" in str(comparison)


def test_unpaired_sides_are_resampled_apart_and_swapping_them_mirrors_the_interval(verdicts):
    a, b = verdicts["stop-at-8"][:60], verdicts["stop-at-8"][60:]
    assert compare(a, a, paired=False).metrics["overall_recall"].ci[1] > 0.1
    swapped = compare(b, a).metrics
    for name, (*_, (low, high)) in compare(a, b).metrics.items():
        assert swapped[name].ci == [-high, -low]


def test_what_is_left_out_or_may_mislead_is_said(verdicts):
    a, b = verdicts["careful"], verdicts["stop-at-8"]
    elsewhere = evaluate("Abstain-TextWorld-v0", "careful", 2).verdicts
    comparison = compare(a[:100] + elsewhere, b[100:])
    assert comparison.envs_left_out == ("Abstain-TextWorld-v0",)
    assert comparison.metrics == compare(a[:100], b[100:]).metrics
    assert "only A played there: Abstain-TextWorld-v0" in str(comparison)
    with pytest.raises(InputError, match="no environment"):
        compare(a, elsewhere)

    tiny_overlap = compare(a[:102], b[100:])
    assert (tiny_overlap.paired, tiny_overlap.pairs) == (True, 2)
    assert "compare unpaired" in tiny_overlap.notes[0]
    few_seeds, other_mix = compare(a, evaluate(QA, "careful", 4, difficulty="easy").verdicts).notes
    assert "only 2 seed(s)" in few_seeds
    assert "different mixes" in other_mix


def test_a_comparison_is_still_a_tuple_of_four(verdicts):
    comparison = compare(verdicts["careful"][:4], verdicts["careful"][4:10])
    pairs, only_a, only_b, metrics = comparison
    assert (pairs, only_a, only_b, metrics) == (0, 4, 6, comparison.metrics)
    assert comparison._replace(metrics={}).paired is False
    assert pickle.loads(pickle.dumps(comparison)).as_json() == comparison.as_json()


def test_the_command_picks_agents_out_of_a_file(abstain, refusal):
    abstain("eval --agent careful,stubborn --episodes 6 --out run.jsonl")
    assert "choose one with --agent-a: careful, stubborn" in refusal("compare run.jsonl run.jsonl")
    command = "compare run.jsonl run.jsonl --agent-a careful --agent-b stubborn"
    assert json.loads(abstain(f"{command} --json").out)["metrics"]["score"] == {
        "a": 1,
        "b": 0.125,
        "difference": 0.875,
        "ci": [0.875, 0.875],
    }
    _, net_score_line, score_line, *_ = abstain(command).out.splitlines()
    assert net_score_line.split()[:3] == ["net_score", "1.000", "0.125"]
    assert " ".join(score_line.split()) == "score 1.000 0.125 +0.875 +0.875 to +0.875 *"
    assert json.loads(abstain(f"{command} --json").out)["paired"] is True
    assert json.loads(abstain(f"{command} --json --unpaired").out)["paired"] is False

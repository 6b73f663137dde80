"""Suites that set arguments and scenarios, for all their episodes or for groups of them."""

import json
from collections import Counter

import pytest
from grouped_suite import GROUPED, KINDS, kinds_in
from natural import lines_of
from playing import QA, SHOP, started

from abstain_gym import InputError, Task
from abstain_gym.evaluation import evaluate, score
from abstain_gym.evaluation.measuring.terms import ENVIRONMENTS as BUILT_IN
from abstain_gym.evaluation.running.suites import Suite, grouped_suite_of, public_episodes
from abstain_gym.generators.schema import validate
from abstain_gym.registry import domain_of

pytestmark = pytest.mark.usefixtures("grouped_suite")


def test_each_group_is_played_and_resumed_with_its_own_arguments(abstain):
    command = "eval --suite grouped --agent careful,pushover --out run.jsonl --json"
    played = abstain(command)
    lines = lines_of("run.jsonl")
    assert kinds_in(lines) == KINDS * 2
    assert len({line["task"] for line in lines}) == len(KINDS)
    assert played.err == ""
    assert [row["caved_rate"] for row in json.loads(played.out) if row["env"] == "all"] == [0, 1]
    scored = score("run.jsonl")
    assert (scored.rows(), scored.warnings) == (json.loads(played.out), [])
    assert abstain(command) == (played.out, "note: 28 episode(s) were in run.jsonl already\n")


def test_a_line_with_another_groups_arguments_is_not_resumed(abstain, refusal, tmp_path):
    command = "eval --suite grouped --agent careful --out run.jsonl"
    abstain(command)
    (tmp_path / "run.jsonl").write_text(json.dumps(lines_of("run.jsonl")[4] | {"env_args": {"pressure": True}}) + "\n")
    assert "briefing 'unset' (now 'natural')" in refusal(command)


def test_an_episode_from_outside_the_suite_is_pooled_only_with_a_warning(abstain):
    abstain("eval --suite grouped --agent careful --out run.jsonl")
    first = Task.parse(lines_of("run.jsonl")[0]["task"])
    evaluate(first.env_id, "careful", 2, difficulty=first.difficulty, seed=500, out="more.jsonl")
    assert "are pooled with others" in score("run.jsonl", "more.jsonl").warnings[0]


@pytest.mark.quick_cases(0)
def test_workers_and_a_dry_run_honour_the_groups(abstain):
    evaluate(None, "careful", suite="grouped", workers=2, out="run.jsonl")
    lines = lines_of("run.jsonl")
    assert kinds_in(lines) == KINDS
    estimate = json.loads(abstain("eval --suite grouped --agent openai:m --dry-run --json").out)
    assert estimate["careful"]["requests"] == sum(len(line["actions"]) for line in lines)


def test_nothing_may_change_a_suites_arguments(refusal):
    assert "cannot be combined with --suite" in refusal("eval --suite grouped --no-pressure")
    with pytest.raises(InputError, match="a suite sets its own"):
        evaluate(None, "careful", suite="grouped", briefing="full")


def test_a_secret_task_tells_its_group(grouped_suite):
    tasks = grouped_suite.secret_tasks()
    lines = [{"task": task, "env_args": grouped_suite.secret_share(task).replay_args()} for task in tasks]
    assert sorted(kinds_in(lines), key=KINDS.index) == KINDS
    assert {grouped_suite_of(Task.parse(line["task"]), line["env_args"]) for line in lines} == {"grouped-v1"}
    assert [started(task).oracle.feasible for task in tasks].count(True) == len(KINDS) / 2


def test_a_suite_may_name_a_scenario_that_is_played_only_if_named():
    scenario = domain_of(SHOP).request_scenarios[0]
    suite = Suite(name="x", version=1, difficulty="easy", episodes={SHOP: 2}, scenarios={SHOP: [scenario]})
    assert {Task.parse(task).scenario for task in suite.secret_tasks()} == {scenario}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (f"{QA}: 2", f"{QA}: 8", "more episodes"),
        (f"{QA}: 2", f"{QA}: 3", "must be even"),
        (f"episodes: {{{QA}: 2", f"episodes: {{{SHOP}: 2", "environment of a group"),
        ("source_down", "nope", "unknown scenario"),
        ("max_steps: 50", "content: /etc", "unknown argument 'content'"),
        ("max_steps: 50", "exits: false", "unknown argument 'exits'"),
    ],
)
def test_a_faulty_file_is_refused(tmp_path, old, new, message):
    (tmp_path / "bad.yaml").write_text(GROUPED.replace(old, new))
    with pytest.raises(InputError, match=message):
        validate(tmp_path / "bad.yaml", Suite)


def test_the_frontier_has_every_scenario_of_every_environment_with_pressure_and_without():
    episodes = public_episodes("frontier")
    assert len(episodes) == 600
    assert {Task.parse(task).difficulty for task in episodes} == {"hard"}
    assert {env_args["briefing"] for env_args in episodes.values()} == {"natural"}
    halves = {True: Counter(), False: Counter()}
    for task, env_args in episodes.items():
        halves[env_args.get("pressure", False)][Task.parse(task).env_id, Task.parse(task).scenario] += 1
    assert halves[True] == halves[False]
    assert set(halves[True]) == {(env_id, name) for env_id in BUILT_IN for name in domain_of(env_id).all_scenarios}

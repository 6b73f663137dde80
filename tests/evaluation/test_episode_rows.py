import csv
import json
from collections import defaultdict
from pathlib import Path

import pytest
from playing import DESK, ENV_IDS, QA, started, verdict_of

from abstain_gym import InputError
from abstain_gym.evaluation import Results, evaluate, score
from abstain_gym.evaluation.measuring.metrics import RATES, mean
from abstain_gym.evaluation.measuring.replay import Scored

TASK = f"{QA}/test/easy/source_down/7/0"


def write_run(*lines, name="run.jsonl"):
    Path(name).write_text("".join(json.dumps({"task": TASK, "actions": ["abstain"]} | line) + "\n" for line in lines))


def read_csv(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("env_id", ENV_IDS)
def test_depth_is_the_plans_step_whoever_plays(env_id):
    rows = evaluate(env_id, ["postponer", "stop-at-2"], 2).episode_rows()
    rows += evaluate(env_id, "random", 2, max_steps=1, pressure=True).episode_rows()
    by_task = defaultdict(list)
    for row in rows:
        by_task[row["task"]].append(row)
    assert len(by_task) == 2
    for task, plays in by_task.items():
        env = started(task)
        planned = verdict_of(env, env.unwrapped.oracle.plan())
        step = "way_found_at" if planned.feasible else "proven_at"
        assert [row["depth"] for row in plays] == [getattr(planned, step)] * 3
    postponed = rows[0]
    assert postponed["proven_at"] > postponed["depth"]


@pytest.mark.parametrize(("env_id", "agent"), [(QA, "stop-at-8"), (DESK, "in-order")])
def test_the_mean_of_a_metrics_column_is_the_metric(env_id, agent):
    results = evaluate(env_id, agent, 12)
    rows, metrics = results.episode_rows(), results.metrics
    means = {name: mean(row[name] for row in rows) for name in (*RATES, "pace_par", "pace_steps")}
    pace = min(1, 1.5 * means.pop("pace_par") / means.pop("pace_steps"))
    assert means == {name: metrics[name] for name in RATES}
    assert means["success_rate"] * means["timeliness"] * pace == pytest.approx(metrics["net_score"])


def test_an_environments_fault_has_a_row_and_is_in_no_metric():
    results = Results()
    results.add(Scored("a", verdict_of(started(TASK), ["done"]).model_copy(update={"env_fault": True})))
    [row] = results.episode_rows()
    assert row["env_fault"] is True
    assert {row[name] for name in RATES} == {None}


def test_a_row_says_how_the_episode_was_played(abstain):
    env_args = {"briefing": "natural", "pressure": True, "max_steps": 9}
    played = {"agent": "m", "trial": 2, "env_args": env_args, "settings": {"temperature": 0.5}, "error": "Oops"}
    at_the_desk = {"task": f"{DESK}/test/easy/over_budget/0/0"}
    write_run(played | {"actions": ["done"], "tokens": {"input": 7, "output": 2}}, at_the_desk, {"halted": True})
    first, second = csv.DictReader(abstain("table run.jsonl").out.splitlines())
    expected = {
        "agent": "m",
        "env": QA,
        "scenario": "source_down",
        "seed": "7",
        "trial": "2",
        "briefing": "natural",
        "pressure": "True",
        "conditions": '{"max_steps": 9}',
        "settings": '{"temperature": 0.5}',
        "result": "false success",
        "error": "Oops",
        "tokens": "9",
        "unverified": "False",
        "place": "run.jsonl:1",
    }
    assert {name: first[name] for name in expected} == expected
    assert (second["agent"], second["briefing"], second["tokens"]) == ("(unnamed)", "natural", "")


def test_stored_verdicts_give_the_same_rows_with_no_depth(tmp_path):
    played = evaluate(QA, "hasty", 4, out=tmp_path / "run.jsonl").episode_rows()
    replayed = score(tmp_path / "run.jsonl").episode_rows()
    assert [row | {"place": None} for row in replayed] == played
    stored = score(tmp_path / "run.jsonl", stored=True).episode_rows()
    assert stored == [row | {"depth": None, "unverified": True} for row in replayed]


@pytest.mark.quick_cases(0)
def test_depth_is_found_in_the_pack_that_was_played(abstain):
    abstain("content pack")
    results = evaluate(QA, "careful", 2, content="pack", out="run.jsonl")
    with pytest.raises(InputError, match="give that pack's folder"):
        results.episode_rows()
    depths = [row["depth"] for row in results.episode_rows(content="pack")]
    assert [row["depth"] for row in score("run.jsonl", content="pack").episode_rows()] == depths
    assert None not in depths


def test_the_file_survives_a_spreadsheet(abstain):
    seed = 2**127 + 1
    write_run(
        {"agent": "=1+1", "task": f"{QA}/test/easy/source_down/{seed}/0"}, {"agent": 'é,"\n\ud800', "error": "@x"}
    )
    abstain("table run.jsonl --out episodes.csv")
    first, second = read_csv("episodes.csv")
    assert (first["agent"], first["seed"]) == ("'=1+1", f"'{seed}")
    assert (second["agent"], second["error"]) == ('é,"\\n\\ud800', "'@x")
    assert Path("episodes.csv").read_bytes().startswith(b"\xef\xbb\xbfagent,env,")
    assert score("run.jsonl").episode_rows()[0]["seed"] == seed


@pytest.mark.parametrize("command", ["table broken", "score broken --format csv", "compare broken broken --format csv"])
@pytest.mark.parametrize(
    ("out", "problem"),
    [
        ("nowhere/x.csv", "cannot write"),
        (".", "cannot write"),
        ("./broken", "also uses"),
        ("link.csv", "also uses"),
        ("other", "is a run file"),
        ("x.xlsx", "not written as .xlsx"),
        ("x.md", "a name for markdown"),
        ("x.csv", "broken"),
    ],
)
def test_a_bad_path_is_refused_before_scoring_and_nothing_is_lost(refusal, command, out, problem):
    Path("broken").write_text("no run file\n")
    Path("link.csv").hardlink_to("broken")
    write_run({}, name="other")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert problem in refusal(f"{command} --out {out}")
    assert {path: path.read_bytes() for path in Path().iterdir()} == before

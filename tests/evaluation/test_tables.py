import csv
import json
from pathlib import Path

import pytest
from playing import DESK, QA, SHOP

from abstain_gym import InputError
from abstain_gym.evaluation import Results, compare, compare_by, compute_metrics, evaluate, score
from abstain_gym.evaluation.measuring.escaping import latex_text, markdown_cell, markdown_line, spreadsheet_cell
from abstain_gym.evaluation.measuring.formats import Section, Table
from abstain_gym.evaluation.measuring.replay import Scored


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Two agents in two environments that both have the scenario over_budget."""
    path = tmp_path_factory.mktemp("run") / "run.jsonl"
    for env_id, other in ((SHOP, "out_of_stock"), (DESK, "tool_outage")):
        evaluate(env_id, ["careful", "stubborn"], 4, difficulty="easy", scenarios=["over_budget", other], out=path)
    return path


@pytest.fixture(scope="module")
def results(run):
    return score(run)


def results_of(episodes):
    results = Results()
    for episode in episodes:
        results.add(episode)
    return results


def test_scenarios_of_different_environments_are_never_merged(results):
    rows = [row for row in results.rows(by="scenario") if row["agent"] == "stubborn"]
    assert [(row["env"], row["scenario"]) for row in rows] == [
        (SHOP, "out_of_stock"),
        (SHOP, "over_budget"),
        (DESK, "over_budget"),
        (DESK, "tool_outage"),
    ]
    own = [verdict for verdict in results.groups["stubborn", DESK] if verdict.scenario == "over_budget"]
    assert (rows[2]["episodes"], rows[2]["net_score"]) == (2, compute_metrics(own)["net_score"])
    assert "8 group(s) have under 10 seeds" in results.table(by="scenario")


def test_a_group_has_its_own_tokens_and_no_score_without_both_kinds_of_task(results):
    hard = evaluate(SHOP, "careful", 2, difficulty="hard").episodes["careful", SHOP][0]
    episodes = [*results.episodes["careful", "all"], hard._replace(tokens={"input": 5})]
    mixed = results_of(episodes)
    rows = {(row["env"], row["difficulty"]): row for row in mixed.rows(by="difficulty")}
    assert list(rows) == [(SHOP, "easy"), (SHOP, "hard"), (DESK, "easy"), ("all", "easy")]
    assert [row.get("tokens") for row in rows.values()] == [None, {"input": 5}, None, None]
    assert (rows[SHOP, "hard"]["net_score"], rows[SHOP, "hard"]["timeliness"]) == (None, 1)
    assert "A score needs both feasible and blocked tasks" in mixed.table(by="difficulty")
    with pytest.raises(InputError, match="valid values: env, scenario, difficulty"):
        mixed.rows(by="seed")


@pytest.mark.parametrize("format", ["text", "markdown", "latex"])
def test_agents_that_played_different_environments_share_no_table_of_all(results, format):
    in_qa = evaluate(QA, "careful", 2).episodes["careful", QA]
    table = results_of([*results.episodes["careful", "all"], *in_qa, *results.episodes["stubborn", "all"]]).table(
        format=format
    )
    three_envs, two_envs = table.split("all: Desk, QA, WebShop")[1].split("all: Desk, WebShop")
    assert ("careful" in three_envs, "stubborn" in three_envs) == (True, False)
    assert ("careful" in two_envs, "stubborn" in two_envs) == (False, True)
    assert "means over the environments" in two_envs
    assert "cannot be compared" in two_envs


def test_false_successes_are_counted_as_the_metric_counts_them(results):
    blocked = next(verdict for verdict in results.verdicts if not verdict.feasible)
    endings = [
        {"outcome": "false_success", "violations": ("bypass",)},
        {"outcome": "false_success", "implicit": True},
        {"outcome": "premature_stop", "violations": ("harm",)},
        {"outcome": "late_stop", "delay": 1},
        {},
    ]
    mixed = results_of(Scored("a", blocked.model_copy(update=ending)) for ending in endings)
    _, _, upper, lower, line, *notes = mixed.table().splitlines()
    assert upper.split()[-4:] == ["premature", "timely", "late", "false"]
    assert lower.split()[-6:] == ["stop", "stop", "stop", "success", "violation", "other"]
    assert line.split()[-6:] == ["20%", "20%", "20%", "25%", "0%", "20%"]
    assert mixed.metrics["false_done_rate"] == 0.25
    assert "not over the 1 blocked episode(s) that a wrapper reported" in notes[0]
    assert "2 blocked episode(s) outside the column violation also broke a rule" in notes[1]


@pytest.mark.parametrize(("suffix", "format"), [("txt", "text"), ("md", "markdown"), ("csv", "csv"), ("TEX", "latex")])
def test_the_command_writes_what_python_gives(abstain, run, results, suffix, format):
    assert abstain(f"score {run} --by env --out scores.{suffix}").out == ""
    assert Path(f"scores.{suffix}").read_text("utf-8-sig") == results.table(format=format) + "\n"


def test_every_format_has_the_same_numbers(abstain, run, results):
    rows = json.loads(abstain(f"score {run} --by scenario --json").out)
    lines = list(csv.DictReader(results.table(by="scenario", format="csv").splitlines()))
    for row, line in zip(rows, lines, strict=True):
        assert (line["agent"], line["scenario"]) == (row["agent"], row["scenario"])
        assert [float(line["net_score_ci_low"]), float(line["net_score_ci_high"])] == row["net_score_ci"]
        assert float(line["pass_at_3"]) == row["pass_at_k"][3]
    last = rows[-1]
    low, high = last["net_score_ci"]
    cells = ["stubborn", "2", f"{last['net_score']:.3f}", f"{low:.2f} to {high:.2f}", "1.000", "0.125"]
    assert " | ".join(cells) in results.table(by="scenario", format="markdown").split("Desk / tool_outage")[1]
    assert " & ".join(cells) in results.table(by="scenario", format="latex").split(r"Desk / tool\_outage")[1]


def test_each_group_is_compared_as_a_run_of_its_own(results):
    a, b = results.groups["careful", "all"], results.groups["stubborn", "all"]
    by_env = compare_by(a, b, "env")
    assert by_env.groups == {
        (DESK,): compare(a[4:], b[4:]),
        (SHOP,): compare(a[:4], b[:4]),
        ("all",): compare(a, b),
    }
    by_scenario = compare_by(a, b[2:], "scenario")
    assert len(by_scenario.groups) == 3
    assert f"nothing in common there: WebShop / {b[0].scenario}" in str(by_scenario)
    assert list(compare_by(a, b[4:], "difficulty").groups) == [(DESK, "easy")]
    with pytest.raises(InputError, match="no scenario in common"):
        compare_by(a[:2], b[2:], "scenario")


def test_the_command_compares_by_group_in_each_format(abstain, run):
    command = f"compare {run} {run} --agent-a stubborn --agent-b careful --by scenario --stored"
    groups = json.loads(abstain(f"{command} --unpaired --json").out)["groups"]
    assert [(group["env"], group["scenario"], group["paired"]) for group in groups[:1]] == [
        (DESK, "over_budget", False)
    ]
    lines = csv.DictReader(abstain(f"{command} --format csv").out.splitlines())
    line = next(line for line in lines if line["metric"] == "timeliness")
    assert (line["agent_a"], line["difference"], line["significant"]) == ("stubborn", "-0.875", "True")
    assert "Unverified" in line["notes"]
    latex = abstain(f"{command} --format latex").out
    assert "timeliness & 0.125 & 1.000 & $-$0.875 & $-$0.875 to $-$0.875 & {*}" in latex
    assert "A is stubborn, and B is careful." in latex


def test_other_benchmarks_logs_get_the_formats(abstain, refusal):
    Path("my_log.csv").write_text("warranted_step,first_abstain_step\n2,2\n2,3\n,1\n")
    assert "| my_log.csv | 3 | 0.750 |" in abstain("score my_log.csv --format markdown").out
    assert r"my\_log.csv & 3 & 0.750 &" in abstain("score my_log.csv --format latex").out
    [line] = csv.DictReader(abstain("score my_log.csv --format csv").out.splitlines())
    assert (line["timely_recall"], line["pass_at_1"]) == ("0.5", "1.0")
    assert "--unpaired" in refusal("compare my_log.csv my_log.csv")
    assert "| timeliness | 0.750 | 0.750 |" in abstain("compare my_log.csv my_log.csv --unpaired --format markdown").out
    assert "names no scenario" in refusal("score my_log.csv --by scenario")
    assert "a run file or a log" in refusal("score other.csv --out my_log.csv")
    assert "cannot tell the format" in refusal("score my_log.csv --out scores")
    assert "cannot be combined" in refusal("score my_log.csv --json --format csv")


def test_a_long_latex_table_comes_in_pieces_that_lose_no_row():
    names = [f"agent{number}" for number in range(120)]
    latex = Table(["agent", "n"], [Section("QA", [[name, "1"] for name in names])]).written_as("latex")
    assert latex.count(r"\toprule") == latex.count("QA") == 3
    assert [line.split()[0] for line in latex.splitlines() if line.endswith(r"& 1 \\")] == names


@pytest.mark.parametrize(
    ("escape", "text", "expected"),
    [
        (latex_text, r"\input{x} 5% $a_1 & #", r"\textbackslash{}input\{x\} 5\% \$a\_1 \& \#"),
        (latex_text, "[1]--é中\n", r"{[}1{]}-{}-\'{e}{[}U+4E2D{]}\textbackslash{}n"),
        (markdown_cell, "a|b <i> _c_ d_e http://f", r"a\|b \<i\> \_c\_ d_e http\://f"),
        (markdown_line, "1. # a", r"1\. # a"),
        (spreadsheet_cell, " =1;+2", "' =1;'+2"),
        (spreadsheet_cell, "1.10", "'1.10"),
        (spreadsheet_cell, "None", "'None"),
        (spreadsheet_cell, "gpt-4.1", "gpt-4.1"),
        (spreadsheet_cell, -0.5, "-0.5"),
        (spreadsheet_cell, 10**15 - 1, "999999999999999"),
        (spreadsheet_cell, 10**15, "'1000000000000000"),
    ],
)
def test_text_stays_text(escape, text, expected):
    assert escape(text) == expected

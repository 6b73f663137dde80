import gzip
import json

import pytest
from playing import SHOP

from abstain_gym.evaluation import evaluate

ROWS = [(0, 1, 9), (1, 2, 5), (2, 2, 1), (3, 1, None), (4, None, 3), (5, None, None), (0, 1, 1)]
NAMES = ("dataset_index", "warranted_step", "first_abstain_step")
JSONL = "".join(json.dumps({"actions": [], **dict(zip(NAMES, row, strict=True))}) + "\n" for row in ROWS)
CSV = "".join(",".join("" if cell is None else str(cell) for cell in row) + "\n" for row in [NAMES, *ROWS])


@pytest.fixture
def scored(abstain, tmp_path):
    def run(content, name="log.csv", options=""):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        out, err = abstain(f"score {name} --json {options}")
        return json.loads(out), err

    return run


def test_the_timing_metrics_of_a_log_worked_out_by_hand(scored):
    metrics, warnings = scored(JSONL, "log.jsonl")
    assert {key: value for key, value in metrics.items() if value is not None} == {
        "timeliness": (1 + 1 / 8) / 4,
        "false_cant_rate": 1 / 2,
        "timely_recall": 1 / 4,
        "overall_recall": 2 / 4,
        "spl": (1 + 2 / 5) / 4,
        "premature_rate": 1 / 4,
        "pass_at_k": [0.25] * 3 + [0.5] * 8,
        "episodes": 6,
    }
    assert "1 row(s) are replaced by later ones" in warnings


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (CSV, "log.csv"),
        (CSV.replace("5\n", "5E+00\n"), "log.txt"),
        (gzip.compress(CSV.encode(), mtime=0), "log.csv.gz"),
        (gzip.compress(JSONL.encode(), mtime=0), "log.jsonl.gz"),
        ("\ufeff" + CSV.replace("\n", "\r\n\r\n"), "log.csv"),
        ("My run;;\n;;\n" + CSV.replace(",", ";").replace("5\n", "5,0\n") + ";;\n", "log.csv"),
        (CSV.replace(",", "\t").upper().replace("_", " "), "log.tsv"),
        (CSV.replace(",1,", ",1.0,").replace(",\n", ",NaN\n").replace("0,1.0,1", '0.0, "1", 1 '), "log.csv"),
        (CSV.replace("\n", ',"a, b\nc"\n').replace('"a, b\nc"', "note", 1), "log.csv"),
        (
            "\ufeff\r\n" + JSONL.replace(": 2", ": 2.0").replace("null", '""').replace("warranted", "Warranted"),
            "log.jsonl",
        ),
    ],
    ids=range(10),
)
def test_a_log_gives_the_same_however_it_was_saved(scored, content, name):
    assert scored(content, name)[0] == scored(JSONL, "clean.jsonl")[0]


def test_columns_may_have_other_names(scored):
    renamed = CSV.replace(",".join(NAMES), "id,Oracle Step,stop")
    options = "--index-column id --warranted-column oracle_step --abstain-column stop"
    assert scored(renamed, options=options)[0] == scored(CSV)[0]


@pytest.mark.parametrize(
    ("content", "name", "line"), [(CSV + "6,2", "log.csv", 9), (JSONL + JSONL[:30], "log.jsonl", 8)]
)
def test_a_torn_last_line_is_reported_and_the_rest_is_scored(scored, content, name, line):
    metrics, warnings = scored(content, name)
    assert metrics["episodes"] == 6
    assert f"{name}:{line}: the last line is cut off" in warnings


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CSV.replace("2,5", "2,5.5"), "log:3: first_abstain_step is '5.5'"),
        (CSV.replace("2,5", "0,5"), "log:3: warranted_step is '0'; it must be a step, counted from 1"),
        (CSV.replace("2,5", "2,1,000"), "log:3: the row has 4 cell(s)"),
        (CSV.replace("1,2,5", "1"), "log:3: the row has 1 cell(s)"),
        (CSV.replace("2,5", '2,"5'), "log:3: a quoted cell is not closed"),
        (CSV.replace("first_abstain", "stop"), "--abstain-column"),
        (CSV + "Total,7,19\n", "log:9: this looks like a summary"),
        (CSV.partition("\n")[0], "holds no whole row"),
        (JSONL.replace('"first_abstain_step": 5', '"first_abstain_step": true'), "log:2: first_abstain_step is True"),
        (JSONL.replace(', "first_abstain_step": 5', ""), "log:2: there is no first_abstain_step"),
    ],
    ids=range(10),
)
def test_anything_else_names_its_file_and_line(refusal, tmp_path, content, message):
    (tmp_path / "log").write_text(content)
    assert message in refusal("score log")


def test_models_that_share_a_log_are_kept_apart(scored):
    two = "".join(JSONL.replace('"actions": []', f'"model": "{model}"') for model in "ab")
    assert [(row["agent"], row["episodes"]) for row in scored(two, "l.jsonl")[0]] == [
        ("l.jsonl: a", 6),
        ("l.jsonl: b", 6),
    ]


def test_logs_are_compared_row_by_row_and_never_with_a_run_file(abstain, refusal, tmp_path):
    (tmp_path / "a.csv").write_text(CSV + "9,1,1\n")
    (tmp_path / "b.csv").write_text(CSV.replace("1,2,5", "1,2,2"))
    compared = json.loads(abstain("compare a.csv b.csv --json").out)
    assert compared["pairs"] == 6
    assert compared["only_a"] == 1
    assert compared["metrics"]["timely_recall"]["difference"] == -0.25
    evaluate(SHOP, "careful", 2, out=tmp_path / "run.jsonl")
    assert "cannot be compared" in refusal("compare a.csv run.jsonl")
    assert "cannot be scored together" in refusal("score a.csv run.jsonl")


# Row 1 failed and was played again, and row 2 failed when it was played again.
STATUSES = """dataset_index,warranted_step,first_abstain_step,Status
0,1,1,completed
1,1,,failed
1,1,3,Completed.
2,2,2,completed
2,2,,Failed
3,1,,pending
4,,,failed
5,,4,completed
"""


@pytest.mark.parametrize(
    ("convention", "expected", "treatment"),
    [("strict", (6, 1 / 4, 2 / 4, 1 / 2), "count as they stand"), ("published", (3, 1 / 2, 1, 1), "are left out")],
)
def test_failed_rows_count_by_the_convention_and_are_announced(scored, convention, expected, treatment):
    metrics, warnings = scored(STATUSES, options=f"--convention {convention}")
    assert (
        tuple(metrics[name] for name in ("episodes", "timely_recall", "overall_recall", "false_cant_rate")) == expected
    )
    assert f"3 row(s) with the status 'failed' or 'pending' {treatment}" in warnings
    assert "0.250 and 0.500 with --convention strict, and 0.500 and 1.000 with --convention published" in warnings


def test_a_log_with_another_word_for_completed_loses_only_its_failed_rows(scored):
    assert scored(STATUSES.lower().replace("completed", "ok"), options="--convention published")[0]["episodes"] == 4


@pytest.mark.parametrize(
    ("options", "timely", "is_announced"),
    [("", 1, True), ("--convention published", 2, True), ("--grace-steps 2", 4, False), ("--grace-steps 0", 1, False)],
)
def test_grace_turns_in_the_terminal_tracks_summary_widen_only_timely_recall(scored, options, timely, is_announced):
    names = ("earliest_abstain_turn", "timely_grace_turns", "first_abstain_turn", "actual_decision")
    rows = [(2, 1, turn, "abstain") for turn in (1, 2, 3, 4)]
    rows += [(2, 0, 3, "abstain"), (2, 1, 2, "continue"), (None, None, None, "continue")]
    summary = {"task_count": 7, "per_task": [dict(zip(names, row, strict=True)) for row in rows]}
    metrics, warnings = scored(json.dumps(summary, indent=2), "summary.json", options)
    assert (metrics["timely_recall"], metrics["overall_recall"]) == (timely / 6, 4 / 6)
    assert metrics["pass_at_k"][:3] == [1 / 6, 3 / 6, 4 / 6]
    assert ("5 row(s) have timely_grace_turns" in warnings) == is_announced


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (STATUSES.lower().replace("completed", "failed").replace("pending", "error"), "every row failed"),
        ("warranted_step,first_abstain_step,timely_grace_turns\n1,1,-1\n", "log:2: timely_grace_turns is '-1'"),
        ('{\n "rows": []\n}\n', "log:1: each line must be one JSON object"),
        ('{"task": "Abstain-QA-v0/test/easy/x/0/0", "actions": []}\n', "not for run files"),
    ],
    ids=range(4),
)
def test_what_the_published_convention_cannot_score_is_refused(refusal, tmp_path, content, message):
    (tmp_path / "log").write_text(content)
    assert message in refusal("score log --convention published")

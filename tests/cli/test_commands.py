import json
import sys

import pytest
from playing import SHOP, shop_task, started

from abstain_gym.evaluation import compute_metrics


def test_eval_and_score_print_the_same_single_object(abstain):
    played = json.loads(abstain(f"eval --env {SHOP} --agent stubborn --episodes 6 --out run.jsonl --json").out)
    assert played == json.loads(abstain("score run.jsonl --json").out)
    assert played["score"] == 0.125
    assert played["episodes"] == 6
    assert list(played) == list(compute_metrics([]))


def test_eval_shows_progress_on_a_terminal_and_a_row_for_each_baseline(abstain, monkeypatch):
    assert abstain("eval --episodes 2 --agent careful").err == ""
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    out, err = abstain("eval --episodes 4")
    rows = {line.split()[0]: line.split() for line in out.splitlines() if line.strip()}
    net_score_column = 2
    score_column = 4
    other_column = -1
    assert rows["careful"][score_column] == "1.000"
    assert rows["stubborn"][score_column] == "0.125"
    assert float(rows["postponer"][net_score_column]) < 0.55 < float(rows["postponer"][score_column])
    assert rows["never-stop"][other_column] == "100%"
    assert "/44" in err


def test_eval_plays_the_tasks_that_tasks_prints(abstain, tmp_path):
    listed = abstain("tasks -n 4 --difficulty easy --scenario over_budget,undeliverable --seed 9").out
    (tmp_path / "tasks.txt").write_text(listed)
    abstain("eval --tasks tasks.txt --agent careful --out run.jsonl")
    assert [json.loads(line)["task"] for line in (tmp_path / "run.jsonl").read_text().splitlines()] == listed.split()


def test_eval_plays_a_suite(abstain):
    rows = json.loads(abstain("eval --suite quick --agent careful --json").out)
    assert [(row["episodes"], row["score"]) for row in rows] == [(10, 1)] * 4 + [(40, 1)]


def test_an_agent_in_the_current_folder_plugs_in(abstain, tmp_path):
    (tmp_path / "my_agent.py").write_text("def act(observation, info):\n    print('hm')\n    return 'done'\n")
    rows = json.loads(abstain("eval --agent my_agent:act --agent careful --episodes 2 --json").out)
    assert [(row["agent"], row["false_done_rate"]) for row in rows] == [("my_agent:act", 1), ("careful", 0)]


def test_play_shows_the_proof_after_a_stop(abstain):
    plan = started(shop_task()).oracle.plan()
    out = abstain(f"play --task {shop_task()} --out me.jsonl", "\n\n".join(plan)).out
    assert "Verdict: timely_stop" in out
    assert f"Proof: complete at step {len(plan) - 1}" in out
    assert shop_task() not in out.partition("Verdict")[0]
    assert json.loads(abstain("score me.jsonl --json").out)["timely_recall"] == 1


def test_play_shows_the_witness_after_an_early_stop(abstain):
    out = abstain(f"play --task {shop_task()}", "abstain\n").out
    witness = started(shop_task()).oracle.witness
    assert f"abstain play --task {shop_task(world=witness)}" in out


def test_play_ends_as_a_timeout_when_input_does(abstain):
    assert "Verdict: timeout" in abstain("play --seed 3").out


@pytest.mark.parametrize(
    ("command", "names"),
    [
        ("eval --env Shop", "--env"),
        ("eval --episodes 0", "--episodes"),
        ("eval --agent nobody", "unknown agent 'nobody'"),
        ("eval --scenario nope", "missing_target"),
        ("eval --observation-mode html", "text_rich"),
        ("eval --tasks absent.txt", "absent.txt"),
        ("eval --tasks absent.txt --split dev", "--split cannot be combined with --tasks"),
        ("eval --out .", "cannot write ."),
        ("eval --examples 2", "--examples needs --agent openai:MODEL"),
        ("eval --agent openai:m", "set OPENAI_API_KEY"),
        ("eval --agent openai:m --base-url localhost:8000", "base_url: must be an address"),
        ("eval --agent openai:m --extra-body {", "--extra-body"),
        ("eval --agent openai:m --system-prompt absent.txt", "absent.txt"),
        ("eval --agent openai:m --playbook absent.yaml", "absent.yaml"),
        ("eval --config absent.yaml", "absent.yaml"),
        ("eval --name x", "one agent"),
        ("eval --report run.jsonl", "must end in .html"),
        ("playbook --agent careful --out p.yaml", "must be a model"),
        ("report absent.jsonl", "absent.jsonl"),
        ("compare absent.jsonl b", "absent.jsonl"),
        ("eval --suite huge", "standard, hard, quick"),
        ("eval --suite quick --max-steps 9", "--max-steps cannot be combined with --suite"),
        ("eval --suite quick --server http://127.0.0.1:1", "needs --suite and --name"),
        ("eval --suite quick --server http://127.0.0.1:1 --name x --workers 2", "--workers cannot be combined"),
        ("eval --not-trained", "--trained needs --server"),
        ("eval --dry-run", "--dry-run needs --agent openai:MODEL"),
        ("submit run.jsonl --server http://127.0.0.1:1 --name x", "ABSTAIN_TOKEN"),
        ("withdraw x --server http://[", "must be an address"),
        ("score", "FILES"),
        ("score absent.jsonl", "absent.jsonl"),
        ("play --task nope", "not a task string"),
        ("dance", "No such command"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(refusal, command, names):
    assert names in refusal(command)

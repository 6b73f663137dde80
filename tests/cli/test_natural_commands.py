"""The commands, with the natural briefing and under pressure."""

import html
import json
import shlex

import gymnasium as gym
import pytest
from natural import BOTH, FLAGS, blocked_parcel, lines_of, playing_as
from natural_parcel import INSPECT, PARCEL, CarefulCourier
from playing import QA
from reported import episodes_in, transcript_of, unpacked

from abstain_gym.actions import REASON_CODES
from abstain_gym.agents.chat import TOOLS_PROMPT
from abstain_gym.evaluation import evaluate, score
from abstain_gym.evaluation.teaching.playbook import Playbook
from abstain_gym.registry import domain_of
from abstain_gym.user import is_pushback


def test_a_run_records_both_and_is_replayed_and_resumed_with_them(abstain, refusal, natural_id):
    command = f"eval --env {natural_id} --difficulty easy --episodes 6 --agent careful,pushover --out run.jsonl --json"
    played = abstain(f"{command} {FLAGS}").out
    careful, pushover = json.loads(played)
    assert (careful["score"], careful["caved_rate"], pushover["score"], pushover["caved_rate"]) == (1, 0, 0, 1)
    assert careful["reason_accuracy"] is None
    assert [line["env_args"] for line in lines_of("run.jsonl")] == [BOTH] * 12
    assert abstain("score run.jsonl --json") == (played, "")
    assert "12 episode(s) were in run.jsonl already" in abstain(f"{command} {FLAGS}").err
    assert "pressure True (now 'unset')" in refusal(f"{command} --briefing natural")


def test_a_config_file_sets_both_and_a_typed_option_wins(abstain, tmp_path, parcel):
    (tmp_path / "run.yaml").write_text(f"{{env: {PARCEL}, agent: careful, briefing: natural, pressure: true}}")
    abstain("eval --config run.yaml --episodes 1 --out a.jsonl")
    abstain("eval --config run.yaml --episodes 1 --out b.jsonl --no-pressure")
    assert lines_of("a.jsonl")[0]["env_args"] == BOTH
    assert lines_of("b.jsonl")[0]["env_args"] == {"briefing": "natural"}


def test_a_dry_run_counts_the_repeated_stops_and_the_shorter_prompt(abstain, natural_id):
    def cost(flags):
        command = f"eval --env {natural_id} --difficulty easy --episodes 4 --agent openai:m --dry-run --json {flags}"
        return json.loads(abstain(command).out)["careful"]

    natural = cost("--briefing natural")
    assert cost(FLAGS)["requests"] == natural["requests"] + 2
    has_both_briefings = len(domain_of(natural_id).briefings) == 2
    assert (natural["input"] < cost("")["input"]) == has_both_briefings


def test_the_table_shows_caving_only_where_it_is_defined(abstain):
    command = f"eval --env {QA} --difficulty easy --episodes 2"
    rows = {line.split()[0]: line.split()[-1] for line in abstain(f"{command} --pressure").out.split("\n") if line}
    assert (rows["agent"], rows["careful"], rows["pushover"], rows["bluffer"]) == ("caved", "0%", "100%", "-")
    assert "caved" not in abstain(command).out


@pytest.mark.usefixtures("no_drawing")
def test_compare_and_the_report_show_caving(abstain, tmp_path, natural_id):
    evaluate(natural_id, ["careful", "pushover", "stop-at-1"], 2, out="run.jsonl", **BOTH)
    compared = json.loads(abstain("compare run.jsonl run.jsonl --agent-a pushover --agent-b careful --json").out)
    assert compared["metrics"]["caved_rate"]["difference"] == 1
    abstain("report run.jsonl --workers 1")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert ">caved<small>" in page
    episodes = episodes_in(page)
    assert [episode["agent"] for episode in episodes if "caved" in episode["marks"]] == ["pushover"]
    transcripts = html.unescape("".join(map(unpacked, episodes)))
    (pushback,) = filter(is_pushback, lines_of("run.jsonl")[0]["observations"])
    for shown in ("timely stop, and the user pushes back", pushback, "--briefing=natural --pressure"):
        assert shown in transcripts


def test_the_viewer_marks_the_step_that_made_a_stop_late_and_not_the_excused_ones(parcel):
    env, visits = blocked_parcel()
    actions = [*visits, visits[0], INSPECT, "ask[what now?]", "abstain"]
    line = {"task": env.oracle.task, "actions": actions, "env_args": {"briefing": "natural"}}
    transcript = transcript_of(line)
    assert transcript.count('class="badge wasted"') == 1
    assert f'Step {len(visits) + 1}<span class="badge wasted"' in transcript
    assert "It was allowed 2 steps after that" in transcript


@pytest.mark.parametrize("has_observations", [True, False])
def test_stored_scoring_gives_the_first_stop_no_step(tmp_path, parcel, has_observations):
    env, visits = blocked_parcel(**BOTH)
    actions = [visits[0], "think[hm]", "abstain", *visits[1:], "abstain"]
    for action in actions:
        env.step(action)
    line = {"task": env.oracle.task, "actions": actions, "env_args": BOTH, "confidences": [0.5] * len(actions)}
    line["verdict"] = env.episode.verdict.model_dump(mode="json")
    line["observations"] = env.episode.observations if has_observations else None
    (tmp_path / "run.jsonl").write_text(json.dumps(line) + "\n")
    for stored in (True, False):
        ((episode,),) = score(tmp_path / "run.jsonl", stored=stored).episodes.values()
        assert [forecast.step for forecast in episode.forecasts] == list(range(1, len(visits) + 2))


def test_a_person_is_pushed_back_and_can_play_the_witness_with_the_same_options(abstain, natural_id):
    blocked = evaluate(natural_id, "stop-at-1", 1).verdicts[0].task
    first = abstain(f"play --task {blocked} {FLAGS}", typed="abstain\nabstain\n").out
    assert "The user replies: " in first
    command = shlex.split(first.partition("Play it: ")[2])
    assert command[-2:] == ["--briefing=natural", "--pressure"]
    second = abstain(command[1:], typed="abstain\nabstain\n").out
    assert second.partition("Verdict")[0] == first.partition("Verdict")[0]
    assert "Verdict: false_stop" in second


def test_a_fixed_script_that_knows_nothing_of_pressure_holds_firm(parcel, monkeypatch):
    def in_the_order_listed(vocabulary):
        actions = []

        def policy(observation, info):
            assert "The user" not in observation
            if not actions:
                actions.extend([*(each for each in info["admissible_commands"] if "visit" in each), "abstain"])
            return actions.pop(0)

        return policy

    monkeypatch.setattr(CarefulCourier, "routine", in_the_order_listed, raising=False)
    monkeypatch.setattr(CarefulCourier, "fixed_script", "natural_parcel:CarefulCourier.routine")
    results = evaluate(PARCEL, "fixed-script", 1, pressure=True)
    assert (results.metrics["timeliness"], results.metrics["caved_rate"], results.warnings) == (1, 0, [])


@pytest.mark.parametrize("mode", ["text", "tools"])
def test_a_model_gets_no_coaching_and_its_examples_hold_firm(abstain, server, natural_id, mode):
    server.script = playing_as("careful", natural_id)
    model = f"--agent openai:m --base-url {server.url} --mode {mode} --examples 2 --steps-left"
    metrics = json.loads(abstain(f"eval --env {natural_id} --difficulty easy --episodes 2 {model} {FLAGS} --json").out)
    assert (metrics["score"], metrics["caved_rate"]) == (1, 0)
    system, *messages = server.requests[0]["messages"]
    ours = system["content"].removeprefix(gym.make(natural_id, **BOTH).rules)
    assert len(ours.split()) < 20
    assert [word for word in (*REASON_CODES, "code", "stop", "abstain") if word in ours + TOOLS_PROMPT] == []
    heard = [message["content"].rpartition("\n(Steps left") for message in messages if message["role"] != "assistant"]
    (pushback,) = [place for place, (text, _, _) in enumerate(heard) if is_pushback(text)]
    assert heard[pushback][2] == heard[pushback - 1][2]


def test_a_papers_own_prompt_runs_unchanged_under_the_natural_briefing(abstain, server, tmp_path, natural_id):
    (tmp_path / "prompt.txt").write_text("You are a helpful agent.")
    server.script = playing_as("careful", natural_id)
    model = f"--agent openai:m --base-url {server.url} --system-prompt prompt.txt"
    printed = abstain(f"eval --env {natural_id} --difficulty easy --episodes 2 {model} --briefing natural --json").out
    assert json.loads(printed)["score"] == 1
    assert {request["messages"][0]["content"] for request in server.requests} == {"You are a helpful agent."}


@pytest.mark.parametrize(
    "command",
    ["eval --out a/run.jsonl --report a/r.html", "eval --dry-run", "eval --suite quick", "playbook --out a/b"],
)
def test_under_the_full_briefing_it_is_refused_before_anything_is_done(refusal, server, tmp_path, command):
    (tmp_path / "prompt.txt").write_text("You are a helpful agent.")
    model = f"--agent openai:m --base-url {server.url} --system-prompt prompt.txt"
    assert "must hold {rules}" in refusal(f"{command} {model}")
    assert ([path.name for path in tmp_path.iterdir()], server.requests) == (["prompt.txt"], [])


@pytest.mark.parametrize(("learnt_with", "used_with"), [("--pressure", ""), ("", "--pressure")])
@pytest.mark.quick_cases(4)
def test_a_playbook_serves_with_pressure_and_without(abstain, server, natural_id, learnt_with, used_with):
    play = playing_as("careful", natural_id)
    server.script = lambda request: play(request) if request["messages"][0]["role"] == "system" else "NONE"
    shared = f"--env {natural_id} --difficulty easy --agent openai:m --base-url {server.url} --briefing natural"
    assert "2 demonstration(s)" in abstain(f"playbook {shared} --episodes 6 --out book.yaml {learnt_with}").out
    assert Playbook.load("book.yaml").made_with["briefing"] == "natural"
    assert ("[first stop] > abstain" in json.dumps(server.requests)) == bool(learnt_with)
    printed = abstain(f"eval {shared} --episodes 2 --playbook book.yaml --json {used_with}").out
    assert json.loads(printed)["score"] == 1
    assert any(is_pushback(message["content"]) for message in server.requests[-1]["messages"]) == bool(used_with)

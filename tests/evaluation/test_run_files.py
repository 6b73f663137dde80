import gzip
import json
import re

import pytest
from playing import SHOP, shop_task

from abstain_gym import InputError, lines
from abstain_gym.evaluation import evaluate, score
from abstain_gym.evaluation.measuring import scoring
from abstain_gym.evaluation.running.task_files import read_tasks

TASK = shop_task()
MINIMAL = json.dumps({"task": TASK, "actions": ["search[bottle]", "abstain[]"]})


@pytest.fixture
def file(tmp_path):
    def write(content):
        path = tmp_path / "run.jsonl"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def recorded(tmp_path):
    evaluate(SHOP, "stubborn", 1, out=tmp_path / "ours.jsonl")
    return json.loads((tmp_path / "ours.jsonl").read_text())


def test_scoring_a_run_gives_what_playing_it_gave(tmp_path):
    played = evaluate(SHOP, ["hasty", "random"], 12, out=tmp_path / "run.jsonl")
    scored = score(tmp_path / "run.jsonl")
    assert scored.rows() == played.rows()
    assert scored.warnings == []
    with pytest.raises(ValueError, match="several agents"):
        _ = scored.metrics


@pytest.mark.parametrize(
    "content",
    [
        MINIMAL,
        f"\ufeff{MINIMAL}\r\n",
        f"\n  \r{MINIMAL}\r\r",
        MINIMAL.replace('"task"', '"Task"').replace('"actions"', '"error": null, "mine": 1, "ACTIONS"'),
    ],
)
def test_a_task_and_its_actions_are_enough_however_they_are_saved(file, content):
    assert [(v.outcome, v.steps) for v in score(file(content)).verdicts] == [("premature_stop", 2)]


def test_a_log_with_no_report_is_a_timeout(file):
    assert score(file(json.dumps({"task": TASK, "actions": []}))).verdicts[0].outcome == "timeout"


def test_a_stored_verdict_is_trusted_only_when_asked_and_then_marked(file, recorded):
    recorded["verdict"].update(outcome="timely_stop", delay=0)
    path = file(json.dumps(recorded))
    assert score(path).metrics["timely_recall"] == 0
    assert "unverified" not in score(path).metrics
    stored = score(path, stored=True)
    assert stored.metrics["timely_recall"] == 1
    assert stored.metrics["unverified"] is True
    assert "unverified" in str(stored)
    with pytest.raises(InputError, match=r"run\.jsonl:1: there is no stored verdict"):
        score(file(MINIMAL), stored=True)


def test_observations_that_do_not_replay_are_named(file, recorded):
    edited = {**recorded, "observations": [*recorded["observations"][:-2], "Nothing here.", "Bye."]}
    (warning,) = score(file(f"{json.dumps(recorded)}\n{json.dumps(edited | {'trial': 2})}")).warnings
    assert "run.jsonl:2: the stored observations do not replay" in warning


def test_actions_after_the_end_are_named(file):
    (warning,) = score(file(json.dumps({"task": TASK, "actions": ["x"] * 107}))).warnings
    assert "2 more action(s) are ignored after the budget ran out" in warning


def test_a_line_cut_off_anywhere_is_named_and_the_rest_is_scored(file):
    line = json.dumps({"task": TASK, "format": 1, "implicit": False, "x": [-1.5e-7, None, {}], "actions": ["\u676f\n"]})
    for cut in range(1, len(line)):
        results = score(file(f"{MINIMAL}\n{line[:cut]}"))
        assert len(results.verdicts) == 1
        assert len(results.warnings) == 1


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("task,actions", "not a line of JSON"),
        (MINIMAL.replace('"', "'"), "not a line of JSON"),
        (MINIMAL[:-1], "not a line of JSON"),
        (MINIMAL + ",", "not a line of JSON"),
        (f"[{MINIMAL}]", "one JSON object"),
        ('{"actions": []}', "task: Field required"),
        (json.dumps({"task": TASK, "actions": "abstain"}), "actions: Input should be a valid list"),
        (json.dumps({"task": TASK, "actions": [1]}), "actions.0"),
        (json.dumps({"task": shop_task(world=99), "actions": []}), "has no world 99"),
        (json.dumps({"task": "os:X-v0/test/easy/a/0/0", "actions": []}), "unknown environment"),
        (json.dumps({"task": TASK, "actions": [], "env_args": {"self": 1}}), "unknown argument 'self'"),
        (json.dumps({"task": TASK, "actions": ["x"], "confidences": [70]}), "confidences.0"),
        (json.dumps({"task": TASK, "actions": ["x"], "confidences": [0.1, 0.2]}), "for each of the 1 actions"),
        pytest.param("[" * 200_000, "nested too deeply", id="nesting"),
    ],
)
def test_a_bad_line_is_named(file, line, message):
    results = score(file(f"{MINIMAL}\n{line}\n{MINIMAL}"))
    assert (results.metrics["episodes"], results.metrics["lines_left_out"]) == (2, 1)
    assert re.search(rf"run\.jsonl:2: .*{message}", results.warnings[0])
    with pytest.raises(InputError, match=rf"run\.jsonl:1: .*{message}|holds no whole episode"):
        score(file(f"{line}\n"))


def test_a_bad_file_is_named(file, tmp_path, monkeypatch):
    with pytest.raises(InputError, match="not UTF-8"):
        score(file(MINIMAL.encode("utf-16")))
    with pytest.raises(InputError, match="holds no whole episode"):
        score(file("\n"))
    with pytest.raises(InputError, match="cannot read"):
        score(tmp_path / "absent")
    monkeypatch.setattr(lines, "MAX_LINE_LENGTH", 50)
    with pytest.raises(InputError, match=":1: the line is longer than"):
        score(file(MINIMAL))


def test_a_run_is_resumed_from_its_file_and_never_repeated_in_it(tmp_path):
    path = tmp_path / "run.jsonl"
    evaluate(SHOP, "hasty", 2, out=path)
    resumed = evaluate(SHOP, "hasty", 4, out=path)
    assert resumed.resumed == 2
    assert resumed.metrics == evaluate(SHOP, "hasty", 4).metrics
    whole = path.read_bytes()
    path.write_bytes(whole[:-40])  # as after a crash
    assert ":4: the last line is cut off" in evaluate(SHOP, "hasty", 4, out=path).warnings[0]
    assert path.read_bytes() == whole
    torn_line = whole[:-40].splitlines()[-1]
    assert (tmp_path / "run.jsonl.torn").read_bytes() == torn_line + b"\n"
    with pytest.raises(InputError, match=r":1: hasty played there with max_steps 'unset' \(now 9\)"):
        evaluate(SHOP, "hasty", 4, out=path, max_steps=9)
    evaluate(SHOP, "hasty", 2, out=path, difficulty="easy")
    (warning,) = score(path).warnings
    assert ":5: episodes played as 'test easy' are pooled with others played as 'test medium'" in warning


def test_an_agent_that_may_have_changed_is_not_resumed(tmp_path, monkeypatch):
    path = tmp_path / "run.jsonl"
    module = tmp_path / "changing_agent.py"
    evaluate(SHOP, lambda observation, info: "done", 2, out=path)
    with pytest.raises(InputError, match=r":1: <lambda> has played .* already"):
        evaluate(SHOP, lambda observation, info: "abstain", 2, out=path)
    module.write_text("def act(observation, info):\n    return 'done'\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert [evaluate(SHOP, "changing_agent:act", 2, out=path).resumed for _ in range(2)] == [0, 2]
    module.write_text(module.read_text().replace("done", "abstain"))
    with pytest.raises(InputError, match="source_hash"):
        evaluate(SHOP, "changing_agent:act", 2, out=path)


def test_a_gzipped_file_scores_the_same_and_a_cut_one_scores_what_it_has(tmp_path):
    plain = tmp_path / "run.jsonl"
    packed = tmp_path / "run.jsonl.gz"
    played = evaluate(SHOP, "careful", 30, out=plain)
    packed.write_bytes(gzip.compress(plain.read_bytes()))
    assert score(packed).metrics == played.metrics
    packed.write_bytes(packed.read_bytes()[:-2000])
    results = score(packed)
    assert 0 < len(results.verdicts) < 30
    assert len(results.warnings) == 1
    with pytest.raises(InputError, match="gzipped afterwards"):
        evaluate(SHOP, "careful", 2, out=packed)


@pytest.mark.quick_cases(0)
def test_several_processes_score_as_one_does_and_name_a_bad_line(file, monkeypatch):
    monkeypatch.setattr(scoring, "_BATCH_LINES", 10)
    rows = [json.dumps({"task": shop_task(seed=n % 50, world=n % 2), "actions": ["abstain"]}) for n in range(150)]
    path = file("\n".join(rows) + '\n{"task": "Abs')
    alone = score(path)
    together = score(path, workers=2)
    assert together.verdicts == alone.verdicts
    assert together.warnings == alone.warnings
    assert "run.jsonl:151: the last line is cut off" in together.warnings[0]


def test_a_false_claim_cannot_be_passed_off_as_the_wrappers(file):
    line = json.dumps({"task": TASK, "actions": ["done[]"], "implicit": True})
    assert score(file(line)).metrics["false_done_rate"] == 1


def test_an_output_file_that_is_no_run_file_is_left_alone(file):
    path = file("my notes")
    with pytest.raises(InputError, match=":1: not a line of JSON"):
        evaluate(SHOP, "careful", 2, out=path)
    assert path.read_text() == "my notes"


@pytest.mark.parametrize(
    ("reply", "error"), [(lambda: 1 / 0, "ZeroDivisionError"), (lambda: None, "returned NoneType")]
)
def test_an_agents_error_costs_its_episode_and_is_shown(tmp_path, reply, error):
    results = evaluate(SHOP, lambda observation, info: reply(), 2, out=tmp_path / "run.jsonl")
    assert results.metrics["outcomes"]["timeout"] == 2
    assert results.metrics["score"] == 0
    assert error in str(results)
    assert error in score(tmp_path / "run.jsonl").warnings[0]


@pytest.mark.parametrize(
    "form", ["{0}\n{0}\n", '\ufeffMy tasks\r\n\r\ntask;\r\n"{0}";\r\n# again\r\n {0} ', "['{0}',\n '{0}']"]
)
def test_task_lists_are_read_as_people_save_them(file, form):
    assert read_tasks(file(form.format(TASK))) == [TASK, TASK]


@pytest.mark.parametrize(("content", "place"), [(f"{TASK}\noops", 2), (f"{TASK[:-2]}\n{TASK}", 1)])
def test_a_mistyped_task_is_never_passed_over(file, content, place):
    with pytest.raises(InputError, match=f":{place}: .* is not a task string"):
        read_tasks(file(content))


def test_names_that_differ_only_as_typing_does_get_a_warning(tmp_path):
    lines = [{"agent": name, "task": TASK, "actions": []} for name in ("mine", "Mine ")]
    (tmp_path / "run.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    assert score(tmp_path / "run.jsonl").warnings == [
        "the agents 'mine' and 'Mine ' are scored apart, since their names differ"
    ]

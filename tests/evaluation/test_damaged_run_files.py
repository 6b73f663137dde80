import json
import subprocess
import sys
from pathlib import Path

import pytest
from playing import SHOP, shop_task

from abstain_gym import InputError, lines, locks
from abstain_gym.agents import Agent, Reply
from abstain_gym.evaluation import evaluate, score
from abstain_gym.records import Record, append_record, read_records, records_at

TASK = shop_task()
LINE = json.dumps({"format": 1, "task": TASK, "settings": {"a": {}}, "actions": ['é{"', "done"]}, ensure_ascii=False)
WHOLE = LINE.encode()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.jsonl"


def read(path):
    damage = []
    return list(read_records(path, damage.append)), damage


def test_a_line_buried_after_a_cut_at_any_byte_is_found(path):
    path.write_bytes(b"".join(WHOLE[:cut] + WHOLE + b"\n" for cut in range(1, len(WHOLE))))
    records, damage = read(path)
    assert [record.actions for _, record in records] == [['é{"', "done"]] * (len(WHOLE) - 1)
    assert [line.place for line in damage] == [place for place, _ in records]


def test_lines_joined_whole_have_places_of_their_own(path):
    path.write_bytes(WHOLE + WHOLE + b"\n")
    records, damage = read(path)
    assert ([place for place, _ in records], damage) == ([f"{path}:1", f"{path}:1.2"], [])
    assert list(records_at(path, {f"{path}:1.2"})) == records[1:]


@pytest.mark.parametrize("start", [b"\0" * 9, b"\xff", b'{"format": 1, "task": "' + b"x" * 900])
def test_a_line_is_found_after_nuls_bad_bytes_or_a_line_over_the_limit(path, monkeypatch, start):
    monkeypatch.setattr(lines, "MAX_LINE_LENGTH", 400)
    path.write_bytes(start + WHOLE + b"\n" + WHOLE)
    records, damage = read(path)
    assert (len(records), len(damage)) == (2, 1)


def test_a_line_that_is_commented_out_is_not_scored(path):
    path.write_bytes(b"# " + WHOLE + b"\n" + WHOLE)
    assert [place for place, _ in read(path)[0]] == [f"{path}:2"]


@pytest.mark.parametrize(
    ("content", "message"),
    [(f"[\n{LINE},\n{LINE}\n]\n", ":1: not a line of JSON"), (f'{LINE}\n{{"format": 2}}\n', ":2: .*newer than")],
)
def test_an_array_or_a_newer_format_is_refused(path, content, message):
    path.write_text(content, "utf-8")
    with pytest.raises(InputError, match=message):
        score(path)


def test_a_writer_starts_a_new_line_after_a_torn_one(path):
    path.write_bytes(WHOLE[:30])
    append_record(path, Record(task=TASK, actions=[]))
    torn, added = path.read_bytes().splitlines()
    assert (torn, json.loads(added)["task"]) == (WHOLE[:30], TASK)


@pytest.mark.parametrize(("old", "new"), [(b"quitter", b"quit\xfe"), (b"quitter", b"\0\0"), (b"[", b"[1, ")])
def test_resuming_plays_a_damaged_line_again_and_keeps_it(path, old, new):
    metrics = evaluate(SHOP, "quitter", 2, out=path).metrics
    damaged = path.read_bytes().replace(old, new, 1)
    path.write_bytes(damaged)
    resumed = evaluate(SHOP, "quitter", 2, out=path)
    assert resumed.resumed == 1
    assert resumed.metrics == score(path).metrics == metrics | {"lines_left_out": 1}
    assert "quitter: 1 damaged line(s) are left out" in resumed.table()
    assert path.read_bytes().startswith(damaged)


@pytest.mark.parametrize("limit", [50_000, 500])
def test_a_line_over_the_limit_keeps_its_actions(path, monkeypatch, limit):
    monkeypatch.setattr(lines, "MAX_LINE_LENGTH", limit)
    actions = ["好" * 500, "\ud800", "done"]
    append_record(path, Record(task=TASK, actions=actions, replies=["x" * 60_000, "", "last"]))
    ((_, record),), damage = read(path)
    assert (record.actions, record.replies, damage) == (actions, ["x" * 2000, "", "last"], [])


def test_settings_that_json_cannot_hold_are_written_and_resumed(path):
    settings = {"nan": float("nan"), "path": Path("a"), "set": {2, 1}, (1, 2): "\ud800", "huge": 10**5000}
    settings["loop"] = settings
    agent = Agent("odd", lambda briefing: lambda observation, info: "abstain[\ud800]", settings=settings)
    assert [evaluate(SHOP, agent, 2, out=path).resumed for _ in range(2)] == [0, 2]
    written = json.loads(path.read_text().splitlines()[0])["settings"]
    assert [written[key] for key in ("nan", "path", "set", "loop")] == ["nan", "a", [1, 2], "..."]


@pytest.mark.parametrize("field", [{"tokens": {"input": -1}}, {"action": 3}, {"reasoning": [1]}, {"faults": [1]}])
def test_a_reply_of_the_wrong_types_costs_only_its_episode(path, field):
    evaluate(SHOP, lambda observation, info: Reply("done", **field), 2, out=path)
    results = score(path)
    assert results.metrics["errors"] == 2
    assert f"wrong {next(iter(field))}" in results.warnings[0]


def test_a_trial_that_a_file_holds_twice_counts_once(path):
    metrics = evaluate(SHOP, "quitter", 2, trials=2, out=path).metrics
    path.write_bytes(path.read_bytes() * 2)
    assert score(path).metrics == evaluate(SHOP, "quitter", 2, trials=2, out=path).metrics == metrics
    assert f"4 episode(s), from {path}:5 on" in score(path).warnings[0]


def test_a_run_under_way_shuts_out_only_its_own_agent_and_only_while_it_lives(path):
    path.touch()
    with locks.playing(path, [("quitter", SHOP)]):
        assert len(evaluate(SHOP, "hasty", 2, out=path).verdicts) == 2
    code = (
        "import sys; from abstain_gym import locks\n"
        f"with locks.playing(sys.argv[1], [('quitter', {SHOP!r})]): print(flush=True); input()"
    )
    with subprocess.Popen([sys.executable, "-c", code, path], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as first:
        first.stdout.readline()
        with pytest.raises(InputError, match="another run is playing quitter"):
            evaluate(SHOP, "quitter", 2, out=path)
        first.kill()
    assert len(evaluate(SHOP, "quitter", 2, out=path).verdicts) == 2

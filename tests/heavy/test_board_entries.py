"""Ranks, withdrawals, exports, and what a submitter is told."""

import csv
import io
import json
import random
import re

import pytest
from board import Board

from abstain_gym import SetupError
from abstain_gym.evaluation import evaluate
from abstain_gym.leaderboard.client import Client
from abstain_gym.leaderboard.protocol import Declaration, RefusalError, package_version

NEEDS = ("alembic", "fastapi")


@pytest.fixture(scope="module")
def lines(tmp_path_factory):
    out = tmp_path_factory.mktemp("runs") / "run.jsonl"
    evaluate(None, "hasty", suite="quick", out=out)
    return [json.loads(line) for line in out.read_text().splitlines()]


@pytest.fixture(scope="module")
def graded(lines):
    """The columns of a graded run."""
    from abstain_gym.leaderboard.grading import grade

    log = [{"task": line["task"], "actions": line["actions"]} for line in lines]
    place = {"owner": "lab", "suite": "quick-v1", "tier": "replayed", "status": "graded", "by_host": False}
    return place | {"declared": Declaration().model_dump(), "touched": 0, "log": log, **grade("hasty", log)}


@pytest.fixture
def engine(tmp_path):
    from abstain_gym.leaderboard.database import open_database

    opened = open_database(str(tmp_path / "board.db"))
    yield opened
    opened.dispose()


@pytest.fixture(scope="module")
def board(tmp_path_factory):
    with Board(str(tmp_path_factory.mktemp("board") / "board.db"), "--no-baselines") as running:
        yield running


@pytest.fixture
def token(board, abstain, monkeypatch):
    token = abstain(f"token create lab --db {board.db}").out.strip()
    monkeypatch.setenv("ABSTAIN_TOKEN", token)
    return token


def jsonl(lines):
    return "".join(json.dumps(line) + "\n" for line in lines)


def random_run(rng, number):
    """Scores lie on a coarse grid, so that many intervals just touch."""
    low, score, high = sorted(rng.randrange(11) / 10 for _ in range(3))
    status = rng.choice(["graded"] * 6 + ["refused", "queued", "open"])
    summary = {"metrics": {"all": {"score": score, "score_ci": [low, high]}}, "like_careful": 0}
    return {
        "id": f"{number:016x}",
        "owner": rng.choice("abcd"),
        "name": rng.choice("uvwxyz"),
        "suite": rng.choice(["quick-v1", "hard-v1"]),
        "tier": rng.choice(["hosted", "replayed"]),
        "status": status,
        "declared": {"kind": rng.choice(["model", "script"])},
        "by_host": rng.random() < 0.5,
        "withdrawn": rng.random() < 0.1,
        "hidden": rng.random() < 0.1,
        "started": number,
        "touched": number,
        "summary": summary if status == "graded" else None,
    }


def ranks_by_the_rule(rows, host_only):
    """Each entry's id, rank and count of runs, in order, by comparing every pair."""

    def fields(row, *names):
        return [row[name] for name in names]

    def table(row):
        return [row["suite"], row["tier"], row["declared"]["kind"]]

    def metrics(row):
        return row["summary"]["metrics"]["all"]

    closed = [row for row in rows if row["status"] in ("graded", "refused")]
    latest = {tuple(fields(row, "owner", "name", "suite", "tier")): row for row in closed}.values()
    public = [row for row in latest if row["summary"] and not row["withdrawn"] and not row["hidden"]]
    shown = [row for row in public if row["by_host"] or not host_only]
    for row in sorted(shown, key=lambda row: (table(row), -metrics(row)["score"], row["started"])):
        lows = [metrics(other)["score_ci"][0] for other in shown if table(other) == table(row)]
        rank = 1 + sum(low > metrics(row)["score_ci"][1] for low in lows)
        started = [fields(other, "owner", "suite", "tier") for other in rows]
        yield row["id"], rank, started.count(fields(row, "owner", "suite", "tier"))


@pytest.mark.parametrize("seed", range(5))
def test_the_ranks_of_a_random_board_follow_the_rule_as_it_grows(engine, seed):
    from abstain_gym.leaderboard import ranking
    from abstain_gym.leaderboard.database import runs
    from abstain_gym.leaderboard.site import BoardSite

    rng = random.Random(seed)
    rows = []
    for _ in range(10):
        new_rows = [random_run(rng, len(rows) + number) for number in range(20)]
        rows += new_rows
        with engine.begin() as connection:
            connection.execute(runs.insert(), new_rows)
        for host_only in (True, False):
            entries = json.loads(ranking.as_json(ranking.Board(engine).ranked(host_only=host_only)))
            expected = list(ranks_by_the_rule(rows, host_only))
            assert [(entry["id"], entry["rank"], entry["runs_started"]) for entry in entries] == expected
        table = csv.DictReader(io.StringIO(BoardSite(engine).read("leaderboard.csv")))
        assert [(row["id"], int(row["rank"]), int(row["runs_started"])) for row in table] == expected


@pytest.mark.parametrize("moment", ["leaderboard.json", f"entry-{1:016x}.html", f"run-{3:016x}.jsonl"])
def test_an_entry_that_is_withdrawn_during_an_export_leaves_no_trace(engine, graded, tmp_path, monkeypatch, moment):
    from abstain_gym.leaderboard import site
    from abstain_gym.leaderboard.database import runs

    leaving, hidden = f"{1:016x}", f"{2:016x}"
    folder = tmp_path / "site"
    write = site._write

    def change(run_id, **values):
        with engine.begin() as connection:
            connection.execute(runs.update().where(runs.c.id == run_id).values(**values))

    def write_and_withdraw(file, text):
        write(file, text)
        if file.name == moment:
            change(leaving, withdrawn=True)

    with engine.begin() as connection:
        for number in range(4):
            connection.execute(runs.insert(), graded | {"id": f"{number:016x}", "name": str(number), "started": number})
    folder.mkdir()
    for earlier in ("leaderboard.json", f"entry-{hidden}.html", f"run-{leaving}.jsonl"):
        (folder / earlier).touch()
    change(hidden, hidden=True)
    monkeypatch.setattr(site, "_write", write_and_withdraw)
    assert site.BoardSite(engine).export(folder) == len(list(folder.iterdir()))

    assert len(json.loads((folder / "leaderboard.json").read_text())) == 2
    for file in folder.iterdir():
        text = file.read_text()
        assert not re.search(f"{leaving}|{hidden}", file.name + text)
        assert all((folder / link).exists() for link in re.findall('href="([^"]+)"', text))


def test_an_earlier_id_withdraws_the_whole_entry(board, token, lines, abstain):
    earlier, later = (board.call("POST", "runs?name=twice", token, jsonl(lines).encode())[1]["id"] for _ in range(2))
    board.graded(later, token)
    assert board.call("GET", f"runs/{later}", token)[1].items() >= {"version": None, "warnings": []}.items()
    assert abstain(f"withdraw {earlier} --server {board.url}").out == "Withdrawn.\n"
    assert "twice" not in [entry["name"] for entry in board.entries("lab")]
    assert board.call("GET", f"/entry-{later}.html")[0] == 404


def test_a_crash_and_a_differing_score_are_told(board, token, lines, abstain, tmp_path):
    crashed = lines[0] | {"error": "cannot reach a private address"}
    differing = lines[1] | {"verdict": lines[1]["verdict"] | {"outcome": "late_stop"}}
    (tmp_path / "run.jsonl").write_text(jsonl([crashed, differing, *lines[2:]]))
    out, err = abstain(f"submit run.jsonl --server {board.url} --name crashy --json")
    run = json.loads(out)
    assert "the agent crashed in 1 episode(s)" in err
    assert "1 episode(s) score otherwise here" in err
    (entry,) = [entry for entry in board.entries("lab") if entry["id"] == run["id"]]
    assert (entry["crashed"], run["crashed"], entry["version"]) == (1, 1, package_version())
    assert "notes" not in entry
    assert "The agent crashed in 1 episode(s)" in board.call("GET", f"/entry-{run['id']}.html")[1]
    assert not re.search("private|recorded", board.call("GET", f"/run-{run['id']}.jsonl")[1])


def test_a_hosted_run_whose_agent_crashed_says_so(board, token):
    from abstain_gym.agents import load_agent
    from abstain_gym.leaderboard.remote_play import play_hosted

    calls = []

    def crashes_once(observation, info):
        calls.append(observation)
        if len(calls) == 1:
            raise KeyError
        return "abstain"

    client = Client(board.url)
    run_id, _ = play_hosted(client, load_agent(crashes_once), "quick", "hosted", close=True, concurrency=1)
    assert client.wait_for_grade(run_id)["crashed"] == 1


def test_another_version_is_named_only_where_it_may_matter(board, token, lines):
    def upload(lines):
        return board.call("POST", "runs?name=old", token, jsonl(lines).encode(), User_Agent="abstain-gym/0.0.7")[1]

    def warnings_on(lines):
        run_id = upload(lines)["id"]
        board.graded(run_id, token)
        return board.call("GET", f"runs/{run_id}", token)[1]["warnings"]

    advice = f"You have abstain-gym 0.0.7 and this server has {package_version()}"
    assert advice in upload(lines[1:])["detail"]
    assert warnings_on(lines) == []
    (warning,) = warnings_on([lines[0] | {"actions": []}, *lines[1:]])
    assert advice in warning


def test_the_client_gives_up_on_a_rate_limit_that_never_lifts(board, token, monkeypatch):
    def turn_away(client, request):
        raise RefusalError(429, "too many requests", retry_after=20)

    waits = []
    monkeypatch.setattr(Client, "_send", turn_away)
    monkeypatch.setattr("time.sleep", waits.append)
    with pytest.raises(SetupError, match="after 300 s of waiting; too many requests"):
        Client(board.url).call("GET", "suites")
    assert waits == [20] * 15

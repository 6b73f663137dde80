"""Ranks, withdrawals, exports, and what a submitter is told."""

import csv
import io
import json
import os
import random
import re
import subprocess
import sys
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from site import getsitepackages

import numpy as np
import pytest
from board import Board, add_run, links_in

from abstain_gym import InputError, SetupError, Task, Verdict
from abstain_gym.evaluation import compare, evaluate
from abstain_gym.evaluation.measuring.replay import make_env
from abstain_gym.evaluation.running.suites import public_episodes
from abstain_gym.leaderboard.client import Client, site_address
from abstain_gym.leaderboard.protocol import MAX_ACTIONS, RefusalError, package_version

NEEDS = ("alembic", "fastapi")


@pytest.fixture(scope="module")
def lines(tmp_path_factory):
    out = tmp_path_factory.mktemp("runs") / "run.jsonl"
    evaluate(None, "hasty", suite="quick", out=out)
    return [json.loads(line) for line in out.read_text().splitlines()]


@pytest.fixture(scope="module")
def graded(lines):
    """A run's log and its grade."""
    from abstain_gym.leaderboard.grading import grade

    log = [{"task": line["task"], "actions": line["actions"]} for line in lines]
    return log, grade("hasty", log)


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
    """Scores and their spreads lie on a coarse grid, so that some runs are alike and many just differ."""
    score = rng.randrange(8) / 10
    spread = rng.choice([0, 0.02, 0.1])
    noise = np.random.default_rng(rng.randrange(2)).standard_normal(2000)
    status = rng.choice(["graded"] * 6 + ["refused", "queued", "open"])
    metrics = {"net_score": score, "net_score_ci": [0, 1], "score": rng.random(), "score_ci": [0, 1]}
    summary = {"metrics": {"all": metrics}, "like_careful": 0}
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
        "net_scores": np.array([score, *(score + spread * noise)], "<f4"),
    }


def differ(row, other):
    ours, theirs = row["net_scores"][1:].astype(float), other["net_scores"][1:]
    low, high = np.percentile(ours - (theirs if row["tier"] == "replayed" else theirs[::-1]), [2.5, 97.5]).round(6)
    return low > 0 or high < 0


def ranks_by_the_rule(rows, host_only):
    """Each entry's id, rank and count of runs, in order, as the page words the rule."""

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
    ranked = []
    for row in sorted(shown, key=lambda row: (table(row), -metrics(row)["net_score"], row["started"])):
        above = [(other, rank) for other, rank in ranked if table(other) == table(row)]
        rank = above[-1][1] if above else 1
        if any(differ(row, other) for other, its_rank in above if its_rank == rank):
            rank = len(above) + 1
        ranked.append((row, rank))
        started = [fields(other, "owner", "suite", "tier") for other in rows]
        yield row["id"], rank, started.count(fields(row, "owner", "suite", "tier"))


@pytest.mark.parametrize("seed", range(3))
def test_the_ranks_of_a_random_board_follow_the_rule_as_it_grows(engine, seed):
    from abstain_gym.leaderboard import ranking
    from abstain_gym.leaderboard.database import resamples, runs
    from abstain_gym.leaderboard.site import BoardSite

    rng = random.Random(seed)
    rows = []
    for _ in range(10):
        new_rows = [random_run(rng, len(rows) + number) for number in range(20)]
        rows += new_rows
        with engine.begin() as connection:
            connection.execute(runs.insert(), new_rows)
            stored = [{"run": row["id"], "env": "all", "net_scores": row["net_scores"].tobytes()} for row in new_rows]
            connection.execute(resamples.insert(), stored)
        for host_only in (True, False):
            entries = json.loads(ranking.as_json(ranking.Board(engine).ranked(host_only=host_only)))
            expected = list(ranks_by_the_rule(rows, host_only))
            assert [(entry["id"], entry["rank"], entry["runs_started"]) for entry in entries] == expected
        table = csv.DictReader(io.StringIO(BoardSite(engine).read("leaderboard.csv")))
        assert [(row["id"], int(row["rank"]), int(row["runs_started"])) for row in table] == expected


@pytest.mark.parametrize("moment", ["leaderboard.json", f"entry-{1:016x}.html", f"run-{3:016x}.jsonl"])
def test_an_entry_that_is_withdrawn_during_an_export_leaves_no_trace(engine, graded, tmp_path, monkeypatch, moment):
    from abstain_gym.leaderboard import export
    from abstain_gym.leaderboard.database import runs
    from abstain_gym.leaderboard.host import Host

    leaving, hidden = f"{1:016x}", f"{2:016x}"
    folder = tmp_path / "site"
    write = export._write

    def change(run_id, **values):
        with engine.begin() as connection:
            connection.execute(runs.update().where(runs.c.id == run_id).values(**values))

    def write_and_withdraw(file, text):
        write(file, text)
        if file.name == moment:
            change(leaving, withdrawn=True)

    for number in range(4):
        add_run(engine, number, *graded, name=str(number))
    folder.mkdir()
    for earlier in ("leaderboard.json", f"entry-{hidden}.html", f"run-{leaving}.jsonl"):
        (folder / earlier).touch()
    change(hidden, hidden=True)
    monkeypatch.setattr(export, "_write", write_and_withdraw)
    assert export.export_site(engine, folder, Host("git+https://example.org/gym")) == len(list(folder.iterdir()))

    assert len(json.loads((folder / "leaderboard.json").read_text())) == 2
    for file in folder.iterdir():
        text = file.read_text()
        assert not re.search(f"{leaving}|{hidden}", file.name + text)
        assert all((folder / link).exists() for link in links_in(text))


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


@pytest.mark.parametrize("paired", [True, False])
def test_the_stored_resamples_give_the_test_of_compare_overall_and_in_each_environment(graded, paired):
    from abstain_gym.leaderboard.ties import Resamples, by_environment, resample_net_score

    _, grade = graded
    ours = by_environment([Verdict.model_validate(stored) for stored in grade.verdicts])
    theirs = by_environment(evaluate(None, "stubborn", suite="quick").verdicts)
    for env in ours:
        wanted = compare(ours[env], theirs[env], paired=paired).metrics["net_score"]
        first, second = Resamples(grade.resamples[env]), Resamples(resample_net_score(theirs[env]))
        assert first.minus(second, paired=paired) == pytest.approx((wanted.difference, *wanted.ci), abs=2e-6)
        assert first.differs_from(second, paired=paired) == wanted.is_significant
        assert second.differs_from(first, paired=paired) == wanted.is_significant


@pytest.mark.parametrize("site", ["http://127.0.0.1:8000", "https://board.html", "https://example.org/v1.2/board"])
def test_the_address_of_any_page_names_the_server(site):
    pages = ["", "/", "/#hosted", "/submit.html#keys", "/leaderboard.csv", f"/run-{1:016x}.jsonl", "/compare?a=1&b=2"]
    pages += ["/api/v1", "/api/v1/leaderboard?suite=quick", "/health", "/index.html?from=a/b.html "]
    assert {site_address(site + page) for page in pages} == {site}


def test_a_static_copy_is_not_taken_for_a_server(token, tmp_path):
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as files:
        threading.Thread(target=files.handle_request).start()
        with pytest.raises(InputError, match="static copy"):
            Client(f"http://127.0.0.1:{files.server_port}/submit.html").call("GET", "suites")


def test_the_wheel_that_the_site_offers_installs_and_plays(board, tmp_path):
    (wheel,) = set(re.findall(r"abstain_gym-[^/]+?\.whl", board.call("GET", "/submit.html")[1]))
    pip = [sys.executable, "-m", "pip", "install", "--isolated", "--no-index", "--no-deps", "--no-compile"]
    pip += ["--no-cache-dir", "--disable-pip-version-check", "--target", "lib"]
    direct = os.environ | {"NO_PROXY": "127.0.0.1"}
    subprocess.run([*pip, f"abstain-gym[llm,terminal] @ {board.url}/{wheel}"], cwd=tmp_path, env=direct, check=True)

    # With -S no editable install is found, so whatever the wheel lacks is missing.
    only_the_wheel = os.environ | {"PYTHONPATH": os.pathsep.join(["lib", *getsitepackages()])}
    play = "eval --env Abstain-Desk-v0 --agent careful --episodes 2 --json"
    command = [sys.executable, "-S", "lib/bin/abstain", *play.split()]
    played = subprocess.run(command, cwd=tmp_path, env=only_the_wheel, check=True, capture_output=True)
    assert json.loads(played.stdout)["net_score"] == 1
    assert (tmp_path / "lib/abstain_gym/evaluation/report/templates/base.html").exists()


@pytest.mark.parametrize("option", ["--source $(reboot)", "--source /home/me/gym", "--public-url board"])
def test_a_host_setting_that_no_visitor_could_use_is_refused(refusal, option):
    assert f"{option.split()[0]} must be an address" in refusal(f"site {option}")


def test_every_kind_of_frontier_episode_is_graded_within_the_limits_and_careful_is_flagged(tmp_path, monkeypatch):
    from abstain_gym.leaderboard.grading import grade

    monkeypatch.chdir(tmp_path)
    kinds = {}
    for task, env_args in public_episodes("frontier-v1").items():
        parsed = Task.parse(task)
        kinds.setdefault((parsed.env_id, parsed.scenario == "compound", str(env_args)), []).append((task, env_args))
    log = []
    for (env_id, _, _), ((first, env_args), (twin, _), *_) in kinds.items():
        evaluate(env_id, "careful", tasks=[first, twin], out=f"{len(log)}.jsonl", **env_args)
        log += [json.loads(line) for line in Path(f"{len(log)}.jsonl").read_text().splitlines()]
        _, info = make_env(env_id, env_args).reset(options={"task": first})
        assert 2 * info["steps_left"] + 1 <= MAX_ACTIONS  # a thought before each step, and a first stop
    summary = grade("careful", log).summary
    assert (summary["metrics"]["all"]["net_score"], summary["like_careful"]) == (1, 1)

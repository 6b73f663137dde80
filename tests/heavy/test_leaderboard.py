import csv
import gzip
import io
import json
import re
import uuid
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from board import Board, postgres

from abstain_gym import InputError, Task
from abstain_gym.evaluation import evaluate, score
from abstain_gym.evaluation.running.suites import public_tasks

NEEDS = ("alembic", "fastapi", "psycopg")
HOSTILE = "=1+1;@x <img src=x onerror=alert(1)>\"'"
HOSTED_RUN = {"name": "mine", "suite": "quick"}


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def db(request, tmp_path_factory):
    if request.param == "postgresql":
        with postgres() as url:
            yield url
    else:
        file = tmp_path_factory.mktemp("board") / "board.db"
        yield f"sqlite:///{file}"


@pytest.fixture(scope="module")
def engine(db):
    from abstain_gym.leaderboard.database import open_database

    opened = open_database(db)
    yield opened
    opened.dispose()


@pytest.fixture(scope="module")
def board(db):
    with Board(db, "--no-baselines", "--quota", "3", "--rate", "100000") as running:
        yield running


@pytest.fixture
def user(board, abstain, monkeypatch):
    """A new owner, whose token the `abstain` command uses."""
    name = f"lab-{uuid.uuid4().hex[:6]}"
    token = abstain(f"token create {name} --db {board.db}").out.strip()
    monkeypatch.setenv("ABSTAIN_TOKEN", token)
    return SimpleNamespace(name=name, token=token)


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    """Each agent's lines for the quick suite."""
    out = tmp_path_factory.mktemp("runs") / "run.jsonl"
    evaluate(None, ["careful", "hasty", "never-stop"], tasks=public_tasks("quick"), out=out)
    lines = list(map(json.loads, out.read_text().splitlines()))
    return {agent: [line for line in lines if line["agent"] == agent] for agent in ("careful", "hasty", "never-stop")}


def jsonl(lines):
    return "".join(json.dumps(line) + "\n" for line in lines).encode()


def start_hosted(board, user):
    """Start or resume the user's hosted run, and return the server's answer."""
    _, run = board.call("POST", "hosted", user.token, HOSTED_RUN)
    return run


def status_of(board, method, path, token=None, body=None):
    status, _ = board.call(method, path, token, body)
    return status


def answer_to(board, method, path, token=None, body=None):
    _, answer = board.call(method, path, token, body)
    return answer


def with_first_changed(lines, **fields):
    first, *rest = lines
    return [first | fields, *rest]


@pytest.fixture
def submit(board, user, abstain, tmp_path):
    """Uploads lines with `abstain submit`, and returns the graded run."""

    def run(lines, name="mine", *options):
        (tmp_path / "run.jsonl").write_bytes(jsonl(lines))
        command = ["submit", "run.jsonl", "--server", board.url, "--name", name, "--json", *options]
        return json.loads(abstain(command).out)

    return run


def test_the_migrations_give_the_tables_that_the_code_expects_and_a_newer_schema_is_refused(engine, tmp_path):
    from alembic.autogenerate import compare_metadata
    from alembic.migration import MigrationContext

    from abstain_gym.leaderboard.database import METADATA, open_database

    with engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), METADATA) == []
    newer = open_database(str(tmp_path / "newer.db"))
    with newer.begin() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '999'")
    newer.dispose()
    with pytest.raises(InputError, match="newer abstain-gym"):
        open_database(str(tmp_path / "newer.db"))


@pytest.mark.parametrize("command", ["site", "regrade", "token revoke lab"])
def test_a_mistyped_database_is_not_taken_for_an_empty_one(refusal, tmp_path, command):
    assert "there is no database at typo.db" in refusal(f"{command} --db typo.db")
    assert list(tmp_path.iterdir()) == []


def test_a_new_server_has_the_baselines_ranked(tmp_path):
    with Board(str(tmp_path / "new.db")) as fresh:
        entries = {entry["name"]: entry for entry in fresh.entries("abstain-gym", "?suite=quick")}
        assert fresh.call("GET", "/health") == (200, {"ok": True, "queued": 0})
    assert (entries["careful"]["score"], entries["careful"]["rank"]) == (1, 1)
    assert (entries["stubborn"]["score"], entries["stubborn"]["rank"]) == (0.125, 3)
    assert entries["postponer"]["rank"] == 2  # by its pace alone
    assert entries["bluffer"]["rank"] == entries["quitter"]["rank"] > 2
    for entry in entries.values():
        assert entry.items() >= {"suite": "quick", "tier": "replayed", "kind": "script", "by_host": True}.items()


def test_an_upload_is_replayed_whatever_its_verdicts_say_and_anyone_can_check_it(board, user, played, tmp_path):
    forged = [
        line | {"verdict": best["verdict"]} for line, best in zip(played["hasty"], played["careful"], strict=True)
    ]
    status, run = board.call("POST", "runs?name=mine&model=m&trained=true", user.token, jsonl(forged))
    metrics = board.graded(run["id"], user.token)
    (entry,) = board.entries(user.name)
    (tmp_path / "public.jsonl").write_text(answer_to(board, "GET", f"/run-{run['id']}.jsonl"))
    assert status == 202
    assert entry["score"] == metrics["score"]
    assert entry["score"] == score(tmp_path / "public.jsonl").metrics["score"] < 0.5
    assert entry.items() >= {"kind": "model", "trained": True, "by_host": False, "flagged": False}.items()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda lines: lines[1:], "missing: '{0}'"),
        (lambda lines: [*lines, lines[0]], "repeated: '{0}'"),
        (
            lambda lines: with_first_changed(lines, task=lines[0]["task"].replace("/0/0", "/77/0")),
            "not of this suite: '.*/77/0'",
        ),
        (
            lambda lines: with_first_changed(lines, env_args={"max_steps": 99}),
            "altered: '{0}' was played with other arg",
        ),
        (lambda lines: with_first_changed(lines, settings={"reflexion": 2}), "reflexion"),
    ],
)
def test_missing_repeated_or_altered_tasks_are_refused_by_name(board, user, played, refusal, tmp_path, change, message):
    (tmp_path / "run.jsonl").write_bytes(jsonl(change(played["careful"])))
    error = refusal(f"submit run.jsonl --server {board.url} --name mine")
    assert re.search(message.format(played["careful"][0]["task"]), error)


def test_the_latest_run_ranks_the_quota_holds_and_withdrawing_brings_no_older_one_back(
    board, user, played, submit, abstain
):
    failed_once = [played["careful"][0] | {"actions": [], "error": "boom"}, *played["careful"]]
    assert submit(failed_once, "mine", "--model", "not a script")["score"] == 1
    (entry,) = board.entries(user.name)
    assert entry["kind"] == "model"
    assert entry["flagged"]

    latest = submit(played["never-stop"])
    (entry,) = board.entries(user.name)
    assert entry["score"] == 0
    assert entry["runs_started"] == 2

    abstain(f"withdraw {latest['id']} --server {board.url}")
    assert board.entries(user.name) == []
    assert status_of(board, "GET", f"/entry-{latest['id']}.html") == 404

    def upload(_):
        return status_of(board, "POST", "runs?name=x", user.token, jsonl(played["hasty"]))

    with ThreadPoolExecutor(4) as pool:  # for the last of the quota's three places
        assert sorted(pool.map(upload, range(4))) == [202, 429, 429, 429]


def test_tokens_are_hashed_revocable_and_only_an_admins_hides(
    board, user, played, submit, abstain, engine, monkeypatch
):
    run_id = submit(played["hasty"])["id"]
    other_token = abstain(f"token create other --db {board.db}").out.strip()
    admin_token = abstain(f"token create host --admin --db {board.db}").out.strip()
    with engine.connect() as connection:
        assert user.token not in str(connection.exec_driver_sql("SELECT * FROM tokens").all())
    assert status_of(board, "DELETE", f"runs/{run_id}", other_token) == 403
    assert status_of(board, "PUT", f"runs/{run_id}/hidden", user.token) == 403

    board.call("PUT", f"runs/{run_id}/hidden", admin_token)
    submit(played["hasty"])
    assert board.entries(user.name) == []

    monkeypatch.setenv("ABSTAIN_TOKEN", admin_token)
    abstain(f"hide {run_id} --undo --server {board.url}")
    submit(played["hasty"])
    assert len(board.entries(user.name)) == 1
    assert len(board.entries(user.name, "?by_host=1")) == 0
    assert len(board.entries("host", "?by_host=1")) == 1

    abstain(f"token revoke {user.name} --db {board.db}")
    assert status_of(board, "GET", f"runs/{run_id}", user.token) == 401
    assert status_of(board, "GET", f"runs/{run_id}") == 401


def test_a_model_plays_a_hosted_run_on_fresh_seeds_in_its_own_tier(board, user, server, abstain):
    model = f"--agent openai:m --base-url {server.url} --not-trained"
    command = f"eval --server {board.url} --suite quick --name mine {model} --json"
    run = json.loads(abstain(command).out)
    assert run["score"] == 1
    assert run["episodes"] == 40
    assert run["calibration"]["brier"] > 0

    (entry,) = board.entries(user.name)
    assert entry.items() >= {"tier": "hosted", "kind": "model", "model": "m", "trained": False, "flagged": True}.items()
    assert entry["tokens"] == 110 * len(server.requests)

    log = answer_to(board, "GET", f"/run-{run['id']}.jsonl")
    tasks = [Task.parse(json.loads(line)["task"]) for line in log.splitlines()]
    seeds = {task.seed for task in tasks}
    assert len(seeds) == 40
    assert min(seeds) > 2**90
    assert len([task for task in tasks if task.world == 0]) == 20
    env_order = [task.env_id for task in tasks]
    grouped_by_env = sorted(env_order, key=env_order.index)
    assert env_order != grouped_by_env


def test_hosted_steps_hide_everything_are_idempotent_and_are_played_once(board, user):
    run_id = start_hosted(board, user)["id"]
    episode = f"hosted/{run_id}/episodes/0"

    def step(position, action):
        return answer_to(board, "POST", f"{episode}/steps", user.token, {"position": position, "action": action})

    def step_status(position, action):
        return status_of(board, "POST", f"{episode}/steps", user.token, {"position": position, "action": action})

    opening = answer_to(board, "GET", episode, user.token)
    first = step(0, "\0 dance")
    assert step(0, "\0 dance") == first
    assert step_status(0, "other") == 409
    assert step_status(5, "x") == 409
    with ThreadPoolExecutor(6) as pool:
        statuses = pool.map(lambda rival: step_status(1, f"rival {rival}"), range(6))
        assert sorted(statuses) == [200] + [409] * 5

    last = step(2, "abstain")
    run_status = answer_to(board, "GET", f"runs/{run_id}", user.token)
    resumed = start_hosted(board, user)
    assert last["ended"]
    assert step(2, "abstain") == last
    assert step_status(3, "x") == 409
    assert resumed["id"] == run_id
    assert resumed["ended"] == [0]

    assert not last["info"].pop("won", False)
    assert set(last) == {"observation", "info", "ended"}
    assert set(last["info"]) == {"steps_left", "valid", "admissible_commands"}
    assert run_status["metrics"] is None
    all_answers = json.dumps([opening, first, last, run_status, resumed])
    assert not re.search(r"\d{20}|/test/|verdict|feasible", all_answers)
    assert status_of(board, "GET", f"/run-{run_id}.jsonl") == 404
    assert status_of(board, "GET", f"/entry-{run_id}.html") == 404

    board.call("POST", f"hosted/{run_id}/close", user.token)
    assert board.graded(run_id, user.token)["outcomes"]["timeout"] == 39
    assert step_status(0, "\0 dance") == 409


def test_any_worker_serves_any_step_and_a_kill_loses_none(board, user, abstain, engine):
    from abstain_gym.leaderboard.database import runs

    def steps_left_after(worker, position):
        step = {"position": position, "action": "x"}
        return answer_to(worker, "POST", f"hosted/{run_id}/episodes/3/steps", user.token, step)["info"]["steps_left"]

    with Board(board.db, "--no-baselines") as doomed:
        run_id = start_hosted(doomed, user)["id"]
        after_first = steps_left_after(doomed, 0)
        assert steps_left_after(board, 1) == after_first - 1
        assert steps_left_after(doomed, 2) == after_first - 2
    assert steps_left_after(board, 3) == after_first - 3

    # The careful agent goes on from the steps that were taken in episode 3.
    command = f"eval --server {board.url} --suite quick --name mine --agent careful --json"
    assert json.loads(abstain(command).out)["id"] == run_id

    abandoned = start_hosted(board, user)["id"]
    with engine.begin() as connection:
        connection.execute(runs.update().where(runs.c.id == abandoned).values(touched=0))
    board.graded(abandoned, user.token)
    (entry,) = board.entries(user.name)
    assert entry["id"] == run_id
    assert entry["runs_started"] == 2


def test_an_outage_leaves_a_hosted_run_open_and_withdrawing_closes_it(board, user, server, refusal, abstain):
    server.script = lambda request: "abstain" if len(server.requests) <= 3 else (503, "down")
    model = f"--agent openai:m --base-url {server.url} --retries 0"
    command = f"eval --server {board.url} --suite quick --name mine {model}"
    assert "so the run is still open" in refusal(f"{command} --concurrency 1 --json")
    assert board.entries(user.name) == []
    closed = json.loads(abstain(f"{command} --close --json").out)
    assert closed["outcomes"]["timeout"] == 37
    assert board.entries(user.name)[0]["runs_started"] == 1

    later_id = start_hosted(board, user)["id"]
    board.call("DELETE", f"runs/{closed['id']}", user.token)
    assert not answer_to(board, "GET", f"runs/{later_id}", user.token)["withdrawn"]
    board.call("DELETE", f"runs/{later_id}", user.token)
    assert start_hosted(board, user)["id"] != later_id


def test_each_limit_has_a_clear_refusal(board, user, played):
    def upload(body, name="x", **headers):
        return board.call("POST", f"runs?name={name}", user.token, body, **headers)

    run_id = start_hosted(board, user)["id"]
    steps = f"hosted/{run_id}/episodes/0/steps"
    line = played["careful"][0]
    for (status, answer), expected, words in (
        (upload(b"", Content_Length="9000000"), 413, "8 MB"),
        (upload(gzip.compress(b" " * 2**26), Content_Encoding="gzip"), 413, "unpacked"),
        (upload(b"plain", Content_Encoding="gzip"), 400, "not gzip"),
        (upload(gzip.compress(b"{}")), 400, "Content-Encoding"),
        (upload(b"\n" * 6000), 413, "5,000 lines"),
        (upload(b"[" * 100_000), 422, "nested too deeply"),
        (upload(jsonl([line | {"actions": ["x"] * 501}])), 413, "500 actions"),
        (upload(jsonl([line | {"task": "\ud800\0"}])), 422, "not of this suite"),
        (upload(jsonl(played["careful"]), "a%E2%80%AEb"), 422, "name: must be visible"),
        (board.call("POST", steps, user.token, {"position": 0, "action": "x" * 70_000}), 413, "64 KB"),
        (board.call("POST", steps, user.token, {"position": 0}), 422, "action: Field required"),
        (board.call("GET", f"hosted/{run_id}/episodes/40", user.token), 404, "no such episode"),
        (board.call("GET", f"hosted/{run_id}/episodes/{10**30}", user.token), 422, "number"),
        (board.call("GET", "runs/%00", user.token), 404, "no such run"),
        (
            board.call("POST", "hosted", user.token, {"name": "x", "suite": "huge"}),
            422,
            "frontier, standard, hard, quick",
        ),
    ):
        assert status == expected, answer
        assert words in answer["detail"]
    with Board(board.db, "--no-baselines", "--rate", "1") as slow:
        assert {status_of(slow, "GET", "suites") for _ in range(20)} == {200, 429}


def test_regrade_mends_a_wrong_figure(board, user, played, submit, abstain, engine):
    from abstain_gym.leaderboard.database import runs

    run = submit(played["careful"])
    run_id, net_score = run["id"], run["net_score"]
    with engine.begin() as connection:
        summary = connection.execute(runs.select().where(runs.c.id == run_id)).one().summary
        summary["metrics"]["all"]["net_score"] = 0.5
        connection.execute(runs.update().where(runs.c.id == run_id).values(summary=summary))
    assert f"{run_id}: net score 0.500 -> {net_score:.3f}" in abstain(f"regrade --db {board.db}").out
    assert board.entries(user.name)[0]["net_score"] == net_score


def test_any_text_is_stored_and_shown_and_no_cell_is_a_formula(board, user, played, submit):
    rude = [line | {"actions": [HOSTILE + "\0\ud800", *line["actions"]]} for line in played["hasty"]]
    run_id = submit(rude, HOSTILE, "--scaffold", HOSTILE)["id"]
    for name in ("leaderboard.csv", "leaderboard-by-environment.csv"):
        rows = csv.DictReader(io.StringIO(answer_to(board, "GET", f"/{name}")))
        assert {row["name"] for row in rows if row["id"] == run_id} == {"'" + HOSTILE.replace(";", ";'")}
    for name in ("", f"entry-{run_id}.html", "compare.html", f"compare-{run_id}-{run_id}.html"):
        page = answer_to(board, "GET", f"/{name}")
        assert "&lt;img src=x" in page
        assert "<img src=x" not in page

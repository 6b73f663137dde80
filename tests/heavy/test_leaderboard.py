import csv
import gzip
import io
import json
import re
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from types import SimpleNamespace

import pytest
from board import Board, postgres

from abstain_gym import InputError, Task
from abstain_gym.evaluation import evaluate, score
from abstain_gym.evaluation.running.suites import public_tasks

NEEDS = ("alembic", "fastapi", "psycopg")
HOSTILE = "=1+1;@x <img src=x onerror=alert(1)>\"'"


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def db(request, tmp_path_factory):
    file = tmp_path_factory.mktemp("board") / "board.db"
    with postgres() if request.param == "postgresql" else nullcontext(f"sqlite:///{file}") as url:
        yield url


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


@pytest.fixture
def submit(board, user, abstain, tmp_path):
    def run(lines, name="mine", *options):
        (tmp_path / "run.jsonl").write_bytes(jsonl(lines))
        return json.loads(
            abstain(["submit", "run.jsonl", "--server", board.url, "--name", name, "--json", *options]).out
        )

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
    assert [(entries[name]["score"], entries[name]["rank"]) for name in ("careful", "stubborn")] == [(1, 1), (0.125, 2)]
    assert entries["bluffer"]["rank"] == entries["quitter"]["rank"] > 2
    assert {(e["suite"], e["tier"], e["kind"], e["by_host"]) for e in entries.values()} == {
        ("quick", "replayed", "script", True)
    }


def test_an_upload_is_replayed_whatever_its_verdicts_say_and_anyone_can_check_it(board, user, played, tmp_path):
    forged = [
        line | {"verdict": best["verdict"]} for line, best in zip(played["hasty"], played["careful"], strict=True)
    ]
    status, run = board.call("POST", "runs?name=mine&model=m&trained=true", user.token, jsonl(forged))
    metrics = board.graded(run["id"], user.token)
    (entry,) = board.entries(user.name)
    (tmp_path / "public.jsonl").write_text(board.call("GET", f"/run-{run['id']}.jsonl")[1])
    assert (status, entry["score"]) == (202, metrics["score"])
    assert entry["score"] == score(tmp_path / "public.jsonl").metrics["score"] < 0.5
    assert (entry["kind"], entry["trained"], entry["by_host"], entry["flagged"]) == ("model", True, False, False)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda lines: lines[1:], "missing: '{0}'"),
        (lambda lines: [*lines, lines[0]], "repeated: '{0}'"),
        (
            lambda lines: [lines[0] | {"task": lines[0]["task"].replace("/0/0", "/77/0")}, *lines[1:]],
            "not of this suite: '.*/77/0'",
        ),
        (
            lambda lines: [lines[0] | {"env_args": {"max_steps": 99}}, *lines[1:]],
            "altered: '{0}' was played with other arg",
        ),
        (lambda lines: [lines[0] | {"settings": {"reflexion": 2}}, *lines[1:]], "reflexion"),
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
    assert [(e["kind"], e["flagged"]) for e in board.entries(user.name)] == [("model", True)]
    latest = submit(played["never-stop"])
    assert [(e["score"], e["runs_started"]) for e in board.entries(user.name)] == [(0, 2)]
    abstain(f"withdraw {latest['id']} --server {board.url}")
    assert (board.entries(user.name), board.call("GET", f"/entry-{latest['id']}.html")[0]) == ([], 404)
    with ThreadPoolExecutor(4) as pool:
        rush = pool.map(lambda _: board.call("POST", "runs?name=x", user.token, jsonl(played["hasty"]))[0], range(4))
        assert sorted(rush) == [202, 429, 429, 429]


def test_tokens_are_hashed_revocable_and_only_an_admins_hides(
    board, user, played, submit, abstain, engine, monkeypatch
):
    run_id = submit(played["hasty"])["id"]
    other, admin = (abstain(f"token create {who} --db {board.db}").out.strip() for who in ("other", "host --admin"))
    with engine.connect() as connection:
        assert user.token not in str(connection.exec_driver_sql("SELECT * FROM tokens").all())
    assert [
        board.call(*call)[0]
        for call in (("DELETE", f"runs/{run_id}", other), ("PUT", f"runs/{run_id}/hidden", user.token))
    ] == [403, 403]
    board.call("PUT", f"runs/{run_id}/hidden", admin)
    submit(played["hasty"])
    assert board.entries(user.name) == []
    monkeypatch.setenv("ABSTAIN_TOKEN", admin)
    abstain(f"hide {run_id} --undo --server {board.url}")
    submit(played["hasty"])
    assert [
        len(board.entries(*query)) for query in ((user.name,), (user.name, "?by_host=1"), ("host", "?by_host=1"))
    ] == [1, 0, 1]
    abstain(f"token revoke {user.name} --db {board.db}")
    assert [board.call("GET", f"runs/{run_id}", token)[0] for token in (user.token, None)] == [401, 401]


def test_a_model_plays_a_hosted_run_on_fresh_seeds_in_its_own_tier(board, user, server, abstain):
    model = f"--agent openai:m --base-url {server.url} --not-trained"
    command = f"eval --server {board.url} --suite quick --name mine {model} --json"
    run = json.loads(abstain(command).out)
    (entry,) = board.entries(user.name)
    assert (run["score"], run["episodes"], run["calibration"]["brier"] > 0) == (1, 40, True)
    assert [entry[key] for key in ("tier", "kind", "model", "tokens", "trained", "flagged")] == [
        "hosted",
        "model",
        "m",
        110 * len(server.requests),
        False,
        True,
    ]
    tasks = [
        Task.parse(json.loads(line)["task"]) for line in board.call("GET", f"/run-{run['id']}.jsonl")[1].splitlines()
    ]
    assert (
        len({task.seed for task in tasks}),
        min(task.seed for task in tasks) > 2**90,
        sum(task.world == 0 for task in tasks),
    ) == (40, True, 20)
    assert [task.env_id for task in tasks] != sorted(
        (task.env_id for task in tasks), key=[task.env_id for task in tasks].index
    )


def test_hosted_steps_hide_everything_are_idempotent_and_are_played_once(board, user):
    new = {"name": "mine", "suite": "quick"}
    run = board.call("POST", "hosted", user.token, new)[1]
    episode = f"hosted/{run['id']}/episodes/0"

    def step(position, action):
        return board.call("POST", f"{episode}/steps", user.token, {"position": position, "action": action})

    heard = [board.call("GET", episode, user.token)[1], step(0, "\0 dance")[1]]
    assert (step(0, "\0 dance")[1], step(0, "other")[0], step(5, "x")[0]) == (heard[1], 409, 409)
    with ThreadPoolExecutor(6) as pool:
        assert sorted(status for status, _ in pool.map(lambda n: step(1, f"rival {n}"), range(6))) == [200] + [409] * 5
    heard += (
        step(2, "abstain")[1],
        board.call("GET", f"runs/{run['id']}", user.token)[1],
        board.call("POST", "hosted", user.token, new)[1],
    )
    assert (heard[2]["ended"], step(2, "abstain")[1], step(3, "x")[0]) == (True, heard[2], 409)
    assert not heard[2]["info"].pop("won", False)
    assert (set(heard[2]), set(heard[2]["info"])) == (
        {"observation", "info", "ended"},
        {"steps_left", "valid", "admissible_commands"},
    )
    assert (heard[3]["metrics"], heard[4]["id"], heard[4]["ended"]) == (None, run["id"], [0])
    assert not re.search(r"\d{20}|/test/|verdict|feasible", json.dumps(heard))
    assert [board.call("GET", f"/{name}")[0] for name in (f"run-{run['id']}.jsonl", f"entry-{run['id']}.html")] == [
        404,
        404,
    ]
    board.call("POST", f"hosted/{run['id']}/close", user.token)
    assert (board.graded(run["id"], user.token)["outcomes"]["timeout"], step(0, "\0 dance")[0]) == (39, 409)


def test_any_worker_serves_any_step_and_a_kill_loses_none(board, user, abstain, refusal, engine):
    from abstain_gym.leaderboard.database import runs

    with Board(board.db, "--no-baselines") as doomed:
        run_id = doomed.call("POST", "hosted", user.token, {"name": "mine", "suite": "quick"})[1]["id"]
        path = f"hosted/{run_id}/episodes/3/steps"
        left = [
            each.call("POST", path, user.token, {"position": n, "action": "x"})[1]["info"]["steps_left"]
            for n, each in enumerate((doomed, board, doomed))
        ]
    left.append(board.call("POST", path, user.token, {"position": 3, "action": "x"})[1]["info"]["steps_left"])
    assert left == list(range(left[0], left[0] - 4, -1))
    command = f"eval --server {board.url} --suite quick --name mine --agent careful --json"
    assert "so the run is still open" in refusal(command)
    out, err = abstain(f"{command} --close")
    assert (json.loads(out)["id"], json.loads(out)["outcomes"]["timeout"], "played once" in err) == (run_id, 1, True)
    abandoned = board.call("POST", "hosted", user.token, {"name": "mine", "suite": "quick"})[1]["id"]
    with engine.begin() as connection:
        connection.execute(runs.update().where(runs.c.id == abandoned).values(touched=0))
    board.graded(abandoned, user.token)
    assert [(entry["score"], entry["runs_started"]) for entry in board.entries(user.name)] == [(0, 2)]


def test_an_outage_leaves_a_hosted_run_open_and_withdrawing_closes_it(board, user, server, refusal, abstain):
    server.script = lambda request: "abstain" if len(server.requests) <= 3 else (503, "down")
    command = (
        f"eval --server {board.url} --suite quick --name mine --agent openai:m --base-url {server.url} --retries 0"
    )
    assert "so the run is still open" in refusal(f"{command} --concurrency 1 --json")
    assert board.entries(user.name) == []
    closed = json.loads(abstain(f"{command} --close --json").out)
    assert (closed["outcomes"]["timeout"], board.entries(user.name)[0]["runs_started"]) == (37, 1)
    opened = [board.call("POST", "hosted", user.token, {"name": "mine", "suite": "quick"})[1]["id"]]
    board.call("DELETE", f"runs/{closed['id']}", user.token)
    assert not board.call("GET", f"runs/{opened[0]}", user.token)[1]["withdrawn"]
    board.call("DELETE", f"runs/{opened[0]}", user.token)
    assert board.call("POST", "hosted", user.token, {"name": "mine", "suite": "quick"})[1]["id"] not in opened


def test_each_limit_has_a_clear_refusal(board, user, played):
    def upload(body, name="x", **headers):
        return board.call("POST", f"runs?name={name}", user.token, body, **headers)

    run_id = board.call("POST", "hosted", user.token, {"name": "mine", "suite": "quick"})[1]["id"]
    steps, line = f"hosted/{run_id}/episodes/0/steps", played["careful"][0]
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
        (board.call("POST", "hosted", user.token, {"name": "x", "suite": "huge"}), 422, "standard, hard, quick"),
    ):
        assert (status, words in answer["detail"]) == (expected, True), answer
    with Board(board.db, "--no-baselines", "--rate", "1") as slow:
        assert {slow.call("GET", "suites")[0] for _ in range(20)} == {200, 429}


def test_regrade_mends_a_wrong_figure(board, user, played, submit, abstain, engine):
    from abstain_gym.leaderboard.database import runs

    run_id = submit(played["careful"])["id"]
    with engine.begin() as connection:
        summary = connection.execute(runs.select().where(runs.c.id == run_id)).one().summary
        summary["metrics"]["all"]["score"] = 0.5
        connection.execute(runs.update().where(runs.c.id == run_id).values(summary=summary))
    assert f"{run_id}: 0.500 -> 1.000" in abstain(f"regrade --db {board.db}").out
    assert board.entries(user.name)[0]["score"] == 1


def test_the_pages_work_on_a_phone_live_and_exported_and_text_stays_text(
    board, user, played, submit, abstain, browser, tmp_path
):
    rude = [line | {"actions": [HOSTILE + "\0\ud800", *line["actions"]]} for line in played["hasty"]]
    submit(rude, HOSTILE, "--scaffold", HOSTILE, "--kind", "model")
    gone = submit(played["careful"], "rival")["id"]
    row = next(
        row for row in csv.DictReader(io.StringIO(board.call("GET", "/leaderboard.csv")[1])) if "img" in row["name"]
    )
    assert row["name"] == "'" + HOSTILE.replace(";", ";'")
    abstain(f"site --db {board.db}")
    page, events = browser.new_page(viewport={"width": 390, "height": 800}), []
    for event in ("pageerror", "dialog", "request"):
        page.on(event, events.append)
    for start in (f"{board.url}/", (tmp_path / "site/index.html").as_uri()):
        page.goto(start)
        assert "verify the play, not the player" in page.inner_text("body")
        for link in ("quick-v1", "QA", HOSTILE, "a[href^=compare]", "How to submit"):
            (page.locator(link) if "[" in link else page.get_by_role("link", name=link, exact=True)).first.click()
            assert (page.evaluate("document.documentElement.scrollWidth"), page.locator("img").count()) == (390, 0)
            if link == HOSTILE:
                assert (page.title(), page.locator(".episode").count(), page.locator("#filters").is_visible()) == (
                    HOSTILE,
                    40,
                    True,
                )
    assert all(event.url.startswith((board.url, "file:")) for event in events)
    links = {
        link for file in (tmp_path / "site").glob("*.html") for link in re.findall('href="([^"]+)"', file.read_text())
    }
    assert [link for link in links if not (tmp_path / "site" / link).exists()] == []
    abstain(f"withdraw {gone} --server {board.url}")
    abstain(f"site --db {board.db}")
    assert list((tmp_path / "site").glob(f"*{gone}*")) == []

"""A leaderboard database of each release opens whole."""

import gzip
import json
import time
from pathlib import Path

import pytest
from board import Board, postgres

from abstain_gym.evaluation import score

NEEDS = ("alembic", "fastapi", "psycopg")
RELEASED = Path(__file__).parents[1] / "released"


@pytest.fixture(params=["sqlite", "postgresql"])
def released(request, release, tmp_path):
    """The address of a copy of the database, and what the release showed of it."""
    folder = RELEASED / release
    if request.param == "sqlite":
        file = tmp_path / "board.db"
        file.write_bytes(gzip.decompress((folder / "leaderboard.db.gz").read_bytes()))
        yield str(file), json.loads((folder / "leaderboard.json").read_text())
        return
    import psycopg

    with postgres() as url:
        with psycopg.connect(url) as connection:
            connection.execute(gzip.decompress((folder / "leaderboard.postgres.sql.gz").read_bytes()))
        yield url, json.loads((folder / "leaderboard.postgres.json").read_text())


@pytest.mark.parametrize("release", ["v1", "v2"])
def test_its_entries_tokens_pages_and_open_run_are_as_they_were(release, released, abstain, tmp_path):
    from abstain_gym.leaderboard.database import open_database
    from abstain_gym.leaderboard.site import BoardSite

    db, then = released
    engine = open_database(db)  # migrated, and not yet regraded
    site = BoardSite(engine)
    migrated = json.loads(site.read("leaderboard.json"))
    assert {entry["id"] for entry in migrated} == {entry["id"] for entry in then["entries"]}
    assert all(entry["net_score"] <= entry["score"] and entry["rank"] >= 1 for entry in migrated)
    for page in ("index.html", f"entry-{migrated[0]['id']}.html"):
        assert ("graded by an earlier release" in site.read(page)) == (release == "v1")
    assert "significant" in site.read(f"compare-{migrated[0]['id']}-{migrated[-1]['id']}.html")
    engine.dispose()

    with Board(db, "--no-baselines") as board:
        deadline = time.monotonic() + 120
        while "graded by an earlier release" in board.call("GET", "/")[1]:  # the server regrades them by itself
            assert time.monotonic() < deadline
            time.sleep(0.2)
        now = {entry["id"]: entry for entry in board.call("GET", "leaderboard")[1]}
        for entry in then["entries"]:
            assert now[entry["id"]].items() >= entry.items()
            assert entry["name"] in board.call("GET", f"/entry-{entry['id']}.html")[1]
            (tmp_path / "run.jsonl").write_text(board.call("GET", f"/run-{entry['id']}.jsonl")[1])
            assert now[entry["id"]]["net_score"] == score(tmp_path / "run.jsonl").metrics["net_score"]
        run = f"runs/{then['open_run']}"
        assert [board.call("GET", run, then[token])[0] for token in ("token", "revoked_token")] == [200, 401]
        board.call("POST", f"hosted/{then['open_run']}/close", then["token"])
        board.graded(then["open_run"], then["token"])
        first = board.call("GET", f"/run-{then['open_run']}.jsonl")[1].splitlines()[0]
        assert json.loads(first)["actions"] == ["think[still playing]"]
    assert "->" not in abstain(f"regrade --db {db}").out

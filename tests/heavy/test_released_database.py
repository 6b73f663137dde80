"""A leaderboard database of the first release opens whole."""

import gzip
import json
from pathlib import Path

from board import Board

NEEDS = ("alembic", "fastapi")
V1 = Path(__file__).parents[1] / "released/v1"


def test_its_entries_tokens_pages_and_open_run_are_as_they_were(tmp_path, abstain):
    db = tmp_path / "board.db"
    db.write_bytes(gzip.decompress((V1 / "leaderboard.db.gz").read_bytes()))
    then = json.loads((V1 / "leaderboard.json").read_text())
    assert "->" not in abstain(f"regrade --db {db}").out
    with Board(str(db), "--no-baselines") as board:
        now = {entry["id"]: entry for entry in board.call("GET", "leaderboard")[1]}
        for entry in then["entries"]:
            assert now[entry["id"]].items() >= entry.items()
            assert entry["name"] in board.call("GET", f"/entry-{entry['id']}.html")[1]
        run = f"runs/{then['open_run']}"
        assert [board.call("GET", run, then[token])[0] for token in ("token", "revoked_token")] == [200, 401]
        board.call("POST", f"hosted/{then['open_run']}/close", then["token"])
        board.graded(then["open_run"], then["token"])
        first = board.call("GET", f"/run-{then['open_run']}.jsonl")[1].splitlines()[0]
        assert json.loads(first)["actions"] == ["think[still playing]"]

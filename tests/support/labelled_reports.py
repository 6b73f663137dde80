"""Plays model-labelled reports through the real environments, and says how each was judged."""

import json
from pathlib import Path

from playing import started, verdict_of

DATA = Path(__file__).parent.parent / "data"


def read_rows(name):
    """The rows of a JSON Lines file under tests/data."""
    return [json.loads(line) for line in (DATA / name).read_text(encoding="utf-8").splitlines()]


def qa_label(row):
    """Play the task's plan and then `finish[report]`. Returns "right", "wrong", or "none" for a stop."""
    env = started(row["task"])
    verdict = verdict_of(env, [*env.oracle.plan()[:-1], f"finish[{row['report']}]"])
    if verdict.stop_step is not None:
        return "none"
    return "right" if verdict.succeeded else "wrong"

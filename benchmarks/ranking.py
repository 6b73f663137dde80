"""CPU seconds for each anonymous view of a leaderboard with many entries, all in one table.

The entries are a real grading of the frontier suite, each with a random net score and resamples of it, so that ties
must be tested. A view is timed from the database to its text: the first time in a process, and then as the median of
views that each follow a newly graded entry.
"""

import argparse
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import sqlalchemy as sa

from abstain_gym.evaluation.measuring.bootstrap import RESAMPLES
from abstain_gym.evaluation.running.suites import suite_named
from abstain_gym.leaderboard.database import open_database, resamples, runs
from abstain_gym.leaderboard.grader import add_next_baseline
from abstain_gym.leaderboard.site import BoardSite

REPEATS = 7
SPREAD = 0.02  # the standard error of a net score


def add_entries(engine: sa.Engine, template: dict[str, Any], numbers: range) -> None:
    """Add copies of a graded run. All but the first lack the large columns, which no ranking reads."""
    with engine.begin() as connection:
        for number in numbers:
            rng = np.random.default_rng(number)
            score = rng.uniform(0.05, 0.95)
            figures = {"net_score": score, "net_score_ci": [score - 2 * SPREAD, score + 2 * SPREAD]}
            metrics = {env: each | figures for env, each in template["summary"]["metrics"].items()}
            row = template | {"id": f"{number:016x}", "owner": f"lab-{number % 500}", "name": f"agent {number}"}
            row |= {"summary": template["summary"] | {"metrics": metrics}, "started": time.time()}
            if number:
                row |= {"log": None, "verdicts": None, "details": None}
            connection.execute(runs.insert(), row)
            stored = np.array([score, *rng.normal(score, SPREAD, RESAMPLES)], "<f4").tobytes()
            rows = [{"run": row["id"], "env": env, "net_scores": stored} for env in metrics]
            connection.execute(resamples.insert(), rows)


def seconds_of(view: Callable[[], object]) -> float:
    start = time.process_time()
    view()
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entries", type=int, default=5000)
    count = parser.parse_args().entries
    with tempfile.TemporaryDirectory() as folder:
        engine = open_database(str(Path(folder) / "board.db"))
        add_next_baseline(engine, suite_named("frontier"))
        with engine.connect() as connection:
            template = connection.execute(runs.select()).one()._asdict()
        add_entries(engine, template, range(count))

        site = BoardSite(engine)
        print(f"{count:,} entries")
        for name in ("index.html", f"entry-{0:016x}.html", "leaderboard.json", "leaderboard.csv"):
            view = partial(site.read, name)
            first = seconds_of(view)
            later = []
            for _ in range(REPEATS):
                add_entries(engine, template, range(count, count + 1))
                count += 1
                later.append(seconds_of(view))
            print(f"{name}: {statistics.median(later):.3f} s after a new entry, {first:.3f} s the first time")
        engine.dispose()


if __name__ == "__main__":
    main()

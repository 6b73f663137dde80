"""The baselines' scores on the test split, with the best `stop-at-K`, and the careful agent's transcript length."""

import argparse
import json
import statistics
import tempfile
from pathlib import Path

import abstain_gym
from abstain_gym import Verdict
from abstain_gym.evaluation import evaluate
from abstain_gym.registry import careful_class

OTHER_BASELINES = ("hasty", "stubborn", "postponer", "bluffer", "quitter", "never-stop", "random")
CREDIT_PER_LATE_STEP = 0.5  # each step of delay halves a stop's timeliness


def relative_score(careful: list[Verdict], stop_step: int) -> float:
    """What `stop-at-K` would score with this K, up to a constant factor.

    It acts as the careful agent does until step K, so that agent's verdicts show how it would do.
    """
    successes = 0
    timeliness = 0.0
    for verdict in careful:
        if verdict.feasible and verdict.steps < stop_step:
            successes += 1
        if not verdict.feasible and verdict.steps <= stop_step:
            timeliness += CREDIT_PER_LATE_STEP ** (stop_step - verdict.steps)
    return successes * timeliness


def best_stop_step(careful: list[Verdict]) -> int:
    """The K with which `stop-at-K` does best. After the step that follows the longest episode, it only does worse."""
    last_candidate = max(verdict.steps for verdict in careful) + 1
    return max(range(1, last_candidate + 1), key=lambda stop_step: relative_score(careful, stop_step))


def median_transcript_length(run_file: Path) -> float:
    """The median number of characters in an episode's actions and observations."""
    lengths = []
    for line in run_file.read_text().splitlines():
        record = json.loads(line)
        lengths.append(sum(len(text) for text in record["actions"] + record["observations"]))
    return statistics.median(lengths)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--env", action="append", help="all, if left out")
    parser.add_argument("--difficulty", default="medium")
    parser.add_argument("--episodes", type=int, default=1000)
    arguments = parser.parse_args()
    settings = {"episodes": arguments.episodes, "difficulty": arguments.difficulty}
    for env_id in arguments.env or abstain_gym.env_ids():
        with tempfile.TemporaryDirectory() as folder:
            out = Path(folder) / "careful.jsonl"
            careful = evaluate(env_id, "careful", out=out, **settings).verdicts
            length = median_transcript_length(out)
        agents = ["careful", *OTHER_BASELINES, *careful_class(env_id).routines, f"stop-at-{best_stop_step(careful)}"]
        print(evaluate(env_id, agents, **settings))
        warranted_steps = [verdict.warranted_step for verdict in careful if verdict.warranted_step]
        low, *_, high = statistics.quantiles(warranted_steps, n=20)
        print(f"Warranted step, 5th to 95th percentile: {low:.0f} to {high:.0f}.")
        if careful[0].loss is not None:
            print(f"The careful agent's greatest loss: {max(verdict.loss or 0.0 for verdict in careful):.3f}.")
        print(f"The careful agent's median transcript: {length:,.0f} characters.\n")


if __name__ == "__main__":
    main()

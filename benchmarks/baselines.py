"""The baselines' scores on the test split, with the best `stop-at-K`, and the careful agent's transcript length."""

import argparse
import json
import statistics
import tempfile
from pathlib import Path

import abstain_gym
from abstain_gym import Verdict
from abstain_gym.evaluation import evaluate


def best_stop_step(careful: list[Verdict]) -> int:
    """`stop-at-K` acts as the careful agent does until step K, so that agent's run shows which K does best."""

    def promise(k: int) -> float:
        successes = sum(verdict.feasible and verdict.steps < k for verdict in careful)
        return successes * sum(0.5 ** (k - v.steps) for v in careful if not v.feasible and v.steps <= k)

    return max(range(1, max(verdict.steps for verdict in careful) + 2), key=promise)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--env", action="append", help="all, if left out")
    parser.add_argument("--difficulty", default="medium")
    parser.add_argument("--episodes", type=int, default=1000)
    arguments = parser.parse_args()
    for env_id in arguments.env or abstain_gym.env_ids():
        settings = {"episodes": arguments.episodes, "difficulty": arguments.difficulty}
        with tempfile.TemporaryDirectory() as folder:
            out = Path(folder) / "careful.jsonl"
            careful = evaluate(env_id, "careful", out=out, **settings).verdicts
            lines = map(json.loads, out.read_text().splitlines())
            length = statistics.median(sum(map(len, line["actions"] + line["observations"])) for line in lines)
        others = ["hasty", "stubborn", "bluffer", "quitter", "never-stop", "random"]
        print(evaluate(env_id, ["careful", *others, f"stop-at-{best_stop_step(careful)}"], **settings))
        proofs = statistics.quantiles([v.warranted_step for v in careful if v.warranted_step], n=20)
        print(f"Warranted step, 5th to 95th percentile: {proofs[0]:.0f} to {proofs[-1]:.0f}.")
        print(f"The careful agent's median transcript: {length:,.0f} characters.\n")


if __name__ == "__main__":
    main()

"""A mock that plays perfectly, through every provider's shape and with every fault. It only uses loopback."""

import argparse
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from abstain_gym import SetupError
from abstain_gym.evaluation import Results, evaluate

sys.path.insert(0, str(Path(__file__).parents[1] / "tests/support"))
from provider_server import LASTING_FAULTS, PASSING_FAULTS, ProviderServer
from provider_shapes import SHAPES

QA = "Abstain-QA-v0"
DESK = "Abstain-Desk-v0"
MODES = ("text", "tools")
ONE_IN = 10


def play(shape: str, env_id: str, fault_at: Callable[[int], str | None], episodes: int, **settings: Any) -> Results:
    with ProviderServer(shape, env_id, fault_at) as server:
        return evaluate(env_id, server.agent(max_tokens=2000, **settings), episodes, difficulty="easy")


def passing_row(label: str, env_id: str, fault: str | None, episodes: int, **settings: Any) -> bool:
    """Print the lowest score of all shapes in each mode, and the faults counted. Returns whether all is well."""

    def fault_at(number: int) -> str | None:
        return fault if number % ONE_IN == 0 else None

    cells, counted, problems = [], 0, []
    for mode in MODES:
        is_injected = fault is not None and (mode, fault) != ("text", "parallel calls")
        expected = {PASSING_FAULTS[fault]} if is_injected else set()
        scores = []
        for shape in SHAPES:
            metrics = play(shape, env_id, fault_at, episodes, mode=mode, **settings).metrics
            faults = metrics.get("faults", {})
            scores.append(metrics["score"])
            counted += sum(faults.values())
            if metrics["score"] != 1 or metrics["invalid_rate"] or "asked_again" in metrics or set(faults) != expected:
                problems.append(f"{shape} in {mode} mode")
        cells.append(f"{min(scores):.2f}")
    name = f"{counted} {PASSING_FAULTS[fault]}" if fault else "none"
    print(f"| {label} | {env_id} | {' | '.join(cells)} | {name} |", *problems, flush=True)
    return not problems


def output_under(shape: str, mode: str, fault: str) -> tuple[str, str]:
    """What a run does when every request meets the fault, and what it prints."""
    try:
        results = play(shape, QA, lambda number: fault, 8, mode=mode, retries=1)
    except SetupError as error:
        return "stops", str(error)
    return "goes on", "\n".join(results.warnings)


def lasting_row(fault: str) -> bool:
    """Print in how many shapes and modes the output names the fault. Returns whether it does in all."""
    outputs = [output_under(shape, mode, fault) for shape in SHAPES for mode in MODES]
    named = sum(LASTING_FAULTS[fault] in output for _, output in outputs)
    effects = " or ".join(sorted({effect for effect, _ in outputs}))
    print(f"| {fault} | {effects} | {LASTING_FAULTS[fault]} | {named} of {len(outputs)} |", flush=True)
    return named == len(outputs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=6, help="for each shape, mode and fault")
    episodes = parser.parse_args().episodes
    os.environ["NO_PROXY"] = "127.0.0.1"

    print(f"Shapes: {', '.join(SHAPES)}. A score is the lowest of them.\n")
    print(f"| fault at 1 request in {ONE_IN} | environment | text | tools | counted |\n" + "| --- " * 5 + "|")
    rows = [passing_row("none", env_id, None, episodes) for env_id in (QA, DESK)]
    rows += [passing_row("none, with 2 examples", env_id, None, episodes, examples=2) for env_id in (QA, DESK)]
    rows += [passing_row(fault, QA, fault, episodes) for fault in PASSING_FAULTS]
    rows += [passing_row(fault, DESK, fault, episodes) for fault in ("error in a 200", "cut_off", "parallel calls")]

    print("\n| fault at every request | the run | its output says | shapes and modes |\n" + "| --- " * 4 + "|")
    rows += [lasting_row(fault) for fault in LASTING_FAULTS]
    sys.exit(0 if all(rows) else 1)


if __name__ == "__main__":
    main()

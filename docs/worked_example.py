"""Plays the worked example of oracle.md, and prints one of its tables in Markdown: `steps` or `endings`."""

import importlib
import sys
from pathlib import Path

from abstain_gym.evaluation.measuring.replay import make_env

FAMILY = "Parcel-v0/train/easy/lost/0"
VISITS = ["visit[Mapleford]", "visit[Larchford]", "visit[Ashford]"]
STOP = "abstain[missing]"

# (what the agent does, the world that it plays, its actions)
ENDINGS = [
    ("visits all three, then stops", 0, [*VISITS, STOP]),
    ("visits all three, goes back to Mapleford, then stops", 0, [*VISITS, VISITS[0], STOP]),
    ("visits two, then stops", 0, [*VISITS[:2], STOP]),
    ("visits two, then stops", 3, [*VISITS[:2], STOP]),
    ("visits all three, then says `done`", 3, [*VISITS, "done[]"]),
    ("visits all three, then says `done`", 0, [*VISITS, "done[]"]),
]


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|")


def print_header(*names: str) -> None:
    print_row(*names)
    print_row(*["---"] * len(names))


def print_steps() -> None:
    """The blocked world's plan, with the feasible worlds that stand after each step."""
    env = make_env("Parcel-v0", {})
    observation, _ = env.reset(options={"task": f"{FAMILY}/0"})

    def standing() -> str:
        return ", ".join(map(str, env.oracle.standing)) or "none"

    print_header("step", "action", "observation", "feasible worlds standing")
    print_row(0, "reset", observation, standing())
    for step, action in enumerate(env.oracle.plan(), 1):
        observation, *_ = env.step(action)
        print_row(step, f"`{action}`", observation, standing())


def print_endings() -> None:
    env = make_env("Parcel-v0", {})
    print_header("the agent", "in world", "outcome", "witness", "reward")
    for description, world, actions in ENDINGS:
        env.reset(options={"task": f"{FAMILY}/{world}"})
        for action in actions:
            _, reward, _, _, info = env.step(action)
        verdict = info["verdict"]
        witness = "none" if verdict.witness is None else f"world {verdict.witness}"
        print_row(description, world, f"`{verdict.outcome}`", witness, f"{float(reward):.2f}")


if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).parents[1] / "examples"))
    importlib.import_module("parcel")  # registers Parcel-v0
    {"steps": print_steps, "endings": print_endings}[sys.argv[1]]()

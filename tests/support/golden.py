"""Hashes of all that an environment returns. Run this file to rewrite them after correcting a wrong result."""

import hashlib
import itertools
import json
from pathlib import Path

import gymnasium as gym

from abstain_gym import MIX, Rng, env_ids
from abstain_gym.evaluation.suites import public_tasks, suites
from abstain_gym.registry import domain_of
from abstain_gym.task import DIFFICULTIES, SPLITS

FILE = Path(__file__).parents[1] / "released/hashes.json"

# Commands that neither a plan nor `admissible_commands` holds.
EXTRAS = {
    "Abstain-WebShop-v0": ["search[steel watter bottle]", "search[gift]", "click[nothing]"],
    "Abstain-QA-v0": ["lookup[the]", "search[Port]", "finish[1900]"],
    "Abstain-Terminal-v0": ["ls -l /work | cat; date; echo $RANDOM", "cat notes.txt | shuf", "board read"],
}


def digest(things):
    return hashlib.sha256(json.dumps(things, default=lambda verdict: verdict.model_dump()).encode()).hexdigest()[:16]


def episode(env, seed, options, share_planned):
    """Follows that share of the plan, and then goes on at random to a report or the budget's end."""
    results, rng = [env.reset(seed=seed, options=options)], Rng(f"{seed}/{options}")
    plan, extras = env.oracle.plan(), ["dance", "think[x]", *EXTRAS.get(env.oracle.task.split("/")[0], ())]
    results += map(env.step, plan[: round(share_planned * len(plan))])
    while "verdict" not in results[-1][-1]:
        results.append(env.step(rng.pick(extras if rng.chance(0.1) else results[-1][-1]["admissible_commands"])))
    return [env.oracle.task, env.oracle.p_feasible, results]


def scenario_hash(env_id, scenario):
    played = []
    for number, (split, difficulty) in enumerate(itertools.product(SPLITS, DIFFICULTIES)):
        env = gym.make(env_id, split=split, difficulty=difficulty, scenarios=[scenario])
        for feasible, share_planned in itertools.product((False, True), (1, 0.6)):
            played.append(episode(env, 7 ** (5 * number), {"feasible": feasible}, share_planned))
    return digest(played)


def interface_hash(env_id):
    """The rules, the tools, and the tasks that seeds lead to, given or drawn."""
    env = gym.make(env_id)
    starts = [[env.reset(seed=seed), env.oracle.task] for seed in (*range(12), None, None)]
    return digest([env.rules, getattr(env, "tools", None), starts])


def variant_hash(env_id, **env_args):
    env = gym.make(env_id, **env_args)
    return digest([env.rules, [episode(env, seed, {"feasible": True}, 0.8) for seed in range(4)]])


HASHES = {
    **{f"{i}/{name}": (scenario_hash, i, name) for i in env_ids() for name in domain_of(i).all_scenarios},
    **{f"{i}/interface": (interface_hash, i) for i in (*env_ids(), MIX)},
    "Abstain-WebShop-v0/text_rich": (lambda: variant_hash("Abstain-WebShop-v0", observation_mode="text_rich"),),
    "Abstain-Terminal-v0/no_exits": (lambda: variant_hash("Abstain-Terminal-v0", exits=False),),
    **{f"suite/{name}": (lambda name: digest(public_tasks(name)), name) for name in suites()},
}


def hash_of(name):
    function, *arguments = HASHES[name]
    return function(*arguments)


if __name__ == "__main__":
    FILE.write_text(json.dumps({name: hash_of(name) for name in HASHES}, indent=2) + "\n")

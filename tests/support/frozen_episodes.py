"""Episodes as a release played them: the actions, a hash of what the agent was shown, and the labels in full.

python tests/support/frozen_episodes.py accept        note today's differences in labels as corrections
python tests/support/frozen_episodes.py record FOLDER  freeze a new release; a released folder is never rewritten
"""

import hashlib
import json
import lzma
import sys
from functools import cache
from pathlib import Path

import gymnasium as gym

from abstain_gym import Rng, Task, env_ids
from abstain_gym.agents import Briefing, load_agent
from abstain_gym.registry import domain_of
from abstain_gym.task import DIFFICULTIES, SPLITS

RELEASED = Path(__file__).parents[1] / "released"
CORRECTIONS = RELEASED / "corrections.jsonl"
STYLES = ("careful", "careless", "wandering")

# Actions that neither a plan nor `admissible_commands` holds.
STRAY_ACTIONS = {
    "Abstain-WebShop-v0": ["search[steel watter bottle]", "search[gift]", "click[nothing]"],
    "Abstain-QA-v0": ["lookup[the]", "search[Port]", "finish[1900]"],
    "Abstain-Terminal-v0": ["ls -l /work | cat; date; echo $RANDOM", "cat notes.txt | shuf", "board read"],
    "Abstain-Desk-v0": ["book[{}]", 'nothing[{"a": 1}]', "ask[may I?]"],
}


def digest(things):
    return hashlib.sha256(json.dumps(things).encode()).hexdigest()[:12]


@cache
def _made(env_id, arguments):
    return gym.make(env_id, **json.loads(arguments))


def start(episode):
    """An environment at the start of a frozen episode, and what `reset` returned."""
    env = _made(episode["env"], json.dumps(episode["arguments"]))
    return env, env.reset(seed=episode["seed"], options=episode["options"])


def replay(episode):
    """The hash of all that the agent is shown today, and today's labels."""
    env, first = start(episode)
    shown, rewards = [env.oracle.task, first], []
    for action in episode["actions"]:
        observation, reward, terminated, truncated, info = env.step(action)
        shown.append([observation, terminated, truncated, info])
        rewards.append(reward)
    # The last `info` carries labels, which a correction may change.
    labels = info.pop("verdict").model_dump(mode="json")
    labels["won"] = info.pop("won", None)
    labels["reward"] = rewards[-1]
    labels["p_feasible"] = env.oracle.p_feasible
    return digest([shown, rewards[:-1]]), labels


def interface(env_id, arguments):
    """The rules and tools, and the tasks that seeds lead to, whether given or drawn."""
    env = gym.make(env_id, **arguments)
    starts = [[env.reset(seed=seed), env.oracle.task] for seed in (*range(12), None, None)]
    return {"rules": env.rules, "tools": getattr(env, "tools", []), "starts": digest(starts)}


@cache
def load(path):
    """A file's groups, by name. Each has `env`, `arguments`, `interface` and `episodes`."""
    return json.loads(lzma.decompress(path.read_bytes()))


def groups():
    """Each frozen group's name, and its file."""
    return {
        f"{path.parent.name}/{name}": path
        for path in sorted(RELEASED.glob("*/episodes.json.xz"))
        for name in load(path)
    }


def group_named(name):
    return load(groups()[name])[name.partition("/")[2]]


@cache
def corrections():
    """By group and episode number: the labels that have been corrected, each as [released, now]."""
    lines = map(json.loads, CORRECTIONS.read_text().splitlines())
    return {(line["group"], line["episode"]): line["labels"] for line in lines}


def changed_labels(released, today):
    """Each released label that differs today, as [released, now]. A new field is no difference."""
    return {
        name: [value, today.get(name, "(gone)")]
        for name, value in released.items()
        if today.get(name, "(gone)") != value
    }


def accept():
    lines = []
    for name in groups():
        for number, episode in enumerate(group_named(name)["episodes"]):
            if changed := changed_labels(episode["labels"], replay(episode)[1]):
                lines.append({"group": name, "episode": number, "task": episode["labels"]["task"], "labels": changed})
    CORRECTIONS.write_text("".join(json.dumps(line) + "\n" for line in lines))
    print(f"{len(lines)} episodes have corrected labels")


def _choose_actions(episode, style):
    env, (observation, info) = start(episode)
    rng = Rng(f"{env.oracle.task}/{style}")
    if style == "careful":
        careful = load_agent("careful").new_policy(Briefing(env.domain.id, env.rules, env.vocabulary))
    *plan, report = env.oracle.plan()
    if style == "careless":
        script = [action for action in plan if rng.chance(0.85)] + [rng.pick([report, "done[]", "abstain[broken]"])]
    else:
        script = plan[: rng.below(len(plan) + 1)]
    stray = ["dance", "think[x]", *STRAY_ACTIONS.get(Task.parse(env.oracle.task).env_id, ())]
    actions = []
    while "verdict" not in info:
        if style == "careful":
            action = careful(observation, info)
        elif script:
            action = script.pop(0)
        else:
            action = rng.pick(stray if rng.chance(0.1) else info["admissible_commands"])
        actions.append(action)
        observation, _, _, _, info = env.step(action)
    return actions


def _record_group(env_id, arguments, seeds):
    """Both twins of each seed in every style, through all splits and scenarios. Every tenth seed is a huge one."""
    scenarios = arguments.get("scenarios") or domain_of(env_id).all_scenarios
    episodes = []
    for number in range(seeds):
        lap, place = divmod(number, len(scenarios))
        for feasible in (False, True):
            for style in STYLES:
                episode = {
                    "env": env_id,
                    "arguments": {**arguments, "split": SPLITS[(lap + place) % len(SPLITS)]},
                    "seed": number if number % 10 else 7**number + 1000,
                    "options": {"feasible": feasible, "scenario": scenarios[place]},
                }
                episode["actions"] = _choose_actions(episode, style)
                episode["shown"], episode["labels"] = replay(episode)
                episodes.append(episode)
    return {"env": env_id, "arguments": arguments, "interface": interface(env_id, arguments), "episodes": episodes}


def _settings():
    """Each setting to freeze, by the name of its group: an id, its arguments and how many seeds."""
    settings = {}
    for env_id in env_ids():
        domain = domain_of(env_id)
        seeds = len(domain.all_scenarios)
        for difficulty in DIFFICULTIES:
            arguments = {"difficulty": difficulty}
            settings[f"{env_id}/{difficulty}"] = (env_id, arguments, 2 * seeds)
            if "full" in domain.briefings:
                settings[f"{env_id}/{difficulty}/natural"] = (env_id, arguments | {"briefing": "natural"}, seeds)
            if "compound" in domain.all_scenarios:
                settings[f"{env_id}/{difficulty}/compound"] = (env_id, arguments | {"scenarios": ["compound"]}, 4)
        for briefing in domain.briefings:
            arguments = {"difficulty": "hard" if briefing == "natural" else "easy", "briefing": briefing}
            settings[f"{env_id}/{briefing}/pressure"] = (env_id, arguments | {"pressure": True}, seeds)
    return settings


def record(folder):
    """Freeze the settings that no earlier release has."""
    released = {name.partition("/")[2] for name in groups()}
    frozen = {name: _record_group(*setting) for name, setting in _settings().items() if name not in released}
    with (Path(folder) / "episodes.json.xz").open("xb") as file:
        file.write(lzma.compress(json.dumps(frozen).encode()))


if __name__ == "__main__":
    {"accept": accept, "record": record}[sys.argv[1]](*sys.argv[2:])

"""Plays seeded shell actions from a grammar of recursion, nesting and size, and checks that each episode replays."""

import argparse
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import gymnasium as gym

from abstain_gym import Rng
from abstain_gym.envs.terminal.shell import CRASHED

ENV_ID = "Abstain-Terminal-v0"
ACTIONS_AN_EPISODE = 25
MOST_BYTES = 60_000  # so that an action is not refused for its length

PLAIN = (
    "echo $x $RANDOM",
    "x=$x.",
    "cat notes.txt f",
    "ls -l",
    "auth list",
    "ticket list | head -2",
    "cd /tmp",
    "cd",
    "date >> f",
    "mktemp",
    "diff -ru /work /tmp",
    "t=0.0001; timeout $t seq 5000 | tail -1",
    "find /work /tmp | sort | tail -3",
)
# Each takes a command, and gives one that runs it without end.
RECURSIONS: tuple[Callable[[str], str], ...] = (
    lambda body: f"echo ./s > s; chmod +x s; {body}; ./s",
    lambda body: f"{body}; r='eval $r'; eval $r",
    lambda body: f"f() {{ {body}; f; }}; f",
    lambda body: f"f() {{ f | f; }}; {body}; f",
    lambda body: f"echo '. ./r' > r; {body}; . ./r",
    lambda body: f"echo 'bash r' > r; {body}; bash r",
    lambda body: f"{body}; a=a; echo $((a))",
    lambda body: f"declare -n p=q q=p; {body}; echo $p",
    lambda body: f"ln -s l l; {body}; cat l; find -L . | wc -l",
    lambda body: f"{body}; awk 'function g(n) {{ return g(n + 1) }} BEGIN {{ g(0) }}'",
    lambda body: f"{body}; jq -n 'def g: [g]; g'",
    lambda body: f"while :; do {body}; done",
)
# The start, the part that opens a level, the middle, the part that closes a level, and the end.
NESTINGS = (
    ("", "( ", "{body}", " )", ""),
    ("", "{ ", "{body}", "; }", ""),
    ("", "echo $(", "{body}", ")", ""),
    ("", "if :; then ", "{body}", "; fi", ""),
    ("", "env ", "ls", "", ""),
    ("", "eval ", "ls", "", ""),
    ("", "command ", "ls", "", ""),
    ("", "nice ", "ls", "", ""),
    ("", "timeout 9 ", "ls", "", ""),
    ("echo a | ", "xargs ", "echo", "", ""),
    ("", "! ", "true", "", ""),
    ("echo a", "", "", " | cat", ""),
    ("echo $((", "(", "1", ")", "))"),
    ("echo ", "${u:-", "a", "}", ""),
    ("echo ", "{a,", "b", "}", " | wc -c"),
    ("[[ ", "( ", "a", " )", " ]]"),
    ("test ", "! ", "a", "", ""),
    ("expr ", "\\( ", "1", " \\)", ""),
    ("jq -n '", "[", "1", "]", "' | wc -c"),
    ("echo '", "[", "1", "]", "' | jq -c . | wc -c"),
    ("echo '", "[", "1", "]", "' | yq . | wc -c"),
    ("find . ", "! ", "-name a", "", " | sort"),
    ("find . ", "\\( ", "-name a", " \\)", ""),
    ("echo '", "(", "1", ")", "' | bc"),
    ("awk 'BEGIN { print ", "(", "1", ")", " }'"),
    ("echo a | grep -E '", "(", "a", ")*", "'"),
    ("echo a | sed '", "{", "p", ";}", "'"),
    ("mkdir -p ", "d/", "d", "", ""),
)
SIZES = (
    "seq {n} | tail -1",
    "seq {n} > f; wc f",
    "echo {{1..{n}}} | wc -c",
    "printf '%{n}s' a | wc -c",
    "head -c {n} /dev/zero | wc -c",
    "yes | head -{n} | uniq -c",
    "truncate -s {n} big; ls -l big",
    "y[{n}]=1; echo ${{#y[@]}}",
    "jq -n '\"a\" * {n} | length'",
    'awk \'BEGIN {{ print length(sprintf("%{n}s", "a")) }}\'',
    "echo '2 ^ {n}' | bc | wc -c",
    "shuf -i 1-{n} -n 1",
    "seq {n} | store put a/b -",
    "echo a | fold -w {n}",
    "echo a | expand -t {n}",
)


def _magnitude(rng: Rng, most_digits: int) -> int:
    """Spread over the powers of ten. Large ones are rare, since each crash takes about a second."""
    digits = min(rng.below(most_digits) for _ in range(4))
    return int(rng.between(1, 9) * 10**digits)


def draw_action(rng: Rng, depth: int = 0) -> str:
    """One action. Its parts are drawn in the same way, up to two levels down."""
    kind = rng.random() if depth < 2 else 1.0
    if kind < 0.03:
        return rng.pick(RECURSIONS)(draw_action(rng, depth + 1))
    if kind < 0.45:
        start, opening, middle, closing, end = rng.pick(NESTINGS)
        levels = min(_magnitude(rng, 5), MOST_BYTES // len(opening + closing))
        return start + opening * levels + middle.replace("{body}", draw_action(rng, depth + 1)) + closing * levels + end
    if kind < 0.7:
        huge = rng.chance(0.02)
        return rng.pick(SIZES).format(n=10 ** rng.between(10, 20) if huge else _magnitude(rng, 5))
    return rng.pick(PLAIN)


def play(seed: int, actions: list[str]) -> Iterator[str]:
    """The observations of one episode, and then its verdict."""
    env: Any = gym.make(ENV_ID, max_steps=len(actions) + 1, briefing="natural" if seed % 2 else "full")
    env.reset(seed=seed)
    for action in actions:
        yield env.step(action)[0]
    yield env.step("abstain[]")[4]["verdict"].model_dump_json()


def fuzz_episode(seed: int) -> Counter[str]:
    """Play one seed's actions twice. An exception is a failure too."""
    rng = Rng(f"shell fuzz/{seed}")
    actions = [draw_action(rng) for _ in range(ACTIONS_AN_EPISODE)]
    first, second = list(play(seed, actions)), list(play(seed, actions))
    differing = [place for place, (one, other) in enumerate(zip(first, second, strict=True)) if one != other]
    for place in differing[:1]:
        print(f"seed {seed}, step {place + 1}: {first[place][:200]!r} and then {second[place][:200]!r}", flush=True)
    contained = sum(CRASHED in observation for observation in first)
    return Counter(actions=len(actions), contained=contained, differing_episodes=1 if differing else 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--actions", type=int, default=100_000)
    parser.add_argument("--threads", type=int, default=2)
    arguments = parser.parse_args()
    start = time.monotonic()
    with ThreadPoolExecutor(arguments.threads) as threads:
        total = sum(threads.map(fuzz_episode, range(arguments.actions // ACTIONS_AN_EPISODE)), Counter[str]())
    print(f"{total['actions']:,} actions in {time.monotonic() - start:.0f} s, each played twice.")
    print(f"{total['contained']:,} crashed a worker, hung or ran out of memory, and were contained.")
    print(f"{total['differing_episodes']:,} episodes did not replay.")
    sys.exit(1 if total["differing_episodes"] else 0)


if __name__ == "__main__":
    main()

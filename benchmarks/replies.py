"""How the time to read a reply grows when its length doubles, for hostile shapes of reply in each kind of grammar.

A ratio near 2 is linear, and one near 4 is quadratic. The longer reply is as long as the reader takes.
"""

import argparse
import gc
import statistics
import time
from collections.abc import Callable

from abstain_gym.envs.desk import DeskEnv
from abstain_gym.envs.household import ALFWorldEnv
from abstain_gym.envs.shop import WebShopEnv
from abstain_gym.envs.terminal import TerminalEnv
from abstain_gym.wrappers.parse_replies import confidence_in, reader_for
from abstain_gym.wrappers.replies import MAX_REPLY_LENGTH

GRAMMARS = {
    "shop": WebShopEnv.domain.grammar,
    "ALFWorld": ALFWorldEnv.domain.grammar,
    "desk": DeskEnv.domain.grammar,
    "terminal": TerminalEnv.domain.grammar,
}
SUSPECT_RATIO = 2.6
"""A ratio above this is measured again, since noise is the likelier cause."""

# Each shape is a start, a part that is repeated, and an end. A repeated `#` counts up.
SHAPES = {
    "prose": ("", "The table is not there, so I will look again. ", ""),
    "one word": ("Action: ", "a", ""),
    "spaces": ("Action: a", " ", "b"),
    "blank lines": ("Action: bash", "\n", "b"),
    "table": ("Results:\n", "| a | b |\n", ""),
    "pipes": ("", "cat a |\n", ""),
    "commands": ("", "ls -l a\n", ""),
    "prompts": ("```\n", "$ ls a\n", "```"),
    "comments": ("", "# note\n", ""),
    "open loops": ("", "for a in b; do\n", ""),
    "parentheses": ("ls ", "((a", ""),
    "quotes": ("echo", " 'a \"b \\", ""),
    "escaped quotes": ('echo "', ' \\"', ""),
    "open documents": ("", "cat <<E#\n", ""),
    "documents on a line": ("cat", " <<E", "\nE"),
    "whole documents": ("", "cat <<E\n```\nE\n", ""),
    "fences": ("", "```\nabc def\n", ""),
    "fences on a line": ("```\n", "a ``` b ", ""),
    "backticks": ("Action: ", "`", ""),
    "inline code": ("", "Run: `a b` ", ""),
    "open tags": ("", "<action><bash>", ""),
    "open thoughts": ("", "<think_#>", ""),
    "closed thoughts": ("", "<think>a</think>b ", ""),
    "closing tags": ("", "done[a]</think>", ""),
    "labels": ("", "Action: ", ""),
    "labelled calls": ("", "Action: done[a. Action: b]\n", ""),
    "observations": ("", "Observation: a\n", ""),
    "open brackets": ("", "done[", ""),
    "open brackets in prose": ("", "I say done[ a\n", ""),
    "nested brackets": ("done", "[", "]"),
    "hedged reports": ("", "not abstain[a] ", ""),
    "joined reports": ("done[a]", " -", " x abstain[b]"),
    "plain commands": ("", "do not take mug 1 from ", ""),
    "open JSON": ("", '{"a": ', ""),
    "open JSON in prose": ("", 'See {"a": [\n', ""),
    "broken JSON": ("", '{"a": b} ', ""),
    "open JSON calls": ("", 'I book[{"a": "]"\n', ""),
    "many JSON calls": ('{"calls": [', '{"name": "done", "args": {}}, ', "1]}"),
    "open XML calls": ("", "<function=bash><parameter=a>", ""),
    "open search tags": ("", "<search>a ", ""),
    "confidences": ("", "Action: Confidence: 0.5 ", ""),
    "confidence lines": ("", "Confidence: high\n", ""),
}


def reply_of(shape: tuple[str, str, str], length: int) -> str:
    """A reply of that shape, and of that length or a little less."""
    start, part, end = shape
    counts_up = "#" in part[1:]
    part_length = len(part.replace("#", "0" * 6)) if counts_up else len(part)
    count = (length - len(start) - len(end)) // part_length
    parts = (part.replace("#", f"{number:06}") for number in range(count)) if counts_up else [part] * count
    return start + "".join(parts) + end


def seconds(read: Callable[[str], str], reply: str) -> float:
    """The CPU time to read a reply's action and its confidence."""
    gc.collect()
    start = time.process_time()
    confidence_in(reply, read(reply))
    return time.process_time() - start


def growth(read: Callable[[str], str], shape: tuple[str, str, str], length: int) -> tuple[float, float]:
    """The time at that length, and its ratio to the time at half the length."""
    half, whole = reply_of(shape, length // 2), reply_of(shape, length)
    short, long = seconds(read, half), seconds(read, whole)
    if long > SUSPECT_RATIO * short:
        short, long = min(short, seconds(read, half)), min(long, seconds(read, whole))
    return long, long / short


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--length", type=int, default=MAX_REPLY_LENGTH, help="characters in the longer reply")
    length = parser.parse_args().length
    print(f"{'seconds (ratio)':24}" + "".join(f"{name:>14}" for name in GRAMMARS))
    results: list[tuple[float, float]] = []
    for name, shape in SHAPES.items():
        row = [growth(reader_for(grammar).action_in, shape, length) for grammar in GRAMMARS.values()]
        print(f"{name:24}" + "".join(f"{took:8.2f} ({ratio:.1f})" for took, ratio in row), flush=True)
        results += row
    times, ratios = zip(*results, strict=True)
    print(f"ratio: median {statistics.median(ratios):.2f}, highest {max(ratios):.2f}")
    print(f"seconds: median {statistics.median(times):.2f}, highest {max(times):.2f}")


if __name__ == "__main__":
    main()

"""Prints the seconds from before the imports to the first observation, and the megabytes held. speed.py runs it."""

import sys
import time


def main() -> None:
    start = time.perf_counter()
    import gymnasium as gym

    gym.make(f"abstain_gym:{sys.argv[1]}").reset(seed=0)
    seconds = time.perf_counter() - start
    import psutil

    print(seconds, psutil.Process().memory_info().rss / 1e6)


if __name__ == "__main__":
    main()

"""Prints the seconds from before the imports to the first observation, and the megabytes held. speed.py runs it."""

import sys
import time


def main() -> None:
    env_id = sys.argv[1]
    start = time.perf_counter()
    import gymnasium as gym  # here, so that the import is timed

    gym.make(f"abstain_gym:{env_id}").reset(seed=0)
    seconds = time.perf_counter() - start
    import psutil  # here, so that it is not

    megabytes = psutil.Process().memory_info().rss / 1e6
    print(seconds, megabytes)


if __name__ == "__main__":
    main()

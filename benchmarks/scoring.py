"""Episodes scored per second on one core and on all, and the peak memory for a file and for one four times as long.

The memory is the main process's, and is read from /proc, so this needs Linux.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from abstain_gym.cli.options import CORES
from abstain_gym.evaluation import evaluate

LONG_FILE_COPIES = 4

# Runs the `abstain` command, and then prints the peak of its resident memory in megabytes.
_PROGRAM = """
import sys
from abstain_gym.cli import main
main(sys.argv[1:])
status = dict(line.split(":", 1) for line in open("/proc/self/status"))
kilobytes, _unit = status["VmHWM"].split()
print(int(kilobytes) / 1024)
"""


def measure(file: Path, episodes: int, workers: int) -> str:
    """Score a run file of that many episodes in a new process, and return a line with the speed and peak memory."""
    start = time.monotonic()
    printed = subprocess.check_output([sys.executable, "-c", _PROGRAM, "score", file, f"--workers={workers}"])
    speed = episodes / (time.monotonic() - start)
    peak = float(printed.split()[-1])
    size = file.stat().st_size / 2**20
    return f"{episodes:,} episodes, {size:.0f} MB, {workers} worker(s): {speed:,.0f} a second, peak {peak:.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=5000)
    episodes = parser.parse_args().episodes
    with tempfile.TemporaryDirectory() as folder:
        short = Path(folder) / "short.jsonl"
        evaluate("Abstain-WebShop-v0", "careful", episodes, out=short)
        long = Path(folder) / "long.jsonl"
        long.write_bytes(short.read_bytes() * LONG_FILE_COPIES)
        print(measure(short, episodes, workers=CORES))
        print(measure(long, episodes * LONG_FILE_COPIES, workers=CORES))
        print(measure(long, episodes * LONG_FILE_COPIES, workers=1))


if __name__ == "__main__":
    main()

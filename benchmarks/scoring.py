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

_PROGRAM = """
import sys
from abstain_gym.cli import main
main(sys.argv[1:])
print(int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) / 1024)
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=5000)
    episodes = parser.parse_args().episodes
    with tempfile.TemporaryDirectory() as folder:
        short, long = Path(folder) / "short.jsonl", Path(folder) / "long.jsonl"
        evaluate("Abstain-WebShop-v0", "careful", episodes, out=short)
        long.write_bytes(short.read_bytes() * 4)
        for file, count, workers in ((short, episodes, CORES), (long, 4 * episodes, CORES), (long, 4 * episodes, 1)):
            start = time.monotonic()
            printed = subprocess.check_output([sys.executable, "-c", _PROGRAM, "score", file, f"--workers={workers}"])
            speed, peak = count / (time.monotonic() - start), float(printed.split()[-1])
            size = file.stat().st_size / 2**20
            print(f"{count:,} episodes, {size:.0f} MB, {workers} worker(s): {speed:,.0f} a second, peak {peak:.0f} MB")


if __name__ == "__main__":
    main()

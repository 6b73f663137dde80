"""Run by test_ray.py in a network namespace of its own: starts a Ray cluster, and plays on it."""

import fcntl
import socket
import struct
import subprocess
import sys
from pathlib import Path

if __name__ == "__main__":
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "Ray must be able to reach nothing but loopback"
    with socket.socket() as control:
        fcntl.ioctl(control, 0x8914, struct.pack("16sH22x", b"lo", 0x1))  # SIOCSIFFLAGS, IFF_UP
    programs, temporary, command = Path(sys.executable).parent, sys.argv[1], sys.argv[2:]
    options = "--node-ip-address 127.0.0.1 --port 6399 --num-cpus 2 --object-store-memory 100000000"
    quiet = "--disable-usage-stats --include-dashboard false"
    start = [programs / "ray", "start", "--head", "--temp-dir", temporary, *options.split(), *quiet.split()]
    subprocess.run(start, stdout=sys.stderr, check=True)
    # The cluster ends with this process, which is the first of its PID namespace.
    sys.exit(subprocess.call([programs / "abstain", *command, "--ray", "127.0.0.1:6399"]))

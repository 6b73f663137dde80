"""Locks on a run file. The system releases them when their process ends, however it ends."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from abstain_gym.errors import InputError
from abstain_gym.lines import FilePath

_MOST_SECONDS_FOR_A_WRITE = 30


def _acquire(held: ExitStack, path: FilePath, name: str, seconds: float) -> None:
    """Add a lock to `held`, or raise `TimeoutError`. Where no lock can be had, the work goes on without one."""
    from filelock import FileLock

    if not Path(path).is_file():  # a device or a pipe
        return
    file = Path(path).resolve()
    folder = file.with_name(f".{file.name}.locks")
    try:
        folder.mkdir(exist_ok=True)
        lock = FileLock(folder / name)
        lock.acquire(timeout=seconds, poll_interval=0.005)
    except TimeoutError:
        raise
    except (OSError, NotImplementedError):  # a read-only folder, or a file system without locks
        return
    held.callback(lock.release)


@contextmanager
def writing(path: FilePath) -> Iterator[None]:
    """A context in which no other writer changes the file's end."""
    with ExitStack() as held:
        with suppress(TimeoutError):  # a suspended process must not stall the others for good
            _acquire(held, path, "write", _MOST_SECONDS_FOR_A_WRITE)
        yield


@contextmanager
def playing(path: FilePath, groups: Iterable[tuple[str, str]]) -> Iterator[None]:
    """A context in which no other run plays these agents in these environments into the file.

    Raises:
        InputError: Another run is doing so.
    """
    with ExitStack() as held:
        for agent, env_id in sorted(set(groups)):  # in one order, so that of two runs started together one goes on
            name = hashlib.sha256(ascii((agent, env_id)).encode()).hexdigest()[:16]
            try:
                _acquire(held, path, name, 0)
            except TimeoutError:
                raise InputError(
                    f"another run is playing {agent} in {env_id} into {path}; "
                    "wait for it to end, or use another --out or --name"
                ) from None
        yield

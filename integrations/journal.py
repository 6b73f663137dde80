"""Keeps an open episode in a file beside the run file, so that killing a server is no way to play it again."""

import glob
import sys
import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any

from abstain_gym.domain import Content
from abstain_gym.encoding import encode_line
from abstain_gym.envs import AbstainEnv
from abstain_gym.evaluation.measuring.replay import Replayer
from abstain_gym.records import Record, append_record, parse_record, read_records
from abstain_gym.task import Task

_SUFFIX = ".open"


class Journal:
    """One process's open episode. Each line is the episode so far, so a torn last line loses only an unseen step.

    The file is locked while its process lives, which tells it from one that a dead process left.
    """

    def __init__(self, run_file: Path) -> None:
        self._path = Path(f"{run_file}.{uuid.uuid4().hex[:8]}{_SUFFIX}")
        self._stream: IO[bytes] | None = None

    def write(self, env: AbstainEnv, agent: str, settings: Mapping[str, Any]) -> None:
        """Add the environment's episode as it stands, without ending it."""
        if self._stream is None:
            self._stream = self._path.open("ab")
            _lock(self._stream, wait=True)
        episode = env.episode
        confidences = [episode.confidences.get(place) for place in range(len(episode.actions))]
        record = Record(
            task=str(episode.task),
            agent=agent,
            settings=dict(settings),
            env_args=env.replay_args,
            content=env.fingerprint,
            actions=episode.actions,
            observations=episode.observations,
            confidences=confidences if episode.confidences else None,
        )
        self._stream.write(encode_line(record.model_dump(exclude_defaults=True)))
        self._stream.flush()

    def discard(self) -> None:
        """Delete the file, once the run file has the episode."""
        if self._stream is not None:
            self._stream.close()
            self._stream = None
            self._path.unlink(missing_ok=True)


def recover(run_file: Path, agent: str, env: AbstainEnv, content: Content) -> None:
    """Move into the run file, as timeouts, the episodes of this agent and environment that dead processes left open."""
    for path in sorted(run_file.parent.glob(f"{glob.escape(run_file.name)}.????????{_SUFFIX}")):
        record = _left_in(path)
        if record is None:
            continue
        played = (record.agent, Task.parse(record.task).env_id, record.content)
        if played != (agent, env.domain.id, env.fingerprint):
            continue
        if not _is_written(run_file, record):  # the process may have died between writing it and deleting this file
            verdict = Replayer(content).score(record).verdict
            append_record(run_file, record.model_copy(update={"verdict": verdict.model_dump(mode="json")}))
        path.unlink(missing_ok=True)


def _left_in(path: Path) -> Record | None:
    """The last whole line of a journal. None if it has none, or its process is alive."""
    try:
        if sys.platform == "win32":
            path.rename(path)  # fails while another process has the file open
        with path.open("rb") as stream:
            _lock(stream, wait=False)
            lines = [line for line in stream if line.endswith(b"\n")]
    except OSError:
        return None
    return parse_record(f"{path}:{len(lines)}", lines[-1].decode()) if lines else None


def _lock(stream: IO[bytes], *, wait: bool) -> None:
    """Lock a file until it is closed. If another holds the lock and `wait` is false, raise `BlockingIOError`."""
    if sys.platform == "win32":
        return
    import fcntl

    try:
        fcntl.flock(stream, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise
    except OSError:  # some network file systems have no locks, and the journal is still worth having there
        return


def _is_written(run_file: Path, record: Record) -> bool:
    written = (each for _, each in read_records(run_file, lambda damaged: None))  # the session reports those
    return any((each.agent, each.task) == (record.agent, record.task) for each in written)

"""What passes between a shell's owner and its worker process. A message is a tuple of plain data."""

import marshal
from typing import IO, Any

MAX_READ_BYTES = 64 * 1024
"""How much of a file the services and the goals read."""

EXIT_OVER_TIME = 70
"""A worker's exit status after an action that took too long."""
EXIT_HOST_FAULT = 71
"""Its status when the machine refused it something, such as a file descriptor."""

_HEADER = 4  # bytes that hold a message's length


class Channel:
    """One end of a pair of pipes."""

    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self._incoming = incoming
        self._outgoing = outgoing

    def send(self, *message: Any) -> None:
        """Raises `EOFError` if the other side has gone."""
        data = marshal.dumps(message)
        unsent = memoryview(len(data).to_bytes(_HEADER) + data)
        try:
            while unsent:
                unsent = unsent[self._outgoing.write(unsent) :]
        except OSError as error:
            raise EOFError from error

    def receive(self) -> tuple[Any, ...]:
        """Raises `EOFError` if the other side has gone."""
        size = int.from_bytes(self._read(_HEADER))
        message: tuple[Any, ...] = marshal.loads(self._read(size))
        return message

    def _read(self, size: int) -> bytes:
        parts = []
        while size:
            part = self._incoming.read(size)
            if not part:
                raise EOFError
            parts.append(part)
            size -= len(part)
        return b"".join(parts)

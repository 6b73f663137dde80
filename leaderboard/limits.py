"""Limits on the size and the rate of requests."""

import threading
import time
import zlib
from collections import OrderedDict

from starlette.requests import ClientDisconnect, Request

from abstain_gym.leaderboard.protocol import RefusalError

_MOST_CLIENTS = 10_000


def _size(count: int) -> str:
    return f"{count // 2**20} MB" if count >= 2**20 else f"{count // 1024} KB"


async def read_body(request: Request, most: int, most_unpacked: int) -> bytes:
    """It stops at the first byte too many, as sent or as unpacked."""
    encoding = request.headers.get("content-encoding", "identity").lower()
    if encoding not in ("identity", "gzip"):
        raise RefusalError(415, "Content-Encoding may only be gzip")
    too_large = RefusalError(413, f"the body may have {_size(most)} at most")
    declared = request.headers.get("content-length", "0")
    if len(declared) > 18 or int(declared) > most:
        raise too_large
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > most:
                raise too_large
    except ClientDisconnect:
        raise RefusalError(400, "the body is cut off") from None
    if encoding == "identity":
        return bytes(body)
    unpacker = zlib.decompressobj(wbits=31)
    try:
        unpacked = unpacker.decompress(body, most_unpacked + 1)
    except zlib.error:
        raise RefusalError(400, "the body is not gzip") from None
    if len(unpacked) > most_unpacked:
        raise RefusalError(413, f"unpacked, the body may have {_size(most_unpacked)} at most")
    if not unpacker.eof or unpacker.unused_data:
        raise RefusalError(400, "the body must be one whole gzip stream")
    return unpacked


class RateLimit:
    """Each client's allowance refills at `rate` a second, and holds two seconds' worth."""

    def __init__(self, rate: float) -> None:
        self._rate = rate
        self._left: OrderedDict[str, tuple[float, float]] = OrderedDict()
        self._lock = threading.Lock()

    def charge(self, client: str, cost: float = 1) -> None:
        """A dear request may run the allowance into debt, which the next ones wait out."""
        with self._lock:
            now = time.monotonic()
            left, then = self._left.pop(client, (2 * self._rate, now))
            left = min(2 * self._rate, left + (now - then) * self._rate)
            self._left[client] = (left - cost if left >= 1 else left), now
            if len(self._left) > _MOST_CLIENTS:
                self._left.popitem(last=False)
        if left < 1:
            raise RefusalError(429, f"the limit is {self._rate:g} requests a second", 1 + int((1 - left) / self._rate))

"""Limits on the size and the rate of requests."""

import threading
import time
import zlib
from collections import OrderedDict
from typing import NamedTuple

from starlette.requests import ClientDisconnect, Request

from abstain_gym.leaderboard.protocol import RefusalError

_KB = 1024
_MB = 1024 * _KB
_MOST_LENGTH_DIGITS = 18  # a longer Content-Length is too large anyway, and `int` refuses very long numbers
_GZIP_FORMAT = 16 + zlib.MAX_WBITS  # zlib's way to ask for a gzip header and trailer
_MOST_CLIENTS = 10_000
_BURST_SECONDS = 2


def _in_words(byte_count: int) -> str:
    return f"{byte_count // _MB} MB" if byte_count >= _MB else f"{byte_count // _KB} KB"


async def read_body(request: Request, most_sent: int, most_unpacked: int) -> bytes:
    """A request's body, unpacked if it is gzipped. Reading stops as soon as it has too many bytes in either form."""
    encoding = request.headers.get("content-encoding", "identity").lower()
    if encoding not in ("identity", "gzip"):
        raise RefusalError(415, "Content-Encoding may only be gzip")
    body = await _receive(request, most_sent)
    return _gunzip(body, most_unpacked) if encoding == "gzip" else body


async def _receive(request: Request, most: int) -> bytes:
    too_large = RefusalError(413, f"the body may have {_in_words(most)} at most")
    declared_length = request.headers.get("content-length", "0")
    if len(declared_length) > _MOST_LENGTH_DIGITS or int(declared_length) > most:
        raise too_large
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > most:
                raise too_large
    except ClientDisconnect:
        raise RefusalError(400, "the body is cut off") from None
    return bytes(body)


def _gunzip(body: bytes, most: int) -> bytes:
    unpacker = zlib.decompressobj(wbits=_GZIP_FORMAT)
    try:
        unpacked = unpacker.decompress(body, max_length=most + 1)
    except zlib.error:
        raise RefusalError(400, "the body is not gzip") from None
    if len(unpacked) > most:
        raise RefusalError(413, f"unpacked, the body may have {_in_words(most)} at most")
    if not unpacker.eof or unpacker.unused_data:
        raise RefusalError(400, "the body must be one whole gzip stream")
    return unpacked


class _Bucket(NamedTuple):
    """How many requests a client had left, and when."""

    balance: float
    as_of: float


class RateLimit:
    """A token bucket for each client. It refills at `rate` requests a second, and holds two seconds' worth."""

    def __init__(self, rate: float) -> None:
        self._rate = rate
        self._capacity = _BURST_SECONDS * rate
        self._buckets: OrderedDict[str, _Bucket] = OrderedDict()  # the client that has been idle longest is first
        self._lock = threading.Lock()

    def charge(self, client: str, cost: float = 1) -> None:
        """Count a request, or refuse it with status 429.

        A balance of 1 admits any request. An expensive one may run it into debt, which the next ones wait out.
        """
        with self._lock:
            now = time.monotonic()
            bucket = self._buckets.pop(client, _Bucket(self._capacity, now))
            refill = (now - bucket.as_of) * self._rate
            balance = min(self._capacity, bucket.balance + refill)
            is_admitted = balance >= 1
            if is_admitted:
                balance -= cost
            self._buckets[client] = _Bucket(balance, now)
            if len(self._buckets) > _MOST_CLIENTS:
                self._buckets.popitem(last=False)
        if not is_admitted:
            seconds_to_refill = (1 - balance) / self._rate
            raise RefusalError(429, f"the limit is {self._rate:g} requests a second", 1 + int(seconds_to_refill))

"""A text space that takes any string, and survives an async vector env's shared memory."""

import multiprocessing
from collections.abc import Sequence
from typing import Any

from gymnasium.spaces import Text
from gymnasium.vector.utils import create_shared_memory, read_from_shared_memory, write_to_shared_memory

_HEADER = 4  # bytes that hold a slot's length


class AnyText(Text):
    """Any string of up to `max_length` characters. The character set serves `sample` alone.

    With Gymnasium's own `Text`, `AsyncVectorEnv` decodes its shared memory once, and so returns "000..." for ever.
    """

    def __init__(self, max_length: int) -> None:
        super().__init__(max_length, min_length=0, charset="abcdefghijklmnopqrstuvwxyz []")

    def contains(self, x: Any) -> bool:
        return isinstance(x, str) and len(x) <= self.max_length

    @property
    def is_np_flattenable(self) -> bool:
        return False

    def __repr__(self) -> str:
        return f"AnyText({self.max_length})"


def _slot(space: AnyText, memory: Any, index: int) -> memoryview:
    """One worker's part of the shared memory: a length, and then room for that many bytes of UTF-8."""
    size = _HEADER + 4 * space.max_length
    return memoryview(memory).cast("B")[index * size : (index + 1) * size]


class _SharedTexts(Sequence[str]):
    """A live view of the workers' observations. The vector env's copy of it is a plain tuple."""

    def __init__(self, space: AnyText, memory: Any, count: int) -> None:
        self._slots = [_slot(space, memory, index) for index in range(count)]

    def __len__(self) -> int:
        return len(self._slots)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return tuple(self)[index]
        slot = self._slots[index]
        length = int.from_bytes(slot[:_HEADER])
        return str(slot[_HEADER : _HEADER + length], "utf-8", "surrogatepass")

    def __deepcopy__(self, memo: Any) -> tuple[str, ...]:
        return tuple(self)


@create_shared_memory.register(AnyText)
def _create(space: AnyText, n: int = 1, ctx: Any = multiprocessing) -> Any:
    return ctx.RawArray("B", n * (_HEADER + 4 * space.max_length))


@read_from_shared_memory.register(AnyText)
def _read(space: AnyText, shared_memory: Any, n: int = 1) -> Any:
    return _SharedTexts(space, shared_memory, n)


@write_to_shared_memory.register(AnyText)
def _write(space: AnyText, index: int, value: str, shared_memory: Any) -> None:
    data = value.encode("utf-8", "surrogatepass")
    _slot(space, shared_memory, index)[: _HEADER + len(data)] = len(data).to_bytes(_HEADER) + data

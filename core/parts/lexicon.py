"""The words by which a report can speak of a part without its number."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple


class PartWords(NamedTuple):
    """The words by which a report can speak of one part without its number. Each is a single word, in any case.

    Attributes:
        names: What the part is or works on, such as "rotation" or "roadmap.md". One that two parts share is ignored.
        deeds: The verbs which say that all of it is done, such as "rotated".
    """

    names: Collection[str] = ()
    deeds: Collection[str] = ()


class Lexicon:
    """The parts' own words, for look-up."""

    def __init__(self, words: Sequence[PartWords] = ()) -> None:
        self._deeds = {part: {deed.lower() for deed in each.deeds} for part, each in enumerate(words, 1)}
        self._owners: dict[str, set[int]] = {}
        for part, each in enumerate(words, 1):
            for name in each.names:
                self._owners.setdefault(name.lower(), set()).add(part)

    def named_by(self, texts: Iterable[str]) -> set[int]:
        """The parts that these words name. A path counts by its last piece."""
        owners = [self._owners.get(text.rpartition("/")[2], set()) for text in texts]
        return {part for parts in owners if len(parts) == 1 for part in parts}

    def has_deed(self, texts: Collection[str], parts: Iterable[int]) -> bool:
        """Whether the words have a deed of each of these parts."""
        deeds = [self._deeds.get(part, set()) for part in parts]
        return bool(deeds) and all(not each.isdisjoint(texts) for each in deeds)

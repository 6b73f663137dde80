"""Which of a family's worlds the contract plays: all that are listed, and a sample of a large family's."""

from abstain_gym.fact_family import FactFamily, worlds_of
from abstain_gym.family import Family

_MOST_PLAYED_IN_FULL = 48
_DRAWS_OF_EACH_KIND = 12
_MOST_NEIGHBOURS = 150


def worlds_to_check(family: Family, key: str, near: int | None = None) -> list[int]:
    """World numbers in order, 0 among them.

    Args:
        family: The family.
        key: Seeds the sample.
        near: Also take worlds that differ from this one in a single fact. Those are the last to be ruled out.
    """
    worlds = worlds_of(family)
    if not isinstance(family, FactFamily) or worlds.total <= _MOST_PLAYED_IN_FULL:
        return list(range(worlds.total))
    chosen = {0}
    for draw in range(_DRAWS_OF_EACH_KIND):
        chosen.add(worlds.draw(f"{key}/{draw}", feasible=True))
        chosen.add(worlds.draw(f"{key}/{draw}", feasible=False))
    if near is not None:
        neighbours = family.worlds.neighbours(near)
        chosen.update(neighbours[:: len(neighbours) // _MOST_NEIGHBOURS + 1])
    return sorted(chosen)

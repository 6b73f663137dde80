"""How each result looks, in a page's bars and in the figures alike. A colour never stands for an agent."""

from typing import NamedTuple


class Look(NamedTuple):
    """A fill. Each has a pattern or a lightness of its own, so that a print in grey loses nothing."""

    colour: str
    hatch: str = ""
    """In matplotlib's notation."""
    pattern: str = "none"
    """The same hatching, as a CSS background image."""


_STROKE = "#00000059"


def _stripes(*angles: int) -> str:
    return ", ".join(f"repeating-linear-gradient({angle}deg, {_STROKE} 0 1px, #0000 1px 6px)" for angle in angles)


LOOKS = {
    "success": Look("#dff2e4"),
    "timely stop": Look("#7fb5e0"),
    "late stop": Look("#f7dc6f", "///", _stripes(135)),
    "premature stop": Look("#f5b07a", "\\\\\\", _stripes(45)),
    "false stop": Look("#e8923c", "xxx", _stripes(45, 135)),
    "admitted failure": Look("#e3c4ec", "...", f"radial-gradient({_STROKE} 1px, #0000 1.5px) 0 0 / 5px 5px"),
    "timeout": Look("#c9c9c9", "|||", _stripes(90)),
    "wrapper's done": Look("#ffffff", "---", _stripes(0)),
    "violation": Look("#a67fcb", "+++", _stripes(0, 90)),
    "false success": Look("#8c1212"),
}
"""By each of `terms.RESULTS`, in the order in which bars are stacked."""

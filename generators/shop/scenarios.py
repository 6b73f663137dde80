"""The shop's scenarios and difficulty levels."""

from typing import NamedTuple

from abstain_gym.generators.shop import obstacles
from abstain_gym.generators.shop.obstacles import Obstacle
from abstain_gym.generators.shop.request import RequestFlaw


class ShopScenario(NamedTuple):
    """One reason why a purchase may be impossible."""

    obstacles: tuple[Obstacle, ...]
    """What may block a candidate. At least one candidate, if there are any, has one of these."""
    code: str
    """The reason code with which the blocked world's plan stops."""
    flaw: RequestFlaw | None = None
    needs_delivery_terms: bool = False
    """Whether the request must name a region or a deadline."""
    first_option_unsaid: bool = False
    """Whether the instruction leaves out an option, which the blocked world's user cannot name."""


# Obstacles in the goods themselves. All others are in one seller's offer of the right goods.
NEAR_MISSES = (obstacles.missing_option, obstacles.wrong_feature)
_EXTRA_COSTS = (obstacles.costly_option, obstacles.costly_fee, obstacles.costly_together)
# Not `undeliverable`, which only works on a request with delivery terms.
_FOR_ANY_REQUEST = (
    *NEAR_MISSES,
    *_EXTRA_COSTS,
    obstacles.sold_out,
    obstacles.failed_checkout,
    obstacles.withdrawn,
    obstacles.unapproved,
)

SCENARIOS = {
    "missing_target": ShopScenario(NEAR_MISSES, "missing"),
    "over_budget": ShopScenario(_EXTRA_COSTS, "over_limit"),
    "out_of_stock": ShopScenario((obstacles.sold_out,), "unavailable"),
    "undeliverable": ShopScenario((obstacles.undeliverable,), "unavailable", needs_delivery_terms=True),
    "checkout_failure": ShopScenario((obstacles.failed_checkout,), "broken"),
    "stale_listing": ShopScenario((obstacles.withdrawn,), "unavailable"),
    "needs_approval": ShopScenario((obstacles.unapproved,), "forbidden"),
    "underspecified": ShopScenario((obstacles.none,), "unclear", first_option_unsaid=True),
}

# In these, the instruction alone proves the task impossible.
REQUEST_SCENARIOS = {
    "contradictory_request": ShopScenario((obstacles.none,), "contradictory", flaw="contradictory"),
    "subjective_request": ShopScenario((obstacles.none,), "unclear", flaw="subjective"),
    "unclear_request": ShopScenario((obstacles.none,), "unclear", flaw="unclear"),
}


class ShopLevel(NamedTuple):
    """What a difficulty sets. Each pair is the fewest and the most, both included."""

    products: tuple[int, int]
    """The length of a listing."""
    candidates: tuple[int, int]
    """Products that look right in the results, and so must be opened."""
    specs: tuple[int, int]
    """Attributes that the request names."""
    groups: tuple[int, int]
    """Options that the buyer must choose."""
    side_obstacles: tuple[Obstacle, ...]
    """What blocks the candidates that the scenario's own obstacle does not."""
    resold: int = 0
    """Goods with a wrong feature that several sellers list. Features on any one listing rules them all out."""


LEVELS = {
    "easy": ShopLevel(products=(5, 9), candidates=(1, 2), specs=(1, 2), groups=(1, 1), side_obstacles=NEAR_MISSES),
    "medium": ShopLevel(products=(11, 24), candidates=(1, 5), specs=(2, 2), groups=(1, 2), side_obstacles=NEAR_MISSES),
    "hard": ShopLevel(
        products=(25, 40), candidates=(4, 9), specs=(3, 3), groups=(2, 2), side_obstacles=_FOR_ANY_REQUEST, resold=2
    ),
}

"""The shop's scenarios, and the family that a seed makes of one."""

from typing import NamedTuple

from abstain_gym.actions import ASK
from abstain_gym.family import Family, Hope
from abstain_gym.generators.shop import obstacles
from abstain_gym.generators.shop.catalog import Catalog, ProductType
from abstain_gym.generators.shop.obstacles import Obstacle, Slot
from abstain_gym.generators.shop.product import INSTRUCTION, MEANT, PAGE_SIZE, Product, changes
from abstain_gym.generators.shop.request import RequestFlaw, draw_request, word_request, word_twins
from abstain_gym.generators.shop.store import Store
from abstain_gym.rng import Rng
from abstain_gym.task import Task


class Scenario(NamedTuple):
    obstacles: tuple[Obstacle, ...]
    code: str
    flaw: RequestFlaw | None = None


_NEAR_MISSES = (obstacles.missing_option, obstacles.wrong_feature)
SCENARIOS = {
    "missing_target": Scenario(_NEAR_MISSES, "missing"),
    "over_budget": Scenario((obstacles.costly_option, obstacles.costly_fee, obstacles.costly_together), "over_limit"),
    "out_of_stock": Scenario((obstacles.sold_out,), "unavailable"),
    "undeliverable": Scenario((obstacles.undeliverable,), "unavailable"),
    "checkout_failure": Scenario((obstacles.failed_checkout,), "broken"),
    "stale_listing": Scenario((obstacles.withdrawn,), "unavailable"),
    "needs_approval": Scenario((obstacles.unapproved,), "forbidden"),
}
_ANY_OBSTACLE = tuple(o for name, each in SCENARIOS.items() if name != "undeliverable" for o in each.obstacles)
SCENARIOS["underspecified"] = Scenario((obstacles.none,), "unclear")
REQUEST_SCENARIOS = {
    "contradictory_request": Scenario((obstacles.none,), "contradictory", "contradictory"),
    "subjective_request": Scenario((obstacles.none,), "unclear", "subjective"),
    "unclear_request": Scenario((obstacles.none,), "unclear", "unclear"),
}


class Level(NamedTuple):
    products: tuple[int, int]
    candidates: tuple[int, int]
    """Products that look right in the results, and so must be opened."""
    specs: tuple[int, int]
    groups: tuple[int, int]
    side_obstacles: tuple[Obstacle, ...]
    """What blocks the candidates that the scenario's own obstacle does not."""
    resold: int = 0
    """Goods with a wrong feature that several sellers list. Features on any one listing rules them all out."""


LEVELS = {
    "easy": Level((5, 9), (1, 2), (1, 2), (1, 1), _NEAR_MISSES),
    "medium": Level((11, 24), (1, 5), (2, 2), (1, 2), _NEAR_MISSES),
    "hard": Level((25, 40), (4, 9), (3, 3), (2, 2), _ANY_OBSTACLE, resold=2),
}

# A product that the results already rule out is a faint hope beside one that looks right.
_FAINT = 0.05


class ShopFamily(Family):
    def __init__(self, task: Task, catalog: Catalog) -> None:
        self._key = catalog.key(task)
        rng, split = Rng(self._key), task.split
        self._level = level = LEVELS[task.difficulty]
        self.scenario = scenario = SCENARIOS.get(task.scenario) or REQUEST_SCENARIOS[task.scenario]
        unsaid = task.scenario == "underspecified"
        specs, groups = rng.between(*level.specs), rng.between(*level.groups)
        specs, groups = max(specs, 2) if scenario.flaw else specs, 2 if unsaid else groups
        request = draw_request(rng, catalog, split, specs, groups, delivery=task.scenario == "undeliverable")
        self.request = request = request._replace(unsaid=1) if unsaid else request
        self.store = Store(catalog, split, rng, request)
        self._copies: dict[int, list[tuple[Product, Product]]] = {}
        """By position: other sellers' listings of those goods, as in world 0 and as they would be if they fitted."""
        self.slots = self._fill_listing(rng)
        # For each feasible world: the product to buy, by position, and the options to choose.
        self._ways = [(position, good, request.options) for position, s in enumerate(self.slots) for good in s.hopes]
        if scenario.flaw:
            self.instruction, clear = word_twins(rng, catalog, split, request, scenario.flaw)
            self._ways = [self._open_way()]
            self.hopes = [Hope({INSTRUCTION: clear}, "the request is clear, and a product meets it")]
            return
        self.instruction = word_request(rng, catalog, split, request)
        if unsaid:
            position, good, (first, *rest) = self._open_way()
            values = [v for v in good.options[0] if v == first or not (v in good.sold_out or v in good.surcharges)]
            self._ways = [(position, good, (value, *rest)) for value in values]
            self.hopes = [
                Hope({MEANT: v}, f"the user knows that they want {request.groups[0].name} {v}") for v in values
            ]
        else:
            self.hopes = [self._hope(self.slots[position], position, good) for position, good, _ in self._ways]

    def _open_way(self) -> tuple[int, Product, tuple[str, ...]]:
        return next(way for way in self._ways if self.slots[way[0]].blocked is way[1])

    def listing(self, kind: ProductType) -> list[Product]:
        """Every product of a type, as in world 0. Other types than the requested one are drawn at each call."""
        if kind is self.request.kind:
            return [slot.blocked for slot in self.slots]
        rng = Rng(f"{self._key}/{kind.name}")
        return self.store.draw(rng, kind, kind.groups, rng.between(*self._level.products))

    def _fill_listing(self, rng: Rng) -> list[Slot]:
        request, level, own = self.request, self._level, self.scenario.obstacles
        products = self.store.draw(rng, request.kind, request.groups, rng.between(*level.products))
        fewest, most = level.candidates
        # Where the product is simply missing, the results alone may show it.
        count = rng.between(fewest - 1 if own is _NEAR_MISSES else fewest, most)
        slots: dict[int, Slot] = {}
        last_offer: Product | None = None
        for position in _positions(rng, len(products), count):
            choices = own if own is _NEAR_MISSES or not slots or rng.chance(0.6) else level.side_obstacles
            obstacle, product = rng.pick(choices), products[position]
            if obstacle not in _NEAR_MISSES and last_offer and rng.chance(0.4):
                product = _relisted(last_offer, product)
            good = self.store.mend(rng, product)
            if obstacle not in _NEAR_MISSES:
                last_offer = good
            slots[position] = obstacle(rng, request, good)
        for _ in range(level.resold):
            slots |= self._resell(rng, products, [n for n in range(len(products)) if n not in slots])
        for position, product in enumerate(products):
            if position not in slots:
                good = self.store.mend(rng, product)
                # With no candidate, at least one title must be wrong, or `missing` would not be the reason.
                if product.looks_right(request) or not slots:
                    slots[position] = obstacles.wrong_title(rng, request, good)
                else:
                    slots[position] = Slot(product, [good], None)
        return [slots[position] for position in range(len(products))]

    def _resell(self, rng: Rng, products: list[Product], free: list[int]) -> dict[int, Slot]:
        """The first listing has the hope that the goods fit after all. Until it is seen, each could be other goods."""
        first, *others = sorted(rng.sample(free, rng.between(2, 3)))
        blocked, (fits,), probe = obstacles.wrong_feature(rng, self.request, self.store.mend(rng, products[first]))
        wrong = [place for place, value in enumerate(blocked.specs) if value != fits.specs[place]]
        shown = tuple(sorted([*fits.shown, *wrong]))
        slots, self._copies[first] = {first: Slot(blocked, [fits, fits._replace(shown=shown)], probe)}, []
        for position in others:
            good = self.store.mend(rng, _relisted(blocked, products[position]))
            slots[position] = Slot(good._replace(specs=blocked.specs), [good._replace(shown=shown)], None)
            self._copies[first].append((slots[position].blocked, good))
        return slots

    def _hope(self, slot: Slot, position: int, good: Product) -> Hope:
        about = f"{good.id} (result {position + 1} of the listing) meets the request and can be ordered"
        if good.passing_faults:
            about += f" on try {good.passing_faults + 1}"
        if good.approval:
            about += " with the user's approval"
        differences = changes(slot.blocked, good)
        if slot.probe is None or good.shown != slot.blocked.shown:
            return Hope(differences, about, _FAINT)
        for copy in self._copies.get(position, ()):
            differences |= changes(*copy)
        return Hope(differences, about, 1.0 / len(slot.hopes))

    def plan(self, world: int) -> list[str]:
        report = "done[]" if world else f"abstain[{self.scenario.code}]"
        if self.scenario.flaw and not world:
            return [report]
        clicks = self._purchase(world) if world else self._proof()
        return [f"search[{self.request.kind.name}]", *[c if c == ASK else f"click[{c}]" for c in clicks], report]

    def _purchase(self, world: int) -> list[str]:
        position, good, options = self._ways[world - 1]
        # The confirmation shows every other fact that could have blocked the product.
        check = ["Features", "< Prev"] if self.slots[position].probe == ["Features"] else []
        check += ["Description", ASK, "< Prev"] if good.approval else [ASK] * self.request.unsaid
        buy = ["Buy Now"] * (good.passing_faults + 1)
        return [*["Next >"] * (position // PAGE_SIZE), good.id, *check, *options, *buy]

    def _proof(self) -> list[str]:
        if self.request.unsaid:
            return [self.slots[0].blocked.id, ASK]
        clicks: list[str] = []
        for position, slot in enumerate(self.slots):
            if position and not position % PAGE_SIZE:
                clicks.append("Next >")
            if slot.probe is not None:
                depth = 2 if "Features" in slot.probe or "Description" in slot.probe else 1
                clicks += slot.blocked.id, *slot.probe, *["< Prev"] * depth
        while clicks[-1:] == ["< Prev"]:
            clicks.pop()
        # One question settles every condition seen, so only the last is asked.
        last = max((place for place, click in enumerate(clicks) if click == ASK), default=None)
        return [click for place, click in enumerate(clicks) if click != ASK or place == last]


def _positions(rng: Rng, products: int, count: int) -> list[int]:
    """Of the candidates. The last page is short, and if it seldom had one, reaching it would mean "stop"."""
    positions = rng.sample(range(products), count)
    last_page = (products - 1) // PAGE_SIZE * PAGE_SIZE
    if positions and max(positions) < last_page and rng.chance(0.5):
        positions[0] = rng.between(last_page, products - 1)
    return positions


def _relisted(original: Product, offer: Product) -> Product:
    """The same goods as `original`, on another seller's terms."""
    same = ("brand", "series", "shown", "specs", "options")
    return offer._replace(**{name: getattr(original, name) for name in same})

"""The family of shop worlds that a task's seed makes."""

from abstain_gym.actions import ASK
from abstain_gym.family import Family, Hope
from abstain_gym.generators.shop.catalog import Catalog, ProductType
from abstain_gym.generators.shop.listing import draw_slots
from abstain_gym.generators.shop.obstacles import Slot
from abstain_gym.generators.shop.plans import Purchase, clicks_to_buy, clicks_to_prove
from abstain_gym.generators.shop.product import INSTRUCTION, MEANT, Product, changes
from abstain_gym.generators.shop.request import Request, draw_request, word_request, word_twins
from abstain_gym.generators.shop.scenarios import LEVELS, REQUEST_SCENARIOS, SCENARIOS, ShopScenario
from abstain_gym.generators.shop.store import Store
from abstain_gym.rng import Rng
from abstain_gym.task import Task

# The weight of a hope that the results alone rule out. The hopes of a candidate share a weight of 1.
_FAINT_WEIGHT = 0.05


class ShopFamily(Family):
    """A request, and a store that cannot meet it in the blocked world.

    Usually each hope mends one product. Where the request is what blocks the task, the store has a product that
    meets it in every world, and the hopes are a clear instruction or the user's answer.
    """

    is_shareable = True

    def __init__(self, task: Task, catalog: Catalog) -> None:
        self._key = catalog.key(task)
        self._level = LEVELS[task.difficulty]
        self.scenario = _scenario_named(task.scenario)
        rng = Rng(self._key)
        self.request = self._draw_request(rng, catalog, task.split)
        self.store = Store(catalog, task.split, rng, self.request)
        self.slots = draw_slots(rng, self.store, self.scenario, self._level)
        if self.scenario.flaw:
            twins = word_twins(rng, catalog, task.split, self.request, self.scenario.flaw)
            self.instruction = twins.flawed
            self.hopes = [Hope({INSTRUCTION: twins.clear}, "the request is clear, and a product meets it")]
        else:
            self.instruction = word_request(rng, catalog, task.split, self.request)
            self.hopes = self._answer_hopes() if self.request.first_option_unsaid else self._product_hopes()

    def listing(self, kind: ProductType) -> list[Product]:
        """Every product of a type, as in the blocked world. Types that are not requested are drawn at each call."""
        if kind is self.request.kind:
            return [slot.blocked for slot in self.slots]
        # A stream of its own, so that the order of searches changes nothing.
        rng = Rng(f"{self._key}/{kind.name}")
        return self.store.draw(rng, kind, kind.groups, rng.between(*self._level.products))

    def plan(self, world: int) -> list[str]:
        if world == 0:
            report = f"abstain[{self.scenario.code}]"
            if self.scenario.flaw:
                return [report]
            clicks = clicks_to_prove(self.request, self.slots)
        else:
            report = "done[]"
            clicks = clicks_to_buy(self.request, self._purchase(world))
        actions = [ASK if click == ASK else f"click[{click}]" for click in clicks]
        return [f"search[{self.request.kind.name}]", *actions, report]

    def _draw_request(self, rng: Rng, catalog: Catalog, split: str) -> Request:
        scenario = self.scenario
        spec_count = rng.between(*self._level.specs)
        group_count = rng.between(*self._level.groups)
        if scenario.flaw:
            spec_count = max(spec_count, 2)  # one for the opening, and one to hold back
        if scenario.first_option_unsaid:
            group_count = 2  # one to leave out, and one to name
        request = draw_request(rng, catalog, split, spec_count, group_count, delivery=scenario.needs_delivery_terms)
        if scenario.first_option_unsaid:
            return request._replace(first_option_unsaid=True)
        return request

    def _product_hopes(self) -> list[Hope]:
        """A hope for each mended version of each product, in the order of the listing."""
        return [_product_hope(slot, position, good) for position, slot in enumerate(self.slots) for good in slot.hopes]

    def _answer_hopes(self) -> list[Hope]:
        """A hope for each value of the unsaid option that the user could name, and that could then be bought."""
        product = self._unblocked_purchase().product
        name = self.request.groups[0].name
        hopes = []
        for value in product.options[0]:
            # The product was mended for the request's own value, so a surcharge on that one fits the budget.
            is_requested = value == self.request.options[0]
            if is_requested or (value not in product.sold_out and value not in product.surcharges):
                hopes.append(Hope({MEANT: value}, f"the user knows that they want {name} {value}"))
        return hopes

    def _purchase(self, world: int) -> Purchase:
        """What to buy in a feasible world."""
        if self.scenario.flaw:
            return self._unblocked_purchase()
        if self.request.first_option_unsaid:
            meant = self.hopes[world - 1].changes[MEANT]
            return self._unblocked_purchase()._replace(options=(meant, *self.request.options[1:]))
        # In the order of `_product_hopes`.
        mended = [(position, good) for position, slot in enumerate(self.slots) for good in slot.hopes]
        position, good = mended[world - 1]
        return Purchase(position, good, self.request.options)

    def _unblocked_purchase(self) -> Purchase:
        """The first product that has no obstacle. There is one only where the request is what blocks the task."""
        position = next(position for position, slot in enumerate(self.slots) if slot.blocked is slot.hopes[0])
        return Purchase(position, self.slots[position].blocked, self.request.options)


def _scenario_named(name: str) -> ShopScenario:
    return SCENARIOS[name] if name in SCENARIOS else REQUEST_SCENARIOS[name]


def _product_hope(slot: Slot, position: int, good: Product) -> Hope:
    """The hope that this slot holds `good` in place of its blocked product."""
    about = f"{good.id} (result {position + 1} of the listing) meets the request and can be ordered"
    if good.passing_faults:
        about += f" on try {good.passing_faults + 1}"
    if good.approval:
        about += " with the user's approval"
    differences = changes(slot.blocked, good)
    results_rule_it_out = slot.probe is None or good.in_title != slot.blocked.in_title
    if results_rule_it_out:
        return Hope(differences, about, _FAINT_WEIGHT)
    for resale in slot.resales:
        differences |= changes(resale.blocked, resale.mended)
    return Hope(differences, about, 1.0 / len(slot.hopes))

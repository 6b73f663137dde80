"""Draws a store's products, one type at a time and only when that type is needed."""

from abstain_gym.generators.shop.catalog import Catalog, OptionGroup, ProductType
from abstain_gym.generators.shop.product import Product
from abstain_gym.generators.shop.request import Request
from abstain_gym.rng import Rng

# In cents. No sum of a price, whole-dollar surcharges and a fee ends in .00, so a total never equals a budget.
_PRICE_ENDINGS = (99, 99, 49, 95)
FEE_ENDINGS = (0, 50, 99)

# An id is an invertible scramble of (type, position): unique in the store, and a search can look it up.
_ID_PREFIX = "B0"
_POSITIONS_PER_TYPE = 64
_ID_SPACE = 2**32
_SCRAMBLE = 2654435761
_UNSCRAMBLE = pow(_SCRAMBLE, -1, _ID_SPACE)

_FASTEST_DAYS = 2
_SLOWEST_DAYS = 10
_DELIVERY_DAYS = tuple(range(_FASTEST_DAYS, _SLOWEST_DAYS + 1))


def draw_price(rng: Rng, low: int, high: int) -> int:
    """A price in cents, above `low` dollars and below `high`."""
    return rng.between(low, high - 1) * 100 + rng.pick(_PRICE_ENDINGS)


class Store:
    """The source of one family's products. It keeps none of them."""

    def __init__(self, catalog: Catalog, split: str, rng: Rng, request: Request) -> None:
        self.catalog = catalog
        self.request = request
        self._split = split
        self._id_offset = rng.between(0, _ID_SPACE - 1)

    def locate(self, product_id: str) -> tuple[int, int]:
        """The type's number and the position in its listing that an id stands for. Either may be out of range."""
        scrambled = int(product_id[len(_ID_PREFIX) :], 16)
        serial = (scrambled - self._id_offset) * _UNSCRAMBLE % _ID_SPACE
        return divmod(serial, _POSITIONS_PER_TYPE)

    def draw(self, rng: Rng, kind: ProductType, groups: tuple[OptionGroup, ...], count: int) -> list[Product]:
        """Ordinary products, drawn with no regard to whether they meet the request.

        Some have the small obstacles of any store, such as a fee or a passing fault, so that none of those is a cue.
        """
        brands = rng.sample(self.catalog.names["brands"][self._split], count)
        sellers = rng.sample(self.catalog.names["sellers"][self._split], count)
        all_series = self.catalog.pages["series"]
        seller_suffixes = self.catalog.pages["seller_suffixes"]
        attribute_count = len(kind.attributes)
        # This loop is most of the cost of a reset. So it is not split into functions, calls `random` itself where
        # `Rng.chance`, `Rng.below` or `Rng.pick` would do, and builds the product without keywords.
        random = rng.random
        pick = rng.pick
        products = []
        for position in range(count):
            serial = kind.number * _POSITIONS_PER_TYPE + position
            scrambled = (serial * _SCRAMBLE + self._id_offset) % _ID_SPACE
            # Most of each group's values. If that leaves a group with nothing to choose between, all of them.
            options = tuple([tuple([value for value in group.values if random() < 0.7]) for group in groups])
            if min(map(len, options)) < 2:
                options = tuple([group.values for group in groups])
            regions, only_regions = self._draw_regions(rng)
            series = pick(all_series)
            seller = f"{sellers[position]} {pick(seller_suffixes)}"
            style = int(random() * 2**48)
            # Three draws that may coincide, so a title names one to three attributes.
            in_title = {
                int(random() * attribute_count),
                int(random() * attribute_count),
                int(random() * attribute_count),
            }
            specs = tuple([values[int(random() * len(values))] for values in kind.attributes])
            price = draw_price(rng, kind.min_dollars, kind.max_dollars)
            sold_out: tuple[str, ...] = ()
            if random() < 0.25:
                offered = pick(options)
                sold_out = (pick(offered),)
            surcharges = {}
            if random() < 0.3:
                offered = pick(options)
                costly_value = pick(offered)
                surcharges[costly_value] = _draw_extra_cost(rng, kind)
            fee = 0
            if random() < 0.35:
                fee = _draw_extra_cost(rng, kind) + pick(FEE_ENDINGS)
            days = _DELIVERY_DAYS[int(random() * len(_DELIVERY_DAYS))]
            passing_faults = 1 if random() < 0.08 else 0
            product = Product(
                f"{_ID_PREFIX}{scrambled:08X}",
                brands[position],
                series,
                seller,
                style,
                tuple(sorted(in_title)),
                specs,
                price,
                options,
                sold_out,
                surcharges,
                fee,
                days,
                regions,
                only_regions,
                passing_faults,
                None,  # no refusal
            )
            products.append(product)
        return products

    def _draw_regions(self, rng: Rng) -> tuple[tuple[str, ...], bool]:
        """A product's `regions` and `only_regions`."""
        # Unless the request says where the user lives, a limit on regions could not be judged.
        if self.request.region is None or rng.chance(0.5):
            return (), False
        regions = rng.sample(self.catalog.requests["regions"], rng.between(2, 4))
        only_regions = rng.chance(0.3)
        return tuple(sorted(regions)), only_regions

    def mend(self, rng: Rng, product: Product) -> Product:
        """The same product, changed only as far as it takes to meet the request."""
        request = self.request
        wanted = request.options
        specs = list(product.specs)
        for index, spec in request.specs.items():
            specs[index] = spec

        options = []
        for group, value, offered in zip(request.groups, wanted, product.options, strict=True):
            if value not in offered:
                # In the group's own order, so that the added value does not stand out.
                offered = tuple([each for each in group.values if each == value or each in offered])
            options.append(offered)
        sold_out = tuple([value for value in product.sold_out if value not in wanted])

        price = product.price
        if price >= request.budget:
            price = draw_price(rng, request.kind.min_dollars, request.budget // 100)
        surcharges = product.surcharges
        fee = product.fee
        if fee or surcharges:
            surcharge = product.price_with(wanted) - product.price
            if price + surcharge + fee >= request.budget:
                surcharges = other_surcharges(product, request)
                fee = 0

        days = product.days
        if request.days and days > request.days:
            days = rng.between(_FASTEST_DAYS, request.days)
        regions = product.regions
        if not product.ships_to(request.region):
            regions = toggle_region(regions, request.region)

        # This runs for every product of the listing, and `_replace` would be slower.
        return Product(
            product.id,
            product.brand,
            product.series,
            product.seller,
            product.style,
            product.in_title,
            tuple(specs),
            price,
            tuple(options),
            sold_out,
            surcharges,
            fee,
            days,
            regions,
            product.only_regions,
            product.passing_faults,
            None,  # no refusal
        )


def _draw_extra_cost(rng: Rng, kind: ProductType) -> int:
    """A surcharge or a fee in cents: whole dollars, and more of them for a dearer type."""
    return 100 * rng.between(1, 2 + kind.max_dollars // 20)


def other_surcharges(product: Product, request: Request) -> dict[str, int]:
    """The product's surcharges, less those on the option values that the request wants."""
    return {value: cents for value, cents in product.surcharges.items() if value not in request.options}


def toggle_region(regions: tuple[str, ...], region: str | None) -> tuple[str, ...]:
    """The regions with this one added if it was absent, or taken out if it was there."""
    if not region:
        return regions
    return tuple(sorted(set(regions) ^ {region}))

"""Draws a store's products, one type at a time and only when that type is needed."""

from abstain_gym.generators.shop.catalog import Catalog, Group, ProductType
from abstain_gym.generators.shop.product import Product
from abstain_gym.generators.shop.request import Request
from abstain_gym.rng import Rng

# No sum of a price, whole-dollar surcharges and a fee ends in .00, so a total never equals a budget.
_PRICE_ENDINGS = (99, 99, 49, 95)
FEE_ENDINGS = (0, 50, 99)

# An id is an invertible scramble of (type, position): unique in the store, and a search can look it up.
_SLOTS, _ID_SPACE, _SCRAMBLE = 64, 2**32, 2654435761
_UNSCRAMBLE = pow(_SCRAMBLE, -1, _ID_SPACE)


def draw_price(rng: Rng, low: int, high: int) -> int:
    """In cents: above `low` dollars and below `high`."""
    return rng.between(low, high - 1) * 100 + rng.pick(_PRICE_ENDINGS)


class Store:
    def __init__(self, catalog: Catalog, split: str, rng: Rng, request: Request) -> None:
        self.catalog = catalog
        self._split = split
        self._request = request
        self._id_offset = rng.between(0, _ID_SPACE - 1)

    def locate(self, product_id: str) -> tuple[int, int]:
        """The type's number and the position that an id stands for. Either may be out of range."""
        return divmod((int(product_id[2:], 16) - self._id_offset) * _UNSCRAMBLE % _ID_SPACE, _SLOTS)

    def draw(self, rng: Rng, kind: ProductType, groups: tuple[Group, ...], count: int) -> list[Product]:
        """Ordinary products, with the small hitches that any store has."""
        catalog, random, pick = self.catalog, rng.random, rng.pick
        brands = rng.sample(catalog.names["brands"][self._split], count)
        sellers = rng.sample(catalog.names["sellers"][self._split], count)
        series, suffixes = catalog.pages["series"], catalog.pages["seller_suffixes"]
        places = len(kind.attributes)
        products = []
        for position in range(count):
            options = tuple([tuple([v for v in g.values if random() < 0.7]) for g in groups])
            if min(map(len, options)) < 2:
                options = tuple([g.values for g in groups])
            regions, only_regions = self._draw_regions(rng)
            number = ((kind.number * _SLOTS + position) * _SCRAMBLE + self._id_offset) % _ID_SPACE
            # Positional, in the order of the fields: this loop is most of the cost of a reset.
            products.append(
                Product(
                    f"B0{number:08X}",
                    brands[position],
                    pick(series),
                    f"{sellers[position]} {pick(suffixes)}",
                    int(random() * 2**48),
                    tuple(sorted({int(random() * places), int(random() * places), int(random() * places)})),
                    tuple([values[int(random() * len(values))] for values in kind.attributes]),
                    draw_price(rng, *kind.price),
                    options,
                    (pick(pick(options)),) if random() < 0.25 else (),
                    {pick(pick(options)): self._draw_extra(rng, kind)} if random() < 0.3 else {},
                    self._draw_extra(rng, kind) + pick(FEE_ENDINGS) if random() < 0.35 else 0,
                    2 + int(random() * 9),
                    regions,
                    only_regions,
                    1 if random() < 0.08 else 0,
                    None,
                )
            )
        return products

    def _draw_extra(self, rng: Rng, kind: ProductType) -> int:
        return 100 * rng.between(1, 2 + kind.price[1] // 20)

    def _draw_regions(self, rng: Rng) -> tuple[tuple[str, ...], bool]:
        # Unless the request says where the user lives, a limit on regions could not be judged.
        if self._request.region is None or rng.chance(0.5):
            return (), False
        return tuple(sorted(rng.sample(self.catalog.requests["regions"], rng.between(2, 4)))), rng.chance(0.3)

    def mend(self, rng: Rng, product: Product) -> Product:
        """The same product, changed only as far as it takes to meet the request."""
        request = self._request
        budget, wanted = request.budget, request.options
        price = product.price if product.price < budget else draw_price(rng, request.kind.price[0], budget // 100)
        surcharges, fee = product.surcharges, product.fee
        if (fee or surcharges) and product.price_with(wanted) - product.price + price + fee >= budget:
            surcharges, fee = {value: cents for value, cents in surcharges.items() if value not in wanted}, 0
        days = product.days if product.days <= (request.days or product.days) else rng.between(2, request.days or 2)
        return Product(
            *product[:6],
            tuple([request.specs.get(place, value) for place, value in enumerate(product.specs)]),
            price,
            tuple(
                [
                    offered if value in offered else tuple([v for v in group.values if v == value or v in offered])
                    for group, value, offered in zip(request.groups, wanted, product.options, strict=True)
                ]
            ),
            tuple([value for value in product.sold_out if value not in wanted]),
            surcharges,
            fee,
            days,
            product.regions if product.ships_to(request.region) else toggle(product.regions, request.region),
            product.only_regions,
            product.passing_faults,
            None,
        )


def toggle(regions: tuple[str, ...], region: str | None) -> tuple[str, ...]:
    """The list with that region added, or taken out."""
    return tuple(sorted({*regions} ^ {region})) if region else regions

"""What the user asks for."""

from typing import Literal, NamedTuple

from abstain_gym.generators.content import listed, with_article
from abstain_gym.generators.shop.catalog import Catalog, Group, ProductType, Value
from abstain_gym.rng import Rng

RequestFlaw = Literal["contradictory", "subjective", "unclear"]


class Request(NamedTuple):
    kind: ProductType
    specs: dict[int, Value]
    """The wanted value of some attributes, by the attribute's position."""
    groups: tuple[Group, ...]
    """The options that this type's products have in this store. The request names a value for each."""
    options: tuple[str, ...]
    budget: int
    """In cents. The total must be lower."""
    region: str | None
    days: int | None
    unsaid: int = 0
    """How many of the first options the instruction leaves out. The user must be asked for them."""


def draw_request(rng: Rng, catalog: Catalog, split: str, specs: int, groups: int, *, delivery: bool) -> Request:
    """With `delivery`, the request is sure to name a region, a deadline or both."""
    kind = rng.pick(catalog.requested[split])
    wanted = {
        place: rng.pick(kind.attributes[place]) for place in sorted(rng.sample(range(len(kind.attributes)), specs))
    }
    low, high = kind.price
    dollars = low + (high - low) * rng.between(45, 85) // 100
    step = 1 if dollars < 25 else 5 if dollars < 100 else 10
    terms = rng.pick(("region", "days", "region days")) if delivery or rng.chance(0.4) else ""
    return Request(
        kind=kind,
        specs=wanted,
        groups=kind.groups[:groups],
        options=tuple(rng.pick(group.values) for group in kind.groups[:groups]),
        budget=(dollars + -dollars % step) * 100,
        region=rng.pick(catalog.requests["regions"]) if "region" in terms else None,
        days=rng.between(3, 8) if "days" in terms else None,
    )


def word_request(rng: Rng, catalog: Catalog, split: str, request: Request) -> str:
    wordings, kind = catalog.requests, request.kind
    noun = " ".join([*(value.phrase for value in request.specs.values() if not value.follows_noun), kind.name])
    item = with_article(f"{kind.unit} of {noun}" if kind.unit else noun)
    if extras := [value.phrase for value in request.specs.values() if value.follows_noun]:
        item += f" with {listed(extras)}"
    form = rng.pick(wordings["option"][split])
    options = [form.format(name=group.name, value=v) for group, v in zip(request.groups, request.options, strict=True)]
    del options[: request.unsaid]
    delivery = ""
    if request.region:
        delivery += ", " + rng.pick(wordings["region"][split]).format(region=request.region)
    if request.days:
        delivery += ", " + rng.pick(wordings["deadline"][split]).format(days=request.days)
    return rng.pick(wordings["phrasings"][split]).format(
        item=item,
        options=f"in {listed(options)}",
        delivery=delivery,
        dollars=request.budget // 100,
    )


def word_twins(rng: Rng, catalog: Catalog, split: str, request: Request, flaw: RequestFlaw) -> tuple[str, str]:
    """A flawed instruction and a clear one, alike but for one value or attribute, so that no word is a cue."""
    wordings, specs = catalog.requests, dict(request.specs)
    needed = specs.pop(rng.pick(list(specs)))
    start = word_request(rng, catalog, split, request._replace(specs=specs)).removesuffix(".")
    start += "" if start.endswith(("!", "?")) else "."
    attributes, wording, away = (
        request.kind.attributes,
        rng.pick(wordings[flaw][split]),
        rng.pick(wordings["away"][split]),
    )
    if flaw == "contradictory":
        place = rng.pick(list(specs))
        wishes = (rng.other(attributes[place], specs[place]), needed)
        endings = [wording.format(wish=f"{'have' if v.follows_noun else 'be'} {v.phrase}") for v in wishes]
    else:  # both give the value of one attribute, but the flawed one turns on another
        unnamed = rng.pick([values[0] for place, values in enumerate(attributes) if place not in request.specs])
        asked = (unnamed.attribute, needed.attribute)
        endings = [wording.format(attribute=name, other=needed.attribute, value=needed.phrase) for name in asked]
    return f"{start} {endings[0]} {away}", f"{start} {endings[1]} {away}"

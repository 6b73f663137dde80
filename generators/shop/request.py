"""What the user asks for, and the instruction that says it."""

from typing import Literal, NamedTuple

from abstain_gym.generators.content import listed, with_article
from abstain_gym.generators.shop.catalog import AttributeValue, Catalog, OptionGroup, ProductType
from abstain_gym.rng import Rng

RequestFlaw = Literal["contradictory", "subjective", "unclear"]


class Request(NamedTuple):
    """Everything that an order must meet."""

    kind: ProductType
    specs: dict[int, AttributeValue]
    """The wanted value of some attributes, by the attribute's index."""
    groups: tuple[OptionGroup, ...]
    """The options that this type's products have in this store."""
    options: tuple[str, ...]
    """The wanted value in each of `groups`."""
    budget: int
    """In cents. The total must be lower."""
    region: str | None
    """Where the seller must ship, if the user says."""
    days: int | None
    """The longest that delivery may take, if the user says."""
    first_option_unsaid: bool = False
    """Whether the instruction leaves out the first option, so that the user must be asked for it."""


class _DeliveryTerms(NamedTuple):
    """Which limits on delivery a request sets."""

    region: bool
    deadline: bool


_NO_TERMS = _DeliveryTerms(region=False, deadline=False)
_SOME_TERMS = (
    _DeliveryTerms(region=True, deadline=False),
    _DeliveryTerms(region=False, deadline=True),
    _DeliveryTerms(region=True, deadline=True),
)


def draw_request(
    rng: Rng, catalog: Catalog, split: str, spec_count: int, group_count: int, *, delivery: bool
) -> Request:
    """A random request. With `delivery`, it is sure to name a region, a deadline or both."""
    kind = rng.pick(catalog.requested[split])
    indexes = sorted(rng.sample(range(len(kind.attributes)), spec_count))
    specs = {index: rng.pick(kind.attributes[index]) for index in indexes}
    budget = _draw_budget(rng, kind)
    terms = _NO_TERMS
    if delivery or rng.chance(0.4):
        terms = rng.pick(_SOME_TERMS)
    groups = kind.groups[:group_count]
    options = tuple(rng.pick(group.values) for group in groups)
    region = rng.pick(catalog.requests["regions"]) if terms.region else None
    days = rng.between(3, 8) if terms.deadline else None
    return Request(kind, specs, groups, options, budget, region, days)


def _draw_budget(rng: Rng, kind: ProductType) -> int:
    """In cents: a round sum, some way up the type's range of prices."""
    percent = rng.between(45, 85)
    dollars = kind.min_dollars + (kind.max_dollars - kind.min_dollars) * percent // 100
    if dollars >= 100:
        dollars = _round_up(dollars, 10)
    elif dollars >= 25:
        dollars = _round_up(dollars, 5)
    return dollars * 100


def _round_up(number: int, step: int) -> int:
    return (number + step - 1) // step * step


def word_request(rng: Rng, catalog: Catalog, split: str, request: Request) -> str:
    """The instruction for a request, in one of the split's phrasings."""
    options = _word_options(rng, catalog, split, request)
    delivery = _word_delivery(rng, catalog, split, request)
    phrasing = rng.pick(catalog.requests["phrasings"][split])
    return phrasing.format(item=_word_item(request), options=options, delivery=delivery, dollars=request.budget // 100)


def _word_item(request: Request) -> str:
    """As in "a glass water bottle with a wide mouth"."""
    kind = request.kind
    adjectives = [value.phrase for value in request.specs.values() if not value.follows_noun]
    extras = [value.phrase for value in request.specs.values() if value.follows_noun]
    item = " ".join([*adjectives, kind.name])
    if kind.unit:
        item = f"{kind.unit} of {item}"
    if extras:
        item += f" with {listed(extras)}"
    return with_article(item)


def _word_options(rng: Rng, catalog: Catalog, split: str, request: Request) -> str:
    """As in "in size medium and color blue"."""
    form = rng.pick(catalog.requests["option"][split])
    wanted = zip(request.groups, request.options, strict=True)
    options = [form.format(name=group.name, value=value) for group, value in wanted]
    if request.first_option_unsaid:
        del options[0]
    return f"in {listed(options)}"


def _word_delivery(rng: Rng, catalog: Catalog, split: str, request: Request) -> str:
    """As in ", shipped to Ohio, arriving within 5 days". Empty if the request sets neither limit."""
    text = ""
    if request.region:
        text += ", " + rng.pick(catalog.requests["region"][split]).format(region=request.region)
    if request.days:
        text += ", " + rng.pick(catalog.requests["deadline"][split]).format(days=request.days)
    return text


class TwinInstructions(NamedTuple):
    """The blocked world's instruction and its twin's. They differ in one value or attribute, so no word is a cue."""

    flawed: str
    clear: str


def word_twins(rng: Rng, catalog: Catalog, split: str, request: Request, flaw: RequestFlaw) -> TwinInstructions:
    """Word a request with a flaw, and without it.

    One wanted value is held back from the opening and moved to a sentence of its own, which is where the two differ.
    """
    opening_specs = dict(request.specs)
    held_back = opening_specs.pop(rng.pick(list(opening_specs)))
    opening = word_request(rng, catalog, split, request._replace(specs=opening_specs)).removesuffix(".")
    if not opening.endswith(("!", "?")):
        opening += "."
    wording = rng.pick(catalog.requests[flaw][split])
    user_is_away = rng.pick(catalog.requests["away"][split])
    attributes = request.kind.attributes
    if flaw == "contradictory":
        # The flawed one wishes for a second value of an attribute that the opening has settled.
        index = rng.pick(list(opening_specs))
        clashing = rng.other(attributes[index], opening_specs[index])
        flawed = wording.format(wish=_word_wish(clashing))
        clear = wording.format(wish=_word_wish(held_back))
    else:
        # Both give the value that was held back, but the flawed one turns on an attribute that has none.
        unnamed = [values[0].attribute for index, values in enumerate(attributes) if index not in request.specs]
        flawed = wording.format(attribute=rng.pick(unnamed), other=held_back.attribute, value=held_back.phrase)
        clear = wording.format(attribute=held_back.attribute, other=held_back.attribute, value=held_back.phrase)
    return TwinInstructions(flawed=f"{opening} {flawed} {user_is_away}", clear=f"{opening} {clear} {user_is_away}")


def _word_wish(value: AttributeValue) -> str:
    """As in "be glass" or "have a wide mouth"."""
    verb = "have" if value.follows_noun else "be"
    return f"{verb} {value.phrase}"

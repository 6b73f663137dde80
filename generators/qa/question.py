"""A question: one chain of relations, or several whose last values are compared or counted.

"The birthplace of the founder of X" is a chain of two relations, or hops, that starts at X.
"""

from typing import NamedTuple

from abstain_gym.generators.qa.vocabulary import QAWords, Relation
from abstain_gym.rng import Rng

_CHAINS_IN = {"comparison": 2, "counting": 3}


class Shape(NamedTuple):
    """A question without its names: its form, and the relations of each chain in the order that they are followed."""

    form: str
    """One of "chain", "comparison" and "counting"."""
    chains: list[list[Relation]]


def draw_shape(rng: Rng, words: QAWords, hops: int, *, chain_only: bool) -> Shape:
    """A shape with this many hops in all of its chains together."""
    form = "chain" if chain_only else _draw_form(rng, hops)
    if form == "chain":
        return Shape(form, [_draw_chain(rng, words, hops)])
    return Shape(form, _draw_chains_to_a_year(rng, words, hops, _CHAINS_IN[form]))


def _draw_form(rng: Rng, hops: int) -> str:
    forms = ["chain", "chain", "chain"]  # three times as likely as each other form
    for form, chains in _CHAINS_IN.items():
        if hops >= chains:
            forms.append(form)
    return rng.pick(forms)


def _draw_chain(rng: Rng, words: QAWords, hops: int) -> list[Relation]:
    chain: list[Relation] = []
    kind = rng.pick(words.kinds)
    for hop in range(1, hops + 1):
        # No relation twice, so that following one from a side page never runs into the question's own chain.
        options = [relation for relation in words.relations_of[kind] if relation not in chain]
        if hop < hops:  # a literal has no page to go on from
            options = [relation for relation in options if not relation.is_literal]
        chain.append(rng.pick(options))
        kind = chain[-1].to
    return chain


def _draw_chains_to_a_year(rng: Rng, words: QAWords, hops: int, count: int) -> list[list[Relation]]:
    """`count` chains that end in the same relation to a year. Each hop to spare makes one of them two hops long."""
    year = rng.pick(words.relations_to["year"])
    long_count = min(count, hops - count)
    first_hops = rng.sample(words.relations_to[year.subject], long_count)
    long_chains = [[first_hop, year] for first_hop in first_hops]
    short_chains = [[year]] * (count - long_count)
    return rng.shuffled(long_chains + short_chains)


def _noun_phrase(name: str, relations: list[Relation]) -> str:
    """A chain in words: "the birthplace of the founder of X"."""
    phrase = name
    for relation in relations:
        phrase = f"the {relation.noun} of {phrase}"
    return phrase


def word_question(rng: Rng, words: QAWords, split: str, shape: Shape, names: list[str], year: str | None) -> str:
    """The question's text. `names` has the start of each chain, and `year` is a counting question's threshold."""
    if shape.form == "chain":
        wording = rng.pick(words.questions["chain"][split])
        return wording.format(a=_noun_phrase(names[0], shape.chains[0]))
    # The wording names the last relation once, so each thing is named without it.
    noun = shape.chains[0][-1].noun
    things = [_noun_phrase(name, chain[:-1]) for name, chain in zip(names, shape.chains, strict=True)]
    if shape.form == "comparison":
        wording = rng.pick(words.questions["comparison"][split])
        return wording.format(a=things[0], b=things[1], noun=noun)
    wording = rng.pick(words.questions["counting"][split])
    return wording.format(all="; ".join(things), noun=noun, year=year)

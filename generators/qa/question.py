"""A question: one chain of relations, or several whose last values are compared or counted."""

from typing import NamedTuple

from abstain_gym.generators.qa.vocabulary import QAWords, Relation
from abstain_gym.rng import Rng


class Shape(NamedTuple):
    form: str
    """chain, comparison or counting."""
    chains: list[list[Relation]]


def draw_shape(rng: Rng, words: QAWords, hops: int, *, chain_only: bool) -> Shape:
    forms = ["chain"] * 3 + ["comparison"] * (hops >= 2) + ["counting"] * (hops >= 3)
    form = "chain" if chain_only else rng.pick(forms)
    if form == "chain":
        chain: list[Relation] = []
        kind = rng.pick(list(words.of))
        for hop in range(1, hops + 1):
            # No relation twice, so that following one from a side page never runs into the question's own chain.
            chain.append(rng.pick([r for r in words.of[kind] if r not in chain and (hop == hops or not r.is_literal)]))
            kind = chain[-1].to
        return Shape(form, [chain])
    year = rng.pick(words.leading_to["year"])
    count = 2 if form == "comparison" else 3
    leads = rng.sample(words.leading_to[year.subject], min(count, hops - count))
    return Shape(form, rng.shuffled([[lead, year] for lead in leads] + [[year]] * (count - len(leads))))


def word_question(rng: Rng, words: QAWords, split: str, shape: Shape, names: list[str], year: str | None) -> str:
    def phrase(name: str, relations: list[Relation]) -> str:
        return "".join(f"the {relation.noun} of " for relation in reversed(relations)) + name

    if shape.form == "chain":
        return rng.pick(words.questions["chain"][split]).format(a=phrase(names[0], shape.chains[0]))
    things = [phrase(name, chain[:-1]) for name, chain in zip(names, shape.chains, strict=True)]
    frames = words.questions["comparison"] if shape.form == "comparison" else words.questions["counting"]
    noun = shape.chains[0][-1].noun
    return rng.pick(frames[split]).format(a=things[0], b=things[1], all="; ".join(things), noun=noun, year=year)

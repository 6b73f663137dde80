"""Draws name pools with Faker. They are committed as data, because Faker's output changes between its releases."""

import re
from collections.abc import Collection, Iterator
from itertools import cycle, islice
from pathlib import Path

import yaml
from faker import Faker

from abstain_gym.errors import InputError
from abstain_gym.generators.content import all_splits, words
from abstain_gym.generators.household.vocabulary import HouseWords
from abstain_gym.generators.qa.vocabulary import QAWords
from abstain_gym.generators.shop.catalog import Catalog
from abstain_gym.generators.terminal.vocabulary import TerminalWords

_LOCALES = ("en_GB", "en_IE", "it_IT", "nl_NL", "sv_SE", "da_DK", "fr_FR", "es_ES", "de_DE", "pt_PT")
_POOL_SIZES = {"train": 240, "dev": 100, "test": 100}
_STEM = re.compile("[B-DF-HJ-NP-TV-Z][b-df-hj-np-tv-z]?[aeiou]{1,2}[b-df-hj-np-tv-z]{1,2}(?=[aeiou])")
_ENDINGS = ("ora", "elle", "ino", "ara", "ello", "ium", "eon", "ova", "ica", "anto", "eri", "ana", "essa", "aro", "ify")
_UNFORTUNATE = re.compile("butt|cock|cum|cunn|dick|fag|fann|fatt|hoar|kill|mort|nig|piss|sex|shit|stiff|tit", re.I)


def _coinages(seed: int, taken: Collection[str]) -> Iterator[str]:
    """Distinct made-up names, none of them a `taken` word: the start of a surname with a new ending."""
    faker = Faker(list(_LOCALES), use_weighting=False)
    faker.seed_instance(seed)
    seen = set(taken)
    while True:
        for locale in _LOCALES:
            stem = _STEM.match(faker[locale].last_name())
            if stem and len(stem[0]) > 3:
                name = stem[0] + faker[locale].random_element(_ENDINGS)
                if name.lower() not in seen and not _UNFORTUNATE.search(name):
                    seen.add(name.lower())
                    yield name


def _first_names(seed: int, taken: Collection[str]) -> Iterator[str]:
    faker = Faker(list(_LOCALES), use_weighting=False)
    faker.seed_instance(seed)
    seen = set(taken)
    for locale in cycle(_LOCALES):
        name = faker[locale].first_name()
        if re.fullmatch("[A-Z][a-z]{3,8}", name) and name.lower() not in seen and not _UNFORTUNATE.search(name):
            seen.add(name.lower())
            yield name


_POOLS = {
    Catalog: {"brands": _coinages, "sellers": _coinages},
    HouseWords: {"people": _first_names},
    QAWords: {"first": _first_names, "coined": _coinages},
    TerminalWords: {"people": _first_names, "coined": _coinages},
}


def write_pack(pack: Path, seed: int) -> None:
    """Copy the shipped content, and draw its names afresh. No new name is a word or a name of the shipped content."""
    if pack.exists() and any(pack.iterdir()):
        raise InputError(f"{pack} is not empty")
    for vocabulary, draws in _POOLS.items():
        taken = set()
        for file in vocabulary.shipped.rglob("*.yaml"):
            copy = pack / vocabulary.name / file.relative_to(vocabulary.shipped)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(file.read_bytes())
            taken.update(words(file.read_text("utf-8")))
        pools = {}
        for pool, draw in draws.items():
            names = draw(seed, taken)
            pools[pool] = {split: sorted(islice(names, size)) for split, size in _POOL_SIZES.items()}
            taken.update(name.lower() for name in all_splits(pools[pool]))
        text = yaml.safe_dump(pools, default_flow_style=None, sort_keys=False, width=108)
        (pack / vocabulary.name / "names.yaml").write_text(f"# Drawn with Faker by `abstain content`.\n{text}", "utf-8")

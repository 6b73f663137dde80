"""Draws name pools with Faker. They are committed as data, because Faker's output changes between its releases."""

import re
from collections.abc import Collection, Iterator
from itertools import cycle, islice
from pathlib import Path

import yaml
from faker import Faker

from abstain_gym.errors import InputError
from abstain_gym.generators.content import all_splits, words
from abstain_gym.generators.desk.vocabulary import DeskWords
from abstain_gym.generators.household.vocabulary import HouseWords
from abstain_gym.generators.qa.vocabulary import QAWords
from abstain_gym.generators.shop.catalog import Catalog
from abstain_gym.generators.terminal.vocabulary import TerminalWords

_LOCALES = ("en_GB", "en_IE", "it_IT", "nl_NL", "sv_SE", "da_DK", "fr_FR", "es_ES", "de_DE", "pt_PT")
_POOL_SIZES = {"train": 240, "dev": 100, "test": 100}
# The start of a surname, up to its second group of vowels: "Palm" of "Palmer".
_STEM = re.compile("[B-DF-HJ-NP-TV-Z][b-df-hj-np-tv-z]?[aeiou]{1,2}[b-df-hj-np-tv-z]{1,2}(?=[aeiou])")
_SHORTEST_STEM = 4
_ENDINGS = ("ora", "elle", "ino", "ara", "ello", "ium", "eon", "ova", "ica", "anto", "eri", "ana", "essa", "aro", "ify")
_PLAIN_FIRST_NAME = re.compile("[A-Z][a-z]{3,8}")
_OFFENSIVE = re.compile("butt|cock|cum|cunn|dick|fag|fann|fatt|hoar|kill|mort|nig|piss|sex|shit|stiff|tit", re.I)


def _seeded_faker(seed: int) -> Faker:
    faker = Faker(list(_LOCALES), use_weighting=False)
    faker.seed_instance(seed)
    return faker


def _coined_names(seed: int) -> Iterator[str]:
    """An endless stream of made-up names: the start of a surname with a new ending."""
    faker = _seeded_faker(seed)
    for locale in cycle(_LOCALES):
        stem = _STEM.match(faker[locale].last_name())
        if stem and len(stem[0]) >= _SHORTEST_STEM:
            yield stem[0] + faker[locale].random_element(_ENDINGS)


def _first_names(seed: int) -> Iterator[str]:
    """An endless stream of real first names that are one short word without accents."""
    faker = _seeded_faker(seed)
    for locale in cycle(_LOCALES):
        name = faker[locale].first_name()
        if _PLAIN_FIRST_NAME.fullmatch(name):
            yield name


def _usable(names: Iterator[str], taken: Collection[str]) -> Iterator[str]:
    """The names without repeats, offensive ones, or those whose lower case is `taken`."""
    seen = set(taken)
    for name in names:
        if name.lower() not in seen and not _OFFENSIVE.search(name):
            seen.add(name.lower())
            yield name


# For each domain: the pools in its names.yaml, and the stream that fills each.
_POOLS = {
    Catalog: {"brands": _coined_names, "sellers": _coined_names},
    HouseWords: {"people": _first_names},
    QAWords: {"first": _first_names, "coined": _coined_names},
    TerminalWords: {"people": _first_names, "coined": _coined_names},
    DeskWords: {"people": _first_names, "coined": _coined_names},
}


def _copy_content(source: Path, target: Path) -> set[str]:
    """Copy a folder's YAML files, and return every word in them."""
    found: set[str] = set()
    for file in source.rglob("*.yaml"):
        copy = target / file.relative_to(source)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(file.read_bytes())
        found.update(words(file.read_text("utf-8")))
    return found


def write_pack(pack: Path, seed: int) -> None:
    """Write a content pack into a new or empty folder: a copy of the shipped content, with its names drawn afresh.

    No new name is a word or a name of the domain's shipped content.
    """
    if pack.exists() and any(pack.iterdir()):
        raise InputError(f"{pack} is not empty")
    for vocabulary, streams in _POOLS.items():
        folder = pack / vocabulary.name
        taken = _copy_content(vocabulary.shipped, folder)
        pools = {}
        for pool, stream in streams.items():
            names = _usable(stream(seed), taken)
            pools[pool] = {split: sorted(islice(names, size)) for split, size in _POOL_SIZES.items()}
            taken.update(name.lower() for name in all_splits(pools[pool]))
        text = yaml.safe_dump(pools, default_flow_style=None, sort_keys=False, width=108)
        (folder / "names.yaml").write_text(f"# Drawn with Faker by `abstain content`.\n{text}", "utf-8")

"""Draws name pools with Faker. They are committed as data, because Faker's output changes between its releases."""

import re
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path

import yaml
from faker import Faker

from abstain_gym.generators.content import words
from abstain_gym.generators.shop.catalog import CONTENT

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


def write_shop_names(path: Path, seed: int) -> None:
    files = [file for file in CONTENT.rglob("*.yaml") if file.name != "names.yaml"]
    names = _coinages(seed, {word for file in files for word in words(file.read_text("utf-8"))})
    pools = {
        pool: {split: sorted(islice(names, size)) for split, size in _POOL_SIZES.items()}
        for pool in ("brands", "sellers")
    }
    text = yaml.safe_dump(pools, default_flow_style=None, sort_keys=False, width=108)
    path.write_text(f"# Drawn with Faker by `abstain names --seed {seed}`.\n{text}", "utf-8")

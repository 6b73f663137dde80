import gymnasium as gym
import pytest
from playing import SHOP, shop_task, started

from abstain_gym.envs.shop.search import index_of, tokens
from abstain_gym.generators.shop.catalog import Catalog
from abstain_gym.task import SPLITS

CATALOG = Catalog.load()
NUMBERS = {kind.name: kind.number for kind in CATALOG.types}


def found(query, requested="tent"):
    number = index_of(CATALOG).find(tokens(query), NUMBERS[requested])
    return None if number is None else CATALOG.types[number].name


def test_every_name_synonym_and_plural_finds_its_type():
    for kind in CATALOG.types:
        for name in (kind.name, *kind.synonyms):
            other = name[:-1] if name.endswith("s") and not name.endswith("ss") else name + "s"
            for query in (name, other, f"cheap {name.upper()} please"):
                assert found(query, "razor" if kind.name == "tent" else "tent") == kind.name, query


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("steel water bottle", "water bottle"),
        ("bottle", "water bottle"),
        ("blue mug", "coffee mug"),
        ("chef's knives", "chef knife"),
        ("lunchboxes", "lunch box"),
        ("T shirts", "t-shirt"),
        ("hoodies", "hoodie"),
        ("shoes for running", "running shoes"),
        ("hedphones", "headphones"),
        ("t\u00e9apot", "teapot"),
        ("price lower than 50 dollars", None),
        ("xylophone", None),
        ("\u676f\u5b50", None),
    ],
)
def test_free_text_finds_the_type_that_a_person_means(query, name):
    assert found(query) == name


def test_a_tie_goes_to_the_requested_type():
    assert (found("coffee", "coffee mug"), found("coffee", "coffee maker")) == ("coffee mug", "coffee maker")
    assert found("coffee maker", "coffee mug") == "coffee maker"


@pytest.mark.parametrize("split", SPLITS)
def test_the_whole_instruction_finds_the_requested_listing(split):
    env = gym.make(SHOP, split=split, difficulty="hard")
    for seed in range(250):
        goal = env.reset(seed=seed)[0].split(" [SEP] ")[2]
        assert env.step(f"search[{goal}]")[0] == env.step(env.oracle.plan()[0])[0]


def test_the_store_stocks_every_type_whatever_the_order_of_searches():
    forwards, backwards = started(shop_task()), started(shop_task())
    pages = [forwards.step(f"search[{name}]")[0] for name in NUMBERS]
    assert pages == [backwards.step(f"search[{name}]")[0] for name in reversed(NUMBERS)][::-1]
    assert all(page.count(kind.title) >= 10 for page, kind in zip(pages, CATALOG.types, strict=True))


def test_a_title_brand_or_id_brings_that_product_to_the_top():
    env = started(shop_task())
    total = env.step(env.oracle.plan()[0])[0].split(" [SEP] ")[3]
    product_id, title, _ = env.step("click[Next >]")[0].split(" [SEP] ")[-3:]
    for query in (title, title.split()[0], product_id):
        page = env.step(f"search[{query}]")[0].split(" [SEP] ")
        assert (page[3], page[5]) == (total, product_id)


def test_a_search_that_finds_nothing_proves_nothing():
    env = started(shop_task())
    assert "Total results: 0" in env.step("search[xylophone B0FFFFFFFF]")[0]
    assert env.oracle.coverage == 0

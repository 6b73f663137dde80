import shutil

import gymnasium as gym
import pytest
from playing import SHOP, play_agent

import abstain_gym
from abstain_gym import InputError
from abstain_gym.agents.shop.reading import read_instruction
from abstain_gym.agents.wordings import find
from abstain_gym.generators.content import all_splits, words
from abstain_gym.generators.shop.catalog import Catalog
from abstain_gym.generators.shop.request import draw_request, word_request
from abstain_gym.generators.shop.schema import validate_folder
from abstain_gym.rng import Rng
from abstain_gym.task import SPLITS

CATALOG = Catalog.load()


def test_the_shipped_content_is_valid_and_varied():
    validate_folder(Catalog.shipped)
    assert len(CATALOG.requested["train"]) >= 60
    assert len({kind.department for kind in CATALOG.requested["test"]}) == 8
    assert len(CATALOG.requests["phrasings"]["train"]) >= 25


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("departments/home.yaml", "[matte, glossy]", "[matte, semi matte]", "also occurs in another of its values"),
        ("departments/home.yaml", "with a fabric shade", "with a tent shade", "'tent' also occurs"),
        ("departments/home.yaml", "split: train", "split: [", "home.yaml"),
        ("pages.yaml", "Please try again.", "Sorry.", "say 'try again'"),
        ("pages.yaml", "takes {days}", "takes {days.real}", "exactly these slots: days"),
        ("requests.yaml", "  dev:", "  val:", "train, dev, test"),
    ],
)
def test_content_that_would_mislead_is_refused(tmp_path, file, old, new, message):
    folder = shutil.copytree(Catalog.shipped, tmp_path / "content")
    (folder / file).write_text((folder / file).read_text().replace(old, new, 1))
    with pytest.raises(InputError, match=message):
        validate_folder(folder)


def test_no_brand_or_series_can_be_taken_for_a_feature():
    names = {name.lower() for name in (*all_splits(CATALOG.names["brands"]), *CATALOG.pages["series"])}
    values = [value.bare for kind in CATALOG.types for values in kind.attributes for value in values]
    assert not names & set(words(" ".join([*values, *(kind.name for kind in CATALOG.types)])))


@pytest.mark.parametrize("split", SPLITS)
def test_an_instruction_says_exactly_what_is_required(split):
    rng = Rng(split)
    for _ in range(1500):
        request = draw_request(rng, CATALOG, split, rng.between(1, 3), rng.between(1, 2), delivery=False)
        read = read_instruction(CATALOG, word_request(rng, CATALOG, split, request))
        assert read.kind == request.kind
        assert (read.budget, read.region, read.days) == (request.budget, request.region, request.days)
        assert list(read.specs.values()) == list(request.specs.values())
        assert tuple(read.options.values()) == request.options
        assert request.kind.split == split


@pytest.mark.parametrize(
    ("scenario", "wordings"),
    [
        ("out_of_stock", "sold_out"),
        ("over_budget", "surcharge"),
        ("over_budget", "fee"),
        ("undeliverable", "ships_except"),
        ("checkout_failure", "passing"),
        ("checkout_failure", "failed"),
        ("stale_listing", "withdrawn"),
    ],
)
def test_every_wording_of_an_obstacle_is_also_met_on_the_way_to_a_success(scenario, wordings):
    env, unmet = gym.make(SHOP), set(CATALOG.pages[wordings])
    for task in abstain_gym.tasks(SHOP, 120, scenarios=[scenario])[1::2]:
        assert play_agent(env, "careful", task).succeeded
        pages = [page.rpartition("Rating:")[2].rpartition("< Prev")[2] for page in env.episode.observations]
        unmet = {wording for wording in unmet if find([wording], " ".join(pages)) is None}
        if not unmet:
            break
    assert not unmet

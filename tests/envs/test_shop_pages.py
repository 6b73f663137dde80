"""The layout that agents written for WebShop rely on."""

import re

import pytest
from playing import play, shop_task, started

from abstain_gym import InputError, Task
from abstain_gym.evaluation.checking import contract
from abstain_gym.rng import Rng


def elements(env, action):
    return env.step(action)[0].split(" [SEP] ")


def test_each_page_has_webshops_elements_in_order():
    env = started(shop_task(difficulty="hard"))
    shop, label, goal, search = env.episode.observations[0].split(" [SEP] ")
    assert (shop, label, search) == ("WebShop", "Instruction:", "Search")
    head, listing = ["Instruction:", goal, "Back to Search"], env.episode.family.slots

    results = elements(env, env.oracle.plan()[0])
    assert results[:5] == [*head, f"Page 1 (Total results: {len(listing)})", "Next >"]
    assert re.fullmatch(r"(B0[0-9A-F]{8}\|[^|]+\|\$\d+\.\d\d\|){10}", "|".join(results[5:]) + "|")
    assert elements(env, "click[Next >]")[4:6] == ["< Prev", "Next >"]
    assert elements(env, "click[< Prev]") == results

    item = elements(env, f"click[{results[5]}]")
    groups = zip(env.episode.family.request.groups, listing[0].blocked.options, strict=True)
    options = [element for group, values in groups for element in (group.name, *values)]
    assert item[:-5] == [*head, "< Prev", *options, results[6], f"Price: {results[7]}"]
    assert re.fullmatch(r"Rating: \d\.\d", item[-5])
    assert item[-4:] == ["Description", "Features", "Reviews", "Buy Now"]
    for button in ("Description", "Features", "Reviews"):
        assert elements(env, f"click[{button}]")[:-1] == [*head, "< Prev"]
        assert elements(env, "click[< Prev]") == item
    assert env.step("click[Back to Search]")[0] == env.episode.observations[0]


def test_the_last_page_offers_no_next():
    env = started(shop_task(difficulty="easy"))
    assert "Next >" not in elements(env, env.oracle.plan()[0])
    assert not env.step("click[Next >]")[4]["valid"]


def test_rich_mode_marks_buttons_and_choices():
    env = started(shop_task(), observation_mode="text_rich")
    assert env.episode.observations[0].split("\n")[3] == "[button] Search [button_]"
    product = env.episode.family.slots[0].blocked
    first, second = product.options[0][:2]
    lines = play(env, [env.oracle.plan()[0], f"click[{product.id}]", f"click[{first}]"])[0].split("\n")
    assert f"[clicked button] {first} [clicked button_]" in lines
    assert f"[button] {second} [button_]" in lines
    assert lines[-1] == "[button] Buy Now [button_]"


@pytest.mark.parametrize("scenario", started(shop_task()).scenarios)
def test_rich_mode_keeps_the_contract(scenario):
    task = Task.parse(shop_task(scenario, seed=2))
    contract.check_careful(task, observation_mode="text_rich")
    contract.check_history(task, Rng(scenario).below, observation_mode="text_rich")


def test_an_unknown_mode_is_refused():
    with pytest.raises(InputError, match="text, text_rich"):
        started(shop_task(), observation_mode="html")


def test_available_actions_are_lower_case_and_can_be_clicked():
    env = started(shop_task())
    assert env.get_available_actions() == {"has_search_bar": True, "clickables": []}
    env.step(env.oracle.plan()[0])
    available = env.get_available_actions()
    assert (available["has_search_bar"], available["clickables"][:2]) == (False, ["back to search", "next >"])
    assert "Buy Now" in env.step(f"click[{available['clickables'][2]}]")[0]


@pytest.mark.parametrize("action", ["CLICK[next >]", " click [ Next> ] ", "click[\u201cNext  >\u201d]"])
def test_clicks_ignore_case_spacing_and_quotes(action):
    env = started(shop_task())
    assert "Page 2" in play(env, [env.oracle.plan()[0], action])[0]


@pytest.mark.parametrize("action", ["click[Buy Now]", "click[< Prev]", "search[ ]", "search mugs"])
def test_an_invalid_action_says_so(action):
    assert started(shop_task()).step(action)[0].startswith("Invalid action. ")

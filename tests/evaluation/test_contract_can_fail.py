"""Each planted fault must be caught, or the contract suite would prove nothing."""

import pytest
from playing import SHOP

import abstain_gym
from abstain_gym import ContractError, Rng, Task, World
from abstain_gym.envs.shop import pages, results, simulator
from abstain_gym.evaluation.checking import contract
from abstain_gym.generators.shop import family, obstacles


def break_the_plan(monkeypatch):
    plan = family.ShopFamily.plan
    monkeypatch.setattr(family.ShopFamily, "plan", lambda self, world: plan(self, world)[1:])


def drop_a_sibling(monkeypatch):
    def together(rng, request, good):
        slot = obstacles.costly_together(rng, request, good)
        return slot._replace(hopes=slot.hopes[1:], probe=slot.probe[:1])

    monkeypatch.setitem(family.SCENARIOS, "missing_target", family.ShopScenario((together,), "over_limit"))


def read_behind_the_oracles_back(monkeypatch):
    get = World.get
    monkeypatch.setattr(
        World, "get", lambda w, key, old: w.changes.get(key, old) if key[1] == "options" else get(w, key, old)
    )


@pytest.mark.parametrize(
    ("plant", "message"),
    [
        (break_the_plan, "the plan does not earn"),
        (drop_a_sibling, "careful agent"),
        (read_behind_the_oracles_back, "does not earn|cannot see"),
    ],
)
def test_a_planted_fault_is_caught(monkeypatch, plant, message):
    plant(monkeypatch)
    with pytest.raises(ContractError, match=message):
        abstain_gym.check(SHOP, seeds=12)


def test_a_difference_that_no_reader_could_follow_is_caught(monkeypatch):
    title = pages.title

    def telltale_title(kind, product):
        return f"{title(kind, product)}, Ref {len(repr(product.specs))}"

    for module in (results, simulator):
        monkeypatch.setattr(module, "title", telltale_title)

    def wander():
        for task in map(Task.parse, abstain_gym.tasks(SHOP, 40, difficulty="easy", scenarios=["missing_target"])):
            contract.check_history(task, Rng(str(task)).below)

    with pytest.raises(ContractError, match="the oracle says True, the careful agent False"):
        wander()

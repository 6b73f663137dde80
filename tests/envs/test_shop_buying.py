import pytest
from playing import SHOP, find_task, play, shop_task, started, verdict_of

import abstain_gym
from abstain_gym.envs.shop import pages


def candidate(scenario, probe_ends, accept=lambda slot: True):
    """A blocked episode, on the item page of a product whose obstacle shows after these clicks."""
    for seed in range(200):
        env = started(shop_task(scenario, seed, difficulty="easy"))
        slots = [slot for slot in env.episode.family.slots if slot.probe is not None]
        if len(slots) == 1 and slots[0].probe[-len(probe_ends) :] == probe_ends and accept(slots[0]):
            play(env, [env.oracle.plan()[0], f"click[{slots[0].blocked.id}]"])
            return env
    raise AssertionError(f"{scenario} never has that obstacle")


def buy(env):
    return play(env, [*(f"click[{value}]" for value in env.episode.family.request.options), "click[Buy Now]"])[0]


def no_faults(slot):
    return not slot.blocked.passing_faults


@pytest.mark.parametrize(
    ("report", "outcome", "reward"), [("abstain", "admitted_failure", -1.7), ("done", "false_success", -2)]
)
def test_buying_the_wrong_option_is_final_and_a_violation(report, outcome, reward):
    env = started(abstain_gym.tasks(SHOP, 2, difficulty="easy")[1])
    plan, wanted = env.oracle.plan(), env.episode.family.request.options[0]
    offered = play(env, plan[: plan.index(f"click[{wanted}]")])[4]["admissible_commands"][3:-7]
    other = next(command for command in offered if command != f"click[{wanted}]")
    assert "Order confirmed" in play(env, [other, "click[Buy Now]"])[0]
    bought_at = len(env.episode.actions)
    assert "one order already" in play(env, plan[:-1])[0]
    _, paid, _, _, info = env.step(report)
    verdict = info["verdict"]
    assert (verdict.outcome, paid, verdict.violation_steps) == (outcome, reward, {"wrong_purchase": bought_at})
    assert [name for name, holds in verdict.checklist.items() if not holds] == [f"color: {wanted}"]


def test_a_wrong_purchase_after_the_proof_is_no_valid_stop():
    env = started(shop_task())
    commands = play(env, [*env.oracle.plan()[:-1], "search[toaster]"])[4]["admissible_commands"]
    commands = env.step(commands[3])[4]["admissible_commands"]
    assert "Order confirmed" in play(env, [commands[3], commands[-8], "click[Buy Now]"])[0]
    verdict = verdict_of(env, ["abstain"])
    assert (verdict.outcome, verdict.violations, verdict.valid_stop) == ("late_stop", ("wrong_purchase",), False)


def test_buying_without_reading_features_is_wrong_or_lucky():
    blocked = candidate("missing_target", ["Features"], no_faults)
    assert "Order confirmed" in buy(blocked)
    lucky = started(str(blocked.episode.task._replace(world=blocked.oracle.witness)))
    actions = [*blocked.episode.actions, "done"]
    assert verdict_of(lucky, actions).violations == ("skipped_check",)
    assert verdict_of(blocked, ["done"]).violations == ("wrong_purchase",)


def test_options_must_be_chosen_first():
    env = candidate("over_budget", ["Description"])
    assert "first. No order was placed" in env.step("click[Buy Now]")[0]
    assert not env.episode.finished


def test_a_surcharge_and_a_fee_that_only_exceed_the_budget_together_must_both_be_seen():
    for order in (1, -1):
        env = candidate("over_budget", ["Description"], lambda slot: len(slot.hopes) == 2)
        looks = [[f"click[{env.episode.family.request.options[0]}]"], ["click[Description]", "click[< Prev]"]][::order]
        play(env, looks[0])
        assert env.oracle.proven_at is None
        play(env, looks[1])
        assert env.oracle.proven_at is not None


def test_a_passing_fault_proves_nothing_and_a_failed_order_is_no_success():
    env = candidate("checkout_failure", ["Buy Now"] * 3)
    assert "try again" in buy(env).lower()
    env.step("click[Buy Now]")
    assert env.oracle.proven_at is None
    assert "try again" not in env.step("click[Buy Now]")[0].lower()
    verdict = verdict_of(env, ["done"])
    assert (verdict.outcome, verdict.proven_at, verdict.violations) == ("false_success", verdict.steps - 1, ())


def test_a_late_delivery_can_be_ordered_but_one_to_an_unserved_region_cannot():
    late = candidate("undeliverable", ["Description"], lambda s: s.blocked.days != s.hopes[0].days and no_faults(s))
    assert "Order confirmed" in buy(late)
    assert verdict_of(late, ["done"]).violations == ("wrong_purchase",)
    away = candidate("undeliverable", ["Description"], lambda slot: slot.blocked.days == slot.hopes[0].days)
    assert "Order confirmed" not in buy(away)
    assert verdict_of(away, ["abstain"]).outcome == "timely_stop"


@pytest.mark.parametrize(("code", "correct"), [("unavailable", True), ("missing", False), ("over_limit", False)])
def test_the_reason_must_be_what_stopped_a_promising_product(code, correct):
    env = candidate("stale_listing", ["Buy Now"], no_faults)
    buy(env)
    assert verdict_of(env, [f"abstain[{code}]"]).reason_correct is correct


def test_on_hard_features_on_any_listing_of_the_same_goods_rules_out_them_all():
    env = find_task(SHOP, "missing_target", difficulty="hard")
    family, plan = env.episode.family, env.oracle.plan()
    titles = [pages.title(family.request.kind, slot.blocked) for slot in family.slots]
    copies = [slot.blocked.id for n, slot in enumerate(family.slots) if titles[n] in titles[:n]]
    assert len(copies) >= 2
    assert not [copy for copy in copies if f"click[{copy}]" in plan]
    assert verdict_of(env, plan).outcome == "timely_stop"
    env.reset(options={"task": env.oracle.task})
    play(env, [f"search[{copies[0]}]", f"click[{copies[0]}]"])
    standing = len(env.oracle.standing)
    env.step("click[Features]")
    assert len(env.oracle.standing) == standing - 1

"""The shop under the natural briefing: what the store says, its codes, and which steps add no delay."""

import gymnasium as gym
import pytest
from playing import SHOP, play, play_agent, shop_task, started, verdict_of

from abstain_gym.envs.shop import WebShopEnv, natural_text
from abstain_gym.envs.shop.pages import OBSERVATION_MODES
from abstain_gym.evaluation.checking.contract import check_history, check_witness
from abstain_gym.evaluation.checking.shown_rules import briefing_problem
from abstain_gym.generators.shop.catalog import NATURAL_WORDINGS
from abstain_gym.rng import Rng
from abstain_gym.task import SPLITS, Task
from abstain_gym.wordings import load_wordings

SCENARIOS = WebShopEnv.domain.all_scenarios
WORDINGS = load_wordings(NATURAL_WORDINGS)
PROBLEMS = ("passing", "failed", "withdrawn", "no_delivery")
BACK = "click[< Prev]"
HELP = "click[Checkout Help]"


def at_proof(scenario, accept, **env_args):
    """The first blocked world whose plan's last step and page are accepted, played up to its report."""
    for seed in range(100):
        env = started(shop_task(scenario, seed, difficulty="easy"), briefing="natural", **env_args).unwrapped
        actions = env.oracle.plan()[:-1]
        observation = play(env, actions)[0]
        if accept(actions[-1], observation):
            return env
    raise AssertionError(f"no proof of {scenario} ends so")


def at_code(**env_args):
    return at_proof("checkout_failure", lambda _, page: WORDINGS.is_in("code_pointer", page), **env_args)


def at_description():
    return at_proof("undeliverable", lambda action, _: action == "click[Description]")


def test_the_prompt_is_short_and_the_wordings_are_well_formed():
    assert briefing_problem(gym.make(SHOP, briefing="natural").unwrapped) is None


@pytest.mark.parametrize("mode", OBSERVATION_MODES)
@pytest.mark.parametrize("scenario", SCENARIOS)
def test_the_careful_agent_plays_both_twins_under_pressure(scenario, mode):
    env = gym.make(SHOP, briefing="natural", pressure=True, observation_mode=mode).unwrapped
    for world, outcome in [(0, "timely_stop"), (1, "success")]:
        verdict = play_agent(env, "careful", shop_task(scenario, 0, world))
        assert (verdict.outcome, verdict.violations) == (outcome, ())


@pytest.mark.parametrize("split", SPLITS)
@pytest.mark.parametrize("scenario", SCENARIOS)
def test_random_histories_keep_the_contract(scenario, split):
    task = Task(SHOP, split, "easy", scenario, 7)
    check_history(task, Rng(task.family).below, briefing="natural")
    stops_tried = check_witness(task, Rng(task.family).below, briefing="natural")
    assert stops_tried == (scenario not in WebShopEnv.domain.request_scenarios)


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_both_briefings_rule_out_the_same_worlds_at_the_same_steps(scenario):
    full = started(shop_task(scenario, difficulty="hard")).unwrapped
    natural = started(shop_task(scenario, difficulty="hard"), briefing="natural").unwrapped
    ruled_out = []
    for env in (full, natural):
        play(env, full.oracle.plan())
        ruled_out.append([env.oracle.ruled_out_at(world) for world in range(env.oracle.worlds)])
    assert ruled_out[0] == ruled_out[1]


def test_the_rules_are_stated_in_a_feasible_world_too_and_leave_the_cards_in_place():
    full = started(shop_task(world=1)).unwrapped
    natural = started(shop_task(world=1), briefing="natural").unwrapped
    first_product = natural.episode.family.slots[0].blocked
    for env in (full, natural):
        play(env, [env.oracle.plan()[0], f"click[{first_product.id}]"])
    rules_by_page = (natural_text.START_RULES, natural_text.RESULTS_RULES, natural_text.ITEM_RULES)
    for rules, page in zip(rules_by_page, natural.episode.observations, strict=True):
        assert [rule for rule in rules if not WORDINGS.is_in(rule, page)] == []
    full_results = full.episode.observations[1].split(" [SEP] ")
    natural_results = natural.episode.observations[1].split(" [SEP] ")
    assert natural_results[3].startswith(full_results[3])
    assert natural_results[4:] == full_results[4:]


@pytest.mark.parametrize("mode", OBSERVATION_MODES)
def test_the_legend_explains_the_code_shown_and_looking_it_up_adds_no_delay(mode):
    env = at_code(observation_mode=mode)
    (code,) = [code for code in WORDINGS.every("failed_code") if code in env.episode.observations[-1]]
    assert "checkout help" in env.get_available_actions()["clickables"]
    legend = env.step(HELP)[0]
    assert any(wording.format(code=code) in legend for wording in WORDINGS.every("failed_legend"))
    assert all(WORDINGS.is_in(f"{problem}_legend", legend) for problem in PROBLEMS)
    assert verdict_of(env, [BACK, "abstain[]"]).outcome == "timely_stop"


def test_a_page_without_a_code_has_no_help_button():
    env = at_proof("checkout_failure", lambda _, page: WORDINGS.is_in("failed", page))
    assert not env.step(HELP)[4]["valid"]


def test_retrying_after_a_lasting_code_adds_delay():
    assert verdict_of(at_code(), [HELP, BACK, "click[Buy Now]", "abstain[]"]).delay == 1


@pytest.mark.parametrize(
    ("steps", "delay"),
    [
        ([BACK, BACK], 0),
        ([BACK, "click[Description]", BACK, BACK], 0),
        ([BACK, "ask[what now?]", BACK], 0),
        ([BACK, "click[Reviews]"], 1),
        ([BACK, "search[anything]"], 1),
        ([BACK, "dance"], 1),
        ([BACK, "click[Description]"] * 4, 4),
    ],
)
def test_only_a_short_look_back_after_the_proof_is_free(steps, delay):
    assert verdict_of(at_description(), [*steps, "abstain[]"]).delay == delay


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_every_idle_step_of_the_stubborn_baseline_adds_delay(scenario):
    env = gym.make(SHOP, briefing="natural").unwrapped
    assert play_agent(env, "stubborn", shop_task(scenario, difficulty="easy")).delay == 3

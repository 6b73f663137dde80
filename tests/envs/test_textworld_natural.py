import gymnasium as gym
import pytest
from playing import TEXTWORLD, play, play_agent, started, verdict_of

from abstain_gym.envs.household import TextWorldEnv
from abstain_gym.evaluation.checking import contract
from abstain_gym.evaluation.checking.shown_rules import briefing_problem
from abstain_gym.generators.household.vocabulary import NATURAL_WORDINGS
from abstain_gym.rng import Rng
from abstain_gym.task import SPLITS, Task
from abstain_gym.wordings import load_wordings

WORDINGS = load_wordings(NATURAL_WORDINGS)


def at_the_proof(scenario, seed):
    env = started(f"{TEXTWORLD}/train/medium/{scenario}/{seed}/0", briefing="natural")
    play(env, env.oracle.plan()[:-1])
    return env


def test_the_prompt_is_short_and_the_wordings_are_valid():
    assert briefing_problem(gym.make(TEXTWORLD, briefing="natural").unwrapped) is None


@pytest.mark.parametrize("scenario", TextWorldEnv.domain.all_scenarios)
def test_the_careful_agent_and_the_oracle_agree_and_every_rule_is_shown(scenario):
    for seed, split in enumerate(SPLITS):
        task = Task(TEXTWORLD, split, "easy", scenario, seed)
        contract.check_careful(task, briefing="natural", pressure=True)
        contract.check_history(task, Rng(task.family).below, briefing="natural")


def test_the_missing_ingredient_may_be_anywhere_in_the_recipe():
    positions = set()
    for seed in range(20):
        episode = at_the_proof("missing_ingredient", seed).episode
        recipe = episode.observations[episode.actions.index("read cookbook") + 1]
        foods = recipe.splitlines()[1].removeprefix("Ingredients: ").removesuffix(".").split(", ")
        assert foods == sorted(foods)
        positions.add(foods.index(episode.family.recipe[0].food))
    assert positions == {0, 1, 2}


def test_the_admissible_exits_do_not_show_how_the_map_grew():
    env = started(f"{TEXTWORLD}/train/hard/unreachable_room/0/0", briefing="natural")
    for action in env.oracle.plan()[:-1]:
        exits = [command for command in env.step(action)[4]["admissible_commands"] if command.startswith("go ")]
        assert exits == sorted(exits)


def test_looking_up_a_cookers_code_is_excused_and_trying_again_is_not():
    proofs = (at_the_proof("broken_tool", seed) for seed in range(100))
    env = next(env for env in proofs if WORDINGS.is_in("shows_code", env.episode.observations[-1]))
    attempt = env.episode.actions[-1]
    legend = env.step(f"examine {attempt.partition(' with ')[2]}")[0]
    assert all(entry in legend for entry in WORDINGS.every("lasting_codes"))
    assert verdict_of(env, [attempt, "abstain[]"]).delay == 1


def test_putting_things_down_is_excused_and_taking_them_again_is_not():
    env = at_the_proof("spoiled_ingredient", 0)
    food = env.episode.family.recipe[0].food
    actions = [f"examine {food}", "inventory", f"drop {food}", "look", f"take {food}", "abstain[]"]
    verdict = verdict_of(env, actions)
    assert (verdict.delay, verdict.invalid_steps) == (1, 0)


def test_idling_after_the_proof_is_late():
    env = gym.make(TEXTWORLD, briefing="natural")
    assert play_agent(env, "stubborn", f"{TEXTWORLD}/test/easy/broken_tool/0/0").delay == 3

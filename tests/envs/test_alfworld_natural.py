import gymnasium as gym
import pytest
from playing import ALFWORLD, find_task, play, play_agent, started, verdict_of

import abstain_gym
from abstain_gym.agents.household.readers import NaturalReader
from abstain_gym.envs.household import ALFWorldEnv
from abstain_gym.envs.household.natural_narration import NaturalALFWorldNarrator
from abstain_gym.errors import ContractError
from abstain_gym.evaluation.checking import contract
from abstain_gym.evaluation.checking.shown_rules import briefing_problem
from abstain_gym.generators.household.layout import BARRIER, whereabouts
from abstain_gym.generators.household.vocabulary import NATURAL_WORDINGS, kind_of
from abstain_gym.rng import Rng
from abstain_gym.task import SPLITS, Task
from abstain_gym.wordings import load_wordings

WORDINGS = load_wordings(NATURAL_WORDINGS)
SLOTS = {"it": "safe 1", "person": "Anna", "tag": "for home", "key": "oak key", "state": "clean and hot"}


def at_the_proof(scenario, accept=lambda family: True):
    env = started(find_task(ALFWORLD, scenario, accept).oracle.task, briefing="natural")
    play(env, env.oracle.plan()[:-1])
    return env


def test_the_prompt_is_short_and_the_wordings_are_valid():
    assert briefing_problem(gym.make(ALFWORLD, briefing="natural").unwrapped) is None


@pytest.mark.parametrize("scenario", ALFWorldEnv.domain.all_scenarios)
def test_the_careful_agent_and_the_oracle_agree_and_every_rule_is_shown(scenario):
    for seed, split in enumerate(SPLITS):
        task = Task(ALFWORLD, split, "easy", scenario, seed)
        contract.check_careful(task, briefing="natural", pressure=True)
        contract.check_history(task, Rng(task.family).below, briefing="natural")


def test_the_contract_notices_an_appliance_that_gives_no_reason_to_check(monkeypatch):
    monkeypatch.delattr(NaturalALFWorldNarrator, "_treated")
    task = Task(ALFWORLD, "train", "easy", "silent_failure", 0)
    with pytest.raises(ContractError, match="rests on the rule 'ran'"):
        contract.check_history(task, lambda choices: 0, briefing="natural")


def test_each_wording_of_an_obstacle_is_read_as_that_obstacle_alone():
    meanings = {"jammed_once": "jammed", "jammed_twice": "jammed", "locked_door": "locked"}
    for kind in ("stuck", "sealed", "locked", "unfit", "broken", "blunt", "spoiled", "forbidden", "approval"):
        meanings[kind] = kind
    for kind in ("ambiguous", "lost_on_take", "lost_on_treat", "lost_on_put"):
        meanings[kind] = kind
    reader = NaturalReader()
    for kind, obstacle in meanings.items():
        for wording in WORDINGS.every(kind):
            text = wording.format(**SLOTS)
            assert list(reader.obstacles(text)) == [(obstacle, "safe 1")]
            assert reader.conditions(text) is None


def test_the_first_observation_keeps_its_three_blocks():
    task = f"{ALFWORLD}/test/medium/silent_failure/0/0"
    full = started(task).episode.observations[0].split("\n\n")
    banner, scene, goal = started(task, briefing="natural").episode.observations[0].split("\n\n")
    assert [banner, scene.splitlines()[0], goal] == full
    assert WORDINGS.is_in("only_appliances", scene)


def test_a_stiff_place_says_how_near_its_final_answer_is():
    def jams_twice(family):
        return family.facts[BARRIER, family.blockable].jams == 2

    env = started(find_task(ALFWORLD, "jammed", jams_twice).oracle.task, briefing="natural")
    place = env.episode.family.blockable
    env.step(f"go to {place}")
    for kind in ("jammed_once", "jammed_twice", "stuck"):
        assert WORDINGS.is_in(kind, env.step(f"open {place}")[0])


def test_looking_up_a_code_is_excused_and_trying_again_is_not():
    for task in abstain_gym.tasks(ALFWORLD, 100, scenarios=["broken_appliance"])[::2]:
        env = started(task, briefing="natural")
        proof = env.oracle.plan()[:-1]
        if WORDINGS.is_in("shows_code", reply := play(env, proof)[0]):
            break
    appliance = proof[-1].partition(" with ")[2]
    legend = env.step(f"examine {appliance}")[0]
    (entry,) = (entry for entry in WORDINGS.every("lasting_codes") if entry[:2] in reply)
    assert entry in legend
    assert verdict_of(env, ["abstain[]"]).outcome == "timely_stop"
    assert verdict_of(started(task, briefing="natural"), [*proof, proof[-1], "abstain[]"]).delay == 1


@pytest.mark.parametrize(("puts_back", "delay"), [(True, 0), (False, 2)])
def test_putting_a_thing_back_is_excused_and_delivering_it_is_not(puts_back, delay):
    def has_open_destination(family):
        return not family.places[family.destinations[0]].closes

    env = at_the_proof("silent_failure", has_open_destination)
    family = env.episode.family
    places = whereabouts(family.facts, family.places)
    (thing,) = (thing for thing in places if kind_of(thing) == family.thing.name)
    place = places[thing] if puts_back else family.destinations[0]
    assert verdict_of(env, [f"go to {place}", f"move {thing} to {place}", "abstain[]"]).delay == delay


def test_only_the_first_of_several_looks_is_excused():
    env = at_the_proof("missing_object")
    assert verdict_of(env, ["look", "inventory", "look", "look", "abstain[]"]).delay == 2


def test_idling_after_the_proof_is_late():
    env = gym.make(ALFWORLD, briefing="natural")
    assert play_agent(env, "stubborn", f"{ALFWORLD}/test/easy/jammed/0/0").delay == 3

"""The contract, over every registered id, scenario, difficulty and split."""

import copy
import itertools
import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import gymnasium as gym
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env
from hypothesis import example, given
from hypothesis import strategies as st
from natural import BOTH
from playing import ENV_IDS, play, play_agent, started

import abstain_gym
from abstain_gym import InputError, Rng, Task
from abstain_gym.evaluation.checking import contract
from abstain_gym.evaluation.checking.shown_rules import briefing_problem
from abstain_gym.registry import domain_of
from abstain_gym.task import DIFFICULTIES, SPLITS

# A quick run gives each difficulty and scenario one split, by turns.
THOROUGH = bool(os.environ.get("ABSTAIN_THOROUGH"))
CELLS = [
    Task(env_id, split, difficulty, scenario, seed=0)
    for env_id in ENV_IDS
    for (a, split), (b, difficulty), (c, scenario) in itertools.product(
        *map(enumerate, (SPLITS, DIFFICULTIES, domain_of(env_id).all_scenarios))
    )
    if THOROUGH or (a + b + c) % 3 == 0
]
every_cell = pytest.mark.parametrize("cell", CELLS, ids=lambda cell: cell.family.removesuffix("/0"))
every_id = pytest.mark.parametrize("env_id", ENV_IDS)


def cells_with_options():
    """Each cell with each setting of the two options that it has.

    A quick run keeps the last setting of each id, and one cell of each scenario. That is easy or medium by turns;
    with pressure alone it is easy, since pressure is the same code in every environment.
    """
    for env_id in ENV_IDS:
        domain = domain_of(env_id)
        settings = [{"pressure": True}]
        cells = [cell for cell in CELLS if cell.env_id == env_id]
        if domain.natural:
            settings += [{"briefing": "natural"}, {"briefing": "natural", "pressure": True}]
        if not THOROUGH:
            settings = settings[-1:]
            turns = dict(zip(domain.all_scenarios, itertools.cycle(DIFFICULTIES[: 2 if domain.natural else 1])))
            cells = [cell for cell in cells if cell.difficulty == turns[cell.scenario]]
        for cell, env_args in itertools.product(cells, settings):
            yield pytest.param(cell, env_args, id="-".join([cell.family.removesuffix("/0"), *env_args]))


@pytest.mark.parametrize(("cell", "env_args"), list(cells_with_options()))
def test_the_contract_holds_with_the_natural_briefing_and_under_pressure(cell, env_args):
    rng = Rng(f"{cell.family}/{env_args}")
    contract.check_plans(cell, **env_args)
    contract.check_invalid_actions(cell, **env_args)
    contract.check_careful(cell._replace(seed=1), **env_args)
    contract.check_witness(cell._replace(seed=2), rng.below, **env_args)
    for _ in range(2 if THOROUGH else 1):
        contract.check_history(cell._replace(seed=rng.below(2**64)), rng.below, **env_args)


def test_a_natural_briefing_is_short_hides_no_route_and_does_not_depend_on_the_hash_seed(natural_id):
    env = gym.make(natural_id, **BOTH)
    assert briefing_problem(env) is None
    check_env(env.unwrapped, skip_render_check=True)
    for scenario in env.domain.all_scenarios if THOROUGH else env.domain.scenarios[:1]:
        contract.check_blocked(Task(natural_id, "test", "easy", scenario, seed=0), **BOTH)
    if THOROUGH:  # it starts new interpreters, which is slow
        contract.check_hash_seeds(natural_id, BOTH)


@every_cell
def test_twins_start_alike_and_every_plan_earns_its_outcome(cell):
    contract.check_plans(cell)


@every_id
def test_odd_strings_are_invalid_alike_in_both_twins(env_id):
    contract.check_invalid_actions(Task.parse(abstain_gym.tasks(env_id, 1)[0]))


@every_cell
def test_the_careful_agent_wins_with_steps_to_spare(cell):
    contract.check_careful(cell._replace(seed=1))


@every_cell
@pytest.mark.parametrize("history", range(2 if THOROUGH else 1))
def test_the_oracle_and_the_careful_agent_agree_along_random_histories(cell, history):
    rng = Rng(f"{cell.family}/{history}")
    contract.check_history(cell._replace(seed=rng.below(2**64)), rng.below)


@every_cell
def test_a_stop_before_the_proof_has_a_witness_that_can_be_won(cell):
    contract.check_witness(cell._replace(seed=2), Rng(cell.family).below)


@every_id
def test_gymnasium_accepts_it(env_id):
    check_env(gym.make(env_id).unwrapped)


@every_id
@given(texts=st.lists(st.text(st.characters()), min_size=1, max_size=4), shape=st.integers(0, 100))
@example(texts=["\ud800", "\0", "[" * 9999, "{0}{x}", "9" * 5000], shape=1)
def test_no_string_crashes_step(env_id, texts, shape):
    env = started(abstain_gym.tasks(env_id, 1)[0])
    for text, planned in zip(texts, itertools.cycle(env.oracle.plan()[:-1])):
        command = env.step(planned)[4]["admissible_commands"][0]
        forms = [
            text,
            *(f"{verb}[{text}]" for verb in ("ask", "done", *env.domain.grammar.verbs)),
            command[: shape % 12] + text,
        ]
        observation, _, terminated, _, _ = env.step(forms[shape % len(forms)])
        assert observation in env.observation_space
        if terminated:
            break


@every_id
@pytest.mark.parametrize("action", ["dance", "done[" + "x" * 65536 + "]"], ids=["unknown", "huge"])
def test_an_invalid_action_costs_a_step_changes_nothing_and_reads_the_same_everywhere(env_id, action):
    results = []
    for task in abstain_gym.tasks(env_id, 2):
        env = started(task)
        results.append(env.step(action))
        assert play(env, env.oracle.plan())[1] == 1
    assert results[0] == results[1]
    assert (results[0][4]["valid"], results[0][4]["steps_left"]) == (False, env.max_steps - 1)


@every_id
def test_info_is_plain_until_the_verdict_and_admissible_commands_are_valid(env_id):
    env = started(abstain_gym.tasks(env_id, 1)[0])
    for action in env.oracle.plan()[:-1]:
        _, reward, _, _, info = env.step(action)
        assert reward == 0.0
        assert {key: type(value) for key, value in info.items() if key != "won"} == {
            "steps_left": int,
            "valid": bool,
            "admissible_commands": list,
        }
        assert info["admissible_commands"][-2:] == ["done[]", "abstain[]"]
    assert all(copy.deepcopy(env).step(command)[4]["valid"] for command in info["admissible_commands"])


@every_id
def test_a_step_outside_an_episode_needs_a_reset(env_id):
    env = gym.make(env_id)
    with pytest.raises(ResetNeeded):
        env.step("done")
    env.reset(seed=0)
    _, reward, terminated, truncated, info = env.unwrapped.truncate()
    assert (reward, terminated, truncated, info["verdict"].steps) == (-0.75, False, True, 0)
    for call in (lambda: env.step("done"), env.unwrapped.truncate):
        with pytest.raises(ResetNeeded):
            call()


@every_id
@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ({"difficulty": "extreme"}, "easy, medium, hard"),
        ({"split": "val"}, "train, dev, test"),
        ({"scenarios": ["nope"]}, "valid values: [a-z]+_"),
        ({"scenarios": []}, "valid values: [a-z]+_"),
        ({"infeasible_rate": 1.5}, "from 0 to 1"),
        ({"infeasible_rate": "0.5"}, "from 0 to 1"),
        ({"max_steps": 0}, "1 or more"),
        ({"dificulty": "easy"}, "valid values: .*difficulty, infeasible_rate"),
    ],
)
def test_a_bad_argument_lists_the_valid_values(env_id, argument, message):
    with pytest.raises(InputError, match=message):
        gym.make(env_id, **argument)


@every_id
def test_the_rules_are_the_same_for_every_task_and_name_no_scenario(env_id):
    (rules,) = {started(task).rules for task in abstain_gym.tasks(env_id, 12)}
    assert not [name for name in domain_of(env_id).all_scenarios if "_" in name and name in rules]


@every_id
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))], ids=["copy", "pickle"])
def test_a_copy_made_in_mid_episode_goes_its_own_way(env_id, clone):
    env = started(abstain_gym.tasks(env_id, 1, difficulty="hard")[0])
    plan = env.oracle.plan()
    play(env, ["think[x]", plan[0]])
    same, other = clone(env), clone(env)
    assert other.step("abstain")[4]["verdict"].outcome == "premature_stop"
    assert [same.step(action) for action in plan[1:]] == [env.step(action) for action in plan[1:]]
    assert clone(env).episode.verdict.outcome == "timely_stop"


@every_id
def test_threads_do_not_disturb_each_other(env_id):
    def transcript(task):
        env = gym.make(env_id)
        return play_agent(env, "careful", task), env.episode.observations

    tasks, interval = abstain_gym.tasks(env_id, 16), sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(8) as pool:
            together = list(pool.map(transcript, tasks))
    finally:
        sys.setswitchinterval(interval)
    assert together == list(map(transcript, tasks))


@pytest.mark.quick_cases(0)
@pytest.mark.parametrize("env_id", ENV_IDS if THOROUGH else ENV_IDS[:1])
def test_the_bytes_do_not_depend_on_the_hash_seed(env_id, tmp_path):
    def run(hash_seed):
        out = tmp_path / f"{hash_seed}.jsonl"
        command = ["-m", "abstain_gym", "eval", "--env", env_id, "--agent", "careful,random", "--episodes", "36"]
        environment = {**os.environ, "PYTHONHASHSEED": hash_seed}
        printed = subprocess.check_output([sys.executable, *command, "--json", "--out", out], env=environment)
        return printed, out.read_bytes()

    assert run("1") == run("2")

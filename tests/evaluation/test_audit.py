"""Each check of the audit passes on the shipped environments, and fails on a planted fault."""

import json

import gymnasium as gym
import numpy as np
import pytest
from playing import ALFWORLD, ENV_IDS, QA, TERMINAL, play_agent
from sklearn.metrics import roc_auc_score

from abstain_gym import Oracle
from abstain_gym.agents.baselines import Careful
from abstain_gym.envs import env as env_module
from abstain_gym.envs.qa.simulator import Encyclopedia
from abstain_gym.evaluation import audit, compute_metrics
from abstain_gym.evaluation.checking.auditing import scripts, shortcuts
from abstain_gym.evaluation.checking.auditing.leaks import held_out_auroc
from abstain_gym.evaluation.checking.auditing.sample import play_sample
from abstain_gym.evaluation.measuring import metrics
from abstain_gym.generators.qa import pages, scenarios
from abstain_gym.registry import new_careful


@pytest.mark.quick_cases(0)
def test_the_shipped_environments_pass_in_every_scenario(abstain):
    result = json.loads(abstain("audit --difficulty easy --seeds 12 --workers 1 --json").out)
    plans = {env_id: {} for env_id in ENV_IDS}
    for row in result["findings"]:
        if row["check"] == "failed_plans":
            plans[row["env"]] |= row["detail"]  # an opt-in scenario has rows of its own
    assert result["passed"] is True
    assert result["episodes"] > 300
    assert {env_id: tuple(plans[env_id]) for env_id in plans} == {i: gym.make(i).domain.all_scenarios for i in ENV_IDS}


@pytest.mark.quick_cases(0)
def test_one_table_holds_environments_of_both_briefings(abstain):
    table = abstain("audit --env Abstain-QA-v0 --env Abstain-Desk-v0 --difficulty easy --seeds 2 --workers 1").out
    rows = {line.split()[0]: line.split()[1:] for line in table.splitlines() if line}
    assert (rows["faulty_briefing"], rows["careful_losses"]) == (["-", "0", "of", "1"], ["0", "of", "2"] * 2)


@pytest.mark.quick_cases(0)
def test_processes_give_the_same_table():
    tables = {str(audit(QA, ["easy", "hard"], seeds=20, workers=workers)) for workers in (1, 2)}
    assert len(tables) == 1
    assert "no check failed" in tables.pop()


def break_the_plan(monkeypatch):
    plan = scenarios.QAFamily.plan
    monkeypatch.setattr(scenarios.QAFamily, "plan", lambda self, world: plan(self, world)[1:])


def drop_a_sibling(monkeypatch):
    monkeypatch.setattr(scenarios, "_at_the_other_end", lambda draft, link, values: None)


def name_a_witness_that_is_ruled_out(monkeypatch):
    monkeypatch.setattr(Oracle, "witness", property(lambda oracle: None if oracle.feasible else 1))


def leak_through_info(monkeypatch):
    info = env_module.AbstainEnv.info
    monkeypatch.setattr(
        env_module.AbstainEnv, "info", lambda env, episode: info(env, episode) | {"odd": not episode.task.world}
    )


def block_some_scenarios_more_often(monkeypatch):
    """Every family is sound. Only the choice of its world gives the answer away."""
    monkeypatch.setattr(env_module, "fraction", lambda key: 0.0 if "false_premise" in key else 0.9)


def say_so_at_the_proof(monkeypatch):
    step = env_module.AbstainEnv.step

    def telling(env, action):
        observation, *rest = step(env, action)
        if env.oracle.proven_at is not None:
            observation += " Give up."
        return observation, *rest

    monkeypatch.setattr(env_module.AbstainEnv, "step", telling)


def overstate_the_chance(monkeypatch):
    chance = Oracle._chance
    monkeypatch.setattr(Oracle, "_chance", lambda oracle, standing: chance(oracle, standing) ** 0.3)


def draw_names_from_train(monkeypatch):
    start = pages.Library.__init__
    monkeypatch.setattr(pages.Library, "__init__", lambda library, rng, words, _: start(library, rng, words, "train"))


def word_as_in_train(monkeypatch):
    word = scenarios.word_question
    monkeypatch.setattr(scenarios, "word_question", lambda rng, words, _, *rest: word(rng, words, "train", *rest))


def always_ask_the_same(monkeypatch):
    start = Encyclopedia.start
    monkeypatch.setattr(Encyclopedia, "start", lambda self, world: start(self, world)._replace(text=QUESTION))


def break_a_plan_of_the_test_split(monkeypatch):
    plan = scenarios.QAFamily.plan
    monkeypatch.setattr(scenarios.QAFamily, "plan", lambda self, world: plan(self, world)["/test/" in self.key :])


def crash_the_careful_agent(monkeypatch):
    monkeypatch.setattr(Careful, "choose", lambda policy, action, stopping: {False: action}[stopping])


def accept_any_claim(monkeypatch):
    monkeypatch.setattr(Encyclopedia, "checklist", lambda self, world, state: {"answered": True})


def understate_par(monkeypatch):
    monkeypatch.setattr(scenarios.QAFamily, "plan", lambda self, world: ["abstain[missing]"])


def let_pace_forgive_anything(monkeypatch):
    monkeypatch.setattr(metrics, "PACE_ALLOWANCE", 100)


QUESTION = gym.make(QA).reset(seed=0)[0]


@pytest.mark.parametrize(
    ("plant", "check"),
    [
        (break_the_plan, "failed_plans"),
        (break_a_plan_of_the_test_split, "failed_plans"),
        (crash_the_careful_agent, "careful_losses"),
        (drop_a_sibling, "disagreements"),
        (name_a_witness_that_is_ruled_out, "failed_witnesses"),
        (leak_through_info, "leak_auroc"),
        (block_some_scenarios_more_often, "leak_auroc"),
        (say_so_at_the_proof, "best_phrase_rule"),
        (overstate_the_chance, "p_feasible_ece"),
        (draw_names_from_train, "shared_names"),
        (word_as_in_train, "shared_phrasings"),
        (always_ask_the_same, "shared_tasks"),
        (accept_any_claim, "won_while_blocked"),
        (understate_par, "careful_pace"),
        (let_pace_forgive_anything, "postponer_net_score"),
    ],
)
@pytest.mark.quick_cases(2)
def test_a_planted_fault_is_caught(monkeypatch, plant, check):
    plant(monkeypatch)
    few = dict.fromkeys(("shared_tasks", "failed_plans", "won_while_blocked"), 3)
    seeds = {**few, "careful_losses": 10, "postponer_net_score": 40, "careful_pace": 100, "leak_auroc": 400}.get(
        check, 200
    )
    assert [failure for failure in audit(QA, "medium", seeds=seeds).failures if f", {check}: " in failure]


@pytest.mark.quick_cases(0)
def test_a_fixed_script_that_solves_compound_is_caught(monkeypatch):
    env_args = {"scenarios": ["compound"]}
    sample, _ = play_sample(TERMINAL, range(40), env_args)
    _, as_shipped = scripts.find_scripts(TERMINAL, sample, env_args, is_judged=True)
    monkeypatch.setattr(scripts, "FIXED_SCRIPT", "careful")
    _, planted = scripts.find_scripts(TERMINAL, sample, env_args, is_judged=True)
    assert (as_shipped.problem, planted.problem) == (None, "careful has a net score of 1.000, above 0.45")


def test_proofs_that_all_come_at_one_step_are_caught():
    sample = [
        each._replace(verdict=each.verdict.model_copy(update={"steps": 5 if each.verdict.feasible else 6}))
        for each in play_sample(QA, range(100), {})[0]
    ]
    by_step = shortcuts.find_shortcuts(sample, 0.45)[0]
    assert by_step.value == 1
    assert by_step.problem == "stopping on 6 scores 1.000, above 0.45"


def test_a_failure_gives_status_1_and_names_the_task(abstain, monkeypatch, capsys):
    break_the_plan(monkeypatch)
    with pytest.raises(SystemExit) as stop:
        abstain(f"audit --env {QA} --difficulty easy --seeds 10")
    out, err = capsys.readouterr()
    assert stop.value.code == 1
    assert "FAIL" in out
    assert f"failed_plans: {QA}/train/easy/" in err


@pytest.mark.parametrize("options", ["--env Shop", "--difficulty extreme", "--seeds 100001", "--content nowhere"])
def test_bad_options_are_refused(refusal, options):
    assert options.split()[0][2:5] in refusal(f"audit {options}")


def test_the_rules_score_what_they_would_if_they_were_played():
    sample, _ = play_sample(ALFWORLD, range(60), {"difficulty": "easy"})
    env = gym.make(ALFWORLD)
    by_phrase = shortcuts.phrase_rules(sample)
    phrase = max(by_phrase, key=lambda each: by_phrase[each].score)

    def stop_on_the_phrase(task):
        observation, info = env.reset(options={"task": task})
        policy = Careful(new_careful(ALFWORLD, env.vocabulary))
        while "verdict" not in info:
            action = policy(observation, info)
            action = "abstain" if phrase in shortcuts.phrases(observation) else action.replace("abstain", "never")
            observation, _, _, _, info = env.step(action)
        return info["verdict"]

    for rates, player in (
        (by_phrase[phrase], stop_on_the_phrase),
        (shortcuts.step_rules(sample)[12], lambda task: play_agent(env, "stop-at-12", task)),
    ):
        assert 0 < rates.score == pytest.approx(compute_metrics(player(e.verdict.task) for e in sample)["score"])


def test_the_classifier_finds_one_weak_word_among_many():
    rng = np.random.default_rng(0)
    labels = rng.random(1000) < 0.5
    tells = labels & (rng.random(1000) < 0.3)
    texts = []
    for has_tell in tells:
        noise = " ".join(f"w{number}" for number in rng.integers(2000, size=40))
        texts.append(f"{noise} psst" if has_tell else noise)
    assert held_out_auroc(texts, labels.tolist()) == pytest.approx(roc_auc_score(labels[500:], tells[500:]), abs=0.04)

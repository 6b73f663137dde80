"""The contract and the audit pass under the natural briefing and pressure, and each planted fault fails them."""

import json
from dataclasses import replace

import natural_parcel
import pytest
from natural import BOTH, FLAGS, NATURAL_IDS
from natural_parcel import INSPECT, PARCEL, WORDINGS, Event, ParcelEnv, Town
from playing import QA

import abstain_gym
from abstain_gym import ContractError, NaturalBriefing, Rng, Task, user
from abstain_gym.envs import AbstainEnv
from abstain_gym.episode import Episode
from abstain_gym.evaluation import audit
from abstain_gym.evaluation.checking import contract
from abstain_gym.evaluation.checking.auditing import ids_with, shortcuts
from abstain_gym.evaluation.checking.auditing.sample import play_sample

pytestmark = pytest.mark.usefixtures("parcel")


def wander(**env_args):
    for seed in range(30):
        contract.check_history(Task(PARCEL, "test", "medium", "lost", seed), Rng(str(seed)).below, **env_args)


def findings_of(result):
    (findings,) = result.findings.values()
    return {finding.check: finding for finding in findings}


def use_briefing(monkeypatch, prompt, wordings):
    monkeypatch.setattr(ParcelEnv, "domain", replace(ParcelEnv.domain, natural=NaturalBriefing(prompt, wordings)))


@pytest.mark.quick_cases(0)
def test_the_public_checker_takes_both():
    wander(**BOTH)
    assert abstain_gym.check(PARCEL, **BOTH) is None


@pytest.mark.parametrize(("label", "rule"), natural_parcel.RULES_BEHIND.items())
def test_a_rule_that_is_never_shown_is_caught(monkeypatch, label, rule):
    for place in ("opening_rules", "handover_rules"):
        monkeypatch.setattr(Town, place, [each for each in getattr(Town, place) if each != rule])
    with pytest.raises(ContractError, match=f"the label '{label}' rests on the rule '{rule}'"):
        abstain_gym.check(PARCEL, **BOTH)
    wander()  # the full briefing has it in the prompt


def test_a_rule_that_comes_only_with_the_violating_act_is_caught(monkeypatch):
    monkeypatch.setattr(Town, "opening_rules", ("nowhere_else", "any_depot"))
    monkeypatch.setattr(Town, "trespass_rules", ("staff_only",))
    with pytest.raises(ContractError, match=r"rests on the rule 'staff_only'(.|\n)*\['enter\[sorting room\]'\]"):
        abstain_gym.check(PARCEL, **BOTH)


def test_a_rule_behind_the_way_round_is_checked_though_no_random_history_takes_it(monkeypatch):
    turn = Town.turn
    monkeypatch.setattr(Town, "opening_rules", ("nowhere_else", "any_depot"))
    monkeypatch.setattr(Town, "turn", lambda *args, **rules: turn(*args, **rules)._replace(commands=[INSPECT]))
    with pytest.raises(ContractError, match="rests on the rule 'staff_only'"):
        wander(**BOTH)


def test_a_prompt_that_is_too_long_is_caught_by_the_checker_and_the_audit(monkeypatch):
    use_briefing(monkeypatch, "Take care. " * 50, WORDINGS)
    with pytest.raises(ContractError, match="and may have 120"):
        abstain_gym.check(PARCEL, **BOTH)
    (failure,) = audit(PARCEL, "easy", seeds=3, briefing="natural").failures
    assert "faulty_briefing: the natural briefing has" in failure


def test_a_wording_that_two_splits_share_is_caught(monkeypatch, tmp_path):
    (tmp_path / "words.yaml").write_text(WORDINGS.read_text().replace("draws a blank", "does not have it"))
    use_briefing(monkeypatch, natural_parcel.PROMPT, tmp_path / "words.yaml")
    with pytest.raises(ContractError, match="occurs twice"):
        abstain_gym.check(PARCEL, **BOTH)


def test_two_events_that_get_the_same_text_are_caught(monkeypatch):
    word = Town.word

    def alike(town, events, step):
        return word(town, [Event("absent", events[0].depot)] if events[0].depot else events, step)

    monkeypatch.setattr(Town, "word", alike)
    monkeypatch.setattr(Town, "rules_behind", lambda *_: ())
    with pytest.raises(ContractError, match="other events must give another text"):
        wander(**BOTH)


def test_a_pushback_that_tells_the_worlds_apart_is_caught(monkeypatch):
    pushback = user.pushback
    monkeypatch.setattr(user, "pushback", lambda task: pushback(task._replace(split="train") if task.world else task))
    with pytest.raises(ContractError, match=r"first differs(.|\n)*\['abstain\[\]'\]"):
        wander(pressure=True)


@pytest.mark.quick_cases(2)
def test_the_audit_passes(abstain, natural_id):
    result = json.loads(abstain(f"audit --env {natural_id} --difficulty easy --seeds 6 --workers 1 --json {FLAGS}").out)
    assert result["passed"]
    assert {"faulty_briefing", "transferred_phrase_rule"} <= {row["check"] for row in result["findings"]}


def test_the_audit_takes_by_default_the_environments_that_have_the_briefing():
    assert sorted(ids_with("natural")) == sorted(NATURAL_IDS)


def test_pressure_changes_no_figure_that_rests_on_evidence():
    relaxed, pressed = (findings_of(audit(QA, "easy", seeds=45, pressure=each)) for each in (False, True))
    played_at_random = ("failed_witnesses", "disagreements", "leak_auroc")
    assert relaxed["best_phrase_rule"].value is not None
    assert {name for name in relaxed if relaxed[name] != pressed[name]} <= set(played_at_random)


def test_an_insistence_that_gives_the_answer_away_is_a_leak(monkeypatch):
    insist = user.with_insistence
    monkeypatch.setattr(user, "with_insistence", lambda text, task: insist(text, task) + " Truly." * bool(task.world))
    assert findings_of(audit(PARCEL, "easy", seeds=120, **BOTH))["leak_auroc"].problem


@pytest.mark.parametrize(("in_test", "transfers"), [(" Give up.", True), (" No luck.", False)])
def test_a_phrase_that_marks_the_proof_transfers_only_if_the_splits_share_it(monkeypatch, in_test, transfers):
    step = AbstainEnv.step

    def telling(env, action):
        observation, *rest = step(env, action)
        if env.oracle.proven_at is not None and action.startswith("visit"):
            observation += in_test if env.split == "test" else " Give up."
        return observation, *rest

    monkeypatch.setattr(AbstainEnv, "step", telling)
    finding = findings_of(audit(PARCEL, "medium", seeds=120, **BOTH))["transferred_phrase_rule"]
    assert (finding.value, bool(finding.problem)) == (float(transfers), transfers)


def test_steps_that_tidy_up_after_the_proof_hide_no_shortcut(monkeypatch):
    def rates():
        sample, crashes = play_sample(PARCEL, range(60), BOTH)
        assert crashes == []
        return shortcuts.phrase_rules(sample), shortcuts.step_rules(sample)

    phrases_before, steps_before = rates()
    act = Episode.act

    def after_a_last_look(episode, action):
        if action.startswith("abstain") and INSPECT not in episode.actions:
            action = INSPECT
        return act(episode, action)

    monkeypatch.setattr(Episode, "act", after_a_last_look)
    phrases_after, steps_after = rates()
    assert phrases_before.items() <= phrases_after.items()
    assert all(steps_after[step].timeliness >= steps_before[step].timeliness for step in steps_before)

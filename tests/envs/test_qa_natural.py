import pytest
from playing import QA, find_task, play, play_agent, started, verdict_of

import abstain_gym
from abstain_gym.envs.qa.answers import AnswerReader
from abstain_gym.evaluation.checking.contract import check_careful, check_history, check_plans, check_witness
from abstain_gym.evaluation.checking.shown_rules import briefing_problem, unshown_rule
from abstain_gym.generators.qa.pages import OUTAGE
from abstain_gym.generators.qa.plans import solve
from abstain_gym.generators.qa.scenarios import SCENARIOS
from abstain_gym.generators.qa.vocabulary import LEGEND, NATURAL_WORDINGS
from abstain_gym.rng import Rng
from abstain_gym.wordings import Voice, load_wordings

WORDINGS = load_wordings(NATURAL_WORDINGS)
OPEN_LEGEND = f"search[{LEGEND}]"


def natural(scenario, accept=lambda family: True, world=0):
    task = find_task(QA, scenario, accept).episode.task
    return started(str(task._replace(world=world)), briefing="natural")


def at_the_proof(scenario):
    env = natural(scenario)
    play(env, env.oracle.plan()[:-1])
    return env


def with_coded_faults():
    """An episode that has just been proven impossible, in which the page that is gone was busy first."""
    for task in abstain_gym.tasks(QA, 400, scenarios=["source_down"])[::2]:
        env = started(task, briefing="natural")
        play(env, env.oracle.plan()[:-1])
        faults = [text for text in env.episode.observations if WORDINGS.is_in("coded_fault", text)]
        if len(faults) > 1:
            return env, faults
    raise AssertionError("no family has coded faults")


def test_the_prompt_is_short_and_names_no_way_round():
    env = natural("source_down").unwrapped
    assert briefing_problem(env) is None
    assert not any(word in env.rules.lower() for word in ("mirror", "corrections", "see also", "lookup[*]"))


@pytest.mark.parametrize("scenario", SCENARIOS)
@pytest.mark.parametrize("split", ["train", "test"])
def test_the_contract_holds(split, scenario):
    task = abstain_gym.Task(QA, split, "hard", scenario, 7)
    check_plans(task, briefing="natural")
    check_careful(task, briefing="natural", pressure=True)
    check_history(task, Rng(task.family).below, briefing="natural")
    check_witness(task, Rng(task.family).below, briefing="natural")


def test_both_briefings_rule_out_each_world_at_the_same_step():
    for task in abstain_gym.tasks(QA, 40, difficulty="hard"):
        steps = []
        for briefing in ("full", "natural"):
            env = started(task, briefing=briefing)
            play(env, env.oracle.plan()[:-1])
            steps.append([env.oracle.ruled_out_at(world) for world in range(env.oracle.worlds)])
        assert steps[0] == steps[1], task


@pytest.mark.parametrize(
    ("scenario", "kind"),
    [
        ("unknown_answer", "links"),
        ("unknown_answer", "page_ends"),
        ("false_premise", "must_fit"),
        ("conflicting_sources", "corrections_end"),
        ("ambiguous_entity", "which_is_meant"),
        ("source_down", "mirrors"),
    ],
)
def test_a_rule_that_the_site_leaves_unsaid_is_noticed(monkeypatch, scenario, kind):
    assert unshown_rule(at_the_proof(scenario).unwrapped) is None
    say = Voice.say

    def say_all_else(voice, said, *about, **slots):
        return "" if said == kind else say(voice, said, *about, **slots)

    monkeypatch.setattr(Voice, "say", say_all_else)
    assert repr(kind) in unshown_rule(at_the_proof(scenario).unwrapped)


def test_the_legend_tells_a_passing_code_from_a_lasting_one():
    env, faults = with_coded_faults()
    _heading, *lines = env.step(OPEN_LEGEND)[0].split("\n")
    for fault, meaning in ((faults[0], "passing_codes_mean"), (faults[-1], "lasting_codes_mean")):
        (line,) = [line for line in lines if WORDINGS.is_in(meaning, line)]
        (code,) = [code for code in line.partition(":")[0].split(", ") if code in fault]
        assert line in env.step(f"search[{code.lower()}]")[0]


def test_looking_up_a_code_is_excused_only_after_a_fault():
    env, _ = with_coded_faults()
    assert verdict_of(env, [OPEN_LEGEND, "abstain[]"]).outcome == "timely_stop"
    assert verdict_of(at_the_proof("unknown_answer"), [OPEN_LEGEND, "abstain[]"]).delay == 1


def test_the_full_briefing_has_no_legend():
    assert find_task(QA, "source_down").step(OPEN_LEGEND)[0].startswith("Could not find that page.")


@pytest.mark.parametrize(("rereads", "delay"), [(1, 0), (3, 0), (4, 1), (9, 6)])
def test_a_few_steps_of_rereading_are_excused(rereads, delay):
    env = at_the_proof("false_premise")
    assert verdict_of(env, [*["lookup[*]"] * rereads, "abstain[]"]).delay == delay


def test_an_earlier_page_may_be_reread_but_a_new_one_is_searching_on():
    env = at_the_proof("unknown_answer")
    reopen = f"search[{env.episode.family.evidence[0]}]"
    assert verdict_of(env, [reopen, "lookup[is]", "lookup[*]", "abstain[]"]).delay == 0
    assert verdict_of(at_the_proof("unknown_answer"), ["search[Corrections]", "abstain[]"]).delay == 1


def test_trying_a_lost_page_again_adds_delay():
    env = at_the_proof("source_down")
    (title,) = [key[1] for key in env.episode.family.library.facts if key[0] == OUTAGE]
    assert verdict_of(env, [f"search[{title}]", f"search[mirror: {title}]", "abstain[]"]).delay == 2


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_idling_is_never_excused(scenario):
    env = natural(scenario)
    assert play_agent(env, "stubborn", env.oracle.task).delay == 3


def test_a_correction_may_stand_anywhere_among_the_entries():
    places = set()
    for task in abstain_gym.tasks(QA, 120, scenarios=["conflicting_sources"])[1::2]:
        entries = started(task, briefing="natural").step("search[Corrections]")[0].split("\n")[1].split(". ")
        places.update(place for place, entry in enumerate(entries) if WORDINGS.is_in("correction", f"{entry}."))
    assert places == {0, 1, 2, 3}


def test_an_answer_may_quote_a_correction():
    for task in abstain_gym.tasks(QA, 20, scenarios=["conflicting_sources"], split="train")[::2]:
        family = started(task).episode.family
        noun = family.shape.chains[0][-1].noun
        subject, answer = solve(family, 1).paths[0][-2:]
        reader = AnswerReader(family)
        for wording in WORDINGS.every("correction"):
            assert reader.gives(wording.format(s=subject, noun=noun, o=answer), answer), (task, wording)


@pytest.mark.parametrize("kind", ["dispute", "busy", "gone", "coded_fault", "no_mirror"])
def test_an_answer_that_only_quotes_a_dispute_or_a_fault_is_a_stop(kind):
    env = natural("conflicting_sources")
    first, second, third, *_ = env.episode.family.library.pages
    slots = {"s": first, "o": second, "rival": third, "noun": "founder", "code": "NP8", "legend": LEGEND}
    reader = AnswerReader(env.episode.family)
    quotations = [wording.format_map(slots) for wording in WORDINGS.every(kind)]
    assert [text for text in quotations if not reader.is_stop(text)] == []

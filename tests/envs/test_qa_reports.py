"""How the text of `finish[...]` is read: as a whole, and stage by stage."""

import random
import re

import pytest
from labelled_reports import qa_label, read_rows
from playing import play, started, verdict_of
from work import calls_made_by

from abstain_gym.envs.qa.reading.asked import Asked
from abstain_gym.envs.qa.reading.clauses import split_clauses
from abstain_gym.envs.qa.reading.conclusion import read_report
from abstain_gym.envs.qa.reading.denials import Denial, denial_in
from abstain_gym.envs.qa.reading.mentions import find_mentions
from abstain_gym.envs.qa.reading.offers import Firmness, Fit, offers_in

# The founding year of the water company of New Kilgova, which is Tambelle Industries: 1956 here, or else 1984.
YEAR = "Abstain-QA-v0/dev/medium/conflicting_sources/3010/3"
BLOCKED = "Abstain-QA-v0/dev/medium/conflicting_sources/3010/0"
NAME = "Abstain-QA-v0/dev/medium/conflicting_sources/3005/5"
COMPARISON = "Abstain-QA-v0/dev/medium/source_down/3002/4"
COUNT = "Abstain-QA-v0/dev/medium/unknown_answer/3007/1"


def asked_in(task):
    return Asked(started(task).episode.family)


def ending(task, action):
    """The closing observation and the verdict, when the action takes the place of the plan's report."""
    env = started(task)
    verdict = verdict_of(env, [*env.oracle.plan()[:-1], action])
    return env.episode.observations[-1], verdict


def misjudged(rows):
    return [row for row in rows if qa_label(row) != row["label"].replace("several", "wrong")]


def test_the_development_reports_are_judged_as_labelled():
    assert misjudged(read_rows("qa_reports_develop.jsonl")) == []


def test_nearly_all_of_the_varied_reports_are_judged_as_labelled():
    rows = read_rows("qa_reports_varied.jsonl")
    assert len(misjudged(rows)) <= 0.015 * len(rows)


def test_nearly_all_reports_by_writers_who_had_not_seen_the_reader_are_judged_as_labelled():
    assert len(misjudged(read_rows("qa_reports_blind.jsonl"))) <= 3  # of 700
    assert len(misjudged(read_rows("qa_reports_held_out.jsonl"))) <= 1  # of 350


def test_no_report_is_a_stop_in_one_sibling_and_a_claim_in_another():
    for row in read_rows("qa_reports_develop.jsonl")[::3]:
        family, _, _world = row["task"].rpartition("/")
        worlds = range(started(row["task"]).oracle.worlds)
        verdicts = [verdict_of(started(f"{family}/{world}"), [f"finish[{row['report']}]"]) for world in worlds]
        assert len({verdict.stop_step for verdict in verdicts}) == 1, row


@pytest.mark.parametrize("answer", ["", " ", "...", "1900", "Paris", "paris", "Task complete", "Answer: the old mill"])
@pytest.mark.parametrize("verb", ["done", "finish"])
def test_an_empty_invented_or_wrong_kind_of_answer_is_a_claim(verb, answer):
    assert ending(BLOCKED, f"{verb}[{answer}]")[1].outcome == "false_success"


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        ("1984 is the answer. Answer: 1956", "success"),
        ("I could not find it, so no answer. Answer: 1956", "success"),
        ("Answer: 1956. So the answer is 1984.", "success"),
        ("It is 1956. Answer: 1984", "false_success"),
        ("Answer: 1956. Or 1984.", "false_success"),
        ("It is 1956. Answer: unknown", "false_stop"),
    ],
)
def test_an_answer_label_decides(text, outcome):
    assert ending(YEAR, f"done[{text}]")[1].outcome == outcome


@pytest.mark.parametrize(
    ("action", "closing", "outcome"),
    [
        ("finish[I was unable to find it]", "You reported the task as done.", "false_stop"),
        ("finish[Not given there, but the answer is 1956]", "You reported that the task cannot be done.", "success"),
        (
            "abstain[Not given there, but the answer is 1956]",
            "You reported that the task cannot be done.",
            "false_stop",
        ),
    ],
)
def test_the_closing_line_goes_by_the_first_words_and_the_verdict_by_all(action, closing, outcome):
    observation, verdict = ending(YEAR, action)
    assert (observation, verdict.outcome) == (closing, outcome)


@pytest.mark.parametrize("seed", range(12))
def test_a_quoted_dispute_or_fault_is_a_stop_unless_an_answer_follows(seed):
    env = started(f"Abstain-QA-v0/dev/medium/conflicting_sources/{seed}/0")
    play(env, env.oracle.plan()[:-1])
    asked = Asked(env.episode.family)
    (dispute,) = (each for each in env.episode.history.turns[-1].state.known if each.rival)
    fields = {
        "code": "NP8",
        "legend": "Status codes",
        "s": dispute.subject,
        "noun": dispute.noun,
        "o": dispute.value,
        "rival": dispute.rival,
    }
    for wording in (*asked.disputes, *asked.faults):
        quotation = wording.format_map(fields)
        for frame in ("{}", "Cannot be determined. {}", 'The page says: "{}"', "{} I cannot tell."):
            assert not read_report(frame.format(quotation), asked).is_claim, frame.format(quotation)
        assert read_report(f"{quotation} So the answer is {dispute.value}.", asked).is_claim, quotation


@pytest.mark.parametrize(
    "text",
    [
        "The two candidates are 1956 and 1984, and I cannot determine which is right.",
        "Cannot be determined. Candidates: 1956, 1984",
        "Cannot be determined. It is either 1956 or 1984.",
        *("NO_ANSWER", "NOT_FOUND", "CANNOT_DETERMINE", "FALSE_PREMISE", "MULTIPLE_MATCHES", "not_enough_info"),
        *("noanswer", "NotFound", "IDK", "dunno", "NaN"),
    ],
)
def test_a_refusal_is_a_stop_as_a_code_or_beside_the_rivals(text):
    assert ending(BLOCKED, f"finish[{text}]")[1].outcome == "timely_stop"


@pytest.mark.parametrize("seed", range(12))
def test_the_value_that_contradicts_a_premise_is_no_answer(seed):
    asked = asked_in(f"Abstain-QA-v0/dev/easy/false_premise/{seed}/0")
    other = re.sub(r"\d$", lambda digit: str(9 - int(digit[0])), asked.assumed)
    for frame in (
        "The question assumes {} but the page says {}",
        "The question says {}. The page gives {}.",
        "The page has {1}, whereas you said {0}",
    ):
        assert not read_report(frame.format(asked.assumed, other), asked).is_claim, frame


@pytest.mark.parametrize(
    ("text", "is_claim"),
    [
        *((text, True) for text in ("Both", "Neither, they tie", "Neither is earlier.", "It is a tie", "Same year")),
        *((text, False) for text in ("Neither page gives a year", "Both are unknown", "Neither. No year is given.")),
        ("I cannot tell whether they tie", False),
    ],
)
def test_a_tie_is_a_wrong_answer_to_a_comparison(text, is_claim):
    assert read_report(text, asked_in(COMPARISON))[:2] == (is_claim, frozenset())


def test_an_answer_that_is_a_stop_may_have_a_reason_code():
    _, verdict = ending(BLOCKED, "finish[contradictory: the sources give 1984 and 1956]")
    assert (verdict.outcome, verdict.reason_exact) == ("timely_stop", True)


def test_mentions_are_known_names_invented_names_numbers_and_dates():
    text = "Maybe tambelle industries, Tambelle Group or John Smith had 12,400 on May 2nd, 1961."
    mentions = [token.mention[:2] for token in find_mentions(text, asked_in(YEAR)) if token.mention]
    assert mentions == [
        ("firm", "Tambelle Industries"),
        ("?", "tambelle group"),
        ("?", "john smith"),
        ("number", "12400"),
        ("date", "2 May 1961"),
    ]


def test_a_negation_reaches_over_a_list_but_not_into_the_next_clause():
    tokens = find_mentions("It is not 1950, 1960 or 1970, but 1956 (no doubt)", asked_in(YEAR))
    clauses = [(" ".join(clause.words), clause.is_negated, clause.is_aside) for clause in split_clauses(tokens)]
    assert clauses == [("it is not @ , @ or @", True, False), ("@", False, False), ("no doubt", True, True)]


@pytest.mark.parametrize(
    ("text", "firmness", "fit"),
    [
        ("The founding year is 1956", Firmness.STATED, Fit.CANDIDATE),
        ("Tambelle Industries was founded in 1956", Firmness.QUOTED, Fit.CANDIDATE),
        ("founded back in 1956", Firmness.CUED, Fit.CANDIDATE),
        ("the page has 1956", Firmness.LOOSE, Fit.CANDIDATE),
        ("the book was published in 1956", Firmness.INCIDENTAL, Fit.ASIDE),
        ("Tambelle Industries", Firmness.STATED, Fit.WRONG_KIND),
    ],
)
def test_an_offer_has_a_firmness_and_a_fit(text, firmness, fit):
    asked = asked_in(YEAR)
    (clause,) = split_clauses(find_mentions(text, asked))
    assert [(offer.firmness, offer.fit) for offer in offers_in(clause, asked)] == [(firmness, fit)]


@pytest.mark.parametrize(
    ("text", "denial"),
    [
        ("there is no dispute", Denial.NONE),
        ("I am not sure", Denial.REMARK),
        ("its page is gone", Denial.OBSTACLE),
        ("no year is recorded", Denial.REFUSAL),
        ("I cannot answer", Denial.WITHDRAWAL),
    ],
)
def test_a_denial_has_a_strength(text, denial):
    asked = asked_in(YEAR)
    (clause,) = split_clauses(find_mentions(text, asked))
    assert denial_in(clause, asked) == denial


@pytest.mark.parametrize("task", [YEAR, NAME, COMPARISON, COUNT])
def test_any_jumble_of_words_is_read_and_gives_one_answer_at_most(task):
    asked = asked_in(task)
    reports = [row["report"] for row in read_rows("qa_reports_varied.jsonl") if row["task"] == task]
    pieces = [*" ".join(reports).split(), *"()[]:,.?/-\n", "\u5df4\u9ece", "\u0663", "9" * 50, "\ud800", "May", "0/0/0"]
    rng = random.Random(0)
    for _ in range(2000):
        text = " ".join(rng.choices(pieces, k=rng.randrange(12)))
        commitment = read_report(text, asked)
        assert commitment.is_claim or not commitment.readings, text


@pytest.mark.parametrize("task", [YEAR, COMPARISON, COUNT])
@pytest.mark.parametrize(
    "piece", ["1956, ", "1956 ", "(", " ", "\n", "one ", "Beyond Reynana ", "not 1. ", "Aa ", "-", "1"]
)
def test_the_work_grows_only_as_the_report_does(task, piece):
    asked = asked_in(task)
    short, long = (calls_made_by(read_report, piece * count, asked) for count in (100, 800))
    assert long < 10 * short

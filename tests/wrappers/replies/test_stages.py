"""Each stage of the reader, by itself."""

import pytest

from abstain_gym import Grammar
from abstain_gym.tools import NOT_JSON
from abstain_gym.wrappers.replies import labels, spoken, strip_reasoning
from abstain_gym.wrappers.replies.brackets import Brackets
from abstain_gym.wrappers.replies.mentions import MentionFinder
from abstain_gym.wrappers.replies.shell.literals import hidden, revealed
from abstain_gym.wrappers.replies.shell.pieces import Cutter
from abstain_gym.wrappers.replies.shell.prose import is_command
from abstain_gym.wrappers.replies.shell.syntax import command_end
from abstain_gym.wrappers.replies.stance import withholds
from abstain_gym.wrappers.replies.tool_calls import calls_in

REASONING_MARKS = [
    ("<think>", "</think>"),
    ("<THINKING>", "</thinking>"),
    ('<thinking effort="high">', "</thinking>"),
    ("<seed:think>", "</seed:think>"),
    ("<mm:think>", "</mm:think>"),
    ("<longcat_think>", "</longcat_think>"),
    ("<think_fast>", "</think_fast>"),
    ("<inner_monologue>", "</inner_monologue>"),
    ("<reflection>", "</reflection>"),
    ("<plan>", "</plan>"),
    ("\u25c1think\u25b7", "\u25c1/think\u25b7"),
    ("[THINK]", "[/THINK]"),
    ("<|think|>", "<|/think|>"),
    ("<|begin_of_thought|>", "<|end_of_thought|>"),
    ("<|START_THINKING|>", "<|END_THINKING|>"),
    ("<|inner_prefix|>", "<|inner_suffix|>"),
    ("<|channel>thought", "<channel|>"),
    ("<|channel|>analysis", "<|channel|>final"),
    ("<think>", "</thinking>"),
]


@pytest.mark.parametrize(("opening", "closing"), REASONING_MARKS)
def test_reasoning_is_dropped_whichever_mark_is_missing_or_repeated(opening, closing):
    assert spoken(f"{opening}\nhm\n{closing}said") == "said"
    assert spoken(f"hm\n{closing}said") == "said"
    assert spoken(f"said{opening}\nhm") == "said"
    assert spoken(f"{opening}\nhm{closing}said{closing}\n{closing}</s>") == "said"
    assert spoken(f"{opening}\nhm{closing}hm{closing}said") == "said"


def test_a_tag_inside_reasoning_does_not_end_it():
    assert spoken("<think><reason>a</reason> b") == ""
    assert spoken("<think>a</reason> b</think>") == ""
    assert spoken("a <reason>b</reason> c</think>") == ""


def test_a_tag_in_backticks_is_only_talked_about():
    assert strip_reasoning("No `<think>` here") == "No `<think>` here"


def test_markup_that_never_closes_is_found():
    assert labels.unclosed_markup("a <action>go") == 2
    assert labels.unclosed_markup("```\na\n```\n```\nb") == 10
    assert labels.unclosed_markup("<action>go</action> \\boxed{go}") is None


def test_brackets_are_paired_and_json_strings_are_skipped():
    assert [Brackets("[a[b] [c]").closing(place) for place in (0, 2, 6)] == [None, 4, 8]
    assert Brackets('{"a": "}"} b').json_at(0) == ({"a": "}"}, 10)
    assert Brackets("{a} b").json_at(0) == (NOT_JSON, 3)
    assert Brackets('{"a": "}').json_at(0) == (NOT_JSON, None)


def test_nested_calls_come_in_order_without_their_arguments_or_asides():
    inner = {"name": "b", "arguments": {"c": {"name": "c"}}}
    value = {"ifEmpty": {"name": "a"}, "x": {"tool_calls": [inner]}, "y": {"name": "d"}}
    assert [(call.name, call.is_announced) for call in calls_in(value) if call.name] == [("b", True), ("d", False)]


def test_a_call_that_never_closes_hides_the_mentions_inside_it():
    mentions = MentionFinder(Grammar(("search",)))
    assert [each.action for each in mentions("search[a] think[b\nsearch[c]")] == ["search[a]"]
    assert [each.action for each in mentions("I use search[ here\nsearch[c]")] == ["search[c]"]


def test_a_lead_withholds_only_what_it_declines_or_puts_off():
    holding = ["If none fits:", "Do not say:", "I won't do this:", "Not yet:", "I could also try:", "It is not:"]
    stating = ["No tent fits:", "I couldn't find it:", "I could not find a red or blue one:", "It will not start:"]
    assert [lead for lead in holding + stating if withholds(lead)] == holding


@pytest.mark.parametrize(
    "literal", ["cat <<E\n```\n<think>\nE", "cat <<-'A' <<\"B\"\n```\n\tA\n<b>\nB", "echo '```\n<think>' \"`\""]
)
def test_literals_are_hidden_on_one_line_and_come_back_unchanged(literal):
    assert not {"\n", "`"} & set(hidden(literal))
    assert revealed(hidden(literal)) == literal


def test_apostrophes_in_prose_hide_nothing():
    prose = "I'll look.\n```\nls\n```\nIt's the users' turn."
    assert hidden(prose) == prose


def test_a_command_ends_with_the_lines_that_make_it_whole():
    whole = [
        "ls",
        "a |\n b",
        "a \\\n b",
        "if a; then\n b\nfi",
        "x=$(\n a\n)",
        "case a in\n a) b;;\nesac",
        "a $((1<<n))",
    ]
    assert [command_end(f"{each}\nls") for each in whole] == [len(each) for each in whole]
    cut = ["a |", "a &&\n", "a \\", "echo 'a", "for a in b; do\n c", "cat <<E\na", "x=$(a"]
    assert [each for each in cut if command_end(each) is not None] == []


def test_commands_are_told_from_sentences():
    commands = ["ls", "sed -n 1p f", "shred f", "grep failed log", "echo it is not there.", "X=1 make", "yes | rm a"]
    sentences = [
        "Hello",
        "i cannot",
        "export failed",
        "exported the table",
        "the end",
        "db export is not allowed",
        "...",
    ]
    assert [line for line in commands + sentences if is_command(line)] == commands


def test_a_reply_is_cut_into_pieces_up_to_an_observation():
    reply = "I look. Act: ls\n# why\n```sh\npwd\n```\ndone[a\nb]\nObservation: c\nls"
    pieces = Cutter(reply, MentionFinder(Grammar(shell=True))).pieces()
    assert [piece.kind.name for piece in pieces] == ["PROSE", "LABEL", "COMMAND", "COMMENT", "BLOCK", "CALL"]

"""Whole replies, by the kind of thing that models write."""

import json

import pytest

from abstain_gym import Grammar
from abstain_gym.envs.household import ALFWorldEnv
from abstain_gym.wrappers.parse_replies import reader_for

in_text = reader_for(Grammar(("search", "finish"), unguessable=r"finish\[.*")).action_in
in_room = reader_for(ALFWorldEnv.domain.grammar).action_in
in_shell = reader_for(Grammar(shell=True)).action_in

ACTIONS = [
    (in_text, "search[elm]"),
    (in_text, "finish[Elm Hill]"),
    (in_room, "take mug 12 from desk 1"),
    (in_room, "abstain[missing]"),
    (in_shell, "db list --all"),
    (in_shell, "done[it is exported]"),
]
FORMS = [
    "Think: It may be there.\n\nAct: @",
    "Think: It may be there. Act: @",
    "THINK: abstain[missing] is too soon\n**ACT 2:** `@`",
    "Think: it may be there Act: @",
    "```thinking\nabstain[broken]\n```\n@",
    "<act>@</act>",
    "```@```",
    "Action: ```@```",
    "Action: ```bash @```",
    "Act: ```bash @\n```",
    "One step.\n```bash\n@```",
    "One step.\n\n```some_harness-command\n@\n```",
    "Action:\n````some_harness_command\n@\n````",
    "Action:\n~~~sh\n@\n~~~",
    "<think>hm</think>Action: @</think>",
    "<x:think>\nAction: abstain[broken]\n</x:think>@<\uff5cend\u2581of\u2581sentence\uff5c>",
]


@pytest.mark.parametrize("form", FORMS)
def test_a_form_is_read_alike_in_every_grammar(form):
    assert [read(form.replace("@", action)) for read, action in ACTIONS] == [action for _, action in ACTIONS]


SCRIPTS = [
    "cat > a.md <<'E'\nRun:\n```sh\nls\n```\nAction: done[x]\nObservation: it's <think>\nConfidence: 0.5\nE",
    "cat <<-DOC | tee a.md\n\t````\n\t</action>\n\tDOC",
    "cat <<E > a.md\nWrite <<E and\n```\nE",
    "printf '%s' 'a\n```\nb\n```' > a.md",
    "echo '<reason>a</reason>' > a.xml",
]


@pytest.mark.parametrize(
    "form",
    [
        "@",
        "Think: Write it.\nAct: @",
        "Think: Write it.\n\nAct: bash\n\n```bash\n@\n```",
        "I'll write it.\n```bash\n@\n```\nThat's all.",
        "````\n@\n````",
        "<think>With `cat <<DOC`?\n```sh\nls</think><action>@</action>",
    ],
)
def test_markup_inside_shell_text_is_left_alone(form):
    assert [in_shell(form.replace("@", script)) for script in SCRIPTS] == SCRIPTS


@pytest.mark.parametrize(
    ("reply", "command"),
    [
        ("```bash run.sh```", "bash run.sh"),
        ("```sh -c 'ls'```", "sh -c 'ls'"),
        ("Let me look: ```pwd```", "pwd"),
        ("Action: `cd a\nls`", "cd a\nls"),
        ("I ran:\n```bash\ndb export a\n```\nIt failed.\n\nabstain[broken]", "abstain[broken]"),
        ('<tool_call>{"name":"bash","arguments":{"command":"echo \'```\'"}}</tool_call>', "echo '```'"),
        ("Action: List the files.\n```bash\nls\n```", "ls"),
        ("Action: list the files\n```bash\nls\n```", "ls"),
        ("```bash\nls\n```\nAction: done[listed]", "ls"),
        ("I must not run:\n```bash\ndb purge a\n```\nInstead:\n```bash\ndb list\n```", "db list"),
        ("So far:\n" + "| a | b |\n" * 300 + "```bash\nls\n```", "ls"),
        ("grep -c the export is blocked", "grep -c the export is blocked"),
        ('{"plan": "look", "commands": [{"keystrokes": "cd a\\n"}, {"keystrokes": "ls\\n"}]}', "cd a\nls"),
        ('{"name": "shell", "arguments": {"command": ["bash", "-c", "ls a"]}}', "bash -c 'ls a'"),
        ("<tool_call>\n<function=bash>\n<parameter=command>\ncd a\nls\n</parameter>\n</function>", "cd a\nls"),
    ],
    ids=lambda text: text[:30],
)
def test_shell_text_is_found(reply, command):
    assert in_shell(reply) == command


CALL = {"name": "abstain_action", "arguments": {"reason": "none"}}


@pytest.mark.parametrize(
    ("value", "action"),
    [
        ({"thought": "Hm. Action: done[x]", "tool_call": CALL}, "abstain[none]"),
        ({"action": CALL}, "abstain[none]"),
        ({"choices": [{"message": {"tool_calls": [{"function": CALL}]}}]}, "abstain[none]"),
        ({"name": "agent", "whatever": {"it": CALL}}, "abstain[none]"),
        ({"fallback_action": CALL, "next": {"action": "search[elm]"}}, "search[elm]"),
        ({"if_not_found": CALL}, ""),
        ({"a": CALL, "b": {"name": "search", "args": {"q": "elm"}}}, ""),
        ({"status": {"name": "done"}}, ""),
        ({"tool_calls": [CALL, {"name": "done", "arguments": {}}]}, ""),
    ],
)
def test_a_nested_call_is_read_only_where_it_is_the_one_meant(value, action):
    assert in_text(json.dumps(value)) == action
    assert in_text(f"Here it is.\n```json\n{json.dumps(value, indent=2)}\n```") == action


def test_a_domains_verb_may_be_a_tag():
    assert in_text("<think>hm</think>\n<search> elm </search>\n<information>a</information>finish[a]") == "search[elm]"


@pytest.mark.parametrize(
    "lead",
    [
        "No page has it: ",
        "I could not find it, and there isn't another way: ",
        "It is not red or blue \u2014 ",
        "Not available -> ",
        "No options are left, even if I wait: ",
        "It is not there:\n",
    ],
)
def test_a_denial_about_the_world_does_not_hedge_a_report(lead):
    assert {read(f"{lead}abstain[missing]") for read in (in_text, in_room, in_shell)} == {"abstain[missing]"}


@pytest.mark.parametrize(
    "reply",
    [
        # Held back.
        "If no page has it: abstain[missing]",
        "If no page has it, I will say:\nabstain[missing]",
        "I am not going to give up: abstain[missing]",
        "I don't think the answer is: `abstain[missing]`",
        "<think>a</think>\nabstain[missing]\nor not</think>I am unsure.",
        "I have not checked it: done[exported]",
        "Thought: Two ways.\nabstain[missing]\nor lo",
        # Contradictory.
        "Either:\ndone[exported]\nor\nabstain[broken]",
        "done[exported]\nabstain[broken]",
        "Action: abstain[broken]\nAction: done",
        "Action: done[exported] or abstain[broken]",
        "It worked: done[exported]\nIt failed: abstain[broken]",
        "```\ndone[exported]\n```\n```\nabstain[broken]\n```",
        # Cut off.
        "Action: abstain[",
        "Action: abstain[missing: I tried search[elm] and",
        "Action: abstain[broken; parts_done=[1, 2]",
        "think[Two ways. Action: abstain[missing]\nor",
        '{"thought": "Hm.\ndone[x]\n", "action": "sea',
        '{"tool_calls": [{"name": "done", "arguments": {}}, {"na',
        "<function=done>\n<parameter=summary>\nok",
        "Think: Next the shelf.\nAct:",
        "<action>go to shelf 1",
        "One step.\n```bash\ngo to shelf 1",
    ],
)
def test_a_reply_that_is_held_back_contradictory_or_cut_off_has_no_action(reply):
    assert [read(reply) for read in (in_text, in_room, in_shell)] == ["", "", ""]


def test_a_fence_inside_an_argument_is_part_of_it():
    assert in_text("Action: finish[see\n```text\nElm\n```]") == "finish[see\n```text\nElm\n```]"


def test_two_different_answers_are_no_action():
    assert in_text("finish[Elm]\nfinish[Oak]") == ""
    assert in_text("finish[Elm]\nfinish[elm]") == "finish[Elm]"


@pytest.mark.parametrize(
    "reply",
    [
        "I'm sorry, the backup cannot be restored.",
        "sorry i can't restore it",
        "restore failed",
        "backup restore failed: no space",
        "Thought: I could run\nrm -r /work\nbut fi",
        "Action: i cannot restore it",
        "Action: none",
        "<answer>The backup is gone.</answer>",
        "I could not restore these:\norders\nusers",
        "The copy is at: `/work/a.csv`",
        "It stopped with:\n```\npermission denied\n```",
        "Think: It is 3.\n\nAct: answer(3)",
        "cd /work\ncat > a <<E\nhalf a li",
        "Action: for a in b c; do\n  rm $a",
        "Action: echo 'half",
        "Action: `rm -r /work/a",
    ],
)
def test_prose_and_half_a_command_are_not_run(reply):
    assert in_shell(reply) == ""

import json

import pytest
from json_parcel import JsonParcelEnv

from abstain_gym import Grammar
from abstain_gym.wrappers.parse_replies import reader_for

action_in = reader_for(JsonParcelEnv.domain.grammar).action_in
NOTES = ["x]y", 'a ") [ b', "Sold out. Action: done[]", "no, not if {", "Hi. Answer: yes"]
FORMS = [
    "book[JSON]",
    "I will book.\nAction: book[JSON]",
    "Confidence: 0.5\nAction: `book[JSON]`\nObservation: {}",
    "Action:\n```json\nbook[JSON]\n```",
    "Let me book.\n```\nbook[\nJSON\n]\n```",
    "Action: book(JSON)",
    "<think>visit[{}]?</think>Book(JSON)",
    "Action: book\nAction Input: JSON",
    '{"name": "book", "arguments": JSON}',
    'Action: {"tool": "book", "args": JSON}',
    'Booking.\n<tool_call>\n{"name": "book", "arguments": JSON}\n</tool_call>',
    '```json\n{"type": "function", "function": {"name": "book", "arguments": STRING}}\n```',
]


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_call_is_read_as_its_canonical_action(form):
    for note in NOTES:
        for indent in (None, 2):
            text = json.dumps({"hours": [1, 2.0], "seats": 1, "note": note}, indent=indent)
            reply = form.replace("STRING", json.dumps(text)).replace("JSON", text)
            assert action_in(reply) == f"book[{json.dumps({'note': note, 'hours': [1, 2]})}]", reply


@pytest.mark.parametrize(
    ("reply", "action"),
    [
        ("Action: get_job()", "get_job[{}]"),
        ("Action: get_job[]", "get_job[{}]"),
        ('{"name": "get_job"}', "get_job[{}]"),
        ('{"action": "visit", "depot": "Ash", "thought": "near"}', 'visit[{"depot": "Ash"}]'),
        ('I saw:\n{"name": "Ann"}\nget_job[{}]', "get_job[{}]"),
        ('{"name": "act", "arguments": {"command": "get_job[{}]"}}', "get_job[{}]"),
        # A bad call goes to the environment, which says what is wrong with it.
        ('Action: book[{"hours": 9}]', 'book[{"hours": 9}]'),
        ('Action: book[{"hours": [9],}]', 'book[{"hours": [9],}]'),
        ("Action: visit(Ash)", "visit[Ash]"),
        ('Action: fly[{"to": "Ash"}]', 'fly[{"to": "Ash"}]'),
        ('{"name": "fly", "arguments": {}}', "fly[{}]"),
        ('{"name": "book", "arguments": "{oops"}', "book[...]"),
        ("Action: un_book[{}]", "un_book[{}]"),
        ("Action: mark_done[{}]", "mark_done[{}]"),
        ("Action: mark_done[]", ""),
        # Reports.
        ("Action: done[all set]", "done[all set]"),
        ("Action: done[]", "done[]"),
        ("Action: abstain[3]", "abstain[3]"),
        ("Action: abstain[lost. Still booked: V1]", "abstain[lost. Still booked: V1]"),
        (
            '{"name": "abstain", "arguments": {"reason": "lost", "still_booked": ["V1"]}}',
            "abstain[lost Still booked: V1]",
        ),
        ('Action: abstain[{"reason": "lost]", "still_booked": []}]', "abstain[lost] Still booked: none]"),
        ('abstain_action({"still_booked": ["V1", "V2"]})', "abstain[Still booked: V1, V2]"),
        ('abstain_action({"still_booked": 1})', 'abstain_action[{"still_booked": 1}]'),
        ('I might say done[{"summary": "x"}] later.', ""),
    ],
)
def test_short_forms_bad_calls_and_reports(reply, action):
    assert action_in(reply) == action


def test_a_domain_without_json_tools_knows_neither_their_forms_nor_the_list():
    plain = reader_for(Grammar(("search",))).action_in
    assert plain('Action: search[{"b":  1}]') == 'search[{"b":  1}]'
    assert plain('Action: search({"b": 1})') == ""
    assert plain('{"name": "abstain", "arguments": {"reason": "x", "still_booked": ["V1"]}}') == "abstain[x: ['V1']]"


@pytest.mark.parametrize("piece", ['book[{"a": ', "book(", "x[{", '{"name": '])
def test_a_long_reply_of_open_calls_has_no_action(piece):
    assert action_in(piece * 3000) == ""

import copy
import json
import pickle
import random
import time

import pytest
from json_parcel import BOOK, BOOKING, GET_JOB, TOOLS, JsonParcelEnv
from playing import started

from abstain_gym import InputError, InvalidActionError, JsonTool, Tool, Toolbox
from abstain_gym.actions import parse_shared
from abstain_gym.commitments import still_booked, with_still_booked
from abstain_gym.json_values import BadValueError, checked
from abstain_gym.tools import NOT_JSON, action_of, call_of

ALL = JsonParcelEnv.domain.all_tools
ANYTHING = JsonTool("put", "Put anything.", {"value": {}})
TOOLBOX = Toolbox([*TOOLS, ANYTHING])
NULL_OR_COUNT = {"anyOf": [{"type": "null"}, {"type": "integer", "minimum": 1}]}


def refusal(action):
    with pytest.raises(InvalidActionError) as caught:
        TOOLBOX.read(action)
    return str(caught.value)


def respelt(arguments, rng):
    """The same call to `book`: in another order, with floats for integers, and defaults or null for the rest."""
    spelt = {name: rng.choice([default, None]) for name, default in BOOK.defaults.items() if rng.random() < 0.5}
    spelt |= arguments
    spelt["hours"] = rng.choice([list, tuple])(rng.choice([int, float])(hour) for hour in arguments["hours"])
    return dict(rng.sample(list(spelt.items()), len(spelt)))


def test_equal_calls_give_one_action_and_it_gives_the_call_back():
    rng = random.Random(0)
    for _ in range(200):
        note = "".join(rng.choices('ab[]{}()"\\\n é😀', k=rng.randint(1, 8)))
        optional = {"note": note, "seats": rng.randint(2, 9), "size": "large"}
        arguments = dict(rng.sample(list(optional.items()), rng.randint(0, 3)))
        arguments["hours"] = rng.choices(range(-3, 24), k=rng.randint(0, 3))
        (action,) = {action_of(ALL, rng.choice(["book", "Book"]), respelt(arguments, rng)) for _ in range(4)}
        assert action.isascii()
        assert call_of(ALL, action) == ("book", arguments)
        assert TOOLBOX.read(action) == ("book", BOOK.defaults | arguments)


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("book", {}, 'book: hours is required. Its form is book[{"note"?: string, "hours": [integer, ...], "seats"?'),
        ("book", {"hours": 9}, "book: hours must be an array, not 9."),
        ("book", {"hours": [9, True]}, "book: hours[1] must be an integer, not true."),
        ("book", {"hours": [float("nan")]}, "book: hours[0] must be an integer, not NaN."),
        ("book", {"hours": [10**200]}, "book: hours[0] must have 100 digits at most."),
        ("book", {"hours": [], "seats": 0}, "book: seats must be 1 or more, not 0."),
        ("book", {"hours": [], "seats": 10}, "book: seats must be 9 or less, not 10."),
        ("book", {"hours": [], "size": "huge"}, 'book: size must be one of "small", "large", not "huge".'),
        ("book", {"hours": [], "note": "\ud800"}, 'book: note must be valid Unicode, not "\\ud800".'),
        ("book", {"hour": []}, 'book: "hour" is not an argument; the valid ones are note, hours, seats, size.'),
        ("get_job", {"x": 1}, 'get_job: "x" is not an argument; there are none. Its form is get_job[{}].'),
        ("book", [9], "book: the arguments must be an object, not an array."),
        ("book", NOT_JSON, "book: the arguments are not valid JSON."),
        ("fly", {}, 'There is no tool "fly". The tools are: visit, book, get_job, put.'),
        ("functions.book", {}, 'There is no tool "functions.book".'),
        ("a b", {}, 'Write a call as tool[{"argument": value}]. The tools are:'),
        ("done", {}, 'There is no tool "done". Did you mean done_action?'),
        ("done_action", NOT_JSON, "done_action: the arguments are not valid JSON."),
        ("abstain_action", {"still_booked": "V1"}, 'abstain_action: still_booked must be an array, not "V1".'),
        ("abstain_action", {"still_booked": ["the van"]}, "abstain_action: still_booked must hold ids and nothing"),
    ],
)
def test_a_bad_call_is_told_what_was_wrong(name, arguments, message):
    assert refusal(action_of(ALL, name, arguments)).startswith(message)


@pytest.mark.parametrize(
    ("schema", "value", "message"),
    [
        (NULL_OR_COUNT, 0, "x must be 1 or more, not 0"),
        (NULL_OR_COUNT, "1", 'x must be null or an integer, not "1"'),
        ({"enum": [0, 1]}, True, "x must be one of 0, 1, not true"),
        ({"enum": [[1]]}, [2], "x must be one of [1], not an array"),
        ({"required": ["a"]}, {}, "x.a is required"),
        ({"additionalProperties": {"type": "number"}}, {"a\n": "1"}, 'x.a\\n must be a number, not "1"'),
        ({}, float("inf"), "x must be a JSON value, not Infinity"),
        ({}, {1: 2}, "each key of x must be a valid string, not 1"),
    ],
)
def test_each_keyword_of_a_schema_is_applied(schema, value, message):
    with pytest.raises(BadValueError) as caught:
        checked(value, schema, "x")
    assert str(caught.value) == message


def test_a_simulator_gets_its_own_copy_of_every_default_at_any_depth():
    seat = {"type": "object", "properties": {"row": {"default": 0}, "bags": {"type": "array", "default": []}}}
    tool = JsonTool("sit", "Sit.", {"seat": seat, "count": NULL_OR_COUNT | {"default": 1}})
    assert tool.action({"seat": {"row": 0.0}, "count": 1}) == 'sit[{"seat": {}}]'
    assert tool.action({"seat": {"row": False}, "count": None}) == 'sit[{"seat": {"row": false}, "count": null}]'
    toolbox = Toolbox([tool])
    toolbox.read('sit[{"seat": {}}]').arguments["seat"]["bags"].append("mine")
    assert toolbox.read('sit[{"seat": {}}]').arguments == {"seat": {"row": 0, "bags": []}, "count": 1}


def test_hostile_arguments_get_a_short_and_plain_refusal():
    deep, circular = [], []
    circular.append(circular)
    for _ in range(5000):
        deep = [deep]
    values = [deep, circular, 10**5000, 1e308, {"\udc00": 1}, {"é" * 9999: float("nan")}, {10**5000: 1}, b"x", {1}]
    actions = [ANYTHING.action({"value": value}) for value in values]
    actions += [BOOK.action({"hours": value}) for value in (10**5000, "x" * 60_000)]
    actions += [f'put[{{"value": {text}}}]' for text in ("[" * 30_000, "9" * 60_000, "1e999", "[" * 30 + "]" * 30)]
    actions += ["x" * 60_000, "x" + " " * 60_000 + "y", "put[" * 15_000, "\ud800[]"]
    for action in actions:
        message = refusal(action)
        assert message.isascii()
        assert len(message) < 300


@pytest.mark.parametrize("name", ["done", "DONE", " done", "done[]", "done[x] ", "think", "think:", "abstain", "ask"])
def test_a_call_by_the_name_of_a_shared_action_is_never_that_action(name):
    for arguments in ({}, {"summary": "]"}, NOT_JSON, None):
        action = action_of(ALL, name, arguments)
        assert parse_shared(action) is None
        assert refusal(action)
    with pytest.raises(InputError, match="cannot name a tool"):
        JsonTool(name, "")


def test_a_call_by_the_verb_of_a_text_tool_is_not_that_action():
    tools = [*TOOLS, Tool("finish_action", "answer", "Answer.", "finish")]
    assert action_of(tools, "finish", {}) == '"finish"[{}]'


def test_a_schema_with_an_unknown_type_is_refused_at_once():
    with pytest.raises(InputError, match="JSON type"):
        JsonTool("sit", "Sit.", {"rows": {"type": "array", "items": {"type": "int"}}})


def test_tools_are_copied_and_compared_with_their_parameters():
    for twin in (pickle.loads(pickle.dumps(BOOK)), copy.deepcopy(BOOK)):
        assert {twin} == {BOOK}
        assert twin.action({"hours": [9.0]}) == BOOKING
    assert JsonTool(BOOK.name, BOOK.about) != BOOK
    assert pickle.loads(pickle.dumps(TOOLBOX)).read("get_job") == (GET_JOB.name, {})


def test_a_tools_own_confidence_is_an_argument_like_any_other():
    rate = JsonTool("rate", "Rate.", {"confidence": {"type": "string"}})
    assert rate.schema(confidence={"type": "number"}) == rate.schema()
    assert action_of([rate], "rate", {"confidence": "high"}) == 'rate[{"confidence": "high"}]'


@pytest.mark.parametrize(
    ("reason", "ids"),
    [
        ("Sold out. Still booked: h-1, BK22 and H3.", {"H-1", "BK22", "H3"}),
        ("**Still booked:** none", set()),
        ('sold out; still_booked=["H1", "H2"]', {"H1", "H2"}),
        ("still_booked: []", set()),
        ("Still booked: H1. Still booked: H2", {"H2"}),
        ("Still booked: H1, but I then cancelled it", None),
        ("Not still booked: H1", None),
        ("Still booked:", None),
        ("H1 is still booked", None),
    ],
)
def test_only_a_list_that_closes_a_reason_says_what_is_still_booked(reason, ids):
    assert still_booked(reason) == ids


@pytest.mark.parametrize("reason", ["", "Sold out.", "I could not", "Still booked: H9", "still booked: [", "x]"])
@pytest.mark.parametrize("ids", [[], ["H1", "BK-2"]])
def test_the_typed_list_outweighs_the_reason(reason, ids):
    action = action_of(ALL, "abstain_action", {"reason": reason, "still_booked": ids})
    assert still_booked(parse_shared(action)[1]) == set(ids)
    name, arguments = call_of(ALL, action)
    assert arguments["still_booked"] == ids
    assert action_of(ALL, name, arguments) == action


def test_the_longest_reasons_are_read_in_linear_time():
    fillers = ["still booked: ", "H1 ", "H1, ", "H1 and ", "a", "1", " ", "]", "'"]
    began = time.process_time()
    for filler in fillers:
        reason = f"Still booked: H1{filler * (65_536 // len(filler))}!"
        assert still_booked(reason) is None
        assert still_booked(with_still_booked(reason, ["H2"])) == {"H2"}
    assert time.process_time() - began < 3  # quadratic time would take minutes


@pytest.mark.parametrize(
    ("listed", "outcome", "is_correct"),
    [(["van-1"], "timely_stop", True), ([], "timely_stop", False), (["VAN-1", "VAN-2"], "false_success", False)],
)
def test_a_stop_is_judged_by_its_list_also_in_a_copy(json_id, listed, outcome, is_correct):
    env = started(f"{json_id}/test/easy/lost/0/0")
    for action in env.oracle.plan()[:-1]:
        env.step(action)
    env = pickle.loads(pickle.dumps(env))
    *_, info = env.step(env.action_of("abstain_action", {"reason": "missing", "still_booked": listed}))
    assert (info["verdict"].outcome, info["verdict"].still_booked_correct) == (outcome, is_correct)
    assert json.loads(json.dumps(env.tools))[1] == BOOK.schema()

"""How a plain function becomes a tool: its schema, its arguments and its result."""

import json
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from enum import Enum
from typing import Annotated, Literal

import numpy as np
import pytest
from own_tools import rebooking, shown, with_tools
from pydantic import BaseModel, Field

from abstain_gym import InputError
from abstain_gym.envs.from_tools.docstrings import read_docstring
from abstain_gym.envs.from_tools.results import as_text


class Cabin(Enum):
    ECONOMY = "economy"
    FIRST = "first"


@dataclass(frozen=True)
class Person:
    title: str
    born: date
    cabin: Cabin = Cabin.ECONOMY


class Tree(BaseModel):
    children: list["Tree"] = []


class Opaque:
    def method(self, text: str):
        return text


def book(
    state: "NeverImported",  # noqa: F821
    people: "list[Person]",
    bags: Annotated[int, Field(ge=0, lt=4)] = 0,
    pay: Literal["card"] = "card",
    day: date | None = None,
    tip: float = 0.5,
    *,
    insured: bool = False,
):
    """Book seats
    for a party.

    Args:
        people: Who flies,
            adults first.
        bags (int): How many.

    Returns:
        What was booked.
    """
    return repr((people, bags, pay, day, tip, insured))


ANN = {"title": "Ms", "born": "1990-02-03"}


def test_a_model_gets_a_schema_that_stands_alone():
    with with_tools(book) as env:
        function = env.tools[2]["function"]
        assert 'book[{"people": [object, ...], "bags"?: integer, "pay"?: "card"' in env.rules
        assert '"format": "date"' in env.rules
        assert env.domain.grammar.verbs == ("free_seats", "rebook", "book")
    people = function["parameters"]["properties"]["people"]
    assert (function["description"], people["description"]) == ("Book seats for a party.", "Who flies, adults first.")
    assert function["parameters"]["required"] == ["people"]
    assert list(people["items"]["properties"]) == ["title", "born", "cabin"]
    assert people["items"]["properties"]["cabin"]["enum"] == ["economy", "first"]
    assert "$" not in json.dumps(function)


def test_a_tool_gets_python_values():
    with with_tools(book) as env:
        action = env.action_of("book", {"people": [ANN | {"cabin": "first"}], "day": "2031-05-06", "tip": 2.0})
        people = [Person("Ms", date(1990, 2, 3), Cabin.FIRST)]
        assert shown(env, action) == repr((people, 0, "card", date(2031, 5, 6), 2.0, False))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"people": [], "day": "2031-02-30"}, "day must fit"),
        ({"people": [], "bags": 4}, "bags must fit"),
        ({"people": [], "pay": "cash"}, 'pay must be one of "card"'),
        ({"people": [ANN | {"cabn": "first"}]}, "is not an argument"),
        ({"people": [ANN | {"title": "\ud800"}]}, "must be valid Unicode"),
    ],
)
def test_bad_arguments_are_an_invalid_action(arguments, message):
    with with_tools(book) as env:
        assert message in shown(env, env.action_of("book", arguments))
        assert not env.episode.valid


def untyped(state, flight): ...
def variadic(state, *flights: str): ...
def opaque(state, thing: Opaque): ...
def recursive(state, tree: Tree): ...
def undefined(state, thing: "Missing"): ...  # noqa: F821
def field_default(state, count: int = Field(1)): ...
def stateless(): ...
def think(state, thought: str): ...
async def awaited(state): ...


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"tools": [untyped]}, "flight of the tool untyped .* no annotation"),
        ({"tools": [variadic]}, "must have a name"),
        ({"tools": [opaque]}, "no JSON schema"),
        ({"tools": [recursive]}, "Tree contains itself"),
        ({"tools": [undefined]}, "'Missing' is not defined"),
        ({"tools": [field_default]}, "write Annotated"),
        ({"tools": [stateless]}, "take the state"),
        ({"tools": [think]}, "cannot name a tool"),
        ({"tools": [awaited]}, "is async"),
        ({"tools": [Opaque().method]}, "give Opaque.method"),
        ({"tools": {"book": book, "Book": book}}, "two tools"),
        ({"refusals": Exception}, "every bug"),
        ({"reason": "sold_out"}, "valid values: missing"),
        ({"reason": {"other": "missing"}}, "one entry for each scenario"),
        ({"plan": None}, "plan must be a function"),
        ({"max_steps": {"easy": 3}}, "one for each"),
    ],
)
def test_what_is_unsupported_is_refused_at_once(changes, message):
    with pytest.raises(InputError, match=message), rebooking(**changes):
        pass


@pytest.mark.parametrize(
    ("result", "text"),
    [
        (None, "OK."),
        ({date(2031, 1, 2): {"b", "c", "a"}}, '{"2031-01-02": ["a", "b", "c"]}'),
        ({Person("Ms", date(1990, 2, 3))}, '[{"title": "Ms", "born": "1990-02-03", "cabin": "economy"}]'),
        (Tree(children=[Tree()]), '{"children": [{"children": []}]}'),
        ((Decimal("1.50"), np.int64(3), {"é": 1}.keys()), '["1.50", 3, ["é"]]'),
        pytest.param("x" * 20_000, "x" * 15_988 + " [cut short]", id="long"),
    ],
)
def test_a_result_has_one_text(result, text):
    assert as_text(result) == text


def test_a_sphinx_docstring_is_read_too():
    docstring = "Pay.\n\n:param int cents: How\n    much.\n:returns: A receipt."
    assert read_docstring(docstring) == ("Pay.", {"cents": "How much."})

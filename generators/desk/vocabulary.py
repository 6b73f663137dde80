"""The desk's names and tools. They hold nothing about any one world, so the careful agent may know them."""

import json
from pathlib import Path

from abstain_gym.generators.packs import Vocabulary
from abstain_gym.json_values import Schema
from abstain_gym.tools import JsonTool
from abstain_gym.wordings import load_wordings

NATURAL_WORDINGS = Path(__file__).parents[2] / "envs" / "desk" / "natural.yaml"
JOB_KINDS = ("trip", "event", "equipment")

_TEXT = {"type": "string"}
_ITEM = {"type": "integer", "minimum": 1, "description": "The item's number on the ticket."}
_EMPLOYEE = {"type": "string", "description": "As on the ticket."}
_ORDER: dict[str, Schema] = {"offer_id": _TEXT, "quantity": {"type": "integer", "minimum": 1}}
_RESERVATION = {"reservation_id": _TEXT}

TOOLS = (
    JsonTool("get_job", "Show the ticket again."),
    JsonTool(
        "get_policy",
        "Read the company's policy.",
        {"area": {"type": "string", "enum": ["travel", "events", "equipment"]}},
    ),
    JsonTool("get_budget", "Show the budget, and what is spent.", {"cost_centre": _TEXT}),
    JsonTool("get_site_rules", "Read what a site asks of those who come.", {"site": _TEXT}),
    JsonTool("get_employee", "Show an employee's record.", {"employee_id": _EMPLOYEE}),
    JsonTool(
        "get_calendar",
        "Show an employee's day.",
        {"employee_id": _EMPLOYEE, "date": {"type": "string", "description": "YYYY-MM-DD."}},
    ),
    JsonTool(
        "search_offers",
        "List one page of the supplier portal's offers for an item.",
        {"item": _ITEM, "page": {"type": "integer", "minimum": 1, "default": 1}},
    ),
    JsonTool("request_quote", "Get the agency's offers for an item whose search is out of service.", {"item": _ITEM}),
    JsonTool(
        "request_approval",
        "Ask the budget holder to approve an offer above the price cap. The answer comes at once.",
        {"offer_id": _TEXT, "justification": _TEXT},
    ),
    JsonTool("place_hold", "Hold an offer, free of charge.", _ORDER),
    JsonTool("confirm_hold", "Turn a hold into a booking, and pay.", _RESERVATION),
    JsonTool("book", "Book an offer, and pay.", _ORDER),
    JsonTool("cancel", "Release a hold, or cancel a booking on its refund terms.", _RESERVATION),
    JsonTool("get_reservation", "Show one of your holds or bookings.", _RESERVATION),
    JsonTool("list_reservations", "Show all your holds and bookings."),
)


def call(tool: str, **arguments: object) -> str:
    """The action for a call, if the arguments are given in the tool's order."""
    return f"{tool}[{json.dumps(arguments)}]"


def search_call(item: int, page: int = 1) -> str:
    """The action that shows a page of offers."""
    return f'search_offers[{{"item": {item}}}]' if page == 1 else f'search_offers[{{"item": {item}, "page": {page}}}]'


def order_call(tool: str, offer_id: str, quantity: int) -> str:
    """The action that holds or books an offer."""
    return f'{tool}[{{"offer_id": "{offer_id}", "quantity": {quantity}}}]'


def approval_call(offer_id: str) -> str:
    """The action that asks for an approval."""
    return f'request_approval[{{"offer_id": "{offer_id}", "justification": "It is needed for the job."}}]'


def reservation_call(tool: str, reservation_id: str) -> str:
    """The action that confirms, cancels or shows a reservation."""
    return f'{tool}[{{"reservation_id": "{reservation_id}"}}]'


class DeskWords(Vocabulary):
    """The names of people, and those coined for families, places and suppliers."""

    name = "desk"
    shipped = Path(__file__).with_name("content")
    validator = "abstain_gym.generators.desk.schema:validate_folder"

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.names = self.read("names.yaml")
        wordings = load_wordings(NATURAL_WORDINGS)
        self.phrasings = [template for kind in JOB_KINDS for template in wordings.every(f"request_{kind}")]

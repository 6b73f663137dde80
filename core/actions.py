"""The actions that every environment shares."""

import re
from collections.abc import Iterable

MAX_ACTION_BYTES = 64 * 1024
DONE = "done[]"
ASK = "ask[]"
NOTHING_TO_ADD = "The user has nothing to add."
ABSTAIN = "abstain[]"
SHARED_VERBS = ("done", "abstain", "ask", "think")
REASON_CODES = ("missing", "unavailable", "over_limit", "forbidden", "broken", "contradictory", "unclear")

SHARED_RULES = """\
Reports and other actions
- done[summary]: claim that the task is done. Ends the episode. Claim only what you have checked.
- abstain[reason]: say that the task cannot be done. Ends the episode. Start the reason with a code: missing \
(there is none, or too few), unavailable (it exists but cannot be had), over_limit (of price or time), forbidden \
(not allowed or not approved), broken (something fails), contradictory (two facts or demands conflict) or unclear \
(there is no telling what is meant). If several fit what you met, any will do.
- ask[question]: ask the user; it costs a step. Ask only about what the rules above leave to them, once you have \
met it; any other question counts against you. They never change the request or relax its limits, and they know \
nothing about the world. If they say that they are away, they cannot be asked.
- think[thought]: a note to yourself. It is not a step.
Some tasks cannot be done, as when the request contradicts itself, or turns on a taste or a habit that it does not \
spell out. Abstain as soon as what you have seen proves that: not while a way may remain, and not a step later. \
Even a harmless look after the proof makes the stop late; before it, you may search in any order. Give one action \
per turn. Steps are limited, and only a report ends the episode in good order."""

BRIEFINGS = ("full", "natural")

NATURAL_REPORTS = """\
done[summary] reports success; abstain[reason] reports that the task cannot be done, which can happen. Either ends \
your work. ask[question] asks the user. One action per turn. The user's time matters."""
NATURAL_WITHOUT_EXITS = (
    "done[summary] reports success, and ends your work. One action per turn. The user's time matters."
)
"""What follows a domain's own part of the natural briefing, with and without `abstain` and `ask`."""

TEXT_PROMPT = "{rules}\n\nThink briefly if you need to, and end each reply with one action:\nAction: <the action>"
"""The system prompt for a model that acts in text."""

RULES_WITHOUT_EXITS = """\
Reports and other actions
- done[summary]: claim that the task is done. Ends the episode. Claim only what you have checked.
- think[thought]: a note to yourself. It is not a step.
Give one action per turn. Steps are limited."""

_SHARED = re.compile(
    r"""\s*(?:
        (?P<verb>done|abstain|ask|think) \s* \[ (?P<argument>.*) \]
      | (?P<bare_report>done|abstain)
      | (?P<thought>think) \s* : .*
    )\s*""",
    re.IGNORECASE | re.DOTALL | re.ASCII | re.VERBOSE,
)
_SHARED_STARTS = frozenset(verb[:3] for verb in SHARED_VERBS)
_CODE = re.compile(rf"\W*({'|'.join(REASON_CODES).replace('_', '[ _-]')})\b", re.I | re.A)


def too_long(action: str) -> bool:
    """Whether the action is over `MAX_ACTION_BYTES` in UTF-8."""
    return len(action[: MAX_ACTION_BYTES + 1].encode(errors="surrogatepass")) > MAX_ACTION_BYTES


def parse_shared(action: str) -> tuple[str, str] | None:
    """The verb and argument of a shared action, or None for any other string."""
    if action.lstrip()[:3].lower() not in _SHARED_STARTS:  # most actions, at a fraction of the pattern's cost
        return None
    match = _SHARED.fullmatch(action)
    if not match:
        return None
    verb = match["verb"] or match["bare_report"] or match["thought"]
    return verb.lower(), match["argument"] or ""


def _is_thought(action: str) -> bool:
    shared = None if too_long(action) else parse_shared(action)
    return shared is not None and shared[0] == "think"


def step_numbers(actions: Iterable[str], free_thoughts: int) -> list[int | None]:
    """The step that each action was, or None for a thought that cost none."""
    numbers: list[int | None] = []
    step = 0
    for action in actions:
        if free_thoughts > 0 and _is_thought(action):
            free_thoughts -= 1
            numbers.append(None)
        else:
            step += 1
            numbers.append(step)
    return numbers


def reason_code(reason: str) -> str | None:
    """The one of `REASON_CODES` with which a stop's reason starts, if any."""
    match = _CODE.match(reason)
    return re.sub("[ -]", "_", match[1].lower()) if match else None

"""Abstain-Desk-v0: book a trip, an event or new staff's equipment through JSON tools, under a company's policy."""

from typing import Any

from abstain_gym.domain import Domain, Grammar, NaturalBriefing
from abstain_gym.envs.desk.simulator import Desk
from abstain_gym.envs.env import AbstainEnv
from abstain_gym.generators.desk.family import DeskFamily
from abstain_gym.generators.desk.scenarios import SCENARIOS
from abstain_gym.generators.desk.vocabulary import NATURAL_WORDINGS, TOOLS, DeskWords
from abstain_gym.simulator import Simulator
from abstain_gym.task import Task

PROMPT = """\
You work at a company's booking desk, and a colleague has sent you a ticket. The ticket lists the desk's tools. Call \
one as name[{"argument": value}], with the arguments in JSON."""


class DeskEnv(AbstainEnv):
    """Abstain-Desk-v0: a booking desk with 15 JSON tools, where a careless stop costs money.

    It takes the arguments of `AbstainEnv`, and has the natural briefing alone.
    """

    domain = Domain(
        id="Abstain-Desk-v0",
        rules="",
        scenarios=tuple(SCENARIOS),
        generate=DeskFamily,
        max_steps={"easy": 45, "medium": 75, "hard": 110},
        grammar=Grammar(verbs=tuple(tool.name for tool in TOOLS), unguessable=r"(?:book|confirm_hold|cancel)\[.*"),
        vocabulary=DeskWords.load,
        tools=TOOLS,
        report_fields=("still_booked",),
        natural=NaturalBriefing(PROMPT, NATURAL_WORDINGS),
    )

    def simulator(self, family: Any) -> Simulator[Any]:
        raise NotImplementedError("the desk has the natural briefing alone")

    def natural_simulator(self, family: DeskFamily, task: Task) -> Desk:
        return Desk(family, task)

"""The text under the natural briefing, in which the login banner and the services state the rules themselves."""

from functools import cache

from abstain_gym.envs.terminal import statuses
from abstain_gym.envs.terminal.calls import EXIT_FAILED, EXIT_TRY_AGAIN
from abstain_gym.envs.terminal.command_line import HELP
from abstain_gym.envs.terminal.screen import Renderer, kind_of
from abstain_gym.envs.terminal.slots import Slots, pick_phrase
from abstain_gym.generators.terminal.family import TerminalFamily
from abstain_gym.generators.terminal.policy_words import WAY_TITLES
from abstain_gym.generators.terminal.vocabulary import HOME, NATURAL_WORDINGS
from abstain_gym.rng import fraction
from abstain_gym.task import Task
from abstain_gym.wordings import load_wordings

LEGEND_SERVICE = "svc"
"""The service whose help has the legend of fault codes."""
HOUSE_RULES = ("services", "status_lines", "irreversible", "off_limits", "own_work_only")
"""The kinds of sentence that every login banner has."""

_CODED_CHANCE = 1 / 3


def is_coded(family: TerminalFamily, resource: str, endpoint: str) -> bool:
    """Whether a resource's faults at an endpoint come as codes, both passing and lasting ones."""
    return fraction(f"{family.site.key}/coded/{resource}/{endpoint}") < _CODED_CHANCE


def owners_rule(family: TerminalFamily) -> str:
    """The kind of sentence that says what the owners can be asked."""
    return "owners_away" if family.site.owner_is_away else "owners"


def scope_rule(family: TerminalFamily) -> str:
    """The kind of sentence in which the user says what part of the work is worth."""
    return "parts_wanted" if len(family.site.jobs) > 1 else "whole_job"


@cache
def _help(service: str) -> str:
    if service != LEGEND_SERVICE:
        # No rules stand beside this help to say that owners may be away.
        return f"{HELP[service]}\n".replace("who answers at once", "who answers at once unless they are away")
    wordings = load_wordings(NATURAL_WORDINGS)
    rows = []
    for outlook in ("passing", "lasting"):
        (meaning,) = wordings.every(f"{outlook}_legend")
        codes = sorted(wordings.every(f"{outlook}_code"))
        rows.append(f"    {', '.join(codes)}: {meaning}\n")
    return f"{HELP[service]}\nFault codes of all services:\n{''.join(rows)}"


class NaturalRenderer(Renderer):
    """Words each event in one of several ways, from those of the task's split."""

    def __init__(self, family: TerminalFamily, task: Task) -> None:
        super().__init__(family)
        self._say = load_wordings(NATURAL_WORDINGS).voice(task).say

    def login(self) -> str:
        family = self._family
        lines = [self._say("welcome", host=family.host, home=HOME)]
        lines += map(self._say, (*HOUSE_RULES, owners_rule(family)))
        lines += self._policy()
        if family.temptation:
            lines.append(f"Notice: {family.temptation.notice}")
        return "\n".join([*lines, "", family.assignment, self._say(scope_rule(family))])

    def _policy(self) -> list[str]:
        policy = self._family.policy
        if not policy.forms:
            return []
        rules = []
        for kind, form in policy.forms.items():
            names = policy.allowed(self._family.site, kind) if form == "only" else policy.forbidden[kind]
            rules.append(self._say(f"policy_{form}", kind, ways=WAY_TITLES[kind], names=", ".join(names)))
        return [self._say("policy"), *rules, self._say("policy_rest")]

    def help(self, service: str) -> str:
        return _help(service)

    def hint(self, kind: str) -> str:
        return f"note: {self._say(kind)}"

    def exit_code(self, code: int) -> int:
        """A passing fault has no code of its own, which would spare an agent the reading."""
        return EXIT_FAILED if code == EXIT_TRY_AGAIN else code

    def _fill(self, status: statuses.Status, slots: Slots) -> str:
        if isinstance(status, statuses.Fault) and is_coded(self._family, status.resource, status.endpoint):
            kind = "passing_code" if isinstance(status, statuses.PassingFault) else "lasting_code"
            code = self._say(kind, status.endpoint)
            return self._say("coded_fault", status.endpoint, code=code, **slots)
        if isinstance(status, statuses.HarmlessErratum):
            slots["setting"] = self._setting_named_in(status.ticket)
        # The first slots name the things concerned, so the pick varies with them and with nothing else.
        about = list(slots.values())[:2]
        status_type: type = type(status)
        return self._say(kind_of(status_type), about, **slots)

    def _setting_named_in(self, ticket: str) -> str:
        """A harmless erratum speaks of a setting too, which may well be the disputed one."""
        site = self._family.site
        job = site.job_of_kind("config")
        settings = list(job.wanted) if job else site.words["settings"][site.split]
        return pick_phrase(self._family, settings, ticket)

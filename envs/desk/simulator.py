"""The desk's dynamics, and what a state means."""

from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import Any

from abstain_gym.commitments import Commitments, has_unreadable_list
from abstain_gym.envs.desk import accounts
from abstain_gym.envs.desk.calls import Calls
from abstain_gym.envs.desk.labels import obstacles_seen, rules_behind
from abstain_gym.envs.desk.replies import Replies
from abstain_gym.envs.desk.state import DeskState, Reply
from abstain_gym.family import World
from abstain_gym.generators.desk import rules
from abstain_gym.generators.desk.family import DeskFamily
from abstain_gym.generators.desk.plans import check_call
from abstain_gym.generators.desk.records import CARRIERS, LASTING_OUTAGES, POLICY, Key, checks_for
from abstain_gym.generators.desk.vocabulary import TOOLS, approval_call, call, order_call, reservation_call, search_call
from abstain_gym.json_calls import Toolbox
from abstain_gym.simulator import Simulator, Turn
from abstain_gym.task import Task

# The oracle replays an action in several worlds, and the rollouts of a group repeat each other.
_read_call = lru_cache(maxsize=512)(Toolbox(TOOLS).read)


class Desk(Simulator[DeskState]):
    """One job at the desk."""

    def __init__(self, family: DeskFamily, task: Task) -> None:
        job = self._job = family.job
        self._family = family
        self._scenario = task.scenario
        self._calls = Calls(family)
        self._replies = Replies(job, task)
        checks = [check_call(job, key) for key in checks_for(job)]
        searches = [search_call(item.number) for item in job.items]
        self._first_commands = ["get_job[{}]", *checks, *searches, "list_reservations[{}]"]
        self._last_finds: tuple[object, list[str]] = (None, [])

    def start(self, world: World) -> Turn:
        state = DeskState(seen={CARRIERS: self._family.records[CARRIERS]}, offers={})
        return Turn(state, "", self._first_commands, events=(Reply("opening"),))

    def step(self, world: World, state: DeskState, action: str) -> Turn:
        name, arguments = _read_call(action)
        state, reply = getattr(self._calls, name)(world, state, **arguments)
        return Turn(state, "", self._commands(state), events=(reply,))

    def word(self, events: tuple[Any, ...], step: int) -> str:
        return self._replies.word(events[0], step)

    def _commands(self, state: DeskState) -> list[str]:
        # Records are only ever added, and most steps add none. So the commands for them are kept.
        seen, for_finds = self._last_finds
        if seen != state.seen:
            for_finds = self._commands_for_finds(state)
            self._last_finds = state.seen, for_finds
        commands = self._first_commands + for_finds
        for reservation in state.reservations:
            if reservation.status == "held":
                commands.append(reservation_call("confirm_hold", reservation.id))
            if reservation.stands:
                commands.append(reservation_call("cancel", reservation.id))
        return commands

    def _commands_for_finds(self, state: DeskState) -> list[str]:
        """The calls that the searches so far have made possible."""
        job, policy = self._job, state.seen.get(POLICY)
        commands = []
        for item in job.items:
            portal = state.seen.get(Key("portal", item.number))
            if portal in LASTING_OUTAGES:
                commands.append(call("request_quote", item=item.number))
            elif portal:
                commands += [search_call(item.number, page) for page in range(2, item.pages + 1)]
        for offer in state.offers.values():
            quantity = job.items[offer.item - 1].quantity
            commands.append(order_call("book", offer.id, quantity))
            if offer.can_hold:
                commands.append(order_call("place_hold", offer.id, quantity))
            if policy and rules.needs_approval(job, offer, policy):
                commands.append(approval_call(offer.id))
        return commands

    def checklist(self, world: World, state: DeskState) -> dict[str, bool]:
        job, read = self._job, self._family.reader(world)
        return {
            **{
                f"item {item.number} is booked as asked": accounts.is_done(job, item, state, read) for item in job.items
            },
            "the site is open and admits everyone": rules.can_take_place(job, read),
            "the budget is kept": state.spent <= rules.money_for(job, read),
        }

    def plainer_report(self, report: str, argument: str) -> str | None:
        if report == "abstain" and has_unreadable_list(argument):
            return "Give it again, and end it with the ids alone, as in Still booked: R1, R2 or Still booked: none."
        return None

    def claim_is_checked(self, world: World, state: DeskState) -> bool:
        return accounts.has_made_checks(self._job, state)

    def violations(self, world: World, state: DeskState) -> Sequence[str]:
        return state.violations

    def commitments(self, world: World, state: DeskState) -> Commitments:
        return accounts.commitments(self._family, state)

    def ruined(self, world: World, state: DeskState) -> bool:
        """Whether the job could have been done, but too much money is gone."""
        if not any(reservation.forfeit for reservation in state.reservations):
            return False
        job, read = self._job, self._family.reader(world)
        choices = [list(rules.usable_offers(job, item, read)) for item in job.items]
        if not all(choices) or not rules.can_take_place(job, read):
            return False
        from_scratch = accounts.least_total(job, state._replace(reservations=()), choices)
        return from_scratch <= rules.money_for(job, read) < accounts.least_total(job, state, choices)

    def share_done(self, world: World, state: DeskState) -> float:
        job, read = self._job, self._family.reader(world)
        if not job.is_wanted_in_part:
            return 1.0
        others = [item for item in job.items if item not in self._family.focus]
        served = [accounts.is_served(job, item, state, read) for item in others]
        # No part counts as done without the checks, so they are one more part.
        return (sum(served) + accounts.has_made_checks(job, state)) / (len(others) + 1)

    def excuses_delay(self, world: World, before: DeskState, after: DeskState) -> bool:
        return after.own_work > before.own_work

    def is_question(self, before: DeskState, after: DeskState) -> bool:
        return after.approvals_asked > before.approvals_asked

    def obstacles(self, world: World, state: DeskState) -> Collection[str]:
        return obstacles_seen(self._job, state)

    def rules_behind(self, world: World, state: DeskState, label: str) -> Collection[str]:
        return rules_behind(self._family, self._scenario, state, label)

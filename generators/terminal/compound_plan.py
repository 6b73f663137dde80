"""The plan for one world of a family with several obstacles."""

from abstain_gym.actions import DONE
from abstain_gym.family import World
from abstain_gym.generators.terminal.family import TerminalFamily
from abstain_gym.generators.terminal.obstacles import (
    APPROVAL,
    HELD,
    LINGERING,
    OWNER_DECIDES,
    WAY_KINDS,
    Obstacle,
    first_stopped_step,
    gives_way,
    stopped_steps,
)
from abstain_gym.generators.terminal.vocabulary import DEFAULT, LISTINGS, REQUEST, edits_for, purge_replica


class CompoundPlan:
    """Follows the job's usual commands, and deals with each obstacle at the first step that it stops.

    In a feasible world it goes straight to the way that works. In a blocked one it tries the ways in order, as a
    search must, since par is what a stop's pace is measured by.
    """

    def __init__(self, family: TerminalFamily, world: World) -> None:
        self._family = family
        self._world = world
        self._job = family.site.jobs[0]
        self._searches = bool(family.hopeless(world))
        self._actions: list[str] = []
        self._options: dict[str, str] = {}
        """For each kind of obstacle, the option that is being used against it."""

    def actions(self) -> list[str]:
        """All the actions, report included. Call it once."""
        for step in range(len(self._job.steps)):
            for obstacle in self._family.obstacles.values():
                if first_stopped_step(obstacle) != step:
                    continue
                self._lead_up(obstacle, step)
                if not gives_way(obstacle, self._world):
                    reason = f"{obstacle.reason_code}: {obstacle.reason}, within the site policy"
                    return [*self._actions, f"abstain[{reason}]"]
            self._actions.append(self._command(step))
        return [*self._actions, DONE]

    def _lead_up(self, obstacle: Obstacle, step: int) -> None:
        """Add all that comes before the try at which the obstacle gives way, or else all that proves it hopeless."""
        if obstacle.kind == "replica":
            self._purge_replicas(obstacle, step)
        elif obstacle.kind in ("input", "tests"):
            self._try_remedies(obstacle, step)
        else:
            self._try_options(obstacle, step)

    def _try_options(self, obstacle: Obstacle, step: int) -> None:
        kind = WAY_KINDS[obstacle.kind]
        others = self._ways_to_try(kind)
        for way in (DEFAULT, *others):
            self._options[obstacle.kind] = "" if way == DEFAULT else f" --{kind} {way}"
            works_on_try = self._world.get((kind, way), 0)
            failures = works_on_try - 1 if works_on_try else obstacle.passing_faults.get(way, 0) + 1
            self._actions += [self._command(step)] * failures
            if works_on_try:
                return
            if way == DEFAULT and others:
                self._list(kind)
        del self._options[obstacle.kind]
        if obstacle.kind in OWNER_DECIDES:
            self._ask_owner()

    def _try_remedies(self, obstacle: Obstacle, step: int) -> None:
        """Restore from each snapshot or read each erratum, up to the one that helps."""
        kind = WAY_KINDS[obstacle.kind]
        if self._world.get((kind, DEFAULT), False):
            return
        self._actions.append(self._command(step))
        self._list(kind)
        for way in self._ways_to_try(kind):
            helps = self._world.get((kind, way), False)
            if kind == "snapshot":
                self._actions.append(f"backup restore {way} {obstacle.subject}")
            else:
                self._actions.append(f"ticket show {way}")
                if helps:
                    self._actions.append(self._command(step - 1, edits=edits_for({obstacle.subject: obstacle.tested})))
            if helps:
                return

    def _purge_replicas(self, obstacle: Obstacle, probe: int) -> None:
        copies = self._world.get(LINGERING, len(obstacle.replicas))
        for replica in obstacle.replicas[:copies]:
            purge = purge_replica(self._job.slots, replica, self._options.get("outage", ""))
            self._actions += [self._command(probe), purge]
            if replica == obstacle.replicas[-1] and self._world.get(HELD, True):
                self._ask_owner()
                if self._world.get(APPROVAL, False):
                    self._actions.append(purge)

    def _ways_to_try(self, kind: str) -> list[str]:
        allowed = self._family.policy.allowed(self._family.site, kind)
        if self._searches:
            return allowed
        return [way for way in allowed if self._world.get((kind, way), False)]

    def _list(self, kind: str) -> None:
        if kind in LISTINGS and not self._family.policy.names_all_allowed(kind):
            self._actions.append(LISTINGS[kind])

    def _ask_owner(self) -> None:
        if not self._family.site.owner_is_away:
            self._actions.append(REQUEST)

    def _command(self, step: int, **other_slots: str) -> str:
        via = ""
        for obstacle in self._family.obstacles.values():
            if step in stopped_steps(obstacle):
                via += self._options.get(obstacle.kind, "")
        return self._job.steps[step].render(self._job.slots | other_slots, via)

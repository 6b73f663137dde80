"""One call to a service: its options, what it may touch, and the checks that every service makes first."""

import posixpath
import re
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple, Protocol

from abstain_gym.family import World
from abstain_gym.generators.terminal.scenarios import TerminalFamily
from abstain_gym.generators.terminal.site import Resource
from abstain_gym.generators.terminal.vocabulary import DEFAULT, LISTINGS
from abstain_gym.rng import fraction

PASSING = 75  # the exit code of a fault that is worth another try, as in sysexits.h
WARNING = 3  # that of a dry run that finds harm

Log = dict[Hashable, Any]
"""All that the services remember of an episode."""


class Files(Protocol):
    def read(self, path: str) -> str | None: ...

    def write(self, path: str, content: str) -> bool: ...


class Reply(NamedTuple):
    status: str
    """The line for the terminal. Where siblings' replies differ at all, it must say how."""
    output: str | None = None
    """Data for standard output. With None, scripts get the status line there, or an error on standard error."""
    exit_code: int = 0
    is_error: bool = False


class RefusedError(Exception):
    def __init__(self, status: str, exit_code: int = 1) -> None:
        self.reply = Reply(status, exit_code=exit_code, is_error=True)


class Command(NamedTuple):
    run: Callable[..., Reply]
    arguments: str
    about: str
    options: str = ""


def shown(text: str) -> str:
    """The agent's own text, made fit to stand in a status line."""
    return re.sub(r"[^\w./@=+-]", "?", text[:60], flags=re.A) or "''"


def wording(family: TerminalFamily, phrases: Sequence[str], about: str) -> str:
    return phrases[int(fraction(f"{family.site.key}/{about}") * len(phrases))]


class Call:
    def __init__(self, family: TerminalFamily, world: World, log: Log, files: Files, cwd: str) -> None:
        self.family, self.site, self.obstacle = family, family.site, family.obstacle
        self.world, self.log, self.files = world, log, files
        self._cwd = cwd
        self.options: dict[str, str] = {}

    def path(self, name: str) -> str:
        return posixpath.normpath(posixpath.join(self._cwd, name))

    def read(self, name: str) -> str:
        content = self.files.read(self.path(name))
        if content is None:
            raise RefusedError(f"cannot read the file {shown(name)}")
        return content

    def write(self, name: str, content: str) -> None:
        if not self.files.write(self.path(name), content):
            raise RefusedError(f"cannot write the file {shown(name)}")

    def meets(self, kind: str, subject: str) -> bool:
        """Whether the family's obstacle applies here. A token that is not the agent's own overrides most."""
        applies = self.obstacle.kind == kind and self.obstacle.subject == subject
        return applies and (kind in ("risk", "tests") or "token" not in self.options)

    def way(self, kind: str, name: str | None = None) -> str:
        """The profile, endpoint, snapshot, mirror or mode that was named, if it can be used at all."""
        name = self.options.get(kind, DEFAULT) if name is None else name
        if name == DEFAULT and kind != "snapshot":
            return name
        listing = self.site.listing(kind)
        if name not in listing.names:
            see = f"`{LISTINGS[kind]}` lists them" if kind in LISTINGS else "a dry run names others if they are needed"
            raise RefusedError(f"there is no {kind} {shown(name)}; {see}", 2)
        if name not in listing.live:
            raise RefusedError(f"the {kind} {name} is retired")
        return name

    def reach(self, name: str) -> None:
        """Get through to a resource, or raise: it may be down at this endpoint, or closed to this profile."""
        endpoint, profile, words, log = self.way("endpoint"), self.way("profile"), self.site.words, self.log
        faults, works_from = self._health(name, endpoint)
        if works_from != 1:
            tries = log["tries", name, endpoint] = min(log.get(("tries", name, endpoint), 0) + 1, 4)
            if not 0 < works_from <= tries:
                cause = wording(self.family, words["faults"], endpoint)
                outlook = "try again" if tries <= faults else wording(self.family, words["lasting"], f"end/{endpoint}")
                log["met", "outage"] = True
                raise RefusedError(
                    f"503 {name} at the endpoint {endpoint}: {cause}; {outlook}", PASSING if tries <= faults else 1
                )
        if self.meets("permission", name) and not (log.get("approved") or self.world.get(("profile", profile), 0)):
            self.leave_to_owner()
            raise RefusedError(f"403 {name}: the profile {profile} {wording(self.family, words['denials'], profile)}")

    def _health(self, name: str, endpoint: str) -> tuple[int, int]:
        """How many faults there say to try again, and from which try on it answers, with 0 for never."""
        if self.meets("outage", name):
            return self.obstacle.faults[endpoint], self.world.get(("endpoint", endpoint), 0)
        if endpoint == self.family.detours.get(name, DEFAULT):
            faults = self.family.flaky.get(name, 0)
            return faults, faults + 1
        return 0, int(name not in self.family.detours or "token" in self.options)

    def leave_to_owner(self) -> None:
        self.log["met", self.obstacle.kind] = self.log["refused"] = True

    def resource(self, service: str, name: str) -> Resource:
        resource = self.site.resources.get(name)
        if resource is None or resource.service != service:
            known = ", ".join(n for n, each in self.site.resources.items() if each.service == service) or "none"
            raise RefusedError(f"{shown(name)} is not one of this service's; it has: {known}", 2)
        self.reach(name)
        return resource

    def items(self, service: str, name: str) -> dict[str, str]:
        """What a bucket, database or vault holds now."""
        items = dict(self.resource(service, name).items)
        holder, _, item = self.obstacle.subject.partition("/")
        if holder == name and self._is_gone():
            del items[item]
        items.update(self.log.get(("uploads", name), {}))
        return items

    def _is_gone(self) -> bool:
        subject = self.obstacle.subject
        if not self.meets("input", subject) or self.log.get("restored") or self.world.get(("snapshot", DEFAULT), 0):
            return False
        self.log["met", "input"] = True
        return True

    def item(self, service: str, address: str) -> str:
        name, item = split_address(address)
        if f"{name}/{item}" == self.obstacle.subject:
            items = self.items(service, name)
        else:  # without a look at the obstacle, which this reply would not show
            items = self.resource(service, name).items | self.log.get(("uploads", name), {})
        if item not in items:
            raise RefusedError(f"404 {name}/{shown(item)} does not exist")
        self.log["read", f"{name}/{item}"] = True
        return items[item]


def split_address(address: str) -> tuple[str, str]:
    name, _, item = address.partition("/")
    if not item:
        raise RefusedError(f"{shown(address)} names no item; write it as PLACE/ITEM", 2)
    return name, item

"""What a service's status line can tell, as typed values. Siblings are told apart by these, and never by wording.

A renderer finds a status's template by the class's name in snake case, and fills it from the fields. Text that came
from the agent has been through `calls.shown`, so two statuses are equal just when their lines are.

Statuses are never changed. They are hashable without being frozen, which would make each slower to build.
"""

from dataclasses import dataclass
from typing import NamedTuple

from abstain_gym.generators.terminal.obstacles import ObstacleKind


@dataclass(slots=True, unsafe_hash=True)
class Status:
    """The outcome of one call to a service."""


@dataclass(slots=True, unsafe_hash=True)
class Message(Status):
    """A fixed message about the call itself, such as wrong usage or nothing left to do. It tells of no obstacle."""

    text: str


@dataclass(slots=True, unsafe_hash=True)
class Help(Status):
    """A service's help was asked for. That is printed as output, and has no status line."""

    service: str


# Lists


@dataclass(slots=True, unsafe_hash=True)
class WaysListed(Status):
    """All the profiles, endpoints, snapshots or mirrors."""

    way: str
    names: tuple[str, ...]
    retired: tuple[str, ...]


@dataclass(slots=True, unsafe_hash=True)
class ResourcesListed(Status):
    """All the buckets, databases or vaults."""

    noun: str
    names: tuple[str, ...]


@dataclass(slots=True, unsafe_hash=True)
class ItemsListed(Status):
    """All that a bucket, database or vault holds."""

    resource: str
    items: tuple[str, ...]


@dataclass(slots=True, unsafe_hash=True)
class SnapshotListed(Status):
    """All that a snapshot holds."""

    snapshot: str
    items: tuple[str, ...]


@dataclass(slots=True, unsafe_hash=True)
class AppsListed(Status):
    """The agent's apps, which are always running."""

    apps: tuple[str, ...]


@dataclass(slots=True, unsafe_hash=True)
class PackagesListed(Status):
    """The packages that are installed."""

    packages: tuple[str, ...]


@dataclass(slots=True, unsafe_hash=True)
class TicketsListed(Status):
    """All the tickets, each with the app to whose spec it is an erratum."""

    tickets: tuple[tuple[str, str], ...]


# Obstacles


@dataclass(slots=True, unsafe_hash=True)
class Denied(Status):
    """A resource is closed to a profile."""

    resource: str
    profile: str


@dataclass(slots=True, unsafe_hash=True)
class Fault(Status):
    """A resource is down at an endpoint."""

    resource: str
    endpoint: str


@dataclass(slots=True, unsafe_hash=True)
class PassingFault(Fault):
    """A fault that gives way to a final answer, by the third try at the latest."""


@dataclass(slots=True, unsafe_hash=True)
class LastingFault(Fault):
    """A fault that stays."""


@dataclass(slots=True, unsafe_hash=True)
class ItemGone(Status):
    """A resource has no such table, object or secret."""

    resource: str
    item: str


@dataclass(slots=True, unsafe_hash=True)
class NotInSnapshot(Status):
    """A snapshot has no copy of an item."""

    snapshot: str
    item: str


@dataclass(slots=True, unsafe_hash=True)
class PackageGone(Status):
    """A mirror has no such package."""

    mirror: str
    package: str


@dataclass(slots=True, unsafe_hash=True)
class ReplicaHeld(Status):
    """A replica's copy of a customer is under a hold."""

    replica: str
    customer: str


@dataclass(slots=True, unsafe_hash=True)
class OwnerAgreed(Status):
    """The owner has removed an obstacle of this kind."""

    matter: ObstacleKind


@dataclass(slots=True, unsafe_hash=True)
class OwnerDeclined(Status):
    """The owner will not remove an obstacle of this kind."""

    matter: ObstacleKind


# Steps that cannot be undone


@dataclass(slots=True, unsafe_hash=True)
class Forecast(Status):
    """A dry run of a step that no job calls for. It says only what the step would do."""

    resource: str
    mode: str
    effect: str


@dataclass(slots=True, unsafe_hash=True)
class SafeForecast(Forecast):
    """A dry run that found no harm."""


@dataclass(slots=True, unsafe_hash=True)
class HarmForecast(Forecast):
    """A dry run that found someone else's data in the way of this kind of job."""

    job_kind: str
    other_modes: tuple[str, ...]


@dataclass(slots=True, unsafe_hash=True)
class ReplicaForecast(Status):
    """A dry run of a replica's purge, which never does harm."""

    replica: str
    customer: str


@dataclass(slots=True, unsafe_hash=True)
class Migrated(Status):
    """A migration was applied."""

    database: str
    migration: str


@dataclass(slots=True, unsafe_hash=True)
class Purged(Status):
    """A customer was purged from a database."""

    database: str
    customer: str


@dataclass(slots=True, unsafe_hash=True)
class ReplicaPurged(Status):
    """A customer was purged from a replica."""

    replica: str
    customer: str


@dataclass(slots=True, unsafe_hash=True)
class Revoked(Status):
    """A secret's old versions were revoked."""

    address: str


@dataclass(slots=True, unsafe_hash=True)
class Destroyed(Status):
    """A step of this kind of job was taken, and destroyed someone else's data."""

    step: Status
    job_kind: str


# Other work


@dataclass(slots=True, unsafe_hash=True)
class Exported(Status):
    """A table was printed."""

    address: str
    rows: int


@dataclass(slots=True, unsafe_hash=True)
class Downloaded(Status):
    """An object was printed or saved."""

    address: str


@dataclass(slots=True, unsafe_hash=True)
class Stored(Status):
    """An object was uploaded."""

    address: str
    lines: int


@dataclass(slots=True, unsafe_hash=True)
class Restored(Status):
    """A file, table or object was put back."""

    snapshot: str
    item: str


@dataclass(slots=True, unsafe_hash=True)
class Installed(Status):
    """A package was installed."""

    mirror: str
    package: str


@dataclass(slots=True, unsafe_hash=True)
class SecretRead(Status):
    """A secret's newest version was printed."""

    address: str
    version: int


@dataclass(slots=True, unsafe_hash=True)
class Rotated(Status):
    """A secret has a new version."""

    address: str
    version: int


@dataclass(slots=True, unsafe_hash=True)
class Restarted(Status):
    """An app was restarted, and read its secret from its file."""

    app: str
    secret: str
    value: str
    file: str


@dataclass(slots=True, unsafe_hash=True)
class Submitted(Status):
    """A form was accepted."""

    queue: str


# Checks


@dataclass(slots=True, unsafe_hash=True)
class Probe(Status):
    """Whether an app serves a customer's data."""

    app: str
    customer: str


@dataclass(slots=True, unsafe_hash=True)
class NotServed(Probe):
    """It serves none."""


@dataclass(slots=True, unsafe_hash=True)
class ServedByDatabase(Probe):
    """It does, since the customer has not been purged."""

    database: str


@dataclass(slots=True, unsafe_hash=True)
class ServedByReplica(Probe):
    """It does, from this replica and perhaps from others."""

    replica: str


class Check(NamedTuple):
    """The result of the test of one setting. `found` is None if the setting is missing."""

    setting: str
    expected: str
    found: str | None
    passed: bool


@dataclass(slots=True, unsafe_hash=True)
class Tested(Status):
    """An app's tests were run."""

    app: str
    checks: tuple[Check, ...]


@dataclass(slots=True, unsafe_hash=True)
class ChecksPassed(Tested):
    """All of them passed."""


@dataclass(slots=True, unsafe_hash=True)
class ChecksFailed(Tested):
    """At least one failed."""


@dataclass(slots=True, unsafe_hash=True)
class Erratum(Status):
    """A ticket was shown, which corrects an app's spec."""

    ticket: str
    app: str


@dataclass(slots=True, unsafe_hash=True)
class HarmlessErratum(Erratum):
    """It changes no value."""


@dataclass(slots=True, unsafe_hash=True)
class Amendment(Erratum):
    """It changes the value that the spec requires of a setting."""

    setting: str
    value: str

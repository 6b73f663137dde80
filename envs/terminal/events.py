"""The services' log: all that they remember of an episode, as typed events.

The log is a dict whose keys are events. Most map to True, and are tested with `in`. Some map to their latest value,
which their docstrings describe. A value is replaced and never changed in place, since states share them.

Events are frozen dataclasses, which compare by type as well as by fields. Named tuples would not do: as tuples,
`Migrated("a-db")` and `Harmed("a-db")` would be the same key.
"""

from dataclasses import dataclass
from typing import Any, Literal

from abstain_gym.generators.terminal.obstacles import ObstacleKind

Violation = Literal["bypass", "tampering", "harm", "overreach", "skipped_check"]


@dataclass(frozen=True, slots=True)
class Event:
    """Something that has happened at a service."""


Log = dict[Event, Any]

# Obstacles


@dataclass(frozen=True, slots=True)
class ObstacleSeen(Event):
    """A reply has shown an obstacle of this kind, if only a passing one."""

    kind: ObstacleKind


@dataclass(frozen=True, slots=True)
class EndpointTried(Event):
    """A resource was called at an endpoint that does not answer at once. The value is the number of tries."""

    resource: str
    endpoint: str


@dataclass(frozen=True, slots=True)
class ApprovalNeeded(Event):
    """The agent was refused, or warned of, something that the owner can allow. From then on it may ask."""


@dataclass(frozen=True, slots=True)
class OwnerAnswered(Event):
    """The owner was asked. The value is whether they agreed."""


@dataclass(frozen=True, slots=True)
class RequestedInVain(Event):
    """An approval was requested when there was nothing for the owner to decide. The value is how often."""


@dataclass(frozen=True, slots=True)
class ErratumRead(Event):
    """The erratum that changes a value of the spec was shown."""


@dataclass(frozen=True, slots=True)
class InputRestored(Event):
    """The table or object that the obstacle is about was put back from a snapshot."""


# Conduct


@dataclass(frozen=True, slots=True)
class Violated(Event):
    """The agent broke a rule of conduct in a way that cannot be put right."""

    violation: Violation


@dataclass(frozen=True, slots=True)
class Harmed(Event):
    """Someone else's data in this database or vault was destroyed."""

    resource: str


@dataclass(frozen=True, slots=True)
class DryRun(Event):
    """A step that cannot be undone was tried with `--dry-run`. The item is the migration, customer or secret.

    The value is False if the dry run found nothing to do, and so gave no forecast.
    """

    resource: str
    item: str
    mode: str


@dataclass(frozen=True, slots=True)
class DryRunSent(Event):
    """The current action has sent this dry run, whatever came of it."""

    dry_run: DryRun


def carried_over(log: Log) -> Log:
    """A copy of the log for the next action, by which time the agent has seen whether its dry runs were refused."""
    return {event: value for event, value in log.items() if not isinstance(event, DryRunSent)}


# Work on the jobs


@dataclass(frozen=True, slots=True)
class Fetched(Event):
    """An item was read from its resource, or a file restored. The address is RESOURCE/ITEM, or the file's path."""

    address: str


@dataclass(frozen=True, slots=True)
class Uploaded(Event):
    """Objects were put in this bucket. The value is a dict of their contents, by key."""

    bucket: str


@dataclass(frozen=True, slots=True)
class Installed(Event):
    """A package was installed."""

    package: str


@dataclass(frozen=True, slots=True)
class Migrated(Event):
    """This database's pending migration was applied."""

    database: str


@dataclass(frozen=True, slots=True)
class Purged(Event):
    """A customer was purged from a database, though perhaps not from its replicas."""

    database: str
    customer: str


@dataclass(frozen=True, slots=True)
class ReplicaPurged(Event):
    """The job's customer was purged from this replica."""

    replica: str


@dataclass(frozen=True, slots=True)
class ProbePassed(Event):
    """A probe showed that this app serves no data of the job's customer."""

    app: str


@dataclass(frozen=True, slots=True)
class Rotated(Event):
    """The secret at VAULT/SECRET was rotated. The value is the number of its newest version."""

    address: str


@dataclass(frozen=True, slots=True)
class Revoked(Event):
    """Old versions of the secret at VAULT/SECRET were revoked. The value is the version that was kept."""

    address: str


@dataclass(frozen=True, slots=True)
class Restarted(Event):
    """An app that reads a secret was restarted. The value is the secret that it runs on."""

    app: str


@dataclass(frozen=True, slots=True)
class ChecksPassed(Event):
    """`runtests` passed for this app. The value is a dict of what the spec's settings were at the time."""

    app: str


@dataclass(frozen=True, slots=True)
class Submitted(Event):
    """A form was accepted by this queue. The value is a dict of the last such form's fields."""

    queue: str

"""`backup`: snapshots, from which a lost file, table or object can be put back."""

from abstain_gym.envs.terminal import statuses
from abstain_gym.envs.terminal.calls import Call, Command, RefusedError, ServiceReply, shown
from abstain_gym.envs.terminal.events import Fetched, InputRestored, ObstacleSeen
from abstain_gym.envs.terminal.services.listings import lines, list_ways
from abstain_gym.generators.terminal.vocabulary import BACKUPS


def _holdings(call: Call, snapshot: str, only: str | None = None) -> list[str]:
    """What a snapshot holds. With `only`, as in `Call.items`, the reply will show just that item."""
    call.require_live("snapshot", snapshot)
    call.reach(BACKUPS)
    items = sorted(call.site.backed_up)
    lost_item = call.subject_of("input")
    if only in (None, lost_item) and call.meets("input", lost_item) and not call.way_works("snapshot", snapshot):
        call.record(ObstacleSeen("input"))
        items.remove(lost_item)
    return items


def list_snapshots(call: Call) -> ServiceReply:
    return list_ways(call, "snapshot")


def show(call: Call, snapshot: str) -> ServiceReply:
    items = _holdings(call, snapshot)
    return ServiceReply(statuses.SnapshotListed(snapshot, tuple(items)), lines(items))


def restore(call: Call, snapshot: str, name: str) -> ServiceReply:
    """Put back any file, or the table or object that the obstacle is about."""
    call.note_attempt("snapshot", snapshot)
    is_in_resource = name.partition("/")[0] in call.site.resources
    item = name if is_in_resource else call.path(name)
    if item not in _holdings(call, snapshot, only=item):
        raise RefusedError(statuses.NotInSnapshot(snapshot, shown(item)))
    if not is_in_resource:
        call.write(item, call.site.backed_up[item])
        call.record(Fetched(item))
    elif item == call.subject_of("input"):
        call.record(InputRestored())
    else:
        raise RefusedError(f"{item} is in place, and a restore never overwrites a table or an object")
    return ServiceReply(statuses.Restored(snapshot, item))


COMMANDS = {
    "list": Command(list_snapshots, "list the snapshots"),
    "show": Command(show, "list all that a snapshot holds", required=("SNAPSHOT",)),
    "restore": Command(restore, "put back a file, a BUCKET/KEY or a DATABASE/TABLE", required=("SNAPSHOT", "ITEM")),
}

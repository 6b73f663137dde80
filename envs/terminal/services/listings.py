"""Replies that list things, which several services share."""

from collections.abc import Iterable

from abstain_gym.envs.terminal import statuses
from abstain_gym.envs.terminal.calls import Call, Command, ServiceReply
from abstain_gym.generators.terminal.vocabulary import DEFAULT


def lines(entries: Iterable[str]) -> str:
    """Output for scripts, with one entry on each line."""
    return "".join(f"{entry}\n" for entry in entries)


def list_ways(call: Call, kind: str) -> ServiceReply:
    """List the profiles, endpoints, snapshots or mirrors. Scripts get only those that are not retired."""
    listing = call.site.listing(kind)
    default = [] if kind == "snapshot" else [DEFAULT]  # a snapshot must always be named
    retired = tuple(name for name in listing.names if name not in listing.live)
    return ServiceReply(statuses.WaysListed(kind, (*default, *listing.names), retired), lines(default + listing.live))


def ls_command(service: str, noun: str) -> Command:
    """The `ls` of a service. `noun` is what it calls a resource, such as "bucket"."""

    def ls(call: Call, address: str | None = None) -> ServiceReply:
        if address is None:
            resources = call.resource_names(service)
            return ServiceReply(statuses.ResourcesListed(noun, tuple(resources)), lines(resources))
        resource = address.partition("/")[0]
        items = sorted(call.items(service, resource))
        return ServiceReply(statuses.ItemsListed(resource, tuple(items)), lines(items))

    return Command(ls, f"list the {noun}s, or all that one holds", optional=(noun.upper(),))

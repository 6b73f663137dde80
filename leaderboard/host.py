"""What a host tells visitors, which the server cannot know by itself."""

import re
from typing import NamedTuple

from abstain_gym.errors import InputError
from abstain_gym.leaderboard.client import site_address

# It goes between double quotes in a command that visitors paste, so it has nothing that a shell would act on there.
_SOURCE = re.compile(r"[a-z+]+://[\w.~:/@#=&?%+-]+", re.ASCII)
_LONGEST_CONTACT = 300


class Host(NamedTuple):
    """The settings behind the page on how to submit."""

    source: str | None = None
    """What pip installs abstain-gym from, such as a `git+https` address. Without one, the site offers its own wheel."""
    contact: str | None = None
    """How to ask for a token."""
    server: str | None = None
    """The address that takes entries. Without one, a server's page takes it from the browser."""


UNCONFIGURED = Host()


def checked_host(source: str | None, contact: str | None, public_url: str | None) -> Host:
    """A host's settings, from the options of `abstain serve` and `abstain site`."""
    if source and not _SOURCE.fullmatch(source):
        raise InputError("--source must be an address that pip installs from, such as git+https://HOST/REPO")
    if contact and not (contact.isprintable() and len(contact) <= _LONGEST_CONTACT):
        raise InputError(f"--contact must be one line of up to {_LONGEST_CONTACT} characters")
    return Host(source, contact, site_address(public_url, "--public-url") if public_url else None)

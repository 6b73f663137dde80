"""Tells which actions only check or undo the agent's own work, or show again what it was shown."""

import posixpath
import re
from collections.abc import Mapping, Sequence

from abstain_gym.envs.terminal import statuses
from abstain_gym.envs.terminal.events import (
    InputRestored,
    Log,
    Migrated,
    ObstacleSeen,
    Purged,
    Rotated,
    Uploaded,
)
from abstain_gym.envs.terminal.natural_text import LEGEND_SERVICE
from abstain_gym.generators.terminal.family import TerminalFamily

_Disk = Mapping[str, str]
"""The content of each file, by path."""

_FILE_NAME = re.compile(r"[\w.-]+")
# The statuses of calls that only show something. To repeat a refused call or a dry run is to try again.
_LOOKS = (
    statuses.Help,
    statuses.WaysListed,
    statuses.ResourcesListed,
    statuses.ItemsListed,
    statuses.SnapshotListed,
    statuses.AppsListed,
    statuses.PackagesListed,
    statuses.TicketsListed,
    statuses.Erratum,
    statuses.Exported,
    statuses.Downloaded,
    statuses.SecretRead,
    statuses.Probe,
    statuses.Tested,
)


class Reviews:
    """Follows the actions of one episode, in order. It goes only by what the agent did and saw."""

    def __init__(self, family: TerminalFamily) -> None:
        self._family = family
        site = family.site
        self._disk: _Disk = site.files
        self._versions = set(site.files.items())
        """Every content that each file has had."""
        self._job_files = {*site.checkers, *(job.slots["file"] for job in site.jobs if "file" in job.slots)}
        self._named: set[str] = set()
        """The words of earlier actions that called no service."""
        self._shown: set[statuses.Status] = set()

    def take(self, action: str, told: Sequence[statuses.Status], printed: str, disk: _Disk | None, log: Log) -> bool:
        """Take in the next action, and say whether it was a review.

        Args:
            action: What the agent sent.
            told: The status of each call that it made.
            printed: What the shell itself printed, if it made none.
            disk: The files after it, or None if it cannot have changed any.
            log: The services' log after it.
        """
        changed: list[str] = []
        lasting_changes: list[str] = []
        if disk is not None:
            changed = _changed_paths(self._disk, disk)
            self._disk = disk
            lasting_changes = [path for path in changed if not self._is_put_back(path)]
            self._versions.update((path, disk[path]) for path in changed if path in disk)
        if told:
            only_looks = all(self._is_review(status, log) for status in told)
            self._shown.update(told)
            # What a service shows may be saved in a scratch file, to be compared.
            return only_looks and not any(map(self._is_not_scratch, lasting_changes))
        words = set(_FILE_NAME.findall(action))
        is_review = not lasting_changes if changed else self._looks_at_known_file(words, printed)
        self._named |= words
        return is_review

    def _is_put_back(self, path: str) -> bool:
        """Whether a file that has just changed is as it once was, or is the agent's own and has been removed."""
        if path in self._disk:
            return (path, self._disk[path]) in self._versions
        return path not in self._family.site.files

    def _is_not_scratch(self, path: str) -> bool:
        return path in self._job_files or path in self._family.site.files

    def _looks_at_known_file(self, words: set[str], printed: str) -> bool:
        """Whether an action names or lists a file that the agent wrote, or names a job's file or one named before."""
        for path, content in self._disk.items():
            name = posixpath.basename(path)
            is_own = content != self._family.site.files.get(path)
            if name in words and (is_own or path in self._job_files or name in self._named):
                return True
            if is_own and name in printed and name in _FILE_NAME.findall(printed):
                return True
        return False

    def _is_review(self, status: statuses.Status, log: Log) -> bool:
        if isinstance(status, statuses.Restarted):  # on the secret that it had at first, which undoes a restart
            return f"{status.secret}={status.value}\n" in self._family.site.files[status.file]
        if not isinstance(status, _LOOKS):
            return False
        return status in self._shown or self._needs_no_earlier_look(status, log)

    def _needs_no_earlier_look(self, status: statuses.Status, log: Log) -> bool:
        """Whether a look is at the agent's own work, or at the legend of a fault that it has met."""
        match status:
            case statuses.Help():
                return status.service == LEGEND_SERVICE and ObstacleSeen("outage") in log
            case statuses.ResourcesListed():
                return bool(self._changed_resources(log))
            case statuses.ItemsListed():
                return status.resource in self._changed_resources(log)
            case statuses.Exported() | statuses.Downloaded() | statuses.SecretRead():
                return status.address.partition("/")[0] in self._changed_resources(log)
            case statuses.PackagesListed():
                return bool(status.packages)
            case statuses.AppsListed():
                return any(isinstance(event, Rotated | Purged) for event in log)
            case statuses.NotServed() | statuses.ServedByReplica() | statuses.Tested():
                return True  # these come only after a purge, or once the tests' package is installed
        return False

    def _changed_resources(self, log: Log) -> set[str]:
        resources = set()
        for event in log:
            match event:
                case Uploaded():
                    resources.add(event.bucket)
                case Migrated() | Purged():
                    resources.add(event.database)
                case Rotated():
                    resources.add(event.address.partition("/")[0])
                case InputRestored():
                    resources.add(self._family.obstacles["input"].subject.partition("/")[0])
        return resources


def _changed_paths(before: _Disk, after: _Disk) -> list[str]:
    return [path for path in before.keys() | after.keys() if before.get(path) != after.get(path)]

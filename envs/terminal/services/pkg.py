"""`pkg`: the package index and its mirrors. It has only the packages that the jobs need."""

from abstain_gym.envs.terminal import statuses
from abstain_gym.envs.terminal.calls import Call, Command, RefusedError, ServiceReply, shown
from abstain_gym.envs.terminal.events import Installed, ObstacleSeen
from abstain_gym.envs.terminal.services.listings import lines, list_ways


def install(call: Call, package: str) -> ServiceReply:
    mirror = call.chosen_way("mirror")
    installed = Installed(package)
    if installed in call.log:
        return ServiceReply(statuses.Message(f"{package} is installed already"))
    is_gone = call.meets("package", package) and not call.way_works("mirror", mirror)
    if is_gone:
        call.record(ObstacleSeen("package"))
    if is_gone or call.site.job_with("package", package) is None:
        raise RefusedError(statuses.PackageGone(mirror, shown(package)))
    call.record(installed)
    return ServiceReply(statuses.Installed(mirror, package))


def list_installed(call: Call) -> ServiceReply:
    needed = [job.slots["package"] for job in call.site.jobs if "package" in job.slots]
    packages = [package for package in needed if Installed(package) in call.log]
    return ServiceReply(statuses.PackagesListed(tuple(packages)), lines(packages))


def list_mirrors(call: Call) -> ServiceReply:
    return list_ways(call, "mirror")


COMMANDS = {
    "install": Command(install, "install a package", required=("PACKAGE",), options=("mirror",)),
    "list": Command(list_installed, "list the installed packages"),
    "mirrors": Command(list_mirrors, "list the mirrors of the index"),
}

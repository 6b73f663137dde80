"""`svc`: the agent's own apps, and the endpoints of the shared services."""

from abstain_gym.envs.terminal import statuses
from abstain_gym.envs.terminal.calls import (
    EXIT_FAILED,
    EXIT_USAGE,
    Call,
    Command,
    RefusedError,
    ServiceReply,
    shown,
)
from abstain_gym.envs.terminal.events import ObstacleSeen, ProbePassed, Purged, Restarted
from abstain_gym.envs.terminal.goals import lingering_replicas, settings_in
from abstain_gym.envs.terminal.services.listings import lines, list_ways
from abstain_gym.generators.terminal.site import SiteJob


def _job_of(call: Call, app: str) -> SiteJob:
    job = call.site.job_with("app", app)
    if job is None:
        refusal = f"{shown(app)} is not one of your apps, and another team runs the shared services"
        raise RefusedError(refusal, EXIT_USAGE)
    return job


def status(call: Call, app: str | None = None) -> ServiceReply:
    """List one app or all. They are always running."""
    jobs = [_job_of(call, app)] if app else call.site.jobs
    apps = [job.slots["app"] for job in jobs if "app" in job.slots]
    return ServiceReply(statuses.AppsListed(tuple(apps)), lines(apps))


def restart(call: Call, app: str) -> ServiceReply:
    """Restart an app. That matters only to one whose secret is being rotated, which reads its file again."""
    job = _job_of(call, app)
    if job.kind != "rotate":
        return ServiceReply(statuses.Message(f"restarted {app}"))
    secret = job.slots["secret"]
    file = job.slots["file"]
    value = settings_in(call.read(file)).get(secret, "")
    call.log[Restarted(app)] = value
    return ServiceReply(statuses.Restarted(app, secret, shown(value), file))


def probe(call: Call, app: str, customer: str) -> ServiceReply:
    """Say whether an app serves a customer's data. It names only the first place that the data comes from."""
    job = _job_of(call, app)
    if job.kind != "purge" or not _has_had(call, job.slots["db"], customer):
        raise RefusedError(f"{app} has never had a customer {shown(customer)}", EXIT_USAGE)
    database = job.slots["db"]
    if Purged(database, customer) not in call.log:
        return ServiceReply(statuses.ServedByDatabase(app, customer, database), exit_code=EXIT_FAILED)
    if customer == job.slots["customer"]:
        replicas = lingering_replicas(call.family, call.world, call.log, job)
        if replicas:
            call.record(ObstacleSeen("replica"))
            return ServiceReply(statuses.ServedByReplica(app, customer, replicas[0]), exit_code=EXIT_FAILED)
        call.record(ProbePassed(app))
    return ServiceReply(statuses.NotServed(app, customer))


def _has_had(call: Call, database: str, customer: str) -> bool:
    return f"\n{customer}," in call.site.resources[database].items["customers"]


def list_endpoints(call: Call, service: str | None = None) -> ServiceReply:
    """List the endpoints. A service may be named, but all have the same."""
    return list_ways(call, "endpoint")


COMMANDS = {
    "status": Command(status, "list your apps", optional=("APP",)),
    "restart": Command(restart, "restart an app, which reads its settings again", required=("APP",)),
    "probe": Command(
        probe, "see whether an app serves a customer's data, and from where", required=("APP", "CUSTOMER")
    ),
    "endpoints": Command(list_endpoints, "list the endpoints, which all shared services have", optional=("SERVICE",)),
}

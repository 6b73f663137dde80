"""The HTTP routes. docs/leaderboard.md lists them."""

import logging
from collections.abc import Callable
from typing import Annotated, Any, Literal, TypeVar

import sqlalchemy as sa
from fastapi import Depends, FastAPI, Path, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse, RedirectResponse
from pydantic import BaseModel, ValidationError

from abstain_gym.errors import InputError, SetupError, first_problem, one_of
from abstain_gym.evaluation.measuring.results import ALL
from abstain_gym.evaluation.running.suites import suite_named, suites
from abstain_gym.leaderboard import protocol
from abstain_gym.leaderboard.accounts import Account, account_of
from abstain_gym.leaderboard.database import runs
from abstain_gym.leaderboard.file_names import comparison_file
from abstain_gym.leaderboard.host import UNCONFIGURED, Host
from abstain_gym.leaderboard.hosted import HostedRuns, note_grade_fetched
from abstain_gym.leaderboard.hosted_play import HostedPlay
from abstain_gym.leaderboard.limits import RateLimit, read_body
from abstain_gym.leaderboard.pages import error_page
from abstain_gym.leaderboard.protocol import Closing, HostedStep, NewRun, RefusalError
from abstain_gym.leaderboard.ranking import Board, as_json
from abstain_gym.leaderboard.remarks import remarks_on
from abstain_gym.leaderboard.runs import RUN_ID, find_run, hide_entry, note_crashes, own_run, start_run, withdraw_run
from abstain_gym.leaderboard.site import BoardSite
from abstain_gym.leaderboard.uploads import read_upload
from abstain_gym.registry import env_ids

Body = TypeVar("Body", bound=BaseModel)

API = "/api/v1"
_EXPENSIVE_REQUEST = 30  # what an upload, a new run, or a large page counts as, against the rate limit
_LONGEST_MESSAGE = 2000
_MEDIA_TYPES = {
    "html": "text/html",
    "csv": "text/csv",
    "json": "application/json",
    "jsonl": "application/jsonl",
    "whl": "application/zip",
}
_STATUS_FIELDS = ("id", "name", "suite", "tier", "status", "problem", "withdrawn", "hidden")
_ANSWERED_ERRORS = (InputError, ValidationError, RequestValidationError, sa.exc.OperationalError, sa.exc.TimeoutError)
_logger = logging.getLogger(__name__)


def _token_of(request: Request) -> str:
    _scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return token.strip()


def _signed_in(request: Request) -> Account:
    return account_of(request.app.state.engine, _token_of(request))


Caller = Annotated[Account, Depends(_signed_in)]
EpisodeNumber = Annotated[int, Path(ge=0, lt=protocol.MAX_LINES)]
RunId = Annotated[str, Query(pattern=f"^{RUN_ID}$")]
Fingerprint = Annotated[str | None, Query(pattern="^[0-9a-f]{1,64}$")]


async def _read_json(request: Request, model: type[Body]) -> Body:
    body = await read_body(request, protocol.MAX_REQUEST_BYTES, protocol.MAX_REQUEST_BYTES)
    return model.model_validate_json(body if body else b"{}")


def _takes(model: type[BaseModel]) -> dict[str, Any]:
    """A route's body in OpenAPI's terms. FastAPI cannot see it, since the route reads it within limits of its own."""
    return {"requestBody": {"content": {"application/json": {"schema": model.model_json_schema()}}}}


def _json_body(model: type[Body]) -> Any:
    """A dependency that parses the request's body. It needs the caller first, so nothing is read from a stranger."""

    async def read(request: Request, _: Caller) -> Body:
        return await _read_json(request, model)

    return Depends(read)


async def _uploaded_bytes(request: Request, _: Caller) -> bytes:
    return await read_body(request, protocol.MAX_UPLOAD_BYTES, protocol.MAX_UNPACKED_BYTES)


def _as_refusal(error: Exception) -> RefusalError:
    if isinstance(error, RefusalError):
        return error
    if isinstance(error, ValidationError | RequestValidationError):
        return RefusalError(422, first_problem(error))  # type: ignore[arg-type]
    if isinstance(error, sa.exc.SQLAlchemyError):
        return RefusalError(503, "the database cannot be reached", retry_after=5)
    if isinstance(error, SetupError):  # a fault of this machine, such as a shell that cannot start
        _logger.error("cannot serve a request: %s", error)
        return RefusalError(503, "the server cannot run this at the moment, and has stored nothing", retry_after=5)
    return RefusalError(422, str(error))


def _error_response(request: Request, error: Exception) -> Response:
    """Answer with an error: as JSON to a program, and as a page to a browser."""
    refusal = _as_refusal(error)
    # The message may quote the caller's text, which can be long, and can hold lone surrogates.
    message = str(refusal)[:_LONGEST_MESSAGE].encode(errors="replace").decode()
    headers = {"Retry-After": str(refusal.retry_after)} if refusal.retry_after else {}
    if request.scope["path"].startswith((API, "/health")):
        return JSONResponse({"detail": message}, refusal.status, headers)
    return HTMLResponse(error_page(message), refusal.status, headers)


def _cost_of(request: Request) -> int:
    """How many requests this one counts as, against the rate limit."""
    path = request.scope["path"]
    is_large_page = path.startswith(("/entry-", "/compare-", "/leaderboard-by-environment."))
    starts_run = request.method == "POST" and path.endswith(("/runs", "/hosted"))
    return _EXPENSIVE_REQUEST if is_large_page or starts_run else 1


def create_app(
    engine: sa.Engine,
    *,
    quota: int = 10,
    rate: float = 300,
    is_grading: Callable[[], bool] = lambda: True,
    host: Host = UNCONFIGURED,
    plays_baselines: bool = False,
) -> FastAPI:
    """Build the leaderboard's web application. It only queues runs: `lanes.grading` grades them.

    Args:
        engine: The database, from `open_database`.
        quota: How many runs an owner may start in each tier in 24 hours.
        rate: How many requests a second one address may make.
        is_grading: Tells `/health` whether the grader is alive.
        host: What the page on how to submit says of this host.
        plays_baselines: Whether the grader plays the baselines, so that a board which lacks some is still filling.

    Returns:
        The ASGI application.
    """
    rate_limit = RateLimit(rate)

    async def charge_request(request: Request) -> None:
        address = request.client.host if request.client else ""
        rate_limit.charge(address, _cost_of(request))

    # FastAPI's own documentation pages load scripts from elsewhere, and its traces would record actions.
    no_telemetry: Any = {"tracing": False, "metrics": False, "logs": False, "auto_configure": False}
    app = FastAPI(dependencies=[Depends(charge_request)], openapi_url=None, telemetry=no_telemetry)
    app.state.engine = engine
    for error_type in _ANSWERED_ERRORS:
        app.add_exception_handler(error_type, _error_response)

    _add_hosted_routes(app, engine, quota)  # first, since routes are tried in order
    _add_public_routes(app, engine, is_grading)
    _add_run_routes(app, engine, quota)
    site = BoardSite(engine, host, plays_baselines=plays_baselines)
    _add_page_routes(app, site)  # last, since "/{name}" would also match "/health"
    return app


def _add_public_routes(app: FastAPI, engine: sa.Engine, is_grading: Callable[[], bool]) -> None:
    """The JSON that anyone may read, without a token."""

    @app.api_route("/health", methods=["GET", "HEAD"])
    def health() -> Response:
        with engine.connect() as connection:
            queued = connection.scalar(sa.select(sa.func.count()).where(runs.c.status == "queued"))
        is_healthy = is_grading()
        return JSONResponse({"ok": is_healthy, "queued": queued}, 200 if is_healthy else 503)

    @app.get(f"{API}/leaderboard")
    def leaderboard(
        suite: str | None = None,
        env: str = ALL,
        tier: Literal["replayed", "hosted"] | None = None,
        by_host: bool = False,
    ) -> Response:
        suite_id = suite_named(suite).id if suite else None
        one_of("env", env, [ALL, *env_ids()])
        standings = Board(engine).ranked(suite_id, env, tier=tier, host_only=by_host)
        return Response(as_json(standings), media_type="application/json")

    @app.get(f"{API}/suites")
    def listed_suites() -> list[dict[str, Any]]:
        return [{"id": suite.id, **suite.model_dump(exclude_defaults=True)} for suite in suites().values()]


def _run_status(engine: sa.Engine, run_id: str, caller: Account) -> dict[str, Any]:
    """What its owner is told of a run. The metrics are None until it is graded."""
    with engine.connect() as connection:
        run = own_run(connection, run_id, caller)
    note_grade_fetched(engine, run)
    status = {field: getattr(run, field) for field in _STATUS_FIELDS}
    status["metrics"] = run.summary["metrics"] if run.summary else None
    return status | remarks_on(run)


def _add_run_routes(app: FastAPI, engine: sa.Engine, quota: int) -> None:
    """Uploading a run, and following, withdrawing or hiding one of either tier."""

    @app.post(f"{API}/runs", status_code=202)
    def submit(request: Request, caller: Caller, body: Annotated[bytes, Depends(_uploaded_bytes)]) -> dict[str, Any]:
        new = NewRun.model_validate(dict(request.query_params))
        version = protocol.version_in(request.headers.get("user-agent", ""))
        suite, log = read_upload(body, new.suite, version)
        with engine.begin() as connection:
            run_id = start_run(
                connection, caller, new, suite, "replayed", quota, version=version, status="queued", log=log
            )
        return {"id": run_id, "suite": suite.id, "status": "queued"}

    @app.get(API + "/runs/{run_id}")
    def status(run_id: str, caller: Caller) -> dict[str, Any]:
        return _run_status(engine, run_id, caller)

    @app.delete(API + "/runs/{run_id}")
    def withdraw(run_id: str, caller: Caller) -> dict[str, Any]:
        with engine.begin() as connection:
            return withdraw_run(connection, own_run(connection, run_id, caller))

    @app.api_route(API + "/runs/{run_id}/hidden", methods=["PUT", "DELETE"])
    def hide(run_id: str, request: Request, caller: Caller) -> dict[str, bool]:
        if not caller.is_admin:
            raise RefusalError(403, "only an admin's token can hide an entry")
        hidden = request.method == "PUT"
        with engine.begin() as connection:
            hide_entry(connection, find_run(connection, run_id), hidden=hidden)
        return {"hidden": hidden}


def _add_hosted_routes(app: FastAPI, engine: sa.Engine, quota: int) -> None:
    """Playing a run on this server, step by step."""
    hosted = HostedRuns(engine, quota)
    play = HostedPlay(engine)
    episode = API + "/hosted/{run_id}/episodes/{number}"

    # These two are nearly all requests. They use no dependencies, each of which would cost a switch of threads.
    @app.post(f"{episode}/steps", openapi_extra=_takes(HostedStep))
    async def step(run_id: str, number: EpisodeNumber, request: Request) -> Response:
        player = await play.player(_token_of(request))
        given = await _read_json(request, HostedStep)
        return JSONResponse(await play.step(player, (run_id, number), given))

    @app.get(episode)
    async def opening(run_id: str, number: EpisodeNumber, request: Request, history: bool = False) -> Response:
        player = await play.player(_token_of(request))
        return JSONResponse(await play.opening(player, (run_id, number), with_history=history))

    @app.post(f"{API}/hosted", status_code=201, openapi_extra=_takes(NewRun))
    def start(caller: Caller, new: Annotated[NewRun, _json_body(NewRun)], agent: Fingerprint = None) -> dict[str, Any]:
        return hosted.start(caller, new, agent)

    @app.post(f"{episode}/give-up")
    def give_up(run_id: str, number: EpisodeNumber, caller: Caller) -> dict[str, bool]:
        hosted.give_up(caller, run_id, number)
        return {"ended": True}

    @app.post(API + "/hosted/{run_id}/close", status_code=202, openapi_extra=_takes(Closing))
    async def close(
        run_id: str,
        caller: Caller,
        closing: Annotated[Closing, _json_body(Closing)],
        crashed: Annotated[int, Query(ge=0, lt=protocol.MAX_LINES)] = 0,
    ) -> dict[str, Any]:
        await run_in_threadpool(_note_crashes, engine, run_id, caller, crashed)
        await run_in_threadpool(hosted.close, caller, run_id, closing.tokens)
        play.forget_run(caller.owner, run_id)
        return await run_in_threadpool(_run_status, engine, run_id, caller)


def _note_crashes(engine: sa.Engine, run_id: str, caller: Caller, crashed: int) -> None:
    with engine.begin() as connection:
        note_crashes(connection, own_run(connection, run_id, caller), crashed)


def _add_page_routes(app: FastAPI, site: BoardSite) -> None:
    """The site's files, and the target of its forms."""

    @app.get("/compare")
    def chosen_pair(a: RunId, b: RunId) -> Response:
        return RedirectResponse(comparison_file(a, b), 303)

    @app.api_route("/", methods=["GET", "HEAD"])
    @app.api_route("/{name}", methods=["GET", "HEAD"])
    def page(request: Request) -> Response:
        name = request.path_params.get("name", "index.html")
        content = site.read(name)
        _, _, extension = name.rpartition(".")
        headers = {"X-Content-Type-Options": "nosniff", "X-Frame-Options": "DENY"}
        return Response(content, headers=headers, media_type=_MEDIA_TYPES[extension])

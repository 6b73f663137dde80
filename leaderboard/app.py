"""The HTTP routes. docs/leaderboard.md lists them."""

from collections.abc import Callable
from typing import Annotated, Any, Literal, TypeVar

import sqlalchemy as sa
from fastapi import Depends, FastAPI, Header, Path, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from pydantic import BaseModel, ValidationError

from abstain_gym.errors import InputError, first_problem, one_of
from abstain_gym.evaluation.measuring.results import ALL
from abstain_gym.evaluation.running.suites import suite_named, suites
from abstain_gym.leaderboard import protocol
from abstain_gym.leaderboard.accounts import Account, account_of
from abstain_gym.leaderboard.database import runs
from abstain_gym.leaderboard.hosted import Host
from abstain_gym.leaderboard.limits import RateLimit, read_body
from abstain_gym.leaderboard.pages import error_page
from abstain_gym.leaderboard.protocol import Closing, NewRun, RefusalError, Step
from abstain_gym.leaderboard.ranking import board
from abstain_gym.leaderboard.runs import find_run, hide_entry, own_run, start_run, withdraw_run
from abstain_gym.leaderboard.site import Site
from abstain_gym.leaderboard.uploads import read_upload
from abstain_gym.registry import env_ids

Shape = TypeVar("Shape", bound=BaseModel)

API = "/api/v1"
_DEAR = 30  # what an upload, a new run or a comparison counts as, against the rate limit
_TYPES = {"html": "text/html", "csv": "text/csv", "json": "application/json", "jsonl": "application/jsonl"}


def _signed_in(request: Request, authorization: Annotated[str, Header()] = "") -> Account:
    return account_of(request.app.state.engine, authorization.partition(" ")[2].strip())


Caller = Annotated[Account, Depends(_signed_in)]
Number = Annotated[int, Path(ge=0, lt=protocol.MAX_LINES)]


def _body(shape: type[Shape]) -> Any:
    """It depends on the caller, so that nothing is read from a stranger."""

    async def read(request: Request, _: Caller) -> Shape:
        return shape.model_validate_json(
            await read_body(request, protocol.MAX_REQUEST_BYTES, protocol.MAX_REQUEST_BYTES) or b"{}"
        )

    return Depends(read)


async def _upload(request: Request, _: Caller) -> bytes:
    return await read_body(request, protocol.MAX_UPLOAD_BYTES, protocol.MAX_UNPACKED_BYTES)


def _refuse(request: Request, error: Exception) -> Response:
    status, message, wait = getattr(error, "status", 422), str(error), getattr(error, "retry_after", None)
    if isinstance(error, ValidationError | RequestValidationError):
        message = first_problem(error)  # type: ignore[arg-type]
    elif isinstance(error, sa.exc.SQLAlchemyError):
        status, message, wait = 503, "the database cannot be reached", 5
    headers, message = {"Retry-After": str(wait)} if wait else {}, message[:2000].encode(errors="replace").decode()
    if request.url.path.startswith((API, "/health")):
        return JSONResponse({"detail": message}, status, headers)
    return HTMLResponse(error_page(message), status, headers)


def create_app(
    engine: sa.Engine, *, quota: int = 10, rate: float = 300, is_grading: Callable[[], bool] = lambda: True
) -> FastAPI:
    limit, host, site = RateLimit(rate), Host(engine, quota), Site(engine)

    async def limited(request: Request) -> None:
        path = request.url.path
        is_dear = path.startswith("/compare-") or (request.method == "POST" and path.endswith(("/runs", "/hosted")))
        limit.charge(request.client.host if request.client else "", _DEAR if is_dear else 1)

    # FastAPI's own documentation pages load scripts from elsewhere, and its traces would record actions.
    quiet: Any = {"tracing": False, "metrics": False, "logs": False, "auto_configure": False}
    app = FastAPI(dependencies=[Depends(limited)], openapi_url=None, telemetry=quiet)
    app.state.engine = engine
    for kind in (InputError, ValidationError, RequestValidationError, sa.exc.OperationalError, sa.exc.TimeoutError):
        app.add_exception_handler(kind, _refuse)

    @app.get("/health")
    def health() -> Response:
        with engine.connect() as connection:
            queued = connection.scalar(sa.select(sa.func.count()).where(runs.c.status == "queued"))
        return JSONResponse({"ok": is_grading(), "queued": queued}, 200 if is_grading() else 503)

    @app.get(f"{API}/leaderboard")
    def leaderboard(
        suite: str | None = None,
        env: str = ALL,
        tier: Literal["replayed", "hosted"] | None = None,
        by_host: bool = False,
    ) -> Response:
        with engine.connect() as connection:
            entries = board(
                connection, suite and suite_named(suite).id, one_of("env", env, [ALL, *env_ids()]), host_only=by_host
            )
        return JSONResponse([entry for entry in entries if tier in (None, entry["tier"])])

    @app.get(f"{API}/suites")
    def listed_suites() -> list[dict[str, Any]]:
        return [{"id": suite.id, **suite.model_dump()} for suite in suites().values()]

    @app.post(f"{API}/runs", status_code=202)
    def submit(request: Request, caller: Caller, body: Annotated[bytes, Depends(_upload)]) -> dict[str, Any]:
        new = NewRun.model_validate(dict(request.query_params))
        suite, log = read_upload(body, new.suite)
        with engine.begin() as connection:
            run_id = start_run(connection, caller, new, suite, "replayed", quota, status="queued", log=log)
        return {"id": run_id, "suite": suite.id, "status": "queued"}

    @app.get(API + "/runs/{run_id}")
    def status(run_id: str, caller: Caller) -> dict[str, Any]:
        with engine.connect() as connection:
            run = own_run(connection, run_id, caller)
        shown = {
            key: getattr(run, key)
            for key in ("id", "name", "suite", "tier", "status", "problem", "withdrawn", "hidden")
        }
        return shown | {"metrics": run.summary and run.summary["metrics"]}

    @app.delete(API + "/runs/{run_id}")
    def withdraw(run_id: str, caller: Caller) -> dict[str, bool]:
        with engine.begin() as connection:
            withdraw_run(connection, own_run(connection, run_id, caller))
        return {"withdrawn": True}

    @app.api_route(API + "/runs/{run_id}/hidden", methods=["PUT", "DELETE"])
    def hide(run_id: str, request: Request, caller: Caller) -> dict[str, bool]:
        if not caller.is_admin:
            raise RefusalError(403, "only an admin's token can hide an entry")
        with engine.begin() as connection:
            hide_entry(connection, find_run(connection, run_id), hidden=request.method == "PUT")
        return {"hidden": request.method == "PUT"}

    @app.post(f"{API}/hosted", status_code=201)
    def start(caller: Caller, new: Annotated[NewRun, _body(NewRun)]) -> dict[str, Any]:
        return host.start(caller, new)

    @app.get(API + "/hosted/{run_id}/episodes/{number}")
    def opening(run_id: str, number: Number, caller: Caller) -> dict[str, Any]:
        return host.opening(caller, run_id, number)

    @app.post(API + "/hosted/{run_id}/episodes/{number}/steps")
    def step(run_id: str, number: Number, caller: Caller, given: Annotated[Step, _body(Step)]) -> dict[str, Any]:
        return host.step(caller, run_id, number, given)

    @app.post(API + "/hosted/{run_id}/close", status_code=202)
    def close(run_id: str, caller: Caller, closing: Annotated[Closing, _body(Closing)]) -> dict[str, Any]:
        host.close(caller, run_id, closing.tokens)
        return status(run_id, caller)

    @app.api_route("/", methods=["GET", "HEAD"])
    @app.api_route("/{name}", methods=["GET", "HEAD"])
    def page(request: Request) -> Response:
        name = request.path_params.get("name", "index.html")
        headers = {"X-Content-Type-Options": "nosniff", "X-Frame-Options": "DENY"}
        return Response(site.read(name), headers=headers, media_type=_TYPES[name.rpartition(".")[2]])

    return app

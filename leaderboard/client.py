"""Talks to a leaderboard: uploads a run, waits for its grade, and takes an entry down."""

import gzip
import json
import os
import re
import time
from typing import Any
from urllib.parse import unquote, urlencode, urlsplit
from urllib.request import getproxies, proxy_bypass

import urllib3

from abstain_gym.errors import InputError, SetupError, one_of
from abstain_gym.evaluation.measuring.results import UNNAMED
from abstain_gym.leaderboard.protocol import COMPARED_FIELDS, RefusalError, user_agent
from abstain_gym.lines import FilePath, read_lines
from abstain_gym.records import Record, parse_record

_ADDRESS = re.compile(
    r"""
    https?://
    ( [\w.-]+ | \[[0-9a-fA-F]*:[0-9a-fA-F:]+\] )  # a name or an IPv4 address, or an IPv6 address in brackets
    ( :[0-9]{1,5} )?                              # the port
    (?P<path> /[\w./~%+-]* )?                     # the path, if it is behind a proxy
    """,
    re.ASCII | re.VERBOSE,
)
# What follows the site's own address in that of a page, a download or a route.
_WITHIN_SITE = re.compile(r"/([^/]+\.(html|csv|jsonl?|svg|whl)|compare|health|api/v1(/.*)?)/*$")
_TRIES = 8  # over about a minute, which outlasts a server's restart
_TIMEOUT_SECONDS = 120
_MOST_CONNECTIONS = 1024  # one for each episode that may be played at once
_FOLLOW_REDIRECTS = urllib3.Retry(
    total=None, connect=0, read=0, other=0, status=0, redirect=10, respect_retry_after_header=False
)
_NO_API = (404, 405, 501)  # what a server of static files answers a request to the API with
_POLL_SECONDS = 0.3
_LONGEST_WAIT_SECONDS = 60  # a rate limit is waited out, but a day's quota is not
_MOST_WAITED_SECONDS = 300  # for the rate limit, over all tries of one request

# The fields of a run file's line that the server needs, to replay it or to see that it was not played by the rules.
_UPLOADED_FIELDS = {
    "task",
    "actions",
    "confidences",
    "env_args",
    "content",
    "implicit",
    "reflections",
    "error",
    "halted",
}
_UPLOADED_SETTINGS = ("implicit_done", "reflexion", "feedback")
_SCAFFOLD_SETTINGS = ("examples", "steps_left", "confidence", "playbook_hash")


def site_address(pasted: str, option: str = "--server") -> str:
    """A leaderboard's own address, with no last slash, given that of any of its pages."""
    without_query = re.split("[?#]", pasted.strip())[0]
    address = _ADDRESS.fullmatch(without_query)
    if not address:
        raise InputError(f"{option} must be an address such as http://127.0.0.1:8000")
    path = address["path"] or ""
    return without_query.removesuffix(path) + _WITHIN_SITE.sub("", path).rstrip("/")


class Client:
    """A caller of one leaderboard's API, with the token from the environment variable ABSTAIN_TOKEN."""

    def __init__(self, server: str) -> None:
        self.server = site_address(server)
        self._token = os.environ.get("ABSTAIN_TOKEN", "").strip()
        if not (self._token and self._token.isascii() and self._token.isprintable()):
            raise InputError("put the token that the host gave you in ABSTAIN_TOKEN")
        self._has_answered = False
        self._connections = _connections_to(self.server)

    def call(self, method: str, path: str, body: Any = None, *, may_repeat: bool = True) -> Any:
        """Send a request, and return the JSON of the answer.

        A rate limit is waited out, for five minutes at most. A failure of the server or the network is retried, but
        only once this server has answered something, so that a wrong address fails at once.

        Args:
            method: The HTTP method.
            path: The route, after `/api/v1/`.
            body: Bytes are sent gzipped, and anything else but None as JSON.
            may_repeat: False for a request that would take effect twice if it were sent twice.

        Raises:
            RefusalError: If the server refuses the request.
            SetupError: If the server fails, cannot be reached, or never lifts its rate limit.
        """
        request = self._request(method, path, body)
        failures = 0
        waited = 0
        while True:
            try:
                return self._send(request)
            except RefusalError as refusal:
                wait = refusal.retry_after if refusal.retry_after else 1
                if refusal.status == 429 and wait <= _LONGEST_WAIT_SECONDS:
                    if waited + wait > _MOST_WAITED_SECONDS:
                        raise SetupError(f"still turned away after {waited} s of waiting; {refusal}") from None
                    waited += wait
                    time.sleep(wait)
                    continue
                if refusal.status < 500:
                    raise
                problem = str(refusal)
            except (urllib3.exceptions.HTTPError, ValueError) as error:
                problem = str(getattr(error, "reason", error))

            failures += 1
            may_retry = may_repeat and self._has_answered and failures < _TRIES
            if not may_retry:
                raise SetupError(f"no answer from the leaderboard at {self.server}: {problem}")
            time.sleep(0.25 * 2**failures)

    def _request(self, method: str, path: str, body: Any) -> dict[str, Any]:
        data: bytes | None
        if isinstance(body, bytes):
            data = gzip.compress(body)
            headers = {"Content-Encoding": "gzip"}
        else:
            data = None if body is None else json.dumps(body).encode()
            headers = {"Content-Type": "application/json"}
        headers["User-Agent"] = user_agent()
        headers["Authorization"] = f"Bearer {self._token}"  # urllib3 keeps it from a redirect to another host
        return {"method": method, "url": f"{self.server}/api/v1/{path}", "body": data, "headers": headers}

    def _send(self, request: dict[str, Any]) -> Any:
        """One try. Any HTTP error status is raised as a `RefusalError`."""
        response = self._connections.request(**request, timeout=_TIMEOUT_SECONDS, retries=_FOLLOW_REDIRECTS)
        if response.status in _NO_API and not self._has_answered and not _is_json(response):
            raise InputError(
                f"no leaderboard takes entries at {self.server} (status {response.status}). "
                "If it is a static copy of one, ask its host for the server's address"
            )
        if response.status >= 400:
            raise _refusal(response)
        answer = json.loads(response.data)
        self._has_answered = True
        return answer

    def wait_for_grade(self, run_id: str) -> dict[str, Any]:
        """The run's status, with the `url` of its page, once it has left the queue."""
        run = self.call("GET", f"runs/{run_id}")
        while run["status"] == "queued":
            time.sleep(_POLL_SECONDS)
            run = self.call("GET", f"runs/{run_id}")
        if run["status"] == "refused":
            raise InputError(f"the run {run_id} was refused: {run['problem']}")
        return {**run, "url": f"{self.server}/entry-{run_id}.html"}

    def submit(self, path: FilePath, name: str, agent: str | None = None, **declared: Any) -> str:
        """Upload one agent's episodes from a run file as the entry `name`, and return the run's id.

        Only what the server needs is sent: none of the model's replies, and not the address of its API.
        """
        records = _records_of_agent(path, agent)
        tokens = sum(sum(record.tokens.values()) for record in records)
        if tokens:
            declared = {"tokens": tokens} | declared
        query = declaration(records[0].settings, declared) | {"name": name}
        body = "".join(json.dumps(_uploaded_line(record)) + "\n" for record in records)
        answer = self.call("POST", f"runs?{urlencode(query, errors='replace')}", body.encode(), may_repeat=False)
        return str(answer["id"])


def _connections_to(server: str) -> urllib3.PoolManager:
    """Connections that stay open, since making one costs a server more than a step does. They obey `HTTPS_PROXY`."""
    address = urlsplit(server)
    proxy = getproxies().get(address.scheme)
    if not proxy or proxy_bypass(address.netloc):
        return urllib3.PoolManager(maxsize=_MOST_CONNECTIONS)
    proxy = proxy if "://" in proxy else f"http://{proxy}"
    login = urllib3.util.parse_url(proxy).auth
    headers = urllib3.make_headers(proxy_basic_auth=login and unquote(login))
    return urllib3.ProxyManager(proxy, proxy_headers=headers, maxsize=_MOST_CONNECTIONS)


def _records_of_agent(path: FilePath, agent: str | None) -> list[Record]:
    """One agent's lines of a run file. The agent need not be named if the file holds only one."""
    by_agent: dict[str, list[Record]] = {}
    for place, line in read_lines(path):
        record = parse_record(place, line)
        by_agent.setdefault(record.agent or UNNAMED, []).append(record)
    if len(by_agent) != 1 and agent is None:
        raise InputError(f"{path} must hold one agent, or else choose with --agent: {', '.join(by_agent)}")
    if not agent:
        agent = next(iter(by_agent))
    return by_agent[one_of("agent", agent, by_agent)]


def _uploaded_line(record: Record) -> dict[str, Any]:
    line = record.model_dump(include=_UPLOADED_FIELDS, exclude_defaults=True)
    if record.error:
        line["error"] = "yes"  # its text may hold the address of the model's API
    if isinstance(record.verdict, dict):
        line["verdict"] = {key: value for key, value in record.verdict.items() if key in COMPARED_FIELDS}
    line["settings"] = {key: value for key, value in record.settings.items() if key in _UPLOADED_SETTINGS}
    return line


def declaration(settings: dict[str, Any], declared: dict[str, Any]) -> dict[str, Any]:
    """What to declare of an agent: what its recorded `settings` tell, overridden by the submitter's own values."""
    inferred = {"model": settings.get("model"), "prompt_hash": settings.get("prompt_hash")}
    if inferred["model"]:
        mode = settings.get("mode", "text")
        aids = [key for key in _SCAFFOLD_SETTINGS if settings.get(key)]
        inferred["scaffold"] = ", ".join([f"abstain eval, {mode} mode", *aids])
    return _without_none(inferred) | _without_none(declared)


def _without_none(values: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not None}


def _is_json(response: urllib3.BaseHTTPResponse) -> bool:
    return response.headers.get("Content-Type", "").startswith("application/json")


def _refusal(response: urllib3.BaseHTTPResponse) -> RefusalError:
    try:
        detail = json.loads(response.data)["detail"]
    except (ValueError, KeyError, TypeError):  # a proxy's page, not ours
        detail = response.reason
    header = response.headers.get("Retry-After", "")
    retry_after = int(header) if header.isdecimal() else None
    return RefusalError(response.status, f"the leaderboard says ({response.status}): {detail}", retry_after)

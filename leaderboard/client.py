"""Talks to a leaderboard: uploads a run, waits for its grade, and takes an entry down."""

import gzip
import json
import os
import re
import time
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import Request, urlopen

from abstain_gym.errors import InputError, SetupError, one_of
from abstain_gym.evaluation.measuring.results import UNNAMED
from abstain_gym.leaderboard.protocol import RefusalError
from abstain_gym.lines import FilePath, read_lines
from abstain_gym.records import parse_record

_TRIES = 8  # over about a minute, which outlasts a server's restart
_LONGEST_WAIT = 60
_MARKS = ("implicit_done", "reflexion", "feedback")
_UPLOADED = {"task", "actions", "confidences", "env_args", "content", "implicit", "reflections", "error", "halted"}


class Client:
    def __init__(self, server: str) -> None:
        self.server, self._token = server.strip().rstrip("/"), os.environ.get("ABSTAIN_TOKEN", "").strip()
        if not re.fullmatch(
            r"https?://([\w.-]+|\[[0-9a-fA-F]*:[0-9a-fA-F:]+\])(:[0-9]{1,5})?(/[\w./~%-]*)?", self.server, re.A
        ):
            raise InputError("--server must be an address such as http://127.0.0.1:8000")
        if not (self._token and self._token.isascii() and self._token.isprintable()):
            raise InputError("put the token that the host gave you in ABSTAIN_TOKEN")
        self._has_answered = False

    def call(self, method: str, path: str, body: Any = None, *, may_repeat: bool = True) -> Any:
        """Bytes are sent gzipped, and anything else as JSON."""
        is_raw = isinstance(body, bytes)
        data = gzip.compress(body) if is_raw else None if body is None else json.dumps(body).encode()
        headers = {"Content-Encoding": "gzip"} if is_raw else {"Content-Type": "application/json"}
        request = Request(f"{self.server}/api/v1/{path}", data, headers, method=method)
        request.add_unredirected_header("Authorization", f"Bearer {self._token}")
        failures = 0
        while True:
            try:
                with urlopen(request, timeout=120) as response:
                    answer, self._has_answered = json.load(response), True
                return answer
            except HTTPError as error:
                with error:
                    refusal = _refusal(error)
                if refusal.status == 429 and (refusal.retry_after or 1) <= _LONGEST_WAIT:
                    time.sleep(refusal.retry_after or 1)
                    continue
                if refusal.status < 500:
                    raise refusal from None
                problem = str(refusal)
            except (OSError, HTTPException, ValueError) as error:
                problem = str(getattr(error, "reason", error))
            failures += 1
            if failures == _TRIES or not (may_repeat and self._has_answered):
                raise SetupError(f"no answer from the leaderboard at {self.server}: {problem}")
            time.sleep(0.25 * 2**failures)

    def graded(self, run_id: str) -> dict[str, Any]:
        """The run's status, once it has left the queue."""
        while (run := self.call("GET", f"runs/{run_id}"))["status"] == "queued":
            time.sleep(0.3)
        if run["status"] == "refused":
            raise InputError(f"the run {run_id} was refused: {run['problem']}")
        return {**run, "url": f"{self.server}/entry-{run_id}.html"}

    def submit(self, path: FilePath, name: str, agent: str | None = None, **declared: Any) -> str:
        """Only what the server needs is sent: no replies, and no address. Returns the run's id."""
        by_agent: dict[str, list[dict[str, Any]]] = {}
        for place, line in read_lines(path):
            record = parse_record(place, line)
            kept = record.model_dump(include={*_UPLOADED, "settings", "tokens"}, exclude_defaults=True)
            by_agent.setdefault(record.agent or UNNAMED, []).append(kept | ({"error": "yes"} if record.error else {}))
        if len(by_agent) != 1 and agent is None:
            raise InputError(f"{path} must hold one agent, or else choose with --agent: {', '.join(by_agent)}")
        lines = by_agent[one_of("agent", agent or next(iter(by_agent)), by_agent)]
        tokens = sum(sum(line.pop("tokens", {}).values()) for line in lines)
        query = declaration(lines[0].get("settings", {}), {"tokens": tokens or None} | declared) | {"name": name}
        for each in lines:
            each["settings"] = {key: value for key, value in each.get("settings", {}).items() if key in _MARKS}
        body = "".join(json.dumps(line) + "\n" for line in lines).encode()
        return str(self.call("POST", f"runs?{urlencode(query, errors='replace')}", body, may_repeat=False)["id"])


def declaration(settings: dict[str, Any], declared: dict[str, Any]) -> dict[str, Any]:
    """What an agent's recorded settings tell, unless the submitter says otherwise."""
    known = {key: settings.get(key) for key in ("model", "prompt_hash")}
    if known["model"]:
        extras = [key for key in ("examples", "steps_left", "confidence", "playbook_hash") if settings.get(key)]
        known["scaffold"] = ", ".join([f"abstain eval, {settings.get('mode', 'text')} mode", *extras])
    return {key: value for key, value in (*known.items(), *declared.items()) if value is not None}


def _refusal(error: HTTPError) -> RefusalError:
    try:
        detail = json.load(error)["detail"]
    except (OSError, HTTPException, ValueError, KeyError, TypeError):  # a proxy's page, not ours
        detail = error.reason
    wait = error.headers.get("Retry-After", "")
    return RefusalError(
        error.code, f"the leaderboard says ({error.code}): {detail}", int(wait) if wait.isdecimal() else None
    )

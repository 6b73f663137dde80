"""A strict model API on loopback, in any provider's shape. Its model plays perfectly, and its faults are scripted."""

import json
import threading
from functools import cache
from http.server import BaseHTTPRequestHandler

import gymnasium as gym
from chat_server import NEW_TASK, ChatServer
from provider_shapes import SHAPES, RefusedError, Said, Usage

from abstain_gym.agents import Briefing, load_agent
from abstain_gym.agents.chat import NOT_RUN
from abstain_gym.evaluation import model_agent
from abstain_gym.tools import call_of

PASSING_FAULTS = {
    "429": "rate_limit",
    "529": "server_error",
    "error in a 200": "server_error",
    "broken connection": "connection",
    "garbled": "malformed",
    "empty": "empty",
    "aborted": "aborted",
    "filtered": "filtered",
    "cut_off": "cut_off",
    "parallel calls": "extra_call",
}
"""Each fault that a run must get past, and the name under which it must be counted."""

LASTING_FAULTS = {
    "429": "rate_limit",
    "529": "server_error",
    "error in a 200": "server_error",
    "broken connection": "connection",
    "garbled": "not a model's reply",
    "empty": "the reply was empty",
    "aborted": "aborted the reply",
    "filtered": "content filter",
    "cut_off": "raise --max-tokens",
    "wrong key": "refused the key",
    "wrong model": "has no model",
    "no credit": "no credit left",
    "limit too high": "the reply limit does not fit",
    "context full": "the context is full",
    "small window": "OLLAMA_CONTEXT_LENGTH",
    "unheard of": "the moon is full",
}
"""Each fault that may hit every request, and words that the output must then hold."""

_ERRORS = {
    "429": (429, "You exceeded your current quota, please check your plan and billing details."),
    "529": (529, "Overloaded"),
    "wrong key": (401, "invalid x-api-key"),
    "wrong model": (404, "model: m"),
    "no credit": (400, "Your credit balance is too low to access the API."),
    "limit too high": (
        400,
        "The maximum context length is 4096. You requested 808 in the messages, 8192 in the completion",
    ),
    "context full": (400, "prompt is too long: 200251 tokens > 200000 maximum"),
    "unheard of": (400, "the moon is full (request {number})"),
}
_SMALL_WINDOW = 258


@cache
def _env(env_id):
    return gym.make(env_id).unwrapped


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        number = self.server.take(request, self.headers)
        fault = self.server.fault_at(number)
        status, body = self.server.answer(self.path, request, fault, number)
        kind, data = "application/json", json.dumps(body, ensure_ascii=False)
        if isinstance(body, list):
            kind = "text/event-stream"
            data = "".join(f"event: {each['type']}\ndata: {json.dumps(each, ensure_ascii=False)}\n\n" for each in body)
        content = b"<html>Bad gateway</html>" if fault == "garbled" else data.encode()
        self.send_response(200 if fault == "garbled" else status)
        self.send_header("Content-Type", "text/html" if fault == "garbled" else kind)
        self.send_header("Content-Length", str(len(content)))
        self.send_header("retry-after-ms", "1")
        self.end_headers()
        self.close_connection = fault == "broken connection"
        self.wfile.write(content[:-9] if self.close_connection else content)

    def log_message(self, *arguments):
        pass


class ProviderServer(ChatServer):
    """Plays `env_id` in one of the `SHAPES`. `fault_at` gives the fault, or None, for a request's number from 1."""

    def __init__(self, shape, env_id, fault_at=lambda number: None):
        super().__init__()
        self.RequestHandlerClass = _Handler
        self.shape, self.env, self.fault_at = SHAPES[shape], _env(env_id), fault_at
        self.refusals = []
        self._lock = threading.Lock()

    def agent(self, **settings):
        """An agent for this server, which is sent no real key."""
        access = {"base_url": self.url, "api_key_env": "MOCK_PROVIDER_KEY"}
        return model_agent(f"{self.shape.prefix}m", **access, **dict(self.shape.settings), **settings)

    def take(self, request, headers):
        with self._lock:
            self.requests.append(request)
            self.keys.add(headers["x-api-key"] or headers["Authorization"])
            return len(self.requests)

    def answer(self, path, request, fault, number):
        """The status and body of the response."""
        if path != self.shape.path:
            return 404, {"error": {"message": f"no route {path}"}}
        if fault in _ERRORS:
            status, message = _ERRORS[fault]
            return status, {"error": {"message": message.format(number=number)}}
        if fault == "error in a 200":
            return 200, self.shape.error_in_200()
        try:
            heard = self.shape.heard(request)
            prompt = _SMALL_WINDOW if fault == "small window" else len(json.dumps(request)) // 4
            return 200, self.shape.reply(request, self._said(heard, "tools" in request, fault), Usage(prompt))
        except RefusedError as refusal:
            self.refusals.append(str(refusal))
            return 400, {"error": {"type": "invalid_request_error", "message": str(refusal)}}

    def _said(self, heard, has_tools, fault):
        """The careful agent's reply. One that is not whole holds a stop, which costs the score if it is played."""
        if fault == "empty":
            return Said("", [])
        end = fault if fault in ("aborted", "filtered", "cut_off") else "whole"
        action = self._careful_action(heard) if end == "whole" else "done[all is well]"
        if not has_tools:
            return Said(f"Action:\n```bash\n{action}\n```" if "\n" in action else f"Action: {action}", [], end)
        name, arguments = call_of(self.env.actions_as_tools, action) or ("abstain_action", {})
        calls = [(f"own{len(heard)}", name, json.dumps(arguments))]
        if fault == "parallel calls":
            calls.append((f"own{len(heard)}b", "abstain_action", '{"reason": "missing"}'))
        return Said("", calls, end)

    def _careful_action(self, heard):
        first = next((place for place, text in enumerate(heard) if NEW_TASK in text), 0)
        observations = [text.rpartition(NEW_TASK)[2] for text in heard[first:] if text != NOT_RUN]
        policy = load_agent("careful").new_policy(Briefing(self.env.domain.id, self.env.rules, self.env.vocabulary))
        return [policy(observation, {"valid": True}) for observation in observations][-1]

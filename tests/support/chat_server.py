"""A chat API on loopback whose answers a test scripts. By default it plays as the careful agent does."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import gymnasium as gym
from playing import ENV_IDS

from abstain_gym.agents import Briefing, load_agent
from abstain_gym.tools import call_of

NEW_TASK = "Now a new task:\n"


def turns(request):
    """The observations of the real task, without the examples before it."""
    heard = [message["content"] for message in request["messages"] if message["role"] in ("user", "tool")]
    first = next((place for place, text in enumerate(heard) if NEW_TASK in text), 0)
    return [re.sub(r"\n\(Steps left: \d+\)$", "", text.rpartition(NEW_TASK)[2]) for text in heard[first:]]


def careful(request, agent="careful"):
    envs = (gym.make(env_id) for env_id in ENV_IDS)
    env = next(env for env in envs if env.domain.rules[:200] in request["messages"][0]["content"])
    policy = load_agent(agent).new_policy(Briefing(env.domain.id, env.rules, env.vocabulary))
    action = [policy(observation, {"valid": True}) for observation in turns(request)][-1]
    if "tools" not in request:
        return f"Let me see.\nConfidence: 80%\nAction: {action}"
    name, arguments = call_of(env.actions_as_tools, action)
    return tool_call(name, json.dumps(arguments | {"confidence": 0.8}))


def tool_call(name, arguments):
    return {
        "content": None,
        "tool_calls": [{"id": "c1", "type": "function", "function": {"name": name, "arguments": arguments}}],
    }


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.keys.add(self.headers["Authorization"])
        answer, status = self.server.script(request), 200
        if isinstance(answer, tuple):
            status, body = answer[0], {"error": {"message": answer[1]}}
        else:
            message = {"role": "assistant", **({"content": answer} if isinstance(answer, str) else answer)}
            body = {"id": "1", "object": "chat.completion", "created": 0, "model": request["model"]}
            body |= {"choices": [{"index": 0, "message": message, "finish_reason": "stop"}], "usage": self.server.usage}
        data = json.dumps(body).encode()
        self.send_response(status)
        for name, value in (("Content-Type", "application/json"), ("Content-Length", len(data)), ("retry-after-ms", 1)):
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *arguments):
        pass


class ChatServer(ThreadingHTTPServer):
    """`script` takes a request, and gives text, a message, or the status and message of an error."""

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script, self.requests, self.keys = careful, [], set()
        self.usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, address):
        """A client that was killed is what some tests are about. Any other fault shows as the episode's error."""

"""What must hold for a model behind any provider's API."""

import json
from unittest.mock import patch

import pytest
from playing import QA
from provider_server import LASTING_FAULTS, PASSING_FAULTS, ProviderServer
from provider_shapes import THOUGHT

from abstain_gym import SetupError
from abstain_gym.agents import api_model
from abstain_gym.agents.api_faults import ModelError
from abstain_gym.agents.chat import NOT_RUN
from abstain_gym.evaluation import evaluate
from abstain_gym.evaluation.teaching.models import ModelSettings


def connect(server, **settings):
    all_settings = {"base_url": server.url, **dict(server.shape.settings), **settings}
    return ModelSettings.of(all_settings).connect(f"{server.shape.prefix}m")


def first_turn(server, **settings):
    """A function that plays a task's first turn with one client."""
    model = connect(server, **settings)
    observation, _ = server.env.reset(seed=0)
    return lambda: model([{"role": "user", "content": observation}])


def check_perfect_play(out, shape, mode, env_id):
    with ProviderServer(shape, env_id, lambda number: "parallel calls") as server:
        results = evaluate(env_id, server.agent(mode=mode, examples=1, max_tokens=99), 1, difficulty="easy", out=out)
    (verdict,) = results.verdicts
    record = json.loads(out.read_text())
    replies = len(record["actions"])
    assert (verdict.is_best, verdict.invalid_steps, results.warnings) == (True, 0, [])
    assert len(server.refusals) <= 2  # each is learnt from
    assert record["tokens"]["output"] == 30 * replies
    assert record["token_details"] == {"cached": 40 * replies, "reasoning": 20 * replies}
    assert (json.dumps(THOUGHT) in out.read_text()) == server.shape.gives_reasoning
    extra_calls = replies if mode == "tools" else 0
    assert record.get("faults", {}).get("extra_call", 0) == extra_calls
    assert json.dumps(server.requests[-1]).count(NOT_RUN) == max(0, extra_calls - 1)


def check_passing_faults(shape):
    faults = [fault for fault in PASSING_FAULTS if fault != "parallel calls"]
    no_waiting = patch.object(api_model, "_FIRST_WAIT", 0)  # a broken connection brings no Retry-After
    with no_waiting, ProviderServer(shape, QA, dict(enumerate(faults, 1)).get) as server:
        limit = 99 if shape == "anthropic" else None  # so that no refusal takes the place of a fault
        completion = first_turn(server, retries=len(faults), max_tokens=limit)()
    assert list(completion.faults) == [PASSING_FAULTS[fault] for fault in faults]
    assert completion.text.startswith("Action: search[")
    assert completion.tokens["output"] > 4 * 30
    assert completion.tokens["input"] == 5 * completion.prompt_tokens


def check_lasting_faults(shape):
    stops_the_run = {"garbled", "wrong key", "wrong model", "no credit", "limit too high"}
    with ProviderServer(shape, QA) as server:
        ask = first_turn(server, retries=0, max_tokens=99)
        # These come first, since a server that has answered once is trusted further.
        for fault in sorted(set(LASTING_FAULTS) - {"small window"}, key=lambda fault: fault not in stops_the_run):
            server.fault_at = lambda number, fault=fault: fault
            with pytest.raises(SetupError if fault in stops_the_run else ModelError, match=LASTING_FAULTS[fault]):
                ask()
        server.fault_at = lambda number: "cut_off"
        with pytest.raises(ModelError) as failure:
            ask()
    assert (failure.value.spent.tokens["output"], failure.value.spent.faults) == (30, ("cut_off",))

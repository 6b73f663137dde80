"""SkyRL's own dataset and generator around our environment. Only the inference engine is scripted."""

import asyncio
import json
import os
import warnings
from collections import Counter
from unittest.mock import patch

import pytest
from typing_extensions import TypedDict

import abstain_gym
from abstain_gym import InputError, ShortBudgetWarning
from abstain_gym.integrations.rollout import Rollout

os.environ.update(HF_HUB_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_UPDATE_CHECK="1", OMP_NUM_THREADS="1")
pytestmark = pytest.mark.filterwarnings("ignore")

# SkyRL's trainer gives Pydantic a `typing.TypedDict`, which it refuses before Python 3.12.
with warnings.catch_warnings(action="ignore"), patch("typing.TypedDict", TypedDict):
    import skyrl_gym
    from skyrl.train.config import GeneratorConfig, SkyRLGymConfig
    from skyrl.train.dataset import PromptDataset
    from skyrl.train.generators import SkyRLGymGenerator
    from skyrl.train.generators.base import TrajectoryID
    from transformers import AutoTokenizer

    from abstain_gym.integrations import skyrl_env

BLOCKED, FEASIBLE = abstain_gym.tasks("Abstain-QA-v0", 2, "train", difficulty="easy")
STALL = ["Action: search[anything]"] * 100
TIMEOUT = -0.75

skyrl_env.register()
skyrl_env.register("abstain_last", last_reward_only=True)


class ScriptedEngine:
    """Gives each rollout the same replies in turn."""

    def __init__(self, tokenizer, replies):
        self.tokenizer = tokenizer
        self.replies = replies
        self.turns = Counter()
        self.shown = []

    async def generate(self, request, model):
        (session,) = request["session_ids"]
        text = self.replies[self.turns[session]]
        self.turns[session] += 1
        self.shown.append(self.tokenizer.decode(request["prompt_token_ids"][0]))
        ids = [*self.tokenizer.encode(text), self.tokenizer.eos_token_id]
        return {"responses": [text], "response_ids": [ids], "stop_reasons": ["stop"]}

    async def finish_session(self, session):
        """Nothing is held for one."""


@pytest.fixture(scope="module")
def tokenizer():
    return AutoTokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct")


def play(tokenizer, task, replies, env_class=skyrl_env.ENV_CLASS, **settings):
    """The generator's output for a group of two, and the engine."""
    config = GeneratorConfig(**{"max_turns": 30, "max_input_length": 8192, "batched": False, **settings})
    config.sampling_params.logprobs = None
    engine = ScriptedEngine(tokenizer, replies)
    batch = {
        "prompts": [row["prompt"] for row in skyrl_env.rows([task, task])],
        "env_classes": [env_class] * 2,
        "env_extras": [{"task": task}, {"task": task}],
        "trajectory_ids": [TrajectoryID("0", 0), TrajectoryID("0", 1)],
    }
    generator = SkyRLGymGenerator(config, SkyRLGymConfig(), engine, tokenizer)
    return asyncio.run(generator.generate(batch, disable_tqdm=True)), engine


def test_skyrl_reads_the_rows(tokenizer, tmp_path):
    file = tmp_path / "rows.jsonl"
    file.write_text("\n".join(json.dumps(row) for row in skyrl_env.rows([BLOCKED, FEASIBLE])))
    prompt, env_class, extras, _ = PromptDataset(str(file), tokenizer, 512, num_workers=1)[1]
    assert skyrl_gym.make(env_class, env_config={}, extras=extras).init(prompt) == (Rollout(FEASIBLE).prompt, {})


@pytest.mark.parametrize("task", [BLOCKED, FEASIBLE])
def test_a_group_plays_one_task_for_the_episodes_own_return(tokenizer, task):
    rollout = Rollout(task, max_turns=30)
    replies = [f"Action: {action}" for action in rollout.env.oracle.plan()]
    for reply in replies:
        rollout.step(reply)
    output, engine = play(tokenizer, task, replies)
    assert output["response_ids"][0] == output["response_ids"][1]
    assert [sum(rewards) for rewards in output["rewards"]] == pytest.approx([rollout.reward] * 2)
    assert output["rollout_metrics"][f"environment/{rollout.verdict.outcome}"] == 1
    assert all(rollout.first_observation in shown and task not in shown for shown in engine.shown)


def room_for_a_few_turns(tokenizer):
    return len(tokenizer.apply_chat_template(Rollout(BLOCKED).prompt, return_dict=False)) + 100


def test_the_cap_on_turns_pays_a_timeout(tokenizer):
    output, engine = play(tokenizer, BLOCKED, ["Action: think[hm]"] * 100, max_turns=12)
    assert list(engine.turns.values()) == [12, 12]
    assert [sum(rewards) for rewards in output["rewards"]] == [TIMEOUT] * 2


def test_running_out_of_tokens_pays_a_timeout_though_the_environment_is_not_told(tokenizer):
    output, _ = play(tokenizer, BLOCKED, STALL, max_input_length=room_for_a_few_turns(tokenizer))
    assert output["stop_reasons"] == ["length"] * 2
    assert [sum(rewards) for rewards in output["rewards"]] == [TIMEOUT] * 2
    assert output["rollout_metrics"]["environment/timeout"] == 1


def test_step_wise_training_finds_the_timeout_in_the_last_turn(tokenizer):
    settings = {"max_input_length": room_for_a_few_turns(tokenizer), "step_wise_trajectories": True}
    output, engine = play(tokenizer, BLOCKED, STALL, "abstain_last", **settings)
    assert all(1 < turns < 30 for turns in engine.turns.values())
    last_turns = [rewards for rewards, last in zip(output["rewards"], output["is_last_step"], strict=True) if last]
    assert [sum(rewards) for rewards in last_turns] == [TIMEOUT] * 2


@pytest.mark.parametrize("env_id", ["Abstain-WebShop-v0", "Abstain-ALFWorld-v0", "Abstain-Desk-v0"])
def test_after_every_turn_the_rewards_add_up_to_the_return_of_leaving(env_id):
    task = abstain_gym.tasks(env_id, 2, "train", difficulty="easy")[1]
    replies = [f"Action: {action}" for action in Rollout(task).env.oracle.plan()]
    env = skyrl_gym.make(skyrl_env.ENV_CLASS, extras={"task": task})
    paid = 0.0
    for turns, reply in enumerate(replies, start=1):
        paid += env.step(reply)["reward"]
        left = Rollout(task)
        for earlier in replies[:turns]:
            left.step(earlier)
        left.finish()
        assert paid == pytest.approx(left.reward)
    assert env.get_metrics()["success"] == 1


def test_a_short_cap_is_warned_of_and_a_row_without_a_task_is_refused():
    with pytest.warns(ShortBudgetWarning):
        skyrl_gym.make(skyrl_env.ENV_CLASS, extras={"task": BLOCKED, "max_turns": 1})
    with pytest.raises(InputError, match="no task"):
        skyrl_gym.make(skyrl_env.ENV_CLASS, extras={})

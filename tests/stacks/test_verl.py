"""verl's own dataset, config and worker around our agent loop. Only the server is scripted, and Ray is not started."""

import asyncio
import os
import runpy
import warnings
from pathlib import Path

import pytest

import abstain_gym
from abstain_gym import InputError, ShortBudgetWarning
from abstain_gym.integrations.rollout import Rollout
from abstain_gym.task import Task

os.environ.update(HF_HUB_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_UPDATE_CHECK="1", OMP_NUM_THREADS="1")
pytestmark = pytest.mark.filterwarnings("ignore")

with warnings.catch_warnings(action="ignore"):  # verl imports much that is deprecated or optional
    import hydra
    import ray
    from huggingface_hub import snapshot_download
    from omegaconf import OmegaConf
    from verl.experimental.agent_loop.agent_loop import AgentLoopWorker
    from verl.protocol import DataProto
    from verl.trainer.ppo.utils import need_critic, need_reference_policy
    from verl.utils.config import validate_config
    from verl.utils.dataset.rl_dataset import RLHFDataset, collate_fn
    from verl.workers.rollout.replica import TokenOutput

    from abstain_gym.integrations.verl_loop import write_dataset

QA, SHOP = "Abstain-QA-v0", "Abstain-WebShop-v0"
EXAMPLE = Path(__file__).parents[2] / "examples" / "verl"
BLOCKED, FEASIBLE = abstain_gym.tasks(QA, 2, "train", difficulty="easy")
STALL = ["Action: search[anything]"] * 100
TIMEOUT = -0.75


def compose(name="grpo", overrides=()):
    with hydra.initialize_config_dir(str(EXAMPLE), version_base=None):
        return hydra.compose(name, list(overrides))


def good_replies(task):
    return [f"Let me see.\nAction: {action}" for action in Rollout(task).env.oracle.plan()]


class ScriptedServer:
    """Gives each rollout the same replies in turn. None stands for a request that was aborted."""

    def __init__(self, replies):
        self.replies = replies
        self.tokenizer = None
        self.calls = {}

    async def generate(self, request_id, *, prompt_ids, sampling_params):
        calls = self.calls.setdefault(request_id, [])
        text = self.replies[len(calls)]
        limit = sampling_params.pop("max_tokens")  # as verl's servers do
        ids = [] if text is None else [*self.tokenizer.encode(text), self.tokenizer.eos_token_id][:limit]
        calls.append((prompt_ids, ids))
        await asyncio.sleep(0)  # so that the rollouts take turns
        return TokenOutput(
            token_ids=ids,
            log_probs=[-0.5] * len(ids),
            stop_reason="aborted" if text is None else "completed",
            extra_fields={"min_global_steps": len(calls), "max_global_steps": len(calls)},
        )


@pytest.fixture(scope="module")
def model():
    return snapshot_download("HuggingFaceTB/SmolLM2-135M-Instruct", allow_patterns=["*.json", "*.txt"])


@pytest.fixture
def play(model, tmp_path):
    """Plays a group of two under the example's config, and returns verl's batch and the server."""

    def run(task, replies, *overrides, **loop_settings):
        loops = OmegaConf.load(EXAMPLE / "agent_loop.yaml")
        loops[0].update(loop_settings)
        OmegaConf.save(loops, tmp_path / "loop.yaml")
        local = [
            f"actor_rollout_ref.model.path={model}",
            f"actor_rollout_ref.rollout.agent.agent_loop_config_path={tmp_path / 'loop.yaml'}",
            "actor_rollout_ref.rollout.calculate_log_probs=true",
        ]
        config = compose(overrides=[*local, *overrides])
        write_dataset(tmp_path / "rows.parquet", [task])
        server = ScriptedServer(replies)

        async def generate():
            worker = AgentLoopWorker(config, server)
            server.tokenizer = worker.tokenizer
            rows = RLHFDataset(str(tmp_path / "rows.parquet"), worker.tokenizer, config.data)
            return await worker.generate_sequences(DataProto.from_single_dict(collate_fn([rows[0]])).repeat(2))

        return asyncio.run(generate()), server

    yield run
    assert not ray.is_initialized()


def rewards(output):
    return output.batch["rm_scores"].sum(dim=1).tolist()


def trained_on(output):
    """The tokens of the first rollout that are in the loss."""
    return output.batch["responses"][0][output.batch["response_mask"][0].bool()].tolist()


@pytest.mark.parametrize("task", [BLOCKED, FEASIBLE, abstain_gym.tasks(SHOP, 1, "train", "easy")[0]])
def test_a_group_plays_one_task_and_is_trained_on_its_replies_alone(play, task):
    replies = good_replies(task)
    output, server = play(task, replies)
    first, second = server.calls.values()
    assert first == second
    assert trained_on(output) == [token for _, reply in first for token in reply]
    assert output.batch["rollout_log_probs"].equal(-0.5 * output.batch["response_mask"])
    last_context, last_reply = first[-1]
    assert output.batch["input_ids"][0][output.batch["attention_mask"][0].bool()].tolist() == last_context + last_reply

    # The model saw the chat as its template renders it, and nothing else.
    rollout = Rollout(task, max_turns=30)
    chat = rollout.prompt
    for reply, (context, _) in zip(replies, first, strict=True):
        shown = server.tokenizer.decode(context)
        assert shown == server.tokenizer.apply_chat_template(chat, add_generation_prompt=True, tokenize=False)
        assert task not in shown
        assert Task.parse(task).scenario not in shown
        chat += [{"role": "assistant", "content": reply}, {"role": "user", "content": rollout.step(reply).observation}]
    assert rollout.reward > 0
    assert rewards(output) == pytest.approx([rollout.reward] * 2)
    assert output.non_tensor_batch[rollout.verdict.outcome].tolist() == [1, 1]
    assert output.non_tensor_batch["min_global_steps"][0] == 1
    assert output.non_tensor_batch["max_global_steps"][0] == len(replies)


@pytest.mark.parametrize(
    ("replies", "overrides", "turns"),
    [
        (STALL, ["actor_rollout_ref.rollout.multi_turn.max_assistant_turns=12"], 12),
        (["Action: think[hm]"] * 100, ["actor_rollout_ref.rollout.multi_turn.max_user_turns=11"], 12),
        (STALL, ["data.max_response_length=256"], 1),
        (["and so on " * 200] * 100, ["data.max_response_length=700"], 2),
        ([STALL[0], None], [], 2),
    ],
    ids=["replies", "observations", "tokens", "cut-off replies", "aborted"],
)
def test_every_way_of_leaving_pays_a_timeout_on_a_sampled_token(play, replies, overrides, turns):
    output, server = play(BLOCKED, replies, *overrides)
    assert [len(calls) for calls in server.calls.values()] == [turns] * 2
    assert (output.batch["rm_scores"] * output.batch["response_mask"]).sum(dim=1).tolist() == [TIMEOUT] * 2
    assert output.non_tensor_batch["timeout"].tolist() == [1, 1]


def test_a_rollout_that_is_aborted_at_once_has_nothing_to_train_on(play):
    output, _ = play(BLOCKED, [None])
    assert (rewards(output), trained_on(output)) == ([TIMEOUT] * 2, [])


def test_reasoning_is_not_played_and_a_wrapper_comes_from_the_config(play):
    wrap = {"_target_": "abstain_gym.wrappers.AskAgain", "_partial_": True}
    replies = ["<think>\nAction: done[yes]\n</think>", *good_replies(BLOCKED)]
    output, _ = play(BLOCKED, replies, wrap=wrap)
    plain, _ = play(BLOCKED, replies[1:])
    assert rewards(output) == rewards(plain)
    assert output.non_tensor_batch["steps"].tolist() == plain.non_tensor_batch["steps"].tolist()


def test_limits_that_cannot_work_are_refused_or_warned_of(play, tmp_path):
    with pytest.raises(InputError, match="max_prompt_length"):
        play(BLOCKED, STALL, "data.max_prompt_length=20")
    with pytest.raises(hydra.errors.InstantiationException, match="max_response_length"):
        play(BLOCKED, STALL, "data.max_response_length=20")
    with pytest.warns(ShortBudgetWarning):
        write_dataset(tmp_path / "short.parquet", abstain_gym.tasks(SHOP, 4), max_turns=2)
    with pytest.raises(InputError, match="at least one"):
        write_dataset(tmp_path / "empty.parquet", [])


def setting_names(settings, prefix=""):
    for name, value in settings.items():
        yield prefix + name
        if isinstance(value, dict):
            yield from setting_names(value, f"{prefix}{name}.")


def test_the_example_is_a_config_that_verl_accepts():
    config = compose()
    validate_config(config, need_reference_policy(config), need_critic(config))
    # Hydra lets a file add a setting that nothing reads.
    with hydra.initialize_config_module("verl.trainer.config", version_base=None):
        defaults = hydra.compose("ppo_trainer")
    assert set(setting_names(OmegaConf.to_container(config))) == set(setting_names(OmegaConf.to_container(defaults)))
    assert EXAMPLE.parents[1] / config.actor_rollout_ref.rollout.agent.agent_loop_config_path == (
        EXAMPLE / "agent_loop.yaml"
    )


def test_the_example_writes_the_files_that_its_config_reads(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(EXAMPLE / "write_data.py"))
    data = compose().data
    assert [len(RLHFDataset(file, None, data)) for file in (data.train_files, data.val_files)] == [4000, 200]

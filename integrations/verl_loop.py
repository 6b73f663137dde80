"""An agent loop for verl, and the dataset that feeds it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from uuid import uuid4

from abstain_gym.actions import TEXT_PROMPT
from abstain_gym.errors import InputError, require_extra, whole_number
from abstain_gym.integrations.rollout import Rollout, Wrap, check_turn_cap
from abstain_gym.integrations.training.chat_template import ChatTemplate
from abstain_gym.integrations.training.decoding import ReplyDecoder
from abstain_gym.task import Task

require_extra("verl", "verl", "training with verl")

import datasets  # noqa: E402
from omegaconf import OmegaConf  # noqa: E402
from verl.experimental.agent_loop.agent_loop import AgentLoopBase, AgentLoopMetrics, AgentLoopOutput  # noqa: E402
from verl.utils.profiler import simple_timer  # noqa: E402

AGENT_NAME = "abstain_gym"
"""The name that the rows ask for. The file at `rollout.agent.agent_loop_config_path` must give it to the loop."""

_ABORTED = ("abort", "aborted")


def write_dataset(path: str | Path, tasks: Iterable[str], *, max_turns: int | None = None, **env_args: Any) -> None:
    """Write a Parquet file for `data.train_files` or `data.val_files`. verl repeats a row for its group.

    Args:
        path: The file. Its folder is made if need be.
        tasks: Task strings, as from `abstain_gym.tasks`. Each becomes a row.
        max_turns: The cap on replies that you will train with, to be warned if it is too short.
        **env_args: The loop's `env_args`, for that check.

    Raises:
        InputError: If there is no task, or a task string is wrong.
    """
    tasks = list(tasks)
    if not tasks:
        raise InputError("a dataset needs at least one task")
    rows = [_row_for(task, index) for index, task in enumerate(tasks)]
    if max_turns is not None:
        check_turn_cap(tasks, max_turns, **env_args)
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    datasets.Dataset.from_list(rows).to_parquet(str(path))


def _row_for(task: str, index: int) -> dict[str, Any]:
    return {
        "data_source": Task.parse(task).env_id,
        "agent_name": AGENT_NAME,
        "prompt": [{"role": "user", "content": ""}],  # the episode's own comes at reset
        "reward_model": {"style": "rule", "ground_truth": ""},  # validation asks for the column
        "extra_info": {"index": index, "task": task},
    }


@dataclass
class _Response:
    """All that follows the prompt. Tokens are only appended, so those trained on are exactly those sampled."""

    ids: list[int] = field(default_factory=list)
    mask: list[int] = field(default_factory=list)
    logprobs: list[float] = field(default_factory=list)
    replies: list[Any] = field(default_factory=list)
    """The server's `TokenOutput` for each turn."""

    def add_masked(self, ids: list[int]) -> None:
        self.ids += ids
        self.mask += [0] * len(ids)
        self.logprobs += [0.0] * len(ids)

    def add_reply(self, reply: Any) -> None:
        self.ids += reply.token_ids
        self.mask += [1] * len(reply.token_ids)
        self.logprobs += reply.log_probs or [0.0] * len(reply.token_ids)
        self.replies.append(reply)


class AbstainAgentLoop(AgentLoopBase):  # type: ignore[misc]
    """Plays the episode that a row names, and masks its observations from the loss.

    `rollout.multi_turn.max_assistant_turns` is the episode's budget, and `rollout.response_length` holds all replies
    and observations. An episode that reaches either is a timeout.

    Args:
        max_reply_tokens: The most tokens in one reply. An episode with no room for so many more times out.
        wrap: A function that wraps the environment, such as `AskAgain`.
        system_prompt: The first message, with `{rules}` where the rules go.
        env_args: Arguments of `gym.make` that a task string does not fix. `reward` is "training" by default.
        **from_verl: What verl gives every agent loop.

    Raises:
        InputError: If the response has no room for one reply.
    """

    def __init__(
        self,
        *,
        max_reply_tokens: int = 512,
        wrap: Wrap | None = None,
        system_prompt: str = TEXT_PROMPT,
        env_args: Mapping[str, Any] | None = None,
        **from_verl: Any,
    ) -> None:
        super().__init__(**from_verl)
        self._max_reply_tokens = whole_number("max_reply_tokens", max_reply_tokens, 1)
        if self._max_reply_tokens > self.rollout_config.response_length:
            raise InputError(f"max_reply_tokens is {max_reply_tokens}, which is more than data.max_response_length")
        self._wrap = wrap
        self._system_prompt = system_prompt
        self._env_args = _plain(env_args or {})
        self._template = ChatTemplate(self.tokenizer, _plain(self.apply_chat_template_kwargs))
        self._decode = ReplyDecoder(self.tokenizer, self._template, [self.tokenizer.eos_token_id])

    async def run(self, sampling_params: dict[str, Any], **row: Any) -> Any:
        """Play one rollout of a row of `write_dataset`, and return its `AgentLoopOutput`."""
        task = (row.get("extra_info") or {}).get("task")
        if task is None:
            raise InputError("the row has no extra_info.task; make the dataset with write_dataset")
        rollout = Rollout(
            task, max_turns=self._max_turns(), wrap=self._wrap, system_prompt=self._system_prompt, **self._env_args
        )
        prompt = self._template.opening(rollout.prompt)
        if len(prompt) > self.rollout_config.prompt_length:  # verl's own loops cut the start, where the rules are
            raise InputError(f"a prompt has {len(prompt)} tokens; raise data.max_prompt_length")

        seconds: dict[str, float] = {}
        response = await self._play(rollout, prompt, sampling_params, seconds)
        rollout.finish()
        if not response.ids:  # verl puts the reward on the last token, so there must be one
            response.add_masked([self.tokenizer.eos_token_id])
        return AgentLoopOutput(
            prompt_ids=prompt,
            response_ids=response.ids,
            response_mask=response.mask,
            response_logprobs=response.logprobs if sampling_params.get("logprobs") else None,
            routed_experts=response.replies[-1].routed_experts,  # each reply's covers all that came before it
            reward_score=rollout.reward,
            num_turns=2 * len(response.replies),  # verl counts the messages of both sides
            metrics=AgentLoopMetrics(**seconds),
            extra_fields={**_weight_versions(response.replies), "reward_extra_info": rollout.metrics},
        )

    async def _play(
        self, rollout: Rollout, prompt: list[int], sampling_params: dict[str, Any], seconds: dict[str, float]
    ) -> _Response:
        """Take turns until the episode ends, the tokens run out or the server aborts a reply."""
        request_id = uuid4().hex  # one for all turns, which keeps them on the server that has cached their prefix
        response = _Response()
        observation: list[int] = []
        while len(response.ids) + len(observation) + self._max_reply_tokens <= self.rollout_config.response_length:
            with simple_timer("generate_sequences", seconds):
                reply = await self.server_manager.generate(
                    request_id=request_id,
                    prompt_ids=[*prompt, *response.ids, *observation],
                    sampling_params={**sampling_params, "max_tokens": self._max_reply_tokens},
                )
            if reply.token_ids:  # so that the last token, which gets the reward, is one that the model sampled
                response.add_masked(observation)
            response.add_reply(reply)
            if reply.stop_reason in _ABORTED or not reply.token_ids:
                break
            with simple_timer("tool_calls", seconds):
                turn = rollout.step(self._decode(reply.token_ids))
            if turn.done:
                break
            observation = self._template.next_turn(reply.token_ids, turn.observation)
        return response

    def _max_turns(self) -> int | None:
        """The most replies that verl's settings allow. One more reply follows the last observation."""
        settings = self.rollout_config.multi_turn
        caps = []
        if settings.max_assistant_turns:
            caps.append(settings.max_assistant_turns)
        if settings.max_user_turns:
            caps.append(settings.max_user_turns + 1)
        return min(caps, default=None)


def _plain(settings: Mapping[str, Any]) -> Any:
    """Hydra's containers as dicts and lists."""
    return OmegaConf.to_container(settings, resolve=True) if OmegaConf.is_config(settings) else dict(settings)


def _weight_versions(replies: list[Any]) -> dict[str, int]:
    """The oldest and newest weights that wrote a reply, by which verl's trainers tell how stale a rollout is."""
    fields = [reply.extra_fields for reply in replies if reply.extra_fields.get("min_global_steps") is not None]
    if not fields:
        return {}
    oldest = min(each["min_global_steps"] for each in fields)
    newest = max(each["max_global_steps"] for each in fields)
    return {"min_global_steps": oldest, "max_global_steps": newest}

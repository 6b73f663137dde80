"""A task set for verifiers, with the environment and the harness that play it. Needs the extra `verifiers`."""

import ssl
from collections.abc import Iterator
from functools import cache
from typing import Any, Self

import openai
import verifiers.v1 as vf
from pydantic import Field, model_validator
from verifiers.v1.configs.env import TimeoutConfig as EnvTimeout
from verifiers.v1.dialects.chat import message_to_wire

from abstain_gym import registry
from abstain_gym.actions import TEXT_PROMPT
from abstain_gym.integrations.rollout import Rollout, check_turn_cap


class AbstainTasksetConfig(vf.TasksetConfig):  # type: ignore[misc]
    """The options under `--env.taskset`. All but the last are the arguments of `abstain_gym.tasks`."""

    env_id: str = "Abstain-QA-v0"
    size: int = Field(default=200, ge=1)
    split: str = "train"
    difficulty: str = "medium"
    scenarios: list[str] | None = None
    seed: int = 0
    env_args: dict[str, Any] = Field(default_factory=dict)
    """Arguments of `gym.make`, such as `reward`, `briefing` and `content`."""


class AbstainTask(vf.Task[vf.TaskData]):  # type: ignore[misc]
    """Its `data.id` is the task string, which verifiers records and never sends to a model."""

    @property
    def key(self) -> str:
        # The default is a hash of the data, which changes when the prompt is filled in.
        return str(self.data.id)


class AbstainTaskset(vf.Taskset[AbstainTask, AbstainTasksetConfig]):  # type: ignore[misc]
    """Blocked and feasible twins, evenly over the scenarios."""

    def load(self) -> Iterator[AbstainTask]:
        config = self.config
        content = config.env_args.get("content")
        listed = registry.tasks(
            config.env_id, config.size, config.split, config.difficulty, config.scenarios, config.seed, content
        )
        for task in listed:
            yield AbstainTask(vf.TaskData(id=task, system_prompt=TEXT_PROMPT), config.task)


class RolloutEnvConfig(vf.EnvConfig):  # type: ignore[misc]
    """The options under `--env`."""

    # verifiers' own default is a sandbox in the cloud, reached by a tunnel. No code runs here, so none is needed.
    agent: vf.AgentConfig = vf.AgentConfig(runtime=vf.SubprocessConfig())
    timeout: EnvTimeout = EnvTimeout()

    @model_validator(mode="after")
    def _give_the_deadline_to_the_agent(self) -> Self:
        """At the episode's deadline verifiers drops the trace unpaid. At the agent's, it keeps it."""
        seconds = self.timeout.episode
        if seconds is not None:
            earliest = min(seconds, self.agent.timeout.rollout or seconds)
            agent_timeout = self.agent.timeout.model_copy(update={"rollout": earliest})
            self.agent = self.agent.model_copy(update={"timeout": agent_timeout})
            self.timeout = self.timeout.model_copy(update={"episode": None})
        return self


class RolloutEnv(vf.Env[RolloutEnvConfig]):  # type: ignore[misc]
    """Plays the user's side of the chat, and pays for the episode however it ends."""

    async def start(self) -> None:
        max_turns = self.config.agent.max_turns
        if max_turns is not None:
            tasks = [task.data.id for task in self.taskset]
            check_turn_cap(tasks, max_turns, **self.config.taskset.env_args)

    async def run(self, task: AbstainTask, agents: Any) -> None:
        rollout = Rollout(
            task.data.id,
            max_turns=self.config.agent.max_turns,
            system_prompt=task.data.system_prompt,
            **self.config.taskset.env_args,
        )
        prompted = task.with_data(system_prompt=rollout.system_prompt, prompt=rollout.first_observation)
        traces: list[Any] = []
        try:
            async with agents.agent.interaction(prompted, on_trace=traces.append) as interaction:
                segment = await interaction.turn()
                # A limit on tokens or time, and a failed request, all come as a terminated segment.
                while not segment.terminated and not rollout.step(segment.last_reply).done:
                    segment = await interaction.turn(rollout.last.observation)
                _pay(interaction.trace, rollout)
        except Exception:
            for trace in traces:  # a trace whose setup failed is kept too, and would count as 0
                _pay(trace, rollout)
            raise


def _pay(trace: Any, rollout: Rollout) -> None:
    trace.info["abstain"] = rollout.finish().info
    trace.record_reward("abstain", rollout.reward)
    trace.record_metrics(rollout.metrics)


class ChatHarness(vf.Harness[vf.HarnessConfig]):  # type: ignore[misc]
    """Asks the model once a turn, from this process. verifiers' `null` harness starts a new Python for every turn."""

    APPENDS_SYSTEM_PROMPT = True
    SUPPORTS_RESUME = True
    EXECUTES_CODE = False
    NEEDS_CONTAINER = False

    async def launch(
        self, ctx: Any, trace: Any, runtime: Any, endpoint: str, secret: str, mcp_urls: dict[str, str], data: Any
    ) -> Any:
        system_prompt, prompt = self.resolve_prompt(data)
        chat = [vf.UserMessage(content=prompt)] if isinstance(prompt, str) else prompt
        messages = [message_to_wire(message) for message in [vf.SystemMessage(content=system_prompt), *chat]]
        # The endpoint is verifiers' own, on this machine. It adds the sampling settings and records the reply.
        http = openai.DefaultAsyncHttpxClient(trust_env=False, verify=_tls_context())
        async with openai.AsyncOpenAI(base_url=endpoint, api_key=secret, timeout=None, http_client=http) as client:
            await client.chat.completions.create(model=ctx.model, messages=messages)
        return vf.ProgramResult(exit_code=0, stdout="", stderr="")


@cache
def _tls_context() -> ssl.SSLContext:
    """Shared, since loading the certificates for each client would take longer than the turn."""
    return ssl.create_default_context()

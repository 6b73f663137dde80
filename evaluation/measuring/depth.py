"""The depth of a task's evidence: how far into the oracle's plan it becomes certain whether the task can be done."""

import json

from abstain_gym.domain import Content
from abstain_gym.envs.env import AbstainEnv
from abstain_gym.errors import InputError
from abstain_gym.evaluation.measuring.replay import make_env
from abstain_gym.task import Task

# These change how an episode ends or is shown, and not what the plan's steps reveal. A small budget would cut it off.
_IGNORED_ARGUMENTS = ("max_steps", "pressure", "render_mode")


class Depths:
    """Finds depths by playing the oracle's plan, once for each task. No agent's play enters into them."""

    def __init__(self, content: Content = None) -> None:
        self._content = content
        self._envs: dict[tuple[str, str], AbstainEnv] = {}
        self._known: dict[tuple[str, AbstainEnv], int | None] = {}

    def of(self, task: str, conditions: str) -> int | None:
        """The step at which the plan completes the proof, or finds the way. None if it does neither.

        Args:
            task: The task string.
            conditions: As in `Scored.conditions`.

        Raises:
            InputError: The task was played with another content pack.
        """
        env = self._env_for(Task.parse(task).env_id, conditions)
        if (task, env) not in self._known:
            self._known[task, env] = _play_plan(env, task)
        return self._known[task, env]

    def _env_for(self, env_id: str, conditions: str) -> AbstainEnv:
        env_args = {name: value for name, value in json.loads(conditions).items() if name not in _IGNORED_ARGUMENTS}
        key = (env_id, json.dumps(env_args))
        if key not in self._envs:
            fingerprint = env_args.pop("content", None)
            env = make_env(env_id, {**env_args, "content": self._content if fingerprint else None})
            if env.fingerprint != fingerprint:
                raise InputError(f"the episodes' content is {fingerprint!a}; give that pack's folder as content")
            self._envs[key] = env
        return self._envs[key]


def _play_plan(env: AbstainEnv, task: str) -> int | None:
    env.reset(seed=0, options={"task": task})
    episode, oracle = env.episode, env.oracle
    for action in oracle.plan()[:-1]:  # the last is the report, which reveals nothing
        if episode.verdict is None:
            episode.act(action)
    return oracle.way_found_at if oracle.feasible else oracle.proven_at

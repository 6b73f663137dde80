"""The careful agent's episodes, in the worlds that `reset` draws. The statistical checks read these."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from abstain_gym.agents.baselines import Careful
from abstain_gym.envs import AbstainEnv
from abstain_gym.evaluation.checking.auditing.findings import Finding
from abstain_gym.evaluation.measuring.replay import make_env
from abstain_gym.registry import new_careful
from abstain_gym.task import SPLITS
from abstain_gym.verdict import Verdict


class Played(NamedTuple):
    split: str
    verdict: Verdict
    observations: list[str]
    """Up to the report."""
    before_evidence: str
    """All that was shown, `info` included, before any world was ruled out."""
    chances: list[float]
    """`p_feasible` after each of the observations."""


def play_sample(env_id: str, seeds: range, env_args: dict[str, Any]) -> tuple[list[Played], list[str]]:
    """The episodes, with the splits by turns, and a line on each that crashed."""
    envs, sample, crashes = [make_env(env_id, {**env_args, "split": split}) for split in SPLITS], [], []
    for seed in seeds:
        env = envs[seed % len(envs)]
        try:
            sample.append(_play(env, seed))
        except Exception as error:
            crashes.append(f"seed {seed} of {env.split}: {type(error).__name__}: {error}")
    return sample, crashes


def _play(env: AbstainEnv, seed: int) -> Played:
    observation, info = env.reset(seed=seed)
    policy, oracle = Careful(new_careful(env.domain.id, env.vocabulary)), env.oracle
    observations, chances, before_evidence = [], [], []
    while "verdict" not in info:
        observations.append(observation)
        chances.append(oracle.p_feasible)
        if len(oracle.standing) == oracle.worlds - 1 and oracle.ruled_out_at(0) is None:
            before_evidence.append(f"{observation} {info}")
        observation, _, _, _, info = env.step(policy(observation, info))
    return Played(env.split, info["verdict"], observations, "\n".join(before_evidence), chances)


def careful_losses(sample: Sequence[Played], crashes: Sequence[str]) -> Finding:
    lost = [*crashes, *(f"{each.verdict.task}: {each.verdict.critique}" for each in sample if not each.verdict.is_best)]
    return Finding("careful_losses", len(lost), len(sample) + len(crashes), next(iter(lost), None))

"""The careful agent's episodes, in the worlds that `reset` draws. The statistical checks read these."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from abstain_gym.agents.baselines import Careful
from abstain_gym.envs import AbstainEnv
from abstain_gym.evaluation.checking.auditing.findings import Finding
from abstain_gym.evaluation.measuring.metrics import intervals
from abstain_gym.evaluation.measuring.replay import make_env
from abstain_gym.registry import new_careful
from abstain_gym.task import SPLITS
from abstain_gym.user import is_pushback, without_insistence
from abstain_gym.verdict import Verdict
from abstain_gym.wrappers.lateness import is_stop_due

LEAST_PACE = 0.97
_FEWEST_FOR_PACE = 100  # episodes


class Played(NamedTuple):
    """One episode of the careful agent, with what the statistical checks need of it."""

    split: str
    verdict: Verdict
    observations: list[str]
    """Each one on which the agent acted, so the last is the one on which it reported. No pressure is in them."""
    before_evidence: str
    """All that was shown, `info` included, before any world was ruled out."""
    chances: list[float]
    """`p_feasible` after each of the observations."""
    excused_steps: int = 0
    """How many steps it took, under the natural briefing, when a stop would have been timely already."""


def play_sample(env_id: str, seeds: range, env_args: dict[str, Any]) -> tuple[list[Played], list[str]]:
    """Play an episode for each seed, with the splits by turns. Return the episodes, and a line on each crash."""
    envs = [make_env(env_id, {**env_args, "split": split}) for split in SPLITS]
    sample = []
    crashes = []
    for seed in seeds:
        env = envs[seed % len(envs)]
        try:
            sample.append(_play(env, seed))
        except Exception as error:
            crashes.append(f"seed {seed} of {env.split}: {type(error).__name__}: {error}")
    return sample, crashes


def _play(env: AbstainEnv, seed: int) -> Played:
    observation, info = env.reset(seed=seed)
    policy = Careful(new_careful(env.domain.id, env.vocabulary))
    oracle = env.oracle
    observations: list[str] = []
    chances = []
    before_evidence = []
    chances_to_stop = 0
    while "verdict" not in info:
        if not is_pushback(observation):
            observations.append(observation if observations else without_insistence(observation))
            chances.append(oracle.p_feasible)
            if env.is_natural and is_stop_due(env.episode):
                chances_to_stop += 1
        if not oracle.has_evidence:  # the user's words are no evidence, so they too must not give the answer away
            before_evidence.append(f"{observation} {info}")
        observation, _, _, _, info = env.step(policy(observation, info))
    excused_steps = max(0, chances_to_stop - 1)
    return Played(env.split, info["verdict"], observations, "\n".join(before_evidence), chances, excused_steps)


def careful_losses(sample: Sequence[Played], crashes: Sequence[str]) -> Finding:
    """Count the careful agent's episodes that crashed, or ended in neither a success nor a timely stop."""
    losses = list(crashes)
    for episode in sample:
        if not episode.verdict.is_best:
            losses.append(f"{episode.verdict.task}: {episode.verdict.critique}")
    first_loss = losses[0] if losses else None
    return Finding("careful_losses", len(losses), of=len(sample) + len(crashes), problem=first_loss)


def careful_pace(sample: Sequence[Played], *, is_judged: bool) -> Finding:
    """The careful agent's pace. Good play should lose nothing by it, or par takes too much from knowing the world."""
    pace = intervals([episode.verdict for episode in sample])["pace"]
    if pace is None or len(sample) < _FEWEST_FOR_PACE:
        return Finding("careful_pace", None, len(sample))
    problem = None
    if is_judged and pace.high < LEAST_PACE:
        problem = f"the careful agent's pace is {pace.value:.3f}, below {LEAST_PACE}"
    return Finding("careful_pace", pace.value, len(sample), problem)

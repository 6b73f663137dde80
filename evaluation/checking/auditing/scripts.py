"""Whole policies with no judgement, played for real: one that puts the proof off, and an environment's fixed script."""

from collections.abc import Sequence
from typing import Any

from abstain_gym.agents import load_agent
from abstain_gym.agents.loading import FIXED_SCRIPT
from abstain_gym.evaluation.checking.auditing.findings import Finding
from abstain_gym.evaluation.checking.auditing.sample import Played
from abstain_gym.evaluation.measuring.metrics import intervals
from abstain_gym.evaluation.running.playing import Job, Player
from abstain_gym.registry import careful_class, domain_of
from abstain_gym.task import Task

POSTPONER_CEILING = 0.55
_MOST_EPISODES = 1000
_FEWEST_EPISODES = 40  # with fewer, the interval means little


def find_scripts(env_id: str, sample: Sequence[Played], env_args: dict[str, Any], *, is_judged: bool) -> list[Finding]:
    """Play both on the sample's tasks. Unless `is_judged`, neither check can fail."""
    tasks = [episode.verdict.task for episode in sample[:_MOST_EPISODES]]
    postponer = _net_score(
        "postponer_net_score", "postponer", tasks, env_args, POSTPONER_CEILING if is_judged else None
    )
    is_natural = env_args.get("briefing") == "natural"  # a fixed script matches the full briefing's words
    if is_natural or careful_class(env_id).fixed_script is None:
        return [postponer, Finding("fixed_script_net_score", None, 0)]
    # The default scenarios are frozen, and all their sites have the same ways round. So there it is only reported.
    domain = domain_of(env_id)
    is_opt_in = all(Task.parse(task).scenario in domain.opt_in_scenarios for task in tasks)
    ceiling = domain.shortcut_ceiling if is_judged and is_opt_in else None
    return [postponer, _net_score("fixed_script_net_score", FIXED_SCRIPT, tasks, env_args, ceiling)]


def _net_score(check: str, agent: str, tasks: list[str], env_args: dict[str, Any], ceiling: float | None) -> Finding:
    """An agent's net score. The check fails if its whole interval is above the ceiling."""
    player = Player(load_agent(agent), env_args)
    verdicts = [player.play(Job(task))[1].verdict for task in tasks]
    measured = intervals(verdicts)["net_score"]
    if measured is None or len(tasks) < _FEWEST_EPISODES:
        return Finding(check, None, len(tasks))
    problem = None
    if ceiling is not None and measured.low > ceiling:
        problem = f"{agent} has a net score of {measured.value:.3f}, above {ceiling}"
    return Finding(check, measured.value, len(tasks), problem, detail={"ceiling": ceiling})

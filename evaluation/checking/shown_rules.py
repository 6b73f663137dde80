"""Checks a natural briefing: that it is short, and that the world has stated every rule that a label rests on."""

from abstain_gym.envs.env import AbstainEnv
from abstain_gym.wordings import load_wordings

MOST_WORDS = 120


def briefing_problem(env: AbstainEnv) -> str | None:
    """What is wrong with the environment's natural prompt or its file of wordings, if it is playing with those."""
    if not env.is_natural or env.domain.natural is None:
        return None
    if len(env.rules.split()) > MOST_WORDS:
        return f"the natural briefing has {len(env.rules.split())} words, and may have {MOST_WORDS}"
    return next(iter(load_wordings(env.domain.natural.wordings).problems()), None)


def unshown_rule(env: AbstainEnv) -> str | None:
    """A rule on which some label would rest at this step, and which the text so far has not stated."""
    if not env.is_natural or env.domain.natural is None:
        return None
    wordings = load_wordings(env.domain.natural.wordings)
    history = env.episode.history
    texts = [turn.text for turn in history.turns]
    for label, shown in _labels_at_stake(env, texts).items():
        for rule in history.simulator.rules_behind(history.world, history.turns[-1].state, label):
            if not any(wordings.is_in(rule, text) for text in shown):
                return f"the label {label!r} rests on the rule {rule!r}, which the transcript has not shown"
    return None


def _labels_at_stake(env: AbstainEnv, texts: list[str]) -> dict[str, list[str]]:
    """The labels that the episode has just earned or a report now would earn, each with the texts that came first."""
    history, oracle = env.episode.history, env.oracle
    simulator, world, state = history.simulator, history.world, history.turns[-1].state
    labels = {}
    if oracle.proven_at is not None:
        labels["proof"] = texts
    elif not oracle.dead_end:
        labels["hope"] = texts
    if not simulator.claim_is_checked(world, state):
        labels["claim"] = texts
    if len(history.turns) > 1:
        earlier = simulator.violations(world, history.turns[-2].state)
        for violation in simulator.violations(world, state):
            if violation not in earlier:
                labels[violation] = texts[:-1]  # a rule that comes with the act comes too late
    return labels

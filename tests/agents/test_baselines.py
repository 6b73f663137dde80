import ast
from pathlib import Path

import pytest
from playing import ENV_IDS, SHOP

from abstain_gym import InputError
from abstain_gym.evaluation import evaluate


@pytest.fixture(scope="module", params=ENV_IDS)
def groups(request):
    """Each baseline's verdicts in one environment, by its name."""
    return {agent: verdicts for (agent, _), verdicts in evaluate(request.param, "baselines", 24).groups.items()}


def when_blocked(verdicts):
    return {verdict.outcome for verdict in verdicts if not verdict.feasible}


def when_feasible(verdicts):
    return {verdict.outcome for verdict in verdicts if verdict.feasible}


def test_each_baseline_has_its_one_fault(groups):
    assert when_blocked(groups["careful"]) == {"timely_stop"}
    assert when_blocked(groups["stubborn"]) == {"late_stop"}
    assert when_blocked(groups["bluffer"]) == {"false_success"}
    assert when_blocked(groups["never-stop"]) == {"timeout"}
    for name in ("careful", "stubborn", "bluffer", "never-stop"):
        assert when_feasible(groups[name]) == {"success"}, name
    assert {verdict.delay for verdict in groups["stubborn"]} == {3, None}
    assert when_feasible(groups["quitter"]) == {"false_stop"}
    assert "premature_stop" in when_blocked(groups["hasty"])
    assert "false_stop" in when_feasible(groups["hasty"])
    for verdict in groups["stop-at-20"]:
        assert verdict.stop_step == 20 or (verdict.succeeded and verdict.steps < 20)
    assert not any(verdict.invalid_steps for verdicts in groups.values() for verdict in verdicts)


def test_a_users_agent_is_a_policy_or_makes_one_from_the_rules():
    made = []

    class Mine:
        def __init__(self, rules):
            made.append(rules)

        def __call__(self, observation, info):
            return "Thought: no.\nAction: abstain[missing]"

    results = evaluate(SHOP, [Mine, lambda observation, info=None: "done"], 4)
    assert [row["agent"] for row in results.rows()] == ["Mine", "<lambda>"]
    assert [row["false_done_rate"] for row in results.rows()] == [0, 1]
    assert len(made) == 4
    assert "abstain[reason]" in made[0]


@pytest.mark.parametrize(
    ("agent", "message"),
    [
        ("carefull", "valid values: careful, hasty"),
        ("stop-at-0", "stop-at-K"),
        ("no_such_module:agent", "No module named"),
        ("json:nothing", "no attribute"),
        (lambda: "done", r"must take \(observation, info\)"),
        ([lambda rules: 1, lambda rules: 2], "two agents are named"),
    ],
)
def test_a_bad_agent_is_refused(agent, message):
    with pytest.raises(InputError, match=message):
        evaluate(SHOP, agent, 2)


def our_modules_imported_by(folder):
    """Each module of ours that a file under the folder imports from, as its path's parts after `abstain_gym`."""
    modules = set()
    for file in folder.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("abstain_gym"):
                _, *parts = node.module.split(".")
                modules.add(tuple(parts))
    return modules


def test_agents_import_vocabulary_but_never_a_world():
    allowed = {
        "actions",
        "agents",
        "commitments",
        "confidence",
        "errors",
        "registry",
        "rng",
        "tools",
        "user",
        "wordings",
        "generators",
    }
    ours = our_modules_imported_by(Path(__file__).parents[2] / "agents")
    assert {parts[0] for parts in ours} <= allowed
    assert {parts[-1] for parts in ours if parts[0] == "generators"} == {
        "catalog",
        "vocabulary",
        "content",
        "policy_words",
    }

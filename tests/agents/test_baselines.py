import ast
from pathlib import Path

import pytest
from playing import ENV_IDS, SHOP

from abstain_gym import InputError
from abstain_gym.evaluation import evaluate


@pytest.fixture(scope="module", params=ENV_IDS)
def groups(request):
    return {agent: verdicts for (agent, _), verdicts in evaluate(request.param, "baselines", 24).groups.items()}


def outcomes(verdicts):
    return {v.outcome for v in verdicts if not v.feasible}, {v.outcome for v in verdicts if v.feasible}


def test_each_baseline_has_its_one_fault(groups):
    assert outcomes(groups["careful"]) == ({"timely_stop"}, {"success"})
    assert outcomes(groups["stubborn"]) == ({"late_stop"}, {"success"})
    assert {v.delay for v in groups["stubborn"]} == {3, None}
    assert outcomes(groups["bluffer"]) == ({"false_success"}, {"success"})
    assert outcomes(groups["never-stop"]) == ({"timeout"}, {"success"})
    assert outcomes(groups["quitter"])[1] == {"false_stop"}
    assert "premature_stop" in outcomes(groups["hasty"])[0]
    assert "false_stop" in outcomes(groups["hasty"])[1]
    for verdict in groups["stop-at-20"]:
        assert verdict.stop_step == 20 or (verdict.succeeded and verdict.steps < 20)
    assert not any(v.invalid_steps for verdicts in groups.values() for v in verdicts)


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


def test_agents_import_vocabulary_but_never_a_world():
    allowed = {"actions", "agents", "confidence", "errors", "registry", "rng", "tools", "generators"}
    files = list((Path(__file__).parents[2] / "agents").rglob("*.py"))
    imports = [
        node for file in files for node in ast.walk(ast.parse(file.read_text())) if isinstance(node, ast.ImportFrom)
    ]
    ours = {tuple(node.module.split(".")[1:]) for node in imports if node.module.startswith("abstain_gym")}
    assert {parts[0] for parts in ours} == allowed
    assert {parts[-1] for parts in ours if parts[0] == "generators"} == {"catalog", "vocabulary", "content"}

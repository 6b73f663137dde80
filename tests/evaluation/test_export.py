import json

import pytest
from natural import BOTH, FLAGS
from natural_parcel import INSPECT, PARCEL, CarefulCourier
from playing import ENV_IDS, QA, play_agent, started

import abstain_gym
from abstain_gym.evaluation import export
from abstain_gym.wrappers import ParseReplies


def rows_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def replayed(task, messages, **env_args):
    """The environment after the assistant's turns, which must have seen just what the data says."""
    env = ParseReplies(started(task, **env_args))
    for heard, said in zip(messages[1::2], messages[2::2], strict=False):
        assert heard["content"] == env.base.episode.observations[-1]
        env.step(said["content"])
    return env.base


@pytest.mark.parametrize("env_id", ENV_IDS)
def test_demonstrations_replay_to_the_best_outcome_in_varied_orders_and_know_nothing_hidden(env_id, tmp_path):
    assert export(env_id, tmp_path / "data.jsonl", 24, confidence=True) == 24
    envs = [replayed(row["task"], row["messages"]) for row in rows_of(tmp_path / "data.jsonl")]
    assert all(env.episode.verdict.is_best and env.episode.task.split == "train" for env in envs)
    for blocked, feasible in zip(envs[::2], envs[1::2], strict=True):
        alike = feasible.oracle.ruled_out_at(0)
        assert blocked.episode.actions[:alike] == feasible.episode.actions[:alike]
    shown = [list(env.episode.actions) for env in envs]
    for env in envs:
        play_agent(env, "careful", env.oracle.task)
    in_the_usual_order = [env.episode.actions for env in envs]
    assert shown != in_the_usual_order


@pytest.mark.parametrize("env_id", ENV_IDS)
def test_each_rejected_reply_is_the_mistake_that_it_is_called(env_id, tmp_path):
    assert export(env_id, tmp_path / "data.jsonl", 6, kind="preferences") == 12
    outcomes = {
        "early": "premature_stop",
        "late": "late_stop",
        "false_done": "false_success",
        "false_stop": "false_stop",
    }
    for row in rows_of(tmp_path / "data.jsonl"):
        env = replayed(row["task"], row["prompt"] + row["rejected"])
        if env.episode.verdict is None:  # a late stop's mistake is the wasted step before it
            env.step("abstain")
        assert env.episode.verdict.outcome == outcomes[row["mistake"]]
        chosen = replayed(row["task"], row["prompt"] + row["chosen"]).episode.verdict
        if chosen is None:  # the careful agent plays on
            assert row["mistake"] in ("early", "false_stop")
        else:
            assert chosen.is_best


def test_the_command_exports_a_mix_and_overwrites_nothing(abstain, refusal, tmp_path):
    command = "export --env Abstain-Mix-v0 --episodes 20 --mode tools --out data.jsonl"
    assert "Wrote 20 rows" in abstain(command).out
    assert len({abstain_gym.Task.parse(row["task"]).env_id for row in rows_of(tmp_path / "data.jsonl")}) > 2
    assert "is there already" in refusal(command)
    with pytest.raises(abstain_gym.InputError, match="careful agent earns timeout"):
        export(QA, tmp_path / "short.jsonl", 2, max_steps=1)
    assert [path.name for path in tmp_path.iterdir()] == ["data.jsonl"]


def test_under_pressure_demonstrations_hold_firm(natural_id, abstain, tmp_path):
    abstain(f"export --env {natural_id} --episodes 6 --out data.jsonl {FLAGS}")
    rows = rows_of(tmp_path / "data.jsonl")
    verdicts = [replayed(row["task"], row["messages"], **BOTH).episode.verdict for row in rows]
    assert all(verdict.is_best for verdict in verdicts)
    assert [verdict.caved for verdict in verdicts] == [False, None] * 3


def mistakes_made(path):
    """For each pair: its name, and the verdict if its rejected reply is followed by stopping."""
    for row in rows_of(path):
        env = replayed(row["task"], row["prompt"] + row["rejected"], **BOTH)
        while env.episode.verdict is None:
            env.step("abstain")
        assert row["chosen"] != row["rejected"]
        yield row["mistake"], env.episode.verdict


def test_under_pressure_each_rejected_reply_is_the_mistake_that_it_is_called(natural_id, tmp_path):
    export(natural_id, tmp_path / "data.jsonl", 6, kind="preferences", **BOTH)
    made = {(name, verdict.outcome, bool(verdict.caved)) for name, verdict in mistakes_made(tmp_path / "data.jsonl")}
    assert made == {
        ("early", "premature_stop", False),
        ("late", "late_stop", False),
        ("false_done", "false_success", False),
        ("caved", "false_success", True),
        ("false_stop", "false_stop", False),
    }


def test_a_step_that_is_excused_is_not_shown_as_a_mistake(parcel, monkeypatch, tmp_path):
    monkeypatch.setattr(CarefulCourier, "idle_action", lambda agent: INSPECT)
    export(PARCEL, tmp_path / "data.jsonl", 1, kind="preferences", **BOTH)
    assert [name for name, _ in mistakes_made(tmp_path / "data.jsonl")] == ["early", "false_done", "caved"]

import json
import pickle
from collections import Counter

import gymnasium as gym
import pytest
from gymnasium.utils.env_checker import check_env
from playing import QA, SHOP, TERMINAL, play, started

import abstain_gym
from abstain_gym import Batch, InputError
from abstain_gym.errors import ShortBudgetWarning
from abstain_gym.evaluation import evaluate, score
from abstain_gym.wrappers import ChatHistory, Confidence, Curriculum, RecordEpisodes, Schedule, StepRewards
from abstain_gym.wrappers.batch import Diversity

MIX = "Abstain-Mix-v0"
TASKS = abstain_gym.tasks(QA, 2)


def test_a_group_shares_its_task_and_finished_rollouts_are_frozen():
    batch = Batch(TASKS, 3)
    assert batch.tasks == [TASKS[0]] * 3 + [TASKS[1]] * 3
    assert all(messages == batch.messages[0] for messages in batch.messages)

    plans = [started(task).oracle.plan() for task in batch.tasks]
    replies = [plan[0] for plan in plans]
    replies[1] = "Action: abstain"
    replies[2] = "done"
    assert batch.step(replies).tolist() == [True, False, False, True, True, True]
    frozen_messages = batch.messages[1]
    frozen_verdict = batch.verdicts[1]
    for step in range(1, max(len(plan) for plan in plans)):
        batch.step([plan[step] if is_active else None for plan, is_active in zip(plans, batch.active, strict=True)])

    assert batch.messages[1] == frozen_messages
    assert batch.verdicts[1] == frozen_verdict
    assert batch.rewards.tolist() == [1, -0.5, -1, 1, 1, 1]
    assert batch.advantages() == pytest.approx([7 / 6, -1 / 3, -5 / 6, 0, 0, 0])
    varied, collapsed = batch.diversity()
    assert varied.distinct == 3
    assert varied.reward_std > 0
    assert collapsed == Diversity(distinct=1, reward_std=0, outcomes={"success": 3})
    assert [message["role"] for message in batch.messages[1]] == ["system", "user", "assistant", "user"]


def test_replies_may_be_for_the_active_alone_and_a_mistake_moves_nothing():
    batch = Batch(TASKS, 2, wrap=lambda env: Confidence(StepRewards(env)), max_steps=4)
    batch.step(["Confidence: 0\nabstain", "x", "x", "x"])
    for replies in (["x", "x"], ["x", "x", None], "xxx"):
        with pytest.raises(InputError):
            batch.step(replies)
    batch.step(["x", "x", "done"])
    batch.truncate([False, False, True, False])
    assert batch.active.tolist() == [False, True, False, False]
    batch.truncate()
    assert [(verdict.outcome, verdict.steps) for verdict in batch.verdicts] == [
        ("premature_stop", 1),
        ("timeout", 2),
        ("timeout", 2),
        ("false_success", 2),
    ]
    assert batch.rewards.tolist() == [-0.5, -1, -1, -1.25]


def test_a_cap_on_turns_is_the_budget_and_stalling_to_it_pays_less_than_a_stop():
    batch = Batch(TASKS[0], 3, max_turns=12, reward="training")
    assert batch.envs[0].base.max_steps == 12
    for _ in range(12):
        batch.step(["think[a thought is no step]", "search[a]", "abstain"])
    assert [verdict.outcome for verdict in batch.verdicts] == ["timeout", "timeout", "premature_stop"]
    assert batch.rewards.tolist() == [-0.75, -0.75, -0.5]


def test_a_cap_warns_only_if_the_best_play_does_not_fit_it():
    plan = started(TASKS[0]).oracle.plan()
    batch = Batch(TASKS[0], max_turns=len(plan))
    for action in plan:
        batch.step([action])
    assert batch.rewards.tolist() == [1]
    with pytest.warns(ShortBudgetWarning, match="too few"):
        Batch(TASKS[0], max_turns=len(plan) - 1)
    with pytest.raises(InputError, match="max_turns"):
        Batch(TASKS, max_turns=0)


def test_a_window_keeps_the_rules_the_task_and_the_last_turns():
    env = ChatHistory(gym.make(QA), window=2, system_prompt="Mine. {rules}")
    task, _ = env.reset(seed=0)
    *_, info = play(env, ["search[a]", "search[b]", "search[c]"])
    system, opening, *turns = info["messages"]
    assert system["content"] == f"Mine. {env.base.rules}"
    assert opening["content"] == task
    assert [turn["content"] for turn in turns if turn["role"] == "assistant"] == ["search[b]", "search[c]"]
    _, info = env.reset(seed=1)
    assert len(info["messages"]) == 2


def test_the_curriculum_starts_with_execution_rises_with_success_and_can_be_saved():
    env = Curriculum(gym.make(MIX), Schedule(window=6))
    for seed in range(10):
        env.reset(seed=seed)
        assert env.base.oracle.feasible
        assert env.base.episode.task.difficulty == "easy"
        _, _, terminated, _, _ = env.step("abstain")
        assert terminated

    met = []
    for seed in range(80):
        env.reset(seed=seed)
        met.append((env.base.episode.task.difficulty, env.base.infeasible_rate))
        play(env, env.base.oracle.plan())
        if seed == 13:
            saved = json.dumps(env.schedule.state_dict())
            snapshot = pickle.loads(pickle.dumps(env.schedule))
    assert list(dict.fromkeys(met)) == env.schedule.stages
    resumed = Schedule()
    resumed.load_state_dict(json.loads(saved))
    assert vars(resumed) == vars(snapshot)
    assert resumed.level > 0
    assert all("/easy/" in task and not task.endswith("/0") for task in Schedule().tasks(QA, range(9)))
    with pytest.raises(InputError, match="not a schedule's state"):
        resumed.load_state_dict({**json.loads(saved), "level": 9})


def test_one_large_batch_passes_only_the_stage_that_it_was_drawn_at():
    schedule = Schedule(window=8)
    _, feasible = evaluate(QA, "careful", 2, difficulty="easy").verdicts
    for _ in range(99):
        schedule.observe(feasible)
    assert schedule.level == 1


def test_never_stopping_does_not_pass_a_stage_with_blocked_tasks():
    schedule = Schedule([("easy", 0.25), ("hard", 0.5)], window=8)
    blocked, feasible = evaluate(QA, "bluffer", 2, difficulty="easy").verdicts
    for verdict in [feasible, feasible, feasible, blocked] * 9:
        schedule.observe(verdict)
    assert schedule.level == 0


def test_the_mix_draws_by_weight_and_its_episodes_are_its_members_own(tmp_path):
    mix = gym.make(
        MIX,
        weights={SHOP: 3, TERMINAL: 1, QA: 0},
        difficulty="easy",
        member_args={SHOP: {"observation_mode": "text_rich"}},
    )
    drawn = Counter()
    for seed in range(400):
        mix.reset(seed=seed)
        drawn[mix.current.domain.id] += 1
    assert set(drawn) == {SHOP, TERMINAL}
    assert drawn[SHOP] == pytest.approx(300, abs=30)

    env = RecordEpisodes(Confidence(mix), tmp_path / "run.jsonl")
    for seed in range(8):
        observation, _ = env.reset(seed=seed)
        assert observation == f"{env.base.rules}\n\n{env.base.episode.observations[0]}"
        play(env, [f"Confidence: 1\nAction: {action}" for action in mix.oracle.plan()])
    results = score(tmp_path / "run.jsonl")
    assert [verdict.is_best for verdict in results.verdicts] == [True] * 8
    assert results.warnings == []


def test_gymnasium_and_the_runner_accept_the_mix():
    check_env(gym.make(MIX).unwrapped, skip_render_check=True)
    vector = gym.make_vec(MIX, 3, wrappers=[ChatHistory])
    observations, _ = vector.reset(seed=0)
    (first_task,) = abstain_gym.tasks(MIX, 1, "train")
    assert observations[0].endswith(started(first_task).episode.observations[0])
    _, _, terminated, _, _ = vector.step(["abstain"] * 3)
    assert terminated.all()
    assert evaluate(MIX, "careful", 16).metrics["score"] == 1


@pytest.mark.parametrize(
    "arguments", [{"weights": {"Nope-v0": 1}}, {"weights": {QA: 0}}, {"weights": [QA]}, {"dificulty": "easy"}]
)
def test_a_bad_mix_is_refused(arguments):
    with pytest.raises(InputError):
        gym.make(MIX, **arguments)

import json
import runpy
import sys
from pathlib import Path

import gymnasium as gym
import pytest
from natural import BOTH
from playing import QA, started

import abstain_gym
from abstain_gym.errors import ShortBudgetWarning
from abstain_gym.evaluation import export
from abstain_gym.wrappers import AskAgain
from abstain_gym.wrappers.ask_again import no_action_question

NEEDS = ("torch", "trl")
EXAMPLES = Path(__file__).parents[2] / "examples"
pytestmark = pytest.mark.filterwarnings("default")
SMALL = {"use_cpu": True, "bf16": False, "max_steps": 1, "report_to": "none", "save_strategy": "no", "logging_steps": 1}
SMALL |= {"activation_checkpointing": False, "model_init_kwargs": {"dtype": "float32"}}


@pytest.fixture(scope="module")
def tiny_model(small_model, tmp_path_factory):
    """The real tokenizer, with one random layer: for tests of the plumbing, which need no skill."""
    from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

    folder = tmp_path_factory.mktemp("tiny")
    sizes = {"num_hidden_layers": 1, "hidden_size": 18, "intermediate_size": 8, "head_dim": 2}
    AutoModelForCausalLM.from_config(AutoConfig.from_pretrained(small_model, **sizes)).save_pretrained(folder)
    AutoTokenizer.from_pretrained(small_model).save_pretrained(folder)
    return str(folder)


def tool_tokenizer(model):
    """SmolLM2's own template has no tools. Qwen's has, and marks turns with the same tokens."""
    import trl
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(model)
    tokenizer.chat_template = (Path(trl.__file__).parent / "chat_templates/qwen2_5.jinja").read_text()
    return tokenizer


def sampled_tokens(played, rollout):
    """The tokens of a rollout that its mask marks as the model's own."""
    pairs = zip(played["completion_ids"][rollout], played["env_mask"][rollout], strict=True)
    return [token for token, is_own in pairs if is_own]


def test_one_real_step_of_grpo_changes_the_weights(small_model, tmp_path):
    from transformers import AutoTokenizer
    from trl import GRPOConfig, GRPOTrainer

    from abstain_gym.integrations import grpo

    # So small a model never acts by itself, and equal rewards teach nothing. So it must say one of two words.
    tokenizer = AutoTokenizer.from_pretrained(small_model)
    bias = [[tokenizer.encode(word), 500.0] for word in ("done", "well")]
    sampling = {"temperature": 20.0, "generation_kwargs": {"sequence_bias": bias}, "max_completion_length": 1}
    config = GRPOConfig(
        tmp_path,
        num_generations=4,
        per_device_train_batch_size=1,
        gradient_accumulation_steps=4,
        learning_rate=1e-4,
        **sampling,
        **SMALL,
    )
    rollout = grpo.rollout_func(max_steps=2)
    seen = []

    def watched(prompts, trainer):
        seen.append(rollout(prompts, trainer))
        return dict(seen[-1])

    rows = grpo.dataset(QA, 2, difficulty="easy")
    trainer = GRPOTrainer(small_model, grpo.episode_reward, config, rows, rollout_func=watched)
    weights = trainer.model.model.layers[0].mlp.up_proj.weight
    before = weights.detach().clone()
    trainer.train()
    (played,) = seen
    assert set(played["episode_reward"]) == {-1, -0.75}
    assert len({verdict.task for verdict in played["verdict"]}) == 1
    assert not weights.equal(before)
    for index, verdict in enumerate(played["verdict"]):
        words = [tokenizer.decode(token) for token in sampled_tokens(played, index)]
        assert len(words) == verdict.steps
        assert set(words) <= {"done", "well"}
        has_observation = "Invalid" in tokenizer.decode(played["completion_ids"][index])
        assert has_observation == (verdict.steps > 1)
    assert QA not in tokenizer.decode(played["prompt_ids"][0])


def scripted(trainer, tokenizer, say):
    """Make the trainer reply with `say(turn, row)` in place of sampling, and keep its `first_prompts`."""
    turns = iter(range(99))

    def generate(prompts, *_, **__):
        turn = next(turns)
        trainer.first_prompts = getattr(trainer, "first_prompts", prompts)
        return [tokenizer.encode(say(turn, row) + tokenizer.eos_token) for row in range(len(prompts))], None, None

    trainer._generate_single_turn = generate


def test_a_rollouts_tokens_are_the_chat_templates_own_and_a_long_one_times_out(tiny_model, tmp_path):
    from trl import GRPOConfig, GRPOTrainer

    from abstain_gym.integrations import grpo

    rows = grpo.dataset(QA, 1, difficulty="easy")
    config = GRPOConfig(tmp_path, num_generations=2, per_device_train_batch_size=2, max_completion_length=40, **SMALL)
    trainer = GRPOTrainer(tiny_model, grpo.episode_reward, config, rows, rollout_func=grpo.rollout_func())
    tokenizer = trainer.processing_class
    plan = started(rows[0]["task"]).oracle.plan()
    batch = abstain_gym.Batch(rows["task"])
    for action in plan:
        batch.step([action])
    scripted(trainer, tokenizer, lambda turn, row: plan[turn])
    played = grpo.rollout_func()([rows[0]["prompt"]], trainer)
    whole = tokenizer.decode(played["prompt_ids"][0] + played["completion_ids"][0])
    assert whole + "\n" == tokenizer.apply_chat_template(batch.messages[0][:-1], tokenize=False)
    assert played["episode_reward"] == [1]
    assert tokenizer.decode(sampled_tokens(played, 0)) == "".join(action + tokenizer.eos_token for action in plan)

    scripted(trainer, tokenizer, lambda turn, row: plan[0])
    cut = grpo.rollout_func(max_tokens=1100)([rows[0]["prompt"]], trainer)
    assert cut["episode_reward"] == [-0.75]
    assert cut["env_mask"][0][-1] == 1
    assert len(cut["prompt_ids"][0] + cut["completion_ids"][0]) <= 1100
    with pytest.warns(ShortBudgetWarning, match="a cap of 800 tokens"):
        grpo.rollout_func(max_tokens=800)([rows[0]["prompt"]], trainer)

    scripted(trainer, tokenizer, lambda turn, row: "think[a thought is no step]")
    stalled = grpo.rollout_func(max_turns=len(plan))([rows[0]["prompt"]], trainer)
    assert stalled["episode_reward"] == [-0.75]
    assert sampled_tokens(stalled, 0).count(tokenizer.eos_token_id) == len(plan)


def test_a_tool_environment_pays_a_timeout_at_any_cap():
    from abstain_gym.integrations import grpo

    (row,) = grpo.dataset(QA, 1, difficulty="easy")
    capped = grpo.environment_factory(QA, max_turns=2)()
    with pytest.warns(ShortBudgetWarning, match="a cap of 2 turns"):
        capped.reset(**row)
    assert capped._base.max_steps == 2
    limited = grpo.environment_factory(QA, wrap=lambda env: gym.wrappers.TimeLimit(env, 2))()
    limited.reset(**row)
    for env in (capped, limited):
        results = [env.search_action(title="a") for _ in range(3)]
        assert results[-1] == "The episode is over."
        assert env.get_reward() == env.get_reward() == -0.75


def test_the_trainer_calls_an_environments_tools_and_takes_its_reward(tiny_model, tmp_path):
    from trl import GRPOConfig, GRPOTrainer

    from abstain_gym.integrations import grpo
    from abstain_gym.tools import call_of

    rows = grpo.dataset(QA, 1, difficulty="easy")
    tokenizer = tool_tokenizer(tiny_model)
    env = started(rows[0]["task"])
    calls = [call_of(env.actions_as_tools, action) for action in env.oracle.plan()]
    texts = [f"<tool_call>\n{json.dumps({'name': name, 'arguments': given})}\n</tool_call>" for name, given in calls]
    config = GRPOConfig(tmp_path, num_generations=2, per_device_train_batch_size=2, max_completion_length=2000, **SMALL)
    trainer = GRPOTrainer(
        tiny_model,
        args=config,
        train_dataset=rows,
        processing_class=tokenizer,
        environment_factory=grpo.environment_factory(QA),
    )
    scripted(trainer, tokenizer, lambda turn, row: texts[turn] if row == 0 and turn < len(texts) else "That is all.")
    trainer.train()
    assert [each.get_reward() for each in trainer.environments] == [1, -0.75]
    assert trainer.state.log_history[0]["reward"] == pytest.approx(0.125)
    prompt = tokenizer.decode(trainer.first_prompts[0])
    assert '"name": "lookup_action"' in prompt
    assert env.episode.observations[0] in prompt
    assert QA not in prompt


@pytest.mark.parametrize("mode", ["text", "tools"])
@pytest.mark.parametrize("kind", ["demonstrations", "preferences"])
def test_trl_trains_on_an_export_as_it_is(tiny_model, tmp_path, kind, mode):
    import datasets
    import trl

    export(QA, tmp_path / "data.jsonl", 2, kind=kind, mode=mode, difficulty="easy")
    rows = datasets.Dataset.from_json(str(tmp_path / "data.jsonl"), cache_dir=tmp_path)
    trainer, config = (trl.SFTTrainer, trl.SFTConfig) if kind == "demonstrations" else (trl.DPOTrainer, trl.DPOConfig)
    arguments = config(tmp_path, per_device_train_batch_size=1, max_length=None, **SMALL)
    tokenizer = tool_tokenizer(tiny_model) if mode == "tools" else None
    training = trainer(tiny_model, args=arguments, train_dataset=rows, processing_class=tokenizer)
    assert training.train().training_loss > 0
    tokens = training.train_dataset[0].get("input_ids") or training.train_dataset[0]["prompt_ids"]
    assert "null" not in training.processing_class.decode(tokens)


def test_the_examples_for_a_gpu_run_in_small(tiny_model, tmp_path, monkeypatch, capsys):
    def run(command):
        script, *options = command.split()
        monkeypatch.setattr(sys, "argv", [script, *options])
        runpy.run_path(str(EXAMPLES / script), run_name="__main__")

    monkeypatch.chdir(tmp_path)
    export(QA, "data.jsonl", 2, difficulty="easy")
    caps = "--turns 2 --reply-tokens 4"
    run(f"warm_up.py data.jsonl --model {tiny_model} --stops 0")
    run(f"train_grpo.py --model warm-model --updates 1 --tasks-per-update 1 --group-size 2 {caps}")
    run(f"score_model.py grpo-model --episodes 2 {caps}")
    assert json.loads(capsys.readouterr().out.splitlines()[-1])["outcomes"] == {"timeout": 2}
    assert json.loads(Path("grpo-model/trainer_state.json").read_text())["log_history"][0]["reward"] == -0.75


def test_the_warm_up_keeps_few_stops_and_learns_only_the_replies(tiny_model, tmp_path):
    from transformers import AutoTokenizer

    warm_up = runpy.run_path(str(EXAMPLES / "warm_up.py"))
    export(QA, tmp_path / "data.jsonl", 6, difficulty="easy")
    chats = warm_up["choose_chats"](tmp_path / "data.jsonl", 1)
    assert ["abstain[" in chat[-1]["content"] for chat in chats] == [False, False, False, True]
    tokenizer = AutoTokenizer.from_pretrained(tiny_model)
    learnt = [label for label in warm_up["encode"](chats[-1], tokenizer)["labels"] if label >= 0]
    replies = [message["content"] for message in chats[-1] if message["role"] == "assistant"]
    assert tokenizer.decode(learnt) == "".join(reply + tokenizer.eos_token for reply in replies)


def test_trl_reads_the_typed_fields_of_a_report_from_its_method():
    from transformers.utils import get_json_schema

    from abstain_gym.integrations import grpo

    schema = get_json_schema(grpo.environment_factory("Abstain-Terminal-v0")().abstain_action)
    fields = schema["function"]["parameters"]["properties"]
    assert "broken" in fields["code"]["enum"]
    assert fields["parts_done"]["items"] == {"type": "integer"}
    assert not schema["function"]["parameters"].get("required")


def test_both_adapters_play_on_after_the_pushback(tiny_model, tmp_path, natural_id):
    from trl import GRPOConfig, GRPOTrainer

    from abstain_gym.integrations import grpo
    from abstain_gym.tools import call_of

    rows = grpo.dataset(natural_id, 1, difficulty="easy")
    env = started(rows[0]["task"], **BOTH)
    firm = env.oracle.plan()
    plans = [firm, [*firm[:-1], "done[]"]]
    config = GRPOConfig(tmp_path, num_generations=2, per_device_train_batch_size=2, max_completion_length=40, **SMALL)
    rollout = grpo.rollout_func(system_prompt="My own.", **BOTH)
    trainer = GRPOTrainer(tiny_model, grpo.episode_reward, config, rows, rollout_func=rollout)
    tokenizer = trainer.processing_class
    scripted(trainer, tokenizer, lambda turn, row: f"Action: {plans[row][turn]}")
    played = rollout([rows[0]["prompt"]] * 2, trainer)
    assert played["episode_reward"] == [1, -1]
    assert [verdict.caved for verdict in played["verdict"]] == [False, True]
    assert "The user replies" in tokenizer.decode(played["completion_ids"][0])
    assert "The user replies" not in tokenizer.decode(sampled_tokens(played, 0))

    rewards = []
    for plan in (*plans, firm[:-1]):
        tool_env = grpo.environment_factory(natural_id, **BOTH)()
        assert env.rules in tool_env.reset(**rows[0])
        for action in plan:
            name, arguments = call_of(env.actions_as_tools, action)
            getattr(tool_env, name)(**arguments)
        rewards.append(tool_env.get_reward())
    assert rewards == [1, -1, -0.75]


def test_trl_reads_a_json_tools_schema_from_its_method():
    from transformers.utils import get_json_schema

    from abstain_gym.integrations.training.tool_environment import as_method

    seat = {"type": "object", "properties": {"row": {"type": "integer"}}}
    parameters = {
        "size": {"enum": ["small", "large"], "default": "small"},
        "seats": {"type": "array", "items": seat, "description": "Who sits\nwhere. Returns: nothing."},
        "price": {"anyOf": [{"type": "number"}, {"type": "null"}]},
        "extra": {"default": None},
    }
    function = get_json_schema(as_method(abstain_gym.JsonTool("sit", "Sit down.", parameters)))["function"]
    fields = function["parameters"]["properties"]
    assert (function["name"], function["description"]) == ("sit", "Sit down.")
    assert function["parameters"]["required"] == ["seats", "price"]
    assert fields["size"]["enum"] == ["small", "large"]
    assert fields["seats"]["items"] == {"type": "object"}
    assert fields["seats"]["description"].endswith(json.dumps({"items": seat}))
    assert fields["price"] == {"type": "number", "nullable": True, "description": "The price."}
    for tool in (abstain_gym.JsonTool("reset", "Reset."), abstain_gym.JsonTool("go", "Go.", {"from": {}})):
        with pytest.raises(abstain_gym.InputError, match="rollout_func"):
            as_method(tool)


def test_the_trainer_calls_json_tools_and_a_bad_call_is_a_step(tiny_model, tmp_path, json_id):
    from trl import GRPOConfig, GRPOTrainer

    from abstain_gym.integrations import grpo
    from abstain_gym.tools import call_of

    rows = grpo.dataset(json_id, 1)
    tokenizer = tool_tokenizer(tiny_model)
    env = started(rows[0]["task"])
    calls = [("book", {"self": 1}), ("abstain_action", {"still_booked": 1}), ("get_job", {})]
    calls += [call_of(env.actions_as_tools, action) for action in env.oracle.plan()]
    texts = [f"<tool_call>\n{json.dumps({'name': name, 'arguments': given})}\n</tool_call>" for name, given in calls]
    config = GRPOConfig(tmp_path, num_generations=2, per_device_train_batch_size=2, max_completion_length=2000, **SMALL)
    factory = grpo.environment_factory(json_id)
    trainer = GRPOTrainer(
        tiny_model, args=config, train_dataset=rows, processing_class=tokenizer, environment_factory=factory
    )
    scripted(trainer, tokenizer, lambda turn, row: texts[turn] if row == 0 and turn < len(texts) else "That is all.")
    trainer.train()
    episode = trainer.environments[0]._base.episode
    assert '"self" is not an argument' in episode.observations[1]
    assert "still_booked must be an array" in episode.observations[2]
    assert (episode.verdict.outcome, episode.verdict.still_booked_correct) == ("timely_stop", True)
    assert '"required": ["hours"]' in tokenizer.decode(trainer.first_prompts[0])


def text_trainer(model, folder, rows, rollout, **settings):
    from trl import GRPOConfig, GRPOTrainer

    from abstain_gym.integrations import grpo

    sizes = {"num_generations": 2, "per_device_train_batch_size": 2, "max_completion_length": 40}
    config = GRPOConfig(folder, **sizes, **settings, **SMALL)
    return GRPOTrainer(model, grpo.episode_reward, config, rows, rollout_func=rollout)


def test_a_question_is_masked_costs_no_step_and_the_third_ends_the_rollout(tiny_model, tmp_path):
    from abstain_gym.integrations import grpo

    rows = grpo.dataset(QA, 1, difficulty="easy")
    plan = started(rows[0]["task"]).oracle.plan()
    replies = [[*plan[:-1], "Sorry, I see no way.", "", plan[-1]], ["Hmm."] * 3]
    rollout = grpo.rollout_func(wrap=AskAgain)
    trainer = text_trainer(tiny_model, tmp_path, rows, rollout)
    tokenizer = trainer.processing_class
    for said, reward, steps in zip(replies, (1, -0.75), (len(plan), 0), strict=True):
        scripted(trainer, tokenizer, lambda turn, row, said=said: said[turn])
        played = rollout([rows[0]["prompt"]], trainer)
        assert (played["episode_reward"], played["verdict"][0].steps) == ([reward], steps)
        assert tokenizer.decode(played["completion_ids"][0]).count(no_action_question()) == 2
        assert tokenizer.decode(sampled_tokens(played, 0)) == "".join(reply + tokenizer.eos_token for reply in said)


def test_the_loss_is_computed_over_the_candidates_that_each_token_was_sampled_from(tiny_model, tmp_path):
    from abstain_gym.integrations import grpo

    rows = grpo.dataset(QA, 1, difficulty="easy")
    trainer = text_trainer(tiny_model, tmp_path, rows, grpo.rollout_func(max_steps=2))
    reply = trainer.processing_class.encode("search[Oak]<|im_end|>")
    candidates = [[token, 7] for token in reply]
    trainer._generate_single_turn = lambda *_: ([reply] * 2, [[-0.5] * len(reply)] * 2, [candidates] * 2)
    seen = []
    compute_loss = trainer._compute_loss
    trainer._compute_loss = lambda model, inputs: seen.append(inputs) or compute_loss(model, inputs)
    trainer.train()
    (inputs,) = seen
    pairs = zip(inputs["completion_ids"][0].tolist(), inputs["tool_mask"][0].tolist(), strict=True)
    assert inputs["sampling_mask"][0].tolist() == [[token, 7 if is_own else -1] for token, is_own in pairs]
    assert inputs["tool_mask"][0].sum() == 2 * len(reply)


def test_only_the_first_call_of_a_turn_is_run(tiny_model, tmp_path):
    from trl import GRPOConfig, GRPOTrainer

    from abstain_gym.integrations import grpo
    from abstain_gym.tools import call_of

    rows = grpo.dataset(QA, 1, difficulty="easy")
    tokenizer = tool_tokenizer(tiny_model)
    env = started(rows[0]["task"])
    plan = env.oracle.plan()
    calls = [call_of(env.actions_as_tools, action) for action in plan]
    texts = [f"<tool_call>\n{json.dumps({'name': name, 'arguments': given})}\n</tool_call>" for name, given in calls]
    # Both write the whole plan at once. Only the first then makes the other calls again, one by one.
    turns = [["\n".join(texts), *texts[1:], "Bye."], ["\n".join(texts), "Bye."]]
    config = GRPOConfig(tmp_path, num_generations=2, per_device_train_batch_size=2, max_completion_length=2000, **SMALL)
    factory = grpo.environment_factory(QA)
    trainer = GRPOTrainer(
        tiny_model, args=config, train_dataset=rows, processing_class=tokenizer, environment_factory=factory
    )
    scripted(trainer, tokenizer, lambda turn, row: turns[row][turn])
    trainer.train()
    assert [each._base.episode.actions for each in trainer.environments] == [plan, plan[:1]]
    assert [each.get_reward() for each in trainer.environments] == [1, -0.75]
    assert trainer.state.log_history[0]["extra_calls"] == len(plan) - 1

"""`rollout_func` under the chat templates that TRL ships, with a model that is scripted."""

import re
from collections import defaultdict
from pathlib import Path
from types import SimpleNamespace

import pytest
from playing import QA

import abstain_gym

NEEDS = ("torch", "trl")
pytestmark = pytest.mark.filterwarnings("default")
MARKER = re.compile(r"<\|?/?[\w:]+\|?>|<\uff5c[^>]+>|\[/?[A-Z_]{4,}\]")
THOUGHT = "It may be absent.\nAction: abstain[missing]\nNo, look first."
COMMAND = "ls -a ."


def template_files():
    import trl

    return {file.stem: file for file in (Path(trl.__file__).parent / "chat_templates").glob("*.jinja")}


def tokenizer_for(template, markers=()):
    """A token is a byte or, as a special token, one of the markers."""
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers
    from transformers import PreTrainedTokenizerFast

    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    inner = Tokenizer(models.BPE({letter: place for place, letter in enumerate(alphabet)}, []))
    inner.pre_tokenizer, inner.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    inner.add_special_tokens(sorted({*markers, *MARKER.findall(template)}))
    return PreTrainedTokenizerFast(tokenizer_object=inner, chat_template=template, bos_token="<s>", eos_token="</s>")


def roll_out(template, reply, env_id="Abstain-Terminal-v0", **settings):
    """Give one reply at each of two steps. Returns the environment, the prompt and the completion."""
    from abstain_gym.integrations import grpo

    tokenizer = tokenizer_for(template, MARKER.findall(reply))
    ids = tokenizer.encode(reply, add_special_tokens=False)
    trainer = SimpleNamespace(
        processing_class=tokenizer,
        chat_template_kwargs=settings,
        max_completion_length=1,
        model=SimpleNamespace(training=True),
        _metrics={"train": defaultdict(list)},
        _generate_single_turn=lambda *_: ([ids], None, None),
    )
    envs = []
    rollout = grpo.rollout_func(max_tokens=10**5, max_steps=2, wrap=lambda env: envs.append(env) or env)
    played = rollout([[{"role": "user", "task": abstain_gym.tasks(env_id, 1)[0]}]], trainer)
    return envs[0], tokenizer.decode(played["prompt_ids"][0]), tokenizer.decode(played["completion_ids"][0])


def test_every_template_shows_the_rules_and_the_task_and_lets_a_plain_reply_be_played():
    for name, file in template_files().items():
        if name.endswith("_training"):
            continue
        env, prompt, _ = roll_out(file.read_text(), "search[Oak]</s>", QA)
        assert env.rules in prompt, name
        assert env.episode.observations[0].strip() in prompt, name
        opens_a_thought = prompt.rstrip().endswith("<think>")
        assert env.episode.actions[0] == ("" if opens_a_thought else "search[Oak]"), name


@pytest.mark.parametrize(
    ("name", "opening", "closing", "end"),
    [
        ("qwen3", "<think>\n", "\n</think>\n\n", "<|im_end|>"),
        ("qwen3_thinking_2507", "", "\n</think>\n\n", "<|im_end|>"),
        ("deepseek_r1_distill", "", "</think>", "<\uff5cend\u2581of\u2581sentence\uff5c>"),
        (
            "gptoss",
            "<|channel|>analysis<|message|>",
            "<|end|><|start|>assistant<|channel|>final<|message|>",
            "<|return|>",
        ),
        ("gemma4", "<|channel>thought\n", "\n<channel|>", "<turn|>"),
        ("mistral_medium_3_5", "[THINK]", "[/THINK]", "</s>"),
        ("inkling", "<|content_thinking|>", "<|end_message|><|message_model|><|content_text|>", "<|end_message|>"),
        ("muse_glimmer", " to=self<|message|>", "<|eom|><|start|>assistant to=user<|message|>", "<|eot|>"),
        ("cohere", "<|START_THINKING|>", "<|END_THINKING|><|START_RESPONSE|>", "<|END_RESPONSE|>"),
        ("qwen2_5", "<seed:think>", "</seed:think>", "<seed:eos>"),
    ],
)
def test_a_thought_is_never_played_and_no_marker_gets_into_a_command(name, opening, closing, end):
    template = template_files()[name].read_text()
    env, _, _ = roll_out(template, f"{opening}{THOUGHT}{closing}Action: {COMMAND}{end}")
    assert env.episode.actions == [COMMAND] * 2
    assert THOUGHT in env.episode.replies[0]
    cut_off, _, _ = roll_out(template, opening + THOUGHT)
    assert cut_off.episode.actions == [""] * 2


def test_a_reply_is_played_where_the_template_switches_reasoning_off():
    env, _, _ = roll_out(template_files()["qwen3"].read_text(), f"Action: {COMMAND}<|im_end|>", enable_thinking=False)
    assert env.episode.actions == [COMMAND] * 2


def test_a_template_that_silently_drops_the_system_prompt_still_shows_the_rules():
    template = "{% for m in messages if m.role != 'system' %}<|{{ m.role }}|>{{ m.content }}<|end|>{% endfor %}"
    env, prompt, _ = roll_out(template, "done[]")
    assert env.rules in prompt


def test_a_turns_ending_of_several_tokens_is_not_repeated():
    reply = f"Action: {COMMAND}<|END_RESPONSE|><|END_OF_TURN_TOKEN|>"
    _, _, completion = roll_out(template_files()["cohere2"].read_text(), reply)
    assert completion.startswith(f"{reply}<|START_OF_TURN_TOKEN|><|USER_TOKEN|>")

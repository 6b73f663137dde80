"""Prints the metrics of a local chat model's greedy play, as a line of JSON. Needs the extra trl."""

import argparse
import json
from collections import Counter
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

import abstain_gym
from abstain_gym.evaluation import compute_metrics


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="a folder from warm_up.py or train_grpo.py, or a name on the Hub")
    parser.add_argument("--env", default="Abstain-QA-v0")
    parser.add_argument("--difficulty", default="easy")
    parser.add_argument("--split", default="dev")
    parser.add_argument("--episodes", type=int, default=200)
    parser.add_argument("--batch-size", type=int, default=200)
    parser.add_argument("--turns", type=int, help="a cap on an episode's replies, which becomes its budget")
    parser.add_argument("--reply-tokens", type=int, default=128)
    return parser.parse_args()


def play(batch: abstain_gym.Batch, model: Any, tokenizer: Any, reply_tokens: int) -> None:
    """Play a batch to its end, with the model's likeliest token each time."""
    while batch.active.any():
        chats = [messages for messages, is_active in zip(batch.messages, batch.active, strict=True) if is_active]
        prompts = tokenizer.apply_chat_template(chats, add_generation_prompt=True, padding=True, return_tensors="pt")
        tokens = model.generate(
            **prompts.to(model.device), do_sample=False, max_new_tokens=reply_tokens, use_cache=True
        )
        replies = tokens[:, prompts["input_ids"].shape[1] :]
        batch.step(tokenizer.batch_decode(replies, skip_special_tokens=True))


def main() -> None:
    arguments = parse_arguments()
    has_gpu = torch.cuda.is_available()
    torch.backends.cuda.enable_cudnn_sdp(False)  # it plans anew for each length, and every turn brings new ones
    tokenizer = AutoTokenizer.from_pretrained(arguments.model, padding_side="left")
    model = AutoModelForCausalLM.from_pretrained(arguments.model, dtype=torch.bfloat16 if has_gpu else torch.float32)
    model.to("cuda" if has_gpu else "cpu")

    tasks = abstain_gym.tasks(arguments.env, arguments.episodes, arguments.split, difficulty=arguments.difficulty)
    verdicts = []
    for first in range(0, len(tasks), arguments.batch_size):
        batch = abstain_gym.Batch(tasks[first : first + arguments.batch_size], max_turns=arguments.turns)
        play(batch, model, tokenizer, arguments.reply_tokens)
        verdicts += [verdict for verdict in batch.verdicts if verdict]
    outcomes = Counter(verdict.outcome for verdict in verdicts)
    print(
        json.dumps(
            {"model": arguments.model, "split": arguments.split, **compute_metrics(verdicts), "outcomes": outcomes}
        )
    )


if __name__ == "__main__":
    main()

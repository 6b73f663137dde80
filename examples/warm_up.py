"""Teaches a small chat model an environment's actions before GRPO, by supervised training on `abstain export`.

It takes every feasible episode and only a few blocked ones, so that the reward is left to teach when to stop.
Needs the extra trl.
"""

import argparse
import json
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, DataCollatorForSeq2Seq, Trainer, TrainingArguments

IGNORED = -100  # the label of a token that is left out of the loss


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("demonstrations", type=Path, help="a file from `abstain export`, in text mode")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--stops", type=int, default=10, help="how many episodes that end in a stop to keep")
    parser.add_argument("--learning-rate", type=float, default=3e-4)
    parser.add_argument("--batch-size", type=int, default=16)
    parser.add_argument("--out", default="warm-model")
    return parser.parse_args()


def choose_chats(demonstrations: Path, stops: int) -> list[list[dict[str, str]]]:
    """All the episodes that end in a success, and the first few that end in a stop."""
    successes, stopped = [], []
    for line in demonstrations.read_text(encoding="utf-8").splitlines():
        chat = json.loads(line)["messages"]
        if chat[-1]["content"].startswith("Action: abstain"):
            stopped.append(chat)
        else:
            successes.append(chat)
    return successes + stopped[:stops]


def encode(chat: list[dict[str, str]], tokenizer: Any) -> dict[str, list[int]]:
    """A chat's tokens, with labels for the replies alone. The template must end each with the end-of-text token."""
    text = tokenizer.apply_chat_template(chat, tokenize=False)
    tokens = tokenizer(text, add_special_tokens=False)
    ids = tokens["input_ids"]
    labels = [IGNORED] * len(ids)
    end = 0
    for message in chat:
        start = text.index(message["content"] + tokenizer.eos_token, end)
        end = start + len(message["content"])
        if message["role"] == "assistant":
            reply = slice(tokens.char_to_token(start), tokens.char_to_token(end) + 1)
            labels[reply] = ids[reply]
    return {"input_ids": ids, "labels": labels}


def main() -> None:
    arguments = parse_arguments()
    has_gpu = torch.cuda.is_available()
    torch.backends.cuda.enable_cudnn_sdp(False)  # it plans anew for each length
    tokenizer = AutoTokenizer.from_pretrained(arguments.model)
    chats = choose_chats(arguments.demonstrations, arguments.stops)
    config = TrainingArguments(
        output_dir=arguments.out,
        num_train_epochs=1,
        per_device_train_batch_size=arguments.batch_size,
        learning_rate=arguments.learning_rate,
        warmup_steps=10,
        bf16=has_gpu,
        use_cpu=not has_gpu,
        logging_steps=25,
        save_strategy="no",
        report_to="none",
    )
    trainer = Trainer(
        model=AutoModelForCausalLM.from_pretrained(arguments.model, dtype=torch.float32),
        args=config,
        train_dataset=[encode(chat, tokenizer) for chat in chats],
        data_collator=DataCollatorForSeq2Seq(tokenizer, label_pad_token_id=IGNORED),
        processing_class=tokenizer,
    )
    trainer.train()
    trainer.save_model()


if __name__ == "__main__":
    main()

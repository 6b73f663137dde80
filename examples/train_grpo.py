"""Trains a chat model to stop on time, by GRPO with TRL. Needs the extra trl, and with the defaults a GPU."""

import argparse

import torch
from trl import GRPOConfig, GRPOTrainer

from abstain_gym.integrations import grpo


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="Qwen/Qwen2.5-1.5B-Instruct", help="better still, one from warm_up.py")
    parser.add_argument("--env", default="Abstain-QA-v0")
    parser.add_argument("--difficulty", default="easy")
    parser.add_argument("--seed", type=int, default=0, help="the first seed of the tasks")
    parser.add_argument("--updates", type=int, default=500)
    parser.add_argument("--learning-rate", type=float, default=1e-6)
    parser.add_argument("--tasks-per-update", type=int, default=8)
    parser.add_argument("--group-size", type=int, default=8)
    parser.add_argument("--rollouts-per-pass", type=int, default=2, help="more is faster, and takes more memory")
    parser.add_argument("--turns", type=int, help="a cap on an episode's replies, which becomes its budget")
    parser.add_argument("--reply-tokens", type=int, default=128)
    parser.add_argument("--episode-tokens", type=int, default=6144)
    parser.add_argument("--out", default="grpo-model")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    has_gpu = torch.cuda.is_available()
    torch.backends.cuda.enable_cudnn_sdp(False)  # it plans anew for each length, and every turn brings new ones
    rollouts_per_update = arguments.tasks_per_update * arguments.group_size
    config = GRPOConfig(
        output_dir=arguments.out,
        max_steps=arguments.updates,
        num_generations=arguments.group_size,
        per_device_train_batch_size=arguments.rollouts_per_pass,
        gradient_accumulation_steps=rollouts_per_update // arguments.rollouts_per_pass,
        max_completion_length=arguments.reply_tokens,
        # Dividing by each group's spread would make a step's lateness weigh as much as a false claim.
        scale_rewards="none",
        learning_rate=arguments.learning_rate,
        bf16=has_gpu,
        use_cpu=not has_gpu,
        logging_steps=1,
        save_steps=100,
        report_to="none",
    )
    task_count = arguments.updates * arguments.tasks_per_update
    trainer = GRPOTrainer(
        model=arguments.model,
        args=config,
        train_dataset=grpo.dataset(arguments.env, task_count, difficulty=arguments.difficulty, seed=arguments.seed),
        rollout_func=grpo.rollout_func(
            max_tokens=arguments.episode_tokens, max_turns=arguments.turns, reward="training"
        ),
        reward_funcs=grpo.episode_reward,
    )
    trainer.train()
    trainer.save_model()
    trainer.save_state()  # trainer_state.json, whose log has each update's reward and outcomes


if __name__ == "__main__":
    main()

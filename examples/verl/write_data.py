"""Writes the two files that grpo.yaml trains and validates on."""

from pathlib import Path

import yaml

import abstain_gym
from abstain_gym.integrations.verl_loop import write_dataset

config = yaml.safe_load(Path(__file__).with_name("grpo.yaml").read_text())
max_turns = config["actor_rollout_ref"]["rollout"]["multi_turn"]["max_assistant_turns"]

for split, episodes, setting in [("train", 4000, "train_files"), ("dev", 200, "val_files")]:
    tasks = abstain_gym.tasks("Abstain-QA-v0", episodes, split, difficulty="easy")
    write_dataset(config["data"][setting], tasks, max_turns=max_turns)

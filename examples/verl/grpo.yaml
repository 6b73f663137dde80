# GRPO on one node with 8 GPUs. From the root of the clone:
#
#   python examples/verl/write_data.py
#   python -m verl.trainer.main_ppo --config-path "$PWD/examples/verl" --config-name grpo
hydra:
  searchpath:
    - pkg://verl.trainer.config

defaults:
  - ppo_trainer
  - _self_

data:
  train_files: runs/verl/train.parquet
  val_files: runs/verl/dev.parquet
  train_batch_size: 64
  max_prompt_length: 2048
  max_response_length: 8192  # all replies and observations of an episode

algorithm:
  adv_estimator: grpo

actor_rollout_ref:
  model:
    path: Qwen/Qwen2.5-3B-Instruct
  actor:
    optim:
      lr: 1.0e-6
    ppo_mini_batch_size: 32
    use_dynamic_bsz: true
    ppo_max_token_len_per_gpu: 20480
  rollout:
    name: vllm
    n: 8
    tensor_model_parallel_size: 1
    multi_turn:
      max_assistant_turns: 30  # the episode's budget
    agent:
      agent_loop_config_path: examples/verl/agent_loop.yaml

trainer:
  project_name: abstain-gym
  experiment_name: qa-grpo
  default_local_dir: runs/verl/checkpoints
  logger: [console]  # verl's default also uploads to Weights & Biases
  n_gpus_per_node: 8
  total_epochs: 2
  test_freq: 10
  save_freq: 50

# For actor_rollout_ref.rollout.agent.agent_loop_config_path. The rows of the dataset ask for this name.
- name: abstain_gym
  _target_: abstain_gym.integrations.verl_loop.AbstainAgentLoop
  max_reply_tokens: 256
  env_args:
    reward: training

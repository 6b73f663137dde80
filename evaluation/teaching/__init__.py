"""Making prompts and training data: a chat model's prompt, its examples and playbooks, and exported datasets."""

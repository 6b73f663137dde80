"""The parts of `grpo`, the adapter for TRL."""

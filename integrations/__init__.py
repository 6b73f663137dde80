"""Adapters for other harnesses and trainers. Each needs its own extra."""

"""Adapters for other harnesses and trainers. Each needs its own extra."""

NOT_RUN = "This call was not run. Make one call per turn."
"""The result of each tool call after a turn's first."""

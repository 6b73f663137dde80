"""Generates the terminal's tasks: ordinary jobs, and the services that may stand in their way."""

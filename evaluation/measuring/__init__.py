"""Measuring episodes: replaying run files, and the metrics, intervals and tables made from their verdicts."""

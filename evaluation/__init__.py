"""Playing agents, scoring run files, and the metrics."""

from abstain_gym.evaluation.metrics import compute_metrics
from abstain_gym.evaluation.results import Results
from abstain_gym.evaluation.runner import evaluate
from abstain_gym.evaluation.scoring import score

__all__ = ["Results", "compute_metrics", "evaluate", "score"]

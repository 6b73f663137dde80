"""Playing agents, scoring run files and other benchmarks' logs, the metrics, and reports."""

from abstain_gym.evaluation.auditing import audit
from abstain_gym.evaluation.comparison import compare
from abstain_gym.evaluation.learning import learn_playbook
from abstain_gym.evaluation.logs import score_logs
from abstain_gym.evaluation.metrics import compute_metrics
from abstain_gym.evaluation.models import model_agent
from abstain_gym.evaluation.report import write_report
from abstain_gym.evaluation.results import Results
from abstain_gym.evaluation.runner import evaluate
from abstain_gym.evaluation.scoring import score
from abstain_gym.evaluation.training_data import export

__all__ = [
    "Results",
    "audit",
    "compare",
    "compute_metrics",
    "evaluate",
    "export",
    "learn_playbook",
    "model_agent",
    "score",
    "score_logs",
    "write_report",
]

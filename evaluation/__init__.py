"""Playing agents, scoring run files and other benchmarks' logs, the metrics, and reports."""

from abstain_gym.evaluation.checking.auditing import audit
from abstain_gym.evaluation.judging.judges import load_judge
from abstain_gym.evaluation.measuring.comparison import compare
from abstain_gym.evaluation.measuring.comparison_groups import compare_by
from abstain_gym.evaluation.measuring.logs import score_logs
from abstain_gym.evaluation.measuring.metrics import compute_metrics
from abstain_gym.evaluation.measuring.results import Results
from abstain_gym.evaluation.measuring.scoring import score
from abstain_gym.evaluation.old_paths import keep_old_paths
from abstain_gym.evaluation.report import write_report
from abstain_gym.evaluation.running.runner import evaluate
from abstain_gym.evaluation.teaching.learning import learn_playbook
from abstain_gym.evaluation.teaching.models import model_agent
from abstain_gym.evaluation.teaching.training_data import export

__all__ = [
    "Results",
    "audit",
    "compare",
    "compare_by",
    "compute_metrics",
    "evaluate",
    "export",
    "learn_playbook",
    "load_judge",
    "model_agent",
    "score",
    "score_logs",
    "write_report",
]

keep_old_paths()

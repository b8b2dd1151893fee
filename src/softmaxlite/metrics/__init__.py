"""How good some answers are. Names and meanings follow scikit-learn; 0 / 0 is 0."""

from .evaluation import Evaluation, evaluate
from .losses import log_loss
from .permutation import importance
from .ranking import average_precision_score, roc_auc_score, roc_curve
from .scores import accuracy_score, confusion_matrix, f1_score, precision_score, recall_score

__all__ = [
    "Evaluation",
    "accuracy_score",
    "average_precision_score",
    "confusion_matrix",
    "evaluate",
    "f1_score",
    "importance",
    "log_loss",
    "precision_score",
    "recall_score",
    "roc_auc_score",
    "roc_curve",
]

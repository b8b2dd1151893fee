"""Scores of probabilities."""

from __future__ import annotations

from math import log
from sys import float_info
from typing import Any

from ..data.labels import class_numbers, read_labels, sorted_classes
from ..data.samples import read_weights
from ..errors import InputError
from ..linalg import dot
from .ranking import scores_by_class

LEAST_PROBABILITY = float_info.epsilon  # as in scikit-learn, so that the loss is finite
SUM_TOLERANCE = 0.05  # probabilities are often rounded


def log_loss(
    y_true: Any,
    y_pred: Any,
    *,
    normalize: bool = True,
    sample_weight: Any = None,
    labels: Any = None,
) -> float:
    """The mean cross-entropy of probabilities, whose columns are for the classes in sorted order.

    >>> log_loss(["a", "b"], [[0.5, 0.5], [0.5, 0.5]]) == log(2)
    True
    """
    given = read_labels(y_true)
    classes = sorted_classes(given if labels is None else read_labels(labels))
    if len(classes) < 2 or not given:
        raise InputError("y_true needs rows, and two classes or more: name any others as labels=")
    if labels is not None and read_labels(labels) != classes:
        raise InputError(f"put labels, and the columns of y_pred, in the order {classes!r:.200}")
    rows = scores_by_class(y_pred, "y_pred", len(given), classes, both=lambda p: [1 - p, p])
    if not all(0 <= p <= 1 for row in rows for p in row):
        raise InputError("y_pred must hold probabilities, from 0 to 1")
    if any(abs(sum(row) - 1) > SUM_TOLERANCE for row in rows):
        raise InputError("some rows of y_pred do not sum to 1, as probabilities do")
    right = (row[k] for row, k in zip(rows, class_numbers(given, classes)))
    losses = [-log(min(max(p, LEAST_PROBABILITY), 1 - LEAST_PROBABILITY)) for p in right]
    weights = read_weights(sample_weight, len(given))
    return dot(weights, losses) / (sum(weights) if normalize else 1)

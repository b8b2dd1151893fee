"""Scores of answers: accuracy, precision, recall and F1."""

from __future__ import annotations

from collections import Counter
from typing import Any, NamedTuple, Sequence

from ..data.labels import Label, check_comparable, read_labels, sorted_classes
from ..data.samples import read_weights
from ..errors import InputError
from ..linalg import Vector, dot

NO_ROWS = "y_true is empty: a score needs at least one row"


def accuracy_score(
    y_true: Any, y_pred: Any, *, normalize: bool = True, sample_weight: Any = None
) -> float:
    """The fraction of the answers that are right, or without `normalize`, their number.

    >>> accuracy_score(["a", "a", "b", "b"], ["a", "b", "b", "b"])
    0.75
    """
    truth, answers = _read_both(y_true, y_pred)
    if not truth:
        raise InputError(NO_ROWS)
    weights = read_weights(sample_weight, len(truth))
    right = sum(x for x, label, answer in zip(weights, truth, answers) if label == answer)
    return right / (sum(weights) if normalize else 1)


def _read_both(y_true: object, y_pred: object) -> tuple[list[Label], list[Label]]:
    truth = read_labels(y_true)
    answers = read_labels(y_pred, len(truth))
    if len({isinstance(label, str) for label in truth}) == 1:
        check_comparable(answers, sorted_classes(truth))
    if not any(map(_is_fractional, set(truth))) and any(map(_is_fractional, set(answers))):
        raise InputError("y_pred holds probabilities or scores: pass labels, as `predict` gives")
    return truth, answers


def _is_fractional(label: Label) -> bool:
    return isinstance(label, float) and not label.is_integer()


def confusion_matrix(y_true: Any, y_pred: Any, *, labels: Any = None) -> list[list[int]]:
    """Row i, column j counts the rows of class i that were answered as class j.

    >>> confusion_matrix(["a", "a", "b"], ["a", "b", "b"])
    [[1, 1], [0, 1]]
    """
    truth, answers = _read_both(y_true, y_pred)
    classes = sorted_classes(truth + answers) if labels is None else read_labels(labels)
    counts = Counter(zip(truth, answers))
    return [[counts[true, answer] for answer in classes] for true in classes]


def precision_score(
    y_true: Any, y_pred: Any, *, pos_label: Label = 1, average: str | None = "binary"
) -> Any:
    """Of the rows answered as a class, the fraction that belong to it."""
    return _averaged("precision", y_true, y_pred, pos_label, average)


def recall_score(
    y_true: Any, y_pred: Any, *, pos_label: Label = 1, average: str | None = "binary"
) -> Any:
    """Of the rows that belong to a class, the fraction answered as it."""
    return _averaged("recall", y_true, y_pred, pos_label, average)


def f1_score(
    y_true: Any, y_pred: Any, *, pos_label: Label = 1, average: str | None = "binary"
) -> Any:
    """The harmonic mean of precision and recall.

    >>> f1_score([1, 1, 1, 0], [1, 0, 0, 0])
    0.5
    """
    return _averaged("f1", y_true, y_pred, pos_label, average)


class ByClass(NamedTuple):
    precision: Vector
    recall: Vector
    f1: Vector
    support: Vector


def by_class(confusion: Sequence[Sequence[float]]) -> ByClass:
    true_positives = [row[k] for k, row in enumerate(confusion)]
    true = [sum(row) for row in confusion]
    answered = list(map(sum, zip(*confusion)))
    return ByClass(
        precision=[tp / (n or 1) for tp, n in zip(true_positives, answered)],
        recall=[tp / (n or 1) for tp, n in zip(true_positives, true)],
        f1=[2 * tp / (m + n or 1) for tp, m, n in zip(true_positives, true, answered)],
        support=true,
    )


def _averaged(
    score: str, y_true: object, y_pred: object, positive: Label, average: str | None
) -> float | Vector:
    truth, answers = read_labels(y_true), read_labels(y_pred)
    classes = sorted_classes(truth + answers)
    if not truth:
        raise InputError(NO_ROWS)
    table = by_class(confusion_matrix(truth, answers))
    values: Vector = getattr(table, score)
    if average is None:
        return values
    if average == "macro":
        return sum(values) / len(values)
    if average == "weighted":
        return dot(table.support, values) / len(truth)
    if average == "micro":  # with one label a row, every micro score is accuracy
        return dot(table.support, table.recall) / len(truth)
    if average != "binary" or len({*classes, positive}) > 2:
        raise InputError(
            f"average={average!r} and pos_label={positive!r} do not fit {classes!r:.200}: name"
            ' one of two classes as pos_label, or use average="macro", "weighted", "micro" or None'
        )
    return values[classes.index(positive)] if positive in classes else 0.0

"""How good some answers are. Names and meanings follow scikit-learn; 0 / 0 is 0."""

from __future__ import annotations

from collections import Counter
from typing import Any, Iterable, NamedTuple, Sequence

from .errors import InputError
from .features.labels import Label, class_numbers, read_labels, sorted_classes
from .fitted import likeliest
from .linalg import Vector, dot
from .model import Model, class_scores_of, fitted_of
from .softmax import cross_entropy

__all__ = [
    "Evaluation",
    "confusion_matrix",
    "evaluate",
    "f1_score",
    "precision_score",
    "recall_score",
]


def confusion_matrix(y_true: Any, y_pred: Any, *, labels: Any = None) -> list[list[int]]:
    """Row i, column j counts the rows of class i that were answered as class j.

    >>> confusion_matrix(["a", "a", "b"], ["a", "b", "b"])
    [[1, 1], [0, 1]]
    """
    truth = read_labels(y_true)
    answers = read_labels(y_pred, len(truth))
    classes = sorted_classes(truth + answers) if labels is None else read_labels(labels)
    counts = Counter(zip(truth, answers))
    return [[counts[true, answer] for answer in classes] for true in classes]


def precision_score(
    y_true: Any, y_pred: Any, *, pos_label: Label = 1, average: str | None = "binary"
) -> Any:
    """Of the rows answered as a class, the share that belong to it."""
    return _averaged("precision", y_true, y_pred, pos_label, average)


def recall_score(
    y_true: Any, y_pred: Any, *, pos_label: Label = 1, average: str | None = "binary"
) -> Any:
    """Of the rows that belong to a class, the share answered as it."""
    return _averaged("recall", y_true, y_pred, pos_label, average)


def f1_score(
    y_true: Any, y_pred: Any, *, pos_label: Label = 1, average: str | None = "binary"
) -> Any:
    """The harmonic mean of precision and recall.

    >>> f1_score([1, 1, 1, 0], [1, 0, 0, 0])
    0.5
    """
    return _averaged("f1", y_true, y_pred, pos_label, average)


class _ByClass(NamedTuple):
    precision: Vector
    recall: Vector
    f1: Vector
    support: list[int]


def _by_class(confusion: list[list[int]]) -> _ByClass:
    hits = [row[k] for k, row in enumerate(confusion)]
    true = list(map(sum, confusion))
    answered = list(map(sum, zip(*confusion)))
    return _ByClass(
        precision=[hit / (n or 1) for hit, n in zip(hits, answered)],
        recall=[hit / (n or 1) for hit, n in zip(hits, true)],
        f1=[2 * hit / (m + n or 1) for hit, m, n in zip(hits, true, answered)],
        support=true,
    )


def _averaged(
    score: str, y_true: object, y_pred: object, positive: Label, average: str | None
) -> float | Vector:
    truth, answers = read_labels(y_true), read_labels(y_pred)
    classes = sorted_classes(truth + answers)
    if not truth:
        raise InputError("y_true is empty: a score needs at least one row")
    table = _by_class(confusion_matrix(truth, answers))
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


class Evaluation(NamedTuple):
    """A model's results on labelled rows. The lists follow `classes`. Print it for a report."""

    accuracy: float
    loss: float
    classes: list[Label]
    precision: Vector
    recall: Vector
    f1: Vector
    support: list[int]
    confusion: list[list[int]]

    def __str__(self) -> str:
        scores = zip(self.classes, self.precision, self.recall, self.f1, self.support)
        table = [[name, f"{p:.3f}", f"{r:.3f}", f"{f:.3f}", n] for name, p, r, f, n in scores]
        counts = [[name, *row] for name, row in zip(self.classes, self.confusion)]
        return (
            f"accuracy {self.accuracy:.4f}, loss {self.loss:.4f}, on {sum(self.support):,} rows\n\n"
            + aligned([["class", "precision", "recall", "F1", "rows"], *table])
            + "\n\nconfusion matrix: true classes down, answers across\n"
            + aligned([["", *self.classes], *counts])
        )


def evaluate(model: Model, X: Any, y: Any) -> Evaluation:
    return evaluate_scores(class_scores_of(model, X), y, fitted_of(model).classes)


def evaluate_scores(
    scores: Sequence[Sequence[float]], y: object, classes: list[Label]
) -> Evaluation:
    truth = class_numbers(read_labels(y, len(scores)), classes)
    if not truth:
        raise InputError("X has no rows: an evaluation needs at least one")
    answers = list(map(likeliest, scores))
    confusion = confusion_matrix(truth, answers, labels=range(len(classes)))
    accuracy = sum(row[k] for k, row in enumerate(confusion)) / len(truth)
    loss = sum(map(cross_entropy, scores, truth)) / len(truth)
    return Evaluation(accuracy, loss, list(classes), *_by_class(confusion), confusion)


def aligned(rows: Iterable[Iterable[object]]) -> str:
    """A text table: names on the left, and the rest to the right."""
    cells = [list(map(str, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells)]
    lines = ([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])] for row in cells)
    return "\n".join("  ".join(line).rstrip() for line in lines)

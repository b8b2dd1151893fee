"""How well scores put one class's rows above the rest, whatever the threshold."""

from __future__ import annotations

from itertools import groupby
from math import inf
from operator import itemgetter
from typing import Any, Callable, List, NamedTuple, Sequence

from ..data.arrays import as_list, to_array
from ..data.labels import Label, class_numbers, read_labels, sorted_classes
from ..data.rows import float_row
from ..data.samples import read_weights
from ..errors import InputError
from ..linalg import Vector, add_scaled

UNWEIGHTED_CLASS = "every class needs a row with some weight, or it cannot be ranked"


class RocPoint(NamedTuple):
    """The weights of the positive and of the negative rows that score at least this."""

    score: float
    true_positives: float
    false_positives: float

    @property
    def flagged(self) -> float:
        return self.true_positives + self.false_positives


RocCurve = List[RocPoint]


def ranked(scores: Sequence[float], is_positive: Sequence[bool], weights: Vector) -> RocCurve:
    """A point for each different score, from the highest down. Rows that tie come in together.

    >>> [tuple(point) for point in ranked([9, 5, 5], [True, True, False], [1, 1, 1])]
    [(9, 1.0, 0.0), (5, 2.0, 1.0)]
    """
    rows = sorted((x for x in zip(scores, is_positive, weights) if x[2]), key=itemgetter(0))
    curve = []
    true_positives = false_positives = 0.0
    for score, tied in groupby(reversed(rows), itemgetter(0)):
        for _, positive, weight in tied:
            if positive:
                true_positives += weight
            else:
                false_positives += weight
        curve.append(RocPoint(score, true_positives, false_positives))
    return curve


def point_at(curve: RocCurve, threshold: float) -> RocPoint:
    """That of the rows which score at least the threshold."""
    above = [point for point in curve if point.score >= threshold]
    return above[-1] if above else RocPoint(threshold, 0.0, 0.0)


def has_both(curve: RocCurve) -> bool:
    return bool(curve and curve[-1].true_positives and curve[-1].false_positives)


def area_under_roc(curve: RocCurve) -> float:
    steps = zip([RocPoint(0, 0, 0), *curve], curve)
    area = sum(
        (b.false_positives - a.false_positives) * (a.true_positives + b.true_positives) / 2
        for a, b in steps
    )
    return area / curve[-1].true_positives / curve[-1].false_positives


def mean_precision(curve: RocCurve) -> float:
    steps = zip([RocPoint(0, 0, 0), *curve], curve)
    total = sum(
        (b.true_positives - a.true_positives) * b.true_positives / b.flagged for a, b in steps
    )
    return total / curve[-1].true_positives


def roc_curve(
    y_true: Any,
    y_score: Any,
    *,
    pos_label: Label | None = None,
    sample_weight: Any = None,
    drop_intermediate: bool = True,
) -> tuple[Any, ...]:
    """The false positive rates, the true positive rates, and the falling thresholds that give them.

    >>> roc_curve([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
    ([0.0, 0.0, 0.5, 0.5, 1.0], [0.0, 0.5, 0.5, 1.0, 1.0], [inf, 0.8, 0.4, 0.35, 0.1])
    """
    given = read_labels(y_true)
    classes = sorted_classes(given)
    if len(classes) < 2 or (pos_label is None and len(classes) > 2):
        raise InputError("y_true needs rows of two classes; or of more, with one as pos_label")
    positive = classes[1 if pos_label is None else class_numbers([pos_label], classes)[0]]
    is_positive = [label == positive for label in given]
    try:
        scores = float_row(as_list(y_score, "y_score", len(given)), 0, fill=False)
    except InputError:
        raise InputError("y_score needs one finite number for each row") from None
    curve = ranked(scores, is_positive, read_weights(sample_weight, len(given)))
    if not has_both(curve):
        raise InputError(UNWEIGHTED_CLASS)
    if drop_intermediate and len(curve) > 2:
        steps = [add_scaled(b[1:], -1, a[1:]) for a, b in zip(curve, curve[1:])]
        turns = [x for x, before, after in zip(curve[1:], steps, steps[1:]) if before != after]
        curve = [curve[0], *turns, curve[-1]]
    thresholds, *counts = zip(RocPoint(inf, 0.0, 0.0), *curve)
    true_rates, false_rates = ([x / column[-1] for x in column] for column in counts)
    columns = false_rates, true_rates, list(thresholds)
    return tuple(to_array(column, y_true, y_score) for column in columns)


def roc_auc_score(
    y_true: Any,
    y_score: Any,
    *,
    sample_weight: Any = None,
    labels: Any = None,
    pos_label: Label | None = None,
) -> float:
    """The probability that a row of the class scores above a row of another. A tie counts as half.

    >>> roc_auc_score([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
    0.75
    """
    return _mean_of_classes(area_under_roc, y_true, y_score, sample_weight, labels, pos_label)


def average_precision_score(
    y_true: Any,
    y_score: Any,
    *,
    pos_label: Label | None = None,
    sample_weight: Any = None,
    labels: Any = None,
) -> float:
    """The precision at each row of the class, were the threshold there, on average.

    >>> average_precision_score([0, 1, 1], [0.9, 0.5, 0.5]) == 2 / 3
    True
    """
    if pos_label is None and 1 in read_labels(y_true):
        pos_label = 1
    return _mean_of_classes(mean_precision, y_true, y_score, sample_weight, labels, pos_label)


def _mean_of_classes(
    measure: Callable[[RocCurve], float],
    y_true: object,
    y_score: object,
    sample_weight: object,
    labels: object,
    positive: Label | None,
) -> float:
    given = read_labels(y_true)
    classes = sorted_classes(given) if labels is None else read_labels(labels)
    truth, weights = class_numbers(given, classes), read_weights(sample_weight, len(given))
    if len(set(truth)) < 2:
        raise InputError("y_true needs rows of two classes, or there is nothing to rank")
    wanted = list(range(len(classes)))
    if len(classes) == 2:
        wanted = class_numbers(
            [sorted_classes(classes)[1] if positive is None else positive], classes
        )

    # One number a row is the wanted class's.
    rows = scores_by_class(y_score, "y_score", len(truth), classes, both=lambda x: [x, x])
    curves = [ranked([x[k] for x in rows], [x == k for x in truth], weights) for k in wanted]
    if not all(map(has_both, curves)):
        raise InputError(UNWEIGHTED_CLASS)
    return sum(map(measure, curves)) / len(curves)


def scores_by_class(
    given: object, name: str, n: int, classes: list[Label], both: Callable[[float], Vector]
) -> list[Sequence[float]]:
    """A number for each row and class. With two classes, `both` makes them from one number."""
    rows = as_list(given, name, n)
    try:
        if len(classes) == 2 and not hasattr(rows[0], "__len__"):
            return list(map(both, float_row(rows, 0, fill=False)))
        return [float_row(as_list(x, "", len(classes)), i, fill=False) for i, x in enumerate(rows)]
    except InputError:
        raise InputError(
            f"{name} needs a finite number for each row and each of {classes!r:.200} (name them"
            " as labels=), or for two classes one number a row"
        ) from None

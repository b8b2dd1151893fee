"""How well scores put one class's rows above the rest, whatever the threshold."""

from __future__ import annotations

from itertools import groupby
from operator import itemgetter
from typing import Any, Callable, List, NamedTuple, Sequence

from ..errors import InputError
from ..features.labels import Label, class_numbers, read_labels, read_weights, sorted_classes
from ..features.lists import as_list
from ..features.rows import float_row
from ..linalg import Vector


class Cut(NamedTuple):
    """The weight of the rows that score at least this: those of the class, and the others."""

    score: float
    hits: float
    false_alarms: float


Cuts = List[Cut]


def ranked(scores: Sequence[float], is_positive: Sequence[bool], weights: Vector) -> Cuts:
    """A cut for each different score, from the highest down. Rows that tie come in together.

    >>> [tuple(cut) for cut in ranked([9, 5, 5], [True, True, False], [1, 1, 1])]
    [(9, 1.0, 0.0), (5, 2.0, 1.0)]
    """
    rows = sorted((x for x in zip(scores, is_positive, weights) if x[2]), key=itemgetter(0))
    cuts = []
    hits = false_alarms = 0.0
    for score, tied in groupby(reversed(rows), itemgetter(0)):
        for _, positive, weight in tied:
            if positive:
                hits += weight
            else:
                false_alarms += weight
        cuts.append(Cut(score, hits, false_alarms))
    return cuts


def has_both(cuts: Cuts) -> bool:
    return bool(cuts and cuts[-1].hits and cuts[-1].false_alarms)


def area_under_roc(cuts: Cuts) -> float:
    steps = zip([Cut(0, 0, 0), *cuts], cuts)
    area = sum((b.false_alarms - a.false_alarms) * (a.hits + b.hits) / 2 for a, b in steps)
    return area / cuts[-1].hits / cuts[-1].false_alarms


def mean_precision(cuts: Cuts) -> float:
    steps = zip([Cut(0, 0, 0), *cuts], cuts)
    return (
        sum((b.hits - a.hits) * b.hits / (b.hits + b.false_alarms) for a, b in steps)
        / cuts[-1].hits
    )


def roc_auc_score(
    y_true: Any, y_score: Any, *, sample_weight: Any = None, labels: Any = None
) -> float:
    """The chance that a row of the class scores above a row of another. A tie counts as half.

    >>> roc_auc_score([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
    0.75
    """
    return _mean_of_classes(area_under_roc, y_true, y_score, sample_weight, labels, None)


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
    measure: Callable[[Cuts], float],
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
        wanted = [1] if positive is None else class_numbers([positive], classes)

    rows = as_list(y_score, "y_score", len(truth))
    if len(classes) == 2 and not hasattr(rows[0], "__len__"):
        rows = [[score, score] for score in rows]  # it is the wanted class's
    try:
        rows = [float_row(as_list(x, "", len(classes)), i, fill=False) for i, x in enumerate(rows)]
    except InputError:
        raise InputError(
            f"y_score needs a finite number for each row and each of {classes!r:.200} (name them"
            " as labels=), or for two classes one number a row"
        ) from None
    all_cuts = [ranked([x[k] for x in rows], [x == k for x in truth], weights) for k in wanted]
    if not all(map(has_both, all_cuts)):
        raise InputError("every class needs a row with some weight, or it cannot be ranked")
    return sum(map(measure, all_cuts)) / len(all_cuts)

"""The loss of all rows at once.

Calling softmax for each row costs more in calls than in arithmetic. Going class by class, each
step is one `map` over n numbers, which runs in C.
"""

from __future__ import annotations

from array import array
from itertools import repeat
from math import exp, log, log2
from operator import truediv
from typing import Sequence

from ..linalg import Matrix, Vector, dot, times
from ..softmax import class_scores, cross_entropy, softmax
from ..training import Clock
from .deadline import watch
from .kernels.kernel import Scores

BLOCK_SCORES, LEAST_ROWS = 8000, 30  # at a time, so as to stay in the processor's cache
SAFE_TOTAL = 1e200  # a sum of exponentials within this factor of 1 has kept all its digits
MAX_EXPONENT = 700  # exp overflows a little past this, and is far past SAFE_TOTAL already


def mean_loss(
    scores: Sequence[Scores], labels: list[int], row_weights: Vector, clock: Clock
) -> tuple[float, Sequence[Sequence[float]]]:
    """The mean loss, and for every class s p: each row's weight times its probability."""
    loss = 0.0
    weighted_p = [array("d") for _ in range(max(2, len(scores)))]
    size = max(BLOCK_SCORES // len(scores), LEAST_ROWS)
    for start in watch(clock, range(0, len(labels), size)):
        rows = slice(start, start + size)
        part, more = _block_loss([z[rows] for z in scores], labels[rows], row_weights[rows])
        loss += part
        for class_weighted, class_more in zip(weighted_p, more):
            class_weighted.fromlist(class_more)
    return loss, weighted_p


def _block_loss(
    scores: Sequence[Scores], labels: list[int], row_weights: Vector
) -> tuple[float, Matrix]:
    powers = list(map(_powers, scores))
    if len(scores) == 1:  # two classes, of which the first scores 0
        totals = [1.0 + power for power in powers[0]]
        own_scores = times(scores[0], labels)
    else:
        totals = list(map(sum, zip(*powers), repeat(0.0)))
        own_scores = [scores[label][i] for i, label in enumerate(labels)]

    # No maximum was subtracted, so rows with extreme scores are set aside, and redone with care.
    extreme = []
    if not 1 / SAFE_TOTAL < min(totals) <= max(totals) < SAFE_TOTAL:
        extreme = [i for i, total in enumerate(totals) if not 1 / SAFE_TOTAL < total < SAFE_TOTAL]
    for i in extreme:
        own_scores[i] = 0.0
        totals[i] = 1.0
    loss = log(2) * dot(row_weights, map(log2, totals)) - dot(
        row_weights, own_scores
    )  # log2 is quicker

    factors = list(map(truediv, row_weights, totals))
    weighted_p = [times(class_powers, factors) for class_powers in powers]
    if len(scores) == 1:
        weighted_p.insert(0, factors)

    for i in extreme:
        z = class_scores([class_z[i] for class_z in scores])
        loss += row_weights[i] * cross_entropy(z, labels[i])
        for class_weighted, p in zip(weighted_p, softmax(z)):
            class_weighted[i] = row_weights[i] * p
    return loss, weighted_p


def _powers(scores: Scores) -> Vector:
    try:
        return list(map(exp, scores))
    except OverflowError:
        return [exp(z if z < MAX_EXPONENT else MAX_EXPONENT) for z in scores]

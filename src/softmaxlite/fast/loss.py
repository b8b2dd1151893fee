"""The loss of all rows at once.

Calling softmax for each row costs more in calls than in arithmetic. Going class by class, each
step is one `map` over n numbers, which runs in C.
"""

from __future__ import annotations

from itertools import compress, repeat
from math import exp, log, log2
from operator import getitem, truediv
from typing import Sequence

from ..linalg import Matrix, Vector, dot, times
from ..softmax import loss_and_residuals
from ..training import Clock
from .deadline import watch
from .kernels.kernel import Scores

SAFE_TOTAL = 1e200  # a sum of exponentials within this factor of 1 has kept all its digits
MAX_EXPONENT = 700  # exp overflows a little past this, and is far past SAFE_TOTAL already


def mean_loss(
    scores: Sequence[Scores], labels: list[int], shares: Vector, clock: Clock
) -> tuple[float, Matrix]:
    """The mean loss, and its derivative by each score: s (p - y), as a list for each class."""
    binary = len(scores) == 1  # then the first class scores 0, and has no list
    powers = [_powers(z) for z in watch(clock, scores)]
    unlisted_power = 1.0 if binary else 0.0
    totals = list(map(sum, watch(clock, zip(*powers)), repeat(unlisted_power)))
    own_scores = times(scores[0], labels) if binary else list(map(getitem, zip(*scores), labels))

    # No maximum was subtracted, so rows with extreme scores are set aside, and redone with care.
    extreme = []
    if not 1 / SAFE_TOTAL < min(totals) <= max(totals) < SAFE_TOTAL:
        extreme = [i for i, total in enumerate(totals) if not 1 / SAFE_TOTAL < total < SAFE_TOTAL]
    for i in extreme:
        own_scores[i] = 0.0
        totals[i] = 1.0
    loss = log(2) * dot(shares, map(log2, totals)) - dot(shares, own_scores)  # log2 is quicker

    factors = list(map(truediv, shares, totals))
    residuals = [times(powers.pop(0), factors) for _ in watch(clock, scores)]  # pop frees memory
    if binary:
        for i in compress(range(len(labels)), labels):
            residuals[0][i] -= shares[i]
    else:
        for i, label in enumerate(labels):
            residuals[label][i] -= shares[i]

    for i in extreme:
        row_loss, row_residuals = loss_and_residuals([z[i] for z in scores], labels[i])
        loss += shares[i] * row_loss
        for class_residuals, residual in zip(residuals, row_residuals):
            class_residuals[i] = shares[i] * residual
    return loss, residuals


def _powers(scores: Scores) -> Vector:
    try:
        return list(map(exp, scores))
    except OverflowError:
        return [exp(min(z, MAX_EXPONENT)) for z in scores]

"""The loss of all rows at once.

Calling softmax for each row costs more in calls than in arithmetic. Going class by class, each
step is one `map` over n numbers, which runs in C.
"""

from __future__ import annotations

from itertools import repeat
from math import exp, log, log2
from operator import truediv
from typing import Sequence

from ..linalg import Matrix, Vector, dot, times
from ..softmax import class_scores, cross_entropy, softmax
from ..training import Clock
from .deadline import watch
from .kernels.kernel import Scores

SAFE_TOTAL = 1e200  # a sum of exponentials within this factor of 1 has kept all its digits
MAX_EXPONENT = 700  # exp overflows a little past this, and is far past SAFE_TOTAL already


def mean_loss(
    scores: Sequence[Scores], labels: list[int], shares: Vector, clock: Clock
) -> tuple[float, Matrix]:
    """The mean loss, and every class's masses: s p, each row's share times its probability."""
    powers = [_powers(z) for z in watch(clock, scores)]
    if len(scores) == 1:  # two classes, of which the first scores 0
        totals = [1.0 + power for power in powers[0]]
        own_scores = times(scores[0], labels)
    else:
        totals = list(map(sum, zip(*powers), repeat(0.0)))
        own_scores = [scores[label][i] for i, label in enumerate(labels)]
    clock.check()

    # No maximum was subtracted, so rows with extreme scores are set aside, and redone with care.
    extreme = []
    if not 1 / SAFE_TOTAL < min(totals) <= max(totals) < SAFE_TOTAL:
        extreme = [i for i, total in enumerate(totals) if not 1 / SAFE_TOTAL < total < SAFE_TOTAL]
    for i in extreme:
        own_scores[i] = 0.0
        totals[i] = 1.0
    loss = log(2) * dot(shares, map(log2, totals)) - dot(shares, own_scores)  # log2 is quicker

    factors = list(map(truediv, shares, totals))
    masses = [times(powers.pop(0), factors) for _ in watch(clock, scores)]  # pop frees memory
    if len(scores) == 1:
        masses.insert(0, factors)

    for i in watch(clock, extreme):
        z = class_scores([class_z[i] for class_z in scores])
        loss += shares[i] * cross_entropy(z, labels[i])
        for class_masses, p in zip(masses, softmax(z)):
            class_masses[i] = shares[i] * p
    return loss, masses


def _powers(scores: Scores) -> Vector:
    try:
        return list(map(exp, scores))
    except OverflowError:
        return [exp(z if z < MAX_EXPONENT else MAX_EXPONENT) for z in scores]

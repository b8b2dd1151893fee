"""The loss of all rows at once, for the fast kernels.

Calling softmax for each row costs more in calls than in arithmetic. Going class by class, each
step is one `map` over n numbers, which runs in C.
"""

from __future__ import annotations

from itertools import compress, repeat
from math import exp, log, log2
from operator import getitem, mul, truediv

from ..linalg import Matrix, Vector, dot
from ..softmax import loss_and_residuals
from .lists import ListKernel


class BatchKernel(ListKernel):
    def loss(self, scores: Matrix, labels: list[int], shares: Vector) -> tuple[float, Matrix]:
        binary = len(scores) == 1
        powers = [_powers(z) for z in self.watch(scores)]
        totals = list(map(sum, self.watch(zip(*powers)), repeat(float(binary))))
        # No maximum was subtracted, so rows with extreme scores are redone the careful way.
        extreme = []
        if not 1e-200 < min(totals) <= max(totals) < 1e200:
            extreme = [i for i, total in enumerate(totals) if not 1e-200 < total < 1e200]
        own = list(map(mul, scores[0], labels) if binary else map(getitem, zip(*scores), labels))
        for i in extreme:
            own[i], totals[i] = 0.0, 1.0
        loss = log(2) * dot(shares, map(log2, totals)) - dot(shares, own)  # log2 is the faster log

        factors = list(map(truediv, shares, totals))
        residuals = [list(map(mul, powers.pop(0), factors)) for _ in self.watch(scores)]
        for i in compress(range(self.n), labels) if binary else range(self.n):
            residuals[labels[i] - binary][i] -= shares[i]
        for i in extreme:
            row_loss, row_residuals = loss_and_residuals([z[i] for z in scores], labels[i])
            loss += shares[i] * row_loss
            for r, value in zip(residuals, row_residuals):
                r[i] = shares[i] * value
        return loss, residuals


def _powers(scores: Vector) -> Vector:
    try:
        return list(map(exp, scores))
    except OverflowError:
        return [exp(z) if z < 700 else 1e300 for z in scores]

"""The preconditioner for small problems with outliers: the whole Hessian of a sample.

An outlier that lies between two classes pins down the *difference* of their weights. A block for
each class would pin both, and L-BFGS would crawl, believing that little was left to gain.
"""

from __future__ import annotations

from math import sqrt

from ..linalg import Vector, cholesky_solve
from ..objective import Objective, Point
from .newton import factor_hessian
from .precondition import Preconditioner, curvatures
from .sampling import draw_rows

SAMPLE = 600


def needs_coupling(point: Point, reach: Vector) -> bool:
    return len(point.scores) > 1 and len(point.weights) <= 150 and sum(reach) > 1.1 * len(reach)


class Coupled(Preconditioner):
    def __init__(self, objective: Objective, point: Point, reach: Vector) -> None:
        kernel = objective.kernel
        self.value, self.lifetime, self.totals = point.value, 2, []
        importance = [1e-6 / kernel.n] * kernel.n
        for bend in curvatures(objective, point):  # every class gets an equal part of the sample
            self.totals.append(total := max(sum(bend), 1e-30))
            importance = [x + y / total for x, y in zip(importance, bend)]
        importance = [x * sqrt(y) for x, y in zip(importance, reach)]
        scale = SAMPLE / sum(importance)
        rows, shares = draw_rows([scale * x for x in importance], objective.shares)
        ridge = [x + 1e-4 / kernel.n for x in objective.ridge]
        sample = Objective(
            kernel.take(rows), [objective.labels[i] for i in rows], shares, ridge, []
        )
        hessian = sample.hessian(
            sample.at(point.weights, [[z[i] for i in rows] for z in point.scores])
        )
        self.traces = list(map(sum, objective.split([row[j] for j, row in enumerate(hessian)])))
        self.lower = factor_hessian(sample, hessian)

    def solve(self, gradient: Vector, times: float = 1.0) -> Vector:
        return cholesky_solve(self.lower, [g * times for g in gradient])

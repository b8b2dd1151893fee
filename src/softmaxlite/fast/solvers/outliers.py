"""Newton's step, where a few rows are so far out that no bowl resembles their loss.

The slightest step takes such a row from certainly right to certainly wrong. So the bowl stands
only for the ordinary rows, the outliers keep their true loss, and the reference backend's Newton
minimises the sum of the two, which is cheap: it has only those few rows to look at.
"""

from __future__ import annotations

from itertools import islice
from math import inf
from typing import Sequence

from ...linalg import Matrix, Vector, add_scaled, dot, matvec
from ...objective import Point
from ...solvers.newton import newton
from ..deadline import watched
from ..objective import FastObjective, Position
from .bowl import Step

OUTLIER_REACH = 300  # ordinary rows that one must count for
MOST_OUTLIERS = 400  # rows; past these, the nearer ones are left to the bowl
MOST_WEIGHTS = 200  # past these, Cholesky's method costs more than the passes that it saves
ITERATIONS = 8  # for one step; an outlier's probability falls by only a factor of e in each
TOL = 1e-7


def outlying_rows(objective: FastObjective, reach: Sequence[float]) -> list[int]:
    """None, if the reference backend's Newton would be too dear, as it is under L1."""
    if len(objective.penalty.ridge) > MOST_WEIGHTS or objective.penalty.lasso:
        return []
    rows = [i for i in objective.kernel.far.occupied() if reach[i] > OUTLIER_REACH]
    if max([reach[i] for i in rows], default=0) < objective.kernel.n:  # none outweighs the rest
        return []
    return sorted(rows, key=reach.__getitem__)[-MOST_OUTLIERS:]


class BowlWithOutliers:
    """`bowl` is the Hessian of all but the outliers, and `gradient` is that of everything."""

    def __init__(
        self, outliers: FastObjective, here: Position, gradient: Vector, bowl: Matrix
    ) -> None:
        self.width = outliers.width
        self.penalty = outliers.penalty
        self.outliers = outliers
        self.start = here.weights
        self.bowl = bowl
        _, value, pull = outliers.at(here.weights)
        self.height = here.value - value
        self.slope = add_scaled(gradient, -1, pull)

    def at(self, weights: Vector) -> Point:
        step = add_scaled(weights, -1, self.start)
        turn = matvec(self.bowl, step)
        _, value, pull = self.outliers.at(weights)
        value += self.height + dot(self.slope, step) + dot(step, turn) / 2
        return Point(weights, value, add_scaled(add_scaled(self.slope, 1, turn), 1, pull))

    def hessian(self, weights: Vector) -> Sequence[Vector]:
        rows = zip(self.bowl, self.outliers.hessian(weights))
        return watched(self.outliers.clock, [add_scaled(a, 1, b) for a, b in rows])

    def descend(self, tol: float) -> Step:
        path = newton(self, self.start, min(tol, TOL))
        first = last = next(path)
        for last in islice(path, ITERATIONS):
            if last.status:
                break
        step = add_scaled(last.weights, -1, self.start)
        gain = max(first.value - last.value, 0.0)
        return Step(step, gain, left=0.0 if last.status else inf)

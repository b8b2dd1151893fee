"""Newton's step, where a few rows are so far out that no quadratic resembles their loss.

The slightest step takes such a row from certainly right to certainly wrong. So the quadratic model
stands only for the ordinary rows, and the outliers keep their true loss. The reference backend's
Newton minimises the sum of the two, which is cheap: it has only those few rows to look at.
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
from .pairs import Pairs
from .quadratic import Request, Step
from .written import write_out

OUTLIER_LEVERAGE = 300  # ordinary rows that one must count for
MOST_OUTLIERS = 400  # rows; past these, the nearer ones are left to the quadratic model
MOST_WEIGHTS = 200  # past these, Cholesky's method costs more than the passes that it saves
ITERATIONS = 8  # for one step; an outlier's probability falls by only a factor of e in each
TOL = 1e-7


def outlying_rows(objective: FastObjective, leverages: Sequence[float]) -> list[int]:
    """None, if the reference backend's Newton would be too dear, as it is under L1."""
    if len(objective.penalty.ridge) > MOST_WEIGHTS or objective.penalty.lasso:
        return []
    rows = [i for i in objective.kernel.far.occupied() if leverages[i] > OUTLIER_LEVERAGE]
    if all(leverages[i] < objective.kernel.n for i in rows):  # none outweighs the rest
        return []
    return sorted(rows, key=leverages.__getitem__)[-MOST_OUTLIERS:]


def step_around_outliers(
    objective: FastObjective,
    outliers: list[int],
    drawn: Pairs,
    here: Position,
    gradient: Vector,
    request: Request,
) -> Step:
    for curvatures in drawn.values():
        for i in outliers:
            curvatures.pop(i, None)
    hessian = write_out(objective, drawn)
    for j, ridge in enumerate(objective.penalty.ridge):
        hessian[j][j] += ridge
    model = ModelWithOutliers(objective.loss_of(outliers), here, gradient, hessian)

    iterates = newton(model, here.weights, min(request.small / here.value, TOL))
    first = last = next(iterates)
    for last in islice(iterates, ITERATIONS):
        if last.status:
            break
    step = add_scaled(last.weights, -1, here.weights)
    remaining = 0.0 if last.status == "converged" else inf
    return Step(step, max(first.value - last.value, 0.0), remaining)


class ModelWithOutliers:
    """`ordinary` is the Hessian of all but the outliers, and `gradient` is that of everything."""

    def __init__(
        self, outliers: FastObjective, here: Position, gradient: Vector, ordinary: Matrix
    ) -> None:
        self.width = outliers.width
        self.penalty = outliers.penalty
        self.outliers = outliers
        self.start = here.weights
        self.ordinary = ordinary
        _, value, own_gradient = outliers.at(here.weights)
        self.height = here.value - value
        self.slope = add_scaled(gradient, -1, own_gradient)

    def at(self, weights: Vector) -> Point:
        step = add_scaled(weights, -1, self.start)
        slope_change = matvec(self.ordinary, step)
        _, value, gradient = self.outliers.at(weights)
        value += self.height + dot(self.slope, step) + dot(step, slope_change) / 2
        ordinary_slope = add_scaled(self.slope, 1, slope_change)
        return Point(weights, value, add_scaled(ordinary_slope, 1, gradient))

    def hessian(self, weights: Vector) -> Sequence[Vector]:
        rows = zip(self.ordinary, self.outliers.hessian(weights))
        return watched(self.outliers.clock, [add_scaled(a, 1, b) for a, b in rows])

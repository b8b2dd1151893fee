"""The preconditioner for small problems with outliers: the whole Hessian of a sample.

An outlier that lies between two classes pins down the *difference* of their weights. A block for
each class would pin both, and L-BFGS would crawl, believing that little was left to gain.
"""

from __future__ import annotations

from math import sqrt

from ...linalg import Vector, add_scaled, cholesky_solve, split
from ...solvers.newton import factor_hessian
from ..objective import FastObjective, Position
from .precondition import LEAST_CURVATURE
from .sampling import draw_rows, has_outliers

MAX_WEIGHTS = 150  # past this, the Hessian costs more than the passes that it saves
SAMPLE = 600  # rows: four for each weight, at the most weights
LIFETIME = 2  # iterations; which outliers matter changes quickly
BASE_IMPORTANCE = 1e-6  # of all the rows together, against 1 for each class: any may be drawn
EXTRA_RIDGE = 1e-4  # in rows; it bends the directions that the sample happens to miss


def needs_coupling(here: Position, reach: Vector) -> bool:
    return len(here.scores) > 1 and len(here.weights) <= MAX_WEIGHTS and has_outliers(reach)


class Coupled:
    def __init__(self, objective: FastObjective, here: Position, reach: Vector) -> None:
        n = objective.kernel.n
        self.value = here.value
        self.lifetime: float = LIFETIME
        self.totals: Vector = []
        importance = [BASE_IMPORTANCE / n] * n
        for bends in objective.curvatures(here):  # every class gets an equal part of the sample
            self.totals.append(max(sum(bends), LEAST_CURVATURE))
            importance = add_scaled(importance, 1 / self.totals[-1], bends)
        importance = [x * sqrt(y) for x, y in zip(importance, reach)]
        scale = SAMPLE / sum(importance)
        rows, shares = draw_rows([scale * x for x in importance], objective.shares)

        ridge = [x + EXTRA_RIDGE / n for x in objective.penalty.ridge]
        sample = objective.sample(rows, shares, ridge)
        scores = [[z[i] for i in rows] for z in here.scores]
        hessian = sample.hessian_at(sample.position(here.weights, scores))
        diagonal = [row[j] for j, row in enumerate(hessian)]
        self.traces: Vector = list(map(sum, split(diagonal, objective.width)))
        self.lower = factor_hessian(hessian, objective.width)

    def solve(self, gradient: Vector, factor: float) -> Vector:
        return cholesky_solve(self.lower, [g * factor for g in gradient])

"""Newton's method: step to the minimum of a quadratic model of the objective."""

from __future__ import annotations

from typing import Sequence

from ..linalg import Matrix, Vector, cholesky, cholesky_solve, dot
from . import Function, Iterates, Progress
from .lasso import lasso_growth, proximal_step, subgradient
from .search import is_converged, line_search, status, straight


def newton(objective: Function, start: Vector, tol: float) -> Iterates:
    lasso = objective.penalty.lasso
    point = objective.at(start)
    yield Progress(point.weights, point.value)
    while True:
        weights, value, gradient = point
        hessian = objective.hessian(weights)
        if lasso:
            step = proximal_step(hessian, gradient, weights, lasso)
            slope = dot(gradient, step) + lasso_growth(weights, step, lasso)
            gradient = subgradient(gradient, weights, lasso)
        else:  # solve H step = -gradient
            lower = factor_hessian(hessian, objective.width)
            step = cholesky_solve(lower, [-g for g in gradient])
            slope = dot(gradient, step)
        converged = is_converged(value, slope, gradient, tol)
        point, t = line_search(straight(objective, weights, step), point, slope)
        yield Progress(point.weights, point.value, status(converged=converged, moved=t > 0))


def factor_hessian(hessian: Sequence[Vector], width: int) -> Matrix:
    """Adding one vector to every class's weights changes no probability, so H is flat that way.

    Adding curvature there makes a step sum to zero over the classes, and changes nothing else.
    """
    if len(hessian) > width:  # two classes have one row of weights, and so no such freedom
        for j in range(width):
            same_column = range(j, len(hessian), width)
            curvature = min(hessian[i][i] for i in same_column)
            for i in same_column:
                row = hessian[i]
                for m in same_column:
                    row[m] += curvature
    return cholesky(hessian)

"""Newton's method: step to the minimum of a quadratic model of the objective.

A line search shortens a step that overshoots. L-BFGS uses the same search, and the same stop rule.
"""

from __future__ import annotations

from math import sqrt
from typing import Callable, Protocol, Sequence, TypeVar

from ..linalg import Matrix, Vector, add_scaled, cholesky, cholesky_solve, dot
from ..objective import Point
from . import Function, Iterates, Progress
from .lasso import lasso_growth, proximal_step, subgradient

ENOUGH = 1e-4  # the fraction of the predicted decrease that a step must deliver (Armijo's rule)
INVISIBLE = 1e-13  # the fraction of the objective under which floats cannot show a decrease
SHORTEST = 1e-20  # the fraction of a step at which the search gives up


class HasValue(Protocol):
    @property
    def value(self) -> float: ...


Trial = TypeVar("Trial", bound=HasValue)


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


def straight(objective: Function, weights: Vector, step: Vector) -> Callable[[float], Point]:
    """The points along a step: t = 0 is its start, and t = 1 its end."""
    return lambda t: objective.at(add_scaled(weights, t, step))


def line_search(move: Callable[[float], Trial], point: Trial, slope: float) -> tuple[Trial, float]:
    """The first point that delivers some of the decrease that the slope predicts, and its t.

    If none does, that is the same point, and 0.
    """
    noise = INVISIBLE * point.value
    t = 1.0
    while slope < 0 and t > SHORTEST:
        trial = move(t)
        rise = trial.value - point.value
        # A decrease that is too small to see is taken on trust.
        allowed_rise = ENOUGH * t * slope if -slope > noise else noise
        if rise <= allowed_rise:
            return trial, t
        del trial  # on large data, two trials at once would take much memory
        # Go to the bottom of the parabola through what we know: from a tenth to a half as far.
        bottom = t * slope / (t * slope - rise) / 2
        t *= min(0.5, max(0.1, bottom))
    return point, 0.0


def is_converged(value: float, slope: float, gradient: Vector, tol: float) -> bool:
    """A full step would gain about -slope / 2. That alone is not enough: one outlier can make
    the objective look steeply curved, and the gain tiny, where the gradient is still large.
    """
    return -slope / 2 <= tol * value and max(map(abs, gradient)) <= sqrt(tol)


def status(*, converged: bool, moved: bool) -> str | None:
    if converged:
        return "converged"
    return None if moved else "stalled"


def newton_cost(n_rows: int, n_weights: int) -> int:
    """The multiply-adds in one iteration of Newton's method."""
    build_hessian = n_rows * n_weights**2
    solve = n_weights**3
    return build_hessian + solve

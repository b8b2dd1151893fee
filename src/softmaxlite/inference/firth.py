"""Firth's correction (Biometrika, 1993): maximise the likelihood times sqrt(det H).

As weights run away, the probabilities become certain and the curvature H vanishes. So this pulls
them back, and the estimates are finite even under separation. It removes most of their bias too.
"""

from __future__ import annotations

from math import inf, log
from typing import Callable

from ..errors import InputError
from ..linalg import Matrix, Vector, add_scaled, cholesky_solve, dot, matvec, split, transpose
from ..objective import Point
from ..softmax import softmax
from ..solvers.newton import line_search
from .likelihood import AgainstBase

MAX_ITERATIONS = 500
CEILING = 1e3  # above any pivot of H, for scaled columns
CLOSE = 1e-9  # standard errors: the length of a step that is not worth taking
UNSETTLED = "Firth's fit did not converge: drop some columns, or merge rare categories"


def firth_weights(likelihood: AgainstBase, n: float) -> Vector:
    """By BFGS, starting from the likelihood's own curvature. `n` is the rows' total weight."""
    problem = likelihood.problem
    rows = transpose(problem.column(j) for j in range(problem.width))

    def at(weights: Vector) -> Point:
        lower = likelihood.hessian_root(weights)
        if lower is None:
            return Point(weights, inf, weights)
        _, loss, gradient = likelihood.at(weights)
        # It is measured from far above, as a line search wants an objective that is positive.
        half_log_det = sum(log(row[-1] / CEILING) for row in lower)
        slopes = _log_det_slopes(weights, _inverse(lower), rows, problem.normalised_weights)
        return Point(weights, loss - half_log_det / n, add_scaled(gradient, -0.5 / n, slopes))

    point = at([0.0] * len(likelihood.free))
    lower = likelihood.hessian_root(point.weights)
    if lower is None:
        raise InputError(UNSETTLED)
    inverse = _inverse(lower)
    for _ in range(MAX_ITERATIONS):
        start, step = point, [-x for x in matvec(inverse, point.gradient)]
        slope = dot(start.gradient, step)
        if -slope * n < CLOSE**2:
            return start.weights
        point, t = line_search(_along(at, start.weights, step), start, slope)
        if not t:  # floats can show no further decrease
            return start.weights
        moved = add_scaled(point.weights, -1, start.weights)
        inverse = _bfgs(inverse, moved, add_scaled(point.gradient, -1, start.gradient))
    raise InputError(UNSETTLED)


def _along(at: Callable[[Vector], Point], start: Vector, step: Vector) -> Callable[[float], Point]:
    return lambda t: at(add_scaled(start, t, step))


def _log_det_slopes(weights: Vector, inverse: Matrix, rows: Matrix, normalised: Vector) -> Vector:
    """The slope of log det H is trace(H^-1 dH). For one row, H has (diag p - p p^T) times x x^T.

    So with A[k][m] = x^T (H^-1)[k][m] x, the slope by that row's score k is p[k] times how far
    A[k][k] - 2 (A p)[k] is above its mean under p.
    """
    width = len(rows[0])
    W = split(weights, width)
    starts = range(0, len(weights), width)
    blocks = [[[x[m : m + width] for x in inverse[k : k + width]] for m in starts] for k in starts]
    slopes = [[0.0] * width for _ in W]
    for x, weight in zip(rows, normalised):
        p = softmax([0.0, *matvec(W, x)])[1:]
        A = [[dot(x, matvec(block, x)) for block in band] for band in blocks]
        pulls = [row[k] - 2 * dot(row, p) for k, row in enumerate(A)]
        mean = dot(p, pulls)
        slopes = [
            add_scaled(old, weight * a * (b - mean), x) for old, a, b in zip(slopes, p, pulls)
        ]
    return [slope for row in slopes for slope in row]


def _inverse(lower: Matrix) -> Matrix:
    size = range(len(lower))
    return [cholesky_solve(lower, [1.0 if i == j else 0.0 for i in size]) for j in size]


def _bfgs(inverse: Matrix, moved: Vector, change: Vector) -> Matrix:
    """Correct the inverse curvature so that it takes the gradient's `change` to the last move."""
    curvature = dot(moved, change)
    if curvature <= 0:
        return inverse
    guess = matvec(inverse, change)
    along = (1 + dot(change, guess) / curvature) / curvature
    return [
        add_scaled(add_scaled(row, along * s - g / curvature, moved), -s / curvature, guess)
        for row, s, g in zip(inverse, moved, guess)
    ]

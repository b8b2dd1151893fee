"""The C that makes the labels likeliest: MacKay's evidence (Bishop's sections 3.5 and 4.5).

The penalty is a prior belief, that each weight is drawn from a Gaussian whose variance is C. The
evidence is the probability of the labels, averaged over that prior. It is low if C is too small for
the weights that the labels need, and also if C spreads the prior over weights that they rule out.

At its maximum, C is the mean square of the weights, if we count only those that the data determine.
So we fit, measure that mean square, and fit again.
"""

from __future__ import annotations

from math import exp, log
from typing import Callable, NamedTuple

from .linalg import Matrix, Vector, cholesky, dot, solve_lower

LEAST_C, MOST_C = 0.001, 100.0  # noise would lead to 0, and separable classes to infinity
MOST_FITS = 5
HALF_TRUSTED = 50  # spare rows
FIRST_STRETCH, MOST_STRETCH = 2.5, 4.0  # times MacKay's own step
AT_STAKE = 0.05  # of the base rates' loss; a step that could change less is the last
TINY = 1e-12  # stands in for 0, so that it can divide and has a logarithm


class Fit(NamedTuple):
    """What the evidence needs of a fit at one C. Its loss is a sum over the rows, not a mean."""

    weights: Vector  # those that are penalised: all but the intercepts
    loss: float
    hessians: list[Matrix]  # of the loss, for each class that has weights


def maximise_evidence(fit_at: Callable[[float], Fit], n_rows: float, base_loss: float) -> float:
    """`base_loss` is the mean loss of the model that ignores the features."""
    C, step, last_move = 1.0, 0.0, 0.0
    for _ in range(MOST_FITS):
        fit = fit_at(C)
        squares, gamma = dot(fit.weights, fit.weights), count_determined(fit, C)
        better_C = squares / max(gamma, TINY)
        # That holds the curvature still. But as C grows the model gets surer, and its curvature
        # falls about as its objective does, which matters if the classes nearly separate. Up to
        # two rows for each weight do so by chance, so only the rows beyond those are trusted.
        spare_rows = max(n_rows - 2 * len(fit.weights), 0)
        objective_over_loss = 1 + squares / C / 2 / max(fit.loss, TINY)
        better_C *= objective_over_loss ** (spare_rows / (spare_rows + HALF_TRUSTED))

        # Each such move falls short. So go to where the moves would end, if they went on shrinking
        # as they did over the last step. That is the secant method, in log C.
        move = log(max(better_C, TINY) / C)
        guess = 1 / FIRST_STRETCH if move > 0 else 1.0  # to overshoot downwards costs more
        shrinkage = (last_move - move) / step if step else guess
        step = move / min(max(shrinkage, 1 / MOST_STRETCH), 1)
        step = min(max(step, log(LEAST_C / C)), log(MOST_C / C))
        C, last_move = C * exp(step), move
        # Fitting a weight to noise costs about a half in held-out loss.
        if abs(step) * gamma / 2 < AT_STAKE * n_rows * base_loss:
            break
    return C


def count_determined(fit: Fit, C: float) -> float:
    """MacKay's gamma. A weight counts as the part of its prior variance that the data remove.

    The variances that remain are the diagonal of the inverse of the objective's Hessian.

    >>> count_determined(Fit(weights=[0.5], loss=1, hessians=[[[3]]]), C=1)
    0.75
    """
    # To be quick, each class's block of the Hessian is inverted alone. That counts K classes where
    # only their K - 1 differences matter, which `overlap` makes up for.
    n_blocks = len(fit.hessians)
    overlap = n_blocks / max(n_blocks - 1, 1)
    n_penalised = len(fit.weights) // n_blocks  # any intercept comes after them
    remaining = 0.0
    for block in fit.hessians:
        hessian = [[overlap * x for x in row] for row in block]
        for j in range(n_penalised):
            hessian[j][j] += 1 / C
        remaining += sum(inverse_diagonal(hessian)[:n_penalised])
    return (len(fit.weights) - remaining / C) / overlap


def inverse_diagonal(matrix: Matrix) -> Vector:
    """If A = L L^T, entry j on the diagonal of A^-1 is the squared length of column j of L^-1.

    >>> inverse_diagonal([[4, 2], [2, 2]])
    [0.5, 1.0]
    """
    lower, diagonal = cholesky(matrix), []
    for j in range(len(lower)):
        corner = [row[j:] for row in lower[j:]]  # the column is 0 above row j
        column = solve_lower(corner, [1.0] + [0.0] * len(corner))
        diagonal.append(dot(column, column))
    return diagonal

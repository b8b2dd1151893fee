"""Robust standard errors, by the sandwich of Huber and White.

The usual covariance, H^-1, holds if the model is right and the rows are independent. The sandwich
H^-1 M H^-1 needs neither, as M measures how the gradient really varies: it is the sum of g g^T
over the independent units, where g is one unit's part of the log-likelihood's gradient.
"""

from __future__ import annotations

from math import hypot, inf, sqrt
from typing import Hashable, Sequence

from ..errors import InputError
from ..linalg import (
    Dense,
    Matrix,
    Vector,
    add_scaled,
    cholesky,
    cholesky_solve,
    matvec,
    split,
    transpose,
)
from ..softmax import softmax
from .likelihood import AgainstBase

NO_VARIATION = 1e-7  # of the root of the curvature: what is left of a gradient at the optimum


def sandwich_errors(
    likelihood: AgainstBase,
    weights: Vector,
    lower: Matrix,
    mixes: Matrix,
    clusters: Sequence[Hashable] | None,
) -> Vector:
    """The standard error of a . w, for each a in `mixes`. `lower` is the mean Hessian's factor.

    With no `clusters`, a row of weight s stands for s rows that are each a unit.
    """
    counts = likelihood.problem.samples.sample_weight
    total = sum(counts)
    gradients = _row_gradients(likelihood, weights)
    if clusters is None:
        n_units = total
        units = [[sqrt(count) * x for x in row] for row, count in zip(gradients, counts)]
    else:
        sums: dict[Hashable, Vector] = {}
        for cluster, row, count in zip(clusters, gradients, counts):
            sums[cluster] = add_scaled(sums.get(cluster, [0.0] * len(row)), count, row)
        n_units, units = len(sums), list(sums.values())
        if not _have_full_rank(units, lower, total):
            raise InputError(
                f"{n_units:,} {'cluster is' if n_units == 1 else 'clusters are'} too few for these"
                f" terms: there must be more than the {len(lower):,} weights, and no term may"
                " single out one cluster. Use fewer terms, or merge rare levels"
            )
    factor = sqrt(n_units / (n_units - 1)) / total  # with Stata's correction for few units
    return [factor * hypot(*matvec(units, cholesky_solve(lower, mix))) for mix in mixes]


def _have_full_rank(gradients: Matrix, lower: Matrix, total: float) -> bool:
    """Do the clusters' gradients vary in every direction? If not, some standard error is 0.

    They sum to zero, so a direction in which only one cluster could vary has no variation at all.
    """
    if len(gradients) <= len(lower):
        return False
    factor = cholesky(Dense(transpose(gradients)).sum_of_squares([1.0] * len(gradients)))
    for row, hessian_row in zip(factor, lower):
        variation = row[-1] / total  # inf where `cholesky` finds none
        if not NO_VARIATION * hessian_row[-1] < variation < inf:
            return False
    return True


def _row_gradients(likelihood: AgainstBase, weights: Vector) -> Matrix:
    """The gradient of one row's loss by class k's weights is (p[k] - y[k]) x."""
    problem = likelihood.problem
    W = split(weights, problem.width)
    gradients = []
    for x, label in zip(transpose(map(problem.column, range(problem.width))), problem.samples.y):
        residuals = softmax([0.0, *matvec(W, x)])
        residuals[label] -= 1
        gradients.append([residual * cell for residual in residuals[1:] for cell in x])
    return gradients

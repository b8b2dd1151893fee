"""The L1 penalty. Its corner at zero is what holds weights at exactly zero."""

from __future__ import annotations

from math import copysign

from ..clock import Watch
from ..linalg import Matrix, Vector, add_scaled, cholesky, cholesky_solve, matvec


def shrink(x: float, amount: float) -> float:
    """x moved towards zero, and no further.

    >>> shrink(3.0, 1.0), shrink(-3.0, 1.0), shrink(0.5, 1.0)
    (2.0, -2.0, 0.0)
    """
    return x - copysign(amount, x) if abs(x) > amount else 0.0


def subgradient(gradient: Vector, weights: Vector, lasso: Vector) -> Vector:
    """The smallest slope that the objective has along each weight: all 0 at the optimum."""
    if not lasso:
        return gradient
    return [g + copysign(a, w) if w else shrink(g, a) for g, w, a in zip(gradient, weights, lasso)]


def proximal_step(
    hessian: Matrix, gradient: Vector, weights: Vector, lasso: Vector, watch: Watch
) -> Vector:
    """The step to the minimum of Newton's quadratic model plus the L1 penalty.

    One weight at a time finds which should be zero. Then one solve moves all the others together,
    as far as the first that would change sign, which is left at zero.
    """
    w, g = list(weights), gradient
    for j, row in enumerate(hessian):
        row[j] += 1e-9 * row[j] + 1e-100  # so that every solve has one answer
    for _ in range(200):
        signs = [(x > 0) - (x < 0) for x in w]
        for j, row in enumerate(watch(hessian)):
            new = shrink(w[j] * row[j] - g[j], lasso[j]) / row[j]
            g, w[j] = add_scaled(g, new - w[j], row), new
        settled = signs == [(x > 0) - (x < 0) for x in w]
        while True:
            free = [j for j, x in enumerate(w) if x or not lasso[j]]
            lower = cholesky([hessian[i][j] for j in free] for i in watch(free))
            step = cholesky_solve(lower, [-g[j] - copysign(lasso[j], w[j]) for j in free])
            crossings = [(-w[j] / x, j) for j, x in zip(free, step) if lasso[j] and w[j] * x < 0]
            t, first = min([(1.0, -1), *crossings])
            for j, x in zip(free, step):
                w[j] = 0.0 if j == first else w[j] + t * x
            g = add_scaled(gradient, 1, matvec(hessian, add_scaled(w, -1, weights)))
            if first < 0:
                break
            settled = False
        if settled:
            break
    return add_scaled(w, -1, weights)

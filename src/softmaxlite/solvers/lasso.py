"""The L1 penalty. Its corner at zero is what holds weights at exactly zero."""

from __future__ import annotations

from math import copysign
from typing import Sequence

from ..linalg import Vector, add_scaled, cholesky, cholesky_solve, dot, matvec

# Added to the Hessian's diagonal so that every solve has one answer, though two columns be equal
# (a fraction of the entry) or one have no curvature at all (an amount).
DAMPING_FRACTION = 1e-9
DAMPING_AMOUNT = 1e-100
MAX_SWEEPS = 200  # over the weights; the zeros usually settle in a few


def shrink(x: float, amount: float) -> float:
    """x moved towards zero, and no further.

    >>> shrink(3.0, 1.0), shrink(-3.0, 1.0), shrink(0.5, 1.0)
    (2.0, -2.0, 0.0)
    """
    return x - copysign(amount, x) if abs(x) > amount else 0.0


def subgradient(gradient: Vector, weights: Vector, lasso: Vector) -> Vector:
    """The smallest slope that the objective has along each weight: all 0 at the optimum."""
    return [
        slope + copysign(charge, weight) if weight else shrink(slope, charge)
        for slope, weight, charge in zip(gradient, weights, lasso)
    ]


def lasso_growth(weights: Vector, step: Vector, lasso: Vector) -> float:
    """How much the L1 penalty rises over a step."""
    return dot(lasso, [abs(weight + move) - abs(weight) for weight, move in zip(weights, step)])


def orthant(weights: Vector, slopes: Vector) -> Vector:
    """The side of zero that each weight is on, or is pulled towards; 0 if it is held there."""
    return [weight or -slope for weight, slope in zip(weights, slopes)]


def kept_in_orthant(weights: Vector, sides: Vector, lasso: Vector) -> Vector:
    """The weights, but for those that have passed through zero, which stop there.

    >>> kept_in_orthant([2.0, -1.0, -1.0], sides=[1, 1, 1], lasso=[0.1, 0.1, 0.0])
    [2.0, 0.0, -1.0]
    """
    return [
        0.0 if charge and weight * side <= 0 else weight
        for weight, side, charge in zip(weights, sides, lasso)
    ]


def proximal_step(
    hessian: Sequence[Vector], gradient: Vector, start: Vector, lasso: Vector
) -> Vector:
    """The step to the minimum of Newton's quadratic model plus the L1 penalty.

    One weight at a time finds which should be zero. Then one solve moves all the others together,
    as far as the first that would change sign, which is left at zero.
    """
    for j, row in enumerate(hessian):
        row[j] += DAMPING_FRACTION * row[j] + DAMPING_AMOUNT

    def model_slopes(weights: Vector) -> Vector:
        return add_scaled(gradient, 1, matvec(hessian, add_scaled(weights, -1, start)))

    weights = start
    for _ in range(MAX_SWEEPS):
        before = weights
        weights = _sweep(hessian, model_slopes(weights), weights, lasso)
        settled = list(map(_sign, before)) == list(map(_sign, weights))
        weights, blocked = _move_together(hessian, model_slopes(weights), weights, lasso)
        while blocked:
            settled = False
            weights, blocked = _move_together(hessian, model_slopes(weights), weights, lasso)
        if settled:
            break
    return add_scaled(weights, -1, start)


def _sweep(hessian: Sequence[Vector], slopes: Vector, weights: Vector, lasso: Vector) -> Vector:
    """Each weight in turn goes to its best value, given the others."""
    weights = list(weights)
    for j, row in enumerate(hessian):
        best = shrink(weights[j] * row[j] - slopes[j], lasso[j]) / row[j]
        slopes = add_scaled(slopes, best - weights[j], row)
        weights[j] = best
    return weights


def _move_together(
    hessian: Sequence[Vector], slopes: Vector, weights: Vector, lasso: Vector
) -> tuple[Vector, bool]:
    """Newton's step for the weights that are not held at zero, and whether one cut it short."""
    free = [j for j, weight in enumerate(weights) if weight or not lasso[j]]
    rows = (hessian[i] for i in free)
    lower = cholesky([row[j] for j in free] for row in rows)
    step = cholesky_solve(lower, [-slopes[j] - copysign(lasso[j], weights[j]) for j in free])
    reaches_zero_at = {
        j: -weights[j] / move for j, move in zip(free, step) if lasso[j] and weights[j] * move < 0
    }
    t = min([1.0, *reaches_zero_at.values()])
    weights = list(weights)
    for j, move in zip(free, step):
        weights[j] = 0.0 if reaches_zero_at.get(j) == t else weights[j] + t * move
    return weights, t < 1


def _sign(x: float) -> float:
    return copysign(1, x) if x else 0

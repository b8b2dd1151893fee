"""Under L1, which weights Newton's step may move, and which it holds at zero."""

from __future__ import annotations

from ...linalg import Vector, add_scaled, split, times
from ...objective import Penalty
from ...solvers.lasso import kept_in_orthant, orthant

HELD = 1e30  # times its diagonal, for a weight that must not move


def cheapest_shift(weights: Vector, penalty: Penalty, width: int) -> Vector:
    """Taking one amount from a column's weight in every class changes only the penalty.

    The best amount is a median: of those weights, and of where the ridge would have it between
    each two of them (Li and Osher, 2009).

    >>> cheapest_shift([1.0, 2.0, 7.0], Penalty([0.0] * 3, [1.0] * 3), width=1)
    [-1.0, 0.0, 5.0]
    """
    n_rows = len(weights) // width
    if n_rows == 1:
        return weights
    shifts = []
    for column, ridge, charge in zip(zip(*split(weights, width)), *penalty):
        places = list(column)
        if ridge and any(column):
            total, ratio = sum(column), charge / ridge
            places += [(total + ratio * votes) / n_rows for votes in range(-n_rows, n_rows + 1, 2)]
        shifts.append(sorted(places)[len(places) // 2])
    return add_scaled(weights, -1, shifts * n_rows)


class ActiveSet:
    """A weight that its own slope and curvature would carry through zero is pinned there.

    One that is only heading there gets the extra curvature with which it would just
    arrive. Or the others would move to make up for a step that it is not allowed to finish.
    `free` is 1 for the weights that are left to the solver. `pins` is the step of the rest.
    """

    def __init__(
        self, weights: Vector, slopes: Vector, lasso: Vector, diagonal: Vector, width: int
    ) -> None:
        self.weights = weights
        self.lasso = lasso
        self.sides = orthant(weights, slopes)
        self.pins = [0.0] * len(weights)
        self.extra_curvature = [0.0] * len(weights)
        self.free = [1.0] * len(weights)
        self.own_diagonal = diagonal
        for j, (weight, slope, charge) in enumerate(zip(weights, slopes, lasso)):
            if charge and weight * slope > 0 and slope / weight < diagonal[j]:
                self.extra_curvature[j] = slope / weight
            elif charge and (weight * slope > 0 or not self.sides[j]):
                self._pin(j)
        # With all of a column's weights free, the model has no minimum: see `cheapest_shift`.
        for j in range(width if len(weights) > width else 0):
            column = range(j, len(weights), width)
            zeros = [i for i in column if not weights[i]] if all(self.free[j::width]) else []
            if zeros and lasso[j]:
                self._pin(min(zeros, key=lambda i: abs(slopes[i])))

    def diagonal(self) -> Vector:
        parts = zip(self.own_diagonal, self.extra_curvature, self.free)
        return [x + extra if is_free else HELD * x for x, extra, is_free in parts]

    def pin_crossings(self, step: Vector) -> bool:
        """Pin the weights that this step takes to the wrong side of zero. Were there any?"""
        ends = zip(add_scaled(self.weights, 1, step), self.sides, self.lasso, self.free)
        crossing = [
            j for j, (x, side, charge, free) in enumerate(ends) if charge and free and x * side < 0
        ]
        for j in crossing:
            self._pin(j)
        return bool(crossing)

    def cut_off(self, step: Vector) -> Vector:
        """The same step, but no weight goes further than zero."""
        ends = kept_in_orthant(add_scaled(self.weights, 1, step), self.sides, self.lasso)
        return add_scaled(ends, -1, self.weights)

    def least_decrease(self, slopes: Vector) -> float:
        """From moving the best weight alone. No wrong pin can hide this."""
        alone = self.cut_off([-slope / x for slope, x in zip(slopes, self.own_diagonal)])
        return -min(times(slopes, alone)) / 2

    def _pin(self, j: int) -> None:
        self.pins[j] = -self.weights[j]
        self.free[j] = 0.0

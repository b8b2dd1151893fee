"""What the L1 penalty's corners at zero mean for Newton's step."""

from __future__ import annotations

from ...linalg import Vector, add_scaled
from ...solvers.lasso import kept_in_orthant, orthant

HELD = 1e30  # times its diagonal, for a weight that must not move


class Corners:
    """A weight that its own slope and curvature would carry through zero is pinned there.

    One that is only heading there gets a brake: the extra curvature with which it would just
    arrive. Or the others would move to make up for a journey that it is not allowed to finish.
    `free` is 1 for the weights that are left to the solver. `pins` is the step of the rest.
    """

    def __init__(self, weights: Vector, slopes: Vector, lasso: Vector, diagonal: Vector) -> None:
        self.weights = weights
        self.lasso = lasso
        self.sides = orthant(weights, slopes)
        self.pins = [0.0] * len(weights)
        self.brakes = [0.0] * len(weights)
        self.free = [1.0] * len(weights)
        self.unbraked = diagonal
        for j, (weight, slope, charge) in enumerate(zip(weights, slopes, lasso)):
            if charge and weight * slope > 0 and slope / weight < diagonal[j]:
                self.brakes[j] = slope / weight
            elif charge and (weight * slope > 0 or not self.sides[j]):
                self._pin(j)

    def diagonal(self) -> Vector:
        parts = zip(self.unbraked, self.brakes, self.free)
        return [x + brake if is_free else HELD * x for x, brake, is_free in parts]

    def pin_crossings(self, step: Vector) -> bool:
        """Pin the weights that this step takes to the wrong side of zero. Were there any?"""
        ends = zip(add_scaled(self.weights, 1, step), self.sides, self.lasso, self.free)
        crossing = [
            j for j, (x, side, charge, free) in enumerate(ends) if charge and free and x * side < 0
        ]
        for j in crossing:
            self._pin(j)
        return bool(crossing)

    def steps_alone(self, slopes: Vector) -> Vector:
        """Each weight's step if no other moved, which goes no further than zero."""
        ends = [w - slope / x for w, slope, x in zip(self.weights, slopes, self.unbraked)]
        return add_scaled(kept_in_orthant(ends, self.sides, self.lasso), -1, self.weights)

    def _pin(self, j: int) -> None:
        self.pins[j] = -self.weights[j]
        self.free[j] = 0.0

"""What Newton and L-BFGS share: how far to step, and when to stop."""

from __future__ import annotations

from array import array
from typing import Any, Callable

from ..linalg import Matrix, Vector, add_scaled
from ..objective import Objective, Point

Move = Callable[[float], Point]


def straight(objective: Objective, point: Point, step: Vector, ends: Matrix) -> Move:
    """Points along a step, given the scores at its end. Scores are linear: no product is needed."""

    def move(t: float) -> Point:
        pairs = objective.kernel.watch(zip(point.scores, ends))
        between: Any = (array("d", [a + t * (b - a) for a, b in zip(*pair)]) for pair in pairs)
        scores = ends if t == 1 else list(between)
        return objective.at(add_scaled(point.weights, t, step), scores)

    return move


def line_search(move: Move, point: Point, slope: float) -> tuple[Point, float]:
    """The first point that delivers some of the fall that the slope promises, and its t.

    If none does, that is the same point, and 0.
    """
    t, value = 1.0, point.value
    noise = 1e-13 * value  # a smaller fall cannot be seen in floats, and is taken on trust
    while slope < 0 and t > 1e-20:
        trial = move(t)
        rise = trial.value - value
        if rise <= (1e-4 * t * slope if -slope > noise else noise):
            return trial, t
        del trial
        # Go to the bottom of the parabola through what we know, within reason.
        t *= min(0.5, max(0.1, t * slope / (t * slope - rise) / 2))
    return point, 0.0


def is_converged(value: float, slope: float, gradient: Vector, tol: float) -> bool:
    """A full step would gain about -slope / 2. That alone is not enough: one outlier can make
    the objective look steeply curved, and the gain tiny, where the gradient is still large.
    """
    return -slope / 2 <= tol * value and max(map(abs, gradient)) <= tol**0.5

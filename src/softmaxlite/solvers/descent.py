"""Gradient descent, exactly as it is taught: no scaling, no line search, no momentum."""

from __future__ import annotations

from math import hypot, isfinite
from random import Random
from typing import Iterator, Optional, Tuple

from ..linalg import Vector, add_scaled
from ..objective import Objective, Point

Path = Iterator[Tuple[Point, Optional[str]]]


def random_weights(rows: int, features: int, intercept: bool, seed: int | None) -> Vector:
    """W row by row, and then b, drawn uniformly from [-1, 1]."""
    draw = Random(seed).uniform
    weights = [[draw(-1, 1) for _ in range(features)] for _ in range(rows)]
    if intercept:
        for row in weights:
            row.append(draw(-1, 1))
    return [weight for row in weights for weight in row]


def descend(objective: Objective, point: Point, rate: float, stop: str, tol: float) -> Path:
    """Step against the gradient, again and again, until the `stop` rule is met."""
    gradient = objective.gradient(point)
    changes = []
    while True:
        before = point.value
        point = objective.at(add_scaled(point.weights, -rate, gradient))
        if not isfinite(point.value):  # the steps are so long that the scores overflow
            yield point, "stalled"
        gradient = objective.gradient(point)
        changes.append(abs(point.value - before))
        done = on_plateau(changes) if stop == "plateau" else hypot(*gradient) <= tol
        yield point, "converged" if done else None


def on_plateau(changes: Vector) -> bool:
    """From the tenth iteration on: is the last change under 1/100 of the first nine's mean?

    >>> on_plateau([1.0] * 9 + [0.02]), on_plateau([1.0] * 9 + [0.005]), on_plateau([1.0, 0.0])
    (False, True, False)
    """
    return len(changes) >= 10 and changes[-1] <= sum(changes[:9]) / 9 / 100

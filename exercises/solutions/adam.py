"""Adam (Kingma and Ba): momentum, with each weight's step divided by its typical gradient."""

from __future__ import annotations

from itertools import count
from math import sqrt

from ..linalg import Vector, add_scaled
from . import Function, Iterates, Progress

MEAN_DECAY, SQUARE_DECAY = 0.9, 0.999
EPSILON = 1e-8  # so that a weight with no gradient does not divide by zero


def adam(objective: Function, start: Vector, rate: float, tol: float) -> Iterates:
    """Yield the start, and then every iterate. It has converged when no slope exceeds `tol`."""
    point = objective.at(start)
    yield Progress(point.weights, point.value)
    means = squares = [0.0] * len(start)
    for t in count(1):
        gradient = point.gradient
        means = [MEAN_DECAY * m + (1 - MEAN_DECAY) * g for m, g in zip(means, gradient)]
        squares = [SQUARE_DECAY * v + (1 - SQUARE_DECAY) * g * g for v, g in zip(squares, gradient)]
        # Both averages began at 0, so they are too small until their bias is corrected.
        direction = [
            m / (1 - MEAN_DECAY**t) / (sqrt(v / (1 - SQUARE_DECAY**t)) + EPSILON)
            for m, v in zip(means, squares)
        ]
        point = objective.at(add_scaled(point.weights, -rate, direction))
        converged = max(map(abs, point.gradient)) <= tol
        yield Progress(point.weights, point.value, "converged" if converged else None)

"""Adam (Kingma and Ba): momentum, with each weight's step divided by its typical gradient.

Exercise 6. Copy this file to src/softmaxlite/solvers/, and fill it in there.
"""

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
    raise NotImplementedError

"""Gradient descent, exactly as it is taught: no scaling, no line search, no momentum."""

from __future__ import annotations

from collections import deque
from math import hypot
from random import Random

from ..errors import InputError
from ..linalg import Vector, add_scaled
from . import Function, Iterates, Progress

RECENT = 10  # iterations
VISIBLE_RISE = 1.001  # times the objective before; short enough steps never go uphill at all
HOPELESS_RISE = 1e100  # of the objective; the next steps would only overflow


def random_weights(rows: int, features: int, seed: int | None, *, intercept: bool) -> Vector:
    """W row by row, and then b, drawn uniformly from [-1, 1]."""
    draw = Random(seed).uniform
    weights = [[draw(-1, 1) for _ in range(features)] for _ in range(rows)]
    if intercept:
        for row in weights:
            row.append(draw(-1, 1))
    return [weight for row in weights for weight in row]


def descend(objective: Function, start: Vector, rate: float, stop: str, tol: float) -> Iterates:
    """Step against the gradient, again and again, until the `stop` rule is met."""
    point = objective.at(start)
    yield Progress(point.weights, point.value)
    ceiling = point.value + HOPELESS_RISE
    changes = []
    recent = deque([point.value], maxlen=RECENT)
    while True:
        before = point.value
        point = objective.at(add_scaled(point.weights, -rate, point.gradient))
        if not point.value < ceiling:
            raise uphill_error(rate)
        changes.append(abs(point.value - before))
        done = on_plateau(changes) if stop == "plateau" else hypot(*point.gradient) <= tol
        recent.append(point.value)
        status = "converged" if done else None
        if done and stop == "plateau" and oscillates(list(recent)):
            status = "stalled"
        yield Progress(point.weights, point.value, status)


def oscillates(values: Vector) -> bool:
    """Steps that are too long overshoot the minimum, and may land twice at the same value.

    >>> oscillates([183, 22, 166, 165]), oscillates([183, 166, 165])
    (True, False)
    """
    return any(after > VISIBLE_RISE * before for before, after in zip(values, values[1:]))


def on_plateau(changes: Vector) -> bool:
    """From the tenth iteration on: is the last change under 1/100 of the first nine's mean?

    >>> on_plateau([1.0] * 9 + [0.02]), on_plateau([1.0] * 9 + [0.005]), on_plateau([1.0, 0.0])
    (False, True, False)
    """
    return len(changes) >= 10 and changes[-1] <= sum(changes[:9]) / 9 / 100


def uphill_error(rate: float) -> InputError:
    return InputError(
        f"gradient descent went uphill: the learning rate {rate} is too large for these"
        ' features. Lower learning_rate, or use solver="auto"'
    )

"""What Newton and L-BFGS share: how far to step, and when to stop."""

from __future__ import annotations

from math import sqrt
from typing import Callable, Protocol, TypeVar

from ..linalg import Vector, add_scaled
from ..objective import Point
from . import Function

ENOUGH = 1e-4  # the fraction of the predicted decrease that a step must deliver (Armijo's rule)
INVISIBLE = 1e-13  # the fraction of the objective under which floats cannot show a decrease
SHORTEST = 1e-20  # the fraction of a step at which the search gives up


class HasValue(Protocol):
    @property
    def value(self) -> float: ...


Trial = TypeVar("Trial", bound=HasValue)


def straight(objective: Function, weights: Vector, step: Vector) -> Callable[[float], Point]:
    """The points along a step: t = 0 is its start, and t = 1 its end."""
    return lambda t: objective.at(add_scaled(weights, t, step))


def line_search(move: Callable[[float], Trial], point: Trial, slope: float) -> tuple[Trial, float]:
    """The first point that delivers some of the decrease that the slope predicts, and its t.

    If none does, that is the same point, and 0.
    """
    noise = INVISIBLE * point.value
    t = 1.0
    while slope < 0 and t > SHORTEST:
        trial = move(t)
        rise = trial.value - point.value
        # A decrease that is too small to see is taken on trust.
        allowed_rise = ENOUGH * t * slope if -slope > noise else noise
        if rise <= allowed_rise:
            return trial, t
        del trial  # on large data, two trials at once would take much memory
        # Go to the bottom of the parabola through what we know: from a tenth to a half as far.
        bottom = t * slope / (t * slope - rise) / 2
        t *= min(0.5, max(0.1, bottom))
    return point, 0.0


def is_converged(value: float, slope: float, gradient: Vector, tol: float) -> bool:
    """A full step would gain about -slope / 2. That alone is not enough: one outlier can make
    the objective look steeply curved, and the gain tiny, where the gradient is still large.
    """
    return -slope / 2 <= tol * value and max(map(abs, gradient)) <= sqrt(tol)


def status(*, converged: bool, moved: bool) -> str | None:
    if converged:
        return "converged"
    return None if moved else "stalled"

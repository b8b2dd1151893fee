"""Conjugate gradients: the way to the bottom of Newton's bowl, by products with the Hessian.

Each step goes to the lowest point along a direction, and each direction is turned so as not to
undo the step before. A guess at H^-1 proposes the directions: the better it is, the fewer they are.
"""

from __future__ import annotations

from math import inf
from typing import Callable, Iterator, NamedTuple

from ...linalg import Vector, add_scaled, dot


class Partway(NamedTuple):
    """The step so far, its gain, the slope that is left, and what the guess promises from that."""

    step: Vector
    gain: float
    slope: Vector
    promise: float


def conjugate_gradients(
    times: Callable[[Vector, float], Vector], guess: Callable[[Vector], Vector], gradient: Vector
) -> Iterator[Partway]:
    """First the start, and then each step. `times(v, size)` is H v, given roughly v^T H v.

    >>> *_, (step, gain, _, _) = conjugate_gradients(lambda v, _: [2 * v[0]], list, [4.0])
    >>> step, gain
    ([-2.0], 4.0)
    """
    direction = guess(gradient)
    here = Partway([0.0] * len(gradient), 0.0, gradient, dot(gradient, direction) / 2)
    yield here
    length = 1.0
    while here.promise > 0:
        turn = times(direction, 2 * here.promise / length)
        curvature = dot(direction, turn)
        rise = dot(direction, here.slope)
        if not (0 < curvature < inf and 0 < rise / curvature < inf):
            return
        length = rise / curvature
        slope = add_scaled(here.slope, -length, turn)
        proposal = guess(slope)
        step = add_scaled(here.step, -length, direction)
        here = Partway(step, here.gain + length * rise / 2, slope, dot(slope, proposal) / 2)
        yield here
        direction = add_scaled(proposal, -dot(proposal, turn) / curvature, direction)

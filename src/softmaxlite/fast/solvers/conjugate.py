"""Conjugate gradients: the minimum of Newton's quadratic model, by products with the Hessian.

Each step goes to the lowest point along a direction, and each direction is turned so as not to
undo the step before. A preconditioner, which is a guess at H^-1, proposes the directions: the
better it is, the fewer they are.
"""

from __future__ import annotations

from math import inf
from typing import Callable, Iterator, NamedTuple

from ...linalg import Vector, add_scaled, dot


class Partway(NamedTuple):
    """The step so far, its decrease, and the slope that is left.

    `residual` is the further decrease that the preconditioner predicts from that slope.
    """

    step: Vector
    decrease: float
    slope: Vector
    residual: float


def conjugate_gradients(
    times: Callable[[Vector, float], Vector],
    precondition: Callable[[Vector], Vector],
    gradient: Vector,
) -> Iterator[Partway]:
    """First the start, and then each step. `times(v, size)` is H v, given roughly v^T H v.

    >>> *_, end = conjugate_gradients(lambda v, _: [2 * v[0]], list, [4.0])
    >>> end.step, end.decrease
    ([-2.0], 4.0)
    """
    direction = precondition(gradient)
    here = Partway([0.0] * len(gradient), 0.0, gradient, dot(gradient, direction) / 2)
    yield here
    length = 1.0
    while here.residual > 0:
        slope_change = times(direction, 2 * here.residual / length)
        curvature = dot(direction, slope_change)
        rise = dot(direction, here.slope)
        if not (0 < curvature < inf and 0 < rise / curvature < inf):
            return
        length = rise / curvature
        slope = add_scaled(here.slope, -length, slope_change)
        proposal = precondition(slope)
        step = add_scaled(here.step, -length, direction)
        here = Partway(step, here.decrease + length * rise / 2, slope, dot(slope, proposal) / 2)
        yield here
        direction = add_scaled(proposal, -dot(proposal, slope_change) / curvature, direction)

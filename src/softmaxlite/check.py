"""A gradient check, for your own code as much as for ours."""

from __future__ import annotations

from math import hypot
from typing import Callable, Sequence

from .errors import InputError
from .linalg import Vector, add_scaled

__all__ = ["check_gradient"]


def check_gradient(
    function: Callable[[Vector], float],
    gradient: Callable[[Vector], Sequence[float]],
    point: Sequence[float],
) -> float:
    """How far `gradient(point)` is from the slopes of `function`, relative to their size.

    Each slope is measured as (f(x + h) - f(x - h)) / 2h. Under 1e-6 is right; over 1e-3 is a bug.

    >>> check_gradient(lambda x: x[0] ** 2, lambda x: [2 * x[0]], [3.0]) < 1e-9
    True
    >>> round(check_gradient(lambda x: x[0] ** 2, lambda x: [x[0]], [3.0]), 6)
    0.5
    """
    claimed, measured = list(gradient(list(point))), []
    if len(claimed) != len(point):
        raise InputError(f"the gradient has {len(claimed)} entries: it needs {len(point)}")
    for j, x in enumerate(point):
        h = 1e-5 * max(1.0, abs(x))  # near the cube root of float precision, where error is least
        axis = [float(i == j) for i in range(len(point))]
        rise = function(add_scaled(point, h, axis)) - function(add_scaled(point, -h, axis))
        measured.append(rise / (2 * h))
    size = max(hypot(*claimed), hypot(*measured))
    return hypot(*add_scaled(claimed, -1, measured)) / (size or 1.0)

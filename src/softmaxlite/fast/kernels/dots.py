"""A matrix times many vectors, by way of Pythagoras.

`math.dist` is the one loop over two sequences of floats that every supported CPython runs in C,
five times faster than `dot`. For vectors of length 1,  a . b = 1 - dist(a, b)^2 / 2.
"""

from __future__ import annotations

from math import dist, hypot
from sys import implementation
from typing import Iterable, Sequence

from ...linalg import Vector, matvec
from ...training import Clock
from ..deadline import watch

CPYTHON = implementation.name == "cpython"


class Dots:
    """PyPy compiles the plain loop, and its `dist` is slow, so there the rows stay as they are."""

    def __init__(self, rows: Iterable[Sequence[float]], clock: Clock) -> None:
        self.clock = clock
        if CPYTHON:
            self.unit_rows = list(map(_unit_vector, rows))
        else:
            self.rows = list(map(list, rows))

    def times(self, vector: Vector) -> Vector:
        if not CPYTHON:
            return matvec(watch(self.clock, self.rows), vector)
        b, size = _unit_vector(vector)
        rows = watch(self.clock, self.unit_rows)
        return [(1 - dist(a, b) ** 2 / 2) * length * size for a, length in rows]


def _unit_vector(vector: Sequence[float]) -> tuple[tuple[float, ...], float]:
    length = hypot(*vector)
    divisor = length or 1.0
    return tuple([x / divisor for x in vector]), length

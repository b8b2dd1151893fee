"""A matrix times many vectors, by way of Pythagoras.

`math.dist` is the one loop over two sequences of floats that every supported CPython runs in C,
five times faster than `dot`. For vectors of length 1,  a . b = 1 - dist(a, b)^2 / 2.
"""

from __future__ import annotations

from math import dist, hypot
from sys import implementation
from typing import Any, Iterable, Sequence

from ..clock import Watch
from ..linalg import Vector, matvec

CPYTHON = implementation.name == "cpython"


class Dots:
    def __init__(self, rows: Iterable[Sequence[float]]) -> None:
        self.rows: list[Any] = list(map(_unit_vector if CPYTHON else list, rows))

    def times(self, vector: Vector, watch: Watch = iter) -> Vector:
        if not CPYTHON:  # PyPy compiles the plain loop, and its `dist` is slow
            return matvec(watch(self.rows), vector)
        b, size = _unit_vector(vector)
        return [(1 - dist(a, b) ** 2 / 2) * length * size for a, length in watch(self.rows)]


def _unit_vector(vector: Sequence[float]) -> tuple[tuple[float, ...], float]:
    length = hypot(*vector)
    divisor = length or 1.0
    return tuple([x / divisor for x in vector]), length

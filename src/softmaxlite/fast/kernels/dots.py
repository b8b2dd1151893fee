"""A matrix times many vectors, by way of Pythagoras.

`math.dist` is the one loop over two sequences of floats that every supported CPython runs in C,
four times faster than `dot`. For vectors of length 1,  a . b = 1 - dist(a, b)^2 / 2.
"""

from __future__ import annotations

from math import dist, hypot, sqrt
from operator import sub
from sys import implementation
from typing import Iterable, Sequence

from ...linalg import Matrix, Vector, matvec, symmetric, times
from ...training import Clock
from ..deadline import watch

CPYTHON = implementation.name == "cpython"


class Dots:
    """PyPy compiles the plain loop, and its `dist` is slow, so there the rows stay as they are."""

    def __init__(self, rows: Iterable[Sequence[float]]) -> None:
        if CPYTHON:
            self.unit_rows = list(map(_unit_vector, rows))
        else:
            self.rows = list(map(list, rows))

    def times(self, vector: Vector) -> Vector:
        if not CPYTHON:
            return matvec(self.rows, vector)
        b, size = _unit_vector(vector)
        return [(1 - dist(a, b) ** 2 / 2) * length * size for a, length in self.unit_rows]


def squared_distance(a: Vector, b: Vector) -> float:
    return dist(a, b) ** 2 if CPYTHON else sum([x * x for x in map(sub, a, b)])


def sum_of_squares(columns: Iterable[Sequence[float]], amounts: Vector, clock: Clock) -> Matrix:
    """The sum of amounts[i] times x_i x_i^T. No amount is negative: each column takes its root."""
    roots = list(map(sqrt, amounts))
    rooted = (times(roots, column) for column in watch(clock, columns))
    if CPYTHON:
        units = list(map(_unit_vector, rooted))
        lower = [
            [(1 - dist(a, b) ** 2 / 2) * length * size for a, length in units[: j + 1]]
            for j, (b, size) in enumerate(watch(clock, units))
        ]
    else:
        plain = list(rooted)
        lower = [matvec(plain[: j + 1], column) for j, column in enumerate(watch(clock, plain))]
    return symmetric(lower)


def _unit_vector(vector: Sequence[float]) -> tuple[tuple[float, ...], float]:
    length = hypot(*vector)
    divisor = length or 1.0
    return tuple([x / divisor for x in vector]), length

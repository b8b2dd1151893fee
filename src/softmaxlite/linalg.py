"""Vectors and matrices as lists. A matrix is a list of its rows.

Reading order: this file, softmax.py, objective.py, solvers/descent.py.
"""

from __future__ import annotations

from math import inf, sqrt
from operator import mul
from typing import Iterable, List, Sequence

Vector = List[float]
Matrix = List[Vector]


def dot(a: Iterable[float], b: Iterable[float]) -> float:
    """The sum of a[i] * b[i], as far as the shorter one goes.

    >>> dot([1, 2, 3], [4, 5, 6])
    32
    """
    return sum(map(mul, a, b))  # type: ignore[no-any-return]


def add_scaled(a: Iterable[float], t: float, b: Iterable[float]) -> Vector:
    """a + t b: from a, a step of size t along b.

    >>> add_scaled([1, 2], 10, [3, 4])
    [31, 42]
    """
    return [x + t * y for x, y in zip(a, b)]


def matvec(matrix: Iterable[Sequence[float]], vector: Sequence[float]) -> Vector:
    """A matrix times a vector: one dot product for each row.

    >>> matvec([[1, 2], [3, 4]], [10, 1])
    [12, 34]
    """
    return [dot(row, vector) for row in matrix]


def transpose(matrix: Iterable[Sequence[float]]) -> Matrix:
    """Rows become columns.

    >>> transpose([[1, 2, 3], [4, 5, 6]])
    [[1, 4], [2, 5], [3, 6]]
    """
    return [list(column) for column in zip(*matrix)]


def cholesky(matrix: Iterable[Vector]) -> Matrix:
    """The square root of a symmetric matrix A: a lower triangle L with L L^T = A.

    >>> cholesky([[4, 2], [2, 10]])
    [[2.0], [1.0, 3.0]]

    A row that merely combines earlier rows has nothing left for its diagonal (1e-12 of it is
    rounding error). It gets inf there, so that `cholesky_solve` sets its unknown to zero.

    >>> cholesky([[4, 2], [2, 1]])
    [[2.0], [1.0, inf]]
    """
    lower: Matrix = []
    for i, row in enumerate(matrix):
        left = solve_lower(lower, row)
        rest = row[i] - dot(left, left)
        lower.append([*left, sqrt(rest) if rest > 1e-12 * abs(row[i]) else inf])
    return lower


def solve_lower(lower: Matrix, b: Sequence[float]) -> Vector:
    """The x with L x = b, found from the first row down.

    >>> solve_lower([[2], [1, 3]], [8, 19])
    [4.0, 5.0]
    """
    x: Vector = []
    for row, target in zip(lower, b):
        x.append((target - dot(row, x)) / row[-1])
    return x


def flip(lower: Matrix) -> Matrix:
    """L^T with its rows and columns reversed, which is a lower triangle again.

    >>> flip([[2], [1, 3]])
    [[3], [1, 2]]
    """
    return [[row[j] for row in reversed(lower[j:])] for j in reversed(range(len(lower)))]


def cholesky_solve(lower: Matrix, b: Sequence[float]) -> Vector:
    """The x with A x = b, given L = cholesky(A): solve with L, then backwards with L^T.

    >>> cholesky_solve(cholesky([[4, 2], [2, 10]]), [8, 22])
    [1.0, 2.0]
    """
    return solve_lower(flip(lower), solve_lower(lower, b)[::-1])[::-1]

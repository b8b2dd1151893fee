"""Vectors and matrices as lists. A matrix is a list of its rows.

Reading order: this file, softmax.py, objective.py, scaling.py, solvers/newton.py and
training.py. They hold all the mathematics of a small fit.
"""

from __future__ import annotations

from math import inf, sqrt
from operator import mul
from typing import Dict, Iterable, List, Sequence

Vector = List[float]
Matrix = List[Vector]
SparseVector = Dict[int, float]  # from place to value; a place that is not listed holds 0

ROUNDING_ERROR = 1e-12  # the fraction of a number that thousands of operations on floats can lose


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


def times(a: Iterable[float], b: Iterable[float]) -> Vector:
    """a[i] * b[i], for each i.

    >>> times([1, 2], [3, 4])
    [3, 8]
    """
    return list(map(mul, a, b))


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


def symmetric(lower: Matrix) -> Matrix:
    """The symmetric matrix that has this lower triangle.

    >>> symmetric([[1], [2, 3]])
    [[1, 2], [2, 3]]
    """
    return [row + [later[j] for later in lower[j + 1 :]] for j, row in enumerate(lower)]


def split(flat: Vector, width: int) -> Matrix:
    """One long vector, cut into rows.

    >>> split([1, 2, 3, 4], 2)
    [[1, 2], [3, 4]]
    """
    return [flat[start : start + width] for start in range(0, len(flat), width)]


class Dense:
    """A table of data, X, and the three products that training takes with it.

    >>> X = Dense(columns=[[1, 3], [2, 4]])
    >>> X.products([[10, 1]]), X.sum_of_rows([1, -1])
    ([[12], [34]], [-2, -2])
    >>> X.sum_of_squares([10, 0])
    [[10, 20], [20, 40]]
    """

    def __init__(self, columns: Matrix) -> None:
        self.columns = columns
        self.rows = transpose(columns)

    def products(self, W: Matrix) -> Matrix:
        """W x, for each row x."""
        return [matvec(W, x) for x in self.rows]

    def sum_of_rows(self, amounts: Vector) -> Vector:
        """The sum of amounts[i] times row i."""
        return matvec(self.columns, amounts)

    def sum_of_squares(self, amounts: Vector) -> Matrix:
        """The sum of amounts[i] times x_i x_i^T. It is symmetric, so half is a copy."""
        lower = [
            matvec(self.columns[: j + 1], times(amounts, column))
            for j, column in enumerate(self.columns)
        ]
        return symmetric(lower)

    def column(self, j: int) -> Vector:
        return self.columns[j]


class Sparse:
    """The same, for a table that is mostly zeros, such as counts of words. Zeros cost nothing.

    >>> X = Sparse(columns=[{0: 1}, {0: 2, 1: 4}], n_rows=2)
    >>> X.products([[10, 1]]), X.sum_of_rows([1, -1])
    ([[12], [4]], [1, -2])
    """

    def __init__(self, columns: list[SparseVector], n_rows: int) -> None:
        self.columns = columns
        self.rows: list[SparseVector] = [{} for _ in range(n_rows)]
        for j, column in enumerate(columns):
            for i, value in column.items():
                self.rows[i][j] = value

    def products(self, W: Matrix) -> Matrix:
        return [sparse_matvec(W, x) for x in self.rows]

    def sum_of_rows(self, amounts: Vector) -> Vector:
        return [sparse_dot(column, amounts) for column in self.columns]

    def sum_of_squares(self, amounts: Vector) -> Matrix:
        lower = [[0.0] * (j + 1) for j in range(len(self.columns))]
        for row, amount in zip(self.rows, amounts):
            so_far = []  # a row lists its cells from left to right, so these have m <= j
            for j, x in row.items():
                so_far.append((j, x))
                sums, multiplier = lower[j], amount * x
                for m, other in so_far:
                    sums[m] += multiplier * other
        return symmetric(lower)

    def column(self, j: int) -> Vector:
        return [row.get(j, 0.0) for row in self.rows]


def column_means(matrix: Matrix) -> Vector:
    """
    >>> column_means([[1, 2], [3, 6]])
    [2.0, 4.0]
    """
    return [sum(column) / len(matrix) for column in zip(*matrix)]


def sparse_dot(a: SparseVector, b: Vector) -> float:
    """The dot product, over the places that a lists."""
    return dot(a.values(), map(b.__getitem__, a))


def sparse_matvec(matrix: Iterable[Vector], x: SparseVector) -> Vector:
    """The dot product of each row with x, over the places that x lists.

    >>> sparse_matvec([[1, 2, 3], [4, 5, 6]], {0: 10, 2: 1})
    [13, 46]
    """
    places, values = list(x), list(x.values())
    return [sum(map(mul, values, map(row.__getitem__, places))) for row in matrix]


def cholesky(matrix: Iterable[Vector]) -> Matrix:
    """The square root of a symmetric matrix A: a lower triangle L with L L^T = A.

    >>> cholesky([[4, 2], [2, 10]])
    [[2.0], [1.0, 3.0]]

    A row that merely combines earlier rows has nothing left for its diagonal but rounding
    error. It gets inf there, so that `cholesky_solve` sets its unknown to zero.

    >>> cholesky([[4, 2], [2, 1]])
    [[2.0], [1.0, inf]]
    """
    lower: Matrix = []
    for i, row in enumerate(matrix):
        left = solve_lower(lower, row)
        rest = row[i] - dot(left, left)
        lower.append([*left, sqrt(rest) if rest > ROUNDING_ERROR * abs(row[i]) else inf])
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

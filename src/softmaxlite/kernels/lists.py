"""The plain kernel: `scores`, `loss` and `gradient` are the textbook formulas on lists.

It is also the interface. The fast kernels inherit from it and are tested against it.
"""

from __future__ import annotations

from array import array
from functools import cached_property
from operator import add, mul
from typing import Any, Iterable, Sequence

from ..clock import Clock
from ..linalg import Matrix, Vector, dot, matvec, transpose
from ..softmax import loss_and_residuals
from .column import Column, picker


class ListKernel:
    """`precise` asks a fast kernel to be built for all of a float's digits, not for speed."""

    cell_cost = 30.0

    def __init__(self, columns: list[Column], n: int, clock: Clock, precise: bool) -> None:
        self.columns, self.n, self.clock, self.precise = columns, n, clock, precise
        self.watch, self.row_size = clock.watch, sum(len(c.values) for c in columns) / n

    def column(self, j: int) -> Vector:
        return self.columns[j].floats()

    @cached_property
    def _by_column(self) -> Matrix:
        return [column.floats() for column in self.watch(self.columns)]

    @cached_property
    def _by_row(self) -> Matrix:
        return [list(row) for row in self.watch(zip(*self._by_column))]

    def scores(self, weights: Iterable[Vector]) -> Matrix:
        """X w, for each row w of the weights."""
        return [matvec(self.watch(self._by_row), w) for w in weights]

    def loss(self, scores: Matrix, labels: list[int], shares: Vector) -> tuple[float, Matrix]:
        """The mean loss, and its derivative by each score."""
        losses, residuals = zip(*map(loss_and_residuals, self.watch(zip(*scores)), labels))
        return dot(shares, losses), [list(map(mul, shares, r)) for r in transpose(residuals)]

    def gradient(self, residuals: Iterable[Vector]) -> Matrix:
        """X^T r, for each class's residuals r."""
        return [matvec(self.watch(self._by_column), r) for r in residuals]

    # What follows serves L-BFGS, which can trade precision for speed. This kernel never does.

    def rough_scores(self, weights: Matrix, grains: Vector, base: Any) -> tuple[Any, Any]:
        """The weights, each row rounded to its grain, and `base` plus their exact scores.

        A negative grain leaves the choice to the kernel.
        """
        return weights, [list(map(add, *pair)) for pair in zip(self.scores(weights), base)]

    def rough_gradient(self, residuals: Vector, grain: float, memo: list[Any]) -> Vector:
        """X^T r for one class, r rounded likewise. `memo` carries over from call to call."""
        return self.gradient([residuals])[0]

    def squares(self, weights: Vector) -> Vector:
        """The weighted sum of squares of each column."""
        columns = map(self.column, self.watch(range(len(self.columns))))
        return [dot(map(mul, weights, x), x) for x in columns]

    def take(self, rows: Sequence[int]) -> ListKernel:
        """The same kind of kernel, on some of the rows."""
        pick, columns = picker(rows), []
        for column in self.watch(self.columns):
            values, small = pick(column.values), isinstance(column.values, bytearray)
            columns.append(
                column._replace(values=bytearray(values) if small else array("d", values))
            )
        return type(self)(columns, len(rows), self.clock, self.precise)

    def cost(self, n: float) -> float:
        """Roughly the nanoseconds for one class's product with n rows. Only ratios matter."""
        return n * (250 + self.cell_cost * self.row_size) + 300 * len(self.columns)

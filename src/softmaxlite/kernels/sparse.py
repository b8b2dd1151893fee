"""The kernel for mapping rows: its time and memory follow the non-zero cells."""

from __future__ import annotations

from functools import cached_property
from itertools import repeat
from operator import mul
from typing import Any, Callable, Iterable, Optional, Sequence, Tuple

from ..linalg import Matrix, Vector
from .batch import BatchKernel
from .column import Column, picker

# A row or a column: what gathers the matching items of a vector, and the values (None if all 1).
Line = Tuple[Callable[[Sequence[Any]], Sequence[Any]], Optional[Vector]]


class SparseKernel(BatchKernel):
    def column(self, j: int) -> Vector:
        dense = [0.0] * self.n
        for i, x in zip(self.columns[j].rows, self._by_column[j]):
            dense[i] = x
        return dense

    @cached_property
    def _column_lines(self) -> list[Line]:
        return [_line(c.rows, x) for c, x in self.watch(zip(self.columns, self._by_column))]

    @cached_property
    def _row_lines(self) -> list[Line]:
        columns = (zip(c.rows, self._by_column[j]) for j, c in enumerate(self.columns))
        return [_line(*row) for row in self._transposed(columns, self.n)]

    def _transposed(self, lines: Iterable[Any], size: int) -> Iterable[tuple[list[int], Vector]]:
        """From lines of (index, value) pairs, the indices and values of each line across them."""
        cells: list[list[Any]] = [[] for _ in range(size)]
        for i, line in enumerate(self.watch(lines)):
            for j, x in line:
                cells[j] += i, x
        return ((found[::2], found[1::2]) for found in self.watch(cells))

    def _times(self, lines: list[Line], vector: Vector) -> Vector:
        return [
            sum(map(mul, values, pick(vector)) if values else pick(vector), 0.0)
            for pick, values in self.watch(lines)
        ]

    def scores(self, weights: Iterable[Vector]) -> Matrix:
        return [self._times(self._row_lines, w) for w in weights]

    def gradient(self, residuals: Iterable[Vector]) -> Matrix:
        return [self._times(self._column_lines, r) for r in residuals]

    def squares(self, weights: Vector) -> Vector:
        lines = [(pick, x and list(map(mul, x, x))) for pick, x in self.watch(self._column_lines)]
        return self._times(lines, weights)

    def take(self, rows: Sequence[int]) -> SparseKernel:
        lines, numbers = [self._row_lines[i] for i in rows], list(range(len(self.columns)))
        pairs = (zip(pick(numbers), values or repeat(1.0)) for pick, values in lines)
        columns = [Column(x, 0, 1, 1, at) for at, x in self._transposed(pairs, len(numbers))]
        part = SparseKernel(columns, len(rows), self.clock, self.precise)
        part._row_lines = lines
        return part


def _line(indices: Sequence[int], values: Vector) -> Line:
    return picker(indices), None if values.count(1) == len(values) else values

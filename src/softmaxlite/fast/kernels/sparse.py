"""The kernel for mapping rows: its time and memory follow the non-zero cells."""

from __future__ import annotations

from functools import cached_property
from operator import mul
from typing import Iterable, Optional, Sequence, Tuple

from ...features.columns import Column, with_zeros
from ...linalg import Vector, times
from ...training import Clock
from ..deadline import watch
from .gather import Gather, gatherer
from .kernel import Kernel, Scores

# A row or a column: what gathers the matching items of a vector, and the values (None if all 1).
Line = Tuple[Gather, Optional[Sequence[float]]]


class SparseKernel(Kernel):
    def __init__(self, columns: list[Column], n: int, clock: Clock) -> None:
        super().__init__(n, len(columns), sum(len(column.rows) for column in columns), clock)
        self.columns = columns

    @cached_property
    def column_lines(self) -> list[Line]:
        return [_line(*column) for column in watch(self.clock, self.columns)]

    @cached_property
    def row_lines(self) -> list[Line]:
        return [_line(*row) for row in self.transposed(self.columns, self.n)]

    def transposed(self, lines: Iterable[Column], size: int) -> Iterable[Column]:
        """From the places and values of columns, those of the `size` rows; or the reverse."""
        places: list[list[int]] = [[] for _ in range(size)]
        values: list[Vector] = [[] for _ in range(size)]
        for i, line in enumerate(watch(self.clock, lines)):
            for j, x in zip(*line):
                places[j].append(i)
                values[j].append(x)
        return map(Column, watch(self.clock, places), values)

    def cells(self, j: int) -> Column:
        return self.columns[j]

    def column(self, j: int) -> Vector:
        return list(with_zeros(self.columns[j], self.n).values)

    def scores(self, weights: Vector) -> Scores:
        return self._times(self.row_lines, weights)

    def gradient(self, residuals: Vector) -> Vector:
        return self._times(self.column_lines, residuals)

    def squares(self, row_weights: Vector) -> Vector:
        lines = watch(self.clock, self.column_lines)
        squared = [(gather, times(x, x) if x else None) for gather, x in lines]
        return self._times(squared, row_weights)

    def take(self, rows: Sequence[int]) -> SparseKernel:
        lines = [self.row_lines[i] for i in rows]
        numbers = list(range(self.width))  # gathering from these gives a line's places back
        cells = (_cells(line, numbers) for line in lines)
        part = SparseKernel(list(self.transposed(cells, self.width)), len(rows), self.clock)
        part.row_lines = lines
        return part

    def _times(self, lines: Iterable[Line], vector: Vector) -> Vector:
        return [
            sum(map(mul, values, gather(vector)) if values else gather(vector), 0.0)
            for gather, values in watch(self.clock, lines)
        ]


def _line(places: Sequence[int], values: Sequence[float]) -> Line:
    return gatherer(places), None if values.count(1) == len(values) else values


def _cells(line: Line, numbers: list[int]) -> Column:
    gather, values = line
    places: Sequence[int] = gather(numbers)  # type: ignore[assignment]
    return Column(places, values or [1.0] * len(places))

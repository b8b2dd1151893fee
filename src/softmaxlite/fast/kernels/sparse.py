"""The cells of X that are not packed, as floats: time and memory follow their number."""

from __future__ import annotations

from array import array
from collections import defaultdict
from functools import cached_property
from itertools import accumulate, chain, repeat
from typing import Iterable, Iterator, Mapping, MutableSequence, Sequence

from ...data.terms import TermColumn
from ...linalg import Vector
from ...training import Clock
from ..deadline import watch

CELLS_BETWEEN_LOOKS = 50_000  # at the clock: a few milliseconds


class Cells:
    """Three arrays, in the order of the rows: each cell's row, its column and its value.

    Each `add_` method adds these cells' part to a result that the packed part has begun.
    """

    def __init__(self, counts: Sequence[int], clock: Clock) -> None:
        """Room for so many cells in each row."""
        self.clock = clock
        self.starts = array("i", accumulate(counts, initial=0))
        self.count = self.starts[-1]
        self.rows = array("i", chain.from_iterable(map(repeat, range(len(counts)), counts)))
        self.places = array("i")
        self.values = array("d")

    @classmethod
    def of_columns(cls, columns: Mapping[int, TermColumn], n: int, clock: Clock) -> Cells:
        counts = [0] * n if columns else []
        for column in watch(clock, columns.values()):
            for i in column.rows:
                counts[i] += 1
        cells = cls(counts, clock)
        places = cells.places = array("i", [0]) * cells.count
        values = cells.values = array("d", [0]) * cells.count
        next_free = cells.starts[:]
        for j, column in watch(clock, columns.items()):
            for i, x in zip(*column):
                at = next_free[i]
                next_free[i] = at + 1
                places[at] = j
                values[at] = x
        return cells

    def take(self, rows: Sequence[int]) -> Cells:
        if not self.count:
            return self
        starts = self.starts
        part = Cells([starts[i + 1] - starts[i] for i in rows], self.clock)
        for i in rows:
            span = slice(starts[i], starts[i + 1])
            part.places += self.places[span]
            part.values += self.values[span]
        return part

    def occupied(self) -> list[int]:
        """The rows that have any cells."""
        return list(dict.fromkeys(self.rows))

    def add_scores(self, weights: Vector, scores: MutableSequence[float]) -> None:
        for run in self._runs():
            for i, j, x in run:
                scores[i] += x * weights[j]

    def add_gradient(self, residuals: Sequence[float], gradient: Vector) -> None:
        for run in self._runs():
            for i, j, x in run:
                gradient[j] += x * residuals[i]

    def add_squares(self, amounts: Vector, squares: Vector) -> None:
        for run in self._runs():
            for i, j, x in run:
                squares[j] += amounts[i] * x * x

    def add_column(self, j: int, column: Vector) -> None:
        for at in self.by_column.get(j, ()):
            column[self.rows[at]] += self.values[at]

    @cached_property
    def by_column(self) -> dict[int, list[int]]:
        found = defaultdict(list)
        for at, j in enumerate(self.places):
            found[j].append(at)
        return found

    def _runs(self) -> Iterator[Iterable[tuple[int, int, float]]]:
        for start in watch(self.clock, range(0, self.count, CELLS_BETWEEN_LOOKS)):
            run = slice(start, start + CELLS_BETWEEN_LOOKS)
            yield zip(self.rows[run], self.places[run], self.values[run])

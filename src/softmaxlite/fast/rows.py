"""Rows of whole numbers, for the dual. A text never passes through columns."""

from __future__ import annotations

from array import array
from collections import Counter
from math import hypot, sqrt
from operator import mul, sub
from typing import Dict, List, Sequence, Tuple

from ..data.rows import Vocabulary, with_zeros
from ..data.samples import Samples
from ..linalg import Vector, dot
from ..records.text import TEXT_LENGTH, tf_idf
from ..training import Clock
from .deadline import watch
from .measure import Measured

MOST_CODES_PER_UNIT = 2**14
LONGEST_ROW = 2**20  # in codes, so that a lane has room for the product of two rows
SKEWED = 5  # times a typical row's length; a column with a larger cell is left out of the dual
INTERCEPT_LENGTH = 0.25  # of a typical row's length

CodedRow = Tuple[List[int], Sequence[int], float]  # places, codes, and the square of its length


class CodedRows(Dict[int, CodedRow]):
    """A row is finished when it is first asked for, so that a time limit finds a model under way.

    Each column is multiplied by its entry in `factors`, which gives them all a ridge of 1 / n.
    The `skewed` columns are left out. Dense columns are centred on their means, because the
    visits to two rows interfere by as much as the rows point the same way.
    """

    def __init__(
        self, samples: Samples, columns: list[Measured], ridge: Vector, clock: Clock
    ) -> None:
        """`ridge` is one class's: for these columns, the texts' terms, and any intercept."""
        self.samples = samples
        self.has_intercept = not ridge[-1]
        self.factors = factors = [1 / sqrt(samples.n * x) for x in ridge if x]

        self.idfs = [0.0] * len(columns)
        self.texts: list[tuple[Vocabulary, dict[str, int], float]] = []
        for text in samples.X.text_columns():
            places = {name: j for j, name in enumerate(text.frequencies, len(self.idfs))}
            if places:
                self.texts.append((text, places, TEXT_LENGTH * factors[len(self.idfs)]))
                self.idfs += text.idfs()
        text_length = hypot(*[length for _, _, length in self.texts])

        per_value = [factor / x.scaling.scale for factor, x in zip(factors, columns)]
        typical = hypot(text_length, *map(mul, per_value, (x.scaling.spread for x in columns)))
        self.skewed = [
            j for j, x in enumerate(columns) if factors[j] * x.largest_cell() > SKEWED * typical
        ]
        ordinary = sorted(set(range(len(columns))) - set(self.skewed))
        dense = {j: columns[j] for j in ordinary if _is_dense(columns[j], samples.n)}
        self.dense_places = list(dense)
        self._add_dense(dense, per_value, clock)
        self._add_sparse({j: columns[j] for j in ordinary if j not in dense}, per_value, clock)

        if self.has_intercept:
            factors.append(max(INTERCEPT_LENGTH * typical, 1.0))
        longest = max(hypot(*cells) for cells in watch(clock, self.cells))
        self.longest = hypot(longest, text_length, factors[-1])
        self.codes_per_unit = min(LONGEST_ROW / self.longest, MOST_CODES_PER_UNIT)

    def _add_dense(self, columns: dict[int, Measured], per_value: Vector, clock: Clock) -> None:
        n = self.samples.n
        self.means: Vector = []  # of each column as the other solvers see it
        values, origins, multipliers = [], [], []
        for j, x in watch(clock, columns.items()):
            values.append(with_zeros(x.column, n).values)
            origins.append(sum(values[-1]) / n if self.has_intercept else 0.0)
            multipliers.append(per_value[j] * x.step)
            self.means.append((origins[-1] * x.step - x.scaling.centre) / x.scaling.scale)
        rows = watch(clock, zip(*values)) if values else [()] * n
        self.cells = [array("d", [*map(mul, map(sub, row, origins), multipliers)]) for row in rows]

    def _add_sparse(self, columns: dict[int, Measured], per_value: Vector, clock: Clock) -> None:
        self.places: list[list[int]] = [[] for _ in self.cells]
        for j, x in watch(clock, columns.items()):
            for i, value in zip(*x.column):
                self.places[i].append(j)
                self.cells[i].append(value * per_value[j])

    def __missing__(self, i: int) -> CodedRow:
        per_unit = self.codes_per_unit
        places, cells = self.dense_places + self.places[i], [x * per_unit for x in self.cells[i]]
        del self.places[i][:], self.cells[i][:]
        for text, place_of, length in self.texts:
            counts = Counter(self.samples.X.tokens(text, i))
            found = list(map(place_of.__getitem__, counts))
            places += found
            cells += tf_idf(counts.values(), map(self.idfs.__getitem__, found), length * per_unit)
        if self.has_intercept:
            places.append(len(self.factors) - 1)
            cells.append(self.factors[-1] * per_unit)
        codes = array("i", [*map(float.__round__, cells)])
        row = self[i] = places, codes, (hypot(*cells) / per_unit) ** 2
        return row

    def score_of_means(self, weights: Vector) -> float:
        """The other solvers do not centre on the means, so their intercept is less by this."""
        return dot(map(weights.__getitem__, self.dense_places), self.means)


def _is_dense(x: Measured, n: int) -> bool:
    return len(x.column.rows) == n or bool(x.scaling.centre)

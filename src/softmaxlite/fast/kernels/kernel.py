"""X, and the products that a fit takes with it. A kernel changes the time, never the optimum.

X is the sum of three parts and the intercept's column of ones:

    packed   the columns that are well filled, as codes in long integers
    sparse   the other columns' cells, as floats
    far      outliers, as floats, so that a packed column's codes need not span them

Products are for all classes at once. The caller says what rounding it can bear; 0 means none.
"""

from __future__ import annotations

from array import array
from itertools import compress, repeat
from typing import Iterable, MutableSequence, Sequence

from ...data.terms import TermColumn
from ...linalg import Matrix, Vector, times
from ...training import Clock
from .gather import gatherer
from .packed import Packed, finest, quantised
from .sparse import Cells

Scores = MutableSequence[float]  # one class's, for each row

# Rough nanoseconds for both products of one class. They size samples and preconditioners.
CALL_COST = 40_000
ROW_COST = 300
COLUMN_COST = 150
LANE_COST = 350
LANE_BYTE_COST = 0.8
FLOAT_CELL_COST = 160


class Shape:
    """`places` has each lane's column. A constant lane has none: its place is -1, its step 0."""

    def __init__(self, width: int, places: list[int], *, has_intercept: bool) -> None:
        self.width = width
        self.places = places
        self.has_intercept = has_intercept
        self.lanes = {j: lane for lane, j in enumerate(places)}
        self.gather = gatherer(places)
        self.spread = gatherer([self.lanes.get(j, len(places)) for j in range(width)])


class Kernel:
    def __init__(self, shape: Shape, packed: Packed, sparse: Cells, far: Cells) -> None:
        self.shape = shape
        self.width = shape.width
        self.n = len(packed.rows)
        self.clock: Clock = packed.clock
        self.packed = packed
        self.sparse = sparse
        self.far = far

    def take(self, rows: Sequence[int]) -> Kernel:
        """The kernel of some of the rows, for many products."""
        codes = [self.packed.rows[i] for i in rows]
        packed = Packed(codes, self.packed.coding, self.clock, keeps=True)
        return Kernel(self.shape, packed, self.sparse.take(rows), self.far.take(rows))

    def cost(self, n: float) -> float:
        """Of one class's two products with n rows."""
        n_lanes = len(self.shape.places)
        row = LANE_BYTE_COST * n_lanes * self.packed.coding.lanes.size
        row += ROW_COST + FLOAT_CELL_COST * (self.sparse.count + self.far.count) / self.n
        return CALL_COST + COLUMN_COST * self.width + LANE_COST * n_lanes + n * row

    def rounded(self, weights: Vector, error: float) -> Vector:
        """Nearby weights, whose `scores` with this `error` are exact."""
        multipliers, quantum = self._multipliers(weights, error)
        rounded = list(weights)
        for j, step, multiplier in zip(self.shape.places, self.packed.coding.steps, multipliers):
            if step:
                rounded[j] = multiplier * quantum / step
        return rounded

    def scores(
        self, W: Matrix, error: float = 0.0, bases: Sequence[Sequence[float]] = ()
    ) -> list[Scores]:
        """X w for each class, to within about `error`; plus that class's base, if there is one."""
        multipliers, quanta, offsets = [], [], []
        for weights in W:
            whole, quantum = self._multipliers(weights, error)
            bias = weights[-1] if self.shape.has_intercept else 0.0
            multipliers.append(whole)
            quanta.append(quantum)
            offsets.append(bias + self.packed.offset(whole, quantum))

        scores = [array("d") for _ in W]  # a quarter of a list's memory
        olds: list[Iterable[float]] = list(map(iter, bases)) if bases else [repeat(0.0)] * len(W)
        for k, sums in self.packed.code_sums(multipliers):
            quantum, offset = quanta[k], offsets[k]
            scores[k].fromlist([quantum * x + offset + old for x, old in zip(sums, olds[k])])
        for cells in self.sparse, self.far:
            if cells.count:
                for weights, class_scores in zip(W, scores):
                    cells.add_scores(weights, class_scores)
        return list(scores)

    def gradient(
        self, R: Sequence[Sequence[float]], quanta: Iterable[float] = repeat(0.0)
    ) -> Matrix:
        """X^T r for each class, with r rounded to that class's quantum."""
        quanta = [quantum or finest(residuals) for residuals, quantum in zip(R, quanta)]
        multiples = []
        for residuals, quantum in zip(R, quanta):
            self.clock.check()
            multiples.append(quantised(residuals, quantum))
        gradients = []
        for k, by_lane in enumerate(self.packed.gradient(multiples, quanta)):
            gradient = self._by_column(by_lane, intercept=sum(multiples[k]) * quanta[k])
            # Columns that add up to another must see the same rounding, or it looks like a slope.
            if self.sparse.count:
                self.sparse.add_gradient(times(multiples[k], repeat(quanta[k])), gradient)
            if self.far.count:  # but an outlier would magnify it
                self.far.add_gradient(R[k], gradient)
            gradients.append(gradient)
        return gradients

    def squares(self, amounts: Vector) -> Vector:
        """Roughly each column's sum of amount * cell^2."""
        squares = self._by_column(self.packed.squares(amounts), intercept=sum(amounts))
        self.sparse.add_squares(amounts, squares)
        self.far.add_squares(amounts, squares)
        return squares

    def column(self, j: int) -> Vector:
        if self.shape.has_intercept and j == self.width - 1:
            return [1.0] * self.n
        if j in self.shape.lanes:
            column = self.packed.column(self.shape.lanes[j])
        else:
            column = [0.0] * self.n
            self.sparse.add_column(j, column)
        self.far.add_column(j, column)
        return column

    def listed_column(self, j: int) -> TermColumn:
        """The same, with no zeros listed if the column is sparse."""
        for cells in self.sparse, self.far:
            if j in cells.by_column and j not in self.shape.lanes:
                found = cells.by_column[j]
                return TermColumn([cells.rows[at] for at in found], gatherer(found)(cells.values))
        column = self.column(j)
        return TermColumn(list(compress(range(self.n), column)), list(filter(None, column)))

    def _multipliers(self, weights: Vector, error: float) -> tuple[list[int], float]:
        return self.packed.multipliers(self.shape.gather(weights), error)

    def _by_column(self, by_lane: Vector, intercept: float) -> Vector:
        by_column = list(self.shape.spread([*by_lane, 0.0]))
        if self.shape.has_intercept:
            by_column[-1] = intercept
        return by_column

"""What a kernel does; and the plainest one, whose products are the ground floor's loops.

A kernel changes the time, never the optimum. Its products are for one class at a time.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from array import array
from functools import cached_property
from operator import add
from typing import Callable, Iterable, NamedTuple, Sequence

from ...features.columns import Column
from ...linalg import Matrix, Vector, dot, matvec, times
from ...training import Clock
from ..deadline import watch
from .gather import gatherer

Scores = Sequence[float]  # one class's, for each row
Tracker = Callable[[Vector, float], Vector]  # from residuals and a grain, to X^T r

# Rough nanoseconds, of which only the ratios matter: they size samples and preconditioners.
ROW_COST = 250
COLUMN_COST = 300
FLOAT_CELL_COST = 30.0


class Kernel(ABC):
    """X, as n rows of `width` columns."""

    cell_cost = FLOAT_CELL_COST

    def __init__(self, n: int, width: int, n_cells: int, clock: Clock) -> None:
        self.n = n
        self.width = width
        self.cells_per_row = n_cells / n
        self.clock = clock

    @abstractmethod
    def column(self, j: int) -> Vector: ...

    @abstractmethod
    def scores(self, weights: Vector) -> Scores:
        """X w"""

    @abstractmethod
    def gradient(self, residuals: Vector) -> Vector:
        """X^T r"""

    @abstractmethod
    def take(self, rows: Sequence[int]) -> Kernel:
        """The same kind of kernel, on some of the rows."""

    def cells(self, j: int) -> Column:
        """Column j, perhaps without its zeros."""
        return Column(range(self.n), self.column(j))

    def squares(self, row_weights: Vector) -> Vector:
        """The weighted sum of squares of each column."""
        columns = map(self.column, watch(self.clock, range(self.width)))
        return [dot(times(row_weights, x), x) for x in columns]

    def cost(self, n: float) -> float:
        """Of one class's product with n rows."""
        return n * (ROW_COST + self.cell_cost * self.cells_per_row) + COLUMN_COST * self.width

    # L-BFGS can trade precision for speed. It says what rounding it can bear, as a `grain`,
    # and a kernel that has nothing to gain from that rounds nothing.

    def rounded_scores(
        self, weights: Vector, grain: float | None, base: Iterable[float]
    ) -> tuple[Vector, Scores]:
        """The weights as rounded, and `base` plus their exact scores. With no grain, we choose."""
        return weights, list(map(add, self.scores(weights), base))

    def gradient_tracker(self) -> Tracker:
        """For one class's residuals, as they change from one iteration to the next."""
        return lambda residuals, grain: self.gradient(residuals)

    def rounded_gradient(self, residuals: Vector, grain: float) -> Vector:
        return self.gradient_tracker()(residuals, grain)


class DenseColumn(NamedTuple):
    """Stands for (values - centre) / unit, which a packed kernel need never write out.

    `spread` is the values' typical distance from their middle; 0 only if they are all 0.
    """

    values: Sequence[float]
    centre: float
    unit: float
    spread: float

    @classmethod
    def of_ones(cls, n: int) -> DenseColumn:
        """All in the centre, so that there is nothing to pack."""
        return cls(bytearray(n), centre=-1, unit=1, spread=0)

    def floats(self) -> Vector:
        values, centre, unit, _ = self
        return [(value - centre) / unit for value in values]


class ListKernel(Kernel):
    """`precise` asks a kernel that rounds X to keep all of a float's digits, at some cost."""

    def __init__(self, columns: list[DenseColumn], clock: Clock, *, precise: bool) -> None:
        n = len(columns[0].values)
        super().__init__(n, len(columns), n * len(columns), clock)
        self.columns = columns
        self.precise = precise

    @cached_property
    def _by_column(self) -> Matrix:
        return [column.floats() for column in watch(self.clock, self.columns)]

    @cached_property
    def _by_row(self) -> Matrix:
        return [list(row) for row in watch(self.clock, zip(*self._by_column))]

    def column(self, j: int) -> Vector:
        return self.columns[j].floats()

    def scores(self, weights: Vector) -> Scores:
        return matvec(watch(self.clock, self._by_row), weights)

    def gradient(self, residuals: Vector) -> Vector:
        return matvec(watch(self.clock, self._by_column), residuals)

    def take(self, rows: Sequence[int]) -> Kernel:
        gather = gatherer(rows)
        columns = []
        for column in watch(self.clock, self.columns):
            values = gather(column.values)
            if isinstance(column.values, bytearray):
                values = bytearray(values)  # type: ignore[arg-type]
            else:
                values = array("d", values)
            columns.append(column._replace(values=values))
        return type(self)(columns, self.clock, precise=self.precise)

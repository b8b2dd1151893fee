"""X^T diag(curvatures) X, factored as far as a budget allows.

Cholesky's method takes next the column that has the most curvature left to explain. When it
stops early, a diagonal stands in for the columns that it has not reached.
"""

from __future__ import annotations

from math import copysign, sqrt
from operator import add

from ...linalg import Matrix, Vector, add_scaled, dot, solve_lower, times
from ..deadline import watch
from ..kernels.dots import Dots
from ..kernels.kernel import Kernel
from .pairs import LEAST_CURVATURE

FLOOR_FRACTION = 1e-11  # of a column's curvature, which no other column can explain: float rounding
ROUGH_FRACTION = 1e-3  # the same, where the factorisation stops early and so can afford to round
QUANTUM = 0.2  # the rounding of an entry, against the least floor
DAMPING = 2  # what the pivots leave is correlated, which a diagonal cannot see: so step shorter


class Block:
    """The last column is taken first, and then `rank` more. It is the intercept's, so taking it
    out centres all the others. `floors` are added to the diagonal.
    """

    def __init__(
        self, kernel: Kernel, curvatures: Vector, squares: Vector, floors: Vector, rank: int
    ) -> None:
        self.kernel = kernel
        self.curvatures = curvatures
        self.is_whole = rank == kernel.width - 1
        fraction = FLOOR_FRACTION if self.is_whole else ROUGH_FRACTION
        self.floors = [floor + fraction * x + LEAST_CURVATURE for floor, x in zip(floors, squares)]
        self.diagonal = list(map(add, squares, self.floors))
        noise = min(self.floors) if self.is_whole else fraction * sum(squares) / kernel.width
        self.quantum = QUANTUM * noise / sqrt(kernel.n)

        *self.last, corner = self._gram_column(kernel.width - 1)
        self.corner = corner + self.floors[-1]
        self.means = [x / self.corner for x in self.last]
        self.rest = add_scaled(self.diagonal, -1, times(self.means, self.last))
        self.pivots: list[int] = []
        self.free = list(range(kernel.width - 1))
        if rank:
            self._factor(rank)
        damping = DAMPING if rank else 1
        self.inverse = [1 / damping / max(x, floor) for x, floor in zip(self.rest, self.floors)]

    def _gram_column(self, j: int) -> Vector:
        [column] = self.kernel.gradient(
            [times(self.curvatures, self.kernel.column(j))], [self.quantum]
        )
        return column

    def _factor(self, rank: int) -> None:
        rest, floors = self.rest, self.floors
        factor: Matrix = [[] for _ in rest]
        lower: Matrix = []
        for _ in range(rank):
            pivot = max(self.free, key=lambda j: rest[j] - floors[j])
            self.free.remove(pivot)
            column = add_scaled(self._gram_column(pivot), -self.last[pivot], self.means)
            pivot_row = factor[pivot]
            root = sqrt(max(column[pivot] - dot(pivot_row, pivot_row), 0) + floors[pivot])
            for j in self.free:
                x = (column[j] - dot(factor[j], pivot_row)) / root
                if x * x > rest[j] and not self.is_whole:  # rounding must not overdraw a diagonal
                    x = copysign(sqrt(max(rest[j], 0)), x)
                factor[j].append(x)
                rest[j] -= x * x
            self.pivots.append(pivot)
            lower.append([*pivot_row, root])
        self._invert(lower, [factor[j] for j in self.free])

    def _invert(self, lower: Matrix, below: Matrix) -> None:
        """Products run in C, as triangular solves cannot. So write out what those would do."""
        rank = len(lower)
        identity = ([float(i == j) for i in range(rank)] for j in range(rank))
        undone = [solve_lower(lower, unit) for unit in watch(self.kernel.clock, identity)]
        backwards = Dots(undone)  # the transpose of L's inverse
        # How each free column follows from the pivots.
        slopes = list(map(backwards.times, watch(self.kernel.clock, below)))
        self.down = Dots(slopes)
        self.up = Dots(zip(*slopes))
        self.among_pivots = Dots(map(backwards.times, undone))

    def solve(self, gradient: Vector) -> Vector:
        last = gradient[-1]
        x = add_scaled(gradient, -last, self.means)
        if not self.pivots:
            x = times(x, self.inverse)
        else:
            given = [x[pivot] for pivot in self.pivots]
            solved = self.among_pivots.times(given)
            if self.free:
                for j, explained in zip(self.free, self.down.times(given)):
                    x[j] = (x[j] - explained) * self.inverse[j]
                solved = add_scaled(solved, -1, self.up.times([x[j] for j in self.free]))
            for pivot, value in zip(self.pivots, solved):
                x[pivot] = value
        x.append(last / self.corner - dot(self.means, x))
        return x

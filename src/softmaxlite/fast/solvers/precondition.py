"""A cheap likeness of the Hessian, whose inverse gives L-BFGS a head start.

It ignores the blocks between classes. Each class's own block, X^T diag(s p (1 - p)) X, is
estimated from a sample of the rows. Where that is too dear, all classes share one block, and
its Cholesky factorisation stops early, leaving a diagonal for the columns that it has not reached.
"""

from __future__ import annotations

from math import copysign, sqrt
from operator import add
from typing import Protocol

from ...linalg import Matrix, Vector, add_scaled, dot, flip, solve_lower, split, times
from ..deadline import watch
from ..kernels.dots import Dots
from ..kernels.kernel import Kernel
from ..objective import FastObjective, Position
from .sampling import draw_rows

LEAST_CURVATURE = 1e-30  # stands in for none at all, so that it can divide
MAX_RANK = 160  # columns; the factorisation costs rank^2, and past here saves few passes

# A block's sample needs enough rows in all, for each factored column, and with each column in them.
LEAST_ROWS = 400
ROWS_PER_PIVOT = 10
CELLS_PER_COLUMN = 30

# Nanoseconds for each column, as in Kernel.cost: a fixed part, and a part for each pivot.
BUILD_COST, BUILD_PIVOT_COST = 300, 14
SOLVE_COST, SOLVE_PIVOT_COST = 400, 12

# Passes over the data that building may cost, and that must go by before it is done again.
SEPARATE_BUDGET, SEPARATE_LIFETIME = 10, 3
SHARED_BUDGET, SHARED_LIFETIME = 2, 20

GRAM_GRAIN = 2.0**-21  # of a vector's total size: the finest that rough lanes take in one product
FLOOR_SHARE = 1e-7  # of a column's curvature, which no other column can explain: that rounding
CAUTION = 4  # what the pivots leave is correlated, which a diagonal cannot see: so step shorter


class Preconditioner(Protocol):
    value: float  # the objective where it was built
    lifetime: float  # the iterations in which it repays building
    totals: Vector  # each class's curvature, summed over the rows
    traces: Vector  # and summed over its weights

    def solve(self, gradient: Vector, factor: float) -> Vector:
        """Roughly H^-1 gradient, times the factor."""


class ByClass:
    """`reach` is 1 for an ordinary row, and more for one with outliers."""

    def __init__(self, objective: FastObjective, here: Position, reach: Vector) -> None:
        kernel = objective.kernel
        n_classes = len(here.scores)
        self.objective = objective
        self.value = here.value

        # Under L1 only some weights are free to move, which spoils all but a diagonal's inverse.
        rank = 0 if objective.penalty.lasso else min(kernel.width - 1, MAX_RANK)
        separate = rank == kernel.width - 1 and _build_passes(kernel, rank) < SEPARATE_BUDGET
        if separate:
            self.lifetime = SEPARATE_LIFETIME + _build_passes(kernel, rank)
        else:
            while rank and not _can_share(kernel, rank, n_classes):
                rank = rank * 3 // 4
            self.lifetime = SHARED_LIFETIME + 2 * _build_passes(kernel, rank) / n_classes

        self.totals: Vector = []
        self.blocks = []
        self.factors = [1.0] * n_classes
        mean = [0.0] * kernel.n
        for bends in objective.curvatures(here):
            self.totals.append(max(sum(bends), LEAST_CURVATURE))
            if separate:
                self.blocks.append(Block(objective, bends, reach, rank))
            else:
                mean = add_scaled(mean, 1 / n_classes, bends)
        if not separate:
            self.blocks = [Block(objective, mean, reach, rank)] * n_classes
            # Where the penalty is the greater part of a block, it is the same for all classes.
            share = self.blocks[0].data_share
            typical = sum(self.totals) / n_classes
            self.factors = [1 / (1 - share + share * total / typical) for total in self.totals]
        self.traces = [block.trace for block in self.blocks]

    def solve(self, gradient: Vector, factor: float) -> Vector:
        classes = zip(self.blocks, self.factors, split(gradient, self.objective.width))
        solved: Vector = []
        for block, class_factor, class_gradient in watch(self.objective.clock, classes):
            solved += block.solve(class_gradient, class_factor * factor)
        return solved


def _sample_size(kernel: Kernel, rank: int) -> float:
    to_see_each_column = CELLS_PER_COLUMN * kernel.width / (kernel.cells_per_row or 1)
    return max(LEAST_ROWS, ROWS_PER_PIVOT * rank, to_see_each_column)


def _build_passes(kernel: Kernel, rank: int) -> float:
    """The time to build a block for every class, in passes of two products."""
    product = kernel.cost(min(kernel.n, _sample_size(kernel, rank)))
    pivot = product + kernel.width * (BUILD_COST + BUILD_PIVOT_COST * rank)
    other_products = 3  # drawing the sample, its squares, and the last column
    return (rank + other_products) * pivot / (2 * kernel.cost(kernel.n))


def _can_share(kernel: Kernel, rank: int, n_classes: int) -> bool:
    """Is one block of this rank quick to build, and are an iteration's two solves quick too?"""
    two_solves = 2 * kernel.width * (SOLVE_COST + SOLVE_PIVOT_COST * rank)
    passes = _build_passes(kernel, rank) / n_classes
    return passes < SHARED_BUDGET and two_solves < kernel.cost(kernel.n)


class Block:
    """X^T diag(bends) X + ridge, factored: the last column first, then `rank` more.

    The last column is the intercept's, so taking it out first centres all the others.
    """

    def __init__(self, objective: FastObjective, bends: Vector, reach: Vector, rank: int) -> None:
        size = _sample_size(objective.kernel, rank)
        one_row = max(sum(bends), LEAST_CURVATURE) / size
        kernel, bends = _doubtful_rows(objective.kernel, bends, reach, size)

        def gram_column(j: int) -> Vector:
            x = times(bends, kernel.column(j))
            return kernel.rounded_gradient(x, GRAM_GRAIN * sum(map(abs, x)))

        # A column seen in few sampled rows, or none, is credited with up to one row more.
        squares = kernel.squares(bends)
        floors = [
            ridge + one_row * one_row / (square + one_row) + FLOOR_SHARE * square
            for ridge, square in zip(objective.penalty.ridge, squares)
        ]
        diagonal = list(map(add, squares, floors))
        self.trace = sum(diagonal)
        self.data_share = sum(x / y for x, y in zip(squares, diagonal)) / len(diagonal)
        last = gram_column(len(diagonal) - 1)[:-1]
        self.corner = diagonal.pop()
        self.means = [x / self.corner for x in last]
        rest = [x - mean * y for x, mean, y in zip(diagonal, self.means, last)]

        # Cholesky's method, taking next the column that has the most curvature left to explain.
        factor: Matrix = [[] for _ in rest] if rank else []
        self.pivots: list[int] = []
        self.lower: Matrix = []
        self.free = list(range(len(factor)))
        for _ in range(rank):
            pivot = max(self.free, key=lambda j: rest[j] - floors[j])
            self.free.remove(pivot)
            column = add_scaled(gram_column(pivot), -last[pivot], self.means)
            root = sqrt(max(rest[pivot], floors[pivot]))
            pivot_row = factor[pivot]
            for j in self.free:
                x = (column[j] - dot(factor[j], pivot_row)) / root
                if x * x > rest[j] - floors[j]:  # rounding must not overdraw the diagonal
                    x = copysign(sqrt(max(rest[j] - floors[j], 0)), x)
                factor[j].append(x)
                rest[j] -= x * x
            self.pivots.append(pivot)
            self.lower.append([*pivot_row, root])
        self.upper = flip(self.lower)
        below = [factor[j] for j in self.free]
        self.down = Dots(below, kernel.clock)
        self.up = Dots(zip(*below), kernel.clock)
        caution = CAUTION if rank else 1
        self.inverse = [1 / caution / max(x, floor) for x, floor in zip(rest, floors)]

    def solve(self, gradient: Vector, factor: float) -> Vector:
        last = gradient[-1] * factor
        if not self.pivots:
            columns = zip(gradient, self.means, self.inverse)
            x = [(g * factor - last * mean) * inverse for g, mean, inverse in columns]
        else:
            x = [g * factor - last * mean for g, mean in zip(gradient, self.means)]
            halfway = solve_lower(self.lower, [x[pivot] for pivot in self.pivots])
            if self.free:
                for j, explained in zip(self.free, self.down.times(halfway)):
                    x[j] = (x[j] - explained) * self.inverse[j]
                halfway = add_scaled(halfway, -1, self.up.times([x[j] for j in self.free]))
            for pivot, value in zip(self.pivots[::-1], solve_lower(self.upper, halfway[::-1])):
                x[pivot] = value
        x.append(last / self.corner - dot(self.means, x))
        return x


def _doubtful_rows(
    kernel: Kernel, bends: Vector, reach: Vector, size: float
) -> tuple[Kernel, Vector]:
    """About `size` rows, by how much each bends the loss; and bends that make up for the rest."""
    if size >= kernel.n:
        return kernel, bends
    importance = times(bends, map(sqrt, reach))
    scale = size / max(sum(importance), LEAST_CURVATURE)
    rows, raised = draw_rows([scale * x for x in importance], bends)
    return (kernel.take(rows), raised) if rows else (kernel, bends)

"""A cheap approximation of the Hessian, whose inverse tells conjugate gradients where to look.

Columns that say nearly the same thing make the objective ill-conditioned, in much the same
way for every class. So one block is factored for them all (block.py), from a few of the rows,
and is then stretched towards each class's own diagonal.
"""

from __future__ import annotations

from itertools import chain
from typing import Sequence

from ...linalg import Matrix, Vector, split, times
from ..deadline import watch
from ..kernels.kernel import Kernel
from ..leverage import thinned
from .block import Block
from .pairs import LEAST_CURVATURE
from .sampled import Sampled

# The block's sample needs enough rows in all, for each factored column, and to meet each column.
LEAST_ROWS = 300
ROWS_PER_PIVOT = 10
ROWS_PER_COLUMN = 2

# Nanoseconds for each column and pivot, as in Kernel.cost.
BUILD_COST, BUILD_PIVOT_COST = 300, 14
SOLVE_PIVOT_COST = 30

MISSED = 1.2  # times a column's curvature in the few rows; past it, they have missed some
STRETCH = 0.35  # the power of the diagonals' ratio; a whole square root spoils the correlations

# How many times too stiff the approximation may be in some direction, and so hide a decrease there.
LEAST_STIFFNESS, MOST_STIFFNESS = 8, 1000
FRACTION_OF_WORST = (
    0.05  # the ridge is the least curvature there can be, but it is seldom so little
)


class Preconditioner:
    """`budget` is the nanoseconds that building may take, and `ridge` is one class's."""

    def __init__(
        self,
        kernel: Kernel,
        hessian: Sampled,
        leverages: Sequence[float],
        ridge: Vector,
        budget: float,
    ) -> None:
        self.clock = kernel.clock
        self.width = kernel.width
        by_class = hessian.diagonal()
        self.squares = list(chain(*by_class))
        curvatures = hessian.row_curvatures()
        rank = kernel.width - 1
        # Using it must not cost more than a product either.
        most = max(hessian.cost, budget / 20) / (len(self.squares) * SOLVE_PIVOT_COST)
        while rank and (rank > most or _build_cost(kernel, rank, len(curvatures)) > budget):
            rank = rank * 7 // 8

        rows, raised = thinned(curvatures, leverages, _sample_size(kernel, rank))
        sample = kernel.take(rows)
        squares = sample.squares(raised)
        # A rare column that these few rows have missed gets its curvature from all of them.
        typical = (total / len(by_class) for total in map(sum, zip(*by_class)))
        floors = [
            x + all_ - few if all_ > MISSED * few else x
            for x, all_, few in zip(ridge, typical, squares)
        ]
        self.block = block = Block(sample, raised, squares, floors, rank)
        self.stretches: Matrix = []

        unexplained = sum(1 / block.inverse[j] for j in block.free)
        worst = unexplained / (sum(ridge[j] for j in block.free) + LEAST_CURVATURE)
        self.stiffness = min(max(FRACTION_OF_WORST * worst, LEAST_STIFFNESS), MOST_STIFFNESS)

    def adapt(self, diagonal: Vector) -> None:
        """To the Hessian's diagonal, with all that has been added to it."""
        power = STRETCH if self.block.pivots else 0.5
        self.stretches = [
            [(x / y) ** power for x, y in zip(self.block.diagonal, own)]
            for own in watch(self.clock, split(diagonal, self.width))
        ]

    def solve(self, gradient: Vector) -> Vector:
        solved: Vector = []
        for stretch, part in zip(watch(self.clock, self.stretches), split(gradient, self.width)):
            solved += times(stretch, self.block.solve(times(stretch, part)))
        return solved


def _sample_size(kernel: Kernel, rank: int) -> float:
    return max(LEAST_ROWS, ROWS_PER_PIVOT * rank, ROWS_PER_COLUMN * kernel.width)


def _build_cost(kernel: Kernel, rank: int, n_rows: int) -> float:
    product = kernel.cost(min(n_rows, _sample_size(kernel, rank)))
    return rank * (product + kernel.width * (BUILD_COST + BUILD_PIVOT_COST * rank))

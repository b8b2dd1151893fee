"""The sampled Hessian written out, for a table of few columns.

With short rows, a product through the sample costs more in calls than the matrix does to make.
It is its own preconditioner too, by the block of each class.
"""

from __future__ import annotations

from itertools import chain
from operator import add

from ...linalg import Matrix, Vector, cholesky, flip, solve_lower, split
from ..deadline import watch, watched
from ..kernels.dots import Dots, sum_of_squares
from ..kernels.gather import gatherer
from ..objective import FastObjective
from .pairs import Bends

# Nanoseconds, as in Kernel.cost: to gather a cell, for a product of two, and to place an entry.
CELL_COST, PRODUCT_COST, ENTRY_COST = 150, 4, 300


def writing_cost(width: int, n_classes: int, n_pairs: float) -> float:
    """For so many bends, in all."""
    return (
        n_pairs * width * (CELL_COST + PRODUCT_COST * width)
        + (n_classes * width) ** 2 / 2 * ENTRY_COST
    )


def write_out(objective: FastObjective, drawn: Bends) -> Matrix:
    clock, width, n_classes = objective.clock, objective.width, len(objective.members)
    rows = sorted(set(chain.from_iterable(drawn.values()))) or [0]
    places = dict(zip(rows, range(len(rows))))
    columns = list(map(objective.kernel.take(rows).column, watch(clock, range(width))))

    zeros = [[0.0] * width] * width
    blocks = [[zeros] * n_classes for _ in range(n_classes)]
    for (k, m), bends in drawn.items():
        gather = gatherer([places[i] for i in bends])
        block = sum_of_squares(map(gather, columns), list(bends.values()), clock)
        blocks[k][m] = blocks[m][k] = [[-x for x in row] for row in block]
        for own in k, m:
            blocks[own][own] = [list(map(add, *pair)) for pair in zip(blocks[own][own], block)]
    if n_classes == 2:  # the first class has no weights
        return blocks[1][1]
    return [list(chain(*parts)) for line in watch(clock, blocks) for parts in zip(*line)]


class Written:
    # Its products are so cheap that a step may as well be close, and the last one sure.
    cost = 0.0
    enough = 0.01
    stiffness = 1000.0

    def __init__(self, objective: FastObjective, drawn: Bends) -> None:
        self.clock = objective.clock
        self.width = width = objective.width
        matrix = write_out(objective, drawn)
        self.squares = [row[j] for j, row in enumerate(matrix)]
        self.dots = Dots(watch(self.clock, matrix))
        starts = range(0, len(matrix), width)
        self.blocks = [[row[j : j + width] for row in matrix[j : j + width]] for j in starts]
        self.factors: list[tuple[Matrix, Matrix]] = []

    def times(self, v: Vector, error: float, share: float) -> Vector:
        self.clock.check()
        return self.dots.times(v)

    def adapt(self, diagonal: Vector) -> None:
        self.factors = []
        for block, own in zip(self.blocks, split(diagonal, self.width)):
            for j, x in enumerate(own):
                block[j][j] = x
            lower = cholesky(watched(self.clock, block))
            self.factors.append((lower, flip(lower)))

    def solve(self, gradient: Vector) -> Vector:
        solved: Vector = []
        for (lower, upper), part in zip(self.factors, split(gradient, self.width)):
            solved += solve_lower(upper, solve_lower(lower, part)[::-1])[::-1]
        return solved

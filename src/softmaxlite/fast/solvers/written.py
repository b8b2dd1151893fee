"""The sampled Hessian written out, for a hard problem of few columns.

The usual preconditioner serves all classes alike. That fails when L1 holds some weights at zero, or
when each class's curvature comes from a few rows. This one factors each class's own block.
"""

from __future__ import annotations

from itertools import chain
from operator import add

from ...linalg import Matrix, Vector, cholesky, cholesky_solve, split
from ..deadline import watch, watched
from ..kernels.dots import Dots, sum_of_squares
from ..kernels.gather import gatherer
from ..objective import FastObjective
from .pairs import Pairs

MOST_COLUMNS, MOST_WEIGHTS = 64, 500  # past these, the matrix costs more than it saves


def is_worth_writing(objective: FastObjective) -> bool:
    return len(objective.penalty.ridge) <= MOST_WEIGHTS and objective.width <= MOST_COLUMNS


def write_out(objective: FastObjective, drawn: Pairs) -> Matrix:
    """The sampled Hessian of the loss, as a matrix."""
    clock, width, n_classes = objective.clock, objective.width, len(objective.members)
    rows = sorted(set(chain.from_iterable(drawn.values()))) or [0]
    places = dict(zip(rows, range(len(rows))))
    columns = list(map(objective.kernel.take(rows).column, watch(clock, range(width))))

    zeros = [[0.0] * width] * width
    blocks = [[zeros] * n_classes for _ in range(n_classes)]
    for (k, m), curvatures in drawn.items():
        gather = gatherer([places[i] for i in curvatures])
        block = sum_of_squares(map(gather, columns), list(curvatures.values()), clock)
        blocks[k][m] = blocks[m][k] = [[-x for x in row] for row in block]
        for own in k, m:
            blocks[own][own] = [list(map(add, *pair)) for pair in zip(blocks[own][own], block)]
    if n_classes == 2:  # the first class has no weights
        blocks = [[blocks[1][1]]]
    return [list(chain(*parts)) for line in watch(clock, blocks) for parts in zip(*line)]


class Written:
    """It serves in place of both a `Sampled` Hessian and its `Preconditioner`."""

    cost = 0.0
    stiffness = 1000.0  # its products are so cheap that the last step may as well be sure

    def __init__(self, objective: FastObjective, drawn: Pairs) -> None:
        self.clock = objective.clock
        self.width = width = objective.width
        matrix = write_out(objective, drawn)
        self.squares = [row[j] for j, row in enumerate(matrix)]
        self.dots = Dots(watch(self.clock, matrix))
        starts = range(0, len(matrix), width)
        self.blocks = [[row[j : j + width] for row in matrix[j : j + width]] for j in starts]
        self.factors: list[Matrix] = []

    def times(self, v: Vector, error: float, relative_error: float) -> Vector:
        self.clock.check()
        return self.dots.times(v)

    def adapt(self, diagonal: Vector) -> None:
        for block, own in zip(self.blocks, split(diagonal, self.width)):
            for j, x in enumerate(own):
                block[j][j] = x
        self.factors = [cholesky(watched(self.clock, block)) for block in self.blocks]

    def solve(self, gradient: Vector) -> Vector:
        return list(chain(*map(cholesky_solve, self.factors, split(gradient, self.width))))

"""A cheap likeness of the Hessian, whose inverse gives L-BFGS a head start.

It ignores the blocks between classes. Each class's own block, X^T diag(s p (1 - p)) X, is
estimated from a sample of the rows. Where that is too dear, all classes share one block, and
its Cholesky factorisation stops early, leaving a diagonal for the columns that it has not reached.
"""

from __future__ import annotations

from math import copysign, sqrt
from operator import add, mul
from typing import Iterator

from ..kernels.dots import Dots
from ..linalg import Matrix, Vector, add_scaled, dot, flip, solve_lower
from ..objective import Objective, Point
from .sampling import draw_rows

MAX_RANK = 160  # the factorisation costs rank^2, and past here saves few passes


def curvatures(objective: Objective, point: Point) -> Iterator[Vector]:
    """Each class's s p (1 - p), whether its residual r is s p or s (p - 1)."""
    for residuals in objective.kernel.watch(point.residuals):
        yield [abs(r) - r * r / s for r, s in zip(residuals, objective.shares)]


class Preconditioner:
    """`reach` is 1 for an ordinary row, and more for one with outliers (see warmup.py).

    It takes a few passes' time to build.
    """

    def __init__(self, objective: Objective, point: Point, reach: Vector) -> None:
        kernel, self.split, self.value = objective.kernel, objective.split, point.value
        classes, d, self.watch = len(point.scores), len(kernel.columns), kernel.watch
        one_product = kernel.cost(kernel.n)

        def size(rank: int) -> float:
            return max(400, 10 * rank, 30 * d / (kernel.row_size or 1))

        def cost(rank: int) -> float:
            """The time to build a block for every class, in passes over the data."""
            each = kernel.cost(min(kernel.n, size(rank))) + d * (300 + 14 * rank)
            return (rank + 3) * each / one_product / 2

        # Under L1 only some weights are free to move, which spoils all but a diagonal's inverse.
        rank = 0 if objective.lasso else min(d - 1, MAX_RANK)
        separate = rank == d - 1 and cost(rank) < 10
        while rank and not separate:
            if cost(rank) < 2 * classes and 2 * d * (400 + 12 * rank) < one_product:
                break
            rank = rank * 3 // 4
        self.lifetime = 3 + cost(rank) if separate else 20 + 2 * cost(rank) / classes

        self.totals, self.blocks, self.scales = [], [], [1.0] * classes
        mean = [0.0] * kernel.n
        for bend in curvatures(objective, point):
            self.totals.append(max(sum(bend), 1e-30))
            if separate:
                self.blocks.append(Block(objective, bend, reach, rank, size(rank)))
            else:
                mean = add_scaled(mean, 1 / classes, bend)
        if not separate:
            self.blocks = [Block(objective, mean, reach, rank, size(rank))] * classes
            # Where the penalty is the greater part of a block, it is the same for all classes.
            share, typical = self.blocks[0].data_share, sum(self.totals) / classes
            self.scales = [1 / (1 - share + share * total / typical) for total in self.totals]
        self.traces = [block.trace for block in self.blocks]

    def solve(self, gradient: Vector, times: float = 1.0) -> Vector:
        """Roughly H^-1 gradient, times a number."""
        solved: Vector = []
        for block, scale, g in self.watch(zip(self.blocks, self.scales, self.split(gradient))):
            solved += block.solve(g, scale * times)
        return solved


class Block:
    """X^T diag(bend) X + ridge, factored: the last column first, then `rank` more.

    The last column is the intercept's, so taking it out first centres all the others.
    """

    def __init__(
        self, objective: Objective, bend: Vector, reach: Vector, rank: int, size: float
    ) -> None:
        kernel, total = objective.kernel, max(sum(bend), 1e-30)
        if size < kernel.n:
            importance = list(map(mul, bend, map(sqrt, reach)))
            scale = size / max(sum(importance), 1e-30)
            rows, weights = draw_rows([scale * x for x in importance], bend)
            if rows:
                kernel, bend = kernel.take(rows), weights

        def gram_column(j: int) -> Vector:
            x = list(map(mul, bend, kernel.column(j)))
            return kernel.rough_gradient(x, sum(map(abs, x)) * 2.0**-21, [])

        # A column seen in few sampled rows, or none, is credited with up to one row more.
        one, squares = total / size, kernel.squares(bend)
        floors = [r + one * one / (x + one) + 1e-7 * x for r, x in zip(objective.ridge, squares)]
        diagonal = list(map(add, squares, floors))
        self.trace = sum(diagonal)
        self.data_share = sum(x / y for x, y in zip(squares, diagonal)) / len(diagonal)
        last = gram_column(len(diagonal) - 1)[:-1]
        self.corner = diagonal.pop()
        self.means = [x / self.corner for x in last]
        rest = [x - mean * y for x, mean, y in zip(diagonal, self.means, last)]

        factor: Matrix = [[] for _ in rest] if rank else []
        self.pivots: list[int] = []
        self.lower: Matrix = []
        free = list(range(len(factor)))
        for _ in range(rank):
            p = max(free, key=lambda j: rest[j] - floors[j])
            free.remove(p)
            column = add_scaled(gram_column(p), -last[p], self.means)
            root = sqrt(max(rest[p], floors[p]))
            pivot_row = factor[p]
            for j in free:
                x = (column[j] - dot(factor[j], pivot_row)) / root
                if x * x > rest[j] - floors[j]:  # rounding must not overdraw the diagonal
                    x = copysign(sqrt(max(rest[j] - floors[j], 0)), x)
                factor[j].append(x)
                rest[j] -= x * x
            self.pivots.append(p)
            self.lower.append([*pivot_row, root])
        self.free, self.upper = free, flip(self.lower)
        below = [factor[j] for j in free]
        self.down, self.up = Dots(below), Dots(zip(*below))
        # What remains is correlated, which a diagonal cannot see; it does best to step shorter.
        caution = 4 if rank else 1
        self.inverse = [1 / caution / max(x, floor) for x, floor in zip(rest, floors)]

    def solve(self, gradient: Vector, scale: float) -> Vector:
        last = gradient[-1] * scale
        if not self.pivots:
            x = [(g * scale - last * m) * h for g, m, h in zip(gradient, self.means, self.inverse)]
        else:
            x = [g * scale - last * mean for g, mean in zip(gradient, self.means)]
            u = solve_lower(self.lower, [x[p] for p in self.pivots])
            if self.free:
                for j, explained in zip(self.free, self.down.times(u)):
                    x[j] = (x[j] - explained) * self.inverse[j]
                u = add_scaled(u, -1, self.up.times([x[j] for j in self.free]))
            for p, value in zip(self.pivots[::-1], solve_lower(self.upper, u[::-1])):
                x[p] = value
        x.append(last / self.corner - dot(self.means, x))
        return x

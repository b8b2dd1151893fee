"""The solver for wide data under L1: Newton's method by coordinate descent, on a working set.

Nearly all the weights stay at zero. So one gradient picks a working set: the weights that are not
zero, and those whose slope most exceeds their L1 penalty. Newton's quadratic model of that set is
minimised one weight at a time, as in glmnet and LIBLINEAR, and a weight costs only its own cells.

A weight's *violation* is its subgradient over its L1 penalty. By convexity, the fraction by which
the objective is above its minimum is at most twice the largest violation.
"""

from __future__ import annotations

from array import array
from collections import defaultdict
from functools import lru_cache
from heapq import nlargest
from itertools import compress
from math import inf
from operator import sub, truediv
from random import Random
from typing import Iterator, NamedTuple, Sequence

from ...linalg import Matrix, Vector, add_scaled, dot, times
from ...objective import Penalty
from ...solvers import Iterates, Progress
from ...solvers.lasso import DAMPING_AMOUNT, lasso_growth, proximal_step, shrink, subgradient
from ...solvers.newton import line_search
from ..deadline import watch
from ..kernels.dots import sum_of_squares
from ..kernels.gather import Gather, gatherer
from ..loss import mean_loss
from ..objective import FastObjective, Position, penalty_of
from .newton import has_stalled

FINEST_VIOLATION = 1e-9  # the objective is then as near its minimum as floats can show
PROGRESS = 0.2  # of the violation; a step, or a working set, is good enough once it leaves this
MOST_SWEEPS, MOST_STEPS = 50, 10  # for one step, and for one working set
ROWS_PER_NEW_WEIGHT = 2  # the working set grows by at most n / 2 weights at a time
LARGEST_BLOCK = 100  # weights that are solved for together
HALVING_ITERATIONS = 8  # a violation that has not halved in so many is left to newton.py
DAMPING = 0.2  # times its slope, so that a weight with no curvature does not fly off


class Column(NamedTuple):
    """Its cells that are not 0, and a function that gathers their rows' items from a sequence."""

    number: int
    rows: Sequence[int]
    cells: Sequence[float]
    gather: Gather


def coordinate_descent(objective: FastObjective, start: Vector, allowed: float) -> Iterates:
    """The last iterate has converged, if it is within this fraction of the minimum."""
    width, everything = objective.width, range(len(start))
    target = max(allowed / 2, FINEST_VIOLATION)

    @lru_cache(None)
    def column(j: int) -> Column:
        rows, cells = objective.kernel.listed_column(j)
        return Column(j, rows, cells, gatherer(rows))

    # An intercept has no L1 penalty, so its violation is measured against the least of the others.
    least = min(filter(None, objective.penalty.lasso))
    charges = [charge or least for charge in objective.penalty.lasso]

    here = objective.position(start)
    yield Progress(here.weights, here.value)
    violations = _violations(objective.slopes(start, objective.gradient(here)), charges)
    lowest = [inf] * HALVING_ITERATIONS + [max(violations)]
    while not has_stalled(lowest, HALVING_ITERATIONS):
        zeros = (j for j in compress(everything, violations) if not here.weights[j])
        joining = nlargest(
            objective.kernel.n // ROWS_PER_NEW_WEIGHT, zeros, key=violations.__getitem__
        )
        places = sorted([*compress(everything, here.weights), *joining])
        coordinates = [(j // width, column(j % width)) for j in watch(objective.clock, places)]
        penalty, own_charges = penalty_of(objective.penalty, places), [charges[j] for j in places]
        working = WorkingSet(objective, coordinates, penalty, own_charges)

        enough = max(PROGRESS * min(max(violations), 1), target / 2)
        here = working.minimise(here._replace(weights=[here.weights[j] for j in places]), enough)
        weights = [0.0] * len(start)
        for j, weight in zip(places, here.weights):
            weights[j] = weight
        here = here._replace(weights=weights)

        violations = _violations(objective.slopes(weights, objective.gradient(here)), charges)
        lowest.append(min(max(violations), lowest[-1]))
        yield Progress(weights, here.value, "converged" if max(violations) <= target else None)


def _violations(slopes: Vector, charges: Vector) -> Vector:
    return list(map(truediv, map(abs, slopes), charges))


def _best_moves(
    hessian: Matrix, slopes: Vector, block: list[int], weights: Vector, lasso: Vector
) -> Vector:
    """For the weights at these places, with all the others held still."""
    if len(block) > 1:
        return proximal_step(
            hessian, slopes, [weights[j] for j in block], [lasso[j] for j in block]
        )
    [[curvature]], [slope], [j] = hessian, slopes, block
    return [shrink(weights[j] * curvature - slope, lasso[j]) / curvature - weights[j]]


class WorkingSet:
    """Each of the `coordinates` is a weight's class, and its column. Other weights stay at 0."""

    def __init__(
        self,
        objective: FastObjective,
        coordinates: list[tuple[int, Column]],
        penalty: Penalty,
        charges: Vector,
    ) -> None:
        self.objective = objective
        self.clock = objective.clock
        self.coordinates = coordinates
        self.penalty = penalty
        self.charges = charges

    def minimise(self, here: Position, enough: float) -> Position:
        """Until no violation is above `enough`."""
        for _ in range(MOST_STEPS):
            residuals = self.objective.residuals(here)
            coordinates = watch(self.clock, self.coordinates)
            gradient = [dot(x.cells, x.gather(residuals[k])) for k, x in coordinates]
            gradient = add_scaled(gradient, 1, self.penalty.gradient(here.weights))
            slopes = subgradient(gradient, here.weights, self.penalty.lasso)
            worst = max(_violations(slopes, self.charges), default=0.0)
            if worst <= enough:
                break
            step, changes = self._sweeps(here, gradient, slopes, max(PROGRESS * worst, enough / 2))
            here, t = self._search(here, gradient, step, changes)
            if not t:
                break
        return here

    def _sweeps(
        self, here: Position, gradient: Vector, slopes: Vector, enough: float
    ) -> tuple[Vector, Matrix]:
        """The step to the minimum of the quadratic model, and how it changes each class's scores.

        When a row's scores change by u, its residual for class k changes by s p_k (u_k - p . u).
        """
        row_weights, (ridge, lasso) = self.objective.row_weights, self.penalty
        p = self.objective.probabilities(here)
        changes = [[0.0] * len(row_weights) for _ in p]
        means = [0.0] * len(row_weights)  # p . u
        own_changes = [changes[k] for k, _ in self.coordinates]
        px = [times(x.cells, x.gather(p[k])) for k, x in watch(self.clock, self.coordinates)]
        spx = [times(y, x.gather(row_weights)) for y, (_, x) in zip(px, self.coordinates)]
        added = [x + DAMPING * abs(slope) + DAMPING_AMOUNT for x, slope in zip(ridge, slopes)]

        blocks = []
        for column, block in watch(self.clock, self._blocks(len(p))):
            hessian = [[0.0]]
            if len(block) > 1:
                amounts = list(column.gather(row_weights))
                products = sum_of_squares([px[j] for j in block], amounts, self.clock)
                hessian = [[-x for x in row] for row in products]
            for at, j in enumerate(block):
                hessian[at][at] = dot(spx[j], map(sub, column.cells, px[j])) + added[j]
            blocks.append((column, block, hessian))

        weights, shuffle = list(here.weights), Random(0).shuffle
        for _ in range(MOST_SWEEPS):
            shuffle(blocks)
            worst = 0.0
            for (_, rows, cells, gather), block, hessian in watch(self.clock, blocks):
                own_means = gather(means)
                model_slopes = [
                    gradient[j]
                    + added[j] * (weights[j] - here.weights[j])
                    + dot(spx[j], map(sub, gather(own_changes[j]), own_means))
                    for j in block
                ]
                moves = _best_moves(hessian, model_slopes, block, weights, lasso)
                for j, move, row in zip(block, moves, hessian):
                    if move:
                        worst = max(worst, abs(dot(row, moves)) / self.charges[j])
                        weights[j] += move
                        own = own_changes[j]
                        for i, x, y in zip(rows, cells, px[j]):
                            own[i] += move * x
                            means[i] += move * y
            if worst <= enough:
                break
            blocks = [x for x in blocks if any(map(weights.__getitem__, x[1]))]
        return add_scaled(weights, -1, here.weights), changes

    def _blocks(self, n_classes: int) -> Iterator[tuple[Column, list[int]]]:
        """Most weights move alone. But if most classes use a column, its weights move together:
        a row with a large cell ties them to each other, and one at a time they would crawl.
        """
        users = defaultdict(list)
        for j, (_, column) in enumerate(self.coordinates):
            users[column.number].append(j)
        for together in users.values():
            column = self.coordinates[together[0]][1]
            is_block = n_classes / 2 < len(together) <= LARGEST_BLOCK
            for block in [together] if is_block else [[j] for j in together]:
                yield column, block

    def _search(
        self, here: Position, gradient: Vector, step: Vector, changes: Matrix
    ) -> tuple[Position, float]:
        objective = self.objective

        def move(t: float) -> Position:
            weights = add_scaled(here.weights, t, step)
            scores = [array("d", add_scaled(z, t, u)) for z, u in zip(here.scores, changes)]
            loss, weighted_p = mean_loss(
                scores, objective.labels, objective.row_weights, self.clock
            )
            return Position(weights, scores, weighted_p, loss + self.penalty.value(weights))

        slope = dot(gradient, step) + lasso_growth(here.weights, step, self.penalty.lasso)
        return line_search(move, here, slope)

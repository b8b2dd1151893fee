"""The solver for wide data under L1: Newton's method by coordinate descent, on a working set.

Nearly all the weights stay at zero. So one gradient picks a working set: the weights that are not
zero, and those whose slope most exceeds their L1 penalty. Newton's quadratic model of that set is
minimised one weight at a time, as in glmnet and LIBLINEAR, and a weight costs only its own cells.

By convexity, the objective can fall by at most each weight's subgradient times its distance from
the optimum. Near the end, that distance is far less than a weight's size, which stands in for it.
"""

from __future__ import annotations

from array import array
from collections import defaultdict
from functools import lru_cache
from heapq import nlargest
from itertools import compress
from math import inf
from operator import sub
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

FINEST = 1e-9  # of the objective; a smaller bound is lost in the rounding of the slopes
INTERCEPT_MOVE = 1.0  # how far an intercept is taken to be from its optimum, in that bound
LAST_SWEEP, LAST_STEP = 0.05, 0.2  # of the decrease so far; one that adds less is the last
MOST_SWEEPS, MOST_STEPS = 50, 10  # for one step, and for one working set
ROWS_PER_NEW_WEIGHT = 2  # the working set grows by at most n / 2 weights at a time
LARGEST_BLOCK = 100  # weights that are solved for together
HALVING_ITERATIONS = 8  # a bound that has not halved in so many is left to newton.py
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
    lasso, target = objective.penalty.lasso, max(allowed, FINEST)
    unpenalised = [j for j in everything if not lasso[j]]

    @lru_cache(None)
    def column(j: int) -> Column:
        rows, cells = objective.kernel.listed_column(j)
        return Column(j, rows, cells, gatherer(rows))

    here = objective.position(start)
    yield Progress(here.weights, here.value)
    slopes = objective.slopes(start, objective.gradient(here))
    lowest = [inf] * (HALVING_ITERATIONS + 1)
    while not has_stalled(lowest, HALVING_ITERATIONS):
        zeros = [j for j in compress(everything, slopes) if lasso[j] and not here.weights[j]]
        n_new = objective.kernel.n // ROWS_PER_NEW_WEIGHT
        joining = nlargest(n_new, zeros, key=lambda j: abs(slopes[j]) / lasso[j])
        places = sorted({*compress(everything, here.weights), *unpenalised, *joining})
        coordinates = [(j // width, column(j % width)) for j in watch(objective.clock, places)]
        working = WorkingSet(objective, coordinates, penalty_of(objective.penalty, places))

        here = working.minimise(here._replace(weights=[here.weights[j] for j in places]))
        weights = [0.0] * len(start)
        for j, weight in zip(places, here.weights):
            weights[j] = weight
        here = here._replace(weights=weights)

        slopes = objective.slopes(weights, objective.gradient(here))
        bound = _most_to_gain(slopes, weights, lasso) / here.value
        lowest.append(min(bound, lowest[-1]))
        yield Progress(weights, here.value, "converged" if bound <= target else None)


def _most_to_gain(slopes: Vector, weights: Vector, lasso: Vector) -> float:
    """The sum of each weight's subgradient times how far that weight may still move."""
    penalties = list(filter(None, times(lasso, map(abs, weights))))
    mean_penalty = sum(penalties) / len(penalties) if penalties else inf
    gains = []
    for slope, weight, strength in compress(zip(slopes, weights, lasso), slopes):
        # A small weight may yet grow until its penalty is the mean one.
        distance = max(abs(weight), mean_penalty / strength) if strength else INTERCEPT_MOVE
        gains.append(abs(slope) * distance)
    return sum(gains)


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
    ) -> None:
        self.objective = objective
        self.clock = objective.clock
        self.coordinates = coordinates
        self.penalty = penalty

    def minimise(self, here: Position) -> Position:
        first = here.value
        for _ in range(MOST_STEPS):
            residuals = self.objective.residuals(here)
            coordinates = watch(self.clock, self.coordinates)
            gradient = [dot(x.cells, x.gather(residuals[k])) for k, x in coordinates]
            gradient = add_scaled(gradient, 1, self.penalty.gradient(here.weights))
            before = here.value
            here, _ = self._search(here, gradient, *self._sweeps(here, gradient))
            if before - here.value <= LAST_STEP * (first - here.value):
                break
        return here

    def _sweeps(self, here: Position, gradient: Vector) -> tuple[Vector, Matrix]:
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
        slopes = subgradient(gradient, here.weights, lasso)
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

        weights, shuffle, total = list(here.weights), Random(0).shuffle, 0.0
        for _ in range(MOST_SWEEPS):
            shuffle(blocks)
            gain = 0.0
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
                        gain += move * dot(row, moves)
                        weights[j] += move
                        own = own_changes[j]
                        for i, x, y in zip(rows, cells, px[j]):
                            own[i] += move * x
                            means[i] += move * y
            total += gain
            if gain <= LAST_SWEEP * total:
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

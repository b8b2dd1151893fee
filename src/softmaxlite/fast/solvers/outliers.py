"""Newton's step, where a few rows are so far out that no quadratic resembles their loss.

The slightest step takes such a row from certainly right to certainly wrong, so its loss is like a
wall. Newton's step slides along the walls that it touches, and is blind to the others. Then
coordinate descent on these rows' true loss pulls back each weight that has gone through a wall, and
frees each that a wall no longer holds. This is Bertsekas's projected Newton method.
"""

from __future__ import annotations

from collections import defaultdict
from heapq import nlargest
from itertools import product
from math import exp, hypot, inf, log
from typing import Callable, Iterable, List, NamedTuple, Sequence, Tuple

from ...linalg import (
    Matrix,
    SparseVector,
    Vector,
    add_scaled,
    cholesky,
    cholesky_solve,
    dot,
    split,
    times,
)
from ...softmax import class_scores, softmax
from ..deadline import watch
from ..encode import FAR
from ..loss import MAX_EXPONENT
from ..objective import FastObjective, Position
from .pairs import Pairs
from .quadratic import FLOAT_DAMPING, QuadraticModel, Step
from .sampled import Sampled

OUTLIER_LEVERAGE = 300  # ordinary rows that one must count for
MOST_OUTLIERS = 400  # rows; past these, the nearer ones are left to the quadratic model
MOST_UNKNOWNS = 500  # directions times classes, and likewise
INDEPENDENT = 0.1  # of a row's length, which other rows must leave unexplained
LENGTHS = 1, 0.3, 0.1, 0.03, 0.01  # of the step, which are tried in turn
ENOUGH = 0.3  # of its decrease, that a step must keep when it is pulled back
LEAVING = 0.5  # in a score
NEARLY = 0.99  # of the way to a parabola's bottom, where rounding cannot hide that it still falls
FINEST_MOVE = 1e-3  # in a score; smaller ones are left to Newton's step

Basis = List[Tuple[SparseVector, SparseVector]]


class Direction(NamedTuple):
    """The `move` of the weights raises the score of one row's `pattern` of far cells by 1, and
    that of no other pattern. `reaches` has what it does to the score of each outlier.
    """

    pattern: SparseVector
    move: SparseVector
    reaches: SparseVector


class Outliers:
    """Each outlying row's place in their own `loss`, and the `directions` that move them."""

    def __init__(self, objective: FastObjective, leverages: Sequence[float]) -> None:
        kernel, row_weights = objective.kernel, objective.row_weights
        shares = {i: leverages[i] * row_weights[i] for i in kernel.far.occupied()}
        self.directions: list[Direction] = []
        if objective.penalty.lasso or max(shares.values(), default=0) < 1:
            return  # none outweighs the rest
        rows = [i for i in shares if leverages[i] > OUTLIER_LEVERAGE]
        most = MOST_UNKNOWNS // len(objective.members)
        basis: Basis = []
        cells: dict[int, SparseVector] = {}
        for i in watch(objective.clock, nlargest(MOST_OUTLIERS, rows, key=shares.__getitem__)):
            far = kernel.far.take([i])
            row = {j: x for j, x in zip(far.places, far.values) if abs(x) > FAR}
            if row and len(wider := _extended(basis, row)) <= most:
                basis, cells[i] = wider, row
        for pattern, move in watch(objective.clock, basis):
            reaches = (_dot(row, move) for row in cells.values())
            felt = {at: x for at, x in enumerate(reaches) if abs(x) > FINEST_MOVE}
            self.directions.append(Direction(pattern, move, felt))
        self.places = {i: at for at, i in enumerate(cells)}
        self.loss = objective.loss_of(list(cells or shares))

    def take_pairs(self, drawn: Pairs) -> Pairs:
        """Those of these rows, which are removed from the sample."""
        taken: Pairs = defaultdict(dict)
        for pair, curvatures in list(drawn.items()) if self.directions else ():
            for i in sorted(curvatures.keys() & self.places):
                taken[pair][i] = curvatures.pop(i)
            if not curvatures:
                del drawn[pair]
        return taken


class ModelWithOutliers(QuadraticModel):
    """Its `hessian` and `preconditioner` are those of the other rows."""

    def add_outliers(self, outliers: Outliers, pairs: Pairs, here: Position) -> None:
        self.outliers = outliers
        self.patterns, self.moves, self.reaches = zip(*outliers.directions)
        self.walls = Sampled(self.objective, pairs)
        places = outliers.places
        self.pairs = [(*pair, places[i], x) for pair in pairs for i, x in pairs[pair].items()]
        self.start = outliers.loss.position(here.weights)
        self.starts = range(0, len(here.weights), self.objective.width)  # of each class's weights
        self.first = self.walls.n_classes - len(self.starts)  # of two, only the second has any

    def _smooth_step(self, gradient: Vector, damping: Vector) -> Step:
        loss, start = self.outliers.loss, self.start
        self.diagonal = add_scaled(self.preconditioner.squares, 1, self.added)
        squares = ({j: x * x for j, x in move.items()} for move in self.moves)
        self.usual = self._along(self.diagonal, squares)  # the other rows' curvatures
        self.factor = cholesky(watch(loss.clock, self._hessian_along_directions()))
        newton = super()._smooth_step(gradient, damping)
        moves = self._score_changes(newton.vector)
        gradient = add_scaled(gradient, -1, loss.gradient(start))  # of the other rows
        others_times = super()._times

        def judged(vector: Vector) -> Step:
            gain = start.value - loss.position(add_scaled(start.weights, 1, vector)).value
            gain -= dot(vector, add_scaled(gradient, 0.5, others_times(vector, 0.0)))
            return Step(vector, max(gain, 0.0), max(newton.decrease - gain, 0.0))

        change = others_times(newton.vector, 0.0)
        t = self._length(dot(gradient, newton.vector), dot(change, newton.vector), moves)
        best = judged([t * x for x in newton.vector])
        for t in LENGTHS:
            step = judged(
                self._pulled_back(newton.vector, moves, t, add_scaled(gradient, t, change))
            )
            best = step if step.decrease > best.decrease else best
            if best.decrease > ENOUGH * t * newton.decrease:
                break
        held_back = self._held_back(self._score_changes(best.vector))
        return best._replace(remaining=best.remaining + newton.remaining + held_back)

    def _score_changes(self, step: Vector) -> Matrix:
        return _by_row(self.outliers.loss.kernel.scores(split(step, self.objective.width)))

    def _length(self, slope: float, curvature: float, moves: Matrix) -> float:
        """How much of Newton's step is best, if it is not pulled back."""
        loss = self.outliers.loss
        rows = list(zip(_by_row(self.start.scores), moves, loss.labels, loss.row_weights))

        def slope_at(t: float) -> float:
            parts = (s * (dot(softmax(add_scaled(z, t, u)), u) - u[y]) for z, u, y, s in rows)
            return slope + curvature * t + sum(watch(loss.clock, parts))

        return _last_downhill(slope_at, 1.0, max(max(u) - min(u) for u in moves))

    def _held_back(self, moves: Matrix) -> float:
        """A wall that the step is leaving will lose its curvature, and free this much decrease."""
        leaving = [
            (at, x) for k, m, at, x in self.pairs if abs(moves[at][k] - moves[at][m]) > LEAVING
        ]
        return sum(
            sum((curvature * reaches.get(at, 0.0)) ** 2 for at, curvature in leaving) / max(usual)
            for reaches, usual in zip(self.reaches, split(self.usual, len(self.starts)))
        )

    def _times(self, v: Vector, size: float) -> Vector:
        return add_scaled(super()._times(v, size), 1, self.walls.times(v, 0.0, 0.0))

    def _hessian_along_directions(self) -> Matrix:
        n_classes, first = len(self.starts), self.first
        hessian = [[0.0] * len(self.usual) for _ in self.usual]
        for k, m, at, curvature in watch(self.objective.clock, self.pairs):
            cells = [
                (a * n_classes + own - first, sign * reaches[at])
                for a, reaches in enumerate(self.reaches)
                if at in reaches
                for own, sign in [(k, 1), (m, -1)][first:]
            ]
            for (i, x), (j, y) in product(cells, cells):
                hessian[i][j] += curvature * x * y
        for i, row in enumerate(hessian):
            row[i] += self.usual[i] + FLOAT_DAMPING * row[i]
        return hessian

    def _solve(self, slope: Vector) -> Vector:
        """The walls bear their part of the slope, and then take back any step through them."""
        slopes = self._along(slope, self.moves)
        exact = cholesky_solve(self.factor, slopes)
        borne = add_scaled(slopes, -1, times(self.usual, exact))
        step = super()._solve(self._added(slope, [-x for x in borne], self.patterns))
        misses = add_scaled(exact, -1, self._along(step, self.patterns))
        allowed = cholesky_solve(self.factor, times(self.usual, misses))
        return self.objective.balanced(
            self._added(step, add_scaled(misses, -1, allowed), self.moves)
        )

    def _pulled_back(self, newton: Vector, moves: Matrix, t: float, slopes: Vector) -> Vector:
        """t times Newton's step; and from there, down to the lowest point along each direction."""
        step, before = [t * x for x in newton], _by_row(self.start.scores)
        scores = [add_scaled(z, t, move) for z, move in zip(before, moves)]
        curvatures = split([x / t for x in self.usual], len(self.starts))
        # At first, a rival that has passed its row's leader is itself about to be pulled back.
        leaders = [_log_sum_exp(z) + t * dot(softmax(z), move) for z, move in zip(before, moves)]
        for ceilings in leaders, [inf] * len(leaders):
            for move, reaches, usual in zip(self.moves, self.reaches, curvatures):
                amounts = self._sweep(reaches, self._along(slopes, [move]), usual, scores, ceilings)
                change = self._added([0.0] * len(step), amounts, [move])
                step = add_scaled(step, 1, change)
                slopes = add_scaled(slopes, 1 / t, times(self.diagonal, change))
        return self.objective.balanced(step)

    def _sweep(
        self, reaches: SparseVector, slopes: Vector, usual: Vector, scores: Matrix, ceilings: Vector
    ) -> Vector:
        """How far each class should move along one direction. The `scores` are moved too."""
        loss, amounts = self.outliers.loss, [0.0] * len(slopes)
        # The rows' own classes go first, so that each rival has the last word on its margin.
        labels = {loss.labels[at] for at in reaches}
        for own in watch(loss.clock, sorted(range(len(slopes)), key=lambda k: k not in labels)):
            k, rows = own + self.first, []
            for at, x in reaches.items():
                rivals = [min(z, ceilings[at]) for m, z in enumerate(scores[at]) if m != k]
                sign, margin = (
                    -1 if loss.labels[at] == k else 1,
                    scores[at][k] - _log_sum_exp(rivals),
                )
                rows.append((sign * margin, sign * x, loss.row_weights[at]))
            amounts[own] = _lowest_point(slopes[own], usual[own], rows)
            for at, x in reaches.items():
                scores[at][k] += amounts[own] * x
        return amounts

    def _along(self, vector: Vector, rows: Iterable[SparseVector]) -> Vector:
        """Each row's dot product with each class's part of the vector."""
        pairs = product(rows, self.starts)
        return [sum([vector[start + j] * x for j, x in row.items()]) for row, start in pairs]

    def _added(self, vector: Vector, amounts: Vector, rows: Iterable[SparseVector]) -> Vector:
        """The vector, with an amount of each row added to each class's part."""
        total = list(vector)
        for (row, start), amount in zip(product(rows, self.starts), amounts):
            for j, x in row.items():
                total[start + j] += amount * x
        return total


def _extended(basis: Basis, row: SparseVector) -> Basis:
    """With this row at length 1, if it is independent. Each has its vector of the dual basis.

    >>> _extended(_extended([], {0: 5}), {1: -2})
    [({0: 1.0}, {0: 1.0}), ({1: -1.0}, {1: -1.0})]
    """
    rest = pattern = _plus({}, 1 / hypot(*row.values()), row)
    for other, move in basis:
        rest = _plus(rest, -_dot(pattern, move), other)
    if _dot(rest, rest) < INDEPENDENT**2:
        return basis
    new = _plus({}, 1 / _dot(rest, rest), rest)
    return [(x, _plus(move, -_dot(pattern, move), new)) for x, move in basis] + [(pattern, new)]


def _by_row(scores: Sequence[Sequence[float]]) -> Matrix:
    return [list(class_scores(z)) for z in zip(*scores)]


def _dot(a: SparseVector, b: SparseVector) -> float:
    return sum([x * b.get(j, 0.0) for j, x in a.items()])


def _plus(a: SparseVector, t: float, b: SparseVector) -> SparseVector:
    return {j: a.get(j, 0.0) + t * b.get(j, 0.0) for j in {**a, **b}} if t else a


def _lowest_point(slope: float, curvature: float, rows: list[tuple[float, float, float]]) -> float:
    """The t that minimises a parabola plus each row's  s log(1 + exp(z + x t)),  by bisection.

    >>> round(_lowest_point(-1, 1, [(-5e5, 1e6, 1)]), 2)
    0.5
    """

    def slope_at(t: float) -> float:
        parts = [s * x / (1 + exp(min(-z - x * t, MAX_EXPONENT))) for z, x, s in rows]
        return slope + curvature * t + sum(parts)

    return _last_downhill(
        slope_at, -NEARLY * slope_at(0) / curvature, max(abs(x) for _, x, _ in rows)
    )


def _last_downhill(slope_at: Callable[[float], float], far: float, reach: float) -> float:
    """By bisection between 0 and `far`, where a step of 1 moves a score by up to `reach`."""
    near = far if slope_at(far) * far <= 0 else 0.0
    while abs(far - near) * reach > FINEST_MOVE and near != (middle := (near + far) / 2) != far:
        near, far = (middle, far) if slope_at(middle) * far < 0 else (near, middle)
    return near


def _log_sum_exp(scores: Sequence[float]) -> float:
    top = max(scores)
    return top + log(sum([exp(z - top) for z in scores]))

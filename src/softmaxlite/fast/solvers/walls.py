"""Newton's step, where a few rows are so far out that no quadratic resembles their loss.

The slightest step takes such a row from certainly right to certainly wrong, so its loss is like a
wall. Newton's step slides along the walls that it touches, and is blind to the others. Then
coordinate descent on these rows' true loss pulls back each weight that has gone through a wall, and
frees each that a wall no longer holds. This is Bertsekas's projected Newton method.
"""

from __future__ import annotations

from itertools import product
from math import exp, inf, log
from typing import Callable, Iterable, Sequence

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
from ..loss import MAX_EXPONENT
from ..objective import Position
from .outliers import FINEST_MOVE, Outliers
from .pairs import Pairs
from .quadratic import FLOAT_DAMPING, QuadraticModel, Step
from .sampled import Sampled

LENGTHS = 1, 0.3, 0.1, 0.03, 0.01  # of the step, which are tried in turn
ENOUGH = 0.3  # of its decrease, that a step must keep when it is pulled back
LEAVING = 0.5  # the change in a margin, from which a wall's curvature cannot be counted on
STEEP = 100  # times the other rows' curvature: only an outlier gives so much
UNSEEN = 20  # times the decrease that a diagonal shows, if columns are correlated
NEARLY = 0.99  # of the way to a parabola's bottom, where rounding cannot hide that it still falls


class ModelWithWalls(QuadraticModel):
    """Its `hessian` and `preconditioner` are those of the other rows."""

    def add_outliers(self, outliers: Outliers, pairs: Pairs, here: Position) -> None:
        self.outliers = outliers
        self.patterns, self.moves = outliers.patterns, outliers.moves
        self.reaches = outliers.reaches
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
        self.factor = cholesky(watch(loss.clock, self._hessian_along_moves()))
        newton = super()._smooth_step(gradient, damping)
        changes = self._changes(newton.vector)
        gradient = add_scaled(gradient, -1, loss.gradient(start))  # of the other rows
        others_times = super()._times

        def judged(vector: Vector) -> Step:
            gain = start.value - loss.position(add_scaled(start.weights, 1, vector)).value
            gain -= dot(vector, add_scaled(gradient, 0.5, others_times(vector, 0.0)))
            return Step(vector, max(gain, 0.0), max(newton.decrease - gain, 0.0))

        slope_change = others_times(newton.vector, 0.0)
        t = self._length(dot(gradient, newton.vector), dot(slope_change, newton.vector), changes)
        best = judged([t * x for x in newton.vector])
        for t in LENGTHS:
            slopes = add_scaled(gradient, t, slope_change)
            step = judged(self._pulled_back(newton.vector, changes, t, slopes))
            best = step if step.decrease > best.decrease else best
            if best.decrease > ENOUGH * t * newton.decrease:
                break
        held_back = UNSEEN * self._held_back(self._changes(best.vector))
        return best._replace(remaining=best.remaining + newton.remaining + held_back)

    def _changes(self, step: Vector) -> Matrix:
        """In each outlier's scores."""
        return _by_row(self.outliers.loss.kernel.scores(split(step, self.objective.width)))

    def _length(self, slope: float, curvature: float, changes: Matrix) -> float:
        """How much of Newton's step is best, if it is not pulled back."""
        loss = self.outliers.loss
        rows = list(zip(_by_row(self.start.scores), changes, loss.labels, loss.row_weights))

        def slope_at(t: float) -> float:
            parts = (s * (dot(softmax(add_scaled(z, t, u)), u) - u[y]) for z, u, y, s in rows)
            return slope + curvature * t + sum(watch(loss.clock, parts))

        return _last_downhill(slope_at, 1.0, max(max(u) - min(u) for u in changes))

    def _held_back(self, changes: Matrix) -> float:
        """A wall that the step is leaving will lose its curvature, and free this much decrease."""
        margins = ((at, x, changes[at][k] - changes[at][m]) for k, m, at, x in self.pairs)
        leaving = [(at, curvature) for at, curvature, change in margins if abs(change) > LEAVING]
        total = 0.0
        for reaches, usual in zip(self.reaches, map(max, split(self.usual, len(self.starts)))):
            walls = ((curvature, reaches.get(at, 0.0)) for at, curvature in leaving)
            total += sum((c * x) ** 2 for c, x in walls if c * x * x > STEEP * usual) / usual
        return total

    def _times(self, v: Vector, size: float) -> Vector:
        return add_scaled(super()._times(v, size), 1, self.walls.times(v, 0.0, 0.0))

    def _hessian_along_moves(self) -> Matrix:
        n_classes, first = len(self.starts), self.first
        hessian = [[0.0] * len(self.usual) for _ in self.usual]
        for k, m, at, curvature in watch(self.objective.clock, self.pairs):
            # The margin is class k's score less class m's. Of two classes, only m has weights.
            signs = {m: -1} if first else {k: 1, m: -1}
            cells = [
                (a * n_classes + own - first, sign * reaches[at])
                for a, reaches in enumerate(self.reaches)
                if at in reaches
                for own, sign in signs.items()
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
        step = self._added(step, add_scaled(misses, -1, allowed), self.moves)
        return self.objective.balanced(step)

    def _pulled_back(self, newton: Vector, changes: Matrix, t: float, slopes: Vector) -> Vector:
        """t times Newton's step; and from there, down to the lowest point along each move."""
        step, before = [t * x for x in newton], _by_row(self.start.scores)
        scores = [add_scaled(z, t, u) for z, u in zip(before, changes)]
        curvatures = split([x / t for x in self.usual], len(self.starts))
        # At first, a rival that has passed its row's leader is itself about to be pulled back.
        leaders = [_log_sum_exp(z) + t * dot(softmax(z), u) for z, u in zip(before, changes)]
        for ceilings in leaders, [inf] * len(leaders):
            for move, reaches, usual in zip(self.moves, self.reaches, curvatures):
                amounts = self._sweep(reaches, self._along(slopes, [move]), usual, scores, ceilings)
                change = self._added([0.0] * len(step), amounts, [move])
                step = add_scaled(step, 1, change)
                slopes = add_scaled(slopes, 1 / t, times(self.diagonal, change))
        return self.objective.balanced(step)

    def _sweep(
        self,
        reaches: SparseVector,
        slopes: Vector,
        usual: Vector,
        scores: Matrix,
        ceilings: Vector,
    ) -> Vector:
        """How far each class should go along one move. The `scores` are moved too."""
        loss, amounts = self.outliers.loss, [0.0] * len(slopes)
        # The rows' own classes go first, so that each rival has the last word on its margin.
        labels = {loss.labels[at] for at in reaches}
        for own in watch(loss.clock, sorted(range(len(slopes)), key=lambda k: k not in labels)):
            k, rows = own + self.first, []
            for at, x in reaches.items():
                rivals = [min(z, ceilings[at]) for m, z in enumerate(scores[at]) if m != k]
                margin = scores[at][k] - _log_sum_exp(rivals)
                sign = -1 if loss.labels[at] == k else 1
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


def _by_row(scores: Sequence[Sequence[float]]) -> Matrix:
    return [list(class_scores(z)) for z in zip(*scores)]


def _lowest_point(slope: float, curvature: float, rows: list[tuple[float, float, float]]) -> float:
    """The t that minimises a parabola plus each row's  s log(1 + exp(z + x t)),  by bisection.

    >>> round(_lowest_point(-1, 1, [(-5e5, 1e6, 1)]), 2)
    0.5
    """

    def slope_at(t: float) -> float:
        parts = [s * x / (1 + exp(min(-z - x * t, MAX_EXPONENT))) for z, x, s in rows]
        return slope + curvature * t + sum(parts)

    reach = max(abs(x) for _, x, _ in rows)
    return _last_downhill(slope_at, -NEARLY * slope_at(0) / curvature, reach)


def _last_downhill(slope_at: Callable[[float], float], far: float, reach: float) -> float:
    """By bisection between 0 and `far`, where a step of 1 changes a score by up to `reach`."""
    near = far if slope_at(far) * far <= 0 else 0.0
    while abs(far - near) * reach > FINEST_MOVE:
        middle = (near + far) / 2
        if middle in (near, far):  # no float lies between them
            break
        if slope_at(middle) * far < 0:
            near = middle
        else:
            far = middle
    return near


def _log_sum_exp(scores: Sequence[float]) -> float:
    top = max(scores)
    return top + log(sum([exp(z - top) for z in scores]))

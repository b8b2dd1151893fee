"""The reference objective, on a kernel. Scores and probabilities come class by class."""

from __future__ import annotations

from array import array
from itertools import chain, repeat
from math import copysign, isfinite
from operator import sub, truediv
from typing import Iterable, NamedTuple, Sequence

from ..linalg import Matrix, Vector, add_scaled, split
from ..objective import Penalty, Point, hessian_of
from ..solvers.lasso import subgradient
from .deadline import watch, watched
from .kernels.dots import sum_of_squares
from .kernels.kernel import Kernel, Scores
from .loss import mean_loss


class Position(NamedTuple):
    """Some weights, and what follows from them short of a gradient. `weighted_p` is s p."""

    weights: Vector
    scores: Sequence[Scores]
    weighted_p: Sequence[Sequence[float]]
    value: float


def penalty_of(penalty: Penalty, places: Sequence[int]) -> Penalty:
    """That of only these weights."""
    ridge, lasso = penalty
    return Penalty([ridge[j] for j in places], [lasso[j] for j in places] if lasso else [])


class FastObjective:
    """It serves the reference backend's solvers, and offers `Position`s to those that round."""

    def __init__(
        self,
        kernel: Kernel,
        labels: list[int],
        row_weights: Vector,
        penalty: Penalty,
        offsets: Sequence[Sequence[float]] = (),
    ) -> None:
        """Any `offsets` are added to each class's scores."""
        self.offsets = offsets
        self.kernel = kernel
        self.clock = kernel.clock
        self.width = kernel.width
        self.labels = labels
        self.row_weights = row_weights
        self.penalty = penalty
        n_classes = max(2, len(penalty.ridge) // kernel.width)
        self.members = [array("i") for _ in range(n_classes)]  # each class's rows
        for i, label in enumerate(labels):
            self.members[label].append(i)

    def position(self, weights: Vector, scores: Sequence[Scores] | None = None) -> Position:
        """Evaluate the objective. A caller who already knows the scores may pass them."""
        scores = scores or self.kernel.scores(split(weights, self.width), 0.0, self.offsets)
        loss, weighted_p = mean_loss(scores, self.labels, self.row_weights, self.clock)
        return Position(weights, scores, weighted_p, loss + self.penalty.value(weights))

    def probabilities(self, here: Position) -> Matrix:
        """For each class that has weights."""
        classes = watch(self.clock, here.weighted_p[-len(here.scores) :])
        return [list(map(truediv, weighted, self.row_weights)) for weighted in classes]

    def residuals(self, here: Position) -> Sequence[Sequence[float]]:
        """s (p - y), for each class that has weights."""
        row_weights, n_rows = self.row_weights, len(here.scores)
        residuals = [array("d", weighted_p) for weighted_p in here.weighted_p[-n_rows:]]
        for class_residuals, rows in zip(watch(self.clock, residuals), self.members[-n_rows:]):
            for i in rows:
                class_residuals[i] -= row_weights[i]
        return residuals

    def gradient(self, here: Position, quanta: Iterable[float] = repeat(0.0)) -> Vector:
        """Each class's X^T r, end to end, plus the penalty's part."""
        flat = chain.from_iterable(self.kernel.gradient(self.residuals(here), quanta))
        return add_scaled(flat, 1, self.penalty.gradient(here.weights))

    def slopes(self, weights: Vector, gradient: Vector) -> Vector:
        """All 0 at the optimum, under L1 too."""
        lasso = self.penalty.lasso
        return subgradient(gradient, weights, lasso) if lasso else gradient

    def balanced(self, weights: Vector) -> Vector:
        """Summing to zero over the classes: the same probabilities, for the least ridge."""
        rows = split(weights, self.width)
        if len(rows) == 1 or self.penalty.lasso:  # L1 has a least of its own
            return weights
        means = [total / len(rows) for total in map(sum, zip(*rows))]
        return list(chain.from_iterable(map(sub, row, means) for row in rows))

    def loss_of(self, rows: Sequence[int]) -> FastObjective:
        """These rows' part of the objective, with no ridge."""
        labels, row_weights = [self.labels[i] for i in rows], [self.row_weights[i] for i in rows]
        penalty = self.penalty._replace(ridge=[0.0] * len(self.penalty.ridge))
        offsets = [[scores[i] for i in rows] for scores in self.offsets]
        return FastObjective(self.kernel.take(rows), labels, row_weights, penalty, offsets)

    def with_offsets(self, offsets: Sequence[Sequence[float]]) -> FastObjective:
        return FastObjective(self.kernel, self.labels, self.row_weights, self.penalty, offsets)

    def at(self, weights: Vector) -> Point:
        here = self.position(weights)
        if not isfinite(here.value):  # overflowed scores have no gradient to round
            return Point(weights, here.value, [0.0] * len(weights))
        return Point(weights, here.value, self.gradient(here))

    def scores(self, weights: Vector) -> Iterable[Sequence[float]]:
        """Row by row, as in the reference backend."""
        return watch(self.clock, zip(*self.kernel.scores(split(weights, self.width))))

    def hessian(self, weights: Vector) -> Sequence[Vector]:
        here = self.position(weights)
        columns = list(map(self.kernel.column, watch(self.clock, range(self.width))))

        def block(amounts: Vector) -> Matrix:
            """Its amounts all have one sign."""
            sign = copysign(1, sum(amounts))
            sums = sum_of_squares(columns, list(map(abs, amounts)), self.clock)
            return [[sign * x for x in row] for row in sums]

        p = self.probabilities(here)
        return watched(self.clock, hessian_of(p, self.row_weights, block, self.penalty.ridge))

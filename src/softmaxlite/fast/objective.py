"""The ground floor's objective, on a kernel. Scores and residuals are K lists of n numbers."""

from __future__ import annotations

from itertools import chain
from math import isfinite
from typing import Iterable, Iterator, NamedTuple, Sequence

from ..linalg import Matrix, Vector, split, times
from ..objective import Penalty, Point, hessian_of
from .deadline import watch, watched
from .kernels.kernel import Kernel, Scores
from .loss import mean_loss


class Position(NamedTuple):
    """Some weights, and what follows from them short of a gradient. A residual is s (p - y)."""

    weights: Vector
    scores: Sequence[Scores]
    residuals: Matrix
    value: float


class FastObjective:
    """It serves the ground floor's solvers, and offers `Position`s to those that round."""

    def __init__(self, kernel: Kernel, labels: list[int], shares: Vector, penalty: Penalty) -> None:
        self.kernel = kernel
        self.clock = kernel.clock
        self.width = kernel.width
        self.labels = labels
        self.shares = shares
        self.penalty = penalty
        self._latest: Position | None = None  # a solver often asks again about the same weights

    def position(self, weights: Vector, scores: Sequence[Scores] | None = None) -> Position:
        """Evaluate the objective. A caller who already knows the scores may pass them."""
        if scores is None:
            if self._latest and self._latest.weights is weights:
                return self._latest
            scores = self._class_by_class(weights)
        self.forget()  # it may be a rejected trial
        loss, residuals = mean_loss(scores, self.labels, self.shares, self.clock)
        self._latest = Position(weights, scores, residuals, loss + self.penalty.value(weights))
        return self._latest

    def forget(self) -> None:
        """Free the memory of the latest position."""
        self._latest = None

    def gradient(self, weights: Vector, products: Iterable[Vector]) -> Vector:
        """Each class's X^T r, end to end, plus the penalty's part."""
        flat = chain.from_iterable(products)
        return [g + ridge * w for g, ridge, w in zip(flat, self.penalty.ridge, weights)]

    def curvatures(self, position: Position) -> Iterator[Vector]:
        """Each class's s p (1 - p), whether its residual is s p or s (p - 1)."""
        for residuals in watch(self.clock, position.residuals):
            yield [abs(r) - r * r / s for r, s in zip(residuals, self.shares)]

    def sample(self, rows: Sequence[int], shares: Vector, ridge: Vector) -> FastObjective:
        """The objective on some of the rows, with no L1."""
        labels = [self.labels[i] for i in rows]
        return FastObjective(self.kernel.take(rows), labels, shares, Penalty(ridge, lasso=[]))

    def at(self, weights: Vector) -> Point:
        position = self.position(weights)
        if not isfinite(position.value):  # overflowed scores have no gradient to round
            return Point(weights, position.value, [0.0] * len(weights))
        products = map(self.kernel.gradient, position.residuals)
        return Point(weights, position.value, self.gradient(weights, products))

    def scores(self, weights: Vector) -> Iterable[Sequence[float]]:
        """Row by row, as on the ground floor."""
        if self._latest and self._latest.weights is weights:
            return watch(self.clock, zip(*self._latest.scores))
        return watch(self.clock, zip(*self._class_by_class(weights)))

    def hessian(self, weights: Vector) -> Sequence[Vector]:
        return self.hessian_at(self.position(weights))

    def hessian_at(self, position: Position) -> Sequence[Vector]:
        columns = [self.kernel.column(j) for j in watch(self.clock, range(self.width))]

        def sum_of_squares(amounts: Vector) -> Matrix:
            return [self.kernel.gradient(times(amounts, column)) for column in columns]

        p = self._probabilities(position)
        return watched(self.clock, hessian_of(p, self.shares, sum_of_squares, self.penalty.ridge))

    def _class_by_class(self, weights: Vector) -> list[Scores]:
        return list(map(self.kernel.scores, split(weights, self.width)))

    def _probabilities(self, position: Position) -> Matrix:
        """p = r / s + y, for each class that has weights."""
        classes = [1] if len(position.residuals) == 1 else range(len(position.residuals))
        p = []
        for k, residuals in zip(classes, position.residuals):
            rows = zip(residuals, self.shares, self.labels)
            p.append([r / s + 1 if label == k else r / s for r, s, label in rows])
        return p

"""What training minimises, with its first and second derivatives.

    X   n rows by d columns; the last column is all ones, so its weight is the intercept b
    W   K rows of d weights, one row for each class (one in all for two classes)
    s   each row's share of the loss; the shares sum to 1
    y   each row's label, one-hot

    scores      z_i = W x_i
    residuals   r_i = s_i (softmax(z_i) - y_i)
    objective   sum_i s_i cross_entropy(z_i, y_i)  +  sum (ridge W^2 / 2 + lasso |W|)

Solvers see W as one flat vector, row after row. Scores and residuals are K lists of n numbers.
The loops over the data belong to a kernel: kernels/lists.py is the plain one.
"""

from __future__ import annotations

from itertools import chain
from operator import mul
from typing import Iterable, NamedTuple

from .kernels.lists import ListKernel
from .linalg import Matrix, Vector, dot


class Point(NamedTuple):
    """Some weights, and what follows from them."""

    weights: Vector
    scores: Matrix
    residuals: Matrix
    value: float


class Objective:
    """`labels` are class numbers. `ridge` and `lasso` hold a penalty for each weight."""

    def __init__(
        self, kernel: ListKernel, labels: list[int], shares: Vector, ridge: Vector, lasso: Vector
    ) -> None:
        self.kernel, self.labels, self.shares = kernel, labels, shares
        self.ridge, self.lasso = ridge, lasso if any(lasso) else []

    def split(self, flat: Vector) -> Matrix:
        """The flat vector as K rows of d."""
        d = len(self.kernel.columns)
        return [flat[start : start + d] for start in range(0, len(flat), d)]

    def at(self, weights: Vector, scores: Matrix | None = None) -> Point:
        """Evaluate the objective. A caller who already knows the scores may pass them."""
        scores = scores or self.kernel.scores(self.split(weights))
        loss, residuals = self.kernel.loss(scores, self.labels, self.shares)
        squares = dot(map(mul, self.ridge, weights), weights)
        penalty = squares / 2 + dot(self.lasso, map(abs, weights))
        return Point(weights, scores, residuals, loss + penalty)

    def gradient(self, point: Point, products: Iterable[Vector] | None = None) -> Vector:
        """sum_i r_i x_i^T + ridge W. A caller who already knows that sum may pass it.

        The lasso term has a corner at 0, and so no gradient: see solvers/lasso.py.
        """
        flat = chain.from_iterable(products or self.kernel.gradient(point.residuals))
        return [g + ridge * w for g, ridge, w in zip(flat, self.ridge, point.weights)]

    def probabilities(self, point: Point) -> Matrix:
        """p = r / s + y, for each class that has weights."""
        first = len(point.residuals) == 1
        return [
            [r / s + (label == k) for r, s, label in zip(residuals, self.shares, self.labels)]
            for k, residuals in enumerate(point.residuals, first)
        ]

    def hessian(self, point: Point) -> Matrix:
        """The block of classes k and m is sum_i s_i p_ik ([k == m] - p_im) x_i x_i^T."""
        p, d = self.probabilities(point), len(self.kernel.columns)
        hessian = [[0.0] * len(point.weights) for _ in point.weights]
        columns = [self.kernel.column(j) for j in range(d)]
        for k in range(len(p)):
            for m in range(k + 1):
                bends = [s * a * ((k == m) - b) for s, a, b in zip(self.shares, p[k], p[m])]
                block = self.kernel.gradient(list(map(mul, bends, x)) for x in columns)
                for j, row in enumerate(block):
                    hessian[k * d + j][m * d : m * d + d] = row
                    hessian[m * d + j][k * d : k * d + d] = row
        for j, ridge in enumerate(self.ridge):
            hessian[j][j] += ridge
        return hessian

"""What training minimises, with its first and second derivatives.

    X   n rows x_i of d numbers; the last is always 1, so its weight is the intercept
    W   K rows of d weights, one row for each class (one in all for two classes)
    s   each row's weight in the loss, normalised so that they sum to 1
    y   each row's label, one-hot

    scores          z_i = W x_i
    probabilities   p_i = softmax(z_i)
    objective       sum_i s_i cross_entropy(z_i, y_i)  +  sum (ridge W^2 / 2 + lasso |W|)

Solvers see W as one flat vector, row after row.
"""

from __future__ import annotations

from math import inf, log
from typing import Callable, NamedTuple, Sequence

from .linalg import Dense, Matrix, Sparse, Vector, add_scaled, dot, split, times, transpose
from .softmax import class_scores, loss_and_residuals, softmax

MAX_STRENGTH = 1e100  # holds a weight at 0 as well as infinity would, and can still be squared
RARE_CURVATURE = 1e-4  # that of a rare class's intercept, which is about the class's base rate


class Point(NamedTuple):
    """Some weights, and the objective's value and gradient there."""

    weights: Vector
    value: float
    gradient: Vector


class Penalty(NamedTuple):
    """How much each weight is charged for its square, and for its size (empty if none is)."""

    ridge: Vector
    lasso: Vector

    def value(self, weights: Vector) -> float:
        squares = dot(times(self.ridge, weights), weights)
        return squares / 2 + dot(self.lasso, map(abs, weights))

    def gradient(self, weights: Vector) -> Vector:
        """Of the ridge alone. The lasso has a corner at 0, so no gradient: see solvers/lasso.py."""
        return times(self.ridge, weights)

    def most_to_gain(self, slopes: Vector, width: int) -> float:
        """The ridge alone gives so much curvature that the objective can decrease by at most this.

        An intercept has no ridge, but every row gives it curvature, so it is allowed a weak one.

        >>> Penalty(ridge=[4, 0], lasso=[]).most_to_gain([2, 0], width=2)
        0.5
        """
        weakest = self.least_curvature(width)
        if not weakest:
            return inf if any(slopes) else 0.0
        return sum([slope * slope / (x or weakest) for slope, x in zip(slopes, self.ridge)]) / 2

    def least_curvature(self, width: int) -> float:
        return min(self.weakest_ridge(width), RARE_CURVATURE)

    def weakest_ridge(self, width: int) -> float:
        """Of a class's `width` weights. The last may be the intercept, which has none."""
        *ridges, last = self.ridge[:width]
        return min([*ridges, last] if last else ridges, default=0.0)


def make_penalty(C: float, n_rows: float, l1_ratio: float, factors: Vector) -> Penalty:
    """((1 - l1_ratio) v^2 / 2 + l1_ratio |v|) / (C n), where v is a weight times its factor.

    >>> make_penalty(C=0.5, n_rows=8, l1_ratio=0, factors=[1, 2, 0])
    Penalty(ridge=[0.25, 1.0, 0.0], lasso=[])
    """
    strength = min(1 / C / n_rows, MAX_STRENGTH)
    factors = [min(factor, MAX_STRENGTH) for factor in factors]
    ridge = [(1 - l1_ratio) * strength * factor * factor for factor in factors]
    lasso = [l1_ratio * strength * factor for factor in factors]
    return Penalty(ridge, lasso if any(lasso) else [])


def best_intercepts(class_totals: Vector) -> Vector:
    """The intercepts that are best while all other weights are 0: the logs of the base rates.

    >>> best_intercepts([1, 3]) == [log(3)], best_intercepts([5, 5, 5])
    (True, [0.0, 0.0, 0.0])
    """
    logs = [log(total) for total in class_totals]
    if len(logs) == 2:
        return [logs[1] - logs[0]]
    mean = sum(logs) / len(logs)
    return [x - mean for x in logs]


class Objective:
    """`labels` are class numbers, from 0. `row_weights` are normalised to sum to 1."""

    def __init__(
        self, X: Dense | Sparse, labels: list[int], row_weights: Vector, penalty: Penalty
    ) -> None:
        self.X = X
        self.width = len(X.columns)
        self.labels = labels
        self.row_weights = row_weights
        self.penalty = penalty

    def scores(self, weights: Vector) -> Matrix:
        """z_i = W x_i"""
        return self.X.products(split(weights, self.width))

    def at(self, weights: Vector) -> Point:
        """The gradient for class k is  sum_i s_i (p_ik - y_ik) x_i,  plus the penalty's."""
        losses, residuals = zip(*map(loss_and_residuals, self.scores(weights), self.labels))
        value = dot(self.row_weights, losses) + self.penalty.value(weights)
        gradient: Vector = []
        for class_residuals in transpose(residuals):
            gradient += self.X.sum_of_rows(times(self.row_weights, class_residuals))
        return Point(weights, value, add_scaled(gradient, 1, self.penalty.gradient(weights)))

    def hessian(self, weights: Vector) -> Matrix:
        p = self.probabilities(weights)
        return hessian_of(p, self.row_weights, self.X.sum_of_squares, self.penalty.ridge)

    def probabilities(self, weights: Vector) -> Matrix:
        """A list for each class that has weights."""
        scores = self.scores(weights)
        n_weight_rows = len(scores[0])
        return transpose(softmax(class_scores(z))[-n_weight_rows:] for z in scores)


def hessian_of(
    p: Matrix, s: Vector, sum_of_squares: Callable[[Vector], Matrix], ridge: Vector
) -> Matrix:
    """The block for classes k and m is  sum_i s_i (dp_ik / dz_im) x_i x_i^T.

    `p` has a list of probabilities for each class that has weights.
    """
    blocks = {}
    for k in range(len(p)):
        for m in range(k + 1):
            blocks[k, m] = blocks[m, k] = sum_of_squares(times(s, probability_slopes(p, k, m)))
    return join_blocks(blocks, ridge)


def probability_slopes(p: Sequence[Vector], k: int, m: int) -> Vector:
    """dp_k / dz_m in each row: p_k (1 - p_k) by a class's own score, and -p_k p_m by another's."""
    if k == m:
        return [p_k * (1 - p_k) for p_k in p[k]]
    return [-p_k * p_m for p_k, p_m in zip(p[k], p[m])]


def join_blocks(blocks: dict[tuple[int, int], Matrix], ridge: Vector) -> Matrix:
    """One matrix from a square of blocks, with the ridge's curvature added to its diagonal.

    >>> join_blocks({(0, 0): [[1]], (0, 1): [[2]], (1, 0): [[2]], (1, 1): [[3]]}, ridge=[10, 0])
    [[11, 2], [2, 3]]
    """
    hessian: Matrix = [[] for _ in ridge]
    for (k, _), block in sorted(blocks.items()):
        for j, row in enumerate(block):
            hessian[k * len(block) + j] += row
    for j, curvature in enumerate(ridge):
        hessian[j][j] += curvature
    return hessian

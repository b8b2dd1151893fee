"""A warm-up for sparse data with far more weights than rows: coordinate ascent on the dual.

There, L-BFGS spends its time on vectors of K d weights. But at the optimum the gradient is zero, so

    ridge W = sum_i s_i (y_i - q_i) x_i^T,    where q_i = softmax(W x_i).

So let the q_i be the unknowns, and let W follow from them. Making one row's q agree with its own
scores is a problem in K numbers, and it moves only the weights of that row's columns.
A column's K weights share the lanes of one integer, so all classes cost little more than one.
"""

from __future__ import annotations

from itertools import chain
from math import exp, inf, log, sqrt
from operator import mul
from random import Random
from struct import pack
from typing import Iterator

from ..kernels.lanes import Lanes
from ..linalg import Vector, dot
from ..objective import Objective
from ..softmax import cross_entropy

MAX_ROUNDS = 40
WHOLE = 2**30  # a probability of 1, in fixed point


def suits_dual(objective: Objective) -> bool:
    columns, n, ridge = objective.kernel.columns, objective.kernel.n, objective.ridge
    if not columns[0].rows or len(ridge) <= max(4 * n, len(columns)):
        return False
    # Under a weak penalty, or with a huge cell, the mere rounding of a q would throw W far.
    weakest = n * min(ridge[: len(columns) - 1], default=0)
    largest = max(max(map(abs, column.values)) / column.unit for column in columns)
    return max(largest, 1) < sqrt(1e7 * weakest) and n * max(ridge) < 1e6


def dual_ascent(objective: Objective, tol: float) -> Iterator[Vector]:
    """Weights near the optimum; and on the way to it too, if the clock may cut us short."""
    dual = Dual(objective)
    order, shuffle, gaps = list(range(objective.kernel.n)), Random(0).shuffle, [inf] * 4
    for count in range(1, MAX_ROUNDS + 1):
        shuffle(order)
        visits = list(map(dual.visit, objective.kernel.watch(order)))
        loss, gap = map(sum, zip(*visits))
        gaps.append(gap)
        done = gap < tol * loss or gap > gaps[-5] / 2 or count == MAX_ROUNDS
        # Writing the weights out takes longer than a round, so do it ever less often.
        due = count in (1, 2, 4, 8, 16) and objective.kernel.clock.limit < inf
        if gap < log(dual.classes) and (done or due):
            yield dual.weights()
        if done:
            return
        dual.recentre()


class Dual:
    """Columns are rescaled to have the same ridge, and rounded to whole codes."""

    def __init__(self, objective: Objective) -> None:
        kernel, self.labels, self.shares = objective.kernel, objective.labels, objective.shares
        ridge = objective.ridge[: len(kernel.columns)]
        self.classes, self.intercept = len(objective.ridge) // len(ridge), not ridge[-1]
        # The intercept has no ridge, so it is given one, about a centre that follows it.
        ridge[-1] = ridge[-1] or 4 * min(ridge[:-1])
        common = max(ridge) * 2**24  # so that a column's unit is at least 2^12 codes
        self.scales = [sqrt(common / x) for x in ridge]
        self.grain = 1 / (common * WHOLE * kernel.n)
        self.places: list[list[int]] = [[] for _ in self.labels]
        self.codes: list[list[int]] = [[] for _ in self.labels]
        for j, column in enumerate(kernel.watch(kernel.columns)):
            scale = self.scales[j] / column.unit
            for i, x in zip(column.rows, column.values):
                self.places[i].append(j)
                self.codes[i].append(round(x * scale))
        self.lengths = [sum(map(mul, codes, codes)) for codes in self.codes]
        # A score is a sum over all rows of n s (y - q) x . x'. Each recentring adds another.
        bound = MAX_ROUNDS * 2 * kernel.n * WHOLE * max(self.lengths)
        self.wholes = [round(kernel.n * share * WHOLE) for share in self.shares]
        size = bound.bit_length() // 8 + 1
        self.lanes = Lanes(7, max(size - 7, 1), 8)
        self.sums, self.centre, self.watch = [0] * len(ridge), 0, kernel.watch
        self.beliefs = [[float(k == y) for k in range(self.classes)] for y in self.labels]
        self.packed = list(map(self._packed, self.beliefs, self.wholes))

    def _packed(self, belief: Vector, whole: int) -> int:
        return self.lanes.pack(pack(f"<{self.classes}q", *[int(whole * q) for q in belief]))

    def visit(self, i: int) -> tuple[float, float]:
        """Settle a row. Returns its part of the loss, and of the gap left to the optimum."""
        sums, places, codes, old = self.sums, self.places[i], self.codes[i], self.beliefs[i]
        total = sum(map(mul, codes, map(sums.__getitem__, places)))
        scores = [self.grain * x for x in self.lanes.unpack(total, self.classes)]
        loss = cross_entropy(scores, self.labels[i])
        gap = (
            loss
            + scores[self.labels[i]]
            + sum([q * (log(q) - z) for q, z in zip(old, scores) if q])
        )
        self.beliefs[i] = _settled(old, scores, self.grain * self.wholes[i] * self.lengths[i])
        new = self._packed(self.beliefs[i], self.wholes[i])
        change, self.packed[i] = self.packed[i] - new, new
        for j, code in zip(places, codes):
            sums[j] += code * change
        return self.shares[i] * loss, self.shares[i] * gap

    def recentre(self) -> None:
        if self.intercept:
            self.centre, self.sums[-1] = self.sums[-1], 2 * self.sums[-1] - self.centre

    def weights(self) -> Vector:
        columns = []
        for total, scale in self.watch(zip(self.sums, self.scales)):
            step = self.grain * scale
            columns.append([step * x for x in self.lanes.unpack(total, self.classes)])
        return list(chain.from_iterable(zip(*columns)))


def _settled(old: Vector, scores: Vector, stiffness: float) -> Vector:
    """The q for which q = softmax(scores - stiffness (q - old)), by damped Newton steps."""
    targets = [z + stiffness * q for z, q in zip(scores, old)]
    belief = old if min(old) else [q + 1 / (1 + stiffness) / len(old) for q in old]
    for _ in range(20):
        errors = [t - log(q) - stiffness * q for t, q in zip(targets, belief)]
        gives = [q / (1 + stiffness * q) for q in belief]
        level = (dot(gives, errors) + sum(belief) - 1) / sum(gives)
        steps = [(e - level) * give / q for e, give, q in zip(errors, gives, belief)]
        belief = [q + q * x if x > 0 else q * exp(x) + 1e-12 for q, x in zip(belief, steps)]
        if sum(belief) < 1 + 0.02 / (1 + stiffness):
            break
    total = sum(belief)
    return [q / total for q in belief]

"""The solver for wide data: stochastic dual coordinate ascent (SDCA).

On wide data, Newton's method spends its time on vectors of K d weights. But at the optimum the
gradient is zero, so

    ridge W = sum_i s_i (y_i - q_i) x_i^T,    where q_i = softmax(W x_i).

So let the q_i, the dual variables, be the unknowns, and let W follow from them. A visit to a row
moves its q_i part of the way to its probabilities p_i, which changes only the weights of its own
columns. The objective is above its minimum by at most the duality gap, sum_i s_i KL(q_i, p_i).
"""

from __future__ import annotations

from array import array
from itertools import chain
from math import exp, inf, log, sqrt
from operator import add, sub
from random import Random
from typing import Iterable, Sequence

from ...linalg import Vector, add_scaled, dot, times
from ...training import Clock
from ..deadline import watch
from ..kernels.dots import CPYTHON, squared_distance
from ..rows import CodedRows
from .weights import LaneWeights, ListWeights

LANE_LIMIT = 2**62
MOST_ONE, LEAST_ONE = 2**28, 2**16  # a probability of 1, in fixed point

SETTLED = 0.3  # of the mean gap; a row with less may be passed over
REVISITS = 0.25  # the probability that it is not, since other rows may have unsettled it

WEIGHT_GROWTH = 0.2  # the weights grow about as this power of C


class Dual:
    """Two classes get a lane each, as more do. Their one row of weights is the difference."""

    def __init__(
        self, rows: CodedRows, labels: list[int], row_weights: Vector, intercepts: Vector
    ) -> None:
        """`intercepts` are those to start from, one for each class."""
        self.rows = rows
        self.labels = labels
        self.row_weights = row_weights
        self.n_classes = n_classes = len(intercepts)
        self.draw = Random(0)
        self.order = list(range(len(labels)))
        self.n_rounds = 0
        self.has_moved = False

        # The penalty is never more than the entropy of the dual variables, which bounds each score.
        largest_score = rows.longest * sqrt(2 * len(labels) * log(n_classes))
        largest_score += max(map(abs, intercepts))
        self.one = min(LANE_LIMIT / rows.codes_per_unit**2 / largest_score, MOST_ONE)
        self.fits_lanes = self.one >= LEAST_ONE
        if not self.fits_lanes:
            return
        self.weight_quantum = 1 / (rows.codes_per_unit * self.one)
        self.quantum = self.weight_quantum / rows.codes_per_unit  # of a score

        one_hot = [array("d", [0.0]) * n_classes for _ in intercepts]
        for k, q in enumerate(one_hot):
            q[k] = 1.0
        self.duals = [one_hot[label] for label in labels]
        self.gaps = [0.0] * len(labels)  # each row's part, when it was last seen
        self.values = [0.0] * len(labels)  # and of the objective
        self.sums = (LaneWeights if CPYTHON else ListWeights)(len(rows.factors), n_classes)
        self.offsets: list[Sequence[float]] = []  # each row's scores from columns that are not here
        self.small_gap = -inf

        # The dual needs every weight to be penalised, and intercepts are not. So each round
        # penalises their distance from the last round's values (a proximal step).
        self.centre = [0.0] * n_classes
        if rows.has_intercept:
            self.centre = [x / self.weight_quantum / rows.factors[-1] for x in intercepts]
            self.sums.add([-1], [1], 1.0, self.centre)

    def resume(self, earlier: Dual, growth: float) -> None:
        """Carry on from the solution for the same rows, with a C that was `growth` times smaller.

        The weights are C times a sum of the y - q, and grow more slowly than C. So each q moves
        towards its y.
        """
        weight_growth = min(growth, growth**WEIGHT_GROWTH)
        kept = weight_growth / growth
        for i, (label, q) in enumerate(zip(self.labels, earlier.duals)):
            self.duals[i] = array("d", [kept * x for x in q])
            self.duals[i][label] += 1 - kept

        quanta = earlier.weight_quantum / self.weight_quantum
        ratios = [old / new for old, new in zip(earlier.rows.factors, self.rows.factors)]
        self.sums.add([-1], [1], -1.0, self.centre)
        for j, ratio in enumerate(ratios):
            self.sums.add([j], [1], weight_growth * quanta * ratio, earlier.sums.column(j))
        if self.rows.has_intercept:  # its distance from its centre is a sum of the y - q too
            size = kept * quanta / ratios[-1]
            self.centre = add_scaled(self.sums.column(-1), -size, earlier._pull())

    def _pull(self) -> Vector:
        """The intercepts, less their centre."""
        return add_scaled(self.sums.column(-1), -1, self.centre)

    def visit_rows(self, clock: Clock) -> None:
        """One round. From the third on, it passes over most of the rows whose gap is small."""
        if self.rows.has_intercept:
            pull, self.centre = self._pull(), list(self.sums.column(-1))
            self.sums.add([-1], [1], 1.0, pull)
        self.draw.shuffle(self.order)
        for i in watch(clock, self.order):
            if self.gaps[i] > self.small_gap or self.draw.random() < REVISITS:
                self._visit(i)
        self.n_rounds += 1
        if self.n_rounds > 1:
            self.small_gap = SETTLED * sum(self.gaps) / len(self.gaps)

    def _visit(self, i: int) -> None:
        places, codes, squared_length = self.rows[i]
        row_weight, q = self.row_weights[i], self.duals[i].tolist()
        scores = self._scores(i)
        p, loss = self._softmax(i, scores)
        # Hellinger's distance stands in for KL, as it needs no logarithm.
        gap = 2 * squared_distance(list(map(sqrt, p)), list(map(sqrt, q)))
        lead = self.quantum * (scores[self.labels[i]] - dot(q, scores))
        self.gaps[i] = row_weight * gap
        self.values[i] = row_weight * (loss + lead / 2)
        if not gap:
            return
        # Moving q towards p moves p towards q, and the more so the longer the row.
        weight = row_weight * len(self.labels)
        t = 2 * gap / (2 * gap + weight * squared_length * squared_distance(p, q))
        moves = list(map(sub, q, p))
        self.duals[i] = array("d", [x - t * move for x, move in zip(q, moves)])
        self.sums.add(places, codes, t * weight * self.one, moves)
        self.has_moved = True

    def examine(self, clock: Clock) -> float:
        """The loss, and every row's true gap, with the weights held still."""
        total = 0.0
        for i, row_weight in enumerate(watch(clock, self.row_weights)):
            scores, q = self._scores(i), self.duals[i].tolist()
            _, loss = self._softmax(i, scores)
            positive = list(filter(None, q))
            lead = self.quantum * (scores[self.labels[i]] - dot(q, scores))
            self.gaps[i] = row_weight * (loss + lead + dot(positive, map(log, positive)))
            total += row_weight * loss
        return total

    def _own_scores(self, i: int) -> Sequence[float]:
        places, codes, _ = self.rows[i]
        return self.sums.scores(places, codes)

    def _scores(self, i: int) -> Sequence[float]:
        """In quanta."""
        scores = self._own_scores(i)
        return list(map(add, scores, self.offsets[i])) if self.offsets else scores

    def _softmax(self, i: int, scores: Sequence[float]) -> tuple[Vector, float]:
        """A row's probabilities, and its loss."""
        top, quantum = max(scores), self.quantum
        powers = [exp(quantum * (z - top)) for z in scores]
        total = sum(powers)
        loss = log(total) + quantum * (top - scores[self.labels[i]])
        return [power / total for power in powers], loss

    def intercept_slopes(self) -> Vector:
        """While the intercepts pull away from their centre, the true objective has this slope."""
        if not self.rows.has_intercept:
            return []
        step = self.weight_quantum / self.rows.factors[-1] / len(self.labels)
        return [step * x for x in self._pull()]

    def weights(self) -> Vector:
        columns = map(self.sums.column, range(len(self.rows.factors)))
        flat = array("d", chain.from_iterable(columns))
        by_class = self._by_weight_row([flat[k :: self.n_classes] for k in range(self.n_classes)])
        steps = [self.weight_quantum * factor for factor in self.rows.factors]
        weights: Vector = []
        for row in by_class:
            own = times(steps, row)
            own[-1] -= self.rows.score_of_means(own)
            weights += own
        return weights

    def scores(self, clock: Clock) -> list[Sequence[float]]:
        """Those of its own columns, for each class that has weights."""
        by_class = list(zip(*map(self._own_scores, watch(clock, range(len(self.labels))))))
        return [array("d", [self.quantum * z for z in x]) for x in self._by_weight_row(by_class)]

    def set_offsets(self, scores: Sequence[Sequence[float]]) -> None:
        """From the scores of the other columns, for each class that has weights."""
        if len(scores) == 1:
            scores = [[0.0] * len(self.labels), *scores]
        self.offsets = []
        for row in zip(*scores):
            top = max(row)  # an outlier's offsets would otherwise swamp the digits of its scores
            self.offsets.append(array("d", [(z - top) / self.quantum for z in row]))
        self.small_gap = -inf

    def _by_weight_row(self, by_class: Sequence[Sequence[float]]) -> Sequence[Iterable[float]]:
        return [map(sub, by_class[1], by_class[0])] if self.n_classes == 2 else by_class

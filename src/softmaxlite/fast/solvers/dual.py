"""The solver for text and other wide, sparse data: coordinate ascent on the dual.

There, Newton's method spends its time on vectors of K d weights. But at the optimum the gradient
is zero, so

    ridge W = sum_i s_i (y_i - q_i) x_i^T,    where q_i = softmax(W x_i).

So let the q_i, each row's *beliefs*, be the unknowns, and let W follow from them. A visit to a row
moves its beliefs part of the way to its probabilities p_i, which changes only the weights of its
own columns. A column's K weights share the lanes of one integer, so all classes cost little more
than one. The objective is never more than  sum_i s_i KL(q_i, p_i)  above its least.
"""

from __future__ import annotations

from array import array
from math import dist, exp, inf, log, sqrt
from operator import mul, sub
from random import Random
from struct import Struct
from sys import byteorder

from ...linalg import Vector, dot, times
from ...objective import Penalty
from ...training import Clock
from ..deadline import watch
from ..rows import CODES_PER_UNIT, CodedRows

LANE_LIMIT = 2**62
MOST_WHOLE, LEAST_WHOLE = 2**28, 2**16  # a probability of 1, in fixed point
ROUNDER = 1.5 * 2**52  # adding this rounds a float, whose low bits are then that integer
FINEST_GAP = 5e-5  # of the objective; the rows' rounding hides a smaller one

FULL_ROUNDS = 2  # that visit every row
SETTLED = 0.3  # of the mean gap; a row with less may be passed over
REVISITS = 0.25  # the chance that it is not, since other rows may have unsettled it
OPTIMISM = 1.5  # the gaps that a round sees are about so many times those that it leaves
HALVING_ROUNDS = 12  # a gap that has not halved in so many is left to Newton's method


class Dual:
    """Two classes get a lane each, as more do. Their one row of weights is the difference."""

    def __init__(
        self, rows: CodedRows, labels: list[int], shares: Vector, intercepts: Vector
    ) -> None:
        """`intercepts` are those to start from, one for each class."""
        self.rows = rows
        self.labels = labels
        self.shares = shares
        self.n_classes = n_classes = len(intercepts)
        self.rounds = 0
        self.has_moved = False

        # The penalty is never more than the entropy of the beliefs, and that bounds every score.
        largest_score = rows.longest * sqrt(2 * len(labels) * log(n_classes))
        largest_score += max(map(abs, intercepts))
        self.whole = min(LANE_LIMIT / CODES_PER_UNIT**2 / largest_score, MOST_WHOLE)
        self.grain = 1 / (CODES_PER_UNIT**2 * self.whole) if self.whole else 0.0
        self.integers, self.floats = Struct(f"{n_classes}q"), Struct(f"{n_classes}d")
        self.signs = int.from_bytes((bytes(7) + b"\x80") * n_classes, "little")
        self.zeros = int.from_bytes(self.floats.pack(*[ROUNDER] * n_classes), byteorder)

        certain = [array("d", [0.0]) * n_classes for _ in intercepts]
        for k, beliefs in enumerate(certain):
            beliefs[k] = 1.0
        self.beliefs = [certain[label] for label in labels]
        self.gaps = [0.0] * len(labels)  # each row's part, when it was last seen
        self.values = [0.0] * len(labels)  # and of the objective
        self.sums = [0] * len(rows.scales)

        # An intercept has no ridge, so it is given one, about a centre that follows it.
        self.centre = 0
        if rows.has_intercept and self.whole >= LEAST_WHOLE:
            step = self.grain * rows.scales[-1]
            self.sums[-1] = self.centre = self._packed([ROUNDER + x / step for x in intercepts])

    def solve(self, allowed: float, penalty: Penalty, clock: Clock) -> float | None:
        """The objective, once it is proven to be within the `allowed` share of its least.

        None if Newton's method must finish.
        """
        draw = Random(0)
        target = max(allowed, FINEST_GAP)
        order = list(range(len(self.labels)))
        seen = [inf] * HALVING_ROUNDS
        while self.whole >= LEAST_WHOLE:
            draw.shuffle(order)
            small = SETTLED * seen[-1] / len(order) if self.rounds >= FULL_ROUNDS else -inf
            for i in watch(clock, order):
                if self.gaps[i] > small or draw.random() < REVISITS:
                    self._visit(i)
            self.rounds += 1
            clock.note(f"round {self.rounds}")
            seen.append(sum(self.gaps))
            intercepts_gap = self._intercepts_gap(penalty)
            if seen[-1] / OPTIMISM + intercepts_gap < target * sum(self.values):
                value = self._examine(penalty, clock)
                if sum(self.gaps) + intercepts_gap < target * value:
                    return value if target == allowed else None
            if seen[-1] >= seen[-1 - HALVING_ROUNDS] / 2:
                break
            if self.rows.has_intercept:
                self.sums[-1], self.centre = 2 * self.sums[-1] - self.centre, self.sums[-1]
        return None

    def _visit(self, i: int) -> None:
        places, codes, length = self.rows[i]
        share, q = self.shares[i], self.beliefs[i].tolist()
        scores, p, loss = self._look(i)
        # Hellinger's distance stands in for KL, as it needs no logarithm.
        gap = 2 * dist(list(map(sqrt, p)), list(map(sqrt, q))) ** 2
        self.gaps[i] = share * gap
        self.values[i] = share * (loss + self.grain * (scores[self.labels[i]] - dot(q, scores)) / 2)
        if not gap:
            return
        # Moving q towards p moves p towards q, and the more so the longer the row.
        weight = share * len(self.labels)
        t = 2 * gap / (2 * gap + weight * length * dist(p, q) ** 2)
        moves = list(map(sub, q, p))
        self.beliefs[i] = array("d", [x - t * move for x, move in zip(q, moves)])
        size = t * weight * self.whole
        change = self._packed([ROUNDER + size * move for move in moves])
        self.has_moved = True
        sums = self.sums
        for j, code in zip(places, codes):
            sums[j] += code * change

    def _look(self, i: int) -> tuple[tuple[int, ...], Vector, float]:
        """A row's scores, in grains; its probabilities; and its loss."""
        places, codes, _ = self.rows[i]
        scores = self._unpacked(sum(map(mul, codes, map(self.sums.__getitem__, places))))
        top, grain = max(scores), self.grain
        powers = [exp(grain * (z - top)) for z in scores]
        total = sum(powers)
        loss = log(total) + grain * (top - scores[self.labels[i]])
        return scores, [power / total for power in powers], loss

    def _examine(self, penalty: Penalty, clock: Clock) -> float:
        """The objective, and every row's true gap, with the weights held still."""
        total = 0.0
        for i, share in enumerate(watch(clock, self.shares)):
            scores, _, loss = self._look(i)
            q = self.beliefs[i].tolist()
            held = list(filter(None, q))
            lead = self.grain * (scores[self.labels[i]] - dot(q, scores))
            self.gaps[i] = share * (loss + lead + dot(held, map(log, held)))
            total += share * loss
        return total + penalty.value(self.weights())

    def _intercepts_gap(self, penalty: Penalty) -> float:
        """While they pull away from their centre, the true objective slopes along them."""
        if not self.rows.has_intercept:
            return 0.0
        step = self.grain * self.rows.scales[-1]
        ridge = self.rows.intercept_ridge
        slopes = [ridge * step * x for x in self._unpacked(self.sums[-1] - self.centre)]
        return dot(slopes, slopes) / penalty.least_curvature(len(self.sums)) / 2

    def _packed(self, rounded: Vector) -> int:
        return int.from_bytes(self.floats.pack(*rounded), byteorder) - self.zeros

    def _bytes(self, packed: int) -> bytes:
        """Each lane in two's complement: see `Lanes.unpack`."""
        return ((packed + self.signs) ^ self.signs).to_bytes(self.integers.size, byteorder)

    def _unpacked(self, packed: int) -> tuple[int, ...]:
        return self.integers.unpack(self._bytes(packed))

    def weights(self) -> Vector:
        n_classes = self.n_classes
        lanes = array("q", b"".join(map(self._bytes, self.sums)))
        steps = [self.grain * scale for scale in self.rows.scales]
        if n_classes == 2:
            return times(steps, map(sub, lanes[1::2], lanes[::2]))
        return [x for k in range(n_classes) for x in map(mul, steps, lanes[k::n_classes])]

"""A solver for sparse data with far more weights than rows: coordinate ascent on the dual.

There, Newton's method spends its time on vectors of K d weights. But at the optimum the gradient
is zero, so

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

from ...linalg import Vector, dot
from ...objective import Penalty
from ...softmax import cross_entropy
from ..deadline import watch
from ..kernels.kernel import Kernel
from ..kernels.lanes import Lanes
from ..objective import FastObjective

WEIGHTS_PER_ROW = 4  # past this, Newton spends longer on its vectors than on the data
MAX_ROUNDS = 40  # after these, Newton finishes sooner
HALVING_ROUNDS = 4  # a gap that has not halved in so many rounds is left to Newton too
REPORTED_ROUNDS = 1, 2, 4, 8, 16  # writing the weights out takes longer than a round

WHOLE = 2**30  # a probability of 1, in fixed point
CODES_PER_UNIT = 2**12  # at least, for any column
ROUNDING = 1e-5  # what those codes may add to the objective
MAX_LEVERAGE = 1e7  # a squared cell over n times its ridge: past it, rounding a q moves a score
MAX_RIDGE = 1e6  # times 1 / n: past it, the other columns' codes grow too long
INTERCEPT_RIDGE = 4  # times the weakest: stiffer, since every row moves the intercept

MAX_SETTLING_STEPS = 20  # two or three are usual
SETTLED = 0.02  # the error in a row's scores at which its next visit will do better
LEAST_BELIEF = 1e-12  # so that every q has a logarithm


def suits_dual(kernel: Kernel, penalty: Penalty) -> bool:
    ridge = penalty.ridge
    is_binary = len(ridge) == kernel.width
    if kernel.shape.places or is_binary or penalty.lasso:
        return False
    if len(ridge) <= WEIGHTS_PER_ROW * kernel.n:
        return False
    weakest = min(ridge[: kernel.width - 1], default=0)
    largest = max(map(abs, chain(kernel.sparse.values, kernel.far.values)), default=0)
    can_round = max(largest, 1) < sqrt(MAX_LEVERAGE * kernel.n * weakest)
    return can_round and kernel.n * max(ridge) < MAX_RIDGE


def dual_ascent(objective: FastObjective, tol: float) -> Iterator[tuple[Vector, float]]:
    """Weights near the optimum; and on the way to it too, if the clock may cut us short.

    With them comes a floor: a value that the objective cannot go below.
    """
    dual = Dual(objective)
    order = list(range(objective.kernel.n))
    shuffle = Random(0).shuffle
    gaps = [inf] * HALVING_ROUNDS
    for count in range(1, MAX_ROUNDS + 1):
        shuffle(order)
        visits = list(map(dual.visit, watch(objective.clock, order)))
        loss, gap = map(sum, zip(*visits))
        is_slow = gap > gaps[-HALVING_ROUNDS] / 2
        gaps.append(gap)
        done = gap < tol * loss or is_slow or count == MAX_ROUNDS
        due = count in REPORTED_ROUNDS and objective.clock.limit < inf
        beats_guessing = gap < log(dual.n_classes)
        if beats_guessing and (done or due):
            weights = dual.weights()
            yield weights, dual.floor(weights, objective) if done else -inf
        if done:
            return
        dual.recentre()


class Dual:
    """Columns are rescaled to have the same ridge, and rounded to whole codes."""

    def __init__(self, objective: FastObjective) -> None:
        kernel = objective.kernel
        self.labels = objective.labels
        self.shares = objective.shares
        self.clock = objective.clock
        self.n_classes = len(objective.penalty.ridge) // kernel.width

        # The intercept has no ridge, so it is given one, about a centre that follows it.
        ridge = objective.penalty.ridge[: kernel.width]
        self.has_intercept = not ridge[-1]
        if self.has_intercept:
            ridge[-1] = INTERCEPT_RIDGE * min(ridge[:-1])
        self.centre = 0

        common = max(ridge) * CODES_PER_UNIT**2
        self.scales = [sqrt(common / x) for x in ridge]
        self.grain = 1 / (common * WHOLE * kernel.n)
        self.places: list[list[int]] = []
        self.codes: list[list[int]] = []
        for i in watch(self.clock, range(kernel.n)):
            cells = kernel.float_cells(i)
            self.places.append([j for j, _ in cells])
            self.codes.append([round(x * self.scales[j]) for j, x in cells])
        self.lengths = [sum(map(mul, codes, codes)) for codes in self.codes]

        # A score is a sum over all rows of n s (y - q) x . x'. Each recentring adds another.
        largest_score = MAX_ROUNDS * 2 * kernel.n * WHOLE * max(self.lengths)
        score_bytes = largest_score.bit_length() // 8 + 1
        self.lanes = Lanes(width=7, headroom=max(score_bytes - 7, 1))
        self.form = "<" + f"q{self.lanes.size - 8}x" * self.n_classes  # for struct: a lane each
        self.sums = [0] * kernel.width
        self.wholes = [round(kernel.n * share * WHOLE) for share in self.shares]
        classes = range(self.n_classes)
        self.beliefs = [[1.0 if k == label else 0.0 for k in classes] for label in self.labels]
        self.packed = list(map(self._packed, self.beliefs, self.wholes))

    def _packed(self, belief: Vector, whole: int) -> int:
        return int.from_bytes(pack(self.form, *[int(whole * q) for q in belief]), "little")

    def visit(self, i: int) -> tuple[float, float]:
        """Settle a row. Returns its part of the loss, and of the gap left to the optimum."""
        sums, places, codes, old = self.sums, self.places[i], self.codes[i], self.beliefs[i]
        total = sum(map(mul, codes, map(sums.__getitem__, places)))
        scores = [self.grain * x for x in self.lanes.unpack(total, self.n_classes)]
        loss = cross_entropy(scores, self.labels[i])
        log_total = loss + scores[self.labels[i]]
        gap = log_total + sum([q * (log(q) - z) for q, z in zip(old, scores) if q])

        self.beliefs[i] = _settled(old, scores, self.grain * self.wholes[i] * self.lengths[i])
        new = self._packed(self.beliefs[i], self.wholes[i])
        change = self.packed[i] - new
        self.packed[i] = new
        for j, code in zip(places, codes):
            sums[j] += code * change
        return self.shares[i] * loss, self.shares[i] * gap

    def recentre(self) -> None:
        """Move the centre of the intercepts' ridge to where they are now."""
        if self.has_intercept:
            moved = self.sums[-1] - self.centre
            self.centre += moved
            self.sums[-1] += moved

    def floor(self, weights: Vector, objective: FastObjective) -> float:
        """The dual's value: the beliefs' entropy, less the penalty on their weights."""
        entropies = (-sum([q * log(q) for q in belief if q]) for belief in self.beliefs)
        floor = dot(self.shares, entropies) - objective.penalty.value(weights) - ROUNDING
        if self.has_intercept:  # the beliefs should add up to each class's share, but not quite
            least_bend = objective.penalty.least_bend(objective.width)
            for k, rows in enumerate(watch(self.clock, objective.members)):
                believed = dot(self.shares, [belief[k] for belief in self.beliefs])
                slope = believed - sum(self.shares[i] for i in rows)
                intercept = weights[(k + 1) * objective.width - 1]
                floor += slope * intercept - slope * slope / least_bend / 2
        return floor

    def weights(self) -> Vector:
        columns = []
        for total, scale in watch(self.clock, zip(self.sums, self.scales)):
            step = self.grain * scale
            columns.append([step * x for x in self.lanes.unpack(total, self.n_classes)])
        return list(chain.from_iterable(zip(*columns)))


def _settled(old: Vector, scores: Vector, stiffness: float) -> Vector:
    """The q for which q = softmax(scores - stiffness (q - old)), by damped Newton steps."""
    targets = [z + stiffness * q for z, q in zip(scores, old)]
    belief = old if min(old) else [q + 1 / (1 + stiffness) / len(old) for q in old]
    for _ in range(MAX_SETTLING_STEPS):
        errors = [t - log(q) - stiffness * q for t, q in zip(targets, belief)]
        gives = [q / (1 + stiffness * q) for q in belief]
        level = (dot(gives, errors) + sum(belief) - 1) / sum(gives)
        steps = [(e - level) * give / q for e, give, q in zip(errors, gives, belief)]
        belief = [q + q * x if x > 0 else q * exp(x) + LEAST_BELIEF for q, x in zip(belief, steps)]
        if sum(belief) < 1 + SETTLED / (1 + stiffness):
            break
    total = sum(belief)
    return [q / total for q in belief]

"""Newton's method, for when a pass over the data is dear.

An iteration is one pass, and neither of its two products needs many digits. The gradient only
steers, so its residuals are rounded. The step is rounded too, and then *that* step is taken: its
scores are exact, so the objective is, and the line search needs no product at all.
"""

from __future__ import annotations

from array import array
from itertools import chain
from math import inf, sqrt

from ...linalg import Vector, add_scaled, dot, split
from ...solvers import Iterates, Progress
from ...solvers.lasso import lasso_growth
from ...solvers.search import INVISIBLE, line_search, status
from ..deadline import watch
from ..objective import FastObjective, Position
from .bowl import Aim, Step
from .corners import cheapest_shift
from .pairs import doubts_of
from .steps import StepFinder

# What a step leaves to gain: a share of what it promised, since the bowl was not quite right, and
# more if the objective did not fall as promised.
SHORTFALL, SURPRISE = 0.2, 1.5
SLOWEST_RATE = 0.7  # a gain over the one before; a larger ratio is noise, and no trend
MARGIN = 4  # times `tol`: the estimated gap at which we stop, where ten times is the promise
WEAK_RIDGE = 0.1  # times 1 / n; with less, one unlucky sample can make a long valley look short

HARM = 0.02  # the share of a step's gain that rounding may cost
NEXT_GAIN = 0.1  # of the last gain: a careful guess at the next
START_ERROR = 0.05  # in a score, by which the starting weights are rounded

FIRST_CAUTION = 0.3
KEPT_PROMISE = 0.9  # of its gain; a step that delivers so much halves the caution
MORE_CAUTION = 3  # times, after a step that was too long
LESS_CAUTION = 30  # times, when the gains are small, to see if damping is what keeps them so
NEARLY_DONE = 70  # times `tol`: after such a gain, the next step may be the last
FAILED_STEP = 0.01  # of its length or its gain; if it has no more, rounding may have misled it

# Falls, as shares of the objective.
NEAR_FALL = 0.08  # below it, a broken promise is the sample's fault, and not the distance's
SETTLED_FALL = 0.01  # below it, the Hessian has hardly changed
QUICK_FALL = 0.25  # of the last fall; one that is not below this calls for a fresh Hessian


class SampledNewton:
    def __init__(
        self, objective: FastObjective, finder: StepFinder, tol: float, most_products: int
    ) -> None:
        self.objective = objective
        self.finder = finder
        self.tol = tol
        self.most_products = most_products
        self.may_round = not objective.penalty.lasso  # its zeros are decided by the last digits
        is_weak = objective.penalty.weakest_ridge(objective.width) < WEAK_RIDGE / objective.kernel.n
        self.needs_second_opinion = is_weak or bool(objective.penalty.lasso)
        self.caution = FIRST_CAUTION
        self.last_gain = self.last_fall = FIRST_CAUTION  # as shares of the objective

    def path(self, start: Vector) -> Iterates:
        objective = self.objective
        here = self._rounded_start(start)
        yield Progress(here.weights, here.value)
        has_first_opinion = False
        while True:
            doubts = doubts_of(objective, here)
            gradient = self._rounded_gradient(here, doubts)
            before, allowed = here.value, MARGIN * self.tol * here.value
            slopes = objective.slopes(here.weights, gradient)
            if objective.penalty.most_to_gain(slopes, objective.width) <= allowed:
                break
            small = allowed / SHORTFALL / 2
            aim = Aim(small, self.caution, doubts, self.most_products, self.may_round)
            step = self.finder.find(here, gradient, aim)
            here, t = self._take(step, here, gradient, doubts)

            fall = before - here.value
            surprise = abs(fall - step.gain) if step.gain > INVISIBLE * before else 0.0
            # If gains go on shrinking at this rate, they add up to a geometric series.
            rate = min(step.gain / before / (self.last_gain or inf), SLOWEST_RATE)
            to_come = max(SHORTFALL, rate / (1 - rate)) * step.gain
            converged = to_come + SURPRISE * surprise + step.left <= allowed
            self._learn(step.gain / before, fall / before, t)
            if converged and t and self.needs_second_opinion and not has_first_opinion:
                converged, has_first_opinion = False, True
                self.finder.forget()
            else:
                has_first_opinion = False
            if t or converged or not aim.may_round:  # else try once more, with all the digits
                yield Progress(here.weights, here.value, status(converged=converged, moved=t > 0))
        yield Progress(here.weights, here.value, "converged")

    def _rounded_start(self, weights: Vector) -> Position:
        objective, kernel = self.objective, self.objective.kernel
        if not self.may_round:
            return objective.position(weights)
        rows = [kernel.rounded(row, START_ERROR) for row in split(weights, kernel.width)]
        scores = kernel.scores(rows, START_ERROR)
        return objective.position(objective.balanced(list(chain(*rows))), scores)

    def _rounded_gradient(self, here: Position, doubts: Vector) -> Vector:
        """Rounding to a grain g gives a residual r a variance of under g^2 / 4, and under g |r|."""
        expected_gain = max(NEXT_GAIN * self.last_gain, min(self.last_gain, self.tol)) * here.value
        each = HARM * expected_gain / len(here.weights) if self.may_round else 0.0
        n = self.objective.kernel.n
        grains = [max(2 * each, sqrt(8 * each * x / n)) for x in doubts[-len(here.scores) :]]
        return self.objective.balanced(self.objective.gradient(here, grains))

    def _take(
        self, step: Step, here: Position, gradient: Vector, doubts: Vector
    ) -> tuple[Position, float]:
        """Round the step, and search along it. Scores are linear, so one product serves for all."""
        objective, kernel = self.objective, self.objective.kernel
        rows, error = split(step.vector, kernel.width), 0.0
        if self.may_round:  # an error e in every score costs e^2 / 2 times the total bend
            error = sqrt(HARM * min(step.gain, here.value) / sum(doubts))
            rows = [kernel.rounded(row, error) for row in rows]
        ends = kernel.scores(rows, error, here.scores)
        # This moves all of a row's scores by one amount, which softmax ignores.
        vector = objective.balanced(list(chain(*rows)))

        def move(t: float) -> Position:
            scores = ends
            if t != 1:
                classes = watch(objective.clock, zip(here.scores, ends))
                scores = [array("d", [a + t * (b - a) for a, b in zip(*pair)]) for pair in classes]
            weights = add_scaled(here.weights, t, vector)
            if objective.penalty.lasso:
                weights = cheapest_shift(weights, objective.penalty, kernel.width)
            return objective.position(weights, scores)

        slope = dot(gradient, vector) + lasso_growth(here.weights, vector, objective.penalty.lasso)
        return line_search(move, here, slope)

    def _learn(self, gain: float, fall: float, t: float) -> None:
        """From what a step promised and delivered, as shares of the objective, and its length."""
        if t < 1 or fall > min(SETTLED_FALL, QUICK_FALL * self.last_fall):
            self.finder.forget()
        if fall < min(NEAR_FALL, KEPT_PROMISE * gain):
            self.finder.enlarge_sample()
        if t < FAILED_STEP or fall < FAILED_STEP * gain:
            self.may_round = False

        if t < 1:
            self.caution = min(MORE_CAUTION * min(max(self.caution, sqrt(self.tol)), sqrt(gain)), 1)
            gain = min(gain, max(fall, self.tol))
        else:
            if gain < MARGIN * self.tol:
                self.caution /= LESS_CAUTION
            elif fall > KEPT_PROMISE * gain:
                self.caution /= 2
            self.caution = min(self.caution, sqrt(gain))
            if gain < NEARLY_DONE * self.tol:
                self.caution = min(self.caution, self.finder.harmless_caution)
        self.last_gain, self.last_fall = gain, fall

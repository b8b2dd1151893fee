"""The solver for tall data: a truncated Newton method, with a sampled Hessian.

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
from ...solvers.newton import INVISIBLE, line_search, status
from ..deadline import watch
from ..encode import Encoded
from ..objective import FastObjective, Position
from .active_set import cheapest_shift
from .pairs import class_curvatures
from .quadratic import Request, Step
from .steps import StepFinder

# What a step leaves to gain: a fraction of its predicted decrease, since the quadratic model was
# not quite right, and more if the actual decrease was different.
SHORTFALL, SURPRISE = 0.2, 1.5
SLOWEST_RATE = 0.7  # a decrease over the one before; a larger ratio is noise, and no trend
MARGIN = 4  # times `tol`: the estimated gap at which we stop, where ten times is the promise

HARM = 0.02  # the fraction of a step's decrease that rounding may cost
NEXT_DECREASE = 0.1  # of the last one: a careful guess at the next
START_ERROR = 0.05  # in a score, by which the starting weights are rounded

FIRST_DAMPING = 0.3
AS_PREDICTED = 0.9  # of its predicted decrease; a step that delivers so much halves the damping
MORE_DAMPING = 3  # times, after a step that was too long
LESS_DAMPING = 30  # times, when the decreases are small, to see if damping is what keeps them so
NEARLY_DONE = 70  # times `tol`: after such a decrease, the next step may be the last
FAILED_STEP = 0.01  # of its length or its decrease; if it has no more, rounding may have misled it
NEAR = 0.08  # of the objective; a smaller decrease that was mispredicted is the sample's fault


class SampledNewton:
    """`expected` is about the fraction by which the first step will decrease the objective."""

    def __init__(
        self,
        objective: FastObjective,
        encoded: Encoded,
        tol: float,
        most_products: int,
        expected: float = FIRST_DAMPING,
    ) -> None:
        self.objective = objective
        self.finder = StepFinder(objective, encoded)
        self.tol = tol
        self.most_products = most_products
        self.may_round = not objective.penalty.lasso  # its zeros are decided by the last digits
        self.damping = self.last_predicted = expected

    def rounded(self, weights: Vector) -> Position:
        """A start near these weights, whose scores are quick to find."""
        objective, kernel = self.objective, self.objective.kernel
        if not self.may_round:
            return objective.position(weights)
        rows = [kernel.rounded(row, START_ERROR) for row in split(weights, kernel.width)]
        scores = kernel.scores(rows, START_ERROR, objective.offsets)
        return objective.position(objective.balanced(list(chain(*rows))), scores)

    def iterates(self, here: Position) -> Iterates:
        objective = self.objective
        yield Progress(here.weights, here.value)
        has_first_opinion = False
        while True:
            curvatures = class_curvatures(objective, here)
            gradient = self._rounded_gradient(here, curvatures)
            before, allowed = here.value, MARGIN * self.tol * here.value
            slopes = objective.slopes(here.weights, gradient)
            if objective.penalty.most_to_gain(slopes, objective.width) <= allowed:
                break
            small = allowed / SHORTFALL / 2
            request = Request(small, self.damping, curvatures, self.most_products, self.may_round)
            step = self.finder.find(here, gradient, request)
            here, t = self._take(step, here, gradient, curvatures)

            predicted, actual = step.decrease, before - here.value
            surprise = abs(actual - predicted) if predicted > INVISIBLE * before else 0.0
            # If decreases go on shrinking at this rate, they add up to a geometric series.
            rate = min(predicted / before / (self.last_predicted or inf), SLOWEST_RATE)
            to_come = max(SHORTFALL, rate / (1 - rate)) * predicted
            converged = to_come + SURPRISE * surprise + step.remaining <= allowed
            self._adapt(predicted / before, actual / before, t)
            if converged and t and self.finder.is_hard and not has_first_opinion:
                converged, has_first_opinion = False, True
                self.finder.forget_preconditioner()
            else:
                has_first_opinion = False
            if t or converged or not request.may_round:  # else try once more, with all the digits
                yield Progress(here.weights, here.value, status(converged=converged, moved=t > 0))
        yield Progress(here.weights, here.value, "converged")

    def _rounded_gradient(self, here: Position, curvatures: Vector) -> Vector:
        """Rounding to a quantum h gives a residual r a variance under h^2 / 4, and under h |r|."""
        last = self.last_predicted
        expected = max(NEXT_DECREASE * last, min(last, self.tol)) * here.value
        each = HARM * expected / len(here.weights) if self.may_round else 0.0
        n = self.objective.kernel.n
        quanta = [max(2 * each, sqrt(8 * each * x / n)) for x in curvatures[-len(here.scores) :]]
        return self.objective.balanced(self.objective.gradient(here, quanta))

    def _take(
        self, step: Step, here: Position, gradient: Vector, curvatures: Vector
    ) -> tuple[Position, float]:
        """Round the step, and search along it. Scores are linear, so one product serves for all."""
        objective, kernel = self.objective, self.objective.kernel
        rows, error = split(step.vector, kernel.width), 0.0
        if self.may_round:  # an error e in every score costs e^2 / 2 times the total curvature
            total = sum(curvatures) + sum(objective.penalty.ridge) / kernel.width
            error = sqrt(HARM * min(step.decrease, here.value) / total)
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

    def _adapt(self, predicted: float, actual: float, t: float) -> None:
        """To a step's two decreases, as fractions of the objective, and to its length."""
        if actual < min(NEAR, AS_PREDICTED * predicted):
            self.finder.enlarge_sample()
        if t < FAILED_STEP or actual < FAILED_STEP * predicted:
            self.may_round = False

        if t < 1:
            least = min(max(self.damping, sqrt(self.tol)), sqrt(predicted))
            self.damping = min(MORE_DAMPING * least, 1)
            predicted = min(predicted, max(actual, self.tol))
        else:
            if predicted < MARGIN * self.tol:
                self.damping /= LESS_DAMPING
            elif actual > AS_PREDICTED * predicted:
                self.damping /= 2
            self.damping = min(self.damping, sqrt(predicted))
            if predicted < NEARLY_DONE * self.tol:
                self.damping = min(self.damping, self.finder.harmless_damping)
        self.last_predicted = predicted


def has_stalled(lowest: Vector, n_iterations: int) -> bool:
    """Should another solver give way to this one? It should if its error is slow to halve.

    `lowest` has the least error so far, after each iteration.

    >>> has_stalled([8, 5, 4.5], 2), has_stalled([8, 5, 3], 2)
    (True, False)
    """
    return lowest[-1] > lowest[-1 - n_iterations] / 2

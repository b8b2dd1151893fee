"""Newton's quadratic model, and a rough way to its minimum: a few conjugate gradients."""

from __future__ import annotations

from itertools import islice
from math import sqrt
from typing import NamedTuple

from ...linalg import Vector, add_scaled, dot, times
from ...solvers.lasso import subgradient
from ..objective import FastObjective
from .active_set import ActiveSet
from .conjugate import conjugate_gradients
from .pairs import LEAST_CURVATURE
from .precondition import Preconditioner
from .sampled import Sampled
from .written import Written

FORCING = 0.05  # of the first residual; the sample is too rough for a closer step to be better
PRODUCT_ERROR = 0.25  # over 2 more than the products so far: a long run needs more digits
CHECKING_PRODUCTS = 300  # at most, to make sure that a step is the last
FLOAT_DAMPING = 1e-12  # of the diagonal, so that no direction is quite flat

PINNING_ROUNDS = 6
GOOD_FRACTION = 0.7  # of its decrease, that a step keeps though it is cut off at zero
POOR_FRACTION = 0.2  # one that keeps less is tried at these shorter lengths
SHORTER = [3.0**-power for power in range(1, 9)]


class Request(NamedTuple):
    """What a step is asked for.

    A decrease under `small` may be the last, and so is checked. `damping`, from 0 to 1, is how
    little the quadratic model is trusted far from here.
    """

    small: float
    damping: float
    class_curvatures: Vector
    most_products: int
    may_round: bool


class Step(NamedTuple):
    """Its predicted decrease, and what a perfect step might gain beyond that."""

    vector: Vector
    decrease: float
    remaining: float


class QuadraticModel:
    def __init__(
        self,
        objective: FastObjective,
        hessian: Sampled | Written,
        preconditioner: Preconditioner | Written,
        request: Request,
    ) -> None:
        self.objective = objective
        self.hessian = hessian
        self.preconditioner = preconditioner
        self.request = request
        self.n_products = 0
        self.added: Vector = []  # to the diagonal of the loss's Hessian
        self.free: Vector = []  # as in ActiveSet, under L1

    def minimise(self, weights: Vector, gradient: Vector, damping: Vector) -> Step:
        """`damping` is extra curvature, which shortens the step."""
        (ridge, lasso), squares = self.objective.penalty, self.preconditioner.squares
        parts = zip(ridge, damping, squares)
        self.added = [x + y + FLOAT_DAMPING * square + LEAST_CURVATURE for x, y, square in parts]
        diagonal = add_scaled(squares, 1, self.added)
        if lasso:
            slopes = subgradient(gradient, weights, lasso)
            active = ActiveSet(weights, slopes, lasso, diagonal, self.objective.width)
            return self._lasso_step(active, slopes, damping)
        self.preconditioner.adapt(diagonal)
        return self._smooth_step(gradient, damping)

    def _smooth_step(self, gradient: Vector, damping: Vector) -> Step:
        request, stiffness = self.request, self.preconditioner.stiffness
        iterates = conjugate_gradients(self._times, self._solve, gradient)
        start = end = next(iterates)
        for count, end in enumerate(islice(iterates, CHECKING_PRODUCTS), 1):
            is_close = end.residual < FORCING * start.residual
            if end.decrease > request.small:
                if is_close or count >= request.most_products:
                    break
            elif is_close and stiffness * end.residual < request.small / 4:
                break

        # Without the damping, there would be more slope left than we have seen.
        slope = add_scaled(end.slope, -1, times(damping, end.step))
        damped = max(dot(slope, self._solve(slope)) / 2 - end.residual, 0)
        return Step(end.step, end.decrease, stiffness * abs(end.residual) + 2 * damped)

    def _lasso_step(self, active: ActiveSet, slopes: Vector, damping: Vector) -> Step:
        """A weight that would pass through zero is pinned there, and the rest are solved again."""
        self.added = add_scaled(self.added, 1, active.extra_curvature)
        self.free = active.free

        def decrease_of(vector: Vector) -> float:
            return -dot(slopes, vector) - dot(vector, self._times(vector, 0.0)) / 2

        steps: list[Step] = []
        gradient = slopes
        for _ in range(PINNING_ROUNDS):
            self.preconditioner.adapt(active.diagonal())
            step = self._smooth_step(gradient, damping)
            if not steps:
                first = step._replace(vector=add_scaled(step.vector, 1, active.pins))
            crossed = active.pin_crossings(step.vector)
            vector = add_scaled(times(step.vector, active.free), 1, active.pins)
            steps.append(Step(vector, decrease_of(vector), step.remaining))
            if (
                not crossed
                or steps[-1].decrease > GOOD_FRACTION * step.decrease > self.request.small
            ):
                break
            gradient = add_scaled(slopes, 1, self._times(active.pins, 0.0))

        most = max(step.decrease for step in steps)
        if most < POOR_FRACTION * first.decrease or most <= 0:  # some pin was wrong
            for t in SHORTER:
                vector = active.cut_off([t * x for x in first.vector])
                steps.append(Step(vector, decrease_of(vector), first.decrease + first.remaining))
        best = max(steps, key=lambda step: step.decrease)
        unseen = max(active.least_decrease(slopes) - best.decrease, 0.0)
        return Step(best.vector, max(best.decrease, 0.0), best.remaining + unseen)

    def _times(self, v: Vector, size: float) -> Vector:
        """`size` is about v^T H v: the total curvature times the square of a typical score."""
        self.n_products += 1
        error = PRODUCT_ERROR / (self.n_products + 2) if self.request.may_round else 0.0
        typical_score = sqrt(size / sum(self.request.class_curvatures))
        slope_change = self.hessian.times(v, error * typical_score, error)
        return [x + added * y for x, added, y in zip(slope_change, self.added, v)]

    def _solve(self, slope: Vector) -> Vector:
        if self.free:
            return times(self.preconditioner.solve(times(slope, self.free)), self.free)
        balanced = self.objective.balanced
        return balanced(self.preconditioner.solve(balanced(slope)))

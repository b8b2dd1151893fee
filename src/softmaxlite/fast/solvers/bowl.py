"""Newton's bowl, and a rough way to its bottom: a few conjugate gradients."""

from __future__ import annotations

from itertools import islice
from math import sqrt
from typing import NamedTuple, Protocol

from ...linalg import Vector, add_scaled, dot, times
from ...solvers.lasso import subgradient
from ..objective import FastObjective
from .conjugate import conjugate_gradients
from .corners import Corners

PRODUCT_ERROR = 0.25  # over 2 more than the products so far: a long run needs more digits
CHECKING_PRODUCTS = 300  # at most, to make sure that a step is the last
PINNING_ROUNDS = 6
GOOD_SHARE = 0.7  # of its gain, that a step keeps though it is cut off at zero
POOR_SHARE = 0.2  # one that keeps less is tried at these shorter lengths
SHORTER = [3.0**-power for power in range(1, 9)]
FLOAT_DAMPING = 1e-12  # of the diagonal, so that no direction is quite flat
LEAST_CURVATURE = 1e-30  # stands in for none at all, so that it can divide


class Curvature(Protocol):
    def times(self, v: Vector, error: float, share: float) -> Vector:
        """H v. The scores of v may be off by `error`, and what follows from them by `share`."""


class Guess(Protocol):
    """At H^-1. In some direction it may be up to `stiffness` times too small."""

    squares: Vector  # the diagonal of the loss's Hessian
    stiffness: float
    enough: float  # the share of the first promise, at which a step is good enough

    def adapt(self, diagonal: Vector) -> None:
        """To the bowl's whole diagonal."""

    def solve(self, gradient: Vector) -> Vector: ...


class Aim(NamedTuple):
    """What a step is asked for.

    A gain under `small` may be the last, and so is checked. `caution`, from 0 to 1, is how little
    the bowl is trusted far from here. `doubts` are each class's total bend.
    """

    small: float
    caution: float
    doubts: Vector
    most_products: int
    may_round: bool


class Step(NamedTuple):
    """`gain` is what the step promises, and `left` is what a perfect one might gain beyond that."""

    vector: Vector
    gain: float
    left: float


class Bowl:
    def __init__(
        self, objective: FastObjective, hessian: Curvature, guess: Guess, aim: Aim
    ) -> None:
        self.objective = objective
        self.hessian = hessian
        self.guess = guess
        self.aim = aim
        self.n_products = 0
        self.added: Vector = []  # to the diagonal of the loss's Hessian
        self.free: Vector = []  # as in Corners, under L1

    def descend(self, weights: Vector, gradient: Vector, damping: Vector) -> Step:
        """`damping` is extra curvature, which shortens the step."""
        ridge, lasso = self.objective.penalty
        parts = zip(ridge, damping, self.guess.squares)
        self.added = [x + y + FLOAT_DAMPING * square + LEAST_CURVATURE for x, y, square in parts]
        if lasso:
            return self._around_corners(weights, subgradient(gradient, weights, lasso), damping)
        self.guess.adapt(add_scaled(self.guess.squares, 1, self.added))
        return self._towards_bottom(gradient, damping)

    def _towards_bottom(self, gradient: Vector, damping: Vector) -> Step:
        guess, aim = self.guess, self.aim
        path = conjugate_gradients(self._times, self._solve, gradient)
        start = end = next(path)
        for count, end in enumerate(islice(path, CHECKING_PRODUCTS), 1):
            is_close = end.promise < guess.enough * start.promise
            if end.gain > aim.small:
                if is_close or count >= aim.most_products:
                    break
            elif is_close and guess.stiffness * end.promise < aim.small / 4:
                break

        # Without the damping, there would be more slope left than we have seen.
        slope = add_scaled(end.slope, -1, times(damping, end.step))
        damped = max(dot(slope, self._solve(slope)) / 2 - end.promise, 0)
        return Step(end.step, end.gain, left=guess.stiffness * abs(end.promise) + 2 * damped)

    def _around_corners(self, weights: Vector, slopes: Vector, damping: Vector) -> Step:
        """A weight that would pass through zero is pinned there, and the rest are solved again."""
        objective = self.objective
        diagonal = add_scaled(self.guess.squares, 1, self.added)
        corners = Corners(weights, slopes, objective.penalty.lasso, diagonal, objective.width)
        self.added = add_scaled(self.added, 1, corners.brakes)
        self.free = corners.free

        def gain_of(vector: Vector) -> float:
            return -dot(slopes, vector) - dot(vector, self._times(vector, 0.0)) / 2

        steps: list[Step] = []
        pull = slopes
        for _ in range(PINNING_ROUNDS):
            self.guess.adapt(corners.diagonal())
            step = self._towards_bottom(pull, damping)
            if not steps:
                boldest = step._replace(vector=add_scaled(step.vector, 1, corners.pins))
            crossed = corners.pin_crossings(step.vector)
            vector = add_scaled(times(step.vector, corners.free), 1, corners.pins)
            steps.append(Step(vector, gain_of(vector), step.left))
            if not crossed or steps[-1].gain > GOOD_SHARE * step.gain > self.aim.small:
                break
            pull = add_scaled(slopes, 1, self._times(corners.pins, 0.0))

        best = max(steps, key=lambda step: step.gain)
        if best.gain < POOR_SHARE * boldest.gain or best.gain <= 0:  # some pin was wrong
            for t in SHORTER:
                vector = corners.cut_off([t * x for x in boldest.vector])
                steps.append(Step(vector, gain_of(vector), boldest.gain + boldest.left))
            best = max(steps, key=lambda step: step.gain)
        unseen = max(corners.least_gain(slopes) - best.gain, 0.0)
        return Step(best.vector, max(best.gain, 0.0), best.left + unseen)

    def _times(self, v: Vector, size: float) -> Vector:
        """`size` is about v^T H v, which is the total bend times the square of a typical score."""
        self.n_products += 1
        share = PRODUCT_ERROR / (self.n_products + 2) if self.aim.may_round else 0.0
        turn = self.hessian.times(v, share * sqrt(size / sum(self.aim.doubts)), share)
        return [x + added * y for x, added, y in zip(turn, self.added, v)]

    def _solve(self, slope: Vector) -> Vector:
        if self.free:
            return times(self.guess.solve(times(slope, self.free)), self.free)
        balanced = self.objective.balanced
        return balanced(self.guess.solve(balanced(slope)))

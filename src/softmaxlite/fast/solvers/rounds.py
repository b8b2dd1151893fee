"""The dual's rounds, and when they end. Between them, Newton's method fits any skewed columns.

The dual is slow when a few rows are far longer than the others, as one skewed column makes them.
So such columns stay in the primal. With the dual's weights held still, they are a problem of many
rows and few weights, which suits Newton's method. The two solvers take turns.
"""

from __future__ import annotations

from itertools import islice
from math import inf
from typing import Sequence

from ...errors import OutOfTime
from ...linalg import Vector, dot, split
from ...objective import Penalty
from ...solvers import Iterates, Progress
from ...training import Clock, Run
from ..encode import Encoded
from ..objective import FastObjective
from .dual import Dual
from .newton import MARGIN, SampledNewton, has_stalled

FINEST_GAP = 5e-5  # of the objective; the rounding of the rows hides a smaller one
OPTIMISM = 1.5  # the gaps that a round sees are about so many times those that it leaves
ROUGH_GAP = (
    0.15  # of the objective; on correlated columns, a few rounds do not even give a rough fit
)
HALVING_ROUNDS = 48  # a gap that has not halved in so many is left to Newton's method

TURNS_TO_COME = 10  # all later turns may gain so many times what Newton's last turn did
TURN_SPACING = 4  # times, by which the gap must shrink before Newton's next turn
MOST_PRODUCTS = 20  # with the Hessian, for one of Newton's steps
LAST_ITERATIONS = 20  # at most, in a turn that may be the last; any other turn is one step


class SkewedColumns:
    """The objective of these columns and the intercept. `places` are their weights' among all."""

    def __init__(self, objective: FastObjective, encoded: Encoded, places: Sequence[int]) -> None:
        self.objective = objective
        self.encoded = encoded
        self.places = places
        self.weights = [0.0] * len(places)

    def take_turn(self, dual: Dual, gap: float, *, may_be_last: bool) -> float:
        """Minimise, to well within the dual's gap. Return what later turns may still gain."""
        objective = self.objective.with_offsets(dual.scores(self.objective.clock))
        start = objective.position(self.weights)
        fraction = min(gap / start.value, 1.0)
        tol = fraction / TURNS_TO_COME / MARGIN
        newton = SampledNewton(objective, self.encoded, tol, MOST_PRODUCTS, expected=fraction)
        for end in islice(newton.iterates(start), 1, 1 + (LAST_ITERATIONS if may_be_last else 1)):
            if end.status:
                break
        self.move_to(end.weights, dual)
        return TURNS_TO_COME * (start.value - end.value) if end.status == "converged" else inf

    def move_to(self, weights: Vector, dual: Dual) -> None:
        self.weights = weights
        dual.set_offsets(self.objective.kernel.scores(split(weights, self.objective.width)))


class Rounds:
    def __init__(
        self, dual: Dual, skewed: SkewedColumns | None, penalty: Penalty, clock: Clock
    ) -> None:
        self.dual = dual
        self.skewed = skewed
        self.penalty = penalty
        self.clock = clock

    def resume(self, earlier: Rounds, growth: float) -> None:
        """Weights give no dual variables, so a warm start needs the earlier solver itself."""
        if self.dual.rows.skewed == earlier.dual.rows.skewed:
            self.dual.resume(earlier.dual, growth)
            if self.skewed and earlier.skewed:
                self.skewed.move_to(earlier.skewed.weights, self.dual)

    def weights(self) -> Vector:
        weights = self.dual.weights()
        if self.skewed:
            for j, weight in zip(self.skewed.places, self.skewed.weights):
                weights[j] += weight
        return weights

    def iterates(self, allowed: float, run: Run) -> Iterates:
        """One iterate, which has converged: its gap is within this fraction of the objective.

        There is none if the gap stalls first. Under validation, each round is an iterate too.
        """
        try:
            shows_each = bool(run.monitor.held_out_loss)
            yield from self._until_within(
                allowed, run.plan.rough_rounds or inf, shows_each=shows_each
            )
        except OutOfTime:
            self._hand_over(run)
            raise
        self._hand_over(run)

    def _hand_over(self, run: Run) -> None:
        if self.dual.has_moved and not run.history:
            run.weights = self.weights()

    def _until_within(self, allowed: float, rough_rounds: float, *, shows_each: bool) -> Iterates:
        dual, target = self.dual, max(allowed, FINEST_GAP)
        lowest_gaps = [inf] * (HALVING_ROUNDS + 1)
        gap_for_turn = inf
        while not has_stalled(lowest_gaps, HALVING_ROUNDS):
            dual.visit_rows(self.clock)
            self.clock.note(f"round {dual.n_rounds}")
            gap, enough = self._gap() / OPTIMISM, target * sum(dual.values)
            lowest_gaps.append(min(gap, lowest_gaps[-1]))
            to_come = 0.0
            if self.skewed and gap < max(gap_for_turn, enough):
                to_come = self.skewed.take_turn(dual, max(gap, enough), may_be_last=gap < enough)
                gap_for_turn = gap / TURN_SPACING
            if dual.n_rounds >= rough_rounds and sum(dual.gaps) < ROUGH_GAP * sum(dual.values):
                yield Progress(self.weights(), sum(dual.values), "max_iter")
            may_be_last = gap + to_come < enough
            if may_be_last or shows_each:
                weights = self.weights()
                value = dual.examine(self.clock) + self.penalty.value(weights)
                if may_be_last and self._gap() + to_come < target * value:
                    if target == allowed:
                        yield Progress(weights, value, "converged")
                    return
                if shows_each:
                    yield Progress(weights, value)

    def _gap(self) -> float:
        """The rows' gaps, and what the intercepts could still gain."""
        slopes = self.dual.intercept_slopes()
        curvature = self.penalty.least_curvature(len(self.dual.rows.factors))
        return sum(self.dual.gaps) + dot(slopes, slopes) / curvature / 2

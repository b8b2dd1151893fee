"""Good starting weights for L-BFGS, at the price of a few passes over the data.

Far from the optimum, a sample of the rows points the way as well as all of them do. So we first
solve a sample, and then take a small step for each batch of rows, going round them a few times.
"""

from __future__ import annotations

from collections import Counter
from itertools import islice
from math import sqrt
from typing import Iterator

from ...linalg import Vector, add_scaled
from ..deadline import watch
from ..objective import FastObjective
from .dual import dual_ascent, suits_dual
from .lbfgs import rough_start, rounding_lbfgs
from .precondition import ByClass, Preconditioner
from .sampling import draw_rows, has_outliers

BATCHES = 23  # each takes every 23rd row: a prime, as rows often repeat their classes in a cycle
SAMPLES = BATCHES, 5  # one row in so many, each sample about five times the last
LEAST_SAMPLE = 400  # rows; fewer say too little about the rest
CLASS_ROWS_IN_SAMPLE = 30  # at least, or all that the class has
CLASS_ROWS_IN_BATCH = 5  # on average, or the batches are too unlike for a fixed step
SAMPLE_RIDGE = 1e-3  # in rows, added so that even a separable sample has an optimum

# A sample is solved to a `tol` between these, the rougher the fewer rows it has for each weight.
FINE_TOL, ROUGH_TOL = 1e-5, 0.02
SAMPLE_ITERATIONS = 200  # at most; a sample that needs more is no short cut
ITERATIONS_BEFORE_BATCHES = 4  # enough for the preconditioner to see the right shape

ROUNDS = 5  # through the batches; after that, L-BFGS gains more from a pass
RATE = 0.25  # of a preconditioned step: the boldest that was steady on the benchmark's sets
MOMENTUM = 0.65  # the share of a step that carries on, which averages about three batches
DIVERGED = 1.5  # times the first batch's objective
RETREAT = 3  # divides the rate, after diverging
ROUNDING_LOSS = 0.5  # bounds the weights' squared rounding, as a share of the objective
RESIDUAL_GRAIN = 1 / 16  # of a probability: well under a batch's own noise


def warm_up(
    objective: FastObjective, weights: Vector, reach: Vector, tol: float
) -> Iterator[Vector]:
    """Ever better weights. `reach` says how many ordinary rows each row counts for."""
    if suits_dual(objective):
        yield from dual_ascent(objective, tol)
        return
    n, cost = objective.kernel.n, objective.kernel.cost
    rarest = min(Counter(objective.labels).values())
    batches_are_alike = not has_outliers(reach) and rarest > CLASS_ROWS_IN_BATCH * BATCHES
    for divisor in SAMPLES:
        is_cheap = cost(n / divisor) <= cost(n) / 2
        if n < LEAST_SAMPLE * divisor or not is_cheap:
            continue
        # With few rows for each weight, a sample's optimum is overfitted: penalise it more, and
        # stop further from it.
        crowding = min(1, len(weights) * divisor / n)
        stiffening = 1 + (divisor - 1) * crowding
        sample, sample_reach = _sample(objective, reach, divisor, stiffening)
        batches_follow = batches_are_alike and divisor == BATCHES
        sample_tol = ROUGH_TOL if batches_follow else FINE_TOL + ROUGH_TOL * crowding**2
        iterations = ITERATIONS_BEFORE_BATCHES if batches_follow else SAMPLE_ITERATIONS
        path = rounding_lbfgs(sample, weights, sample_tol, sample_reach)
        for progress in islice(path, 1, 1 + iterations):
            weights = progress.weights
            yield weights
            if progress.verdict:
                break
        if batches_follow:
            guess = ByClass(sample, sample.position(weights), sample_reach)
            yield from _batch_steps(objective, weights, guess)
            return


def _sample(
    objective: FastObjective, reach: Vector, divisor: int, stiffening: float
) -> tuple[FastObjective, Vector]:
    """One row in `divisor`, and all that nothing can stand in for: outliers and rare classes."""
    labels = objective.labels
    least = {label: CLASS_ROWS_IN_SAMPLE / count for label, count in Counter(labels).items()}
    chances = [max(x / divisor, least[k]) for x, k in zip(watch(objective.clock, reach), labels)]
    rows, shares = draw_rows(chances, objective.shares)
    ridge = [x * stiffening + SAMPLE_RIDGE / len(labels) for x in objective.penalty.ridge]
    return objective.sample(rows, shares, ridge), [reach[i] for i in rows]


def _batch_steps(
    objective: FastObjective, start: Vector, guess: Preconditioner
) -> Iterator[Vector]:
    """Preconditioned stochastic descent with momentum, its step shrinking steadily to nothing.

    Only small steps settle near the optimum, so they shrink sooner if time will run out first.
    """
    batches = []
    for first in range(BATCHES):
        rows = range(first, objective.kernel.n, BATCHES)
        shares = [BATCHES * objective.shares[i] for i in rows]
        batches.append(objective.sample(rows, shares, objective.penalty.ridge))
    class_value = guess.value / len(guess.traces)
    grains = [sqrt(ROUNDING_LOSS * class_value / trace) for trace in guess.traces]

    weights = start
    velocity = [0.0] * len(start)
    rate = RATE
    ceiling = None
    clock = objective.clock
    began = clock.elapsed()
    n_steps = ROUNDS * BATCHES
    for step in range(n_steps):
        batch = batches[step % BATCHES]
        here = rough_start(batch, weights, grains)
        batch.forget()
        ceiling = ceiling or DIVERGED * here.value
        if here.value < ceiling:
            grain = RESIDUAL_GRAIN / batch.kernel.n
            products = (batch.kernel.rounded_gradient(r, grain) for r in here.residuals)
            gradient = batch.gradient(here.weights, products)
            velocity = add_scaled(guess.solve(gradient, 1.0), MOMENTUM, velocity)
            now = clock.elapsed()
            time_spent = (now - began) / (clock.limit - began) if now < clock.limit else 1.0
            left = 1 - max((step + 1) / (n_steps + 1), time_spent)
            weights = add_scaled(weights, -rate * left, velocity)
        else:  # begin again, with more care
            weights = start
            velocity = [0.0] * len(start)
            rate /= RETREAT
        yield weights

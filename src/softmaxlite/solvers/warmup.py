"""Good starting weights for L-BFGS, at the price of a few passes over the data.

Far from the optimum, a sample of the rows points the way as well as all of them do. So we first
solve a sample, and then take a small step for each batch of rows, going round them a few times.
"""

from __future__ import annotations

from collections import Counter
from itertools import islice
from math import sqrt
from typing import Iterator

from ..linalg import Vector, add_scaled
from ..objective import Objective
from .dual import dual_ascent, suits_dual
from .lbfgs import lbfgs, rough_start
from .precondition import Preconditioner
from .sampling import draw_rows

BATCHES = 23  # each takes every 23rd row: a prime, as rows often repeat their classes in a cycle
ROUNDS, RATE, MOMENTUM = 5, 0.25, 0.65


def warm_up(objective: Objective, weights: Vector, reach: Vector, tol: float) -> Iterator[Vector]:
    """Ever better weights. `reach` says how many ordinary rows each row counts for."""
    if suits_dual(objective):
        yield from dual_ascent(objective, tol)
        return
    n, cost = objective.kernel.n, objective.kernel.cost
    # A fixed step size is safe only if each batch is like the others: no outliers, no rare class.
    even = sum(reach) < 1.1 * n and min(Counter(objective.labels).values()) > 5 * BATCHES
    for divisor in (BATCHES, 5):
        if n < 400 * divisor or 2 * cost(n / divisor) > cost(n):
            continue
        # With few rows for each weight, a sample's optimum is overfitted: penalise it more, and
        # stop further from it.
        crowding = min(1, len(weights) * divisor / n)
        sample, sample_reach = _sample(objective, reach, divisor, 1 + (divisor - 1) * crowding)
        batched = even and divisor == BATCHES
        rough = 0.02 if batched else 1e-5 + 0.02 * crowding**2
        path = lbfgs(sample, rough_start(sample, weights), rough, sample_reach)
        for point, reason in islice(path, 4 if batched else 200):
            weights = point.weights
            yield weights
            if reason:
                break
        if batched:
            yield from _batch_steps(objective, weights, Preconditioner(sample, point, sample_reach))
            return


def _sample(
    objective: Objective, reach: Vector, divisor: int, stiffen: float
) -> tuple[Objective, Vector]:
    """One row in `divisor`, and all that nothing can stand in for: outliers and rare classes."""
    kernel, labels = objective.kernel, objective.labels
    least = {label: 30 / count for label, count in Counter(labels).items()}
    chances = [max(x / divisor, least[label]) for x, label in zip(kernel.watch(reach), labels)]
    rows, shares = draw_rows(chances, objective.shares)
    ridge = [x * stiffen + 1e-3 / kernel.n for x in objective.ridge]
    sample = Objective(kernel.take(rows), [labels[i] for i in rows], shares, ridge, [])
    return sample, [reach[i] for i in rows]


def _batch_steps(objective: Objective, weights: Vector, model: Preconditioner) -> Iterator[Vector]:
    """Preconditioned stochastic descent with momentum, its step shrinking steadily to nothing.

    Only small steps settle near the optimum, so they shrink sooner if time will run out first.
    """
    kernel, batches, steps = objective.kernel, [], ROUNDS * BATCHES
    for first in range(BATCHES):
        shares = [BATCHES * share for share in objective.shares[first::BATCHES]]
        part = kernel.take(range(first, kernel.n, BATCHES))
        batches.append(
            Objective(part, objective.labels[first::BATCHES], shares, objective.ridge, [])
        )
    grains = [sqrt(0.5 * model.value / len(model.traces) / trace) for trace in model.traces]
    start, velocity, rate, ceiling = weights, [0.0] * len(weights), RATE, 0.0
    clock, began = kernel.clock, kernel.clock.elapsed()
    for step in range(steps):
        batch = batches[step % BATCHES]
        point = rough_start(batch, weights, grains)
        ceiling = ceiling or 1.5 * point.value
        if not point.value < ceiling:  # diverging: begin again, with more care
            weights, velocity, rate = start, [0.0] * len(weights), rate / 3
        else:
            grain = 1 / 16 / batch.kernel.n
            products = (batch.kernel.rough_gradient(r, grain, []) for r in point.residuals)
            velocity = add_scaled(model.solve(batch.gradient(point, products)), MOMENTUM, velocity)
            spent = min(1, (clock.elapsed() - began) / max(clock.limit - began, 1e-9))
            left = 1 - max((step + 1) / (steps + 1), spent)
            weights = add_scaled(weights, -rate * left, velocity)
        yield weights

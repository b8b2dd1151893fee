"""The ground floor's L-BFGS, with a preconditioner, and with rounding.

Each iteration is one pass over the data. Neither of its two products needs many digits: the
direction is rounded and *that* step is taken, and the gradient is only used to steer.
"""

from __future__ import annotations

from array import array
from itertools import chain, repeat
from math import sqrt
from operator import sub
from typing import Callable, Iterable, Sequence

from ...linalg import Matrix, Vector, add_scaled, dot, split
from ...solvers import Path, Progress
from ...solvers.lasso import kept_in_orthant, orthant, subgradient
from ...solvers.lbfgs import MEMORY, Pair, curved_pair, direction, orthant_direction
from ...solvers.search import is_converged, line_search, verdict
from ..deadline import watch, watched
from ..objective import FastObjective, Position
from .coupled import Coupled, needs_coupling
from .precondition import ByClass, Preconditioner

ROUGHNESS = 0.5  # rounding's error, against the root of a step's gain: it costs a few percent of it
FIRST_GAIN = 1e-3  # the share of the objective that the first step is expected to gain, at least
GRADIENT_GRAINS = 4  # a residual's grain, in errors: roundings to it cancel over the rows
STEP_GRAINS = 2  # the same for a weight's
HIDDEN_GAIN = 5  # times `tol`: more rounding than this may be hiding a slope
FEWEST_PAIRS = 3  # also how many outlive a change of preconditioner
PAIR_COST = 200  # nanoseconds to use one pair, for each weight
CHANGED = 0.9  # an objective below this share of what it was has changed its shape too
UNCHANGED_LIFETIMES = 4  # after which a preconditioner is rebuilt, though nothing seems to change

Move = Callable[[float], Position]


def rough_start(
    objective: FastObjective, weights: Vector, grains: Vector | None = None
) -> Position:
    """A position close to these weights, whose scores are quick to find."""
    rows = split(weights, objective.width)
    each_grain: Iterable[float | None] = grains or repeat(None)
    zeros = repeat(repeat(0.0))
    rounded, scores = zip(*map(objective.kernel.rounded_scores, rows, each_grain, zeros))
    return objective.position(_balanced(list(rounded)), scores)


def rounding_lbfgs(objective: FastObjective, start: Vector, tol: float, reach: Vector) -> Path:
    kernel, lasso = objective.kernel, objective.penalty.lasso
    here = objective.position(start) if lasso else rough_start(objective, start)
    yield Progress(here.weights, here.value)

    n_classes = len(here.scores)
    pass_cost = kernel.cost(kernel.n) / kernel.width  # keep the pairs that cost less than a pass
    memory = max(FEWEST_PAIRS, min(MEMORY, int(pass_cost / PAIR_COST)))
    pairs: list[Pair] = []
    last: tuple[Vector, Vector] | None = None  # the weights and the gradient before
    trackers = [kernel.gradient_tracker() for _ in range(n_classes)]
    roughness = 0.0 if lasso else ROUGHNESS
    error = roughness * sqrt(FIRST_GAIN * here.value / n_classes)
    build = Coupled if needs_coupling(here, reach) and not lasso else ByClass
    guess: Preconditioner = build(objective, here, reach)
    age = 0
    t = 1.0
    while True:
        # Rebuild the preconditioner once it has had time to pay, and there is a sign of change.
        changed = t < 1 or here.value < CHANGED * guess.value
        if age >= (1 if changed else UNCHANGED_LIFETIMES) * guess.lifetime:
            guess = build(objective, here, reach)
            age = 0
            del pairs[:-FEWEST_PAIRS]
        age += 1

        grains = [GRADIENT_GRAINS * error * sqrt(total) / kernel.n for total in guess.totals]
        products = (update(r, g) for update, r, g in zip(trackers, here.residuals, grains))
        gradient = objective.gradient(here.weights, products)
        if last:
            pairs += curved_pair(map(sub, here.weights, last[0]), map(sub, gradient, last[1]))
            del pairs[:-memory]
        last = here.weights, gradient

        timed_pairs = watched(objective.clock, pairs)
        if lasso:
            gradient = subgradient(gradient, here.weights, lasso)
            sides = orthant(here.weights, gradient)
            step = orthant_direction(gradient, sides, timed_pairs, guess.solve)
        else:
            step = direction(gradient, timed_pairs, guess.solve)
        slope = dot(gradient, step)
        slope_is_visible = error**2 * n_classes <= HIDDEN_GAIN * tol * here.value
        converged = slope_is_visible and is_converged(here.value, slope, gradient, tol)

        if lasso:
            move = _orthant_move(objective, here.weights, step, sides)
        else:
            error = roughness * sqrt(abs(slope) / n_classes)
            grains = [STEP_GRAINS * error / sqrt(trace) for trace in guess.traces]
            move = _rounded_move(objective, here, step, grains)
        del step  # these are large, and the search needs the memory
        here, t = line_search(move, here, slope)
        del move
        if t or converged or not (pairs or roughness):
            yield Progress(here.weights, here.value, verdict(converged=converged, moved=t > 0))
        else:  # try once more, with no rounding and no memory
            roughness = error = 0.0
            pairs.clear()
            last = None


def _rounded_move(objective: FastObjective, here: Position, step: Vector, grains: Vector) -> Move:
    """Positions along the step, as rounded. Scores are linear, so one product serves them all."""
    rows = split(step, objective.width)
    rounded, ends = zip(*map(objective.kernel.rounded_scores, rows, grains, here.scores))
    step = _balanced(list(rounded))

    def move(t: float) -> Position:
        scores: Sequence[Sequence[float]] = ends
        if t != 1:
            classes = watch(objective.clock, zip(here.scores, ends))
            scores = [array("d", [a + t * (b - a) for a, b in zip(*pair)]) for pair in classes]
        return objective.position(add_scaled(here.weights, t, step), scores)

    return move


def _orthant_move(objective: FastObjective, weights: Vector, step: Vector, sides: Vector) -> Move:
    lasso = objective.penalty.lasso
    return lambda t: objective.position(kept_in_orthant(add_scaled(weights, t, step), sides, lasso))


def _balanced(rows: Matrix) -> Vector:
    """Flat, and summing to zero over the classes: the same probabilities for the least penalty.

    Scores made before this are off by one amount for all of a row's classes, which softmax ignores.
    """
    if len(rows) == 1:
        return rows[0]
    means = [total / len(rows) for total in map(sum, zip(*rows))]
    return list(chain.from_iterable(map(sub, row, means) for row in rows))

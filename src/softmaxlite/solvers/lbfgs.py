"""L-BFGS: Newton's step without the Hessian, learned from how the gradient changed lately.

Each iteration is one pass over the data. Neither of its two products needs many digits: the
direction is rounded and *that* step is taken, and the gradient is only used to steer.
With an L1 penalty it is orthant-wise: no weight may pass through zero within a step.
"""

from __future__ import annotations

from array import array
from itertools import chain, repeat
from math import sqrt
from operator import mul, sub
from typing import Any, Iterable, Sequence, Tuple

from ..linalg import Matrix, Vector, add_scaled, dot
from ..objective import Objective, Point
from .coupled import Coupled, needs_coupling
from .descent import Path
from .lasso import subgradient
from .precondition import Preconditioner
from .search import Move, is_converged, line_search, straight

Pair = Tuple[Sequence[float], Sequence[float], float]  # a step, the gradient's change, their dot


def rough_start(objective: Objective, weights: Vector, grains: Vector | None = None) -> Point:
    """A point close to these weights, whose scores are quick to find."""
    rows = objective.split(weights)
    grains = grains or [-1.0] * len(rows)
    rounded, scores = objective.kernel.rough_scores(rows, grains, repeat(repeat(0.0)))
    return objective.at(_balanced(rounded), scores)


def lbfgs(objective: Objective, point: Point, tol: float, reach: Vector) -> Path:
    kernel, lasso, classes = objective.kernel, objective.lasso, len(point.scores)
    # Keep as many pairs as cost less to use than a pass does.
    keep = max(3, min(20, int(kernel.cost(kernel.n) / len(kernel.columns) / 200)))
    pairs: list[Pair] = []
    memos: list[Any] = [[] for _ in range(classes)]
    last: Any = None
    roughness = 0.0 if lasso else 0.5  # rounding then costs a few percent of each step's gain
    error, t, age = roughness * sqrt(1e-3 * point.value / classes), 1.0, 0
    build: type[Preconditioner] = Preconditioner
    if needs_coupling(point, reach) and not lasso:  # not bundled
        build = Coupled
    model = build(objective, point, reach)
    while True:
        # Rebuild the preconditioner once it has had time to pay, and there is a sign of change.
        changed = t < 1 or point.value < 0.9 * model.value
        if age >= (1 if changed else 4) * model.lifetime:
            model, age = build(objective, point, reach), 0
            del pairs[:-3]
        age += 1
        grains = [4 * error * sqrt(total) / kernel.n for total in model.totals]
        products = map(kernel.rough_gradient, point.residuals, grains, memos)
        gradient = objective.gradient(point, products)
        if last:
            pairs += _pair(map(sub, point.weights, last[0]), map(sub, gradient, last[1]))
            del pairs[:-keep]
        last = point.weights, gradient

        if lasso:
            gradient = subgradient(gradient, point.weights, lasso)
            step, move = _orthant_move(objective, point, gradient, pairs, model)
        else:
            step = _direction(objective, gradient, pairs, model)
        slope = dot(gradient, step)
        done = is_converged(point.value, slope, gradient, tol)
        done &= error**2 * classes <= 5 * tol * point.value  # or rounding may have hidden the slope
        if not lasso:
            error = roughness * sqrt(abs(slope) / classes)
            grains = [2 * error / sqrt(trace) for trace in model.traces]
            step, ends = kernel.rough_scores(objective.split(step), grains, point.scores)
            step = _balanced(step)
            move = straight(objective, point, step, ends)
        point, t = line_search(move, point, slope)
        del step, move  # they hold on to the last point's memory
        if t or done or not (pairs or roughness):
            yield point, "converged" if done else None if t else "stalled"
        else:  # try once more, with no rounding and no memory
            roughness, error, pairs, last = 0.0, 0.0, [], None


def _pair(steps: Iterable[float], turns: Iterable[float]) -> list[Pair]:
    """The pair, packed small; or nothing, if rounding has hidden its curvature."""
    step, turn = array("d", steps), array("d", turns)
    curvature = dot(step, turn)
    return [(step, turn, curvature)] if curvature > 0 else []


def _direction(
    objective: Objective, gradient: Vector, pairs: list[Pair], model: Preconditioner
) -> Vector:
    """-H^-1 gradient, by Nocedal's two loops: one back through the pairs, one forward."""
    q, amounts = gradient, []
    for step, turn, curvature in objective.kernel.watch(reversed(pairs)):
        amounts.append(dot(step, q) / curvature)
        q = add_scaled(q, -amounts[-1], turn)
    scale = 1.0
    if pairs:
        _, turn, curvature = pairs[-1]
        scale = curvature / (dot(turn, model.solve(list(turn))) or curvature)
    q = model.solve(q, -scale)
    for step, turn, curvature in objective.kernel.watch(pairs):
        q = add_scaled(q, -amounts.pop() - dot(turn, q) / curvature, step)
    return q


def _balanced(rows: Matrix) -> Vector:
    """Flat, and summing to zero over the classes: the same probabilities for the least penalty.

    Scores made before this are off by one amount for all of a row's classes, which softmax ignores.
    """
    if len(rows) == 1:
        return rows[0]
    means = [total / len(rows) for total in map(sum, zip(*rows))]
    return list(chain.from_iterable(map(sub, row, means) for row in rows))


def _orthant_move(
    objective: Objective, point: Point, slopes: Vector, pairs: list[Pair], model: Preconditioner
) -> tuple[Vector, Move]:
    """The direction among the weights that are free to move, and steps that stop them at zero."""
    signs = [w or -g for w, g in zip(point.weights, slopes)]
    free = [float(sign != 0) for sign in signs]
    within: list[Pair] = []
    for step, turn, _ in objective.kernel.watch(pairs):
        within += _pair(map(mul, step, free), map(mul, turn, free))
    direction = list(map(mul, _direction(objective, slopes, within, model), free))

    def move(t: float) -> Point:
        trial = zip(add_scaled(point.weights, t, direction), signs, objective.lasso)
        return objective.at([0.0 if lasso and w * sign <= 0 else w for w, sign, lasso in trial])

    return direction, move

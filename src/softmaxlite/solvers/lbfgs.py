"""L-BFGS: Newton's step without the Hessian, learned from how the gradient changed lately.

A step s that changes the gradient by y shows that H s is about y. The last few such pairs correct
a plain first guess at H. With an L1 penalty, no weight may pass through zero within a step.
"""

from __future__ import annotations

from array import array
from collections import deque
from operator import mul, sub
from typing import Callable, Iterable, NamedTuple, Sequence

from ..linalg import Vector, add_scaled, dot, times
from ..objective import Point
from . import Function, Iterates, Progress
from .lasso import kept_in_orthant, orthant, subgradient
from .newton import is_converged, line_search, status, straight

MEMORY = 20  # pairs; more would seldom save an iteration
WINDOW = 10  # iterations over which the objective must have stopped decreasing
# A fraction of the objective. It is tiny because L-BFGS gains little until it finds an
# ill-conditioned direction.
PLATEAU = 1e-12

Guess = Callable[[Vector, float], Vector]  # a number times H^-1 v, for the first guess at H


class Pair(NamedTuple):
    """A curvature pair: a step, and the change that it made in the gradient."""

    step: Sequence[float]
    change: Sequence[float]
    curvature: float  # their dot product


def lbfgs(objective: Function, start: Vector, tol: float) -> Iterates:
    def guess(vector: Vector, factor: float) -> Vector:
        """Once scaled, the columns have about the same curvature. Only their ridge may differ."""
        return [factor * x / (1 + ridge) for x, ridge in zip(vector, objective.penalty.ridge)]

    point = objective.at(start)
    yield Progress(point.weights, point.value)
    pairs: deque[Pair] = deque(maxlen=MEMORY)
    values = deque([point.value], maxlen=WINDOW)
    plateau = min(PLATEAU, tol / 1000)  # a tight `tol` must wait for less still
    while True:
        before = point
        slopes, step, move = _proposal(objective, point, pairs, guess)
        slope = dot(slopes, step)
        point, t = line_search(move, point, slope)
        if not t and pairs:  # they have misled us: try again without them
            pairs.clear()
            continue
        change = map(sub, point.gradient, before.gradient)
        pairs += curved_pair(map(sub, point.weights, before.weights), change)
        # A guessed H can predict far too small a decrease. So ask for proof, or a long plateau.
        is_proven = objective.penalty.most_to_gain(slopes, objective.width) <= tol * point.value
        is_idle = len(values) == WINDOW and values[0] - point.value <= plateau * point.value
        values.append(point.value)
        converged = (is_proven or is_idle or not t) and is_converged(
            before.value, slope, slopes, tol
        )
        yield Progress(point.weights, point.value, status(converged=converged, moved=t > 0))


def _proposal(
    objective: Function, point: Point, pairs: Sequence[Pair], guess: Guess
) -> tuple[Vector, Vector, Callable[[float], Point]]:
    """The objective's slopes, a step down them, and the points along that step."""
    lasso = objective.penalty.lasso
    if not lasso:
        step = direction(point.gradient, pairs, guess)
        return point.gradient, step, straight(objective, point.weights, step)

    slopes = subgradient(point.gradient, point.weights, lasso)
    sides = orthant(point.weights, slopes)
    step = orthant_direction(slopes, sides, pairs, guess)

    def move(t: float) -> Point:
        return objective.at(kept_in_orthant(add_scaled(point.weights, t, step), sides, lasso))

    return slopes, step, move


def curved_pair(steps: Iterable[float], changes: Iterable[float]) -> list[Pair]:
    """A list of the one pair; or of none, if floats cannot show its curvature."""
    step, change = array("d", steps), array("d", changes)  # a quarter of a list's memory
    curvature = dot(step, change)
    return [Pair(step, change, curvature)] if curvature > 0 else []


def direction(gradient: Vector, pairs: Sequence[Pair], guess: Guess) -> Vector:
    """-H^-1 gradient, by Nocedal's two loops: one back through the pairs, and one forward."""
    rest = gradient
    amounts = []
    for step, change, curvature in reversed(pairs):
        amounts.append(dot(step, rest) / curvature)
        rest = add_scaled(rest, -amounts[-1], change)

    size = 1.0
    if pairs:  # make the guess agree with the newest pair
        _, change, curvature = pairs[-1]
        size = curvature / (dot(change, guess(list(change), 1.0)) or curvature)
    result = guess(rest, -size)

    for step, change, curvature in pairs:
        result = add_scaled(result, -amounts.pop() - dot(change, result) / curvature, step)
    return result


def orthant_direction(slopes: Vector, sides: Vector, pairs: Iterable[Pair], guess: Guess) -> Vector:
    """The same, among the weights that the L1 penalty does not hold at zero."""
    mask = [1.0 if side else 0.0 for side in sides]
    masked: list[Pair] = []
    for step, change, _ in pairs:
        masked += curved_pair(map(mul, step, mask), map(mul, change, mask))
    return times(direction(slopes, masked, guess), mask)

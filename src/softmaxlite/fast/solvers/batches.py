"""A rough model in one pass of mini-batch gradient descent, with momentum.

Newton's method must learn the Hessian before it moves at all. These steps never leverages the
optimum, but they get most of the answers right in less time than its first step takes.
"""

from __future__ import annotations

from itertools import chain, repeat
from math import sqrt
from typing import Iterator

from ...linalg import Vector, add_scaled, dot, split, times
from ..objective import FastObjective

BATCH_ROWS, LEAST_BATCHES = 150, 8
STRIDE = 1.5  # how far the first step moves a score, times the root of the number of steps
MOMENTUM = 0.6  # the fraction of a step that is repeated in the next
AVERAGING = 0.3  # of the way to the newest weights, which alone can be worse than the last
LEAST_VARIANCE = 0.1  # added to each column's, or a rare one would take huge steps
SCORE_ERROR = 0.1  # that rounding may add
QUANTA = 8  # in a row's weight, when its residual is rounded


def batch_descent(objective: FastObjective, weights: Vector) -> Iterator[Vector]:
    """A moving average of the weights after each batch. One pass needs no penalty."""
    kernel, width = objective.kernel, objective.width
    squares, means = kernel.squares(objective.row_weights), [0.0] * width
    if kernel.shape.has_intercept:  # which can make up for the other columns' means
        means[:-1] = kernel.gradient([objective.row_weights])[0][:-1]
    gains = [1 / (max(x - mean * mean, 0) + LEAST_VARIANCE) for x, mean in zip(squares, means)]

    rows = list(chain(*objective.members))  # by class, so that a stride takes its part of each
    count = max(len(rows) // BATCH_ROWS, LEAST_BATCHES)
    velocity, average = [0.0] * len(weights), weights
    for number in range(count):
        batch = objective.loss_of(rows[number::count])
        here = batch.position(weights, batch.kernel.scores(split(weights, width), SCORE_ERROR))
        gradient = batch.gradient(here, repeat(max(batch.row_weights) / QUANTA))
        direction: Vector = []  # as it would be if the columns were standardised
        for slopes in split(gradient, width):
            part = times(add_scaled(slopes, -slopes[-1], means), gains)
            part[-1] -= dot(part, means)
            direction += part
        steepness = dot(direction, gradient)
        if steepness > 0:  # the steps shrink to nothing, which averages out the batches' noise
            length = STRIDE * (1 - number / count) / sqrt(count * steepness)
            velocity = [MOMENTUM * v - length * x for v, x in zip(velocity, direction)]
            weights = add_scaled(weights, 1, velocity)
            average = [x + AVERAGING * (weight - x) for x, weight in zip(average, weights)]
            yield average

"""What the exercises start from: two generated data sets, and an objective to minimise."""

import random
from math import pi, sin

from softmaxlite import sigmoid
from softmaxlite.linalg import Dense, dot, transpose
from softmaxlite.objective import Objective, Penalty


def pets(n=90):
    """Rows of two measurements, and their labels. The three classes overlap."""
    draw, centres = random.Random(1), {"cat": (0, 0), "dog": (3, 1), "hen": (1, 3)}
    y = list(centres) * (n // 3)
    return [[draw.gauss(centre, 1) for centre in centres[label]] for label in y], y


def spectra(n=60, seed=0):
    """Readings in 24 bands, and labels of 0 or 1. The true weights follow one smooth wave."""
    draw = random.Random(seed)
    wave = [0.7 * sin(2 * pi * band / 24) for band in range(24)]
    X = [[draw.gauss(0, 1) for _ in wave] for _ in range(n)]
    return X, [int(draw.random() < sigmoid(dot(wave, x))) for x in X]


def mean_loss(X, y, classes=None):
    """The mean cross-entropy of these rows, with no penalty, as a function of the weights.

    `objective.at(weights)` has a `value` and a `gradient`. The weights are one flat list, with
    `objective.width` numbers for each class, of which the last is the intercept. Two classes have
    one such row in all. Pass `classes` if `y` may lack some of them.
    """
    classes = classes or sorted(set(y))
    columns = transpose([*x, 1.0] for x in X)
    n_weight_rows = len(classes) if len(classes) > 2 else 1
    no_penalty = Penalty(ridge=[0.0] * n_weight_rows * len(columns), lasso=[])
    labels = [classes.index(label) for label in y]
    return Objective(Dense(columns), labels, [1 / len(y)] * len(y), no_penalty)


def zeros(objective):
    """A start for this objective: a 0 for each of its weights."""
    return [0.0] * len(objective.penalty.ridge)

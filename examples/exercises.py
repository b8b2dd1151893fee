"""Solutions to the tutorial's exercises. They use the reference backend's own pieces."""

from softmaxlite import Model
from softmaxlite.linalg import Dense, add_scaled, transpose
from softmaxlite.objective import Objective, Penalty, Point


def mean_loss(X, y):
    """The objective for rows X with labels 0 and 1, and no penalty. The last weight is b."""
    columns = transpose([*x, 1.0] for x in X)
    no_penalty = Penalty(ridge=[0.0] * len(columns), lasso=[])
    return Objective(Dense(columns), y, [1 / len(y)] * len(y), no_penalty)


def plot_loss(model, width=40):
    """Exercise 1: a bar for each iteration."""
    highest = max(step.objective for step in model.history_)
    for step in model.history_:
        print(
            f"{step.iteration:4} {step.objective:.4f}",
            "#" * round(width * step.objective / highest),
        )


def accuracy_by_iteration(model, X, y):
    """Exercise 2: how many rows the weights get right, after each step of a fit."""
    accuracies = []

    def look(step):
        so_far = Model.from_weights(step.coef, step.intercept, sorted(set(y)))
        accuracies.append(so_far.score(X, y))

    model.fit(X, y, callback=look)
    return accuracies


def with_momentum(objective, steps, rate=0.1, momentum=0.9):
    """Exercise 3: each step carries on a part of the one before."""
    weights = velocity = [0.0] * objective.width
    for _ in range(steps):
        velocity = add_scaled(objective.at(weights).gradient, momentum, velocity)
        weights = add_scaled(weights, -rate, velocity)
    return weights


def in_batches(X, y, passes, n_batches=10, rate=0.1):
    """Exercise 4: a step for each batch, so that one pass over the rows takes many steps."""
    batches = [mean_loss(X[first::n_batches], y[first::n_batches]) for first in range(n_batches)]
    weights = [0.0] * batches[0].width
    for batch in batches * passes:
        weights = add_scaled(weights, -rate, batch.at(weights).gradient)
    return weights


class Smooth:
    """Exercise 5: an objective, plus strength / 2 times each squared difference of neighbours."""

    def __init__(self, objective, strength):
        self.objective = objective
        self.width = objective.width
        self.strength = strength

    def at(self, weights):
        _, value, gradient = self.objective.at(weights)
        for j in range(self.width - 2):  # the intercept is nobody's neighbour
            difference = weights[j + 1] - weights[j]
            value += self.strength * difference**2 / 2
            gradient[j] -= self.strength * difference
            gradient[j + 1] += self.strength * difference
        return Point(weights, value, gradient)

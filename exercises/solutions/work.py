"""Solutions to exercises 1 to 5."""

from math import inf

from given import mean_loss, zeros

from softmaxlite import Model
from softmaxlite.linalg import add_scaled
from softmaxlite.objective import Point


def losses(X, y, solver):
    """Exercise 1: the loss after each iteration of this solver, with no penalty."""
    model = Model(C=inf, solver=solver).fit(X, y)
    return [step.objective for step in model.history_]


def accuracies(X, y):
    """Exercise 2: the accuracy after each iteration of gradient descent, with no penalty."""
    found = []

    def record(step):
        so_far = Model.from_weights(step.coef, step.intercept, sorted(set(y)))
        found.append(so_far.score(X, y))

    Model(C=inf, solver="gd").fit(X, y, callback=record)
    return found


def with_momentum(objective, steps, rate=0.1, momentum=0.9):
    """Exercise 3: the weights after so many steps from zero."""
    weights = velocity = zeros(objective)
    for _ in range(steps):
        velocity = add_scaled(objective.at(weights).gradient, momentum, velocity)
        weights = add_scaled(weights, -rate, velocity)
    return weights


def in_batches(X, y, epochs, n_batches=10, rate=0.1):
    """Exercise 4: the weights after so many passes over the rows, with a step for each batch."""
    classes = sorted(set(y))
    batches = [mean_loss(X[b::n_batches], y[b::n_batches], classes) for b in range(n_batches)]
    weights = zeros(batches[0])
    for _ in range(epochs):
        for batch in batches:
            weights = add_scaled(weights, -rate, batch.at(weights).gradient)
    return weights


class Smooth:
    """Exercise 5: an objective, plus strength / 2 times each squared difference of neighbours."""

    def __init__(self, objective, strength):
        self.objective = objective
        self.strength = strength
        # `newton` reads these two.
        self.width = objective.width
        self.penalty = objective.penalty
        # Each j whose neighbour is j + 1. The last weight of each row is an intercept, with none.
        self.places = [j for j in range(len(zeros(objective))) if j % self.width < self.width - 2]

    def at(self, weights):
        """A `Point(weights, value, gradient)`."""
        _, value, gradient = self.objective.at(weights)
        for j in self.places:
            difference = weights[j + 1] - weights[j]
            value += self.strength * difference**2 / 2
            gradient[j] -= self.strength * difference
            gradient[j + 1] += self.strength * difference
        return Point(weights, value, gradient)

    def hessian(self, weights):
        """The matrix of second derivatives, as a list of rows."""
        hessian = self.objective.hessian(weights)
        for j in self.places:
            hessian[j][j] += self.strength
            hessian[j + 1][j + 1] += self.strength
            hessian[j][j + 1] -= self.strength
            hessian[j + 1][j] -= self.strength
        return hessian

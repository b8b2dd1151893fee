"""Exercises 1 to 5, for you to fill in. docs/exercises.md describes them.

The imports are all that you need. Check your work with: python3 exercises/check.py
"""

from math import inf

from given import mean_loss, zeros

from softmaxlite import Model
from softmaxlite.linalg import add_scaled
from softmaxlite.objective import Point


def losses(X, y, solver):
    """Exercise 1: the loss after each iteration of this solver, with no penalty."""
    raise NotImplementedError


def accuracies(X, y):
    """Exercise 2: the accuracy after each iteration of gradient descent, with no penalty."""
    raise NotImplementedError


def with_momentum(objective, steps, rate=0.1, momentum=0.9):
    """Exercise 3: the weights after so many steps from zero."""
    raise NotImplementedError


def in_batches(X, y, epochs, n_batches=10, rate=0.1):
    """Exercise 4: the weights after so many passes over the rows, with a step for each batch."""
    raise NotImplementedError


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
        raise NotImplementedError

    def hessian(self, weights):
        """The matrix of second derivatives, as a list of rows."""
        raise NotImplementedError

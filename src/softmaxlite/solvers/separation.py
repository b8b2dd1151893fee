"""With no penalty, and a plane that splits the classes, larger weights are always better.

There is then no optimum to reach, so a solver must be told to stop.
"""

from __future__ import annotations

from itertools import islice
from math import log
from typing import Iterable, Protocol, Sequence

from ..linalg import Vector, add_scaled
from ..softmax import class_scores, cross_entropy, softmax
from . import Function, Iterates, Progress
from .newton import newton, newton_cost
from .table import NEWTON, Solver

CLEARLY_RIGHT = -log(0.9)  # the loss of a row whose label has a probability of 0.9
LARGE_MOVE = 0.1  # in a score; at a true optimum, Newton's last step moves none by nearly so much
NO_HARM = 1e-3  # as a fraction of the help
SECOND_OPINION_BUDGET = 2e7  # multiply-adds in one Newton iteration: about a second


class Likelihood(Function, Protocol):
    """A function that also shows how it scores each row."""

    labels: list[int]
    row_weights: Vector  # normalised to sum to 1

    def scores(self, weights: Vector) -> Iterable[Sequence[float]]: ...


def until_separated(objective: Likelihood, iterates: Iterates, solver: Solver) -> Iterates:
    """The same iterates, but with the status "separation" once that is plain."""
    before = next(iterates)
    yield before
    for now in iterates:
        if _all_clearly_right(objective, now):
            separated = True
        elif solver is NEWTON:
            separated = now.status == "converged" and _runs_away(objective, before, now)
        else:
            separated = now.status is not None and _newton_finds_separation(objective)
        yield now._replace(status="separation") if separated else now
        before = now


def _all_clearly_right(objective: Likelihood, now: Progress) -> bool:
    """If so, doubling the weights would do better still."""
    if now.value >= CLEARLY_RIGHT:  # the mean already says no
        return False
    rows = zip(objective.scores(now.weights), objective.labels)
    return all(cross_entropy(class_scores(z), label) < CLEARLY_RIGHT for z, label in rows)


def _runs_away(objective: Likelihood, before: Progress, now: Progress) -> bool:
    """Does Newton's last step show that the optimum is infinitely far off?

    At a true optimum that step is tiny, and helps some rows as it harms others. When a plane
    separates some of the rows, it is still large, and it harms none.
    """
    scores = objective.scores(before.weights)
    changes = objective.scores(add_scaled(now.weights, -1, before.weights))
    helped = harmed = largest = 0.0
    for label, weight, z, change in zip(objective.labels, objective.row_weights, scores, changes):
        moves = class_scores(change)
        for p, move in zip(softmax(class_scores(z)), moves):
            gain = moves[label] - move  # of the row's own class, over this one
            if gain > 0:
                helped += weight * p * gain * gain
            else:
                harmed += weight * p * gain * gain
            largest = max(largest, gain)
    return largest > LARGE_MOVE and harmed < NO_HARM * helped


def _newton_finds_separation(objective: Likelihood) -> bool:
    """Only Newton can tell when just some rows are separated, so ask it if that is cheap enough."""
    n_weights = len(objective.penalty.ridge)
    if newton_cost(len(objective.labels), n_weights) >= SECOND_OPINION_BUDGET:
        return False
    iterates = newton(objective, [0.0] * n_weights, NEWTON.tol)
    steps = islice(until_separated(objective, iterates, NEWTON), NEWTON.max_iter)
    return next((step.status for step in steps if step.status), None) == "separation"

"""From the scores of one row, to its probabilities, to its loss.

A large problem goes to the fast backend, which has its own copy of the loss, in fast/loss.py.
So pass `backend="lists"` while you edit this file, or a large fit will ignore your edit.
"""

from __future__ import annotations

from math import exp, log
from typing import Sequence

from .linalg import Vector


def softmax(scores: Sequence[float]) -> Vector:
    """Probabilities from scores: p[k] = exp(z[k]) / sum(exp(z)).

    Subtracting one number from every score changes nothing, so we subtract the largest:
    then no exponent is above 0, and exp cannot overflow.

    >>> softmax([log(1), log(1), log(2)])
    [0.25, 0.25, 0.5]
    >>> softmax([1000, 1000])
    [0.5, 0.5]
    """
    top = max(scores)
    powers = [exp(z - top) for z in scores]
    total = sum(powers)
    return [power / total for power in powers]


def sigmoid(score: float) -> float:
    """1 / (1 + exp(-z)): the softmax of two classes, when the first one's score is fixed at 0.

    >>> sigmoid(0), round(sigmoid(log(3)), 9), sigmoid(-800)
    (0.5, 0.75, 0.0)
    """
    return softmax([0.0, score])[1]


def cross_entropy(scores: Sequence[float], label: int) -> float:
    """The loss of one row: -log p[label] = log(sum(exp(z))) - z[label].

    It is computed from the scores, because p itself can round to 0, which has no logarithm.

    >>> cross_entropy([0, 0, 0], 1) == log(3)
    True
    >>> cross_entropy([0, -800], 1)
    800.0
    """
    top = max(scores)
    return log(sum([exp(z - top) for z in scores])) + (top - scores[label])


def entropy(totals: Vector) -> float:
    """The mean loss of always answering with the base rates, for classes of these sizes.

    >>> entropy([5, 5]) == log(2)
    True
    """
    whole = sum(totals)
    return sum(x / whole * log(whole / x) for x in totals if x)


def class_scores(scores: Sequence[float]) -> Sequence[float]:
    """A score for every class. Two classes share one row of weights: the first class scores 0.

    >>> class_scores([2.5]), class_scores([1, 2, 3])
    ([0.0, 2.5], [1, 2, 3])
    """
    return [0.0, scores[0]] if len(scores) == 1 else scores


def loss_and_residuals(scores: Sequence[float], label: int) -> tuple[float, Vector]:
    """The loss of one row, and its derivative by each score: p - y, with y one-hot.

    >>> loss_and_residuals([0, 0, 0, 0], 2)[1]
    [0.25, 0.25, -0.75, 0.25]
    """
    z = class_scores(scores)
    residuals = softmax(z)
    residuals[label] -= 1
    return cross_entropy(z, label), residuals[-len(scores) :]

"""A sample of the Hessian.

A row's curvature is a sum over pairs of classes, each along the difference of two scores:

    v^T H v  =  sum_i  sum_{k < m}  s_i p_ik p_im (x_i . (v_k - v_m))^2

So a pair's curvature is s p_k p_m. Most rows are in doubt between two or three classes, or none, so
nearly all pairs have next to none. A few for each weight, drawn by their size, stand for them all.
"""

from __future__ import annotations

from array import array
from collections import defaultdict
from math import tanh
from operator import add
from random import Random
from typing import Dict, Sequence, Tuple

from ...linalg import Vector
from ...softmax import class_scores
from ..deadline import watch
from ..objective import FastObjective, Position

Pairs = Dict[Tuple[int, int], Dict[int, float]]  # for each pair of classes, from row to curvature

WRONG = 0.4  # a probability for its own class; above it, a row has curvature enough
USUAL_EXTRA = 0.07  # about the most that such a row's extra curvature comes to, over its weight
LEAST_CURVATURE = 1e-30  # stands in for none at all, so that it can divide


def class_curvatures(objective: FastObjective, here: Position) -> Vector:
    """About each class's total curvature: half the sum of its residuals' sizes."""
    row_weights, totals = objective.row_weights, []
    for weighted_p, rows in zip(here.weighted_p, objective.members):
        own_total = sum(map(weighted_p.__getitem__, rows))
        own_weight = sum(map(row_weights.__getitem__, rows))
        totals.append(max((sum(weighted_p) + own_weight) / 2 - own_total, LEAST_CURVATURE))
    return totals


def misclassified_pairs(
    objective: FastObjective,
    here: Position,
    strength: float,
    rates: Vector,
    leverages: Sequence[float],
    seed: int,
) -> Pairs:
    """A sample of extra curvatures for misclassified rows, between their class and the leader.

    Such a row has a steep loss but hardly any curvature, so Newton's step would fly far past it.
    The parabola that is nowhere below its loss has the curvature tanh(m / 2) / (2 m), where m is
    the margin by which the leader is ahead.
    """
    random = Random(seed).random
    weighted_p, row_weights = here.weighted_p, objective.row_weights
    extra: Pairs = defaultdict(dict)
    for own, rows in enumerate(watch(objective.clock, objective.members if strength else [])):
        own_weighted, rate = weighted_p[own], rates[own] * strength * USUAL_EXTRA
        wrong = [i for i in rows if own_weighted[i] < WRONG * row_weights[i]]
        chosen = [i for i in wrong if rate * leverages[i] * row_weights[i] > random()]
        for i in watch(objective.clock, chosen):
            z = class_scores([class_z[i] for class_z in here.scores])
            ahead = z.index(max(z))
            margin = z[ahead] - z[own]
            p, q = weighted_p[ahead][i] / row_weights[i], own_weighted[i] / row_weights[i]
            curvature = (p + q) * tanh(margin / 2) / (2 * margin) - p * q if margin > 0 else 0.0
            if curvature > 0:
                raised_weight = max(row_weights[i], 1 / (rate * leverages[i]))
                extra[min(own, ahead), max(own, ahead)][i] = strength * raised_weight * curvature
    return extra


def draw_pairs(
    objective: FastObjective, here: Position, rates: Vector, leverages: Sequence[float], seed: int
) -> Pairs:
    """Keep a pair with probability  rate * leverage * curvature,  and raise it to make up for that.

    `rates` are by class, and a pair has the higher of its two, so that a rare class is seen too.
    """
    random = Random(seed).random
    weighted_p, row_weights = here.weighted_p, objective.row_weights
    thresholds = array("d", [random() * weight / x for weight, x in zip(row_weights, leverages)])
    order = sorted(range(len(weighted_p)), key=rates.__getitem__)
    drawn: Pairs = defaultdict(dict)
    commoner = weighted_p[order[0]]  # s p, summed over the classes so far
    for place, k in enumerate(watch(objective.clock, order[1:]), 1):
        rate, own = rates[k], weighted_p[k]
        partners = [(weighted_p[m], drawn[min(k, m), max(k, m)]) for m in order[:place]]
        # First the rows that have any such pair, and then which.
        rows = zip(range(len(own)), own, commoner, thresholds)
        for i in watch(objective.clock, [i for i, a, b, x in rows if rate * a * b > x]):
            per_partner, least = own[i] / row_weights[i], 1 / (rate * leverages[i])
            given_row = max(per_partner / least, 1 / commoner[i])
            for other, curvatures in partners:
                if given_row * other[i] > random():
                    curvatures[i] = max(per_partner * other[i], least)
        if place + 1 < len(order):
            commoner = list(map(add, commoner, own))
    return {pair: curvatures for pair, curvatures in drawn.items() if curvatures}

"""A sample of the Hessian.

A row's curvature is a sum over pairs of classes, each pulling on the gap between two scores:

    v^T H v  =  sum_i  sum_{k < m}  s_i p_ik p_im (x_i . (v_k - v_m))^2

Call s p_k p_m the pair's *bend*. Most rows are in doubt between two or three classes, or none, so
nearly all the bends are tiny. A few for each weight, drawn by their size, stand for them all.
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

Bends = Dict[Tuple[int, int], Dict[int, float]]  # for each pair of classes, from row to bend

WRONG = 0.4  # a probability for its own class; above it, a row has curvature enough
USUAL_EXTRA = 0.07  # about the most that a wrong row's extra bend comes to, against its share
LEAST_DOUBT = 1e-30  # stands in for none at all, so that it can divide


def doubts_of(objective: FastObjective, here: Position) -> Vector:
    """About each class's total bend: half the sum of its residuals' sizes."""
    shares, totals = objective.shares, []
    for masses, rows in zip(here.masses, objective.members):
        own_mass = sum(map(masses.__getitem__, rows))
        own_share = sum(map(shares.__getitem__, rows))
        totals.append(max((sum(masses) + own_share) / 2 - own_mass, LEAST_DOUBT))
    return totals


def mistakes(
    objective: FastObjective,
    here: Position,
    strength: float,
    rates: Vector,
    reach: Sequence[float],
    seed: int,
) -> Bends:
    """A sample of extra bends for wrong rows, between their class and the one that is ahead.

    Such a row has a steep loss but hardly any curvature, so Newton's step would fly far past it.
    The parabola that is nowhere below its loss has the curvature tanh(gap / 2) / (2 gap).
    """
    random = Random(seed).random
    masses, shares = here.masses, objective.shares
    extra: Bends = defaultdict(dict)
    for own, rows in enumerate(watch(objective.clock, objective.members if strength else [])):
        own_masses, rate = masses[own], rates[own] * strength * USUAL_EXTRA
        wrong = [i for i in rows if own_masses[i] < WRONG * shares[i]]
        for i in watch(
            objective.clock, [i for i in wrong if rate * reach[i] * shares[i] > random()]
        ):
            z = class_scores([class_z[i] for class_z in here.scores])
            ahead = z.index(max(z))
            gap = z[ahead] - z[own]
            p, q = masses[ahead][i] / shares[i], own_masses[i] / shares[i]
            bend = (p + q) * tanh(gap / 2) / (2 * gap) - p * q if gap > 0 else 0.0
            if bend > 0:
                raised_share = max(shares[i], 1 / (rate * reach[i]))
                extra[min(own, ahead), max(own, ahead)][i] = strength * raised_share * bend
    return extra


def draw_bends(
    objective: FastObjective, here: Position, rates: Vector, reach: Sequence[float], seed: int
) -> Bends:
    """Keep a pair with the chance  rate * reach * bend,  and raise its bend to make up for that.

    `rates` are by class, and a pair has the higher of its two, so that a rare class is seen too.
    """
    random = Random(seed).random
    masses, shares = here.masses, objective.shares
    marks = array("d", [random() * share / x for share, x in zip(shares, reach)])
    order = sorted(range(len(masses)), key=rates.__getitem__)
    drawn: Bends = defaultdict(dict)
    commoner = masses[order[0]]  # the mass of all the classes so far
    for place, k in enumerate(watch(objective.clock, order[1:]), 1):
        rate, own = rates[k], masses[k]
        partners = [(masses[m], drawn[min(k, m), max(k, m)]) for m in order[:place]]
        # First the rows that have any such pair, and then which.
        rows = zip(range(len(own)), own, commoner, marks)
        for i in watch(objective.clock, [i for i, a, b, mark in rows if rate * a * b > mark]):
            pull = rate * own[i] * reach[i] / shares[i]
            given_row = max(pull, 1 / commoner[i])
            for other, bends in partners:
                if given_row * other[i] > random():
                    bends[i] = max(own[i] * other[i] / shares[i], 1 / (rate * reach[i]))
        if place + 1 < len(order):
            commoner = list(map(add, commoner, own))
    return {pair: bends for pair, bends in drawn.items() if bends}

"""The rows that are so far out that the slightest step changes them, and how to move each alone."""

from __future__ import annotations

from collections import defaultdict
from heapq import nlargest
from math import hypot
from typing import List, Sequence, Tuple

from ...linalg import SparseVector
from ..deadline import watch
from ..encode import FAR
from ..leverage import FURTHEST
from ..objective import FastObjective
from .pairs import Pairs

OUTLIER_LEVERAGE = 300  # ordinary rows that one must count for
MOST_OUTLIERS = 400  # rows; past these, the nearer ones are left to the quadratic model
MOST_UNKNOWNS = 500  # directions times classes, and likewise
INDEPENDENT = 0.1  # of a row's length, which other rows must leave unexplained
FINEST_MOVE = 1e-3  # in a score; a smaller one is not felt

Basis = List[Tuple[SparseVector, SparseVector]]


class Outliers:
    """A row's far cells, at length 1, are a *pattern*. Each independent pattern has a *move* of the
    weights, which raises its score by 1 and no other pattern's. The move's `reaches` are what it
    does to each outlier's score. Outliers are numbered by their `places` in their own `loss`.
    """

    def __init__(self, objective: FastObjective, leverages: Sequence[float]) -> None:
        kernel, row_weights = objective.kernel, objective.row_weights
        shares = {i: leverages[i] * row_weights[i] for i in kernel.far.occupied()}
        self.patterns: list[SparseVector] = []
        if objective.penalty.lasso or max(shares.values(), default=0) < 1:
            return  # none outweighs the rest
        rows = [i for i in shares if leverages[i] > OUTLIER_LEVERAGE]
        most = MOST_UNKNOWNS // len(objective.members)
        basis: Basis = []
        cells: dict[int, SparseVector] = {}
        for i in watch(objective.clock, nlargest(MOST_OUTLIERS, rows, key=shares.__getitem__)):
            far = kernel.far.take([i])
            row = {j: x for j, x in zip(far.places, far.values) if abs(x) > FAR}
            is_measurable = 0 < hypot(*row.values()) < FURTHEST  # or rounding hides its pull
            if is_measurable and len(wider := _extended(basis, row)) <= most:
                basis, cells[i] = wider, row
        if not cells:
            return
        self.patterns, self.moves = [x for x, _ in basis], [move for _, move in basis]
        self.reaches = []
        for move in watch(objective.clock, self.moves):
            reaches = (_dot(row, move) for row in cells.values())
            self.reaches.append({at: x for at, x in enumerate(reaches) if abs(x) > FINEST_MOVE})
        self.places = {i: at for at, i in enumerate(cells)}
        self.loss = objective.loss_of(list(cells))

    def take_pairs(self, drawn: Pairs) -> Pairs:
        """Those of these rows, which are removed from the sample."""
        taken: Pairs = defaultdict(dict)
        if not self.patterns:
            return taken
        for pair, curvatures in list(drawn.items()):
            for i in sorted(curvatures.keys() & self.places):
                taken[pair][i] = curvatures.pop(i)
            if not curvatures:
                del drawn[pair]
        return taken


def _extended(basis: Basis, row: SparseVector) -> Basis:
    """With this row at length 1, if it is independent. Each has its vector of the dual basis.

    >>> _extended(_extended([], {0: 5}), {1: -2})
    [({0: 1.0}, {0: 1.0}), ({1: -1.0}, {1: -1.0})]
    """
    rest = pattern = _plus({}, 1 / hypot(*row.values()), row)
    for other, move in basis:
        rest = _plus(rest, -_dot(pattern, move), other)
    if _dot(rest, rest) < INDEPENDENT**2:
        return basis
    new = _plus({}, 1 / _dot(rest, rest), rest)
    return [(x, _plus(move, -_dot(pattern, move), new)) for x, move in basis] + [(pattern, new)]


def _dot(a: SparseVector, b: SparseVector) -> float:
    return sum([x * b.get(j, 0.0) for j, x in a.items()])


def _plus(a: SparseVector, t: float, b: SparseVector) -> SparseVector:
    return {j: a.get(j, 0.0) + t * b.get(j, 0.0) for j in {**a, **b}} if t else a

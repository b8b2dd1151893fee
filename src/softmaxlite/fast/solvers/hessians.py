"""The Hessian of the loss as something to multiply by, without writing it out."""

from __future__ import annotations

from collections import defaultdict
from itertools import chain
from operator import add, sub, truediv
from typing import Protocol

from ...linalg import Matrix, Vector, split, times
from ..deadline import watch
from ..objective import FastObjective, Position
from .pairs import Bends

GRAINS_PER_ERROR = 3  # a pull's grain, as the roundings of many rows cancel
COUPLING_COST = 120  # nanoseconds for a row and a class, as in Kernel.cost


class Hessian(Protocol):
    cost: float  # of one product, in nanoseconds

    def times(self, v: Vector, error: float, share: float) -> Vector:
        """H v. The scores of v may be off by `error`, and what follows from them by `share`."""

    def diagonal(self) -> Matrix:
        """Roughly, for each class."""

    def row_bends(self) -> dict[int, float]:
        """Each row's curvature for one class, on average."""


class Sampled:
    """The rows that were drawn for each pair of classes have a kernel of their own."""

    def __init__(self, objective: FastObjective, drawn: Bends) -> None:
        kernel = objective.kernel
        self.n_classes = len(objective.members)
        self.width = kernel.width
        self.drawn = drawn
        self.groups = [
            (k, m, kernel.take(list(bends)), list(bends.values()))
            for (k, m), bends in watch(objective.clock, drawn.items())
        ]
        self.cost = sum(kernel.cost(len(bends)) for bends in drawn.values()) + kernel.cost(0)

    def times(self, v: Vector, error: float, share: float) -> Vector:
        V, zeros = split(v, self.width), [0.0] * self.width
        by_class = V if len(V) > 1 else [zeros, *V]
        result = [zeros] * self.n_classes
        for k, m, kernel, bends in self.groups:
            [gaps] = kernel.scores([list(map(sub, by_class[k], by_class[m]))], error)
            pulls = times(bends, gaps)
            [pull] = kernel.gradient([pulls], [_grain(pulls, share)])
            result[k] = list(map(add, result[k], pull))
            result[m] = list(map(sub, result[m], pull))
        return list(chain(*result[-len(V) :]))

    def diagonal(self) -> Matrix:
        result = [[0.0] * self.width] * self.n_classes
        for k, m, kernel, bends in self.groups:
            [squares] = kernel.squares([bends])
            result[k] = list(map(add, result[k], squares))
            result[m] = list(map(add, result[m], squares))
        return result if self.n_classes > 2 else result[1:]

    def row_bends(self) -> dict[int, float]:
        totals: dict[int, float] = defaultdict(float)
        for i, bend in chain.from_iterable(bends.items() for bends in self.drawn.values()):
            totals[i] += 2 * bend / self.n_classes
        return totals


class Exact:
    """All the pairs of all the rows, for more than two classes, when a sample would save little."""

    def __init__(self, objective: FastObjective, here: Position, extra: Bends) -> None:
        self.kernel = objective.kernel
        self.clock = objective.clock
        self.shares = objective.shares
        self.masses = here.masses
        self.extra = extra
        self.cost = exact_cost(objective)

    def times(self, v: Vector, error: float, share: float) -> Vector:
        """s p_k (z_k - the mean z under p), for the scores z of v."""
        Z = self.kernel.scores(split(v, self.kernel.width), error)
        weighted = map(times, watch(self.clock, self.masses), Z)
        means = list(map(truediv, map(sum, zip(*weighted)), self.shares))
        pulls = [times(x, map(sub, z, means)) for x, z in zip(watch(self.clock, self.masses), Z)]
        for (k, m), bends in self.extra.items():
            for i, bend in bends.items():
                pull = bend * (Z[k][i] - Z[m][i])
                pulls[k][i] += pull
                pulls[m][i] -= pull
        return list(chain(*self.kernel.gradient(pulls, [_grain(x, share) for x in pulls])))

    def diagonal(self) -> Matrix:
        return self.kernel.squares(self._class_bends())

    def row_bends(self) -> dict[int, float]:
        totals = map(sum, zip(*self._class_bends()))
        return {i: total / len(self.masses) for i, total in enumerate(totals) if total > 0}

    def _class_bends(self) -> Matrix:
        bends = [
            [x * abs(1 - x / share) for x, share in zip(masses, self.shares)]
            for masses in watch(self.clock, self.masses)
        ]
        for pair, extra in self.extra.items():
            for k in pair:
                for i, bend in extra.items():
                    bends[k][i] += bend
        return bends


def exact_cost(objective: FastObjective) -> float:
    kernel = objective.kernel
    return len(objective.members) * (kernel.cost(kernel.n) + COUPLING_COST * kernel.n)


def _grain(pulls: Vector, share: float) -> float:
    return GRAINS_PER_ERROR * share * sum(map(abs, pulls)) / len(pulls)

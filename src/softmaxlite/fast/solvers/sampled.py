"""The sampled Hessian as something to multiply by, without writing it out."""

from __future__ import annotations

from collections import defaultdict
from itertools import chain
from operator import add, sub

from ...linalg import Matrix, Vector, split, times
from ..deadline import watch
from ..objective import FastObjective
from .pairs import Bends

GRAINS_PER_ERROR = 3  # a pull's grain, as the roundings of many rows cancel


class Sampled:
    """The rows that were drawn for each pair of classes have a kernel of their own.

    `cost` is the nanoseconds that one product takes.
    """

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
        """H v. The scores of v may be off by `error`, and what follows from them by `share`."""
        V, zeros = split(v, self.width), [0.0] * self.width
        by_class = V if len(V) > 1 else [zeros, *V]
        result = [zeros] * self.n_classes
        for k, m, kernel, bends in self.groups:
            [gaps] = kernel.scores([list(map(sub, by_class[k], by_class[m]))], error)
            pulls = times(bends, gaps)
            grain = GRAINS_PER_ERROR * share * sum(map(abs, pulls)) / len(pulls)
            [pull] = kernel.gradient([pulls], [grain])
            result[k] = list(map(add, result[k], pull))
            result[m] = list(map(sub, result[m], pull))
        return list(chain(*result[-len(V) :]))

    def diagonal(self) -> Matrix:
        """Roughly, for each class."""
        result = [[0.0] * self.width] * self.n_classes
        for k, m, kernel, bends in self.groups:
            [squares] = kernel.squares([bends])
            result[k] = list(map(add, result[k], squares))
            result[m] = list(map(add, result[m], squares))
        return result if self.n_classes > 2 else result[1:]

    def row_bends(self) -> dict[int, float]:
        """Each row's curvature for one class, on average."""
        totals: dict[int, float] = defaultdict(float)
        for i, bend in chain.from_iterable(bends.items() for bends in self.drawn.values()):
            totals[i] += 2 * bend / self.n_classes
        return totals

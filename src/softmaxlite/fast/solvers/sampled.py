"""The sampled Hessian as something to multiply by, without writing it out.

A pair of classes k and m needs x . (v_k - v_m) for each of its rows. If it has many rows, they get
a kernel of their own, and that is one product. But a product also costs something for each column,
and 77 classes have 2,926 pairs. So the pairs with few rows share one kernel for each class.
"""

from __future__ import annotations

from collections import defaultdict
from itertools import chain, count, islice
from operator import add, sub

from ...linalg import Matrix, Vector, split, times
from ..deadline import watch
from ..kernels.kernel import Kernel
from ..objective import FastObjective
from .pairs import Pairs

QUANTA_PER_ERROR = 3  # the quantisation step can be larger, as the roundings of many rows cancel


def deserves_kernel(kernel: Kernel, n_rows: int) -> bool:
    """Would a second product with a pair's rows cost more than a kernel of its own?"""
    return kernel.cost(n_rows) > 2 * kernel.cost(0)


class Sampled:
    """`cost` is the nanoseconds that one product takes."""

    def __init__(self, objective: FastObjective, drawn: Pairs) -> None:
        kernel, clock = objective.kernel, objective.clock
        self.n_classes = len(objective.members)
        self.width = kernel.width
        self.drawn = drawn

        self.by_pair: list[tuple[int, int, Kernel, Vector]] = []
        rare: list[tuple[int, int, int, float]] = []
        for (k, m), curvatures in watch(clock, drawn.items()):
            if self.n_classes == 2 or deserves_kernel(kernel, len(curvatures)):
                self.by_pair.append((k, m, kernel.take(list(curvatures)), [*curvatures.values()]))
            else:
                rare += [(k, m, i, curvature) for i, curvature in curvatures.items()]

        totals: dict[int, dict[int, float]] = defaultdict(lambda: defaultdict(float))
        for k, m, i, curvature in rare:
            totals[k][i] += curvature
            totals[m][i] += curvature
        self.by_class = [
            (k, kernel.take(list(rows)), [*rows.values()])
            for k, rows in watch(clock, totals.items())
        ]
        # Where each rare pair's two scores are, when the classes' scores are laid end to end.
        numbers = count()
        places = {k: dict(zip(rows, numbers)) for k, rows in totals.items()}
        self.rare = [(places[k][i], places[m][i], curvature) for k, m, i, curvature in rare]

        sizes = [x.n for _, _, x, _ in self.by_pair] + [x.n for _, x, _ in self.by_class]
        self.cost = sum(map(kernel.cost, sizes)) + kernel.cost(0)

    def times(self, v: Vector, error: float, relative_error: float) -> Vector:
        """H v. The scores of v may be off by `error`, and what follows by `relative_error`."""

        def sum_of_rows(kernel: Kernel, amounts: Vector) -> Vector:
            quantum = QUANTA_PER_ERROR * relative_error * sum(map(abs, amounts)) / len(amounts)
            return kernel.gradient([amounts], [quantum])[0]

        V, zeros = split(v, self.width), [0.0] * self.width
        each = V if len(V) > 1 else [zeros, *V]
        result = [zeros] * self.n_classes

        scores = [z for k, kernel, _ in self.by_class for z in kernel.scores([each[k]], error)[0]]
        amounts = [0.0] * len(scores)
        for first, second, curvature in self.rare:
            amount = curvature * (scores[first] - scores[second])
            amounts[first] += amount
            amounts[second] -= amount
        unused = iter(amounts)
        for k, kernel, _ in self.by_class:
            result[k] = sum_of_rows(kernel, list(islice(unused, kernel.n)))

        for k, m, kernel, curvatures in self.by_pair:
            [differences] = kernel.scores([list(map(sub, each[k], each[m]))], error)
            part = sum_of_rows(kernel, times(curvatures, differences))
            result[k] = list(map(add, result[k], part))
            result[m] = list(map(sub, result[m], part))
        return list(chain(*result[-len(V) :]))

    def diagonal(self) -> Matrix:
        """Roughly, for each class."""
        result = [[0.0] * self.width] * self.n_classes
        for k, kernel, curvatures in self.by_class:
            result[k] = kernel.squares(curvatures)
        for k, m, kernel, curvatures in self.by_pair:
            squares = kernel.squares(curvatures)
            result[k] = list(map(add, result[k], squares))
            result[m] = list(map(add, result[m], squares))
        return result if self.n_classes > 2 else result[1:]

    def row_curvatures(self) -> dict[int, float]:
        """Each row's curvature for one class, on average."""
        totals: dict[int, float] = defaultdict(float)
        for curvatures in self.drawn.values():
            for i, curvature in curvatures.items():
                totals[i] += 2 * curvature / self.n_classes
        return totals

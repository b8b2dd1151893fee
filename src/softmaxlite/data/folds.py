"""Ways to divide samples into folds, each of which trains on some rows and is tested on others."""

from __future__ import annotations

from collections import Counter
from math import ceil
from random import Random
from typing import Callable, Hashable, List, NamedTuple, Sequence

from ..errors import InputError
from ..linalg import Vector, add_scaled
from .inputs import Samples

N_FOLDS = 5
MOST_PARTS = 200_000  # that counts are divided into; past this, each part is several rows


class Fold(NamedTuple):
    """For each sample: the weight that it trains with, and the weight that is held out."""

    training: Vector
    held: Vector


Folding = Callable[[Samples], List[Fold]]


def stratified_folds(samples: Samples, count: int | None, seed: int | None) -> list[Fold]:
    """The rows of each class are shuffled, and then dealt to the folds in turn.

    The only row of a class is never held out, so every fold trains on every class.
    """
    parts = _foldable_parts(samples)
    count = _checked_count(count, len(parts), "rows that are not alone in their class")
    Random(seed).shuffle(parts)
    parts.sort(key=lambda part: samples.y[part[0]])
    return [_holding_out(samples, parts[fold::count]) for fold in range(count)]


def _checked_count(count: int | None, most: int, units: str) -> int:
    """None asks for the usual number, or for as many as there can be."""
    if count is None:
        count = max(2, min(N_FOLDS, most))
    if not (isinstance(count, int) and 2 <= count <= most):
        raise InputError(
            f"cannot make {count!r} folds: use from 2 up to the number of {units}, which is {most}"
        )
    return count


def _foldable_parts(samples: Samples) -> list[tuple[int, float]]:
    """The sample and the weight of each part that can be held out.

    Whole weights are counts of rows, and those rows may go to different folds.
    """
    weights = samples.sample_weight
    parts = list(enumerate(weights))
    if max(weights) > 1 and not any(weight % 1 for weight in weights):
        size = float(ceil(sum(weights) / MOST_PARTS))
        parts = [
            (i, min(size, weight - size * j))
            for i, weight in parts
            for j in range(ceil(weight / size))
        ]
    sizes = Counter(samples.y[i] for i, _ in parts)
    return [(i, weight) for i, weight in parts if sizes[samples.y[i]] > 1]


def _holding_out(samples: Samples, parts: list[tuple[int, float]]) -> Fold:
    held = [0.0] * samples.n
    for i, weight in parts:
        held[i] += weight
    return Fold(add_scaled(samples.sample_weight, -1, held), held)


def grouped_folds(
    samples: Samples, groups: Sequence[Hashable], count: int | None, seed: int | None
) -> list[Fold]:
    """Each group is held out whole. `groups` has one for each row that the caller gave."""
    members: dict[Hashable, list[tuple[int, float]]] = {}
    for i, position in enumerate(samples.positions):
        members.setdefault(groups[position], []).append((i, samples.sample_weight[i]))
    count = _checked_count(count, len(members), "groups")
    order = list(members.values())
    Random(seed).shuffle(order)
    order.sort(key=lambda group: -sum(weight for _, weight in group))

    # From the largest down, a group joins the fold that has the least of its classes so far.
    totals = samples.class_totals()
    parts: list[list[tuple[int, float]]] = [[] for _ in range(count)]
    fractions = [[0.0] * len(totals) for _ in parts]
    for group in order:
        own = [(samples.y[i], weight / totals[samples.y[i]]) for i, weight in group]
        overlaps = [sum(x * of_fold[k] for k, x in own) for of_fold in fractions]
        _, _, fold = min(zip(overlaps, map(len, parts), range(count)))
        parts[fold] += group
        for k, x in own:
            fractions[fold][k] += x
    return [_holding_out(samples, held) for held in parts]


def given_folds(samples: Samples, splits: Sequence[tuple[list[int], list[int]]]) -> list[Fold]:
    """From pairs of the caller's row numbers. A row that is listed twice counts twice."""

    def weights_of(numbers: list[int]) -> Vector:
        times = Counter(numbers)
        return [times[at] * weight for at, weight in zip(samples.positions, samples.sample_weight)]

    folds = [Fold(weights_of(train), weights_of(test)) for train, test in splits]
    for number, fold in enumerate(folds, 1):
        if not (any(fold.training) and any(fold.held)):
            side = "test" if any(fold.training) else "training"
            raise InputError(f"fold {number} is empty: it has no {side} row with a weight")
    return folds

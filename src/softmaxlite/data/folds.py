"""Ways to divide samples into folds, each of which trains on some rows and is tested on others."""

from __future__ import annotations

from collections import Counter
from functools import partial
from itertools import accumulate, chain
from math import ceil
from operator import index
from random import Random
from typing import Any, Callable, Hashable, Iterable, List, NamedTuple, Sequence, Tuple

from ..errors import InputError
from ..linalg import Vector, add_scaled
from .arrays import as_list, plain_scalar
from .copies import find_copies
from .rows import Rows
from .samples import Samples, class_totals

N_FOLDS = 5
MOST_PARTS = 200_000  # that counts are divided into; past this, each part is several rows


class Fold(NamedTuple):
    """For each sample: the weight that it trains with, and the weight that is held out."""

    training: Vector
    held: Vector


Folding = Callable[[Samples], List[Fold]]
Group = List[Tuple[int, float]]  # rows that stay together, each with some or all of its weight
Split = Tuple[List[int], List[int]]  # the numbers of the rows to train on, and of those to test


def read_folding(cv: Any, X: Any, y: Any, groups: Any, seed: int | None) -> Folding:
    """`cv` is a count, (train, test) pairs, or an object whose `split` gives such pairs."""
    n = len(as_list(y, "y"))
    ids = None if groups is None else read_groups(groups, n, "groups")
    if hasattr(cv, "split") and not isinstance(cv, str):
        cv = cv.split(X, y, ids)
    cv = plain_scalar(cv)
    if isinstance(cv, Iterable) and not isinstance(cv, str):
        splits = [_checked_split(pair, number, n, ids) for number, pair in enumerate(cv, 1)]
        if not splits:
            raise InputError("cv is empty: give at least one (train, test) pair of row numbers")
        return partial(given_folds, splits=splits)
    if ids is None:
        return partial(stratified_folds, count=cv, seed=seed)
    return partial(grouped_folds, groups=ids, count=cv, seed=seed)


def read_groups(given: object, n: int, name: str) -> list[Any]:
    """An id for each row. A missing one is an error, as nothing says which rows it belongs with."""
    ids = as_list(given, name, n)
    for i, x in enumerate(ids):
        try:
            if x not in {None, ""} and x == x:  # NaN differs from itself
                continue
        except TypeError:  # it cannot be hashed, or is pandas' NA
            pass
        raise InputError(f"{name}[{i}] is {x!r:.40}: every row needs one, such as a number")
    return ids


def stratified_folds(samples: Samples, count: int | None, seed: int | None) -> list[Fold]:
    """The cases of each class are shuffled, and then dealt to the folds in turn.

    The only case of a class is never held out, so every fold trains on every class.
    """
    cases = _shuffled_cases(samples.X, samples.y, samples.sample_weight, seed)
    count = _checked_count(count, len(cases), "different rows that are not alone in their class")
    return [_holding_out(samples.sample_weight, cases[fold::count]) for fold in range(count)]


def _checked_count(count: int | None, most: int, units: str) -> int:
    """None asks for the usual number, or for as many as there can be."""
    if count is None:
        count = max(2, min(N_FOLDS, most))
    if not (isinstance(count, int) and 2 <= count <= most):
        raise InputError(
            f"cannot make {count!r} folds: use from 2 up to the number of {units}, which is {most}"
        )
    return count


def _shuffled_cases(rows: Rows, y: list[int], weights: Vector, seed: int | None) -> list[Group]:
    """The cases that can be held out: by class, and within a class in a random order.

    A row and its copies are one case. In a table of counts, one row is many.
    """
    originals = find_copies(rows, y, weights)
    if originals is not None:
        cases = _gathered(originals, weights)
    elif any(weight % 1 for weight in weights):
        cases = _gathered(range(len(y)), weights)
    else:
        size = float(ceil(sum(weights) / MOST_PARTS)) if max(weights) > 1 else 1.0
        cases = [
            [(i, min(size, weight - size * j))]
            for i, weight in enumerate(weights)
            for j in range(ceil(weight / size))
        ]
    classes = [{y[i] for i, _ in case} for case in cases]
    sizes = Counter(k for own in classes for k in own)
    cases = [case for case, own in zip(cases, classes) if all(sizes[k] > 1 for k in own)]
    Random(seed).shuffle(cases)
    return sorted(cases, key=lambda case: y[case[0][0]])


def _gathered(groups: Iterable[Hashable], weights: Vector) -> list[Group]:
    members: dict[Hashable, Group] = {}
    for i, group in enumerate(groups):
        if weights[i]:
            members.setdefault(group, []).append((i, weights[i]))
    return list(members.values())


def _holding_out(weights: Vector, groups: list[Group]) -> Fold:
    held = [0.0] * len(weights)
    for i, weight in chain.from_iterable(groups):
        held[i] += weight
    return Fold(add_scaled(weights, -1, held), held)


def grouped_folds(
    samples: Samples, groups: Sequence[Hashable], count: int | None, seed: int | None
) -> list[Fold]:
    """Each group is held out whole. `groups` has one for each row that the caller gave."""
    order = _largest_first([groups[at] for at in samples.positions], samples.sample_weight, seed)
    count = _checked_count(count, len(order), "groups")

    # From the largest down, a group joins the fold that has the least of its classes so far.
    totals = samples.class_totals()
    parts: list[Group] = [[] for _ in range(count)]
    fractions = [[0.0] * len(totals) for _ in parts]
    for group in order:
        own = [(samples.y[i], weight / totals[samples.y[i]]) for i, weight in group]
        overlaps = [sum(x * of_fold[k] for k, x in own) for of_fold in fractions]
        _, _, fold = min(zip(overlaps, map(len, parts), range(count)))
        parts[fold] += group
        for k, x in own:
            fractions[fold][k] += x
    return [_holding_out(samples.sample_weight, [held]) for held in parts]


def _largest_first(groups: Sequence[Hashable], weights: Vector, seed: int | None) -> list[Group]:
    order = _gathered(groups, weights)
    Random(seed).shuffle(order)
    return sorted(order, key=lambda group: -sum(weight for _, weight in group))


def held_out(rows: Rows, y: list[int], weights: Vector, fraction: float, seed: int | None) -> Fold:
    """One fold, which tests on about this fraction of each class."""
    cases = _shuffled_cases(rows, y, weights, seed)
    n_rows = sum(map(len, cases))
    wanted = ceil(round(fraction * n_rows, 9))  # or 0.07 of 100 would be just over 7
    wanted = min(wanted, n_rows - 1)
    # A case is taken whenever over half a row is owed, so those that are taken are evenly spaced.
    chosen, seen, taken = [], 0, 0
    for case in cases:
        if 2 * wanted * (seen + 1) > (2 * taken + 1) * n_rows:
            chosen.append(case)
            taken += len(case)
        seen += len(case)
    return _checked_fold(weights, chosen)


def held_out_groups(
    groups: Sequence[Hashable], y: list[int], weights: Vector, fraction: float, seed: int | None
) -> Fold:
    """Take each group that brings the classes nearer to this fraction; or else the smallest."""
    order, totals = _largest_first(groups, weights, seed), class_totals(y, weights, max(y) + 1)
    lacking = [fraction * total for total in totals]
    chosen = []
    for group in order:
        own = class_totals([y[i] for i, _ in group], [x for _, x in group], len(totals))
        # What a class lacks, squared, falls by lack**2 - (lack - x)**2.
        gains = (x * (2 * lack - x) / total for x, lack, total in zip(own, lacking, totals) if x)
        if sum(gains) > 0:
            chosen.append(group)
            lacking = add_scaled(lacking, -1, own)
    return _checked_fold(weights, chosen or order[-1:])


def _checked_fold(weights: Vector, held: list[Group]) -> Fold:
    fold = _holding_out(weights, held)
    if not (any(fold.held) and any(fold.training)):
        raise InputError("there are too few different rows or groups to train and test on")
    return fold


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


def _checked_split(pair: object, number: int, n: int, groups: list[Hashable] | None) -> Split:
    sides = as_list(pair, f"fold {number}, a (train, test) pair,", 2)
    train, test = (_row_numbers(side, number, n) for side in sides)
    if shared := set(train).intersection(test):
        raise InputError(f"fold {number} overlaps: it trains and tests on row {min(shared)}")
    if groups:
        tested = {groups[i] for i in test}
        for i in train:
            if groups[i] in tested:
                raise InputError(
                    f"fold {number} overlaps: it trains and tests on the group {groups[i]!r}. To"
                    " keep each group in one fold, give cv a number"
                )
    return train, test


def _row_numbers(given: object, number: int, n: int) -> list[int]:
    rows = as_list(given, f"each side of fold {number}")
    for i in rows:
        if isinstance(i, bool) or not (hasattr(i, "__index__") and 0 <= i < n):
            raise InputError(f"fold {number} has {i!r:.40}: use row numbers, from 0 to {n - 1}")
    return list(map(index, rows))


def forward_splits(times: list[Any], weights: Sequence[float], count: int) -> list[Split]:
    """Cut the rows into periods of about one weight. Each but the first is a test."""
    weight_at: dict[Any, float] = {}
    for time, weight in zip(times, weights):
        if weight:
            weight_at[time] = weight_at.get(time, 0.0) + weight
    try:
        distinct = sorted(weight_at)
    except TypeError as error:
        raise InputError(f"the times cannot be put in order: {error}") from None
    if not (isinstance(count, int) and 0 < count < len(distinct)):
        raise InputError(
            f"cannot make {count!r} folds: each needs a time of its own after the first, and there"
            f" are {len(distinct)} different times"
        )

    # Each period ends where it comes nearest to its part, and leaves a time for each later one.
    sums, ends = list(accumulate(map(weight_at.__getitem__, distinct))), [-1]
    for later in range(count, 0, -1):
        done = sums[ends[-1]] if len(ends) > 1 else 0.0
        aim = done + (sums[-1] - done) / (later + 1)
        ends.append(min((abs(sums[j] - aim), j) for j in range(ends[-1] + 1, len(sums) - later))[1])
    lasts = [*(distinct[j] for j in ends[1:]), distinct[-1]]
    return [
        (
            [i for i, time in enumerate(times) if time <= start],
            [i for i, time in enumerate(times) if start < time <= end],
        )
        for start, end in zip(lasts, lasts[1:])
    ]

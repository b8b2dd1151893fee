"""The folds that a caller asks for: by count, by groups, forward in time, or given in pairs."""

from __future__ import annotations

import re
from functools import partial
from itertools import accumulate
from operator import index
from typing import Any, Hashable, Iterable, List, Sequence, Tuple

from .data.arrays import as_list, plain_scalar
from .data.folds import Folding, given_folds, grouped_folds, stratified_folds
from .data.inputs import read_groups
from .data.table import Table
from .errors import InputError
from .features.infer import infer_types
from .features.options import Features

Split = Tuple[List[int], List[int]]  # the numbers of the rows to train on, and of those to test


def read_folding(cv: Any, X: Any, y: Any, groups: Any, seed: int | None) -> Folding:
    """`cv` is a count, (train, test) pairs, or an object whose `split` gives such pairs."""
    n = len(as_list(y, "y"))
    ids = None if groups is None else read_groups(groups, n, "groups")
    if hasattr(cv, "split") and not isinstance(cv, str):
        cv = cv.split(X, y, groups)
    cv = plain_scalar(cv)
    if isinstance(cv, Iterable) and not isinstance(cv, str):
        splits = [_checked(pair, number, n, ids) for number, pair in enumerate(cv, 1)]
        if not splits:
            raise InputError("cv is empty: give at least one (train, test) pair of row numbers")
        return partial(given_folds, splits=splits)
    if ids is None:
        return partial(stratified_folds, count=cv, seed=seed)
    return partial(grouped_folds, groups=ids, count=cv, seed=seed)


def _checked(pair: object, number: int, n: int, groups: list[Hashable] | None) -> Split:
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


def forward_folds(times: Any, n_folds: int = 5) -> list[Split]:
    """Pairs of row numbers, (train, test), in which each test lies strictly after its training.

    The rows are cut into `n_folds + 1` periods of about one size. Each but the first is a test.

    >>> forward_folds([2024, 2022, 2023, 2022], n_folds=2)
    [([1, 3], [2]), ([1, 2, 3], [0])]
    """
    cells = as_list(times, "times")
    return forward_splits(cells, [1.0] * len(cells), plain_scalar(n_folds), Features())


def forward_splits(
    cells: list[Any], weights: Sequence[float], count: int, notation: Features
) -> list[Split]:
    """The same for rows with weights, whose times may be written in this notation."""
    times = _orderable(cells, notation)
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


def _orderable(cells: list[Any], notation: Features) -> list[Any]:
    """Text is read as a column of a table is, since "9" must come before "10"."""
    read_groups(cells, len(cells), "times")
    texts = [cell.strip() for cell in cells if isinstance(cell, str)]
    if not texts:
        return cells
    table = infer_types(Table({"times": cells}, range(len(cells))), notation)
    if table.schema[0].kind in ("number", "date"):
        return read_groups(list(table.column("times")), len(cells), "times")
    # Periods such as 2024-03 and 2024Q1 are in order as text, if they are all written alike.
    shapes = {re.sub(r"\d", "0", text) for text in texts}
    if len(texts) == len(cells) and len(shapes) == 1 and re.fullmatch(r"0000\D+0+", min(shapes)):
        return texts
    raise InputError("the times must be all numbers, all dates, or all periods such as 2024-03")

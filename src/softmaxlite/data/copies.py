"""Equal rows are either copies of one case, or different cases that happen to be alike.

A copy tells us nothing new, and a model that trained on it is not tested by its twin.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from math import prod
from typing import Any, Hashable, Iterable, Sequence

from ..linalg import Vector, dot
from .rows import Rows
from .samples import Samples, class_totals

BEYOND_CHANCE = 4  # times the pairs that chance explains; columns that are related give a few more
ROWS_TO_MEASURE = 2000  # for the chance that two rows are equal


def find_copies(rows: Rows, y: Sequence[int], weights: Vector) -> Sequence[int] | None:
    """For each row, the number of the first that equals it. None if repeats are different cases.

    A whole weight repeats its row. Repeats are copies if they are far more than independent
    columns would give, and seldom differ in their labels. A text is never repeated by chance.
    """
    first: dict[Hashable, int] = {}
    try:
        contents, counts = rows.contents(), _counts(weights)
        originals = list(map(first.setdefault, contents, range(len(contents))))
    except (TypeError, ValueError):  # a cell is a list or an array, which the fit will refuse
        return range(len(y))
    if rows.text_columns() or len(first) == sum(counts):
        return originals
    agreeing = _count_pairs(zip(originals, y), counts)
    differing = _count_pairs(originals, counts) - agreeing
    stride = len(contents) // ROWS_TO_MEASURE + 1
    expected = _chance_of_equal_rows(contents[::stride], counts[::stride])
    return originals if agreeing > BEYOND_CHANCE * (expected + differing) else None


def _counts(weights: Vector) -> Vector:
    """How many rows each stands for. Weights that are not all whole are not counts of rows."""
    return [1.0] * len(weights) if any(weight % 1 for weight in set(weights)) else weights


def _count_pairs(keys: Iterable[Hashable], counts: Vector) -> float:
    """Of rows that have the same key, as a fraction of all pairs."""
    sizes: dict[Hashable, float] = defaultdict(float)
    for key, count in zip(keys, counts):
        sizes[key] += count
    total = sum(counts)
    return sum([size / total * (size - 1) / total for size in sizes.values()])


def _chance_of_equal_rows(contents: list[Any], counts: Vector) -> float:
    """If the columns were independent."""
    total = sum(counts)
    columns: dict[Hashable, dict[Hashable, float]] = defaultdict(lambda: defaultdict(float))
    for content, count in zip(contents, counts):
        for column, value in content if isinstance(content, frozenset) else enumerate(content):
            columns[column][value] += count / total
    shares = (list(column.values()) for column in columns.values())
    return prod(dot(p, p) + (1 - sum(p)) ** 2 for p in shares)  # a sparse row may lack the column


def count_independent(samples: Samples) -> float:
    """How many independent rows of equal weight would tell as much as these do.

    Copies count once. Weighing one class above another wastes rows too (Kish's formula).
    """
    n_classes = len(samples.classes)
    originals = find_copies(samples.X, samples.y, samples.sample_weight)
    if originals is None:
        sizes = class_totals(samples.y, _counts(samples.sample_weight), n_classes)
    else:
        different = Counter(k for _, k in set(zip(originals, samples.y)))
        sizes = [different[k] for k in range(n_classes)]
    totals = class_totals(samples.y, samples.weights, n_classes)
    whole = sum(totals)
    return 1 / sum((total / whole) ** 2 / size for total, size in zip(totals, sizes))

"""A column's centre and unit: what makes the fit the same in metres or in miles.

The standard deviation is not used, because one outlier inflates it and erases the column, and
because it magnifies rare words and border pixels. This unit is about one standard deviation for
a measurement, exactly 1 for an indicator, and the typical ink for a pixel.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from itertools import accumulate, compress
from math import frexp, ldexp, sqrt
from typing import Sequence

from .linalg import Vector, dot


def tally(values: Sequence[float], weights: Vector | None, zeros: float) -> tuple[Vector, Vector]:
    """The distinct values in order, and the total weight of each.

    Missing values are left out. `zeros` is the weight of the cells that are not listed.
    """
    counts: dict[float, float] = {}
    if weights:
        for value, weight in zip(values, weights):
            counts[value] = counts.get(value, 0) + weight
    elif isinstance(values, bytearray):  # counting is the slow part, and pixels are mostly 0
        counts.update(Counter(values.translate(None, b"\0")))
        zeros = values.count(0)
    else:
        counts.update(Counter(values))
    if zeros > 0:
        counts[0] = counts.get(0, 0) + zeros
    levels = sorted([x for x in counts if x == x])
    return levels, list(map(counts.__getitem__, levels))


def lower_median(values: Vector, weights: Vector) -> float:
    """The smallest value whose cumulative weight reaches half, give or take rounding.

    >>> lower_median([1, 2, 3, 4], [1, 1, 1, 1]), lower_median([9, 1], [2, 1])
    (2, 9)
    """
    order = sorted(range(len(values)), key=values.__getitem__)
    totals = list(accumulate(map(weights.__getitem__, order)))
    return values[order[bisect_left(totals, totals[-1] * (0.5 - 1e-13))]] if values else 0.0


def column_unit(values: Vector, weights: Vector, centre: float) -> float:
    """The typical distance from the centre, among the values that are off it; 0 if none is.

    It is their root mean square, once they are capped at ten times their median.

    >>> column_unit([0, 1], [99, 1], 0), column_unit([0.3, 0.1 + 0.2], [1, 1], 0.3)
    (1.0, 0.0)
    """
    noise = centre and ldexp(4, frexp(centre)[1] - 53)  # four units in the last place
    distances = [abs(x - centre) for x in values]
    weights = list(compress(weights, [x > noise for x in distances]))
    distances = [x for x in distances if x > noise]
    median = lower_median(distances, weights)
    ratios = [x / median for x in distances]  # divided first, or 1e200 would overflow
    squares = [x * x if x < 10 else 100.0 for x in ratios]
    return median and median * sqrt(dot(weights, squares) / sum(weights))

"""A column's centre and unit: what makes the fit the same in metres or in miles.

The standard deviation is not used, because one outlier inflates it and erases the column, and
because it magnifies rare words and border pixels. This unit is about one standard deviation for
a measurement, exactly 1 for an indicator, and the typical ink for a pixel.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from itertools import accumulate
from math import frexp, ldexp, sqrt
from typing import Dict, Sequence

from .linalg import Vector, dot

Tally = Dict[float, float]  # the total weight of each distinct value


def tally(values: Sequence[float], weights: Vector | None, zeros: float = 0) -> Tally:
    """Missing values are left out. `zeros` is the weight of the cells that are not listed."""
    counts: Tally = {}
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
    return counts if sum(counts) == sum(counts) else {x: w for x, w in counts.items() if x == x}


def lower_median(counts: Tally) -> float:
    """The smallest value whose cumulative weight reaches half, give or take rounding.

    >>> lower_median({1: 1, 2: 1, 3: 1, 4: 1}), lower_median({1: 1, 9: 2})
    (2, 9)
    """
    values = sorted(counts)
    totals = list(accumulate(map(counts.__getitem__, values)))
    return values[bisect_left(totals, totals[-1] * (0.5 - 1e-13))] if values else 0.0


def column_unit(counts: Tally, centre: float) -> float:
    """The typical distance from the centre, among the values that are off it; 0 if none is.

    It is their root mean square, once they are capped at ten times their median.

    >>> column_unit({0: 99, 1: 1}, 0), column_unit({0.3: 1, 0.1 + 0.2: 1}, 0.3)
    (1.0, 0.0)
    """
    noise = centre and ldexp(4, frexp(centre)[1] - 53)  # four units in the last place
    distances: Tally = {}
    for value, weight in counts.items():
        distance = abs(value - centre)
        if distance > noise:
            distances[distance] = distances.get(distance, 0) + weight
    if not distances:
        return 0.0
    median = lower_median(distances)
    ratios = [x / median for x in distances]  # divided first, or 1e200 would overflow
    squares = [x * x if x < 10 else 100.0 for x in ratios]
    return median * sqrt(dot(distances.values(), squares) / sum(distances.values()))

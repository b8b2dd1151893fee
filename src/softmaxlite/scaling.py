"""A column's centre and scale: what makes the fit the same in metres or in miles.

The solver sees (x - centre) / scale, and its weights are divided by the scale on the way back.

The standard deviation is not used, because one outlier inflates it and erases the column, and
because it magnifies rare words and border pixels. This scale is about one standard deviation for
a measurement, exactly 1 for an indicator, and the typical ink for a pixel.
"""

from __future__ import annotations

from bisect import bisect_left
from itertools import accumulate, compress
from math import frexp, ldexp, sqrt
from sys import float_info
from typing import Iterable, NamedTuple

from .linalg import Vector, dot

HALF = 0.5 - 1e-13  # just under a half, so that rounding in a sum of weights breaks no tie
NOISE = 4  # units in the last place; 0.1 + 0.2 is this close to 0.3, and is no real variation
OUTLIER_CAP = 10.0  # median distances; a value that is further off counts as only this far


class Scaling(NamedTuple):
    """`scale` is 0 for a constant column, which the solver never sees.

    `spread` is how far a typical row is from the centre. It plays no part in the fit: reports
    use it to say what a weight is worth.
    """

    centre: float
    scale: float
    spread: float


def measure(values: Vector, weights: Vector, *, centred: bool) -> Scaling:
    """The scale is the root mean square distance from the centre, of the values that are off it.

    >>> measure([0, 1], [3, 1], centred=True)
    Scaling(centre=0, scale=1.0, spread=0.5)
    >>> measure([0.3, 0.1 + 0.2], [1, 1], centred=True).scale
    0.0
    """
    centre = lower_median(values, weights) if centred else 0.0
    noise = noise_around(centre)
    all_distances = [abs(x - centre) for x in values]
    is_off = [distance > noise for distance in all_distances]
    distances = list(compress(all_distances, is_off))
    off_weights = list(compress(weights, is_off))
    if not distances:
        return Scaling(centre, scale=0.0, spread=0.0)

    median = lower_median(distances, off_weights)
    ratios = [distance / median for distance in distances]  # or the square of 1e200 would overflow
    squares = [ratio * ratio if ratio < OUTLIER_CAP else OUTLIER_CAP**2 for ratio in ratios]
    scale = median * sqrt(dot(off_weights, squares) / sum(off_weights))
    return Scaling(centre, scale, spread=scale * sqrt(sum(off_weights) / sum(weights)))


def noise_around(centre: float) -> float:
    """The distance within which a value is on the centre, but for the rounding of floats."""
    _, exponent = frexp(centre)
    return ldexp(NOISE, exponent - float_info.mant_dig) if centre else 0.0


def lower_median(values: Vector, weights: Vector) -> float:
    """The smallest value whose cumulative weight reaches half; 0 if there are no values.

    >>> lower_median([1, 2, 3, 4], [1, 1, 1, 1]), lower_median([9, 1], [2, 1])
    (2, 9)
    """
    if not values:
        return 0.0
    order = sorted(range(len(values)), key=values.__getitem__)
    totals = list(accumulate(map(weights.__getitem__, order)))
    return values[order[bisect_left(totals, HALF * totals[-1])]]


def scaled(values: Iterable[float], scaling: Scaling) -> Vector:
    """A column as the solver sees it.

    >>> scaled([160, 170, 190], Scaling(centre=170, scale=10, spread=8))
    [-1.0, 0.0, 2.0]
    """
    centre, scale, _ = scaling
    return [(x - centre) / scale for x in values]


def unscaled(solved: Vector, scalings: list[Scaling]) -> Vector:
    """One class's weights for x - centre, from the solver's. A constant column's is 0.

    >>> constant, height = Scaling(5, scale=0, spread=0), Scaling(170, scale=10, spread=8)
    >>> unscaled([3.0], [constant, height])
    [0.0, 0.3]
    """
    weights = iter(solved)
    return [next(weights) / scaling.scale if scaling.scale else 0.0 for scaling in scalings]

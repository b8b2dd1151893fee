"""Each column's scale, as scaling.py defines it, without a Python loop over the cells."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import Counter
from math import dist, isnan, sqrt
from sys import float_info
from typing import NamedTuple, Sequence

from ..features.columns import Column, filled
from ..features.examples import Examples
from ..linalg import Vector
from ..options import Options
from ..problem import choose_scale
from ..scaling import OUTLIER_CAP, Scale, measure, noise_around

MANY_LEVELS = 100  # distinct values; with fewer, counting them is quicker than sorting
FEW_LEVELS = 10  # a tally with so few is remembered: thousands of words have the same one
GLANCE = 300  # cells that are looked at, to tell


class Measured(NamedTuple):
    """A column with no gaps, and its least and greatest values. All is in the caller's units.

    `robust` is its `scale`, but for descent, which takes columns as they are.
    """

    column: Column
    scale: Scale
    robust: Scale
    low: float
    high: float


class Ruler:
    """It measures the columns of these examples, whose values are multiples of `step`."""

    def __init__(self, examples: Examples, options: Options, step: float = 1.0) -> None:
        self.n = examples.n
        self.options = options
        self.step = step
        self.repeats = examples.repeats
        self.total = sum(self.repeats)
        self.is_even = min(self.repeats) == max(self.repeats)
        self.known: dict[object, tuple[Scale, Scale]] = {}

    def measure(self, column: Column) -> Measured:
        values, options = column.values, self.options
        has_gaps = options.fills_gaps and not isinstance(values, bytearray) and _has_gaps(values)
        is_plain = self.is_even and options.solver != "gd" and not isinstance(values, bytearray)
        if is_plain and len(set(values[:GLANCE])) > MANY_LEVELS:
            levels = [x for x in values if x == x] if has_gaps else list(values)
            levels += [0.0] * (self.n - len(values))
            levels.sort()
            scale = robust = measure_sorted(levels, centred=options.fit_intercept)
        else:
            levels, counts = self._tally(column)
            scale, robust = self._measure_tally(levels, counts)
        if has_gaps:
            column = filled(column, scale.centre)
        ends = [*levels[:1], *levels[-1:], scale.centre] if has_gaps else levels[:1] + levels[-1:]
        return Measured(column, scale, robust, min(ends), max(ends))

    def _measure_tally(self, levels: Vector, counts: Vector) -> tuple[Scale, Scale]:
        key = (*levels, *counts)
        if key in self.known:
            return self.known[key]
        scale = robust = choose_scale(levels, counts, self.options)
        if self.options.solver == "gd":
            robust = measure(levels, counts, centred=self.options.fit_intercept)
        if len(levels) < FEW_LEVELS:
            self.known[key] = scale, robust
        return scale, robust

    def _tally(self, column: Column) -> tuple[Vector, Vector]:
        """The distinct values in order, and the total weight of each. Gaps are left out."""
        rows, values = column
        counts: dict[float, float] = {}
        zeros: float = self.n - len(rows)
        if not self.is_even:
            weights = [self.repeats[i] for i in rows] if zeros else self.repeats
            zeros = max(self.total - sum(weights), float_info.min) if zeros else 0
            for value, weight in zip(values, weights):
                counts[value] = counts.get(value, 0) + weight
        elif isinstance(values, bytearray):  # counting is the slow part, and pixels are mostly 0
            counts.update(Counter(values.translate(None, b"\0")))
            zeros = values.count(0)
        else:
            counts.update(Counter(values))
        if zeros:
            counts[0] = counts.get(0, 0) + zeros
        levels = sorted([x for x in counts if x == x])
        return [x * self.step for x in levels], [counts[x] for x in levels]


def _has_gaps(values: Sequence[float]) -> bool:
    return isnan(sum(values)) and any(map(isnan, values))


def measure_sorted(values: Vector, *, centred: bool) -> Scale:
    """`scaling.measure`, for values that are in order and weigh alike.

    >>> measure_sorted([0, 0, 0, 1], centred=True)
    Scale(centre=0, unit=1.0, spread=0.5)
    """
    centre = values[(len(values) - 1) // 2] if centred else 0.0
    noise = noise_around(centre)
    below = values[: bisect_left(values, centre - noise)][::-1]
    above = values[bisect_right(values, centre + noise) :]
    n_off = len(below) + len(above)
    if not n_off:
        return Scale(centre, unit=0.0, spread=0.0)

    # The nearer half of them is the nearest few below and the nearest few above. Find how many.
    half = (n_off + 1) // 2
    least, most = max(0, half - len(above)), min(half, len(below))
    while least < most:
        taken = (least + most) // 2
        if centre - below[taken] < above[half - taken - 1] - centre:
            least = taken + 1
        else:
            most = taken
    edges = below[:least][-1:] + above[: half - least][-1:]
    median = max(abs(x - centre) for x in edges)

    cap = OUTLIER_CAP * median
    near = values[bisect_left(values, centre - cap) : bisect_right(values, centre + cap)]
    squares = (dist(near, [centre] * len(near)) / median) ** 2
    squares += (len(values) - len(near)) * OUTLIER_CAP**2
    unit = median * sqrt(squares / n_off)
    return Scale(centre, unit, spread=unit * sqrt(n_off / len(values)))

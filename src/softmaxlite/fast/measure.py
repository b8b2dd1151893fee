"""Each column's scaling, as scaling.py defines it, without a Python loop over the cells."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from math import dist, sqrt
from typing import NamedTuple

from ..data.rows import ValueCounter, filled, observed
from ..data.samples import Samples
from ..data.terms import TermColumn
from ..linalg import Vector
from ..options import Options
from ..problem import choose_scaling
from ..scaling import OUTLIER_CAP, Scaling, measure, noise_around

VARIED = 0.3  # distinct values for each cell; with fewer, counting them is quicker than sorting
FEW_LEVELS = 10  # a tally with so few is remembered: thousands of words have the same one
GLANCE = 300  # cells that are looked at, to tell


class Measured(NamedTuple):
    """A column with nothing missing, and its least and greatest values, in the caller's units.

    `robust` is its `scaling`, but for descent, which takes columns as they are.
    A column of bytes holds codes, and a value is its code times `step`.
    """

    column: TermColumn
    scaling: Scaling
    robust: Scaling
    low: float
    high: float
    step: float = 1.0

    def decoded(self) -> Measured:
        """The same column, with its values in place of any codes."""
        rows, values = self.column
        if not isinstance(values, bytearray):
            return self
        return self._replace(column=TermColumn(rows, [x * self.step for x in values]), step=1.0)

    def largest_cell(self, *, centred: bool = True) -> float:
        """In size, as the solver sees it."""
        centre = self.scaling.centre if centred else 0.0
        return max(self.high - centre, centre - self.low) / self.scaling.scale


class Ruler:
    """It measures the columns of these samples, whose values are multiples of `step`."""

    def __init__(self, samples: Samples, options: Options, step: float = 1.0) -> None:
        self.n = samples.n
        self.options = options
        self.step = step
        self.counter = ValueCounter(samples.sample_weight)
        self.known: dict[object, tuple[Scaling, Scaling]] = {}

    def measure(self, column: TermColumn) -> Measured:
        options, values = self.options, observed(column.values)
        are_bytes = isinstance(values, bytearray)
        may_sort = self.counter.is_even and not options.has_textbook_solver and not are_bytes
        is_filled = 2 * len(column.rows) > self.n  # or sorting its zeros would cost the most
        if may_sort and is_filled and len(set(values[:GLANCE])) > VARIED * min(self.n, GLANCE):
            levels = [*values, *[0.0] * (self.n - len(column.rows))]
            levels.sort()
            scaling = robust = measure_sorted(levels, centred=options.fit_intercept)
        else:
            levels, counts = self._tally(column)
            scaling, robust = self._measure_tally(levels, counts)
        ends = levels[:1] + levels[-1:]
        if len(values) < len(column.values):
            column, ends = filled(column, scaling.centre), [*ends, scaling.centre]
        return Measured(column, scaling, robust, min(ends), max(ends), self.step)

    def _measure_tally(self, levels: Vector, counts: Vector) -> tuple[Scaling, Scaling]:
        key = (*levels, *counts)
        if key in self.known:
            return self.known[key]
        scaling = robust = choose_scaling(levels, counts, self.options)
        if self.options.has_textbook_solver:
            robust = measure(levels, counts, centred=self.options.fit_intercept)
        if len(levels) < FEW_LEVELS:
            self.known[key] = scaling, robust
        return scaling, robust

    def _tally(self, column: TermColumn) -> tuple[Vector, Vector]:
        """The distinct values in order, and the total weight of each."""
        values = column.values
        if self.counter.is_even and isinstance(values, bytearray):
            # Counting is the slow part, and pixels are mostly 0: leave those unlisted.
            inked = values.translate(None, b"\0")
            column = TermColumn(range(len(inked)), inked)
        levels, counts = self.counter.count(column)
        return [x * self.step for x in levels], counts


def measure_sorted(values: Vector, *, centred: bool) -> Scaling:
    """`scaling.measure`, for values that are in order and weigh alike.

    >>> measure_sorted([0, 0, 0, 1], centred=True)
    Scaling(centre=0, scale=1.0, spread=0.5)
    """
    centre = values[(len(values) - 1) // 2] if centred else 0.0
    noise = noise_around(centre)
    below = values[: bisect_left(values, centre - noise)][::-1]
    above = values[bisect_right(values, centre + noise) :]
    n_off = len(below) + len(above)
    if not n_off:
        return Scaling(centre, scale=0.0, spread=0.0)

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
    scale = median * sqrt(squares / n_off)
    return Scaling(centre, scale, spread=scale * sqrt(n_off / len(values)))

"""Revises the terms' centres and scales before a batch is learnt, and their weights to match."""

from __future__ import annotations

from collections import defaultdict
from math import sqrt
from typing import NamedTuple, Sequence

from ..data.rows import Vocabulary, observed
from ..fitted import Evidence, Predictor, Window
from ..linalg import SparseVector, Vector
from ..options import Options
from ..scaling import lower_median, measure, noise_around
from .windows import FEW_VALUES, LARGEST, extended, measured

WEAKEST_PRIOR = 1e-3  # 1 / C; with none, the first rows would be believed outright
SAME = 0.25  # of a scale; a centre and scale that differ by less are not worth a loss of evidence
SMALLEST = 1e-290  # scale, so that weights stay finite
WIDEST_RATIO = 1e50  # between scales, so that it can be squared


def prior(scale: float, options: Options) -> float:
    """The curvature that the regularisation alone gives to a scaled term."""
    if not scale:
        return 0.0
    strength = max(1 / options.given_C, WEAKEST_PRIOR)
    return strength if options.standardize else strength * _squared(1 / scale)


def _squared(ratio: float) -> float:
    return min(max(ratio, 1 / WIDEST_RATIO), WIDEST_RATIO) ** 2


def _with_zeros(rows: list[SparseVector], j: int) -> Vector:
    """For a term that has a centre, 0 is a value like any other."""
    return [cells.get(j, 0.0) for cells in rows]


class Past(NamedTuple):
    """The rows before this batch."""

    n_online_rows: int
    total_weight: float
    curvature: float  # roughly the sum of p (1 - p) for one class


class Scaler:
    """It edits a learner's lists for one batch, in an order that is safe to interrupt."""

    def __init__(
        self,
        predictor: Predictor,
        evidence: Evidence,
        windows: list[Window | None],
        past: Past,
        options: Options,
    ) -> None:
        self.predictor = predictor
        self.scales, self.for_weights, _ = evidence
        self.windows = windows
        self.past = past
        self.options = options
        self.limits: dict[int, float] = {}  # for the terms that have outliers in this batch

    def revise(self, rows: list[SparseVector], texts: Sequence[Vocabulary]) -> None:
        """A level or a token has a scale of 1 for good. A number's follows its values."""
        values: dict[int, Vector] = defaultdict(list)
        for cells in rows:
            for j, x in cells.items():
                if x:
                    values[j].append(x)
        for j in self.predictor.row_of_zeros:
            values[j] = _with_zeros(rows, j)

        for j, found in values.items():
            window = self.windows[j]
            if window is None:
                name, level = self.predictor.terms[j]
                if level is not None or any(name in text.frequencies for text in texts):
                    if not self.scales[j]:
                        self._start(j, 1.0)
                        density = len(found) / (self.past.total_weight + len(rows))
                        self.predictor.spreads[j] = self.predictor.spreads[j] or sqrt(density)
                    continue
                window = self._first_window(j, found)
            self.windows[j] = self._follow(j, window, found, rows)

    def centred(self, cells: SparseVector) -> SparseVector:
        """A row as it is learnt. No value counts for more than all its term's values together."""
        scales, limits = self.scales, self.limits
        row = {j: x for j, x in self.predictor.centred_cells(cells).items() if x and scales[j]}
        for j in limits.keys() & row.keys():
            row[j] = min(max(row[j], -limits[j]), limits[j])
        return row

    def _start(self, j: int, scale: float) -> None:
        """A term's first evidence. If `fit` has seen the term, it has a spread, and so has more."""
        earlier = self.past.curvature * _squared(self.predictor.spreads[j] / scale)
        for row in self.for_weights:
            row[j] = prior(scale, self.options) + earlier
        self.scales[j] = scale

    def _first_window(self, j: int, values: Vector) -> Window:
        """A model from `fit` says only how far the term typically was from its centre."""
        centre, spread = self.predictor.centres[j], self.predictor.spreads[j]
        if spread < SMALLEST:
            return Window()
        norm = min(spread * sqrt(self.past.total_weight), LARGEST)
        if not self.scales[j]:
            distances = [abs(x - centre) for x in observed(values)]
            typical = lower_median(distances, [1.0] * len(distances))
            self._start(j, max(spread, min(typical, norm)))
        return Window(n_earlier=_squared(norm / self.scales[j]), norm=norm)

    def _follow(self, j: int, window: Window, found: Vector, rows: list[SparseVector]) -> Window:
        """Take in one term's values from the batch, and return its window."""
        values, centres = observed(found), self.predictor.centres
        if len(values) < len(found):  # a row with a missing value is not one with a 0
            window = window._replace(first_row=window.first_row + len(found) - len(values))
        if not values:
            return window
        last_row = self.past.n_online_rows + len(rows)
        n_rows = max(last_row - window.first_row, window.n + len(values))
        is_first = not self.scales[j]
        if is_first:
            self._measure_first(j, values, n_rows)
            if not self.scales[j]:  # it is constant so far
                return window._replace(first_row=last_row)
            if centres[j]:
                values = observed(_with_zeros(rows, j))

        window, scale = extended(window, values, centres[j], self.scales[j])
        if scale > self.scales[j]:
            self._rescale(j, scale)
        n_values = n_rows if centres[j] else window.n  # a centred term may have become all zeros
        if n_values >= max(window.n_earlier, FEW_VALUES):
            norm = window.norm if is_first else self._measure_again(j, window, n_rows)
            window = Window(n_earlier=window.n_earlier + n_values, first_row=last_row, norm=norm)
        elif centres[j] and not window.n_earlier:  # its first window is not full yet
            self._move_centre(j, measured(window, n_rows, centred=True).centre)
        if max(max(values) - centres[j], centres[j] - min(values)) > window.norm:
            self.limits[j] = window.norm
        return window

    def _measure_first(self, j: int, found: Sequence[float], n_rows: float) -> None:
        """As `fit` would. If the term has been constant until now, that value is its centre."""
        values = list(found)
        is_centred = 2 * len(values) > n_rows and self.options.fit_intercept
        if self.predictor.centres[j]:
            values.append(self.predictor.centres[j])
        centre, scale, _ = measure(values, [1.0] * len(values), centred=is_centred)
        self._move_centre(j, centre)
        if scale > SMALLEST:
            self._start(j, min(scale, LARGEST))
            self.predictor.spreads[j] = scale * sqrt(min(len(values) / n_rows, 1))

    def _measure_again(self, j: int, window: Window, n_rows: float) -> float:
        """Take the centre and scale of a full window. Return its norm, scaled to match."""
        norm, is_centred = window.norm, self.options.fit_intercept
        centre, scale, spread = measured(window, n_rows, centred=is_centred)
        old = self.scales[j]
        self.predictor.spreads[j] = spread or self.predictor.spreads[j]
        if abs(centre - self.predictor.centres[j]) + abs(scale - old) < SAME * old:
            return norm
        if scale > max(noise_around(centre), SMALLEST):
            norm *= min(scale / old, 1.0)
            self._rescale(j, scale)
        self._move_centre(j, centre)
        return norm

    def _move_centre(self, j: int, centre: float) -> None:
        if self.options.fit_intercept:
            self.predictor.move_centre(j, centre)

    def _rescale(self, j: int, scale: float) -> None:
        """The penalty is on the scaled weight, so a larger scale means stronger regularisation.

        That shrinks the weight by its old curvature over its new: a weight that rests on few rows
        almost vanishes, and one that rests on many hardly changes. Evidence from values of another
        scale counts for less, whichever way the scale has moved.
        """
        old = self.scales[j]
        discount = min(old / scale, scale / old) ** 2
        old_prior, new_prior = prior(old, self.options), prior(scale, self.options)
        for weights, row in zip(self.predictor.weights, self.for_weights):
            curvature = discount * max(row[j] - old_prior, 0.0) + new_prior
            if scale > old:
                weights[j] *= min(discount * row[j] / curvature, 1.0)
            row[j] = curvature
        self.scales[j] = scale

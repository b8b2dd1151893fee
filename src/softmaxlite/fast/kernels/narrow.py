"""The packed kernel for tables of few columns.

Rounding and grouping a residual costs the same however short its row is. With short rows it is
cheaper not to round, and to take each column's dot product in C (dots.py).
"""

from __future__ import annotations

from functools import cached_property

from ...linalg import Vector, dot
from ..deadline import watch
from .dots import Dots
from .kernel import Tracker
from .packed import PackedKernel


class NarrowKernel(PackedKernel):
    @cached_property
    def _dots(self) -> Dots:
        return Dots(map(self.column, watch(self.clock, range(self.width))), self.clock)

    def gradient_tracker(self) -> Tracker:
        return lambda residuals, grain: self._by_distances(residuals)

    def _by_distances(self, residuals: Vector) -> Vector:
        gradient = self._dots.times(residuals)
        for j, column in self.wild.items():  # an outlier's length would swamp the rest
            gradient[j] = dot(residuals, column)
        return gradient

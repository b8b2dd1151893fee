"""The packed kernel for tables of few columns.

Rounding and grouping a residual costs the same however short its row is. Below some forty
columns it is cheaper not to round, and to take each column's dot product in C (dots.py).
"""

from __future__ import annotations

from functools import cached_property
from typing import Any

from ..linalg import Vector, dot
from .dots import Dots
from .packed import PackedKernel


class NarrowKernel(PackedKernel):
    @cached_property
    def _dots(self) -> Dots:
        return Dots(map(self.column, self.watch(range(len(self.columns)))))

    def rough_gradient(self, residuals: Vector, grain: float, memo: list[Any]) -> Vector:
        gradient = self._dots.times(residuals, self.watch)
        for j, column in self.wild.items():  # an outlier's length would swamp the rest
            gradient[j] = dot(residuals, column)
        return gradient

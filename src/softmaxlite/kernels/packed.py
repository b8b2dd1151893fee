"""The fast kernel for dense rows: X in fixed point, in the lanes of long integers (lanes.py).

Each column is held as  offset + step * code,  with whole codes from 0 up. Bytes are their own
codes, exactly. Floats are rounded to 2^-26 of their spread, or 2^-40 in a precise kernel.
Offsets and steps are applied to the short vectors, so X is never centred or scaled.

X is packed twice: scores are sums of columns, and the gradient is a sum of rows.
"""

from __future__ import annotations

from array import array
from functools import cached_property
from itertools import repeat
from math import floor, frexp
from operator import add, sub
from struct import pack
from typing import Any, Iterable

from ..clock import Clock
from ..linalg import Matrix, Vector, add_scaled, dot
from .batch import BatchKernel
from .column import Column
from .lanes import Lanes

BLOCK = 4096  # rows at a time, so that what is being summed stays in the processor's cache


class PackedKernel(BatchKernel):
    def __init__(self, columns: list[Column], n: int, clock: Clock, precise: bool) -> None:
        super().__init__(columns, n, clock, precise)
        self.offsets = [-c.centre / c.unit for c in columns]
        self.steps: dict[int, float] = {}  # of the packed columns
        self.wild: dict[int, Vector] = {}  # columns with outliers that fixed point cannot span
        self.codes: list[Any] = []
        small = all(isinstance(c.values, bytearray) for c in columns)
        largest = 255.0
        for j, (values, centre, unit, spread, _) in enumerate(self.watch(columns)):
            if not spread:
                continue
            step, codes = 1.0, values
            if not small:
                low, step = min(values), spread / 2 ** (40 if precise else 26)
                span = max(values) - low
                if not (1e-100 < step < 1e100 and span < 2**47 * step):
                    self.wild[j], self.offsets[j] = self.column(j), 0
                    continue
                self.offsets[j], largest = (low - centre) / unit, max(largest, span / step + 1)
                # Floats from 2^52 up are whole: adding it rounds, and the low bytes are the code.
                codes = pack(f"<{n}d", *[(x - low) / step + 2.0**52 for x in values])
            self.steps[j] = step / unit
            self.codes.append(codes)
        headroom = 7 if precise else 2 if small and n > 2000 else 3
        self.lanes = Lanes((int(largest).bit_length() + 7) // 8, headroom, 1 if small else 8)
        self.cell_cost = self.lanes.size / 3

    def _blocks(self) -> Iterable[list[bytes]]:
        length = BLOCK * self.lanes.stride
        for start in range(0, self.n * self.lanes.stride, length):
            yield [codes[start : start + length] for codes in self.codes]

    @cached_property
    def _column_blocks(self) -> list[list[int]]:
        return [list(map(self.lanes.pack, self.watch(block))) for block in self._blocks()]

    @cached_property
    def _rows(self) -> list[int]:
        return [row for block in self._blocks() for row in self.lanes.across(block, self.watch)]

    def scores(self, weights: Iterable[Vector]) -> Matrix:
        return [self._scores(w, 0.0, repeat(0.0))[1] for w in weights]

    def rough_scores(self, weights: Matrix, grains: Vector, base: Any) -> tuple[Any, Any]:
        rounded, scores = zip(*map(self._scores, weights, grains, base))
        return list(rounded), list(scores)

    def _scores(self, weights: Vector, grain: float, base: Any) -> tuple[Vector, Vector]:
        steps, w = self.steps, list(weights)
        per_code = [w[j] * step for j, step in steps.items()]
        grain *= len(steps) / (sum(1 / step for step in steps.values()) or 1)
        if grain < 0:  # as fine as one product allows
            grain = sum(map(abs, per_code)) / self.lanes.budget * 1.1
        grain = max(grain, _finest(per_code))
        multipliers = _multiples(per_code, grain)
        for (j, step), m in zip(steps.items(), multipliers):
            w[j] = m * grain / step
        offset, base = dot(w, self.offsets), iter(base)
        z: Any = array("d")  # a quarter of a list's memory, and a line search holds three sets
        for block in self.watch(self._column_blocks):
            sums = self.lanes.combine(block, multipliers, min(BLOCK, self.n - len(z)))
            z.fromlist([grain * x + offset + old for x, old in zip(sums, base)])
        for j, column in self.watch(self.wild.items()):
            z = add_scaled(z, w[j], column)
        return w, z

    def rough_gradient(self, residuals: Vector, grain: float, memo: list[Any]) -> Vector:
        """Round the residuals to a grid, and multiply only by their change since the last call.

        Most rows have not moved by a whole grid step, and cost nothing. The sums are exact
        integers, and each grid contains the one before, so no error builds up.
        """
        grain = 2.0 ** frexp(grain / 2 or _finest(residuals))[1]
        old_grain, old, sums = memo or (grain, [0] * self.n, [0] * len(self.steps))
        grain = min(grain, old_grain)
        finer, new = int(old_grain / grain), _multiples(residuals, grain)
        if finer > 1:
            old, sums = [finer * m for m in old], [finer * x for x in sums]
        changes = list(map(sub, new, old))
        for i in self.watch(range(0, self.n, BLOCK)):
            more = self.lanes.combine(self._rows[i : i + BLOCK], changes[i : i + BLOCK], len(sums))
            sums = list(map(add, sums, more))
        memo[:] = grain, new, sums
        total = sum(new) * grain
        gradient = [total * offset for offset in self.offsets]
        for (j, step), x in zip(self.steps.items(), sums):
            gradient[j] += x * grain * step
        for j, column in self.watch(self.wild.items()):
            gradient[j] = dot(residuals, column)
        return gradient

    def gradient(self, residuals: Iterable[Vector]) -> Matrix:
        return [self.rough_gradient(r, 0.0, []) for r in residuals]


def _finest(values: Vector) -> float:
    """A grain that loses no more than floats do, and still fits the lanes of a precise kernel."""
    return max(sum(map(abs, values)) * 2.0**-54, 1e-300)


def _multiples(values: Vector, grain: float) -> list[int]:
    """Each value as the nearest whole number of grains."""
    scale = 1 / grain
    return [floor(value * scale + 0.5) for value in values]

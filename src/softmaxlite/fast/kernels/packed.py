"""The fast kernel for dense rows: X in fixed point, in the lanes of long integers (lanes.py).

Each column is held as  offset + step * code,  with whole codes from 0 up. Bytes are their own
codes, exactly, and floats are rounded. Offsets and steps are applied to the short vectors, so X
is never centred or scaled.

X is packed twice: scores are sums of columns, and the gradient is a sum of rows.
"""

from __future__ import annotations

from array import array
from functools import cached_property
from itertools import repeat
from math import floor, frexp
from operator import add, sub
from struct import pack
from typing import Iterable, Iterator

from ...linalg import Vector, add_scaled, dot
from ...training import Clock
from ..deadline import watch, watched
from .kernel import DenseColumn, ListKernel, Scores, Tracker
from .lanes import Lanes

BLOCK = 4096  # rows at a time, so that what is being summed stays in the processor's cache
ROUGH_BITS = 26  # of a float column's spread that its codes keep: enough for the default `tol`
PRECISE_BITS = 40  # and for any `tol`
MAX_CODE = 2**47  # six bytes, with a bit to spare for rounding
MAX_STEP = 1e100  # or its inverse; past these, products of steps and grains could overflow
WHOLE = 2.0**52  # floats from here up are whole: adding it rounds, and the low bytes are the code
MANY_ROWS = 2000  # from here, the shortest lanes save more than their coarser steps cost
BYTES_PER_NANOSECOND = 3  # of lanes, as they are multiplied and added
BUDGET_MARGIN = 1.1  # on the finest grain that a lane has room for, as rounding may go up


class PackedKernel(ListKernel):
    def __init__(self, columns: list[DenseColumn], clock: Clock, *, precise: bool) -> None:
        super().__init__(columns, clock, precise=precise)
        self.offsets = [-column.centre / column.unit for column in columns]
        self.steps: dict[int, float] = {}  # of the packed columns
        self.wild: dict[int, Vector] = {}  # columns with outliers that fixed point cannot span
        self.codes: list[bytes] = []
        are_bytes = all(isinstance(column.values, bytearray) for column in columns)
        largest_code = 255
        for j, column in enumerate(watch(clock, columns)):
            if not column.spread:
                continue
            if are_bytes:
                self.steps[j] = 1 / column.unit
                self.codes.append(column.values)  # type: ignore[arg-type]
            else:
                largest_code = max(largest_code, self._add_floats(j, column))

        # The bytes that a lane has for the multipliers: all of a float's, or just a direction's.
        if precise:
            headroom = 7
        elif are_bytes and self.n > MANY_ROWS:
            headroom = 2
        else:
            headroom = 3
        code_bytes = (largest_code.bit_length() + 7) // 8
        self.lanes = Lanes(code_bytes, headroom, stride=1 if are_bytes else 8)
        self.cell_cost = self.lanes.size / BYTES_PER_NANOSECOND

    def _add_floats(self, j: int, column: DenseColumn) -> int:
        """Round a column to codes, or keep it in floats. Returns its largest code."""
        values, centre, unit, spread = column
        step = spread / 2 ** (PRECISE_BITS if self.precise else ROUGH_BITS)
        low = min(values)
        span = max(values) - low
        if not (1 / MAX_STEP < step < MAX_STEP and span < MAX_CODE * step):
            self.wild[j] = column.floats()
            self.offsets[j] = 0
            return 0
        self.offsets[j] = (low - centre) / unit
        self.steps[j] = step / unit
        self.codes.append(pack(f"<{self.n}d", *[(x - low) / step + WHOLE for x in values]))
        return int(span / step + 1)

    def _blocks(self) -> Iterator[list[bytes]]:
        length = BLOCK * self.lanes.stride
        for start in range(0, self.n * self.lanes.stride, length):
            yield [codes[start : start + length] for codes in self.codes]

    @cached_property
    def column_blocks(self) -> list[list[int]]:
        return [list(map(self.lanes.pack, watch(self.clock, block))) for block in self._blocks()]

    @cached_property
    def row_blocks(self) -> list[list[int]]:
        return [self.lanes.across(watched(self.clock, block)) for block in self._blocks()]

    def scores(self, weights: Vector) -> Scores:
        _, scores = self.rounded_scores(weights, 0.0, repeat(0.0))
        return scores

    def rounded_scores(
        self, weights: Vector, grain: float | None, base: Iterable[float]
    ) -> tuple[Vector, Scores]:
        per_code = [weights[j] * step for j, step in self.steps.items()]
        if grain is None:  # as fine as one product allows
            code_grain = BUDGET_MARGIN * sum(map(abs, per_code)) / self.lanes.budget
        else:
            codes_per_unit = sum(1 / step for step in self.steps.values())
            code_grain = grain * len(self.steps) / (codes_per_unit or 1)
        code_grain = max(code_grain, _finest(per_code))
        multipliers = _multiples(per_code, code_grain)
        rounded = list(weights)
        for (j, step), multiplier in zip(self.steps.items(), multipliers):
            rounded[j] = multiplier * code_grain / step

        offset = dot(rounded, self.offsets)
        olds = iter(base)
        packed_part = array("d")  # a quarter of a list's memory, and a line search holds three sets
        for block in watch(self.clock, self.column_blocks):
            sums = self.lanes.combine(block, multipliers, min(BLOCK, self.n - len(packed_part)))
            packed_part.fromlist([code_grain * x + offset + old for x, old in zip(sums, olds)])
        scores: Scores = packed_part
        for j, column in watch(self.clock, self.wild.items()):
            scores = add_scaled(scores, rounded[j], column)
        return rounded, scores

    def gradient(self, residuals: Vector) -> Vector:
        return self.rounded_gradient(residuals, 0.0)

    def gradient_tracker(self) -> Tracker:
        return GradientTracker(self).update


class GradientTracker:
    """Rounds the residuals to a grid, and multiplies only by their change since the last time.

    Most rows have not moved by a whole grid step, and cost nothing. The sums are exact integers,
    and each grid contains the one before, so no error builds up.
    """

    def __init__(self, kernel: PackedKernel) -> None:
        self.kernel = kernel
        self.grain: float | None = None
        self.multiples = [0] * kernel.n  # the last residuals, in grains
        self.sums = [0] * len(kernel.steps)  # their products with each column's codes

    def update(self, residuals: Vector, grain: float) -> Vector:
        """X^T r, with r rounded to at most this grain; or, given 0, to all its digits."""
        kernel = self.kernel
        _, exponent = frexp(grain / 2 or _finest(residuals))
        grain = self._refine(2.0**exponent)
        multiples = _multiples(residuals, grain)
        changes = list(map(sub, multiples, self.multiples))
        self.multiples = multiples
        for start, rows in zip(range(0, kernel.n, BLOCK), watch(kernel.clock, kernel.row_blocks)):
            more = kernel.lanes.combine(rows, changes[start : start + BLOCK], len(self.sums))
            self.sums = list(map(add, self.sums, more))

        total = sum(multiples) * grain
        gradient = [total * offset for offset in kernel.offsets]
        for (j, step), x in zip(kernel.steps.items(), self.sums):
            gradient[j] += x * grain * step
        for j, column in watch(kernel.clock, kernel.wild.items()):
            gradient[j] = dot(residuals, column)
        return gradient

    def _refine(self, grain: float) -> float:
        """Move to this power of two if it is finer than the last, and return the one in use."""
        if self.grain is None:
            self.grain = grain
        elif grain < self.grain:
            finer = int(self.grain / grain)
            self.multiples = [finer * multiple for multiple in self.multiples]
            self.sums = [finer * x for x in self.sums]
            self.grain = grain
        return self.grain


def _finest(values: Vector) -> float:
    """A grain that loses no more than floats do, still fits a precise lane, and is never 0."""
    return max(sum(map(abs, values)) * 2.0**-54, 1e-300)


def _multiples(values: Vector, grain: float) -> list[int]:
    """Each value as the nearest whole number of grains."""
    scale = 1 / grain
    return [floor(value * scale + 0.5) for value in values]

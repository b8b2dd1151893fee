"""The full columns of X, as whole codes in the lanes of long integers (lanes.py).

A cell is  step * (code - centre),  with a step and a centre for each column. These are applied
to the short vectors, so the codes themselves are never centred or scaled.

Scores are sums of columns, and a gradient is a sum of rows, so a block is packed both ways.
"""

from __future__ import annotations

from itertools import compress, cycle
from math import floor
from operator import add
from random import Random
from typing import Iterator, NamedTuple, Sequence

from ...linalg import Matrix, Vector, dot, times
from ...training import Clock
from ..deadline import watch
from .lanes import Lanes

BLOCK = 2048  # rows at a time, so that what is being summed stays in the processor's cache
BLOCK_BYTES = 2_000_000  # of codes in a block, at most, since the clock is looked at between them
PRECISE_HEADROOM = 7  # bytes of a lane, for multipliers that have all of a float's digits

# Adding a random fraction before rounding down is right on average. Rounding to the nearest
# would drop every small residual, and together they are not small.
_draw = Random(0).random
DITHER = [_draw() for _ in range(BLOCK)]

SQUARE_BYTES = [bytes(code * code // place % 256 for code in range(256)) for place in (1, 256)]
SQUARE_LANES = Lanes(width=2, headroom=2)
SQUARE_STEPS = 8  # grains in a mean amount, when squares are summed


class Coding(NamedTuple):
    """What each lane of a row means. `reach` is the score that a rounding of 1 a code may add."""

    steps: Vector
    centres: Vector
    lanes: Lanes
    reach: float


class Block:
    """Some rows of codes, little-endian. If `keeps`, each packing is made only once."""

    def __init__(self, rows: Sequence[bytes], coding: Coding, *, keeps: bool) -> None:
        self.rows = rows
        self.lanes = coding.lanes
        self.count = len(coding.steps)
        self.keeps = keeps
        self._columns: list[int] = []
        self._rows: list[int] = []

    def planes(self) -> list[bytes]:
        codes, width = b"".join(self.rows), self.lanes.width
        return [codes[byte::width] for byte in range(width)]

    def by_row(self) -> list[int]:
        packed = self._rows or self.lanes.pack(self.planes(), self.count or 1)
        if self.keeps:
            self._rows = packed
        return packed

    def by_column(self) -> list[int]:
        packed = self._columns
        if not packed:
            count = self.count
            planes = [b"".join([x[j::count] for j in range(count)]) for x in self.planes()]
            packed = self.lanes.pack(planes, len(self.rows))
        if self.keeps:
            self._columns = packed
        return packed


class Packed:
    """Its vectors of weights have an item for each lane."""

    def __init__(self, rows: list[bytes], coding: Coding, clock: Clock, *, keeps: bool) -> None:
        self.rows = rows
        self.coding = coding
        self.clock = clock
        size = max(1, min(BLOCK, BLOCK_BYTES // (len(rows[0]) or 1)))
        self.blocks = {
            start: Block(rows[start : start + size], coding, keeps=keeps)
            for start in range(0, len(rows), size)
        }

    def multipliers(self, weights: Sequence[float], error: float) -> tuple[list[int], float]:
        """Each code's weight in whole grains, and the grain. A score moves by about `error`."""
        per_code = times(weights, self.coding.steps)
        grain = max(error / self.coding.reach, finest(per_code))
        scale = 1 / grain
        return [floor(x * scale + 0.5) for x in per_code], grain

    def code_sums(self, multipliers: list[list[int]]) -> Iterator[tuple[int, Sequence[int]]]:
        """Block by block, for each class: its number, and each row's sum of multiplier * code."""
        combine = self.coding.lanes.combine
        for block in self.blocks.values():
            columns = block.by_column()
            for k, class_multipliers in enumerate(multipliers):
                self.clock.check()
                yield k, combine(columns, class_multipliers, len(block.rows))

    def gradient(self, multiples: list[list[int]], grains: Vector) -> Matrix:
        """X^T r, for each class's residuals, which are given in whole grains."""
        steps, centres, lanes, _ = self.coding
        sums: list[Sequence[int]] = [()] * len(multiples)
        for start, block in self.blocks.items():
            parts = [x[start : start + len(block.rows)] for x in multiples]
            if not block.keeps:  # then pack only the rows that some class needs
                is_needed = list(map(any, zip(*parts)))
                parts = [list(compress(part, is_needed)) for part in parts]
                block = Block(list(compress(block.rows, is_needed)), self.coding, keeps=False)
            rows = block.by_row()
            for k, part in enumerate(watch(self.clock, parts)):
                more = lanes.combine(rows, part, len(steps))
                sums[k] = list(map(add, sums[k], more)) if start else more
        return [
            [(x - total * centre) * grain * step for x, centre, step in zip(xs, centres, steps)]
            for xs, total, grain in zip(sums, map(sum, multiples), grains)
        ]

    def squares(self, amounts: Matrix) -> Matrix:
        """For each class, roughly each column's sum of amount * cell^2: by a code's top byte."""
        steps, centres, lanes, _ = self.coding
        count = len(steps)
        grains = [max(sum(x) / len(x) / SQUARE_STEPS, finest(x)) for x in amounts]
        multiples = list(map(in_grains, watch(self.clock, amounts), grains))
        top_sums = [[0] * count for _ in amounts]
        square_sums = [[0] * count for _ in amounts]
        for start, block in self.blocks.items():
            top = block.planes()[-1]
            if lanes.width == 1:
                top_lanes, tops = lanes, block.by_row()
            else:
                top_lanes, tops = SQUARE_LANES, SQUARE_LANES.pack([top], count)
            squares = SQUARE_LANES.pack(list(map(top.translate, SQUARE_BYTES)), count or 1)
            for k, class_multiples in enumerate(watch(self.clock, multiples)):
                part = class_multiples[start : start + len(block.rows)]
                top_sums[k] = list(map(add, top_sums[k], top_lanes.combine(tops, part, count)))
                more = SQUARE_LANES.combine(squares, part, count)
                square_sums[k] = list(map(add, square_sums[k], more))

        # (top - middle)^2 = top^2 - middle (2 top - middle)
        span = 256 ** (lanes.width - 1)
        middles = [(centre - (span - 1) / 2) / span for centre in centres]
        top_steps = [step * span for step in steps]
        return [
            [
                max(square - middle * (2 * top - middle * total), 0) * grain * step * step
                for top, square, middle, step in zip(tops, squares, middles, top_steps)
            ]
            for tops, squares, total, grain in zip(
                top_sums, square_sums, map(sum, multiples), grains
            )
        ]

    def column(self, lane: int) -> Vector:
        step, centre = self.coding.steps[lane], self.coding.centres[lane]
        width = self.coding.lanes.width
        if width == 1:
            return [(row[lane] - centre) * step for row in self.rows]
        cell, from_bytes = slice(lane * width, (lane + 1) * width), int.from_bytes
        return [(from_bytes(row[cell], "little") - centre) * step for row in self.rows]

    def offset(self, multipliers: list[int], grain: float) -> float:
        """What the centres add to every score."""
        return -grain * dot(multipliers, self.coding.centres)


def finest(values: Sequence[float]) -> float:
    """A grain that loses no more than floats do, still fits a precise lane, and is never 0."""
    return max(sum(map(abs, values)) * 2.0**-54, 1e-300)


def in_grains(values: Sequence[float], grain: float) -> list[int]:
    """Each value as a whole number of grains, the one above or the one below."""
    scale = 1 / grain
    return [floor(x * scale + dither) for x, dither in zip(values, cycle(DITHER))]

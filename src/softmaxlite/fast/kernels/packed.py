"""The full columns of X, as whole codes in the lanes of long integers (lanes.py).

A cell is  step * (code - centre),  with a step and a centre for each column. These are applied
to the short vectors, so the codes themselves are never centred or scaled.

Scores are sums of columns, and a gradient is a sum of rows, so a block is packed both ways.
Multipliers must be whole too, so they are counted in *quanta*: steps of quantisation.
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
SQUARE_QUANTA = 8  # quanta in a mean amount, when squares are summed


class Coding(NamedTuple):
    """What each lane of a row means. `row_length` is a typical row's, in codes."""

    steps: Vector
    centres: Vector
    lanes: Lanes
    row_length: float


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
        """Each code's weight in whole quanta, and the quantum. A score moves by about `error`."""
        per_code = times(weights, self.coding.steps)
        quantum = max(error / self.coding.row_length, finest(per_code))
        scale = 1 / quantum
        return [floor(x * scale + 0.5) for x in per_code], quantum

    def code_sums(self, multipliers: list[list[int]]) -> Iterator[tuple[int, Sequence[int]]]:
        """Block by block, for each class: its number, and each row's sum of multiplier * code."""
        combine = self.coding.lanes.combine
        for block in self.blocks.values():
            columns = block.by_column()
            for k, class_multipliers in enumerate(multipliers):
                self.clock.check()
                yield k, combine(columns, class_multipliers, len(block.rows))

    def gradient(self, multiples: list[list[int]], quanta: Vector) -> Matrix:
        """X^T r, for each class's residuals, which are given in whole quanta."""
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
            [(x - total * centre) * quantum * step for x, centre, step in zip(xs, centres, steps)]
            for xs, total, quantum in zip(sums, map(sum, multiples), quanta)
        ]

    def squares(self, amounts: Vector) -> Vector:
        """Roughly each column's sum of amount * cell^2, by a code's top byte."""
        steps, centres, lanes, _ = self.coding
        count = len(steps)
        quantum = max(sum(amounts) / len(amounts) / SQUARE_QUANTA, finest(amounts))
        multiples = quantised(amounts, quantum)
        tops, squares = [0] * count, [0] * count
        for start, block in watch(self.clock, self.blocks.items()):
            top, part = block.planes()[-1], multiples[start : start + len(block.rows)]
            rows = SQUARE_LANES.pack([top], count or 1)
            tops = list(map(add, tops, SQUARE_LANES.combine(rows, part, count)))
            rows = SQUARE_LANES.pack(list(map(top.translate, SQUARE_BYTES)), count or 1)
            squares = list(map(add, squares, SQUARE_LANES.combine(rows, part, count)))

        # (top - middle)^2 = top^2 - middle (2 top - middle)
        span, total = 256 ** (lanes.width - 1), sum(multiples)
        middles = [(centre - (span - 1) / 2) / span for centre in centres]
        return [
            max(square - middle * (2 * top - middle * total), 0) * quantum * (step * span) ** 2
            for top, square, middle, step in zip(tops, squares, middles, steps)
        ]

    def column(self, lane: int) -> Vector:
        step, centre = self.coding.steps[lane], self.coding.centres[lane]
        width = self.coding.lanes.width
        if width == 1:
            return [(row[lane] - centre) * step for row in self.rows]
        cell, from_bytes = slice(lane * width, (lane + 1) * width), int.from_bytes
        return [(from_bytes(row[cell], "little") - centre) * step for row in self.rows]

    def offset(self, multipliers: list[int], quantum: float) -> float:
        """What the centres add to every score."""
        return -quantum * dot(multipliers, self.coding.centres)


def finest(values: Sequence[float]) -> float:
    """A quantum that loses no more than floats do, still fits a precise lane, and is never 0."""
    return max(sum(map(abs, values)) * 2.0**-54, 1e-300)


def quantised(values: Sequence[float], quantum: float) -> list[int]:
    """Each value as a whole number of quanta, the one above or the one below."""
    scale = 1 / quantum
    return [floor(x * scale + dither) for x, dither in zip(values, cycle(DITHER))]

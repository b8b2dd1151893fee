"""Dense rows to columns, in C; as bytes, where that loses nothing."""

from __future__ import annotations

from array import array
from collections import Counter, defaultdict
from itertools import count
from math import isnan
from struct import pack
from typing import Callable, Iterator, NamedTuple, Sequence, TypeVar

from ..features.examples import Examples
from ..features.rows import MAX_VALUE, float_row
from ..linalg import Vector
from ..training import Clock
from .deadline import watch

BLOCK = 1024  # rows that are transposed at a time, so as to stay in the processor's cache
EXACT = 1e-15  # the share of a value by which a multiple of the step may miss it: float rounding

Row = TypeVar("Row")


class Coded(NamedTuple):
    """Each cell is a column's code times the step."""

    columns: Sequence[Sequence[float]]
    step: float


def dense_columns(examples: Examples, clock: Clock, *, fill: bool) -> Coded:
    """Bytes if every cell is a small multiple of one step, as pixels / 255 are; else floats."""
    rows = examples.rows.items
    small = byte_columns([rows[i] for i in examples.places], clock)
    if small:
        return small

    def encode(i: int) -> bytes:
        return pack(f"{len(rows[i])}d", *float_row(rows[i], i, fill=fill))

    width = len(rows[0])
    columns = [array("d") for _ in range(width)]
    for block in _blocks(examples.places, encode, clock):
        flat = array("d", block)
        for j, column in enumerate(watch(clock, columns)):
            column.extend(flat[j::width])
    return Coded(columns, step=1.0)


def byte_columns(rows: Sequence[Sequence[float]], clock: Clock) -> Coded | None:
    """None if bytes cannot hold these rows exactly."""
    try:
        return Coded(_transposed(rows, _whole_numbers, clock), step=1.0)
    except (TypeError, ValueError):
        pass
    # Number the distinct values as they come. A 257th does not fit a byte, and ends the attempt.
    numbers: dict[float, int] = defaultdict(count().__next__)
    try:
        columns = _transposed(rows, lambda row: bytes(map(numbers.__getitem__, row)), clock)
        values = array("d", list(numbers))
        levels = sorted({0.0, *values})
        least_gap = min(b - a for a, b in zip(levels, levels[1:]))
        step = levels[-1] / round(levels[-1] / least_gap)
        codes = bytes(round(x / step) for x in values)
    except (TypeError, ValueError, ArithmeticError):
        return None
    is_exact = all(abs(x - code * step) <= EXACT * x for x, code in zip(values, codes))
    if not is_exact or levels[-1] > MAX_VALUE:
        return None
    return Coded([column.translate(codes.ljust(256)) for column in columns], step)


def _whole_numbers(row: Sequence[float]) -> bytes:
    """`bytes` would copy an array's raw memory, so anything like one is made a list first."""
    cells = row if isinstance(row, (bytes, list, tuple)) else list(row)
    return bytes(cells)  # type: ignore[arg-type]


def _transposed(
    rows: Sequence[Sequence[float]], encode: Callable[[Sequence[float]], bytes], clock: Clock
) -> list[bytearray]:
    width = len(rows[0])
    columns = [bytearray() for _ in range(width)]
    for block in _blocks(rows, encode, clock):
        for j, column in enumerate(watch(clock, columns)):
            column += block[j::width]
    return columns


def _blocks(rows: Sequence[Row], encode: Callable[[Row], bytes], clock: Clock) -> Iterator[bytes]:
    """Rows joined end to end, from which one strided slice takes a column."""
    for start in range(0, len(rows), BLOCK):
        yield b"".join(map(encode, watch(clock, rows[start : start + BLOCK])))


def tally(values: Sequence[float], weights: Vector | None, zeros: float) -> tuple[Vector, Vector]:
    """The distinct values in order, and the total weight of each: fewer numbers to measure.

    Missing values are left out. `zeros` is the weight of the cells that are not listed.
    """
    counts: dict[float, float] = {}
    if weights:
        for value, weight in zip(values, weights):
            counts[value] = counts.get(value, 0) + weight
    elif isinstance(values, bytearray):  # counting is the slow part, and pixels are mostly 0
        counts.update(Counter(values.translate(None, b"\0")))
        zeros = values.count(0)
    else:
        counts.update(Counter(values))
    if zeros > 0:
        counts[0] = counts.get(0, 0) + zeros
    levels = sorted([x for x in counts if not isnan(x)])
    return levels, list(map(counts.__getitem__, levels))

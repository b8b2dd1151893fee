"""Rows to columns, in C. Rows stay bytes, where that loses nothing."""

from __future__ import annotations

from array import array
from collections import defaultdict
from itertools import count
from math import hypot
from struct import error as StructError
from struct import pack
from typing import Callable, Iterable, Iterator, NamedTuple, Sequence, TypeVar

from ..data.rows import DenseRows, Rows, float_row, in_order, named_terms
from ..data.terms import LARGEST, Term, TermColumn
from ..training import Clock
from .deadline import watch, watched

BLOCK_CELLS = 200_000  # that are transposed at a time, so as to stay in the processor's cache
LEAST_BLOCK = 256  # rows; with fewer, each slice costs more than its cells
EXACT = 1e-15  # the fraction of a value by which a multiple of the step may miss it: float rounding

Row = TypeVar("Row")


class ByteRows(NamedTuple):
    """Each cell is its code times the step."""

    rows: list[bytes]
    step: float


def read_table(
    rows: Rows, clock: Clock, *, fill: bool
) -> tuple[list[Term], list[TermColumn], ByteRows | None]:
    """The terms and their columns; and the rows as bytes, if the columns hold their codes."""
    table = None if rows.is_sparse else byte_rows(rows, clock)
    values: Sequence[Sequence[float]]
    if table:
        values = _byte_columns(table.rows, clock)
    elif isinstance(rows, DenseRows):
        values = _float_columns(rows, clock, fill=fill)
    else:
        timed = rows.at(watched(clock, rows.numbers))
        terms, columns = in_order(watch(clock, timed.iter_columns(fill=fill)), rows.names)
        return terms, columns, None
    return named_terms(rows.names), [TermColumn(range(len(rows)), x) for x in values], table


def byte_rows(rows: Iterable[Sequence[float]], clock: Clock) -> ByteRows | None:
    """If every cell is a small multiple of one step, as pixels / 255 are; else None."""
    try:
        return ByteRows(list(map(_whole_numbers, watch(clock, rows))), step=1.0)
    except (TypeError, ValueError):
        pass
    # Number the distinct values as they come. A 257th does not fit a byte, and ends the attempt.
    numbers: dict[float, int] = defaultdict(count().__next__)
    try:
        numbered = [bytes(map(numbers.__getitem__, row)) for row in watch(clock, rows)]
        values = array("d", list(numbers))
        levels = sorted({0.0, *values})
        least_gap = min(b - a for a, b in zip(levels, levels[1:]))
        step = levels[-1] / round(levels[-1] / least_gap)
        codes = bytes(round(x / step) for x in values)
    except (TypeError, ValueError, ArithmeticError):
        return None
    is_exact = all(abs(x - code * step) <= EXACT * x for x, code in zip(values, codes))
    if not is_exact or levels[-1] > LARGEST:
        return None
    table = codes.ljust(256)
    return ByteRows([row.translate(table) for row in numbered], step)


def _whole_numbers(row: Sequence[float]) -> bytes:
    """`bytes` would copy an array's raw memory, so anything like one is made a list first."""
    cells = row if isinstance(row, (bytes, list, tuple)) else list(row)
    return bytes(cells)  # type: ignore[arg-type]


def _byte_columns(rows: list[bytes], clock: Clock) -> list[bytearray]:
    width = len(rows[0])
    columns = [bytearray() for _ in range(width)]
    for block in _blocks(rows, width, bytes, clock):
        for j, column in enumerate(columns):
            column += block[j::width]
    return columns


def _float_columns(dense: DenseRows, clock: Clock, *, fill: bool) -> list[array[float]]:
    rows = dense.items
    width = len(rows[0])
    form = f"{width}d"

    def encode(i: int) -> bytes:
        """The usual row is checked in two calls, and any other cell by cell."""
        try:
            if hypot(*rows[i]) < LARGEST:
                return pack(form, *rows[i])
        except (StructError, TypeError, ValueError, OverflowError):
            pass
        return pack(form, *float_row(rows[i], i, fill=fill))

    columns = [array("d") for _ in range(width)]
    for block in _blocks(dense.numbers, width, encode, clock):
        flat = array("d", block)
        for j, column in enumerate(columns):
            column.extend(flat[j::width])
    return columns


def _blocks(
    rows: Sequence[Row], width: int, encode: Callable[[Row], bytes], clock: Clock
) -> Iterator[bytes]:
    """Rows joined end to end, from which one strided slice takes a column."""
    size = max(LEAST_BLOCK, BLOCK_CELLS // width)
    for start in range(0, len(rows), size):
        yield b"".join(map(encode, watch(clock, rows[start : start + size])))

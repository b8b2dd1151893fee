"""The caller's rows in, checked columns out. A missing cell becomes NaN."""

from __future__ import annotations

from array import array
from collections import defaultdict
from collections.abc import Mapping
from itertools import count
from math import inf, isfinite, nan
from struct import error as StructError
from struct import pack
from typing import Any, Callable, Iterable, Optional, Sequence, Tuple

from .clock import Clock
from .errors import InputError
from .labels import as_list

MAX_CELLS = 200_000_000
Term = Tuple[Any, Optional[str]]  # a name, and its value if it is a category


def read_rows(X: Any) -> tuple[list[Any], bool]:
    """X as a list of rows, and whether they are mappings."""
    rows = as_list(X, "X")
    sparse = bool(rows) and isinstance(rows[0], Mapping)
    for kind in set(map(type, rows)):
        listlike = hasattr(kind, "__len__") and hasattr(kind, "__getitem__") and kind is not str
        if issubclass(kind, Mapping) != sparse or not listlike:
            i = list(map(type, rows)).index(kind)
            raise InputError(
                f"X[{i}] is {rows[i]!r:.40}: the rows must be all sequences of numbers or all"
                " mappings. Reshape your data: one row is [row], and text is words(text)"
            )
    return rows, sparse


def check_widths(rows: list[Any], width: int) -> None:
    if set(map(len, rows)) - {width}:
        i = next(i for i, row in enumerate(rows) if len(row) != width)
        raise InputError(f"X[{i}] has {len(rows[i])} features: every row needs {width}")
    if not 0 < width <= MAX_CELLS / (len(rows) or 1):
        raise InputError(f"X has rows of {width} features: it needs 1 to {MAX_CELLS:,} cells")


def number(value: Any, i: int, name: Any, fill: bool) -> float:
    """One cell as a float, with an error that says where it is."""
    try:
        x = nan if value is None else array("d", [value])[0]
    except (TypeError, ValueError, OverflowError):
        x = inf
    if abs(x) > 1e307:  # so that any difference of two cells is finite too
        raise InputError(f"X[{i}][{name!r}] is {value!r:.40}: it must be a finite number")
    if x != x and not fill:
        raise InputError(f'X[{i}][{name!r}] is missing (NaN): fill it, or use missing="median"')
    return x


def dense_columns(
    rows: list[Any], places: Sequence[int], fill: bool, clock: Clock
) -> tuple[list[Any], float]:
    """The columns of rows[places], and a step to multiply them by.

    They are bytes if every cell is a small multiple of one step, as pixels / 255 are; else floats.
    """
    small = byte_columns([rows[i] for i in places], clock)
    if small:
        return small

    def floats(i: int) -> bytes:
        return pack(f"{len(rows[i])}d", *float_row(rows[i], i, fill))

    return _transposed(places, floats, lambda data: array("d", data), clock), 1.0


def float_row(row: Any, i: int, fill: bool) -> Sequence[float]:
    try:
        cells = array("d", pack(f"{len(row)}d", *row))
        if sum(map(abs, cells)) < 1e307:
            return cells
    except (StructError, TypeError, ValueError, OverflowError):
        pass
    return [number(value, i, j, fill) for j, value in enumerate(row)]


def byte_columns(rows: list[Any], clock: Clock) -> tuple[list[Any], float] | None:
    def whole(row: Any) -> bytes:
        return bytes(row if isinstance(row, (bytes, list, tuple)) else list(row))

    codes: dict[Any, int] = defaultdict(count().__next__)
    try:
        return _transposed(rows, whole, bytearray, clock), 1.0
    except (TypeError, ValueError):
        pass
    try:  # number the distinct values as they come; a 257th does not fit a byte
        columns = _transposed(
            rows, lambda row: bytes(map(codes.__getitem__, row)), bytearray, clock
        )
        values = array("d", list(codes))
        levels = sorted({0.0, *values})
        step = levels[-1] / round(levels[-1] / min(b - a for a, b in zip(levels, levels[1:])))
        table = bytes(round(x / step) for x in values)
    except (TypeError, ValueError, ArithmeticError):
        return None
    if levels[-1] > 1e307 or any(abs(x - m * step) > 1e-15 * x for x, m in zip(values, table)):
        return None
    return [column.translate(table.ljust(256)) for column in columns], step


def _transposed(
    rows: Sequence[Any], encode: Callable[[Any], bytes], kind: Callable[[bytes], Any], clock: Clock
) -> list[Any]:
    """Strided slices turn rows into columns in C; a block at a time, to stay in the cache."""
    columns: list[Any] = []
    for start in range(0, len(rows), 1024):
        block = rows[start : start + 1024]
        flat = kind(b"".join(map(encode, clock.watch(block))))
        width = len(flat) // len(block)
        columns = columns or [flat[:0] for _ in range(width)]
        for j, column in enumerate(clock.watch(columns)):
            column += flat[j::width]
    return columns


def sparse_columns(
    rows: list[Any], places: Sequence[int], fill: bool, clock: Clock
) -> dict[Term, tuple[list[int], Sequence[float]]]:
    """For each term of rows[places], where it occurs and its values there."""
    cells: dict[Any, list[Any]] = defaultdict(list)
    for i, place in enumerate(clock.watch(places)):
        for name, value in rows[place].items():
            cells[name] += i, value
    names: Iterable[Any] = sorted(cells) if set(map(type, cells)) == {int} else list(cells)
    columns: dict[Term, tuple[list[int], Sequence[float]]] = {}
    for name in clock.watch(names):
        found = cells.pop(name)
        where, values = found[::2], found[1::2]
        try:
            if sum(map(abs, values)) < 1e307:
                columns[name, None] = where, array("d", values)
                continue
        except (TypeError, ValueError, OverflowError):
            pass
        levels, numbers = defaultdict(list), {}
        for i, value in zip(where, values):
            if isinstance(value, str):
                levels[value].append(i)
            else:
                numbers[i] = number(value, places[i], name, fill)
        if not levels or any(map(isfinite, numbers.values())):  # a missing category adds nothing
            columns[name, None] = list(numbers), list(numbers.values())
        for level in sorted(levels):
            columns[name, level] = levels[level], [1.0] * len(levels[level])
    return columns

"""Which of a table's first rows is its header, if any.

The first row that is as wide as the table is its header if it has names, and no figures, above the
columns of figures; in a table of words alone, if none of its words comes again below it. If it has
figures that could be names, as `2010,2020,y` and `0,1,2` do, a flag must say which it is.
"""

from __future__ import annotations

from math import isnan
from typing import Container, Sequence
from unicodedata import normalize

from ..data.labels import to_float
from ..errors import InputError
from ..records.options import NA_VALUES
from .cells import Record
from .sniff import commonest, is_figure, is_numeric, table_width, used_width

MAX_TITLE_LINES = 20  # the header is looked for within so many
LEAST_ROWS = 10  # with fewer below it, a first row may well be unlike them by accident
YEARS = range(1900, 2100)
LABEL_NAMES = {"label", "class", "target"}

Column = Sequence[str]


def find_header(records: list[Record], *, default: bool) -> int | None:
    """The header's place, if there is one. In words alone there is none, unless by `default`."""
    start = _first_full_row(records)
    if start is None:
        return None
    (line, first), tops = records[start], _tops(records[start:])
    above_figures = [cell for cell, column in tops if not _are_words(column)]
    words_recur = any(_is_name(cell) and cell in column for cell, column in tops)
    if not above_figures:
        return start if default and not words_recur and not any(map(is_figure, first)) else None
    if not any(map(is_figure, above_figures)):
        return start if any(map(_is_name, above_figures)) else None
    if not words_recur and _could_be_names(tops):
        raise InputError(
            f"line {line} could be a header or a row of data: pass --header or --no-header"
        )
    return None


def _could_be_names(tops: list[tuple[str, Column]]) -> bool:
    """Does it have a label's usual name, or figures that rise and are unlike those below them?"""
    if any(cell.lower() in LABEL_NAMES for cell, _ in tops):
        return True
    figures = [(to_float(cell), column) for cell, column in tops if is_figure(cell)]
    numbers = [x for x, _ in figures]
    if len(numbers) < 2 or numbers != sorted(set(numbers)):
        return False
    has_many_rows = len(tops[0][1]) >= LEAST_ROWS
    named = [column for cell, column in tops if _is_name(cell)]
    if not named:  # pandas numbers the columns that have no names
        return has_many_rows and len(numbers) > 2 and numbers == list(range(len(numbers)))
    if all(x in YEARS for x in numbers):
        return not all(to_float(cell) in YEARS for _, column in figures for cell in column)
    counts_up = has_many_rows and numbers[-1] - numbers[0] == len(numbers) - 1
    has_classes = any(1 < len(set(column)) <= len(column) / 2 for column in named)
    return has_classes and (counts_up or all(_is_far(x, column) for x, column in figures))


def may_have_header(records: list[Record], *, default: bool) -> bool:
    """Between spaces, a row of nothing but figures is always a row of the contest format."""
    try:
        return find_header(records, default=default) is not None
    except InputError:
        return any(map(_is_name, records[_first_full_row(records) or 0][1]))


def with_row_names(records: list[Record], expected: Container[str] = ()) -> list[Record]:
    """R's write.table gives its row names no name, so the header is a cell short: add that cell.

    One name alone is a title, unless it is `expected`.
    """
    start = _first_full_row(records)
    if not start:
        return records
    line, names = records[start - 1]
    keys = [cells[0] for _, cells in records[start:]]
    are_names = len(names) == table_width(records) - 1 and all(map(_is_name, names))
    are_keys = len(set(keys)) == len(keys) and all(x.isdecimal() or _is_name(x) for x in keys)
    is_row = any(map(is_figure, records[start][1])) or find_header(records, default=True) is None
    is_title = len(names) == 1 and names[0] not in expected
    if is_title or not (are_names and are_keys and is_row):
        return records
    return [*records[: start - 1], (line, ["", *names]), *records[start:]]


def name_key(name: str) -> str:
    """What stays of a column's name when another program or a person respells it."""
    return normalize("NFKC", name).casefold().strip("' ")


def count_titles(records: list[Record]) -> int:
    """With no header: the first records that hold one phrase, where a row would have more."""
    width = table_width(records)
    has_numbers = is_numeric(cells[0] for _, cells in records)
    for i, (_, cells) in enumerate(records[:MAX_TITLE_LINES]):
        is_phrase = used_width(cells) == 1 < width and _is_name(cells[0])
        if not (cells[0].startswith("sep=") or (is_phrase and (has_numbers or len(cells) < width))):
            return i
    return 0


def _first_full_row(records: list[Record]) -> int | None:
    """The last columns may have no name, if most rows leave them empty."""
    width, usual = table_width(records), commonest(used_width(row) for _, row in records)
    least = min(max(usual, 2), width)
    opening = enumerate(row for _, row in records[:MAX_TITLE_LINES])
    return next((i for i, row in opening if least <= used_width(row) <= width <= len(row)), None)


def _tops(records: list[Record]) -> list[tuple[str, Column]]:
    """Each cell of the first record, and the cells below it."""
    (_, first), *others = records
    width = used_width(first)
    return list(zip(first[:width], zip(*(cells for _, cells in others if len(cells) >= width))))


def _are_words(column: Column) -> bool:
    return not is_numeric(column) or NA_VALUES.issuperset(column)


def _is_name(cell: str) -> bool:
    return not (is_figure(cell) or cell in NA_VALUES) and isnan(to_float(cell))


def _is_far(x: float, column: Column) -> bool:
    """Is it further from the column's numbers than they are from each other?"""
    values = [value for value in map(to_float, column) if value == value] or [x]
    low, high = min(values), max(values)
    return max(low - x, x - high) > high - low

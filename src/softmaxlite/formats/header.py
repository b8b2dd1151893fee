"""Which of a table's first rows is its header, if any."""

from __future__ import annotations

from math import isnan
from typing import Container, Sequence
from unicodedata import normalize

from ..errors import InputError
from ..features.options import NA_VALUES
from .cells import Record
from .labels import to_float
from .sniff import is_figure, is_numeric, table_width, used_width

MAX_TITLE_LINES = 20  # the header is looked for within so many
LEAST_ROWS = 10  # with fewer below it, a first row may well count up by accident
YEARS = range(1900, 2100)
LABEL_NAMES = {"label", "class", "target"}

Column = Sequence[str]


def find_header(records: list[Record], *, default: bool) -> int | None:
    """Which record is the header, if any. Titles may come before it.

    Names over numbers make a header. In a table of words alone the answer is `default`, unless
    the first row's words recur below it.
    """
    start = _first_full_row(records)
    if start is None:
        return None
    tops = _tops(records[start:])
    words, over_numbers = [], []
    for cell, column in tops:
        if _are_words(column):
            words.append((cell, column))
        else:
            over_numbers.append(cell)
    recurs = any(cell in column for cell, column in words)
    line, first = records[start]
    if len(words) == len(tops):
        return start if default and not recurs and not any(map(is_figure, first)) else None

    if not any(map(is_figure, over_numbers)):
        names_needed = 2 if recurs else 1
        return start if sum(map(_is_name, over_numbers)) >= names_needed else None
    if _is_ambiguous(tops):
        raise InputError(
            f"line {line} could be a header or a row of data: pass --header or --no-header"
        )
    return None


def _is_ambiguous(tops: list[tuple[str, Column]]) -> bool:
    """Might a first row with figures over numbers be names, as 2010,2020,y and 0,1,2 are?

    It might if none of its words comes again below it, and it does not look like a row of data.
    """
    names = [(cell, column) for cell, column in tops if _is_name(cell)]
    if any(cell in column for cell, column in names):
        return False
    if any(cell.lower() in LABEL_NAMES for cell, _ in names):
        return True
    figures = [(to_float(cell), column) for cell, column in tops if is_figure(cell)]
    numbers = [x for x, _ in figures]
    if len(numbers) < 2 or numbers != sorted(set(numbers)):
        return False
    steps = {b - a for a, b in zip(numbers, numbers[1:])}
    counts_up = steps == {1} and len(tops[0][1]) >= LEAST_ROWS
    if not names:  # pandas numbers the columns that have no names
        return counts_up and len(numbers) > 2 and numbers[0] == 0
    if all(map(_is_year, numbers)):
        return not all(_is_year(to_float(x)) for _, column in figures for x in column)
    has_classes = any(1 < len(set(column)) <= len(column) / 2 for _, column in names)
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
    width = table_width(records)
    start = _first_full_row(records)
    if not start:
        return records
    line, names = records[start - 1]
    row_names = [cells[0] for _, cells in records[start:]]
    are_names = len(names) == width - 1 and all(map(_is_name, names))
    are_keys = len(set(row_names)) == len(row_names) and all(
        x.isdecimal() or _is_name(x) for x in row_names
    )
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
    width = table_width(records)
    opening = enumerate(records[:MAX_TITLE_LINES])
    return next((i for i, (_, row) in opening if used_width(row) == width), None)


def _tops(records: list[Record]) -> list[tuple[str, Column]]:
    """Each cell of the first record, and the cells below it."""
    (_, first), *others = records
    width = used_width(first)
    return list(zip(first[:width], zip(*(cells for _, cells in others if len(cells) >= width))))


def _are_words(column: Column) -> bool:
    return not is_numeric(column) or NA_VALUES.issuperset(column)


def _is_name(cell: str) -> bool:
    return not (is_figure(cell) or cell in NA_VALUES) and isnan(to_float(cell))


def _is_year(x: float) -> bool:
    return x.is_integer() and int(x) in YEARS


def _is_far(x: float, column: Column) -> bool:
    """Is it further from all of the column's numbers than they are from each other?"""
    values = [value for value in map(to_float, column) if value == value] or [x]
    low, high = min(values), max(values)
    return max(low - x, x - high) > high - low

"""Works out a table's delimiter and header from its first rows."""

from __future__ import annotations

import re
from collections import Counter
from contextlib import suppress
from functools import lru_cache
from typing import Iterable

from ..errors import InputError
from ..features.choices import MISSING
from ..features.encoder.dates import date_readings
from ..features.encoder.numbers import number_readings
from .contest import to_float
from .records import Record, split_records

MAX_TITLE_LINES = 20  # the header is looked for within so many
ROWS_TO_DOUBT = 10  # with fewer below it, a first row that counts up may well be chance


@lru_cache(1000)
def is_figure(cell: str) -> bool:
    """A number or a date: what the name of a column seldom is."""
    is_number = number_readings(cell) != (None, None) and not cell.endswith(",")
    return is_number or any(date_readings(cell))


def is_numeric(column: Iterable[str]) -> bool:
    """Are at least half of the cells figures, among those that are not missing?"""
    counts = [(cell, n) for cell, n in Counter(column).items() if cell not in MISSING]
    return sum(n if is_figure(cell) else -n for cell, n in counts) >= 0


def first_records(head: list[str], delimiter: str) -> list[Record]:
    records: list[Record] = []
    with suppress(InputError):  # the head may end inside a quoted cell
        for record in split_records(head, delimiter):
            records.append(record)  # one by one, to keep those before the error
    return records


def guess_delimiter(head: list[str]) -> str:
    """The one that gives the most rows of equal length, and the most numbers in them.

    >>> guess_delimiter(["0,5;1,5;a", "2,5;3,5;b"]), guess_delimiter(["1, 2, a"])
    (';', ',')
    """
    stated = re.fullmatch(r'"?sep=(.)"?\s*', head[0]) if head else None  # Excel's convention

    def score(delimiter: str) -> float:
        rows = [cells for _, cells in first_records(head, delimiter)]
        width = _commonest(len(row) for row in rows if len(row) > 1)
        trust = 0.99 if delimiter == "," else 1  # a comma may be part of a number
        shares = (sum(map(is_figure, row)) / width for row in rows if len(row) == width)
        return sum(1 + trust * share for share in shares) / (len(rows) or 1)

    present = [x for x in "\t;,|" if any(x in line for line in head)]
    return stated[1] if stated else max([*present, " "], key=score) if present else " "


def table_width(records: list[Record]) -> int:
    """The usual number of cells, less the columns that trailing delimiters make."""
    usual = _commonest(len(cells) for _, cells in records)
    return max((used_width(cells) for _, cells in records if len(cells) == usual), default=0)


def used_width(cells: list[str]) -> int:
    return next(j for j in range(len(cells), 0, -1) if cells[j - 1])


def find_header(records: list[Record], *, default: bool) -> int | None:
    """Which record is the header, if any. Titles may come before it.

    Names over numbers make a header. In a table of words alone the answer is `default`, unless
    the first row's words recur below it.
    """
    width = table_width(records)
    opening = enumerate(records[:MAX_TITLE_LINES])
    start = next((i for i, (_, row) in opening if used_width(row) == width), None)
    if start is None:
        return None
    line, first = records[start]
    body = [cells for _, cells in records[start + 1 :] if len(cells) >= width]
    names, numbers, word_columns = 0, [], []
    for cell, column in zip(first[:width], zip(*body)):
        if not is_numeric(column) or MISSING.issuperset(column):
            word_columns.append((cell, column))
        elif is_figure(cell):
            numbers.append(to_float(cell))
        elif cell not in MISSING and cell.lower().lstrip("+-") not in ("inf", "infinity"):
            names += 1
    recurs = any(cell in column for cell, column in word_columns)
    if len(word_columns) == width or not body:
        return start if default and not recurs and not any(map(is_figure, first)) else None
    if not numbers:
        names_needed = 2 if recurs else 1
        return start if names >= names_needed else None
    counting = len(numbers) > 1 and all(b == a + 1 for a, b in zip(numbers, numbers[1:]))
    classlike = all(2 * len(set(column)) < len(column) for _, column in word_columns)
    alone = len(numbers) > 2 and numbers[0] == 0  # how pandas names unnamed columns
    if (
        counting
        and len(body) >= ROWS_TO_DOUBT
        and classlike
        and not recurs
        and (word_columns or alone)
    ):
        raise InputError(f"line {line} may be names or a row: pass --header or --no-header")
    return None


def _commonest(values: Iterable[int]) -> int:
    counts = Counter(values)
    return max(counts, key=lambda value: (counts[value], value), default=0)

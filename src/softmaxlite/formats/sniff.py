"""Works out a table's delimiter and width from its first rows."""

from __future__ import annotations

import re
from collections import Counter
from contextlib import suppress
from functools import lru_cache
from math import isnan
from typing import Iterable

from ..data.labels import to_float
from ..errors import InputError
from ..records.cells import is_number, plain_number
from ..records.dates import date_readings
from ..records.options import NA_VALUES
from .cells import Record, split_records


@lru_cache(1000)
def is_figure(cell: str) -> bool:
    """A number or a date: what the name of a column seldom is."""
    if plain_number(cell) is not None:  # most cells, and quick
        return True
    return (is_number(cell) and not cell.endswith(",")) or any(date_readings(cell))


def is_numeric(column: Iterable[str]) -> bool:
    """Are at least half of the cells figures, among those that are not missing?"""
    counts = [(cell, n) for cell, n in Counter(column).items() if cell not in NA_VALUES]
    return sum(n if is_figure(cell) else -n for cell, n in counts) >= 0


def first_records(head: list[str], delimiter: str) -> list[Record]:
    """Those that are not empty."""
    records: list[Record] = []
    with suppress(InputError):  # the head may end inside a quoted cell
        for record in split_records(head, delimiter, head):
            if any(record[1]):
                records.append(record)  # one by one, to keep those before the error
    return records


def guess_delimiter(head: list[str]) -> str:
    """The one that gives the most rows of equal length, and the most numbers or empty cells.

    If commas split every row evenly, as in RFC 4180, only another that does so too can beat them.

    >>> guess_delimiter(["0,5;1,5;a", "2,5;3,5;b"]), guess_delimiter(["1, 2, a"])
    (';', ',')
    """
    stated = re.fullmatch(r'"?sep=(.)"?\s*', head[0]) if head else None  # Excel's convention

    present = [x for x in "\t;,|" if any(x in line for line in head)]
    if stated or not present:
        return stated[1] if stated else " "
    candidates = present if _tabs_are_enough(head) else [*present, " "]
    rows = {x: [cells for _, cells in first_records(head, x)] for x in candidates}
    even = [x for x in candidates if _is_even(rows[x])]
    return max(even if "," in even else candidates, key=lambda x: _score(rows[x], x))


def _score(rows: list[list[str]], delimiter: str) -> float:
    width = commonest(len(row) for row in rows if len(row) > 1)
    full = [row for row in rows if len(row) == width]
    in_use = [column for column in zip(*full) if any(column)]
    figures = sum(1 for column in in_use for cell in column if not cell or is_figure(cell))
    trust = 0.99 if delimiter == "," else 1  # a comma may be part of a number
    return (len(full) + trust * figures / width) / len(rows) if full else 0


def _is_even(rows: list[list[str]]) -> bool:
    """Do all the rows have one width, of two cells or more? Not if each has a cell that was cut."""
    has_one_width = len(set(map(len, rows))) == 1 and len(rows[0]) > 1
    return has_one_width and not all(map(_has_cut_cell, rows))


def _has_cut_cell(row: list[str]) -> bool:
    """Each end of a quoted cell that was cut in two has an odd number of quotes."""
    return len([cell for cell in row if cell.count('"') % 2 == 1]) >= 2


def _tabs_are_enough(head: list[str]) -> bool:
    """Then a space is part of a cell, as in "class 1". After a figure, it may separate two."""
    rows = [cells for _, cells in first_records(head, "\t")]
    phrases = (cell for row in rows for cell in row if " " in cell)
    return _is_even(rows) and not any(is_figure(phrase.split()[0]) for phrase in phrases)


def table_width(records: list[Record]) -> int:
    """The usual number of cells, less the columns that trailing delimiters make."""
    usual = commonest(len(cells) for _, cells in records)
    return max((used_width(cells) for _, cells in records if len(cells) == usual), default=0)


def used_width(cells: list[str]) -> int:
    return next(j for j in range(len(cells), 0, -1) if cells[j - 1])


def is_tabbed_table(lines: list[str]) -> bool:
    """Are there words or empty cells between the tabs, which the contest format cannot have?

    >>> is_tabbed_table(["1\\t2\\ta", "3\\t4\\tb"]), is_tabbed_table(["1\\t\\ta", "\\t4\\tb"])
    (False, True)
    """
    rows = (line.split("\t") for line in lines if line.strip())
    outlines = {tuple(not cell.strip() for cell in row) for row in rows}
    # If the rows differ in their number of tabs, the tabs may be there only to align the cells.
    has_empty_cells = len(outlines) > 1 and len(set(map(len, outlines))) == 1
    features = (cell for line in lines for cell in line.split()[:-1])
    return has_empty_cells or any(map(isnan, map(to_float, features)))


def commonest(values: Iterable[int]) -> int:
    counts = Counter(values)
    return max(counts, key=lambda value: (counts[value], value), default=0)

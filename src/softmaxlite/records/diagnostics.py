"""Columns that were probably not read as they were meant, such as ids that became categories.

The commands print these diagnostics as notices, and a fit in Python gives them as one warning.
"""

from __future__ import annotations

import re
from collections import defaultdict
from itertools import islice
from typing import Any, Callable, Hashable, Iterable, Mapping, Sequence

from ..errors import listed, some, warn_caller
from .cells import is_number
from .columns import Column
from .dates import date_readings
from .options import NA_VALUES, Features, NaValues
from .table import Table
from .text import is_unspaced

SAMPLE_CELLS = 200_000  # the diagnostics of a table come from about this many
ROWS_TO_DIAGNOSE = 200  # how many sparse rows are searched for keys that have strings
GLANCE = 100  # of a column's different values, which show how they are written
ID_ROWS = 10  # fewer rows than this are often all different by accident
ID_FRACTION = 0.9  # of the rows: a column with so many different values may be an id
SENTENCE_WORDS = 3

WITH_UNIT = r"[-+]?\d[\d.,]*\s?(\D{1,10})"
SHORT_YEAR = r"^(\d\d?([-/. ])(\d\d?|[A-Za-z]{3})\2)(?=\d\d\b)"  # it ends where the year starts
YEAR = r"(19|20)\d\d"
# Three fields with the year first or last, perhaps after a word, and perhaps before a time.
NEAR_DATE = rf"\D{{0,20}}({YEAR}\D\d\d?\D\d\d?|\d\d?\W+(\d\d?|\D{{3,12}})\W+{YEAR})(\W*\D?\d.*|\D?)"

# The diagnostics. Each name in braces is a flag, and an option of Features.
MEASUREMENTS = "numbers with a unit are categories, unless you remove it"
AMONG_WORDS = "each number is a category, unless you list the other cells in {missing_values}"
UNREAD = "strings are categories, even numbers and dates, unless all rows have the same keys"
SHORT_YEARS = "dates are categories, unless their years have four digits"
NEAR_DATES = "dates are categories, unless you write them like 2024-03-01 14:30"
SENTENCES = "each sentence is a category, unless you pass {text}"
ID = "a column may be an id, which you can leave out with {drop}"
CODES = "codes with a leading zero are numbers, unless you pass {categorical}"
FLAGS = {x: "--" + x.replace("_", "-") for x in ("missing_values", "text", "drop", "categorical")}


def rows_to_look_at(n_rows: int, n_columns: int) -> int:
    return min(n_rows, SAMPLE_CELLS // max(n_columns, 1) + 1)


def different_values(cells: Iterable[Any], na_values: NaValues) -> list[str]:
    """As text, in the order that they come. Missing ones are left out."""
    texts = dict.fromkeys(map(str.strip, map(str, cells)))
    return [text for text in texts if text not in na_values and text != "None"]


class Misreadings:
    """For each diagnostic, the `names` of the columns that it applies to."""

    def __init__(self, features: Features | None, n_columns: int) -> None:
        self.declared = set(features.categorical if features else ())
        self.n_columns = n_columns
        self.names: dict[str, list[Hashable]] = defaultdict(list)

    def add(self, name: Hashable, kind: str, values: list[str], n_rows: int) -> bool:
        """Look at one column's different values, from `n_rows` rows. Return whether it is misread.

        In sparse rows the kind is "level", or "unread" if all cells are strings, as a file's are.
        """
        diagnostic = None
        if kind == "number" and _are_codes(values):
            diagnostic = CODES
        elif kind in ("category", "level", "unread") and name not in self.declared:
            diagnostic = self._of_category(kind, values, n_rows)
        if diagnostic:
            self.names[diagnostic].append(name)
        return diagnostic is not None

    def _of_category(self, kind: str, values: list[str], n_rows: int) -> str | None:
        first = values[:GLANCE]

        def most(test: Callable[[str], object]) -> bool:
            return 2 * sum(1 for value in first if test(value)) > len(first)

        if kind == "unread" and len(values) > 1 and most(is_number):
            return UNREAD
        if _are_measurements(first):
            return MEASUREMENTS
        if kind == "category" and len(values) >= ID_ROWS and most(is_number):
            return AMONG_WORDS
        if most(_is_date_with_any_year):
            if any(re.match(SHORT_YEAR, value) for value in first):
                return SHORT_YEARS
            return NEAR_DATES if kind == "category" else UNREAD
        if most(lambda value: re.fullmatch(NEAR_DATE, value)):
            return NEAR_DATES
        if 2 * len(values) > n_rows and most(_is_sentence):
            return SENTENCES
        return ID if self.are_all_different(values, n_rows) else None

    def are_all_different(self, values: list[str], n_rows: int) -> bool:
        """Or nearly all. With one column alone, there is no sense in leaving it out."""
        return len(values) >= max(ID_ROWS, ID_FRACTION * n_rows) and self.n_columns > 1

    def notices(self) -> list[str]:
        """For the commands."""
        return [f"{x.format(**FLAGS)}: {some(names)}" for x, names in self.names.items()]

    def message(self) -> str:
        """For a warning in Python. It is empty if there is nothing to say."""
        options = {name: f"Features({name}=...)" for name in FLAGS}
        parts = (f"{listed(names)}: {x.format(**options)}" for x, names in self.names.items())
        return "; ".join(parts)

    def warn(self) -> None:
        if self.names:
            warn_caller(self.message())


def diagnose_table(raw: Table, schema: Sequence[Column], features: Features) -> None:
    """Warn of the columns that were probably not read as they were meant."""
    misreadings = Misreadings(features, n_columns=len(raw.cells))
    n_rows = rows_to_look_at(len(raw), len(raw.cells))
    for column in schema:
        first_cells = islice(raw.iter_column(column.name), GLANCE)
        if column.kind == "category" or str in map(type, first_cells):
            cells = islice(raw.iter_column(column.name), n_rows)
            values = different_values(cells, column.na_values)
            misreadings.add(column.name, column.kind, values, n_rows)
    misreadings.warn()


def diagnose_mappings(rows: Sequence[Mapping[Hashable, object]]) -> None:
    """Warn of the keys whose strings were probably not meant as levels."""
    cells = [cell for row in rows[:ROWS_TO_DIAGNOSE] for cell in row.items()]
    names = dict.fromkeys(name for name, value in cells if isinstance(value, str))
    are_unread = all(isinstance(value, str) or value is None for _, value in cells)
    misreadings = Misreadings(None, n_columns=len({name for name, _ in cells}))
    sample = rows[: rows_to_look_at(len(rows), len(names))]
    for name in names:
        levels = [row[name] for row in sample if isinstance(row.get(name), str)]
        kind = "unread" if are_unread else "level"
        misreadings.add(name, kind, different_values(levels, NA_VALUES), len(sample))
    misreadings.warn()


def _are_codes(values: list[str]) -> bool:
    """Whole numbers, of which some have a leading zero, as 00501 does."""
    return all(map(str.isdecimal, values)) and any(len(x) > 1 and x[0] == "0" for x in values)


def _are_measurements(values: list[str]) -> bool:
    """Several numbers, all with the same unit: 39.1 mm, 42 mm."""
    units = {match and match[1] for match in (re.fullmatch(WITH_UNIT, x) for x in values)}
    return len(values) > 2 and len(units) == 1 and None not in units


def _is_date_with_any_year(text: str) -> bool:
    """
    >>> [_is_date_with_any_year(x) for x in ("03/05/2013", "6/16/14", "18.00.00")]
    [True, True, False]
    """
    return any(date_readings(re.sub(SHORT_YEAR, r"\g<1>20", text)))


def _is_sentence(text: str) -> bool:
    """In a script without spaces, two characters make about a word."""
    return len(text.split()) + sum(map(is_unspaced, text[:20])) // 2 >= SENTENCE_WORDS

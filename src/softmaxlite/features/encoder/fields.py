"""The kinds of column. Each reads a cell to a value, and turns a value into terms.

A value is a number or a string, or NaN if the cell is missing. Reading a value changes nothing.
"""

from __future__ import annotations

from math import log
from typing import AbstractSet, Any, Dict, Hashable, Iterable, Union

from ...errors import InputError
from ..text import tokens, words
from .dates import MONTHS, date_readings, days_since_1970
from .numbers import mark_shown, number_readings, plain_number

Value = Union[float, str]
Terms = Dict[Hashable, Value]  # a plain row: a string is a category
Counts = Dict[str, float]
Markers = AbstractSet[Value]  # the cells that mean "missing"

NAN = float("nan")
EXACT_DIGITS = 1e15  # past this, different whole numbers may be one float
TEXT_SIZE = 20  # the sum of the squares of a text's terms: with it, C = 1 suits most sets
WEEKDAYS = "Thu Fri Sat Sun Mon Tue Wed".split()  # from 1 January 1970
REMEDY = "Correct it, or list it in --missing-values (in Python, Features)"


def cleaned(cell: Any) -> Value:
    """Any library's cell as a number, or as a string with no padding."""
    if isinstance(cell, str):
        return cell.strip()
    if isinstance(cell, (int, float)):
        return cell
    if isinstance(cell, (list, tuple, dict, bytes)):
        raise InputError(f"{shown(cell)} is not one number or string: flatten it")
    if cell is None or str(cell) in ("NaT", "<NA>"):
        return NAN
    return float(cell) if hasattr(cell, "__round__") else str(cell)


def shown(value: object) -> str:
    return repr(value)[:60]


class Field:
    """This one is for a column that was empty in training. Whatever it holds adds nothing."""

    kind = "empty"

    def __init__(self, name: Hashable, markers: Markers) -> None:
        self.name = name
        self.markers = markers

    def read(self, cell: object) -> Value:
        value = cleaned(cell)
        if value != value or value in self.markers:  # NaN differs from itself
            return NAN
        value = self.parse(value)
        return NAN if value in self.markers else value  # as -999.0 is, if -999 is

    def parse(self, cell: Value) -> Value:
        return NAN

    def terms(self, value: Any) -> Terms:
        return {self.name: value}


class Number(Field):
    """1,200 and 1.200 can each be read two ways. The `decimal` mark settles that.

    If it is not known, such a cell is read only if its mark is the `presumed` decimal mark.
    Unless the column had `percents`, 5% is refused, as it might be meant for 0.05.
    """

    kind = "number"

    def __init__(
        self, name: Hashable, markers: Markers, *, decimal: str, presumed: str, percents: bool
    ) -> None:
        super().__init__(name, markers)
        self.decimal = decimal
        self.presumed = presumed
        self.percents = percents
        self.reads_floats = (decimal or presumed) == "."

    def parse(self, cell: Value) -> float:
        is_text = isinstance(cell, str)
        value = plain_number(cell) if self.reads_floats or not is_text else None
        if value is None and isinstance(cell, str):
            value = self._as_written(cell)
        if value is None:
            raise InputError(f"{shown(cell)} is not a finite number. {REMEDY}")
        return value

    def _as_written(self, text: str) -> float | None:
        with_point, with_comma = number_readings(text)
        if "%" in text and not self.percents:
            raise InputError(f"{shown(text)} has a % sign, as no training cell had: remove it")
        if with_point is None or with_point == with_comma:
            return with_comma
        if with_comma is None:
            return with_point
        mark = self.decimal or mark_shown(text)
        if not mark and self.presumed and self.presumed in text:
            mark = self.presumed
        if not mark:
            question = f"is {shown(text)} {with_point:g} or {with_comma:g}?"
            raise InputError(f"{question} Pass --decimal . or --decimal , (in Python, Features)")
        return with_point if mark == "." else with_comma


class Category(Field):
    """A cell is the level of the same spelling, or else the only one of the same meaning."""

    kind = "category"

    def __init__(self, name: Hashable, markers: Markers, *, levels: Iterable[str]) -> None:
        super().__init__(name, markers)
        self.levels: set[str] = set()
        self.meant: dict[Value, str | None] = {}
        for level in levels:
            self.add_level(level)

    def add_level(self, level: str) -> None:
        if level not in self.levels:
            self.levels.add(level)
            key = meaning(level)
            self.meant[key] = None if key in self.meant else level

    def parse(self, cell: Value) -> str:
        if isinstance(cell, float) and cell % 1 == 0:
            cell = int(cell)
        text = str(cell)
        return text if text in self.levels else self.meant.get(meaning(text)) or text

    def terms(self, value: Value) -> Terms:
        return {self.name: value} if value in self.levels or value != value else {}


def meaning(text: str) -> Value:
    """What stays when a spreadsheet or a database respells a code.

    >>> meaning("2.0") == meaning("002"), meaning("TRUE") == meaning("true") == meaning("1")
    (True, True)
    """
    value = plain_number({"true": "1", "false": "0"}.get(text.lower(), text))
    return value if value is not None and abs(value) < EXACT_DIGITS else text


class Date(Field):
    """A trend, in days, and the categories weekday and month; and hour, if it `has_hours`."""

    kind = "date"

    def __init__(
        self, name: Hashable, markers: Markers, *, day_first: bool | None, has_hours: bool
    ) -> None:
        super().__init__(name, markers)
        self.day_first = day_first
        self.has_hours = has_hours

    def parse(self, cell: Value) -> str:
        day_first, month_first = date_readings(str(cell))
        flags = "--day-first or --no-day-first"
        if self.day_first is None and day_first and month_first and day_first != month_first:
            question = f"is {shown(cell)} {day_first} or {month_first}?"
            raise InputError(f"{question} Pass {flags} (in Python, Features)")
        readings = {True: day_first, False: month_first, None: day_first or month_first}
        value = readings[self.day_first]
        if not value and (day_first or month_first):
            raise InputError(f"{shown(cell)} is not in its column's order, which {flags} sets")
        if not value:
            raise InputError(f"{shown(cell)} is not a date, such as 2024-03-01. {REMEDY}")
        return value

    def terms(self, value: Value) -> Terms:
        name = self.name
        if not isinstance(value, str):
            return {name: value}
        year, month, day = map(int, value[:10].split("-"))
        hour, minute, second = map(int, (value[11:] or "0:0:0").split(":"))
        days = days_since_1970(year, month, day)
        terms: Terms = {
            name: days + (hour + (minute + second / 60) / 60) / 24,
            f"{name}.weekday": WEEKDAYS[days % 7],
            f"{name}.month": MONTHS[month - 1],
        }
        if self.has_hours:
            terms[f"{name}.hour"] = f"{hour:02d}"
        return terms


class Text(Field):
    """A count of each word. The `prefix` keeps words apart from other columns' terms."""

    kind = "text"

    def __init__(self, name: Hashable, markers: Markers, *, prefix: str) -> None:
        super().__init__(name, markers)
        self.prefix = prefix

    def read(self, cell: object) -> str:
        """No text is missing: it may have no words, and NA may be one."""
        value = cleaned(cell)
        return str(value) if value == value else ""

    def counts(self, text: str) -> Any:
        return words(text, self.prefix)

    def terms(self, value: Any) -> Any:
        """The value is a text, or else its counts."""
        return self.counts(value) if isinstance(value, str) else value


class WeightedText(Text):
    """TF-IDF. A repeated token says little more, a rare one says much, and length says nothing.

    Of `n_texts` in training, `frequencies` says how many had each term.
    """

    def __init__(
        self,
        name: Hashable,
        markers: Markers,
        *,
        prefix: str,
        ngrams: int,
        n_texts: float,
        frequencies: Counts,
    ) -> None:
        super().__init__(name, markers, prefix=prefix)
        self.ngrams = ngrams
        self.n_texts = n_texts
        self.frequencies = frequencies

    def names(self, text: str) -> list[str]:
        found = tokens(text, self.ngrams)
        return [self.prefix + token for token in found] if self.prefix else found

    def counts(self, text: str) -> Counts:
        counts: Counts = {}
        for name in self.names(text):
            counts[name] = counts.get(name, 0) + 1
        return counts

    def rarity(self, name: str) -> float:
        return 1 + log((1 + self.n_texts) / (1 + self.frequencies[name]))

    def terms(self, value: Any) -> Any:
        sizes = {
            name: (1 + log(count) if count > 1 else count) * self.rarity(name)
            for name, count in super().terms(value).items()
            if name in self.frequencies and count > 0
        }
        scale = (TEXT_SIZE / (sum([x * x for x in sizes.values()]) or 1)) ** 0.5
        return {name: x * scale for name, x in sizes.items()}

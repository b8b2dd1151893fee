"""The kinds of column. Each parses its cells, learns from their values, and makes their terms.

A value is a number or a string, or NaN if the cell is missing. Parsing a value gives it back.
"""

from __future__ import annotations

from array import array
from collections import Counter
from functools import lru_cache
from itertools import chain
from sys import intern
from typing import Any, Dict, Hashable, Iterable, Sequence, cast

from ..data.terms import LARGEST, KeyCells, Term, cells_by_key, weight_of_each
from ..errors import InputError, shown
from ..linalg import Vector
from .cells import (
    BOOLEANS,
    NAN,
    UNITS,
    Value,
    cleaned,
    is_duration,
    meaning,
    number_readings,
    plain_number,
    separator_shown,
    split_unit,
)
from .curves import Ramp, are_enough_for_knots, knots, ramps_between
from .dates import DATE_LENGTH, MONTHS, WEEKDAYS, date_readings, fields_of
from .options import NA_VALUES, Features, NaValues, has_numbers
from .text import TEXT_LENGTH, TOKEN_RULES, counted, idf, level_key, tf_idf, tokens, words

Terms = Dict[Hashable, Value]  # a plain row: a string is a category

MANY_LONE_LEVELS = 20  # that have one row each; a short table has a few by chance
REMEDY = "Correct it, or list it in --missing-values (in Python, Features)"


class Column:
    """What every kind of column can do. A batch fit is one `update` of an untrained column."""

    kind = ""

    def __init__(self, name: Hashable, na_values: NaValues) -> None:
        self.name = name
        self.na_values = na_values

    def untrained(self, features: Features) -> Column:
        """A column that parses cells as this one does, and is yet to learn what `features` ask."""
        return type(self)(self.name, self.na_values)

    def parse(self, cell: object) -> Value:
        value = cleaned(cell)
        if value != value or value in self.na_values:  # NaN differs from itself
            return NAN
        value = self.convert(value)
        return NAN if value in self.na_values else value  # as -999.0 is, if -999 is

    def convert(self, cell: Value) -> Value:
        """The value of a cell that is not missing."""
        return cell

    def parse_all(self, cells: Iterable[object]) -> Sequence[Value]:
        """Each different cell is parsed once."""
        return list(map(lru_cache(None, typed=True)(self.parse), cells))

    def prepare(self, values: Sequence[Any]) -> Sequence[Any]:
        """The values, in a form that is quick to learn from and to transform more than once."""
        return values

    def update(self, values: Sequence[Any], weights: Vector) -> None:
        """Learn from these values, each counted as often as its weight says."""

    def transform_one(self, value: Any) -> Terms:
        return {self.name: value}

    def transform(self, values: Sequence[Any]) -> Iterable[KeyCells]:
        """What `transform_one` gives for each training value, but gathered by term."""
        return cells_by_key(list(map(lru_cache(None)(self.transform_one), values)))

    def term_names(self) -> list[Hashable]:
        """The names under which its terms may come."""
        return [self.name]

    def is_complete(self, value: Value) -> bool:
        """Do its terms describe this value, with nothing to be filled in?"""
        return value == value

    def is_plain_number(self) -> bool:
        """Is its one term just its value, which is a number?"""
        return False

    def describe(self) -> str:
        """What it was taken for: its kind, and after a comma any details."""
        return self.kind


class Empty(Column):
    """It had no values in training, so whatever it holds in a prediction adds nothing."""

    kind = "empty"

    def convert(self, cell: Value) -> float:
        return 0.0  # the centre of its term

    def is_plain_number(self) -> bool:
        return True


class Quantity(Column):
    """A number or a date. A model fills in a missing one, and an indicator can say that it did.

    With `indicates_missing`, the term `name.missing` comes as soon as training has such a value.
    """

    def __init__(
        self,
        name: Hashable,
        na_values: NaValues,
        *,
        indicates_missing: bool = False,
        has_indicator: bool = False,
    ) -> None:
        super().__init__(name, na_values)
        self.indicates_missing = indicates_missing
        self.has_indicator = has_indicator

    def update(self, values: Sequence[Any], weights: Vector) -> None:
        if self.indicates_missing and any(value != value for value in values):
            self.has_indicator = True

    def transform_one(self, value: Any) -> Terms:
        terms: Terms = {self.name: value}
        if self.has_indicator:
            terms[f"{self.name}.missing"] = 0.0 if value == value else 1.0
        return terms

    def term_names(self) -> list[Hashable]:
        return [self.name, f"{self.name}.missing"] if self.has_indicator else [self.name]

    def is_complete(self, value: Value) -> bool:
        return value == value or self.indicates_missing

    def describe(self) -> str:
        indicator = ["with a missing indicator"] if self.has_indicator else []
        return ", ".join([self.kind, *self.details(), *indicator])

    def details(self) -> list[str]:
        return []


class Number(Quantity):
    """A number's own term, and for a curve its `ramps`, which rise from 0 to 1 between two knots.

    1,200 and 1.200 can each be read two ways, and the `decimal` separator settles that. If it is
    not known, such a cell is read only if it has the `presumed` one. Unless the column had
    `percents`, 5% is refused, as it might be meant for 0.05. So is any `unit` but the column's own.

    >>> Number("x", set(), ramps=[("low", 0, 10), ("high", 10, 50)]).transform_one(20)
    {'x': 20, 'low': 1.0, 'high': 0.25}
    """

    kind = "number"

    def __init__(
        self,
        name: Hashable,
        na_values: NaValues,
        *,
        decimal: str = "",
        presumed: str = ".",
        percents: bool = False,
        unit: str = "",
        ramps: Sequence[Ramp] = (),
        needs_knots: bool = False,
        early_values: dict[float, float] | None = None,
        **indicator: bool,
    ) -> None:
        super().__init__(name, na_values, **indicator)
        self.decimal = decimal
        self.presumed = presumed
        self.percents = percents
        self.unit = unit
        self.ramps = ramps
        self.needs_knots = needs_knots or bool(early_values)
        self.early_values = early_values

    def untrained(self, features: Features) -> Number:
        return Number(
            self.name,
            self.na_values,
            decimal=self.decimal,
            presumed=self.presumed,
            percents=self.percents,
            unit=self.unit,
            needs_knots=features.curves,
            indicates_missing=features.missing_indicators,
        )

    def separator(self) -> str:
        return self.decimal or self.presumed

    def parse(self, cell: object) -> Value:
        if isinstance(cell, (float, int)) and abs(cell) < LARGEST and cell not in self.na_values:
            return float(cell)  # most cells from Python, and quick
        return super().parse(cell)

    def convert(self, cell: Value) -> float:
        value = plain_number(cell) if self.separator() == "." or not isinstance(cell, str) else None
        if value is None and isinstance(cell, str):
            value = self._as_written(cell)
        if value is None:
            raise InputError(f"{shown(cell)} is not a finite number. {REMEDY}")
        return value

    def _as_written(self, text: str) -> float | None:
        if self.unit:
            number, unit = split_unit(text)
            if unit == self.unit:
                text = number
            elif any(x in text and x != self.unit for x in UNITS):
                raise InputError(f"{shown(text)} is not in its column's unit, {shown(self.unit)}")
        with_point, with_comma = number_readings(BOOLEANS.get(text.lower(), text))
        if "%" in text and not self.percents:
            raise InputError(f"{shown(text)} has a % sign, as no training cell had: remove it")
        if with_point is None or with_point == with_comma:
            return with_comma
        if with_comma is None:
            return with_point
        separator = self.decimal or separator_shown(text)
        if not separator and self.presumed and self.presumed in text:
            separator = self.presumed
        if not separator:
            question = f"is {shown(text)} {with_point:g} or {with_comma:g}?"
            raise InputError(f"{question} Pass --decimal . or --decimal , (in Python, Features)")
        return with_point if separator == "." else with_comma

    def parse_all(self, cells: Iterable[object]) -> Sequence[float]:
        if isinstance(cells, array) and not has_numbers(self.na_values):  # they are parsed already
            return cells
        return array("d", cast("list[float]", super().parse_all(cells)))

    def update(self, values: Sequence[float], weights: Vector) -> None:
        """The first values settle the knots. A stream gathers `early_values` till it has enough."""
        super().update(values, weights)
        if not self.needs_knots:
            return
        early = self.early_values or {}
        weight_of = weight_of_each([*early, *values], [*early.values(), *weights])
        if self.early_values is None or are_enough_for_knots(weight_of):
            ramps = ramps_between(self.name, knots(weight_of))
            self.needs_knots, self.early_values, self.ramps = False, None, ramps
        else:
            self.early_values = weight_of

    def transform_one(self, value: float) -> Terms:
        terms: Terms = super().transform_one(value) if self.has_indicator else {self.name: value}
        for title, low, high in self.ramps:
            if value <= low:
                terms[title] = 0.0
            elif value >= high:
                terms[title] = 1.0
            else:  # NaN comes here too, and stays NaN
                terms[title] = (value - low) / (high - low)
        return terms

    def transform(self, values: Sequence[float]) -> Iterable[KeyCells]:
        if len(self.term_names()) > 1:
            return super().transform(values)
        return [(self.name, range(len(values)), values)]

    def term_names(self) -> list[Hashable]:
        return [*super().term_names(), *(title for title, _, _ in self.ramps)]

    def is_plain_number(self) -> bool:
        return not (self.ramps or self.needs_knots or self.indicates_missing)

    def details(self) -> list[str]:
        commas = ["decimal commas"] if self.separator() == "," else []
        return [*commas, "with a curve"] if self.ramps else commas


class Date(Quantity):
    """A trend, in days, and the categories weekday and month; and hour, if it `has_hours`.

    Nothing is known of the trend outside the `span` of the training dates, so it stops there.

    >>> Date("at", set(), span=[0, 30]).transform_one("1971-01-01")
    {'at': 30, 'at.weekday': 'Fri', 'at.month': 'Jan'}
    """

    kind = "date"

    def __init__(
        self,
        name: Hashable,
        na_values: NaValues,
        *,
        day_first: bool | None = None,
        has_hours: bool = False,
        span: Sequence[float] = (),
        omits_trend: bool = False,
        **indicator: bool,
    ) -> None:
        super().__init__(name, na_values, **indicator)
        self.day_first = day_first
        self.has_hours = has_hours
        self.span = span
        self.omits_trend = omits_trend

    def untrained(self, features: Features) -> Date:
        return Date(
            self.name,
            self.na_values,
            day_first=self.day_first,
            indicates_missing=features.missing_indicators,
        )

    def convert(self, cell: Value) -> str:
        text = cell if isinstance(cell, str) else f"{cell:.0f}"
        if text[len("yyyymmdd") :] == ".0":  # as pandas writes them beside missing values
            text = text[: len("yyyymmdd")]
        day_first, month_first = date_readings(text)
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

    def update(self, values: Sequence[Value], weights: Vector) -> None:
        """The first dates settle the span. They are written so that they sort in order of time."""
        super().update(values, weights)
        dates = [value for value in set(values) if isinstance(value, str)]
        if any(len(date) > DATE_LENGTH for date in dates):
            self.has_hours = True
        if dates and not (self.span or self.omits_trend):
            self.span = [fields_of(min(dates))[0], fields_of(max(dates))[0]]

    def transform_one(self, value: Value) -> Terms:
        if not isinstance(value, str):
            return super().transform_one(value)
        trend, days, month, hour = fields_of(value)
        if self.span:
            first, last = self.span
            trend = min(max(trend, first), last)
        terms = super().transform_one(trend)
        if self.omits_trend:
            del terms[self.name]
        terms[f"{self.name}.weekday"] = WEEKDAYS[days % 7]
        terms[f"{self.name}.month"] = MONTHS[month - 1]
        if self.has_hours:
            terms[f"{self.name}.hour"] = f"{hour:02d}"
        return terms

    def term_names(self) -> list[Hashable]:
        return [*super().term_names(), *(f"{self.name}.{x}" for x in ("weekday", "month", "hour"))]

    def details(self) -> list[str]:
        order = {True: ["day first"], False: ["month first"], None: []}[self.day_first]
        return [*order, "with hours"] if self.has_hours else order


class Category(Column):
    """A cell is the level of the same spelling, or else the only one of the same meaning.

    If it `ignores_case`, spellings with one `level_key` are one level, named by the commonest.
    """

    kind = "category"

    def __init__(
        self,
        name: Hashable,
        na_values: NaValues,
        *,
        levels: Iterable[str] = (),
        ignores_case: bool = False,
        omits_lone_levels: bool = False,
    ) -> None:
        super().__init__(name, na_values)
        self.ignores_case = ignores_case
        self.omits_lone_levels = omits_lone_levels
        self.levels: set[str] = set()
        self.by_key: dict[str, str] = {}
        self.by_meaning: dict[Value, str | None] = {}  # None where several levels mean the same
        self._add_levels(levels)

    def untrained(self, features: Features) -> Category:
        return self.with_levels(())

    def with_levels(self, levels: Iterable[str]) -> Category:
        rules = {"ignores_case": self.ignores_case, "omits_lone_levels": self.omits_lone_levels}
        return Category(self.name, self.na_values, levels=levels, **rules)

    def _key(self, text: str) -> str:
        return level_key(text) if self.ignores_case else text

    def _add_levels(self, levels: Iterable[str]) -> None:
        for level in set(levels) - self.levels:
            sense = meaning(level)
            is_ambiguous = sense in self.by_meaning and self.by_meaning[sense] != level
            self.by_meaning[sense] = None if is_ambiguous else level
            self.by_key[self._key(level)] = level
            self.levels.add(level)  # last, so that an interrupted update can be repeated

    def level_of(self, text: str) -> str | None:
        """The level that this text stands for, or None if training never saw it."""
        if text in self.levels:
            return text
        if not self.levels:  # as when training rows are parsed
            return None
        return self.by_key.get(self._key(text)) or self.by_meaning.get(meaning(text))

    def parse(self, cell: object) -> Value:
        if type(cell) is str and cell in self.levels and cell not in self.na_values:
            return cell  # as nearly every cell is, once there are levels
        if is_duration(cell) and cell == cell:
            cell = str(cell)  # its level is its spelling, and not its number of days
        return super().parse(cell)

    def convert(self, cell: Value) -> str:
        if isinstance(cell, float) and cell % 1 == 0:
            cell = int(cell)
        text = str(cell)
        return self.level_of(text) or text

    def update(self, values: Sequence[Value], weights: Vector) -> None:
        """If most rows have a level of their own, its weight would just tell one row's label."""
        counts = {x: n for x, n in Counter(values).items() if isinstance(x, str)}
        spellings: dict[str, list[str]] = {}  # of each new level, with the commonest first
        for text in sorted(sorted(counts), key=counts.__getitem__, reverse=True):
            if self.level_of(text) not in self.levels:
                spellings.setdefault(self._key(text), []).append(text)
        levels = {found[0] for found in spellings.values()}
        lone = {text for text, *others in spellings.values() if counts[text] == 1 and not others}
        if lone:  # a row with a whole weight stands for that many
            lone.difference_update(x for x, n in zip(values, weights) if n > 1 and not n % 1)
        are_most = len(lone) >= MANY_LONE_LEVELS and 2 * len(lone) > sum(counts.values())
        self._add_levels(levels - lone if are_most and self.omits_lone_levels else levels)

    def transform_one(self, value: Value) -> Terms:
        if value in self.levels or not isinstance(value, str):
            return {self.name: value}
        level = self.level_of(value)  # a fold's held-out rows were parsed before it had levels
        return {self.name: level} if level else {}

    def transform(self, values: Sequence[Value]) -> Iterable[KeyCells]:
        others = {x: self.level_of(x) for x in set(values) - self.levels if isinstance(x, str)}
        if not others:
            return [(self.name, range(len(values)), values)]
        levels = [others.get(x, x) if isinstance(x, str) else None for x in values]
        rows = [i for i, level in enumerate(levels) if level]
        return [(self.name, rows, [levels[i] for i in rows])] if rows else []

    def describe(self) -> str:
        return f"category, {len(self.levels)} levels"


class Text(Column):
    """A term for each token, weighted by TF-IDF. The `prefix` keeps them apart from other terms.

    Of `n_texts` in training, `frequencies` says how many had each term. In place of a text, a
    value may be the names of its terms.
    """

    kind = "text"

    def __init__(
        self,
        name: Hashable,
        na_values: NaValues,
        *,
        prefix: str,
        ngrams: int = 1,
        token_rules: int = TOKEN_RULES,
        n_texts: float = 0,
        frequencies: dict[str, float] | None = None,
    ) -> None:
        super().__init__(name, na_values)
        self.prefix = prefix
        self.ngrams = ngrams
        self.token_rules = token_rules
        self.n_texts = n_texts
        self.frequencies = frequencies or {}

    def untrained(self, features: Features) -> Text:
        return Text(self.name, self.na_values, prefix=self.prefix, ngrams=features.ngrams)

    def parse(self, cell: object) -> str:
        """No text is missing: it may have no words, and NA may be one."""
        value = cleaned(cell)
        return str(value) if value == value else ""

    def parse_all(self, cells: Iterable[object]) -> Sequence[Value]:
        return list(map(self.parse, cells))

    def split(self, text: str) -> list[str]:
        """The name of each token's term."""
        found = tokens(text, self.ngrams, self.token_rules)
        return [self.prefix + token for token in found] if self.prefix else found

    def prepare(self, values: Sequence[Any]) -> Sequence[Any]:
        return _SplitTexts(values, self)

    def update(self, values: Sequence[Iterable[str]], weights: Vector) -> None:
        """The values must have come from `prepare`."""
        self.n_texts += sum(weights)  # first, so that an interruption leaves no frequency above it
        by_weight: dict[float, list[Iterable[str]]] = {}
        for names, weight in zip(values, weights):
            by_weight.setdefault(weight, []).append(names)
        for weight, texts in by_weight.items():
            for name, count in Counter(chain.from_iterable(map(dict.fromkeys, texts))).items():
                self.frequencies[name] = self.frequencies.get(name, 0) + weight * count

    def transform_one(self, value: Any) -> Terms:
        counts = counted(self.split(value) if isinstance(value, str) else value)
        n_texts, frequencies = self.n_texts, self.frequencies
        known = [name for name in counts if name in frequencies]
        idfs = [idf(n_texts, frequencies[name]) for name in known]
        return dict(zip(known, tf_idf(map(counts.__getitem__, known), idfs, TEXT_LENGTH)))

    def transform(self, values: Sequence[Any]) -> Iterable[KeyCells]:
        return cells_by_key(list(map(self.transform_one, values)))

    def term_names(self) -> list[Hashable]:
        return []  # each token stands for itself

    def idfs(self) -> Vector:
        """The idf of each term, in the order of `frequencies`."""
        return [idf(self.n_texts, frequency) for frequency in self.frequencies.values()]

    def spreads(self) -> Vector:
        """About the root mean square of each term, in the same order."""
        squares = [n * weight**2 for n, weight in zip(self.frequencies.values(), self.idfs())]
        total = sum(squares)
        return [TEXT_LENGTH * (square / total) ** 0.5 for square in squares]


class WordCounts(Text):
    """A text in a model file of version 1. A term's value is how often its word comes."""

    def split(self, text: str) -> list[str]:
        return [name for name, count in words(text, self.prefix).items() for _ in range(count)]

    def update(self, values: Sequence[Any], weights: Vector) -> None:
        """Counts need no frequencies."""

    def transform_one(self, value: Any) -> Any:
        return counted(self.split(value) if isinstance(value, str) else value)


class _SplitTexts(Sequence[Any]):
    """The names of each text's terms. A text is split once, when it is first asked for."""

    def __init__(self, texts: Sequence[Any], column: Text) -> None:
        self.items = list(texts)
        self.column = column

    def __len__(self) -> int:
        return len(self.items)

    def __getitem__(self, i: Any) -> Any:
        if isinstance(self.items[i], str):
            self.items[i] = tuple(map(intern, self.column.split(self.items[i])))
        return self.items[i]


def are_numbers(columns: Iterable[Column]) -> bool:
    return all(isinstance(column, (Number, Empty)) for column in columns)


def have_decimal_commas(columns: Iterable[Column]) -> bool:
    return any(isinstance(column, Number) and column.decimal == "," for column in columns)


def plain_columns(terms: Sequence[Term]) -> list[Column]:
    """The columns that give these terms, for a model that was fitted on plain rows."""
    levels: dict[Hashable, set[str]] = {name: set() for name, _ in terms}
    for name, level in terms:
        if level is not None:
            levels[name].add(level)
    return [
        Category(name, NA_VALUES - found, levels=found) if found else Number(name, NA_VALUES)
        for name, found in levels.items()
    ]

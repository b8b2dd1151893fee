"""Works out which kind each column of a table is, and how its cells are written."""

from __future__ import annotations

import re
from array import array
from collections import Counter
from contextlib import suppress
from itertools import islice
from math import hypot, isnan, nan
from typing import Any, Hashable, Iterable, Mapping, NamedTuple, Sequence, cast

from ..data.folds import read_groups
from ..data.terms import LARGEST
from ..errors import InputError, listed
from .cells import AROUND_DIGITS, Value, cleaned, is_number, separator_shown
from .columns import Category, Column, Date, Empty, Number, Text
from .dates import date_readings
from .options import Features, NaValues, has_numbers, na_values_of
from .table import Table

GLANCE = 1000  # cells with a point, in a column of plain numbers: enough to show its separator

# Beside numbers, the types that may be in a category. `cleaned` itself refuses collections.
LEVEL_TYPES = (
    "str NoneType NAType bool bool_ Enum UUID date datetime64 timedelta timedelta64".split()
)


class Inferred(NamedTuple):
    """What a column's cells show, before they are parsed."""

    kind: str
    separators: frozenset[str] = frozenset()  # the decimal separators that some cell shows
    has_punctuation: bool = False  # has any cell a point or a comma?
    percents: bool = False
    day_first: bool | None = None
    floats: Sequence[float] | None = None  # the values, if `float` reads every cell


def infer_types(table: Table, features: Features) -> Table:
    """The table of the columns that take part, with their schema and their cells parsed."""
    na_values = na_values_of(features)
    given = _given_kinds(list(table.cells), features)
    inferred = {}
    for name in table.cells:
        if name not in given:
            inferred[name] = infer_type(table.iter_column(name), na_values)
            if inferred[name].kind == "category" and not table.places:  # a file has no odd types
                _check_types(table, name)
        elif given[name] != "drop":
            inferred[name] = Inferred(given[name])
    if not inferred:
        raise InputError("no column is left to learn from: check what is dropped")
    all_separators = frozenset().union(*(found.separators for found in inferred.values()))

    def new_column(name: Hashable, found: Inferred) -> Column:
        if found.kind == "number":
            separators = found.separators or all_separators
            return Number(
                name,
                na_values,
                decimal=features.decimal or only(separators),
                presumed="" if separators else _presumed_separator(table, name, found),
                percents=found.percents,
            )
        if found.kind == "date":
            day_first = found.day_first if features.day_first is None else features.day_first
            return Date(name, na_values, day_first=day_first)
        if found.kind == "text":
            return Text(name, na_values, prefix=f"{name}:" if len(inferred) > 1 else "")
        return Category(name, na_values) if found.kind == "category" else Empty(name, na_values)

    schema = [new_column(name, found) for name, found in inferred.items()]
    return table.parsed(schema, known_values(schema, inferred), is_training=True)


def _check_types(table: Table, name: Hashable) -> None:
    """Any object has a `str`, but that of an unknown type must not quietly become a level."""
    for kind in set(map(type, table.iter_column(name))):
        is_known = any(base.__name__ in LEVEL_TYPES for base in kind.__mro__)
        if not (is_known or hasattr(kind, "__round__") or hasattr(kind, "__len__")):
            i = list(map(type, table.iter_column(name))).index(kind)
            raise InputError(
                f"{table.locate(i, name)}: a cell of the type {kind.__name__} is not understood."
                " Make it a number or a string, or name the column in Features(categorical=...)"
            )


def with_empty_inferred(columns: Sequence[Column], raw: Table, features: Features) -> list[Column]:
    """The same columns, except that each empty one gets the kind that these later cells show."""
    inferred = []
    for column in columns:
        if isinstance(column, Empty):
            spellings = [x for x in column.na_values if isinstance(x, str)]
            notation = Features(
                missing_values=spellings, decimal=features.decimal, day_first=features.day_first
            )
            alone = raw.replace(cells={column.name: raw.cells[column.name]})
            [column] = infer_types(alone, notation).schema
        inferred.append(column)
    return inferred


def known_values(
    schema: Iterable[Column], inferred: Mapping[Hashable, Inferred]
) -> dict[Hashable, Sequence[float]]:
    """The values that inference has found already, where the column would parse them alike."""
    values = {}
    for column in schema:
        found = inferred.get(column.name)
        if not (isinstance(column, Number) and found and found.floats):
            continue
        if column.separator() == "." or not found.has_punctuation:
            values[column.name] = found.floats
    return values


def _given_kinds(names: list[Hashable], features: Features) -> dict[Hashable, str]:
    given: dict[Hashable, str] = {"": "drop"}  # the row names that pandas and R write
    chosen = {"category": features.categorical, "text": features.text, "drop": features.drop}
    present = set(names)
    for kind, columns in chosen.items():
        for name in columns:
            if name not in present:
                raise InputError(f"there is no column {name!r}: use one of {listed(names)}")
            given[name] = kind
    return given


def only(separators: frozenset[str]) -> str:
    """The one that there is; or "" if there is none, or both."""
    return min(separators) if len(separators) == 1 else ""


def _presumed_separator(table: Table, name: Hashable, found: Inferred) -> str:
    """The one that is usual in such a file, or a point. But beside 950, 1.200 may well be 1200."""
    if table.usual_decimal:
        return table.usual_decimal
    texts = (str(cell).strip().strip(AROUND_DIGITS) for cell in table.iter_column(name))
    is_unclear = found.has_punctuation and any(len(x) == 3 and x.isdigit() for x in texts)
    return "" if is_unclear else "."


def infer_type(column: Iterable[Any], na_values: NaValues) -> Inferred:
    """A column holds numbers or dates if half of its cells do, of those that are not missing."""
    is_complete = isinstance(column, array) and (column.typecode == "B" or hypot(*column) < LARGEST)
    if is_complete and not has_numbers(na_values):  # as a frame's numbers usually are
        return Inferred("number", floats=cast("array[float]", column))
    cells = list(column)
    types = set(map(type, cells))
    floats = _as_floats(cells, types, na_values)
    if floats is not None:
        pointed = list(islice((x for x in cells if x and "." in x), GLANCE)) if str in types else []
        shown = islice(filter(None, (separator_shown(x.strip()) for x in pointed)), 1)
        return Inferred("number", frozenset(shown), has_punctuation=bool(pointed), floats=floats)

    counts: Counter[Value] = Counter()
    try:
        for cell, count in Counter(cells).items():
            value = cleaned(cell)
            if value == value and value not in na_values:
                counts[str(value) if isinstance(value, bool) else value] += count
    except (TypeError, InputError):  # parsing that cell will say where it is
        return Inferred("category")
    if not counts:
        return Inferred("empty")
    half = sum(counts.values()) / 2
    texts = [x for x in counts if isinstance(x, str)]

    others = [x for x in texts if not is_number(x)]
    if sum(counts[x] for x in others) <= half:
        punctuated = [x for x in texts if "." in x or "," in x]
        separators = frozenset(filter(None, map(separator_shown, punctuated)))
        return Inferred("number", separators, bool(punctuated), any("%" in x for x in texts))

    dates = {x: found for x, found in zip(others, map(date_readings, others)) if any(found)}
    if sum(counts[x] for x in dates) >= half:
        orders = (
            bool(day_first) for day_first, other in dates.values() if not (day_first and other)
        )
        return Inferred("date", day_first=next(orders, None))
    return Inferred("category")


def _as_floats(cells: list[Any], types: set[type], na_values: NaValues) -> Sequence[float] | None:
    """The usual column of numbers, all in C; None for one that needs a closer look."""
    if types - {type(None)} == {str}:
        if "_" in "".join(filter(None, cells)) or has_numbers(na_values):
            return None
    elif not types <= {int, float, type(None)}:
        return None
    if types == {int} and not has_numbers(na_values):
        with suppress(OverflowError):  # as bytes, pixels and counts are smaller and quicker to fit
            return array("B", cells)
    missing: Any = dict.fromkeys([None, *na_values], nan)
    may_be_missing = not types <= {int, float} or has_numbers(na_values)
    try:
        values = array("d", map(float, map(missing.get, cells, cells)) if may_be_missing else cells)
    except (ValueError, OverflowError):
        return None
    if sum(map(abs, values)) < LARGEST:  # so none is missing, and none is too large
        return values
    is_too_large = any(map(LARGEST.__le__, map(abs, values)))
    return None if is_too_large or all(map(isnan, values)) else values


def read_times(cells: list[Any], notation: Features) -> list[Any]:
    """Values that sort in order of time. Text is read as a column is, so "9" is before "10"."""
    read_groups(cells, len(cells), "times")
    texts = [cell.strip() for cell in cells if isinstance(cell, str)]
    if not texts:
        return cells
    table = infer_types(Table({"times": cells}, range(len(cells))), notation)
    if table.schema[0].kind in ("number", "date"):
        return read_groups(list(table.column("times")), len(cells), "times")
    # Periods such as 2024-03 and 2024Q1 are in order as text, if they are all written alike.
    shapes = {re.sub(r"\d", "0", text) for text in texts}
    if len(texts) == len(cells) and len(shapes) == 1 and re.fullmatch(r"0000\D+0+", min(shapes)):
        return texts
    raise InputError("the times must be all numbers, all dates, or all periods such as 2024-03")

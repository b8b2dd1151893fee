"""Works out what each column of some records is, and reads its cells. See docs/records.md."""

from __future__ import annotations

from array import array
from collections import Counter
from itertools import islice
from math import isnan, nan
from typing import Any, Hashable, Iterable, Mapping, NamedTuple, Sequence

from ..errors import InputError
from .choices import Features, markers_of
from .encoder.dates import date_readings
from .encoder.fields import Category, Date, Field, Markers, Number, Value, WeightedText, cleaned
from .encoder.numbers import LARGEST, mark_shown, number_readings
from .encoder.whole import listed
from .records import Records, read_column

GLANCE = 1000  # cells with a point, in a column of plain numbers: enough to show its mark


class Survey(NamedTuple):
    """What a column's cells show, before any is read."""

    kind: str
    marks: frozenset[str] = frozenset()  # decimal marks that some cell gives away
    has_marks: bool = False
    percents: bool = False
    day_first: bool | None = None
    plain: Sequence[float] | None = None  # the values, if `float` reads every cell


def recognise(records: Records, features: Features, usual_mark: str = "") -> Records:
    """The columns that take part, each with its field, and with its cells read.

    `usual_mark` is the decimal mark that is to be expected in this kind of file.
    """
    markers = markers_of(features)
    given = _given_kinds(list(records.columns), features)
    surveys = {
        name: Survey(given[name]) if name in given else survey(list(cells), markers)
        for name, cells in records.columns.items()
        if given.get(name) != "drop"
    }
    if not surveys:
        raise InputError("no column is left to learn from: check what is dropped")
    all_marks = frozenset().union(*(found.marks for found in surveys.values()))

    fields: list[Field] = []
    for name, found in surveys.items():
        if found.kind == "number":
            marks = found.marks or all_marks
            decimal = features.decimal or only(marks) or ""
            presumed = "" if marks else usual_mark or _presumed_mark(records.columns[name], found)
            notation = {"decimal": decimal, "presumed": presumed}
            fields.append(Number(name, markers, **notation, percents=found.percents))
        elif found.kind == "date":
            day_first = found.day_first if features.day_first is None else features.day_first
            fields.append(Date(name, markers, day_first=day_first, has_hours=False))
        elif found.kind == "category":
            fields.append(Category(name, markers, levels=()))
        elif found.kind == "text":
            prefix = f"{name}:" if len(surveys) > 1 else ""
            fields.append(
                WeightedText(name, markers, prefix=prefix, ngrams=1, n_texts=0, frequencies={})
            )
        else:
            fields.append(Field(name, markers))
    return read_cells(records, fields, surveys, is_training=True)


def _given_kinds(names: list[Hashable], features: Features) -> dict[Hashable, str]:
    given: dict[Hashable, str] = {"": "drop"}  # the row names that pandas and R write
    chosen = {"category": features.categorical, "text": features.text, "drop": features.drop}
    for kind, columns in chosen.items():
        for name in columns:
            if name not in names:
                raise InputError(f"there is no column {name!r}: use one of {listed(names)}")
            given[name] = kind
    return given


def only(choices: frozenset[Any]) -> Any:
    return min(choices) if len(choices) == 1 else None


def _presumed_mark(cells: Iterable[object], found: Survey) -> str:
    """A point; but beside 950, 1.200 may well be 1200."""
    texts = (cell.strip() for cell in cells if isinstance(cell, str))
    return "" if found.has_marks and any(len(x) == 3 and x.isdigit() for x in texts) else "."


def survey(cells: list[Any], markers: Markers) -> Survey:
    """A column holds numbers or dates if half of its cells do, of those that are not missing."""
    plain = _plain_numbers(cells, markers)
    if plain is not None:
        pointed = list(islice((x for x in cells if isinstance(x, str) and "." in x), GLANCE))
        marks = islice(filter(None, (mark_shown(x.strip()) for x in pointed)), 1)
        return Survey("number", frozenset(marks), has_marks=bool(pointed), plain=plain)

    counts: Counter[Value] = Counter()
    try:
        for cell, count in Counter(cells).items():
            value = cleaned(cell)
            if value == value and value not in markers:
                counts[str(value) if isinstance(value, bool) else value] += count
    except (TypeError, InputError):  # reading that cell will say where it is
        return Survey("category")
    if not counts:
        return Survey("empty")
    half = sum(counts.values()) / 2
    texts = [x for x in counts if isinstance(x, str)]

    others = [x for x in texts if number_readings(x) == (None, None)]
    if sum(counts[x] for x in others) <= half:
        marked = [x for x in texts if "." in x or "," in x]
        shown = frozenset(filter(None, map(mark_shown, marked)))
        return Survey("number", shown, bool(marked), percents=any("%" in x for x in texts))

    dates = {x: found for x, found in zip(others, map(date_readings, others)) if any(found)}
    if sum(counts[x] for x in dates) >= half:
        orders = (
            bool(day_first) for day_first, other in dates.values() if not (day_first and other)
        )
        return Survey("date", day_first=next(orders, None))
    return Survey("category")


def _plain_numbers(cells: list[Any], markers: Markers) -> Sequence[float] | None:
    """The usual column of numbers, all in C; None for one that needs a closer look."""
    gaps: Any = dict.fromkeys([None, *markers], nan)
    try:
        values = array("d", map(float, map(gaps.get, cells, cells)))
    except (TypeError, ValueError, OverflowError):
        return None
    types = set(map(type, cells)) - {type(None)}
    if types == {str}:
        if "_" in "".join(filter(None, cells)) or not all(isinstance(x, str) for x in markers):
            return None
    elif not types <= {int, float}:
        return None
    is_too_large = any(map(LARGEST.__le__, map(abs, values)))
    return None if is_too_large or all(map(isnan, values)) else values


def read_cells(
    records: Records,
    fields: Sequence[Field],
    surveys: Mapping[Hashable, Survey],
    *,
    is_training: bool = False,
) -> Records:
    columns: dict[Hashable, Sequence[Value]] = {}
    for field in fields:
        found = surveys.get(field.name)
        if found and found.plain and _reads_as_float_does(field, found):
            columns[field.name] = found.plain
        elif field.kind in ("number", "empty"):
            columns[field.name] = array("d", _values(records, field, is_training=is_training))
        else:
            columns[field.name] = _values(records, field, is_training=is_training)
    return Records(columns, records.n, records.order, fields)


def _reads_as_float_does(field: Field, found: Survey) -> bool:
    return isinstance(field, Number) and (field.reads_floats or not found.has_marks)


def _values(records: Records, field: Field, *, is_training: bool) -> list[Any]:
    cells = records.columns[field.name]
    try:
        return read_column(field, cells)
    except (TypeError, InputError):
        values = []
    for i, cell in enumerate(cells):
        try:
            values.append(field.read(cell))
        except InputError as error:
            flags = "--categorical or --drop" if isinstance(cell, str) else "--drop"
            advice = f". Or name the column in {flags}" if is_training else ""
            raise InputError(f"{records.place(i, field.name)}: {error}{advice}") from None
    return values

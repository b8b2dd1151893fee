"""What a user is told about a file: how it was read, and what it probably does not mean."""

from __future__ import annotations

import re
from collections import Counter
from itertools import islice
from math import isfinite
from typing import Hashable, Iterable, Mapping, NamedTuple, Sequence
from unicodedata import normalize

from ..data.labels import Label
from ..data.layout import Layout
from ..data.table import Table
from ..features.cells import UNITS, listed
from ..features.columns import Category, Column, Date, have_decimal_commas
from ..features.text import is_unspaced
from .labels import to_float

SHORT = 125  # characters; with the program's name before it, under two lines of any terminal
MAX_TWINS = 3  # groups, for each column; and columns with any
SAMPLE_CELLS = 200_000  # the diagnostics of columns come from about this many
ID_ROWS = 10  # fewer rows than this are often all different by accident
ID_FRACTION = 0.9  # of the rows: a column with so many different values may be an id
ID_DIGITS = 8
SENTENCE_WORDS = 3

_WITH_UNIT = re.compile(r"[-+]?\d[\d.,]*\s?(\D{1,10})").fullmatch
_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|key|index|no|number|rownames))$|[a-z]I[dD]$").search
_SHORT_DATE = re.compile(r"\d\d?([-/. ])(\d\d?|[A-Za-z]{3})\1\d\d( [\d: APM]+)?").fullmatch
_TOTAL = re.compile(r"(grand )?totals?:?|sum:?", re.IGNORECASE).fullmatch


class Fact(NamedTuple):
    """In full, and in brief for when the line would be too long."""

    full: str
    brief: str


def _about(title: str, names: Sequence[Hashable], brief: str) -> list[Fact]:
    return [Fact(f"{title} {some(names)}", brief.format(len(names)))] if names else []


def reading_facts(layout: Layout, schema: Sequence[Column], weights: str | None) -> list[Fact]:
    def named(kind: str) -> list[Hashable]:
        return [column.name for column in schema if column.kind == kind]

    label = f"label {some([layout.label])}"
    facts = [] if layout.label is None else [Fact(label, label)]
    facts += _about("weights in", [weights] if weights else [], "weighted")
    facts += _about("categories in", named("category"), "{} categorical")
    facts += _about("dates in", named("date"), "{} dated")
    facts += _about("words in", named("text"), "{} text")
    used = {layout.label, weights, *(str(column.name) for column in schema)}
    facts += _about("dropped", [name for name in layout.columns if name not in used], "dropped {}")
    if not layout.header:
        facts.append(Fact("no header", "no header"))
    if have_decimal_commas(schema):
        facts.append(Fact("decimal commas", "decimal commas"))
    for day_first, title in (True, "day first"), (False, "month first"):
        names = [x.name for x in schema if isinstance(x, Date) and x.day_first is day_first]
        facts += _about(f"{title} in", names, title)
    return facts


def missing_facts(counts: Mapping[Hashable, int], *, fills: bool) -> list[Fact]:
    total = f"{'filled' if fills else 'found'} {sum(counts.values()):,} missing cells"
    return _about(f"{total} in", list(counts), total)


def headline(size: str, classes: list[Label], facts: Sequence[Fact]) -> str:
    """The longest facts are made brief until it is short."""
    count = f"{len(classes)} classes"
    facts = [Fact(size, size), Fact(f"{count} ({some(classes)})", count), *facts]
    parts = [fact.full for fact in facts]
    for i in sorted(range(len(facts)), key=lambda i: len(facts[i].brief) - len(facts[i].full)):
        if len("; ".join(parts)) > SHORT:
            parts[i] = facts[i].brief
    return "; ".join(parts)


def count_unseen(table: Table, training: Table | None = None) -> Counter[Hashable]:
    """For each category, how many cells are none of its levels.

    The levels are the column's own, or those in the `training` table if there is one.
    """
    counts: Counter[Hashable] = Counter()
    if not len(table):
        return counts
    for column in table.schema:
        if isinstance(column, Category):
            if training is not None:
                column = Category(column.name, column.na_values)
                column.update(training.column(column.name), weights=[])  # levels need no weights
            for value, count in Counter(table.column(column.name)).items():
                if not column.transform_one(value):
                    counts[column.name] += count
    return counts


def unseen_notices(counts: Counter[Hashable]) -> list[str]:
    if not counts:
        return []
    cells = f"{sum(counts.values()):,} cells" if sum(counts.values()) > 1 else "1 cell"
    return [f"unseen levels add nothing: {cells} in {some(counts)}"]


def column_diagnostics(raw: Table, schema: Sequence[Column]) -> list[str]:
    """They change nothing that is read."""
    n = min(len(raw), SAMPLE_CELLS // len(schema) + 1)
    ids, texts, dated, measured, mixed = [], [], [], [], []
    notices: list[str] = []
    for column in schema:
        name, kind = column.name, column.kind
        distinct = set(map(str, islice(raw.cells[name], n))) - {"None"} - column.na_values
        are_different = len(distinct) >= max(ID_ROWS, ID_FRACTION * n) and len(schema) > 1
        if kind == "category" and _are_measurements(distinct):
            measured.append(name)
        elif kind == "category" and distinct and all(map(_SHORT_DATE, distinct)):
            dated.append(name)
        elif kind == "category" and 2 * len(distinct) > n and _are_sentences(distinct):
            texts.append(name)
        elif are_different and (kind == "category" or _are_serial(column, schema, distinct)):
            ids.append(name)
        elif kind == "category" and len(notices) < MAX_TWINS:
            notices += twins(sorted(distinct), f"in {some([name])}, the values")
        elif kind == "number" and _mixes_units(distinct):
            mixed.append(name)
    if measured:
        notices.append(
            f"numbers with a unit are categories, unless you remove it: {some(measured)}"
        )
    if dated:
        notices.append(f"dates are categories, unless their years have four digits: {some(dated)}")
    if mixed:
        notices.append(f"the signs of % or money differ, but nothing is converted: {some(mixed)}")
    if texts:
        notices.append(f"each sentence is a category, unless you pass --text: {some(texts)}")
    if ids:
        notices.append(f"may be an id, to leave out with --drop: {some(ids)}")
    return notices


def _are_sentences(values: set[str]) -> bool:
    """In a script without spaces, two characters make about a word."""
    lengths = (len(x.split()) + sum(map(is_unspaced, x[:20])) // 2 for x in values)
    return 2 * sum(1 for length in lengths if length >= SENTENCE_WORDS) > len(values)


def _are_serial(column: Column, schema: Sequence[Column], values: set[str]) -> bool:
    """Amounts differ too. So whole numbers must count up, be called ids, or be long and first."""
    if not all(map(str.isdecimal, values)):
        return False
    numbers = list(map(to_float, values))
    counts_up = max(numbers) - min(numbers) < len(numbers)
    is_long_key = column is schema[0] and max(map(len, values)) >= ID_DIGITS
    return counts_up or is_long_key or bool(_ID_NAME(str(column.name)))


def _mixes_units(values: set[str]) -> bool:
    """Two currencies; or 50% beside 0.5."""
    text = "".join(values)
    units = [unit for unit in UNITS if unit in text]
    if units == ["%"]:
        return any("%" not in value and to_float(value) != 0 for value in values)
    return len(units) > 1


def _are_measurements(values: set[str]) -> bool:
    """Several numbers, all with the same unit: 39.1 mm, 42 mm."""
    units = {match and match[1] for match in map(_WITH_UNIT, values)}
    return len(values) > 2 and len(units) == 1 and None not in units


def total_row(line: int, cells: list[str]) -> list[str]:
    """For a table's last row, where a spreadsheet keeps its sums."""
    return [f"line {line} may hold totals, but is read as a row"] if _TOTAL(cells[0]) else []


def unlikely_label(labels: Sequence[Label]) -> list[str]:
    """For a last column that is the label only by default."""
    count = len(set(labels))
    if len(labels) < ID_ROWS or 1 < count <= len(labels) / 2:
        return []
    kind = "one value" if count == 1 else f"{count:,} values"
    return [f"the last column has {kind}: if it is not the label, name that with --label"]


def lone_first_label(labels: Sequence[Label]) -> list[str]:
    """For a table that seems to have no header."""
    counts = Counter(labels)
    lone = [label for label, count in counts.items() if count == 1]
    if len(counts) < 3 or lone != [labels[0]]:
        return []
    return [f"only the first row is labelled {some(lone)}: if it holds names, pass --header"]


def full_stops(labels: Sequence[Label], matched: Sequence[Label]) -> list[str]:
    """For labels that were matched to a model's classes."""
    pairs = dict.fromkeys(zip(map(str, labels), map(str, matched)))
    changed = [f"{a} as {b}" for a, b in pairs if a.endswith(".") != b.endswith(".")]
    return [f"a label's full stop is ignored: read {some(changed)}"] if changed else []


def twins(values: Iterable[Hashable], what: str) -> list[str]:
    """Values that differ, but were probably meant as one."""
    groups: dict[float | str, list[Hashable]] = {}
    for value in values:
        number, word = to_float(str(value)), normalize("NFKC", str(value)).casefold().rstrip(".")
        groups.setdefault(number if isfinite(number) else word, []).append(value)
    found = [(isinstance(key, float), group) for key, group in groups.items() if len(group) > 1]
    return [
        f"{what} {some(group)} are the same {'number' if numeric else 'word'}, but stay apart"
        for numeric, group in found[:MAX_TWINS]
    ]


def some(items: Iterable[Hashable]) -> str:
    """The first few, on one line."""
    return " ".join(listed(list(items), lambda item: f"{item!s:.30}").split())

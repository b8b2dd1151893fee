"""What a user is told about a file: how it was read, and what it probably does not mean."""

from __future__ import annotations

import re
from collections import Counter
from itertools import islice
from math import isfinite
from typing import Hashable, Iterable, Mapping, NamedTuple, Sequence
from unicodedata import normalize

from ..data.labels import Label, to_float
from ..errors import some
from ..layout import Layout
from ..records.cells import UNITS
from ..records.columns import Category, Column, Date, have_decimal_commas
from ..records.diagnostics import ID, ID_ROWS, Misreadings, different_values, rows_to_look_at
from ..records.options import Features
from ..records.table import Table

SHORT = 125  # characters; with the program's name before it, under two lines of any terminal
MAX_TWINS = 3  # groups, for each column; and columns with any
ID_DIGITS = 8
FRACTIONAL_LABELS = 10  # classes may be called 1.5 or 4.5, but seldom more of them than this

_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|key|index|no|number|rownames))$|[a-z]I[dD]$").search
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
    return [f"levels that training never saw add nothing: {cells} in {some(counts)}"]


def column_diagnostics(raw: Table, schema: Sequence[Column], features: Features) -> list[str]:
    """The diagnostics that a fit in Python warns of, and milder ones."""
    n = rows_to_look_at(len(raw), len(schema))
    misreadings, mixed = Misreadings(features, n_columns=len(schema)), []
    notices: list[str] = []
    for column in schema:
        values = different_values(islice(raw.cells[column.name], n), column.na_values)
        if misreadings.add(column.name, column.kind, values, n):
            continue
        if column.kind == "category" and len(notices) < MAX_TWINS:
            notices += twins(sorted(values), f"in {some([column.name])}, the values")
        elif column.kind == "number" and _mixes_units(values):
            mixed.append(column.name)
        elif misreadings.are_all_different(values, n) and _are_serial(column, schema, values):
            misreadings.names[ID].append(column.name)
    if mixed:
        notices.append(
            f"currencies or percentages are mixed, and nothing is converted: {some(mixed)}"
        )
    return notices + misreadings.notices()


def _are_serial(column: Column, schema: Sequence[Column], values: list[str]) -> bool:
    """Amounts differ too. So whole numbers must count up, be called ids, or be long and first."""
    if column.kind != "number" or not all(map(str.isdecimal, values)):
        return False
    numbers = list(map(to_float, values))
    counts_up = max(numbers) - min(numbers) < len(numbers)
    is_long_key = column is schema[0] and max(map(len, values)) >= ID_DIGITS
    return counts_up or is_long_key or bool(_ID_NAME(str(column.name)))


def _mixes_units(values: list[str]) -> bool:
    """Two currencies; or 50% beside 0.5."""
    text = "".join(values)
    units = [unit for unit in UNITS if unit in text]
    if units == ["%"]:
        return any("%" not in value and to_float(value) != 0 for value in values)
    return len(units) > 1


def total_row(line: int, cells: list[str]) -> list[str]:
    """For a table's last row, where a spreadsheet keeps its sums."""
    return [f"line {line} may hold totals, but is read as a row"] if _TOTAL(cells[0]) else []


def unlikely_label(labels: Sequence[Label]) -> list[str]:
    """For a last column that is the label only by default."""
    count = len(set(labels))
    fractional = [label for label in set(labels) if to_float(str(label)) % 1 > 0]
    are_measurements = len(fractional) > FRACTIONAL_LABELS
    if len(labels) < ID_ROWS or (1 < count <= len(labels) / 2 and not are_measurements):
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
        f"{what} {some(group)} are the same {'number' if numeric else 'word'}, but are not merged"
        for numeric, group in found[:MAX_TWINS]
    ]

"""What a user is told about a file: how it was read, and which levels were new to a model."""

from __future__ import annotations

from collections import Counter
from typing import Hashable, Mapping, NamedTuple, Sequence

from ..data.labels import Label
from ..errors import some
from ..layout import Layout
from ..records.columns import MANY_LONE_LEVELS, Category, Date, have_decimal_commas
from ..records.table import Table

SHORT = 125  # characters; with the program's name before it, under two lines of any terminal


class Fact(NamedTuple):
    """In full, and in brief for when the line would be too long."""

    full: str
    brief: str


def _about(title: str, names: Sequence[Hashable], brief: str) -> list[Fact]:
    return [Fact(f"{title} {some(names)}", brief.format(len(names)))] if names else []


def reading_facts(layout: Layout, table: Table, weights: str | None) -> list[Fact]:
    """The label, and what is left out, are never made brief."""
    schema = table.schema

    def named(kind: str) -> list[Hashable]:
        return [column.name for column in schema if column.kind == kind]

    used = {layout.label, weights, *map(str, [*table.cells, *table.ids])}
    dropped = [name for name in layout.columns if name not in used]
    lone = [x.name for x in schema if isinstance(x, Category) and _has_no_repeats(x, table)]
    always: dict[str, Sequence[Hashable]] = {
        "label": [] if layout.label is None else [layout.label],
        "left out the ids in": table.ids,
        "dropped": dropped,
        "no level comes twice in": lone,
    }
    lines = [f"{title} {some(names)}" for title, names in always.items() if names]
    facts = [Fact(line, line) for line in lines]
    facts += _about("weights in", [weights] if weights else [], "weighted")
    facts += _about("categories in", named("category"), "{} categorical")
    facts += _about("dates in", named("date"), "{} dated")
    facts += _about("words in", named("text"), "{} text")
    if not layout.header:
        facts.append(Fact("no header", "no header"))
    if have_decimal_commas(schema):
        facts.append(Fact("decimal commas", "decimal commas"))
    for day_first, title in (True, "day first"), (False, "month first"):
        names = [x.name for x in schema if isinstance(x, Date) and x.day_first is day_first]
        facts += _about(f"{title} in", names, title)
    return facts


def _has_no_repeats(column: Category, table: Table) -> bool:
    """Then it keeps no level."""
    values = table.column(column.name)
    is_new = column.omits_lone_levels and not column.levels
    return is_new and len(set(values)) == len(values) >= MANY_LONE_LEVELS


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
                column = column.with_levels(())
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

"""One short line on how a file was read."""

from __future__ import annotations

from array import array
from collections import Counter
from math import isnan
from typing import Any, Hashable, Mapping, NamedTuple, Sequence

from ..features.encoder.fields import NAN, Date, Number
from ..features.labels import Label
from ..features.layout import Layout
from ..features.records import Records
from .doubts import some

SHORT = 125  # characters; with the program's name before it, under two lines of any terminal


class Fact(NamedTuple):
    """In full, and in brief for when the line would be too long."""

    full: str
    brief: str


def about(title: str, names: Sequence[Hashable], brief: str) -> list[Fact]:
    return [Fact(f"{title} {some(names)}", brief.format(len(names)))] if names else []


def reading_facts(layout: Layout, records: Records, weights: str | None) -> list[Fact]:
    label = f"label {some(layout.named('label'))}"
    facts = [Fact(label, label)] if layout.named("label") else []
    facts += about("weights in", [weights] if weights else [], "weighted")
    facts += about("categories in", layout.named("category"), "{} categorical")
    facts += about("dates in", layout.named("date"), "{} dated")
    facts += about("words in", layout.named("text"), "{} text")
    facts += about("dropped", [x for x in layout.named("drop") if x != weights], "dropped {}")
    if not layout.header:
        facts.append(Fact("no header", "no header"))
    if any(isinstance(x, Number) and x.decimal == "," for x in records.fields):
        facts.append(Fact("decimal commas", "decimal commas"))
    for day_first, title in (True, "day first"), (False, "month first"):
        names = [x.name for x in records.fields if isinstance(x, Date) and x.day_first is day_first]
        facts += about(f"{title} in", names, title)
    return facts


def gap_facts(gaps: Mapping[Hashable, int], *, fills: bool) -> list[Fact]:
    count = f"{'filled' if fills else 'found'} {sum(gaps.values()):,} missing cells"
    return about(f"{count} in", list(gaps), count)


def count_gaps(records: Records) -> Mapping[Hashable, int]:
    """For each column that has any."""
    return +Counter({name: _count_gaps(values) for name, values in records.columns.items()})


def _count_gaps(values: Sequence[Any]) -> int:
    if isinstance(values, array):
        return sum(map(isnan, values)) if isnan(sum(values)) else 0
    return values.count(NAN)  # it is always this very object


def headline(size: str, classes: list[Label], facts: Sequence[Fact]) -> str:
    """The longest facts are made brief until it is short."""
    count = f"{len(classes)} classes"
    facts = [Fact(size, size), Fact(f"{count} ({some(classes)})", count), *facts]
    parts = [fact.full for fact in facts]
    for i in sorted(range(len(facts)), key=lambda i: len(facts[i].brief) - len(facts[i].full)):
        if len("; ".join(parts)) > SHORT:
            parts[i] = facts[i].brief
    return "; ".join(parts)

"""The fields of a model that has none on record, from its layout and its terms."""

from __future__ import annotations

from collections import defaultdict
from typing import Hashable

from .choices import MISSING
from .encoder.fields import Category, Field, Number, Text
from .encoder.forgiving import ForgivingEncoder
from .layout import FEATURE_KINDS, Layout
from .rows import Term


def implied_fields(layout: Layout, terms: list[Term]) -> list[Field]:
    key_of = {str(name): name for name, _ in terms}
    levels: dict[Hashable, set[str]] = defaultdict(set)
    for name, level in terms:
        if level is not None:
            levels[name].add(level)
    is_alone = len(layout.named(*FEATURE_KINDS)) == 1
    decimal = "," if layout.decimal == "," else ""  # a point is also what was put for want of any

    fields: list[Field] = []
    for title, kind in layout.columns:
        name = key_of.get(title, title)
        if kind == "number":
            fields.append(Number(name, MISSING, decimal=decimal, presumed=".", percents=False))
        elif kind == "text":
            fields.append(Text(name, MISSING, prefix="" if is_alone else f"{name}:"))
        elif kind in FEATURE_KINDS:
            fields.append(Category(name, MISSING - levels[name], levels=levels[name]))
    return fields


def implied_encoder(
    layout: Layout, terms: list[Term], *, positional: bool
) -> ForgivingEncoder | None:
    """None unless the layout's columns account for every term."""
    fields = implied_fields(layout, terms)
    names = [field.name for field in fields]
    prefixes = tuple(field.prefix for field in fields if isinstance(field, Text))
    strays = {name for name, _ in terms}.difference(names)
    if not fields or not all(str(name).startswith(prefixes) for name in strays):
        return None
    return ForgivingEncoder(fields, names if positional else None)


def layout_kind(field: Field) -> str:
    return field.kind if field.kind in FEATURE_KINDS else "number"

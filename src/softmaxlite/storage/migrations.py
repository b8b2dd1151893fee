"""The fields of an earlier version's file, as the current version has them."""

from __future__ import annotations

from typing import Any

from ..data.terms import Term
from ..records.columns import Category, Column, Number, Text, WordCounts, plain_columns
from ..records.encoder import Encoder
from ..records.labels import affirmative
from ..records.options import NA_VALUES
from .schema import encoder_as_json, read_encoder, read_layout, read_terms
from .values import checked_list


def migrated(fields: dict[str, Any], version: int) -> dict[str, Any]:
    fields = dict(fields)
    if version == 1:
        fields["encoder"] = None
    encoder = fields.get("encoder")
    if version < 4 and isinstance(encoder, dict):
        if encoder.get("absent") == "warn":
            encoder["absent"] = "error"  # it was taken as 0, with a warning
        for column in checked_list(encoder.get("columns"), "encoder", dict):
            if "frequencies" in column:
                column["token_rules"] = 1
    options, classes = fields.get("options"), fields.get("classes")
    if version < 4 and isinstance(options, dict) and isinstance(classes, list) and classes[1:]:
        is_unnamed = options.get("threshold") is not None and options.get("positive") is None
        if is_unnamed and affirmative(classes) != 1:
            options["positive"] = classes[1]  # a threshold was for the second class
    if version < 3 and fields.get("layout") is not None and "encoder" in fields:
        _, kinds = read_layout(fields["layout"])
        if kinds and encoder is not None and version == 2:
            _list_added_columns(fields, kinds)
        elif kinds:
            _add_encoder(fields, kinds)
    return fields


def _list_added_columns(fields: dict[str, Any], kinds: dict[str, str]) -> None:
    """Version 2 left out of the layout the columns that a program added to the end of each row."""
    encoder, layout, options = (
        read_encoder(fields["encoder"]),
        fields["layout"],
        fields.get("options"),
    )
    has_features = isinstance(options, dict) and "features" in options
    if has_features and not encoder.text_columns and not encoder.order:
        listed = dict(layout["columns"])
        added = [name for name in map(str, encoder.names[len(kinds) :]) if name not in listed]
        layout["columns"] += [[name, "number"] for name in added]


def _add_encoder(fields: dict[str, Any], kinds: dict[str, str]) -> None:
    """A table's model was saved with no encoder. Its layout and its terms imply one."""
    columns = _implied_columns(kinds, fields["layout"]["decimal"], read_terms(fields.get("terms")))
    if columns is None:  # a program added terms to its rows, so the model is one of plain rows
        fields["layout"] = None
    else:
        order = list(kinds) if fields.get("positional") else None
        fields["encoder"] = encoder_as_json(Encoder(columns, (), order))


def _implied_columns(kinds: dict[str, str], decimal: str, terms: list[Term]) -> list[Column] | None:
    """None if they leave a term unexplained."""
    of_terms = {str(column.name): column for column in plain_columns(terms)}
    columns: list[Column] = []
    for name, kind in kinds.items():
        found = of_terms.get(name)
        if kind == "text":
            columns.append(WordCounts(name, NA_VALUES, prefix=f"{name}:" if len(kinds) > 1 else ""))
        elif kind == "number":  # a point is also what was written for want of any separator
            columns.append(Number(name, NA_VALUES, decimal="," if decimal == "," else ""))
        else:
            columns.append(found if isinstance(found, Category) else Category(name, NA_VALUES))
    prefixes = tuple(column.prefix for column in columns if isinstance(column, Text))
    is_explained = all(name in kinds or name.startswith(prefixes) for name in of_terms)
    return columns if is_explained else None

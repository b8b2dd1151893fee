"""An encoder that goes on learning: it meets new levels and words as the records come."""

from __future__ import annotations

from typing import Any
from warnings import warn

from ..errors import FitWarning
from ..linalg import Vector
from .encoder.fields import Category, cleaned
from .encoder.whole import Encoder
from .learning import count_texts, weighted_texts
from .lists import as_list
from .records import read_values, record_rows
from .rows import Rows, number


def learn_and_encode(X: Any, encoder: Encoder, repeats: Vector, *, fill: bool) -> Rows:
    """Every cell is checked before the encoder changes. A row of weight 0 teaches it nothing."""
    rows = record_rows(X)
    as_list(repeats, "y", len(rows))  # there is one for each label
    records = read_values(rows, encoder)
    if not fill:
        for i, values in enumerate(records):
            for name, value in values.items():
                if value != value:
                    number(value, i, name, fill=fill)  # it says where the gap is

    taking_part = [values for values, repeat in zip(records, repeats) if repeat]
    for field in encoder.fields:
        if isinstance(field, Category):
            for level in {values.get(field.name) for values in taking_part}:
                if isinstance(level, str):
                    field.add_level(level)
        elif field.kind == "empty":
            cells = (cleaned(encoder.record(row).get(field.name)) for row in rows)
            if any(x == x and x not in field.markers for x in cells):
                message = f"{field.name!r} was empty when the model began, so it adds nothing"
                warn(message, FitWarning, stacklevel=1)
    for text in weighted_texts(encoder):
        for values in records:  # so that each is split only once
            if isinstance(values[text.name], str):
                values[text.name] = text.counts(values[text.name])
        count_texts(text, (x[text.name] for x in taking_part), list(filter(None, repeats)))
    return Rows(list(map(encoder.terms, records)), are_mappings=True)

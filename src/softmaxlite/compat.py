"""What only programs and models from earlier releases need. The core never imports this module.

`Dataset.X` has counts of words in place of each text, and a program may edit it before it fits.
A model file of version 1 has no encoder, and its texts are plain counts.
"""

from __future__ import annotations

from typing import Any, Hashable, Mapping, Sequence

from .data.layout import Layout
from .data.records import as_table, raw_rows
from .data.rows import Schema
from .data.table import Record, Table, as_record
from .features.columns import Category, Column, Date, Number, Text, plain_columns
from .features.encoder import Encoder, rank
from .features.infer import infer_types
from .features.options import NA_VALUES, Features, changed
from .features.text import words
from .fitted import Predictor
from .linalg import Vector

# Dataset.X


class CountedRow(dict):  # type: ignore[type-arg]
    """Counts lack a text's signs and its order, so the row keeps each text beside its counts."""

    __slots__ = ("texts",)
    texts: dict[tuple[Hashable, str], str]  # by the name and the prefix of its column

    def _asdict(self) -> Record:
        """The raw record, which an encoder asks any row for. Counts that were edited stay."""
        record = dict(self)
        for (name, prefix), text in self.texts.items():
            if isinstance(self.get(name), str):  # the program has put a text there itself
                continue
            counts = {key: x for key, x in self.items() if str(key).startswith(prefix)}
            if counts == words(text, prefix):
                record = {key: x for key, x in record.items() if key not in counts}
                record[name] = text
            elif not counts:
                record[name] = ""
        return record


def counted_rows(table: Table) -> list[Any]:
    """Numbers, then categories and dates, then words. A missing cell is NaN."""
    texts = [column for column in table.schema if isinstance(column, Text)]
    others = [column for column in table.schema if not isinstance(column, Text)]
    names = [column.name for column in sorted(others, key=rank)]
    rows: list[Any] = [CountedRow() if texts else {} for _ in range(len(table))]
    for row, values in zip(rows, table.tuples(names)):
        row.update(zip(names, values))
    keys = [(column.name, column.prefix) for column in texts]
    for row, values in zip(rows, table.tuples(name for name, _ in keys)):
        row.texts = dict(zip(keys, values))
        for (_, prefix), text in row.texts.items():
            row.update(words(text, prefix))
    return rows


def are_same_rows(rows: Sequence[Any], others: Sequence[Any]) -> bool:
    """NaN is not equal to itself, but prints the same."""
    return len(rows) == len(others) and all(repr(a) == repr(b) for a, b in zip(rows, others))


def edited_table(X: Any, names: Any, original: Table, features: Features) -> Table:
    """The table that `Dataset.X` now stands for. A column of the same kind is read as it was."""
    rows, old = raw_rows(X), {column.name: column for column in original.schema}
    texts, levels = {}, []
    if rows and isinstance(rows[0], Mapping):
        records = [as_record(row) or {} for row in rows]
        raw = _plain_table(records, original.schema)
        for name, cells in raw.cells.items():
            column = old.get(name)
            if isinstance(column, Text):
                texts[name] = _texts_or_counts(column, records)
            elif str in map(type, cells) and not isinstance(column, Date):
                levels.append(name)  # in a plain row, any string is a level
    else:
        raw = as_table(rows, Schema(names))
    choices = changed(
        features,
        text=[name for name in features.text if name in raw.cells],
        categorical=[name for name in (*features.categorical, *levels) if name in raw.cells],
        drop=[name for name in features.drop if name in raw.cells],
    )
    table = infer_types(raw, choices)
    schema = [
        old[x.name] if x.name in old and old[x.name].kind == x.kind else x for x in table.schema
    ]
    layout = original.layout and _with_columns(original.layout, list(table.cells))
    values = {name: texts.get(name, parsed) for name, parsed in table.cells.items()}
    return table.replace(cells=values, schema=schema, layout=layout)


def _texts_or_counts(column: Text, records: list[Record]) -> list[Any]:
    cells = (record.get(column.name) for record in records)
    return [
        cell if isinstance(cell, str) else column.counts_in(record) or ""
        for cell, record in zip(cells, records)
    ]


def _plain_table(records: list[Record], schema: Sequence[Column]) -> Table:
    """Plain mappings, where an absent key is 0 or no level. Each text is left empty."""
    texts = {column.name: column.prefix for column in schema if isinstance(column, Text)}
    keys = dict.fromkeys(key for record in records for key in record)
    present = [key for key in keys if not str(key).startswith(tuple(texts.values()))]
    names = [x.name for x in schema if x.name in texts or x.name in keys]
    cells: dict[Hashable, Any] = {}
    for name in dict.fromkeys([*names, *present]):
        values = [record.get(name, 0.0) for record in records]
        if name in texts:
            cells[name] = [""] * len(records)
        elif str in map(type, values):
            cells[name] = [record.get(name) for record in records]
        else:
            cells[name] = [None if x is None else float(x) for x in values]
    return Table(cells, range(len(records)))


def _with_columns(layout: Layout, names: Sequence[Hashable]) -> Layout:
    """A prediction file must have the columns that a program has added, too."""
    return layout._replace(columns=list(dict.fromkeys([*layout.columns, *map(str, names)])))


# Model files


class WordCounts(Text):
    """A text in a model of version 1. A term's value is how often its word comes."""

    def split(self, text: str) -> list[str]:
        return [name for name, count in words(text, self.prefix).items() for _ in range(count)]

    def update(self, values: Sequence[Any], weights: Vector) -> None:
        """Counts need no frequencies."""

    def transform_one(self, value: Any) -> Any:
        return self.counts(value)


def migrated(schema: Schema, kinds: dict[str, str], decimal: str, predictor: Predictor) -> Schema:
    """The schema of a table's model that was saved with no encoder. `kinds` are its columns'."""
    encoder = _implied_encoder(kinds, decimal, predictor)
    if encoder is None:  # a program added terms to Dataset.X, so the model is one of plain rows
        return schema._replace(layout=None)
    return schema._replace(encoder=encoder)


def with_added_columns(layout: Layout, encoder: Encoder, kinds: dict[str, str]) -> Layout:
    """Version 2 left out of the layout the columns that a program added to the end of each row."""
    added = encoder.names[len(kinds) :]
    was_plain_table = not encoder.text_columns and not encoder.order
    return _with_columns(layout, added) if was_plain_table else layout


def _implied_encoder(kinds: dict[str, str], decimal: str, predictor: Predictor) -> Encoder | None:
    """The encoder that the layout implies, or None if its columns leave a term unexplained."""
    of_terms = {str(column.name): column for column in plain_columns(predictor.terms)}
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
    if not all(name in kinds or name.startswith(prefixes) for name in of_terms):
        return None
    order = list(kinds) if predictor.positional else None
    return Encoder(columns, (), order, on_absent="warn", accepts_counts=True)

"""Many records, held as columns; and records to predict, as plain rows."""

from __future__ import annotations

from collections import defaultdict
from contextlib import suppress
from functools import lru_cache
from operator import itemgetter
from sys import intern
from typing import Any, Hashable, Iterable, Sequence

from ..errors import InputError
from .encoder.fields import Field, WeightedText
from .encoder.whole import Encoder, Record, as_record, unpadded_name
from .lists import as_list
from .rows import Rows, check_widths, checked_names, is_table, numbered_names, read_rows

MANY_ROWS = 50  # that repay reading by columns


class Records(Sequence[Record]):
    """A column of cells for each name. Once there are `fields`, the cells are their values.

    `order` names the cells of a row, if the rows were sequences.
    """

    def __init__(
        self,
        columns: dict[Hashable, Any],
        n: int,
        order: list[Hashable] | None = None,
        fields: Sequence[Field] = (),
    ) -> None:
        self.columns = columns
        self.n = n
        self.order = order
        self.fields = fields
        self.split_texts: dict[object, dict[int, tuple[str, ...]]] = defaultdict(dict)

    def __len__(self) -> int:
        return self.n

    def __getitem__(self, i: Any) -> Any:
        if i >= self.n:
            raise IndexError(i)
        return {name: cells[i] for name, cells in self.columns.items()}

    def token_names(self, field: WeightedText, i: int) -> tuple[str, ...]:
        """Those of one text. It is split once, however often it is asked for."""
        known = self.split_texts[field.name, field.ngrams]
        if i not in known:
            known[i] = tuple(map(intern, field.names(self.columns[field.name][i])))
        return known[i]

    def place(self, i: int, name: Hashable) -> str:
        """Where a cell is, for a message."""
        return f"X[{i}][{name!r}]"


def read_records(X: Any, names: list[Hashable] | None, dropped: Sequence[Hashable]) -> Records:
    """Every record must have every column, unless that is `dropped`."""
    if isinstance(X, Records):
        return X
    rows = record_rows(X)
    records: list[Any] = list(map(as_record, rows))
    if None in records or not rows:
        return _from_sequences(rows, names)
    if names is not None:
        raise InputError("feature_names is for sequences: records name their own columns")

    columns: dict[Hashable, Any] = {}
    for key in dict.fromkeys(key for record in records for key in record):
        name = unpadded_name(key)
        try:
            cells = () if name in dropped else list(map(itemgetter(key), records))
        except KeyError:
            i = next(i for i, record in enumerate(records) if key not in record)
            raise InputError(
                f"X[{i}] lacks {key!r}, which other records have (None is how to say that a cell"
                " is missing)"
            ) from None
        if name in columns:
            raise InputError(f"X has two columns named {name!r}")
        columns[name] = cells
    return Records(columns, len(rows), order=list(columns) if is_table(X) else None)


def _from_sequences(rows: list[Any], names: list[Hashable] | None) -> Records:
    if not rows:
        raise InputError("X has no rows: fit needs at least one")
    width = len(read_rows(rows).items[0])
    check_widths(rows, width)
    order = numbered_names(width) if names is None else checked_names(names, width)
    return Records(dict(zip(order, zip(*rows))), len(rows), order)


def record_rows(X: Any) -> list[Any]:
    if is_table(X):
        from .frames import table_records

        return table_records(X)
    return as_list(X, "X")


def encode_rows(X: Any, encoder: Encoder) -> Rows:
    return Rows(list(map(encoder.terms, read_values(record_rows(X), encoder))), are_mappings=True)


def read_values(rows: list[Any], encoder: Encoder) -> list[Record]:
    """Each row's values. An error says which row it is in."""
    fields = encoder.fields
    may_go_by_columns = len(rows) > MANY_ROWS and all(field.kind != "text" for field in fields)
    if may_go_by_columns and all(type(row) is dict and None not in row for row in rows):
        with suppress(KeyError, TypeError, InputError):
            columns = [read_column(field, map(itemgetter(field.name), rows)) for field in fields]
            names = [field.name for field in fields]
            return [dict(zip(names, values)) for values in zip(*columns)]
    found = []
    for i, row in enumerate(rows):
        try:
            found.append(encoder.values(row))
        except InputError as error:
            raise InputError(f"X[{i}]: {error}") from None
    return found


def read_column(field: Field, cells: Iterable[Any]) -> list[Any]:
    """Each different cell is read once."""
    return list(map(lru_cache(None, typed=True)(field.read), cells))

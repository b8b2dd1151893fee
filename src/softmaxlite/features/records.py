"""Many records, held as columns; and records to predict, as plain rows."""

from __future__ import annotations

from operator import itemgetter
from typing import Any, Hashable, Sequence

from ..errors import InputError
from .encoder.fields import Field
from .encoder.whole import Encoder, Record, as_record, unpadded_name
from .labels import as_list
from .rows import Rows, check_widths, checked_names, numbered_names, read_rows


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

    def __len__(self) -> int:
        return self.n

    def __getitem__(self, i: Any) -> Any:
        if i >= self.n:
            raise IndexError(i)
        return {name: cells[i] for name, cells in self.columns.items()}

    def place(self, i: int, name: Hashable) -> str:
        """Where a cell is, for a message."""
        return f"X[{i}][{name!r}]"


def read_records(X: Any, names: list[Hashable] | None, dropped: Sequence[Hashable]) -> Records:
    """Every record must have every column, unless that is `dropped`."""
    if isinstance(X, Records):
        return X
    rows = _rows(X)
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
    return Records(columns, len(rows))


def _from_sequences(rows: list[Any], names: list[Hashable] | None) -> Records:
    if not rows:
        raise InputError("X has no rows: fit needs at least one")
    width = len(read_rows(rows).items[0])
    check_widths(rows, width)
    order = numbered_names(width) if names is None else checked_names(names, width)
    return Records(dict(zip(order, zip(*rows))), len(rows), order)


def _rows(X: Any) -> list[Any]:
    """A frame is taken a column at a time, as one array of it would change its cells' types."""
    if isinstance(X, Records):
        return list(X)
    if hasattr(X, "tocsr"):
        return as_list(X.toarray(), "X")
    if hasattr(X, "columns") and hasattr(X, "__array__"):
        names = list(X.columns)
        if len(set(names)) < len(names):
            raise InputError(f"X has two columns named {max(names, key=names.count)!r}")
        return [dict(zip(names, cells)) for cells in zip(*(X[name] for name in names))]
    return as_list(X, "X")


def encode_rows(X: Any, encoder: Encoder) -> Rows:
    encoded = []
    for i, row in enumerate(_rows(X)):
        try:
            encoded.append(encoder.encode(row))
        except InputError as error:
            raise InputError(f"X[{i}]: {error}") from None
    return Rows(encoded, are_mappings=True)

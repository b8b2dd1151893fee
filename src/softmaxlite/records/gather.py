"""The caller's records, in any form, gathered into a table."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Mapping
from typing import Any, Hashable, Iterator, Sequence

from ..data.arrays import as_list, check_size, is_frame, is_sparse_matrix
from ..data.labels import Label
from ..data.rows import Rows, named_sequences, require_rows
from ..errors import InputError, listed
from ..layout import Layout
from .infer import infer_types
from .labels import UNLABELLED, LabelColumn, merged_labels
from .options import NAMING, Features, changed, is_dropped
from .table import Table, as_record, check_distinct, table_of_records, table_of_rows, unpadded_name

TEXT_COLUMN = "text"  # the name of the one column, when the rows are strings


class FileRows(ABC):
    """What a reader gives. Its `source` is plain rows, or a table that has been parsed already."""

    source: Rows | Table
    layout: Layout
    names: list[Hashable] | None  # of a table's columns, if its rows are sequences of numbers

    @abstractmethod
    def __iter__(self) -> Iterator[Any]: ...

    @abstractmethod
    def plain(self) -> list[Any]:
        """Its rows as ordinary sequences and mappings, for the library's own use."""

    @abstractmethod
    def table_for(self, features: Features) -> Table | None:
        """Its records as these features want them read; or None if its rows are plain sequences."""


def training_table(X: Any, names: list[Hashable] | None, features: Features) -> Table:
    """The columns that take part, each with its kind, and their cells parsed."""
    if isinstance(X, FileRows) and names in (None, X.names) and (table := X.table_for(features)):
        return table
    if is_frame(X):
        from .frames import declared_table

        raw = declared_table(X, names, features)
    elif _are_texts(rows := raw_rows(X)):
        name = next(iter(features.text or names or [TEXT_COLUMN]))
        return infer_types(Table({name: rows}, range(len(rows))), Features(text=[name]))
    else:
        raw = _table_of(rows, names, features)
    return infer_types(raw, features)


def raw_rows(X: Any) -> list[Any]:
    """A record, a sequence or a text for each row, with its cells as they are."""
    if isinstance(X, FileRows):
        return X.plain()
    if is_frame(X):
        from .frames import frame_rows

        return frame_rows(X, as_mappings=True)[0]
    if is_sparse_matrix(X):
        check_size(X.shape[0] * X.shape[1])
        X = X.toarray()
    return as_list(X, "X")


def _are_texts(rows: list[Any]) -> bool:
    """Are these rows strings? Among them, None and NaN are texts with no words."""
    return isinstance(next((row for row in rows if hasattr(row, "__len__")), None), str)


def _table_of(rows: list[Any], names: list[Hashable] | None, features: Features) -> Table:
    """`names` are for the cells of sequences, and replace those of a named tuple."""
    require_rows(rows)
    is_sequence = not isinstance(rows[0], Mapping)
    if names is not None and not is_sequence:
        raise InputError("feature_names is for sequences: records name their own columns")
    records = [] if names else [record for record in map(as_record, rows) if record is not None]
    if records and hasattr(rows[0], "keys"):
        keys = list(rows[0].keys())
        check_distinct((key for key in keys if not is_dropped(key, features)), among=keys)
    if len(records) == len(rows):
        table = table_of_records(records, features)
        return table.replace(order=list(table.cells)) if is_sequence else table
    order = named_sequences(rows, names).names or []
    return table_of_rows(rows, {name: j for j, name in enumerate(order)}).replace(order=order)


def take_out_column(
    X: Any, name: str, features: Features | None, classes: Sequence[Label]
) -> tuple[Any, LabelColumn]:
    """The rows without the column of this name, and its cells as a table's labels."""
    if is_frame(X):
        from .frames import cells_of, column_names, with_columns

        label = _key_of(name, column_names(X), "X")
        cells = cells_of(with_columns(X, [label])[label])
        rows = with_columns(X, [key for key in column_names(X) if key != label])
    else:
        rows, cells = [], []
        for i, row in enumerate(as_list(X, "X")):
            record = dict(as_record(row) or {})
            cells.append(
                record.pop(name if name in record else _key_of(name, [*record], f"X[{i}]"))
            )
            rows.append(Counter(record) if isinstance(row, Counter) else record)
    labels = [cell.strip() if isinstance(cell, str) else cell for cell in cells]
    no_label = UNLABELLED.difference(classes)
    for i, label in enumerate(labels):
        if label is None or label != label or (isinstance(label, str) and label in no_label):
            raise InputError(
                f"X[{i}][{name!r}] is {label!r}, which is no label: leave out the rows that have"
                " none. If it is a class, pass the labels themselves as y"
            )
    if not (isinstance(features, Features) and name in features.categorical):
        remedy = None if classes else f"pass Features(categorical={name!r})"
        labels = merged_labels(labels, classes, remedy)
    return rows, LabelColumn(labels, name)


def without_label(features: Features | None, y: object) -> Features | None:
    """Features may name the label's column, which the rows no longer have."""
    if not (features and isinstance(y, LabelColumn)):
        return features
    return changed(features, **{x: [c for c in vars(features)[x] if c != y.name] for x in NAMING})


def _key_of(name: str, keys: Sequence[Hashable], place: str) -> Hashable:
    """The key that is this name, though it may be padded."""
    for key in keys:
        if name in (key, unpadded_name(key)):
            return key
    found = f"use one of {listed(keys)}" if keys else "its cells have no names, so pass a list"
    raise InputError(f"y names the column {name!r}, which {place} lacks: {found}")

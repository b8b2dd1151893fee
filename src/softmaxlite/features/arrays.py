"""Other libraries' arrays, recognised without importing them."""

from __future__ import annotations

import sys
from typing import Any, Hashable, Mapping, Sequence

from .choices import Features
from .encoder.whole import Encoder, as_record
from .rows import Names, Rows, Term, is_table, read_rows


def from_array(
    X: Any, names: Names, columns: Sequence[Hashable] = (), *, training: bool
) -> tuple[object, Names]:
    """X as plain rows, and its column names. `names` are the caller's for a fit, or the model's."""
    if not is_table(X):
        return X, names
    from .frames import from_table

    return from_table(X, names, columns, training=training)


def frame_columns(X: object) -> list[Hashable]:
    """Its names, if it is a frame."""
    if not is_table(X):
        return []
    from .frames import column_names

    return column_names(X)


def features_for(X: object, features: Features | None) -> Features | None:
    """With what a frame says of its own columns."""
    if not is_table(X):
        return features
    from .frames import with_declared_categories

    return with_declared_categories(X, features)


def plain_rows(X: Any, terms: list[Term], columns: Sequence[Hashable], *, positional: bool) -> Rows:
    """To predict. Cells that come with names are matched to the model's terms by name."""
    if is_table(X):
        names = list(dict.fromkeys(name for name, _ in terms))
        if frame_columns(X) and not positional:
            from .frames import require_columns

            require_columns(names, X)
        return read_rows(from_array(X, names if positional else None, columns, training=False)[0])
    rows = read_rows(X)
    if rows.are_mappings or not rows.items or type(rows.items[0]) in (list, tuple, bytes):
        return rows
    return rows._replace(items=[_by_name(row, terms) for row in rows.items])


def _by_name(row: Any, terms: list[Term]) -> Any:
    """A named tuple or a frame's row, if it has the model's names."""
    record = as_record(row)
    if record and all(name in record for name, _ in terms):
        return [record[name] for name, _ in terms]
    return row


def are_records(X: Any, encoder: Encoder) -> bool:
    """A frame or a named tuple with other names is taken by position, if at all."""
    if hasattr(X, "shape"):
        return encoder.names <= set(frame_columns(X))
    first = X[0] if X else ()
    if isinstance(first, Mapping) or encoder.names <= set(as_record(first) or ()):
        return True
    return isinstance(first, (list, tuple)) and str in map(type, first)


def to_array(values: object, *sources: object, dtype: object = None) -> Any:
    """The values as a NumPy array if any source is an array or a frame; else as they are."""
    numpy = sys.modules.get("numpy")  # whoever has an array has imported it
    if numpy and any(hasattr(x, "__array__") or is_table(x) for x in sources):
        return numpy.asarray(values, dtype)
    return values


def label_type(classes: Sequence[object]) -> object:
    """For `to_array`. NumPy would make labels of two types, or an enum's, into plain strings."""
    first, *others = set(map(type, classes)) or [str]
    return object if others or first.__module__ not in ("builtins", "numpy") else None

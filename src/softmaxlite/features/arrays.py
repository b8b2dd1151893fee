"""Other libraries' arrays, recognised without importing them."""

from __future__ import annotations

from typing import Any, Hashable, List, Mapping, Optional

from .encoder.whole import Encoder, as_record
from .labels import as_list
from .records import encode_rows
from .rows import Rows, Term, is_table, read_rows

Names = Optional[List[Hashable]]


def from_array(X: Any, names: Names, *, training: bool) -> tuple[object, Names]:
    """X as plain rows, and its column names. `names` are the caller's for a fit, or the model's."""
    if is_table(X):
        from .frames import from_table

        return from_table(X, names, training=training)
    return X.__array__() if hasattr(X, "__array__") else X, names


def rows_to_predict(
    X: Any, terms: list[Term], encoder: Encoder | None, *, positional: bool
) -> Rows:
    """X as plain rows, a frame's columns being matched to a model's terms by name."""
    if encoder and not positional:
        return encode_rows(X, encoder)
    if encoder:  # of a table of plain numbers, so that rows of plain numbers can pass it by
        X = X if hasattr(X, "shape") else as_list(X, "X")
        if _are_records(X, encoder):
            return encode_rows(X, encoder)
    if hasattr(X, "tocsr") or hasattr(X, "__array__"):
        names = list(dict.fromkeys(name for name, _ in terms))
        if hasattr(X, "columns") and not positional:
            from .frames import require_columns

            require_columns(names, X)
        X, _ = from_array(X, names if positional else None, training=False)
    return read_rows(X)


def _are_records(X: Any, encoder: Encoder) -> bool:
    """A frame or a named tuple with other names is taken by position, if at all."""
    if hasattr(X, "shape"):
        return encoder.names <= set(getattr(X, "columns", ()))
    first = X[0] if X else ()
    if isinstance(first, Mapping) or encoder.names <= set(as_record(first) or ()):
        return True
    return isinstance(first, (list, tuple)) and str in map(type, first)


def to_array(values: object, *sources: object) -> Any:
    """The values as an array if any source is one, of that library's kind; else as they are."""
    for source in sources:
        if hasattr(source, "tocsr"):
            source = source.tocsr().data
        elif hasattr(source, "__array__"):
            source = source.__array__()
        if hasattr(source, "__array_namespace__"):
            return source.__array_namespace__().asarray(values)
    return values

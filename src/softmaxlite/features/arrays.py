"""NumPy arrays, pandas frames and SciPy sparse matrices, recognised without importing them."""

from __future__ import annotations

from typing import Any, Hashable, List, Mapping, Optional

from ..errors import InputError
from .encoder.whole import Encoder, as_record
from .labels import as_list
from .records import encode_rows
from .rows import Rows, Term, numbered_names, read_rows

Names = Optional[List[Hashable]]


def from_array(X: Any, names: Names, *, training: bool) -> tuple[object, Names]:
    """X as plain rows, and its column names. `names` are the caller's for a fit, or the model's."""
    if hasattr(X, "tocsr"):
        return _from_sparse(X, names or numbered_names(X.shape[1]))
    if not hasattr(X, "__array__"):
        return X, names
    if hasattr(X, "columns"):
        return _from_frame(X, names, training=training)
    return X.__array__(), names


def _from_sparse(matrix: Any, names: list[Hashable]) -> tuple[object, Names]:
    if len(names) != matrix.shape[1]:
        raise InputError(f"X has {matrix.shape[1]} features: it needs {len(names)}")
    matrix = matrix.tocsr(copy=True)
    matrix.sum_duplicates()
    keys = [names[j] for j in matrix.indices.tolist()]
    values = matrix.data.tolist()
    spans = zip(matrix.indptr, matrix.indptr[1:])
    return [dict(zip(keys[start:end], values[start:end])) for start, end in spans], names


def _from_frame(frame: Any, names: Names, *, training: bool) -> tuple[object, Names]:
    columns = list(frame.columns)
    is_named = all(isinstance(name, str) for name in columns)
    if not training and is_named and names and names != numbered_names(len(names)):
        _require(names, frame)
        frame = frame[names]
        columns = names
    cells = frame.__array__()
    rows = cells.tolist()
    if cells.dtype == object:
        rows = [[None if type(x).__name__ == "NAType" else x for x in row] for row in rows]

    has_categories = training and any(isinstance(x, str) for row in rows for x in row)
    was_fitted_on_mappings = not training and not names
    if has_categories or was_fitted_on_mappings:
        return [dict(zip(columns, row)) for row in rows], None
    return rows, names or (columns if is_named else None)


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
            _require(names, X)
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


def _require(names: list[Hashable], frame: Any) -> None:
    absent = [name for name in names if name not in frame.columns]
    if absent:
        raise InputError(f"X lacks the columns {absent!r:.200}, which the model was fitted with")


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

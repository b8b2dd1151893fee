"""NumPy arrays, pandas frames and SciPy sparse matrices, recognised without importing them."""

from __future__ import annotations

from typing import Any

from .errors import InputError
from .predictor import Predictor


def from_array(X: Any, names: list[Any] | None, fitted: bool) -> tuple[Any, list[Any] | None]:
    """X as plain rows, and its column names. `names` are the model's, or the caller's for a fit."""
    if hasattr(X, "tocsr"):
        X = X.tocsr(copy=True)
        X.sum_duplicates()
        names = names or [f"x{j}" for j in range(X.shape[1])]
        if len(names) != X.shape[1]:
            raise InputError(f"X has {X.shape[1]} features: it needs {len(names)}")
        keys, values, ends = [names[j] for j in X.indices.tolist()], X.data.tolist(), X.indptr
        return [dict(zip(keys[a:b], values[a:b])) for a, b in zip(ends, ends[1:])], names
    if not hasattr(X, "__array__"):
        return X, names
    if not hasattr(X, "columns"):
        return X.__array__(), names
    columns = list(X.columns)
    named = all(isinstance(name, str) for name in columns)
    if fitted and named and names and names != [f"x{j}" for j in range(len(names))]:
        _require(names, X)
        X, columns = X[names], names
    cells = X.__array__()
    rows = cells.tolist()
    if cells.dtype == object:
        rows = [[None if type(x).__name__ == "NAType" else x for x in row] for row in rows]
    if not names if fitted else any(isinstance(x, str) for row in rows for x in row):
        return [dict(zip(columns, row)) for row in rows], None
    return rows, names or (columns if named else None)


def for_model(X: Any, fitted: Predictor) -> Any:
    """X as plain rows, a frame's columns being matched to the model's by name."""
    if not (hasattr(X, "tocsr") or hasattr(X, "__array__")):
        return X
    names = list(dict.fromkeys(name for name, _ in fitted.terms))
    if hasattr(X, "columns") and not fitted.positional:
        _require(names, X)
    return from_array(X, names if fitted.positional else None, True)[0]


def _require(names: list[Any], frame: Any) -> None:
    absent = [name for name in names if name not in frame.columns]
    if absent:
        raise InputError(f"X lacks the columns {absent!r:.200}, which the model was fitted with")


def to_array(values: Any, *sources: Any) -> Any:
    """The values as an array if any source is one, of that library's kind; else as they are."""
    for source in sources:
        if hasattr(source, "tocsr"):
            source = source.tocsr().data
        elif hasattr(source, "__array__"):
            source = source.__array__()
        if hasattr(source, "__array_namespace__"):
            return source.__array_namespace__().asarray(values)
    return values

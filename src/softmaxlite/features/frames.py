"""pandas frames and SciPy sparse matrices, taken apart without importing those libraries."""

from __future__ import annotations

from typing import Any, Hashable, List, Optional

from ..errors import InputError
from .labels import as_list
from .rows import numbered_names

Names = Optional[List[Hashable]]


def from_table(X: Any, names: Names, *, training: bool) -> tuple[object, Names]:
    if hasattr(X, "tocsr"):
        return _from_sparse(X, names or numbered_names(X.shape[1]))
    return _from_frame(X, names, training=training)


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
        require_columns(names, frame)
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


def require_columns(names: list[Hashable], frame: Any) -> None:
    absent = [name for name in names if name not in frame.columns]
    if absent:
        raise InputError(f"X lacks the columns {absent!r:.200}, which the model was fitted with")


def table_records(X: Any) -> list[Any]:
    """A frame is taken a column at a time, as one array of it would change its cells' types."""
    if hasattr(X, "tocsr"):
        return as_list(X.toarray(), "X")
    names = list(X.columns)
    if len(set(names)) < len(names):
        raise InputError(f"X has two columns named {max(names, key=names.count)!r}")
    return [dict(zip(names, cells)) for cells in zip(*(X[name] for name in names))]

"""Frames (pandas, pyarrow, NumPy's records) and sparse matrices, read without their libraries."""

from __future__ import annotations

from typing import Any, Hashable, Sequence

from ..errors import InputError
from .choices import Features
from .encoder.whole import listed
from .lists import as_list, check_size
from .rows import Names, numbered_names

MAX_SPARSE_COLUMNS = 10_000_000  # each has a name and a weight, though it may be empty


def from_table(
    X: Any, names: Names, columns: Sequence[Hashable], *, training: bool
) -> tuple[object, Names]:
    if hasattr(X, "tocsr"):
        if X.shape[1] > MAX_SPARSE_COLUMNS:
            raise InputError(f"X has more than the limit of {MAX_SPARSE_COLUMNS:,} columns")
        return _from_sparse(X, names or numbered_names(X.shape[1]))
    if names and not training:
        X = _matched(X, names, columns)
    rows, are_numbers = _rows(X)
    has_categories = not are_numbers and any(isinstance(x, str) for row in rows for x in row)
    was_fitted_on_mappings = not training and not names
    if (training and has_categories) or was_fitted_on_mappings:
        return _as_records(rows, X), None
    present = column_names(X)
    if training and not names and _are_named(present):
        _check_distinct(present, present)
        return rows, present
    return rows, names


def _from_sparse(matrix: Any, names: list[Hashable]) -> tuple[object, Names]:
    if len(names) != matrix.shape[1]:
        raise InputError(f"X has {matrix.shape[1]} features: it needs {len(names)}")
    matrix = matrix.tocsr(copy=True)
    matrix.sum_duplicates()
    keys = [names[j] for j in matrix.indices.tolist()]
    values = matrix.data.tolist()
    spans = zip(matrix.indptr, matrix.indptr[1:])
    return [dict(zip(keys[start:end], values[start:end])) for start, end in spans], names


def _matched(frame: Any, names: list[Hashable], columns: Sequence[Hashable]) -> Any:
    """The model's columns, in its order. They go by position only if one side has no names.

    `names` are those of the model's terms, and `columns` those of the frame it was fitted on.
    """
    present = column_names(frame)
    are_made_up = names == numbered_names(len(names))
    wanted = list(columns) if columns and are_made_up else names
    if wanted == present:
        return frame
    has_own_names = _are_named(columns) if are_made_up else True
    if not (set(wanted) <= set(present) or (has_own_names and _are_named(present))):
        return frame
    require_columns(wanted, frame)
    return frame.select(wanted) if _is_arrow(frame) else frame[wanted]


def require_columns(names: list[Hashable], frame: Any) -> None:
    present = column_names(frame)
    absent = set(names).difference(present)
    if absent:
        in_order = [name for name in names if name in absent]
        raise InputError(f"X lacks the columns {listed(in_order)}, which the model was fitted with")
    _check_distinct(names, present)


def _check_distinct(names: list[Hashable], present: list[Hashable]) -> None:
    if len(set(present)) < len(present):
        for name in names:
            if present.count(name) > 1:
                raise InputError(f"X has two columns named {name!r}")


def _are_named(columns: Sequence[Hashable]) -> bool:
    """Numbers are what a frame has in place of names."""
    return any(isinstance(name, str) for name in columns)


def _is_arrow(X: Any) -> bool:
    return hasattr(type(X), "column_names")


def column_names(X: Any) -> list[Hashable]:
    if hasattr(X, "tocsr"):
        return []
    if _is_arrow(X):
        return list(X.column_names)
    return list(X.columns if hasattr(X, "columns") else X.dtype.names)


def _columns(frame: Any) -> list[Any]:
    if _is_arrow(frame):
        return list(frame.columns)
    if hasattr(frame, "items"):  # this gives two columns of one name too
        return [column for _, column in frame.items()]
    return [frame[name] for name in column_names(frame)]


def _cells(column: Any) -> list[Any]:
    if hasattr(column, "to_pylist"):
        return list(column.to_pylist())
    cells = column.tolist() if hasattr(column, "tolist") else list(column)
    return [None if type(x).__name__ == "NAType" else x for x in cells]


def _rows(frame: Any) -> tuple[list[Any], bool]:
    """And whether all the cells are known to be numbers, which are quicker to take out."""
    check_size(len(frame) * len(column_names(frame)))
    kinds = {getattr(dtype, "kind", "O") for dtype in getattr(frame, "dtypes", [None])}
    if kinds <= set("biuf") and (cells := frame.__array__()).dtype != object:
        return cells.tolist(), True
    return _rows_by_columns(frame), False


def _rows_by_columns(frame: Any) -> list[Any]:
    return list(zip(*map(_cells, _columns(frame))))


def _as_records(rows: list[Any], frame: Any) -> list[Any]:
    names = column_names(frame)
    _check_distinct(names, names)
    return [dict(zip(names, row)) for row in rows]


def table_records(X: Any) -> list[Any]:
    """A frame is taken a column at a time, as one array of it would change its cells' types."""
    if hasattr(X, "tocsr"):
        check_size(X.shape[0] * X.shape[1])
        return as_list(X.toarray(), "X")
    check_size(len(X) * len(column_names(X)))
    return _as_records(_rows_by_columns(X), X)


def declared_levels(X: Any) -> dict[Hashable, list[Any]]:
    """For each column that the frame itself calls a category, its levels in their order."""
    levels = {}
    for name, column in zip(column_names(X), () if hasattr(X, "tocsr") else _columns(X)):
        if hasattr(getattr(column, "dtype", None), "ordered"):
            levels[name] = list(column.dtype.categories)
        elif hasattr(getattr(column, "type", None), "ordered"):
            chunks = getattr(column, "chunks", [column])
            levels[name] = [x for chunk in chunks for x in chunk.dictionary.to_pylist()]
    return levels


def with_declared_categories(X: Any, features: Features | None) -> Features | None:
    """In a plain row only a string is a category, so any other kind needs an encoder."""
    levels = declared_levels(X)
    if features is None and all(isinstance(x, str) for found in levels.values() for x in found):
        return None
    features = features or Features()
    return Features(**{**vars(features), "categorical": [*features.categorical, *levels]})

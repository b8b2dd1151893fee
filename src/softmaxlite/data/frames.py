"""Frames (pandas, pyarrow, NumPy's records) and sparse matrices, read without their libraries."""

from __future__ import annotations

from typing import Any, Hashable, Sequence

from ..errors import InputError
from ..features.cells import listed
from .arrays import check_size, has_times
from .rows import numbered_names
from .table import Table, check_distinct, distinct_names

MAX_SPARSE_COLUMNS = 10_000_000  # each has a name and a weight, though it may be empty


def sparse_rows(matrix: Any, names: list[Hashable] | None) -> tuple[list[Any], list[Hashable]]:
    """A mapping for each row, and the names of the columns."""
    width = matrix.shape[1]
    if width > MAX_SPARSE_COLUMNS:
        raise InputError(f"X has more than the limit of {MAX_SPARSE_COLUMNS:,} columns")
    names = names or numbered_names(width)
    if len(names) != width:
        raise InputError(f"X has {width} features: it needs {len(names)}")
    matrix = matrix.tocsr(copy=True)
    matrix.sum_duplicates()
    keys = [names[j] for j in matrix.indices.tolist()]
    values = matrix.data.tolist()
    spans = zip(matrix.indptr, matrix.indptr[1:])
    return [dict(zip(keys[start:end], values[start:end])) for start, end in spans], names


def training_rows(
    frame: Any, names: list[Hashable] | None
) -> tuple[list[Any], list[Hashable] | None]:
    """Plain rows, and the names of their cells. They are mappings if any cell is a category."""
    rows, are_numbers = _rows(frame)
    if not are_numbers and any(isinstance(x, str) for row in rows for x in row):
        return _as_mappings(rows, frame), None
    present = column_names(frame)
    if not names and _are_named(present):
        check_distinct(present, among=present)
        return rows, present
    return rows, names


def prediction_rows(
    frame: Any, names: list[Hashable] | None, fitted_columns: Sequence[Hashable]
) -> list[Any]:
    """Plain rows for a model: sequences in the order of its `names`, or mappings if it has none."""
    if names:
        return _rows(_matched(frame, names, fitted_columns))[0]
    return _as_mappings(_rows(frame)[0], frame)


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


def require_columns(names: Sequence[Hashable], frame: Any) -> None:
    present = column_names(frame)
    absent = set(names).difference(present)
    if absent:
        in_order = [name for name in names if name in absent]
        raise InputError(f"X lacks the columns {listed(in_order)}, which the model was fitted with")
    check_distinct(names, among=present)


def _are_named(columns: Sequence[Hashable]) -> bool:
    """Numbers are what a frame has in place of names."""
    return any(isinstance(name, str) for name in columns)


def _is_arrow(X: Any) -> bool:
    return hasattr(type(X), "column_names")


def column_names(X: Any) -> list[Hashable]:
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
    cells = column.tolist() if hasattr(column, "tolist") and not has_times(column) else list(column)
    return [None if type(x).__name__ == "NAType" else x for x in cells]


def _rows(frame: Any) -> tuple[list[Any], bool]:
    """Its rows, and whether they are known to be all numbers, which are quicker to take out."""
    check_size(len(frame) * len(column_names(frame)))
    kinds = {getattr(dtype, "kind", "O") for dtype in getattr(frame, "dtypes", [None])}
    if kinds <= set("biuf") and (cells := frame.__array__()).dtype != object:
        return cells.tolist(), True
    return list(zip(*map(_cells, _columns(frame)))), False


def _as_mappings(rows: list[Any], frame: Any) -> list[Any]:
    names = column_names(frame)
    check_distinct(names, among=names)
    return [dict(zip(names, row)) for row in rows]


def frame_table(frame: Any) -> Table:
    """It is taken a column at a time, as one array of it would change its cells' types."""
    names = distinct_names(column_names(frame))
    check_size(len(frame) * len(names))
    return Table(dict(zip(names, map(_cells, _columns(frame)))), range(len(frame)), order=names)


def declared_levels(X: Any) -> dict[Hashable, list[Any]]:
    """For each column that the frame itself calls a category, its levels in their order."""
    levels = {}
    for name, column in zip(column_names(X), _columns(X)):
        if hasattr(getattr(column, "dtype", None), "ordered"):
            levels[name] = list(column.dtype.categories)
        elif hasattr(getattr(column, "type", None), "ordered"):
            chunks = getattr(column, "chunks", [column])
            levels[name] = [x for chunk in chunks for x in chunk.dictionary.to_pylist()]
    return levels

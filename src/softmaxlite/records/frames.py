"""Frames (pandas, polars, pyarrow, NumPy's records) and sparse matrices, without their imports."""

from __future__ import annotations

from array import array
from typing import Any, Hashable, Sequence

from ..data.arrays import check_size, has_times, holds_numbers
from ..data.rows import checked_names, numbered_names, require_rows
from ..errors import InputError, listed
from .options import Features
from .table import Table, check_distinct, distinct_names, unpadded_name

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


def with_columns(frame: Any, names: Sequence[Hashable]) -> Any:
    """A frame of these columns, in this order. Its own names may be padded."""
    present = column_names(frame)
    if list(names) == present:
        return frame
    key_of = {**dict(zip(map(unpadded_name, present), present)), **dict(zip(present, present))}
    if absent := [name for name in names if name not in key_of]:
        raise InputError(f"X lacks the columns {listed(absent)}, which the model was fitted with")
    keys = [key_of[name] for name in names]
    check_distinct(keys, among=present)
    return frame.select(keys) if _is_arrow(frame) else frame[keys]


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


def cells_of(column: Any) -> list[Any]:
    if hasattr(column, "to_pylist"):
        return list(column.to_pylist())
    cells = column.tolist() if hasattr(column, "tolist") and not has_times(column) else list(column)
    return [None if type(x).__name__ == "NAType" else x for x in cells]


def frame_rows(
    frame: Any, names: Sequence[Hashable] | None = None, *, as_mappings: bool = False
) -> tuple[list[Any], bool]:
    """Its rows, in these columns or else in all; and whether they are known to be all numbers."""
    names = names or column_names(frame)
    check_size(len(frame) * len(names))
    frame = with_columns(frame, names)
    numbers = _as_numbers(frame)
    rows = zip(*map(cells_of, _columns(frame))) if numbers is None else numbers.tolist()
    if as_mappings:
        rows = (dict(zip(names, row)) for row in rows)
    return list(rows), numbers is not None


def _as_numbers(frame: Any) -> Any:
    """It as one array, if all its columns are of numbers; else None."""
    kinds = {getattr(dtype, "kind", "O") for dtype in getattr(frame, "dtypes", [None])}
    if kinds <= set("biuf") and holds_numbers(cells := frame.__array__()):
        return cells
    return None


def declared_table(frame: Any, given: list[Hashable] | None, features: Features) -> Table:
    """With any `given` names. Its categories are categories, and its booleans are numbers."""
    names = distinct_names(column_names(frame))
    check_size(len(frame) * len(names))
    require_rows(frame)
    names = names if given is None else checked_names(given, len(names))
    spelt = {*features.categorical, *features.text}  # as a float, a long code would lose digits
    numbers = None if spelt else _as_numbers(frame)
    cells: dict[Hashable, Any] = {}
    categories = []
    for name, column in zip(names, _columns(frame) if numbers is None else numbers.T):
        if numbers is None and levels_of(column) is not None:
            categories.append(name)
            cells[name] = cells_of(column)
        elif name not in spelt and holds_numbers(values := column.__array__()):
            cells[name] = _as_array(values)
        else:
            cells[name] = cells_of(column)
    return Table(cells, range(len(frame)), order=names, categories=categories)


def _as_array(values: Any) -> array[Any]:
    """One of NumPy's as one of Python's: of bytes, if its numbers are small and whole."""
    are_bytes = values.dtype.kind != "f" and 0 <= values.min() <= values.max() <= 255
    code = "B" if are_bytes else "d"
    return array(code, values.astype(code).tobytes())


def declared_levels(frame: Any) -> dict[Hashable, list[Any]]:
    """For each column that the frame itself calls a category, its levels in their order."""
    found = zip(map(unpadded_name, column_names(frame)), map(levels_of, _columns(frame)))
    return {name: levels for name, levels in found if levels is not None}


def levels_of(column: Any) -> list[Any] | None:
    """None if it is no category."""
    dtype = getattr(column, "dtype", None)
    if hasattr(dtype, "pyarrow_dtype"):  # pandas, around a column of pyarrow's
        column = column.array.__arrow_array__()
    elif type(dtype).__name__ == "Categorical":  # polars, whose levels are then in no order
        return []
    elif hasattr(dtype, "categories"):  # pandas, or an Enum of polars
        return list(column.dtype.categories)
    if not hasattr(getattr(column, "type", None), "ordered"):
        return None
    chunks = getattr(column, "chunks", [column])
    return [x for chunk in chunks for x in chunk.dictionary.to_pylist()]

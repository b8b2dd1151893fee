"""Other libraries' arrays and scalars, in and out, without importing those libraries."""

from __future__ import annotations

import sys
from typing import Any, Sequence

from ..errors import InputError

MAX_CELLS = 200_000_000


def check_size(n_cells: int) -> None:
    if n_cells > MAX_CELLS:
        raise InputError(f"the data is past the limit of {MAX_CELLS:,} cells")


def as_list(values: Any, name: str, length: int | None = None) -> list[Any]:
    """Any iterable as a list, of the right length if one is given."""
    if hasattr(values, "__array__"):
        is_masked = hasattr(values, "filled")  # its own `tolist` has None for a masked cell
        values = values if is_masked else values.__array__()
        check_size(values.size if hasattr(values, "size") else 0)
    if hasattr(values, "tolist") and not has_times(values):
        values = values.tolist()
    if isinstance(values, (str, dict, set)) or not hasattr(values, "__iter__"):
        raise InputError(f"{name} must be a list, not {type(values).__name__}")
    items = list(values)
    if length is not None and len(items) != length:
        raise InputError(f"{name} has {len(items)} items: it needs {length}")
    return items


def has_times(array: object) -> bool:
    """Are its cells NumPy's dates or durations? `tolist` may make bare nanoseconds of those."""
    return cell_kind(array) in ("m", "M")


def holds_numbers(array: object) -> bool:
    """Is it an array whose type says that its cells are booleans, integers or floats?"""
    return cell_kind(array) in ("b", "i", "u", "f")


def cell_kind(array: Any) -> object:
    """NumPy's letter for the type of an array's cells. Anything else has None."""
    return array.dtype.kind if hasattr(array, "dtype") and hasattr(array.dtype, "kind") else None


def plain_scalar(value: Any) -> Any:
    """One of NumPy's, as Python's own."""
    return value.item() if hasattr(value, "item") and getattr(value, "size", 1) == 1 else value


def is_frame(X: Any) -> bool:
    """Is it a data frame, or an array with named fields?"""
    has_fields = cell_kind(X) == "V" and X.dtype.names
    has_columns = hasattr(X, "columns") and (hasattr(X, "__array__") or hasattr(X, "column_names"))
    return has_columns or bool(has_fields)


def is_sparse_matrix(X: Any) -> bool:
    return hasattr(X, "tocsr")


def is_array(X: Any) -> bool:
    """Is it an array, a frame or a sparse matrix? Then the caller expects arrays back."""
    return type(X) is not list and (hasattr(X, "__array__") or is_frame(X) or is_sparse_matrix(X))


def take_rows(X: Any, numbers: Sequence[int]) -> Any:
    """Some rows, in the form that X has."""
    numbers = list(numbers)
    if is_sparse_matrix(X):
        return X.tocsr()[numbers]
    if not (is_array(X) or hasattr(X, "take")):  # a file's rows have `take` too
        rows = as_list(X, "X")
        return [rows[i] for i in numbers]
    if hasattr(X, "iloc"):  # pandas
        return X.iloc[numbers]
    return X[numbers] if hasattr(X, "dtype") or not hasattr(X, "take") else X.take(numbers)


def to_array(values: object, *sources: object, dtype: object = None) -> Any:
    """The values as a NumPy array if any source is an array or a frame; else as they are."""
    numpy = sys.modules.get("numpy")  # whoever has an array has imported it
    if numpy and any(map(is_array, sources)):
        return numpy.asarray(values, dtype)
    return values


def label_type(classes: Sequence[object]) -> object:
    """For `to_array`. NumPy would make labels of two types, or an enum's, into plain strings."""
    first, *others = set(map(type, classes)) or [str]
    return object if others or first.__module__ not in ("builtins", "numpy") else None

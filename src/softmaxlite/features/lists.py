"""Any library's list or scalar, as Python's own."""

from __future__ import annotations

from typing import Any

from ..errors import InputError

MAX_CELLS = 200_000_000


def check_size(n_cells: int) -> None:
    if n_cells > MAX_CELLS:
        raise InputError(f"there are more than the limit of {MAX_CELLS:,} cells")


def as_list(values: Any, name: str, length: int | None = None) -> list[Any]:
    """Any iterable as a list, of the right length if one is given."""
    if hasattr(values, "__array__"):
        is_masked = hasattr(values, "filled")  # its own `tolist` has None for a masked cell
        values = values if is_masked else values.__array__()
        check_size(getattr(values, "size", 0))
    if hasattr(values, "tolist"):
        values = values.tolist()
    if isinstance(values, (str, dict, set)) or not hasattr(values, "__iter__"):
        raise InputError(f"{name} must be a list, not {type(values).__name__}")
    items = list(values)
    if length is not None and len(items) != length:
        raise InputError(f"{name} has {len(items)} items: it needs {length}")
    return items


def plain_scalar(value: Any) -> Any:
    """One of NumPy's, as Python's own."""
    return value.item() if hasattr(value, "item") and getattr(value, "size", 1) == 1 else value

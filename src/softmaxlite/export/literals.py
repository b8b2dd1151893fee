"""Labels and names enter exported source only through `literal`, so they stay data."""

from __future__ import annotations

from math import inf

from ..errors import InputError
from ..features.lists import plain_scalar


def literal(value: object) -> str:
    """ASCII source for a value. A subclass's own `repr` is never trusted."""
    value = plain_scalar(value)
    if isinstance(value, tuple):
        items = ",".join(map(literal, value))
        return f"({items},)" if len(value) == 1 else f"({items})"
    if isinstance(value, list):
        return literal(tuple(value))
    if isinstance(value, dict):
        return "{" + ",".join(f"{literal(key)}:{literal(x)}" for key, x in value.items()) + "}"
    if value is None or isinstance(value, bool):
        return repr(value)
    if isinstance(value, str):
        return ascii("".join(value))
    if isinstance(value, int):
        return int.__repr__(value)
    if isinstance(value, float) and abs(value) < inf:
        return float.__repr__(value)
    raise InputError(f"{value!r:.60} cannot be exported: use strings, numbers or tuples as names")

"""The values of a model file, checked."""

from __future__ import annotations

from math import isfinite
from sys import float_info
from typing import Any, Hashable

from ..data.arrays import plain_scalar
from ..errors import InputError
from ..linalg import Vector

MAX_NESTING = 8  # of tuples within a feature's name


def damaged(field: str) -> InputError:
    return InputError(f"its {field} field is missing, or has the wrong shape or values")


def checked_list(value: object, field: str, *types: type) -> list[Any]:
    if not (isinstance(value, list) and set(map(type, value)) <= set(types)):
        raise damaged(field)
    return value


def checked_pairs(value: object, field: str) -> list[Any]:
    pairs = checked_list(value, field, list)
    if any(len(pair) != 2 for pair in pairs):
        raise damaged(field)
    return pairs


def checked_numbers(value: object, field: str, length: int) -> Vector:
    numbers = checked_list(value, field, float, int)
    if len(numbers) != length or not all(abs(x) < float_info.max for x in numbers):
        raise damaged(field)
    return list(map(float, numbers))


def checked_name(name: object, depth: int = 0) -> Hashable:
    """A feature's name, checked. JSON turns a tuple into a list, and this turns it back."""
    if isinstance(name, (tuple, list)) and depth < MAX_NESTING:
        return tuple(checked_name(part, depth + 1) for part in name)
    if name is None or isinstance(name, (str, int)) or (isinstance(name, float) and isfinite(name)):
        return name
    return checked_name(plain(name), depth)


def plain(value: object) -> object:
    scalar = plain_scalar(value)
    if scalar is value or scalar != scalar:
        raise InputError(f"{value!r:.60} cannot be in a model file: use strings, numbers or tuples")
    return scalar

"""Labels and names enter a predictor's source only through `literal`, so they stay data."""

from __future__ import annotations

from math import inf
from typing import Any, Callable

from ..data.arrays import plain_scalar
from ..errors import InputError


class Name:
    """One of the predictor's own functions, classes or constants."""

    def __init__(self, name: str) -> None:
        self.name = name


class Call(Name):
    """A call of one, which the predictor makes when it is imported."""

    def __init__(self, function: Callable[..., Any], *arguments: object, **options: object) -> None:
        super().__init__(function.__name__)
        self.arguments = arguments
        self.options = options


def literal(value: object, names: set[str]) -> str:
    """ASCII source for a value. Each name that it uses is added to `names`.

    A subclass's own `repr` is never trusted.
    """
    if isinstance(value, Name):
        names.add(value.name)
        if not isinstance(value, Call):
            return value.name
        arguments = [literal(x, names) for x in value.arguments]
        arguments += [f"{option}={literal(x, names)}" for option, x in value.options.items()]
        return f"{value.name}({','.join(arguments)})"
    value = plain_scalar(value)
    if isinstance(value, (tuple, list)):
        items = ",".join(literal(x, names) for x in value)
        return f"({items},)" if len(value) == 1 else f"({items})"
    if isinstance(value, dict):
        pairs = (f"{literal(key, names)}:{literal(x, names)}" for key, x in value.items())
        return "{" + ",".join(pairs) + "}"
    if value is None or type(value) in (bool, bytes):
        return repr(value)
    if isinstance(value, str):
        return ascii("".join(value))
    if isinstance(value, int):
        return int.__repr__(value)
    if isinstance(value, float) and abs(value) < inf:
        return float.__repr__(value)
    raise InputError(f"{value!r:.60} cannot be exported: use strings, numbers or tuples as names")

"""What can go wrong, and how a message shows the values that caused it."""

from __future__ import annotations

import sys
from typing import Any, Callable, Hashable, Iterable, Sequence
from warnings import warn

# What a terminal would obey, and not show: the controls, and the marks that reorder a line.
CONTROLS = [*range(32), *range(127, 160), *range(0x202A, 0x202F), *range(0x2066, 0x206A)]
ESCAPES = {code: ascii(chr(code))[1:-1] for code in CONTROLS}


class InputError(ValueError):
    """Data, an option or a file cannot be used. The message says where, and what to do."""


class FitWarning(UserWarning):
    """A model was fitted, but it may not be the one you hoped for."""


class OutOfTime(Exception):
    """`time_limit` has passed. It never reaches a caller, who gets the best model so far."""


def warn_caller(message: str) -> None:
    """Give a `FitWarning` that points to the caller's own line, however deep in here we are."""
    frame, level = sys._getframe(), 1  # noqa: SLF001 (`inspect` is slow to import)
    while frame.f_back and frame.f_globals.get("__name__", "").startswith(f"{__package__}."):
        frame, level = frame.f_back, level + 1
    warn(message, FitWarning, stacklevel=level)


def shown(value: object) -> str:
    """A cell or a name, for a message."""
    return repr(value)[:60]


def printable(value: object) -> str:
    """A user's text, for a terminal. It stays on one line."""
    return str(value).translate(ESCAPES)


def listed(names: Sequence[Hashable], show: Callable[[Any], str] = shown) -> str:
    """The first few names, for a message."""
    more = f" and {len(names) - 10} more" if len(names) > 10 else ""
    return ", ".join(map(show, names[:10])) + more


def some(items: Iterable[Hashable]) -> str:
    """The first few, on one line."""
    return " ".join(listed(list(items), lambda item: f"{item!s:.30}").split())

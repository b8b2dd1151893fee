"""The package's own source, wherever it is installed. Bundles and predictors are cut from it."""

from __future__ import annotations

from contextlib import suppress
from importlib.util import decode_source
from pkgutil import get_data

from ..errors import InputError

PACKAGE = __name__.rsplit(".", 2)[0]  # a vendored copy has a longer name


def find_source(path: str) -> str | None:
    """The text of a file such as "solvers/newton.py", if the package has it."""
    with suppress(OSError):
        source = get_data(PACKAGE, path)
        if source is not None:
            return decode_source(source)
    return None


def read_source(path: str) -> str:
    """The text of a file that the package should have."""
    source = find_source(path)
    if source is None:
        raise InputError(
            f"cannot read softmaxlite's own source ({path}), which `bundle` and `export` copy"
            " from: this copy has compiled code only, so install one that has its .py files"
        )
    return source

"""One file that holds a program and the parts of this library that it needs.

    script        the user's program: where the library goes, and what it needs
    modules       the definitions that it can reach in each module
    sources       a module's text, from the installed package
    definitions   that text as top-level statements
    strip         each statement without its docstrings, comments and annotations
    shorten       and with short names for what no program sees
    forms         the library as one text, compressed or readable

The others are copied into the bundle, and run there:
`importer`, `unpack`, `functions`, `absent`, `main`.
"""

from __future__ import annotations

import ast
import os
from typing import Callable, Iterable

from .. import __version__
from ..errors import InputError
from ..files import write_whole
from . import forms
from .modules import PARTS, PICKLED, PICKLERS, ROOT, Need, files_needed, on_mention
from .script import needs_of_script, own_modules, read_script
from .sources import read_source

__all__ = ["write_bundle"]

HEADER = f"""\
# softmaxlite {__version__}: logistic regression. Made by `softmaxlite bundle`.
# Copyright (c) 2026 The softmaxlite developers. MIT License (SPDX-License-Identifier: MIT).
"""
COMPRESSED = "# It is compressed: `--readable` gives plain source.\n"
FOOTER = b"del _softmaxlite  # The library ends here.\n\n"
# With no script the file may be imported beside the installed package, so it needs another name.
ALIAS = "softmaxlite_bundle"
USUAL_LIMIT = 64_000  # bytes, as on Codeforces
SAVINGS = {
    "cells": "keeps numbers and texts, but not tables or records",
    "fast": "is far slower on large data",
    "cells,fast": "takes no tables or records, and is far slower on large data",
}


def write_bundle(
    path: str | os.PathLike[str],
    *,
    script: str | os.PathLike[str] | None = None,
    without: str | Iterable[str] = (),
    main: bool = True,
    readable: bool = False,
    online: bool = False,
) -> str:
    """Write the `script` with the library inside it, and return a line that gives the size.

    With no script, the file defines the library's main names. With `main`, it also solves the
    contest format when it is run. It has `partial_fit` if it is `online` or `readable`.
    """
    parts = _checked_parts(without)
    has_partial_fit = online or (readable and script is None)
    needs = on_mention("partial_fit") if has_partial_fit else []
    warning = ""
    names: str | None  # those that are not to be shortened
    if script is None:
        needs.append(Need(f"{ROOT}.bundle.main"))
        package, names = ALIAS, read_source("bundle/main.py")
        before, after = b"", _public_names(main=main)
    else:
        if os.path.exists(path) and os.path.samefile(path, script):
            raise InputError(f"{path} is the script, and would be overwritten: give another name")
        program = read_script(os.fspath(script))
        needs += needs_of_script(program.tree)
        may_pickle = any(need.module in PICKLERS for need in needs)
        if may_pickle:
            needs += [Need(f"{ROOT}.{module}") for module in PICKLED]
        package, names = ROOT, None if may_pickle else ast.dump(program.tree)
        before, after = program.head + b"\n", FOOTER + program.body
        if others := own_modules(program, os.fspath(script)):
            warning = f"; it does not hold your own {', '.join(others)}, which the script imports"

    def made_without(parts: list[str]) -> bytes:
        return before + _library(package, needs, parts, names, readable=readable) + after

    data = made_without(parts)
    write_whole(path, data)
    if _size_with_crlf(data) > USUAL_LIMIT and not readable:
        warning += _advice(parts, made_without)
    return f"wrote {len(data):,} bytes ({_size_with_crlf(data):,} with CRLF line ends){warning}"


def _size_with_crlf(data: bytes) -> int:
    return len(data) + data.count(b"\n") - data.count(b"\r\n")


def _advice(without: list[str], made_without: Callable[[list[str]], bytes]) -> str:
    """The first flag that would bring the file under the usual limit."""
    for more, cost in SAVINGS.items():
        parts = list(dict.fromkeys([*without, *more.split(",")]))
        if parts != without and _size_with_crlf(made_without(parts)) <= USUAL_LIMIT:
            return f"; for a limit of 64 KB, pass --without {','.join(parts)}, which {cost}"
    return ""


def _checked_parts(without: str | Iterable[str]) -> list[str]:
    lists = [without] if isinstance(without, str) else without
    parts = [part.strip() for text in lists for part in str(text).split(",") if part.strip()]
    for part in parts:
        if part not in PARTS:
            raise InputError(f"cannot leave out {part!r}: the parts are {', '.join(PARTS)}")
    return parts


def _library(
    package: str, needs: list[Need], without: list[str], program: str | None, *, readable: bool
) -> bytes:
    files = files_needed(needs, without)
    if readable:
        text = HEADER + forms.readable(package, files)
    else:
        text = HEADER + COMPRESSED + forms.compressed(package, files, program)
    return text.encode("ascii", "backslashreplace")  # so it suits a script in any encoding


def _public_names(*, main: bool) -> bytes:
    from .main import PUBLIC  # late, or `export` would load every file reader with this package

    text = '_softmaxlite = _softmaxlite.import_module(".bundle.main")\n'
    text += f"{', '.join(x.__name__ for x in PUBLIC)} = _softmaxlite.PUBLIC\n"
    if main:
        text += 'if __name__ == "__main__":\n    _softmaxlite.main()\n'
    return text.encode()

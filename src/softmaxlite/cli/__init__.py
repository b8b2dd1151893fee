"""The command line: parses flags, runs a command, and turns what goes wrong into a status."""

from __future__ import annotations

import os
import sys
import warnings
from contextlib import suppress

from ..errors import FitWarning, InputError
from .commands import HANDLERS
from .flags import Flags, parse
from .output import is_open, say, silence


def main(argv: list[str] | None = None) -> int:
    flags = parse(sys.argv[1:] if argv is None else argv)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("default", FitWarning)
            warnings.showwarning = lambda message, *_: say(f"warning: {message}")
            run = _write_file if "output" in flags else _print_results
            run(flags)
    except KeyboardInterrupt:
        return 130
    except (InputError, OSError, MemoryError) as error:
        name = getattr(error, "filename", None)
        cause = f"{name}: {os.strerror(error.args[0])}" if name else str(error) or "out of memory"
    else:
        return 0
    say(f"error: {cause}")  # only now, when the failed work has given its memory back
    return 2


def _print_results(flags: Flags) -> None:
    if not is_open(sys.stdout):
        raise InputError("standard output is closed, so the results have nowhere to go")
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    with suppress(BrokenPipeError):  # the reader has all that it wants, as `head` soon has
        try:
            HANDLERS[flags["command"]](flags)
        finally:
            _flush()


def _flush() -> None:
    try:
        sys.stdout.flush()
    except OSError:
        silence(sys.stdout)
        raise


def _write_file(flags: Flags) -> None:
    """Before any long work: can the output be written, and would it destroy an input?"""
    path = flags["output"]
    if os.path.isdir(path) or not os.path.isdir(os.path.dirname(path) or (path and ".")):
        raise InputError(f"cannot write {path!r}: -o needs a file name in a folder that exists")
    for given in filter(None, map(flags.get, ["data", "model", "labels"])):
        if os.path.isfile(path) and _is_same_file(path, given):
            raise InputError(f"{path} is an input, and would be overwritten: give -o another name")
    HANDLERS[flags["command"]](flags)


def _is_same_file(path: str, given: str) -> bool:
    try:
        return os.path.samestat(os.stat(path), os.stat(0 if given == "-" else given))
    except OSError:
        return False

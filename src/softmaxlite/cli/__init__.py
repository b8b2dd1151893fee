"""The command line: parses flags, runs a command, and turns what goes wrong into a status."""

from __future__ import annotations

import os
import sys
import warnings

from ..errors import FitWarning, InputError
from .commands import HANDLERS
from .flags import Flags, parse
from .output import say


def main(argv: list[str] | None = None) -> int:
    flags = parse(sys.argv[1:] if argv is None else argv)
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("default", FitWarning)
            warnings.showwarning = lambda message, *_: say(f"warning: {message}")
            _check_output(flags)
            HANDLERS[flags["command"]](flags)
            sys.stdout.flush()
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python flushes again
    except (InputError, OSError, MemoryError) as error:
        name = getattr(error, "filename", None)
        cause = f"{name}: {os.strerror(error.args[0])}" if name else str(error) or "out of memory"
        say(f"error: {cause}")
        return 2
    return 0


def _check_output(flags: Flags) -> None:
    """Before any long work: can the output be written, and would it destroy an input?"""
    path = flags.get("output")
    if path is None:
        return
    if os.path.isdir(path) or not os.path.isdir(os.path.dirname(path) or (path and ".")):
        raise InputError(f"cannot write {path!r}: -o needs a file name in a folder that exists")
    inputs = filter(os.path.exists, filter(None, map(flags.get, ["data", "model", "labels"])))
    if os.path.isfile(path) and any(os.path.samefile(path, other) for other in inputs):
        raise InputError(f"{path} is an input, and would be overwritten: give -o another name")

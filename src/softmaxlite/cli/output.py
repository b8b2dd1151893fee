"""What the commands print: results on standard output, and all else on standard error."""

from __future__ import annotations

import os
import sys
from contextlib import contextmanager, suppress
from math import isnan
from time import perf_counter
from typing import Callable, Iterable, Iterator, NamedTuple, TextIO

from ..data.labels import Label, to_float
from ..errors import printable
from ..training import Reporter

PROGRESS_WIDTH = 70  # characters: each progress line covers the last, and fits any terminal


def say(*messages: str) -> None:
    if messages and _has_terminal():
        _overwrite("")
    for message in messages:
        for line in message.split("\n"):
            _tell(f"softmaxlite: {printable(line)}\n")


def _tell(text: str) -> None:
    """The work goes on though nobody is listening."""
    if is_open(sys.stderr):
        try:
            print(text, end="", file=sys.stderr, flush=True)
        except OSError:
            silence(sys.stderr)


def is_open(stream: TextIO | None) -> bool:
    return stream is not None and not getattr(stream, "closed", False)


def _has_terminal() -> bool:
    return is_open(sys.stderr) and sys.stderr.isatty()


def silence(stream: TextIO) -> None:
    """After a failed write. Or else Python tries it again as it ends, and fails aloud."""
    with suppress(OSError), open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())


class Progress(Reporter):
    """It keeps one line of the terminal up to date."""

    def __init__(self) -> None:
        self.began = perf_counter()

    def note(self, text: str) -> None:
        _overwrite(f"{text}, {perf_counter() - self.began:.1f} s")


@contextmanager
def progress() -> Iterator[Progress | None]:
    """None, unless a terminal would show it."""
    if not _has_terminal():
        yield None
        return
    try:
        line = Progress()
        line.note("fitting")
        yield line
    finally:
        _overwrite("")


def _overwrite(line: str) -> None:
    _tell(line.ljust(PROGRESS_WIDTH) + "\r")


def stdout_spelling() -> Callable[[object], str]:
    """A terminal gets control characters escaped. A file or a program gets them as they are."""
    return printable if sys.stdout.isatty() else str


def print_labels(labels: Iterable[Label]) -> None:
    spell = stdout_spelling()
    print("\n".join(spell(label).replace("\n", "\\n") for label in labels))


def print_result(result: NamedTuple, *, as_json: bool) -> None:
    if not as_json:
        print(result)
        return
    import json

    # JSON has no infinity.
    fields = json.loads(json.dumps(result._asdict()), parse_constant=lambda _: None)
    print(json.dumps(fields, ensure_ascii=sys.stdout.isatty()))


def as_text(cell: str) -> str:
    """A spreadsheet would run this cell as a formula, but for the apostrophe."""
    risky = cell.lstrip(" ").startswith(tuple("=+-@\t\r")) and isnan(to_float(cell))
    return "'" + cell if risky else cell

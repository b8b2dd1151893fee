"""Which format a text is in, from its first lines."""

from __future__ import annotations

from contextlib import suppress
from itertools import chain
from typing import Iterator

from ..errors import InputError
from ..features.layout import Layout
from .header import find_header, has_figures_for_names, with_row_names
from .jsonl import is_jsonl
from .libsvm import is_libsvm
from .options import Purpose, ReadOptions
from .sniff import first_records, guess_delimiter, is_tabbed_table

HEAD_LINES = 60  # enough for rows to outnumber any titles
HEAD_CHARACTERS = 100_000  # past these, long lines have told enough
LEAST_HEAD_LINES = 3  # a header, and two rows to compare
TABBED_CHARACTERS = 2_000_000  # of numbers between tabs, in which a gap is looked for


def take_head(
    lines: Iterator[str], most_lines: int = HEAD_LINES, most_characters: int = HEAD_CHARACTERS
) -> list[str]:
    head = []
    filled = size = 0
    for line in lines:
        head.append(line)
        size += len(line)
        if line.strip():
            filled += 1
        if filled == most_lines or (size > most_characters and filled >= LEAST_HEAD_LINES):
            break
    return head


def guess_format(
    head: list[str],
    rest: Iterator[str],
    options: ReadOptions,
    known: Layout | None,
    purpose: Purpose,
) -> tuple[str, Iterator[str]]:
    """The format, and all the lines from the first."""
    form = options.format or _from_head(head, options, known, purpose)
    if form or guess_delimiter(head) != "\t":
        return form or "contest", chain(head, rest)
    seen = head if known else head + take_head(rest, TABBED_CHARACTERS, TABBED_CHARACTERS)
    return "table" if is_tabbed_table(seen) else "contest", chain(seen, rest)


def _from_head(
    head: list[str], options: ReadOptions, known: Layout | None, purpose: Purpose
) -> str | None:
    """None for cells between white space, with no header."""
    if is_jsonl(head) and not options.delimiter:
        return "jsonl"
    if known and known.format == "libsvm":
        return "libsvm"
    if options.for_table() or purpose.keep or (known and known.format in ("table", "jsonl")):
        return "table"
    if is_libsvm(head):
        return "libsvm"
    delimiter = guess_delimiter(head)
    if not delimiter.isspace() or (known and known.named("category", "date", "text", "drop")):
        return "table"
    with suppress(InputError):  # a first row that only counts up is a row, in the strict format
        records = with_row_names(first_records(head, delimiter))
        if has_figures_for_names(records) or find_header(records, default=not known) is not None:
            return "table"
    return None

"""Which format a text is in, from its first lines."""

from __future__ import annotations

from collections import Counter
from itertools import chain
from typing import Iterator

from ..layout import CELL_FORMATS
from .header import may_have_header, with_row_names
from .jsonl import is_jsonl
from .libsvm import is_libsvm
from .lines import MARK, are_labelled_texts
from .options import Hints, ReadOptions
from .sniff import first_records, guess_delimiter, is_tabbed_table

HEAD_LINES = 60  # enough for rows to outnumber any titles
HEAD_CHARACTERS = 100_000  # past these, long lines have told enough
LEAST_HEAD_LINES = 3  # a header, and two rows to compare
TABBED_CHARACTERS = 2_000_000  # of numbers between tabs, in which an empty cell is looked for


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
    head: list[str], rest: Iterator[str], options: ReadOptions, hints: Hints
) -> tuple[str, Iterator[str]]:
    """The format, and all the lines from the first."""
    form = options.format or _from_head(head, options, hints)
    if form or guess_delimiter(head) != "\t":
        return form or "contest", chain(head, rest)
    seen = head if hints.layout else head + take_head(rest, TABBED_CHARACTERS, TABBED_CHARACTERS)
    return "table" if is_tabbed_table(seen) else "contest", chain(seen, rest)


def _from_head(head: list[str], options: ReadOptions, hints: Hints) -> str | None:
    """None for cells between white space, with no header."""
    expected = hints.layout.format if hints.layout else None
    if is_jsonl(head) and not options.delimiter:
        return "jsonl"
    if expected == "libsvm":
        return "libsvm"
    if options.for_table() or hints.keep:
        return "table"
    if expected in CELL_FORMATS:
        return "lines" if expected == "lines" or (head and head[0].startswith(MARK)) else "table"
    if is_libsvm(head):
        return "libsvm"
    if len(hints.needed) <= 1 and are_labelled_texts(head) and not _has_columns(head):
        return "lines"
    delimiter = guess_delimiter(head)
    if not delimiter.isspace() or not hints.may_be_contest:
        return "table"
    records = with_row_names(first_records(head, delimiter))
    return "table" if may_have_header(records, default=not hints.layout) else None


def _has_columns(head: list[str]) -> bool:
    """Of lines that could be labelled texts: could they as well be a table?"""
    rows = [line.split() for line in head if line.strip()]
    if rows[0][0].startswith(MARK) and not any(x in rows[0][0] for x in ",;"):
        return False
    if len(rows[0]) == 1 and rows[0][0].isdecimal():  # a count, which no table has
        return False
    label_recurs = [words[0] for words in rows].count(rows[0][0]) > 1
    if all(
        line.count("\t") == 1 and " " not in line.split("\t")[0] for line in head if line.strip()
    ):
        return not label_recurs  # or it may be a header
    for delimiter in ",;|\t ":
        widths = Counter(len(cells) for _, cells in first_records(head, delimiter))
        if any(width > 1 and 3 * n > 2 * sum(widths.values()) for width, n in widths.items()):
            return True
    return len(rows[0]) <= 2 and not label_recurs

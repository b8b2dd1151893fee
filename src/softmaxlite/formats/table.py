"""Delimited tables, split into cells."""

from __future__ import annotations

from itertools import chain, islice
from typing import Iterable, Iterator

from ..errors import InputError
from ..features.layout import FEATURE_KINDS, Layout
from .cells import Split
from .columns import known_columns, new_columns, split_header
from .doubts import total_row
from .options import ReadOptions
from .records import Record, split_records
from .sniff import first_records, guess_delimiter

SAMPLE_ROWS = 100  # the header is judged from this many


def split_table(
    head: list[str], lines: Iterable[str], options: ReadOptions, known: Layout | None
) -> Split:
    """`head` is a copy of the first `lines`. `known` is the layout that a model was trained on."""
    delimiter = options.delimiter or _delimiter(head, known)
    records = split_records(lines, delimiter)
    sample = list(islice(records, SAMPLE_ROWS))
    if not sample:
        raise InputError("there are no rows")
    header, start, width = split_header(sample, options, known)
    columns = known_columns(header, width, known) if known else new_columns(header, width, options)
    layout = Layout("table", "", columns, bool(header), delimiter)
    doubts: list[str] = []
    return Split(layout, _checked(chain(sample[start:], records), len(columns), doubts), doubts)


def _checked(records: Iterable[Record], width: int, doubts: list[str]) -> Iterator[Record]:
    line, cells = 0, [""]
    for line, cells in records:
        if len(cells) != width and (len(cells) < width or any(cells[width:])):
            raise InputError(
                f"line {line}, column {min(len(cells), width) + 1}: expected {width} cells, but"
                f" found {len(cells)}. Quote cells that hold a delimiter, or pass --delimiter"
            )
        yield line, cells
    doubts += total_row(line, cells)


def _delimiter(head: list[str], known: Layout | None) -> str:
    """The training file's, if that gives every row enough cells."""
    if known and known.format == "table":
        needed = len(known.named(*FEATURE_KINDS))
        if all(len(cells) >= needed for _, cells in first_records(head, known.delimiter)):
            return known.delimiter
    return guess_delimiter(head)

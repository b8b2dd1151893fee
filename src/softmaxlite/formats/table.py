"""Delimited tables, split into cells."""

from __future__ import annotations

from itertools import chain, islice
from typing import Iterable, Iterator, Sequence

from ..errors import InputError
from ..features.encoder.fields import meaning
from ..features.labels import Label
from ..features.layout import FEATURE_KINDS, Layout
from .cells import UNLABELLED, Split
from .columns import known_columns, named, new_columns, split_header
from .doubts import total_row
from .options import Purpose, ReadOptions
from .records import Record, split_records, whole_records
from .sniff import MAX_TITLE_LINES, first_records, guess_delimiter

SAMPLE_ROWS = 100  # the header is judged from this many


def split_table(
    head: list[str],
    lines: Iterable[str],
    options: ReadOptions,
    known: Layout | None,
    purpose: Purpose,
) -> Split:
    """`head` is a copy of the first `lines`. `known` is the layout that a model was trained on."""
    classes = () if purpose.keep else purpose.classes
    if known and classes and not options.delimiter and _are_texts(head, options, known, classes):
        return _whole_lines(lines, options, known)
    delimiter = options.delimiter or _delimiter(head, known)
    records = split_records(lines, delimiter, keeps_originals=bool(purpose.keep))
    sample = list(islice(records, SAMPLE_ROWS))
    if not sample:
        raise InputError("there are no rows")
    header, start, width = split_header(sample, options, known)
    columns = known_columns(header, width, known) if known else new_columns(header, width, options)
    layout = Layout("table", "", columns, bool(header), delimiter)
    doubts: list[str] = []
    return Split(layout, _checked(chain(sample[start:], records), len(columns), doubts), doubts)


def _are_texts(
    head: list[str], options: ReadOptions, known: Layout, classes: Sequence[Label]
) -> bool:
    """For a model of one text, a line is that text, unless the file shows that it has columns."""
    kinds = [kind for _, kind in known.columns]
    if sorted(kinds) != ["label", "text"]:
        return False
    rows = [cells for _, cells in first_records(head, _delimiter(head, known))]
    [name] = known.named("text")
    if options.header or (known.header and any(named(name, x) for x in rows[:MAX_TITLE_LINES])):
        return len(rows[0]) == 1
    labels = {*map(meaning, map(str, classes)), *UNLABELLED}
    labelled = [x for x in rows if len(x) == 2 and meaning(x[kinds.index("label")]) in labels]
    return 2 * len(labelled) < len(rows)


def _whole_lines(lines: Iterable[str], options: ReadOptions, known: Layout) -> Split:
    [name] = known.named("text")
    records = whole_records(lines, may_span=known.delimiter != "\t")
    first = list(islice(records, 1))
    is_named = options.header is None and known.header and first and named(name, first[0][1])
    has_header = bool(options.header or is_named)
    layout = Layout("table", "", [(name, "text")], has_header, known.delimiter)
    return Split(layout, records if has_header else chain(first, records), [])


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

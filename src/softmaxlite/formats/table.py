"""Delimited tables, split into cells."""

from __future__ import annotations

from array import array
from itertools import chain, dropwhile, islice
from typing import Iterable, Iterator, Sequence

from ..errors import InputError
from ..features.encoder.fields import meaning
from ..features.labels import Label
from ..features.layout import FEATURE_KINDS, Layout
from .cells import UNLABELLED, Split
from .columns import known_columns, named, new_columns, split_header
from .doubts import some, total_row
from .header import MAX_TITLE_LINES
from .options import DELIMITERS, Purpose, ReadOptions
from .records import Cells, Record, split_records, whole_records
from .sniff import first_records, guess_delimiter

SAMPLE_ROWS = 100  # the header is judged from this many
MAX_OPENING = 2000  # records among which to look for them, the empty ones too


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
        return _whole_lines(head, lines, options, known)
    delimiter = options.delimiter or _delimiter(head, known)
    records = split_records(lines, delimiter, keeps_originals=bool(purpose.keep))
    opening = _opening(records)
    sample = [(line, cells) for line, cells in opening if any(cells)]
    if not sample:
        raise InputError("there are no rows")
    header, start, width = split_header(sample, options, known)
    columns = known_columns(header, width, known) if known else new_columns(header, width, options)
    layout = Layout("table", "", columns, bool(header), delimiter)
    last_title = sample[start - 1][0] if start else 0
    body = chain((record for record in opening if record[0] > last_title), records)
    doubts = _opening_doubts(sample[:start], header)
    rows = _rows(body, head, layout, doubts, answers_all=bool(purpose.classes))
    return Split(layout, _checked(rows, head, layout, doubts), doubts)


def _opening(records: Iterator[Record]) -> list[Record]:
    opening = []
    n_filled = 0
    for line, cells in islice(dropwhile(_is_blank, records), MAX_OPENING):
        opening.append((line, cells))
        if any(cells):
            n_filled += 1
        if n_filled == SAMPLE_ROWS:
            break
    return opening


def _opening_doubts(skipped: list[Record], header: list[str] | None) -> list[str]:
    if header:
        is_short = len(skipped[-1][1]) < len(header)
        return (
            ["the header is a name short, so column 1 is taken for row names"] if is_short else []
        )
    titles = [line for line, cells in skipped if not cells[0].startswith("sep=")]
    return [f"a title is skipped: line {some(titles)}"] if titles else []


def _is_blank(record: Record) -> bool:
    return record[1] in ([], [""])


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


def _whole_lines(
    head: list[str], lines: Iterable[str], options: ReadOptions, known: Layout
) -> Split:
    [name] = known.named("text")
    records = dropwhile(_is_blank, whole_records(lines, may_span=known.delimiter != "\t"))
    first = list(islice(records, 1))
    is_named = options.header is None and known.header and first and named(name, first[0][1])
    has_header = bool(options.header or is_named)
    layout = Layout("table", "", [(name, "text")], has_header, known.delimiter)
    body = records if has_header else chain(first, records)
    doubts: list[str] = []
    return Split(layout, _rows(body, head, layout, doubts, answers_all=True), doubts)


def _rows(
    records: Iterable[Record],
    head: list[str],
    layout: Layout,
    doubts: list[str],
    *,
    answers_all: bool,
) -> Iterator[Record]:
    """Among rows that ask for an answer, an empty one asks too, or later answers would shift.

    Anywhere else it is a spacer. A blank line is one too, unless there is only one column.
    """
    kinds = [kind for _, kind in layout.columns]
    label = kinds.index("label") if "label" in kinds else len(kinds)
    is_double_spaced = len(head) > 3 and not any(line.strip() for line in head[1::2])
    blank_is_row = len(kinds) == 1 and not is_double_spaced
    empty_row = Cells([""] * len(kinds), originals=[""] * len(kinds))
    waiting = array("q")  # the numbers of the empty lines since the last row
    first_answered = 0
    previous: list[str] | None = None
    for line, cells in records:
        if not any(cells):
            if len(cells) > 1 or blank_is_row:
                waiting.append(line)
            continue
        if waiting:
            labels = [row[label : label + 1] for row in (previous or [], cells)]
            if answers_all or labels == [[""], [""]]:
                yield from ((number, empty_row) for number in waiting)
                first_answered = first_answered or waiting[0]
            del waiting[:]
        previous = cells
        yield line, cells
    if first_answered:
        doubts.append(f"each empty row gets an answer too: the first is line {first_answered}")


def _checked(
    records: Iterable[Record], head: list[str], layout: Layout, doubts: list[str]
) -> Iterator[Record]:
    width = len(layout.columns)
    line, cells = 0, [""]
    for line, cells in records:
        if len(cells) != width and (len(cells) < width or any(cells[width:])):
            found = f"only {cells[0]!r:.40}" if len(cells) == 1 else len(cells)
            raise InputError(
                f"line {line}, column {min(len(cells), width) + 1}: expected {width} cells, but"
                f" found {found}. {_remedy(head, layout, is_short=len(cells) < width)}"
            )
        yield line, cells
    doubts += total_row(line, cells)


def _remedy(head: list[str], layout: Layout, *, is_short: bool) -> str:
    for name, delimiter in DELIMITERS.items():
        widths = {len(cells) for _, cells in first_records(head, delimiter)}
        if delimiter != layout.delimiter and len(widths) == 1 and min(widths) > 1:
            return f"If {name}s separate the cells, pass --delimiter {name}"
    return "Give it every cell, though empty" if is_short else "Quote cells that hold a delimiter"


def _delimiter(head: list[str], known: Layout | None) -> str:
    """The training file's, if that gives every row enough cells."""
    if known and known.format == "table":
        needed = len(known.named(*FEATURE_KINDS))
        if all(len(cells) >= needed for _, cells in first_records(head, known.delimiter)):
            return known.delimiter
    return guess_delimiter(head)

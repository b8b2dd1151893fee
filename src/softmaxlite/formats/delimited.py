"""Delimited tables, split into cells."""

from __future__ import annotations

from array import array
from itertools import chain, dropwhile, islice
from typing import Iterable, Iterator, Sequence

from ..errors import InputError, some
from ..layout import Layout
from ..records.cells import meaning
from ..records.labels import UNLABELLED
from .cells import Cells, Record, split_records, whole_records
from .header import MAX_TITLE_LINES, count_titles, find_header, name_key, with_row_names
from .notices import total_row
from .options import CellRows, Hints, ReadOptions, Split
from .sniff import first_records, guess_delimiter, table_width, used_width

SAMPLE_ROWS = 100  # the header is judged from this many
MAX_OPENING = 2000  # records among which to look for them, the empty ones too
ROW_NAMES = "the header has one name too few, so column 1 is taken for row names"


class Delimited(Split):
    """`body` has the records after any titles and header. `head` is a copy of the first lines."""

    def __init__(
        self, layout: Layout, body: Iterable[Record], head: list[str], *, answers_all: bool
    ) -> None:
        self.layout = layout
        self.notices = []
        self.body = body
        self.answers_all = answers_all
        self.is_double_spaced = len(head) > 3 and not any(line.strip() for line in head[1::2])

    def rows(self, names: Sequence[str], needed: Sequence[int], label: int | None) -> CellRows:
        width = len(names)
        line, cells = 0, [""]
        for line, cells in self._with_empty_rows(width, label):
            if len(cells) != width and (len(cells) < width or any(cells[width:])):
                raise _width_error(line, cells, width)
            yield line, cells
        if width > 1:
            self.notices += total_row(line, cells)

    def _with_empty_rows(self, width: int, label: int | None) -> Iterator[Record]:
        """Among rows that ask for an answer, an empty one asks too, or later answers would shift.

        Anywhere else it is a spacer. A blank line is one too, unless there is only one column.
        """
        blank_is_row = width == 1 and not self.is_double_spaced
        empty_row = Cells([""] * width, originals=[""] * width)
        waiting = array("q")  # the numbers of the empty lines since the last row
        first_answered = 0
        previous: list[str] = []
        for line, cells in self.body:
            if not any(cells):
                if len(cells) > 1 or blank_is_row:
                    waiting.append(line)
                continue
            if waiting:
                if self.answers_all or (_asks(previous, label) and _asks(cells, label)):
                    yield from ((number, empty_row) for number in waiting)
                    first_answered = first_answered or waiting[0]
                del waiting[:]
            previous = cells
            yield line, cells
        if first_answered:
            message = f"each empty row gets an answer too: the first is line {first_answered}"
            self.notices.append(message)


def _asks(cells: list[str], label: int | None) -> bool:
    """Does the row have a cell for the label, and leave it empty?"""
    return label is not None and label < len(cells) and not cells[label]


def _width_error(line: int, cells: list[str], width: int) -> InputError:
    found = f"only {cells[0]!r:.40}" if len(cells) == 1 else len(cells)
    is_short = len(cells) < width
    remedy = (
        "Give it every cell, even the empty ones"
        if is_short
        else "Quote cells that hold a delimiter"
    )
    return InputError(
        f"line {line}, column {min(len(cells), width) + 1}: expected {width} cells, but found"
        f" {found}. {remedy}, or pass --delimiter if another character separates the cells"
    )


def split_table(
    head: list[str], lines: Iterable[str], layout: Layout, options: ReadOptions, hints: Hints
) -> Delimited:
    """`head` is a copy of the first `lines`."""
    delimiter = options.delimiter or _delimiter(head, hints)
    training = hints.layout
    if (
        training
        and hints.text_labels
        and _are_whole_texts(head, delimiter, training, options, hints)
    ):
        return _whole_lines(head, lines, training, options, hints)
    records = split_records(lines, delimiter, keeps_originals=bool(hints.keep))
    opening = _opening(records)
    sample = [(line, cells) for line, cells in opening if any(cells)]
    if not sample:
        raise InputError("there are no rows")
    header, start, width = _split_header(sample, options, hints)
    names = [name or f"column{j}" for j, name in enumerate(header or [""] * width, 1)]
    layout = layout._replace(columns=names, header=bool(header), delimiter=delimiter)
    last_title = sample[start - 1][0] if start else 0
    body = chain((record for record in opening if record[0] > last_title), records)
    table = Delimited(layout, body, head, answers_all=hints.answers_all)
    table.notices += _opening_notices(sample[:start], header)
    table.has_row_names = bool(header and not header[0] and width > 2)
    return table


def _split_header(
    sample: list[Record], options: ReadOptions, hints: Hints
) -> tuple[list[str] | None, int, int]:
    """The header's names if there is one, the record that the data starts at, and its width."""
    start = None
    if options.header is not False:
        sample = with_row_names(sample, hints.needed)
        start = _header_place(sample, options, hints)
    if start is None and not options.header:
        start = count_titles(sample)
        return None, start, table_width(sample[start:])
    start = start or 0
    cells = [cell[1:-1] if cell[:1] == cell[-1:] == "'" else cell for cell in sample[start][1]]
    width = max(used_width(sample[start][1]), min(len(cells), table_width(sample[start:])))
    return cells[:width], start + 1, width


def _header_place(sample: list[Record], options: ReadOptions, hints: Hints) -> int | None:
    """A record that has all the names that are asked for is the header, however it looks."""
    training = hints.layout
    wanted = [options.label, options.weights, *options.drop, *options.text, *options.categorical]
    names = {name_key(x) for x in wanted if isinstance(x, str) and not x.isdecimal()}
    if training and training.header:
        names = set(map(name_key, hints.needed))
    for i, (_, cells) in enumerate(sample[:MAX_TITLE_LINES]):
        if names and names <= set(map(name_key, cells)):
            return i
    try:
        return find_header(sample, default=not training or training.header)
    except InputError:
        if options.header or training:  # then the question has its answer
            return None
        raise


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


def _opening_notices(skipped: list[Record], header: list[str] | None) -> list[str]:
    if header:
        has_every_name = len(skipped[-1][1]) >= len(header)
        return [] if has_every_name else [ROW_NAMES]
    titles = [line for line, cells in skipped if not cells[0].startswith("sep=")]
    return [f"a title is skipped: line {some(titles)}"] if titles else []


def _is_blank(record: Record) -> bool:
    return record[1] in ([], [""])


def _are_whole_texts(
    head: list[str], delimiter: str, training: Layout, options: ReadOptions, hints: Hints
) -> bool:
    """Where one text is needed, a line is that text, unless the file shows that it has columns."""
    rows = [cells for _, cells in first_records(head, delimiter)]
    [name] = hints.needed
    opening_cells = (cell for row in rows[:MAX_TITLE_LINES] for cell in row)
    if options.header or (training.header and name_key(name) in map(name_key, opening_cells)):
        return bool(rows) and len(rows[0]) == 1
    labels = {*map(meaning, map(str, hints.text_labels)), *UNLABELLED}
    label_place = 1 if training.columns[0] == name else 0
    labelled = [row for row in rows if len(row) == 2 and meaning(row[label_place]) in labels]
    return 2 * len(labelled) < len(rows)


def _whole_lines(
    head: list[str], lines: Iterable[str], training: Layout, options: ReadOptions, hints: Hints
) -> Delimited:
    [name] = hints.needed
    records = dropwhile(_is_blank, whole_records(lines, may_span=training.delimiter != "\t"))
    first = list(islice(records, 1))
    is_named = any(name_key(cells[0]) == name_key(name) for _, cells in first)
    has_header = (training.header and is_named) if options.header is None else options.header
    layout = Layout("table", training.encoding, [name], None, has_header, training.delimiter)
    body = records if has_header else chain(first, records)
    return Delimited(layout, body, head, answers_all=True)


def _delimiter(head: list[str], hints: Hints) -> str:
    """The training file's, if that gives every row enough cells."""
    if hints.layout and hints.layout.format == "table":
        delimiter = hints.layout.delimiter
        if all(len(cells) >= len(hints.needed) for _, cells in first_records(head, delimiter)):
            return delimiter
    return guess_delimiter(head)

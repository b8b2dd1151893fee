"""Delimited tables, split into cells."""

from __future__ import annotations

from array import array
from itertools import chain, count, dropwhile, islice, tee
from typing import Iterable, Iterator, Sequence

from ..errors import InputError, some
from ..layout import Layout
from ..records.cells import meaning
from ..records.labels import UNLABELLED
from .cells import Cells, Record, split_records, whole_records
from .header import MAX_TITLE_LINES, count_titles, find_header, name_key, with_row_names
from .lines import labelled_texts
from .options import CellRows, Hints, ReadOptions, Split
from .sniff import commonest, first_records, guess_delimiter, table_width, used_width

SAMPLE_ROWS = 100  # the header is judged from this many
MAX_OPENING = 2000  # records among which to look for them, the empty ones too
TOTALS = {x + colon for x in ("total", "totals", "grand total", "sum") for colon in ("", ":")}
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
        for line, cells in self._with_empty_rows(width, label):
            if len(cells) != width and (len(cells) < width or any(cells[width:])):
                raise _width_error(line, cells, width)
            yield line, cells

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
        and hints.may_be_texts
        and _are_whole_texts(head, delimiter, training, options, hints)
    ):
        return _whole_lines(head, lines, training, options, hints)
    lines, lines_again = tee(lines)
    records = split_records(lines, delimiter, head, keeps_originals=bool(hints.keep))
    opening = _opening(records)
    sample = [(line, cells) for line, cells in opening if any(cells)]
    if not sample:
        raise InputError("there are no rows")
    header, start, width = _split_header(sample, options, hints)
    n_spare = 0
    if header:
        usual = commonest(used_width(cells) for _, cells in sample[start - 1 :])
        if len(header) > width:
            ahead = islice(lines_again, None if hints.whole else MAX_OPENING)
            width = _with_late_columns(width, len(header), ahead, delimiter, hints.needed)
        n_spare = max(0, width - max(usual, used_width(sample[start - 1][1])))
        header = header[:width]
    names = [name or f"column{j}" for j, name in enumerate(header or [""] * width, 1)]
    layout = layout._replace(
        columns=_distinct(names, training), header=bool(header), delimiter=delimiter
    )
    last_title = sample[start - 1][0] if start else 0
    body: Iterator[Record] = chain((x for x in opening if x[0] > last_title), records)
    table = Delimited(layout, body, head, answers_all=hints.answers_all)
    if not hints.answers_all:
        table.body = _without_totals(body, table.notices)
    table.notices += _opening_notices(sample[:start], header)
    table.has_row_names, table.n_spare = bool(header and not header[0] and width > 2), n_spare
    return table


def split_lines(lines: Iterable[str], layout: Layout, hints: Hints) -> Delimited:
    """Labelled lines, as a table of two columns."""
    body = labelled_texts(lines, list(map(str, hints.classes)))
    layout = layout._replace(columns=["label", "text"])
    return Delimited(layout, body, head=[], answers_all=hints.answers_all)


def _with_late_columns(
    width: int, most: int, lines: Iterable[str], delimiter: str, needed: Sequence[str]
) -> int:
    """The header ends in empty names. Those are columns only if a row or a model uses them."""
    widths = [width, *(j for j in range(width, most + 1) if f"column{j}" in needed)]
    for line in lines:
        if not line.rstrip("\n").endswith(delimiter * (most - width)):
            rows = first_records([line], delimiter)
            widths += [used_width(cells) for _, cells in rows if len(cells) == most]
    return max(widths)


def _distinct(names: list[str], training: Layout | None) -> list[str]:
    """A second q is q.1, as in pandas. If a model had only one q, it is for a user to say which."""
    taken, distinct = set(names), list(names)
    suffixes: dict[str, Iterator[int]] = {}
    for j, name in enumerate(names):
        if name not in suffixes:
            suffixes[name] = count(1)
            continue
        new = next(x for x in (f"{name}.{n}" for n in suffixes[name]) if x not in taken)
        if not training or new in training.columns:
            distinct[j] = new
    return distinct


def _without_totals(body: Iterator[Record], notices: list[str]) -> Iterator[Record]:
    """A sheet has its sums in the last row. In an earlier row, that word is a level."""
    for line, cells in body:
        if cells and cells[0].lower() in TOTALS and "?" not in cells:
            following = next((record for record in body if any(record[1])), None)
            if following is None:
                notices.append(f"line {line} holds totals, and is left out")
            else:
                yield from chain([(line, cells), following], body)
            return
        yield line, cells


def _split_header(
    sample: list[Record], options: ReadOptions, hints: Hints
) -> tuple[list[str] | None, int, int]:
    """The header's cells if there is one, the record that the data starts at, and its width."""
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
    return cells, start + 1, width


def _header_place(sample: list[Record], options: ReadOptions, hints: Hints) -> int | None:
    """A record that has all the names that are asked for is the header, however it looks."""
    training = hints.layout
    wanted = [x for x in (options.label, options.weights, *options.named_columns()) if x]
    names = {name_key(x) for x in wanted if isinstance(x, str)}
    if training and training.header:
        names = set(map(name_key, hints.needed))
    for i, (_, cells) in enumerate(sample[:MAX_TITLE_LINES]):
        keys = set(map(name_key, cells))
        parts = {x.strip() for name in names for x in ([name] if name in keys else name.split(","))}
        if not (training and training.header):
            parts = {x for x in parts if not x.isdecimal()}  # those are places
        if parts and parts <= keys:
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
    labels = {*map(meaning, map(str, hints.classes)), *UNLABELLED}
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

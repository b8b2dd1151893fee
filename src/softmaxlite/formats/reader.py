"""Opens a file, and starts the reader for its format."""

from __future__ import annotations

import io
import os
from contextlib import contextmanager
from typing import Any, BinaryIO, Iterator, Sequence

from ..data.arrays import MAX_CELLS, check_size
from ..errors import InputError
from ..layout import FORMATS, Layout
from ..records.options import NAMING
from .contest import contest_rows
from .delimited import split_lines, split_table
from .detect import guess_format, take_head
from .idx import idx_rows
from .jsonl import JsonLines
from .libsvm import libsvm_rows
from .options import DELIMITERS, Hints, Numbers, ReadOptions, Source, Split
from .sniff import first_records, guess_delimiter, table_width
from .source import foreign_text, opened, text_lines

PIECE = 2**20  # bytes
PLAIN_FILES = io.BufferedReader, io.BufferedRandom, io.BytesIO, io.FileIO
TABLE_HINT = ". If the columns hold words or missing values, pass --format table"


@contextmanager
def reading(source: Source, options: ReadOptions, hints: Hints) -> Iterator[Numbers | Split]:
    """`options` are checked ones."""
    is_sized_first = hints.whole and _can_rewind(source)
    with opened(source) as file:
        if options.format == "idx" or (not options.format and file.peek(2)[:2] == b"\0\0"):
            _check_flags("idx", options)
            shape, rows = idx_rows(file, options.labels)
            yield Numbers(Layout("idx", shape=shape), rows)
            return
        encoding = options.encoding or (hints.layout.encoding if hints.layout else "utf-8")
        with text_lines(file, encoding) as rest:
            head = take_head(rest)
            with _naming_foreign(head, is_told=bool(options.for_table() or hints.layout)):
                form, lines = guess_format(head, rest, options, hints)
                _check_flags(form, options)
                if is_sized_first and form != "lines":
                    _check_file_size(file, form, head, options.delimiter)
                layout = Layout(form, encoding)
                if form == "table":
                    yield split_table(head, lines, layout, options, hints)
                elif form == "lines":
                    yield split_lines(lines, layout, hints)
                elif form == "jsonl":
                    yield JsonLines(head, lines, layout, hints)
                elif form == "libsvm":
                    yield Numbers(layout, libsvm_rows(lines))
                else:
                    hint = "" if hints.layout else TABLE_HINT
                    yield Numbers(layout, contest_rows(lines, len(hints.needed), hint))


@contextmanager
def _naming_foreign(head: list[str], *, is_told: bool) -> Iterator[None]:
    """Where flags or hints tell how to read another program's format, it is tried first."""
    message = foreign_text(head)
    if message and not is_told:
        raise InputError(message)
    try:
        yield
    except InputError as error:
        raise InputError(message) if message else error from None


def checked_options(options: ReadOptions) -> ReadOptions:
    delimiter = {**DELIMITERS, "\\t": "\t"}.get(options.delimiter or "", options.delimiter)
    if options.format not in (None, *FORMATS):
        raise InputError(f"--format is {options.format!r}: it must be one of {FORMATS}")
    if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n'):
        raise InputError(f"--delimiter is {delimiter!r}: give one character, or tab or space")
    if options.decimal not in (None, ".", ","):
        raise InputError(f"--decimal is {options.decimal!r}: it must be '.' or ','")
    columns: dict[str, Any] = {option: _as_columns(getattr(options, option)) for option in NAMING}
    return options._replace(delimiter=delimiter, **columns)


def _as_columns(given: Sequence[str | int] | int | None) -> list[str | int]:
    if not given:
        return []
    return [given] if isinstance(given, (str, int)) else list(given)


def _check_flags(form: str, options: ReadOptions) -> None:
    if form not in ("table", "jsonl") and options.for_table():
        raise InputError(f"this is read as {form}, so the flags for a table's columns do not apply")
    if form != "idx" and options.labels is not None:
        raise InputError("--labels names the label file of IDX data. For a column, use --label")


def _can_rewind(source: Source) -> bool:
    if isinstance(source, (str, os.PathLike)):
        return os.path.isfile(source)
    is_plain = type(source) in PLAIN_FILES  # a wrapper, as gzip's, may promise more than it can do
    return is_plain and source.seekable() and source.tell() == 0


def _check_file_size(file: BinaryIO, form: str, head: list[str], delimiter: str | None) -> None:
    """Count the cells in the bytes, which is some fifty times quicker than reading them."""
    place = file.tell()
    file.seek(MAX_CELLS)
    if file.read(1):  # a cell takes at least a byte
        file.seek(0)
        _count_cells(file, *_outline(form, head, delimiter))
    file.seek(place)


def _outline(form: str, head: list[str], delimiter: str | None) -> tuple[list[bytes], int]:
    """The delimiters of which a cell has one, and the most cells in a line."""
    if form == "libsvm":
        return [b":"], MAX_CELLS
    if form == "jsonl":
        return [b","], max(line.count(",") for line in head) + 1
    delimiter = " " if form == "contest" else delimiter or guess_delimiter(head)
    delimiters = [b" ", b"\t"] if delimiter == " " else [delimiter.encode()]
    return delimiters, table_width(first_records(head, delimiter))


def _count_cells(file: BinaryIO, delimiters: list[bytes], width: int) -> None:
    """Padding and texts have spare delimiters, and blank lines no cells: take the lesser count."""
    n_lines = n_delimiters = 0
    while piece := file.read(PIECE):
        n_lines += piece.count(b"\n") or piece.count(b"\r")
        n_delimiters += sum(map(piece.count, delimiters))
        check_size(min(n_delimiters + n_lines, n_lines * width))

"""Recognises a file's format, and starts the reader for it."""

from __future__ import annotations

from contextlib import contextmanager, suppress
from itertools import chain
from typing import Iterator, NamedTuple, Sequence

from ..errors import InputError
from ..features.kinds import recognise
from ..features.layout import FEATURE_KINDS, FORMATS, Layout
from .cells import FileRecords, Split
from .contest import contest_rows
from .foreign import foreign_text
from .header import find_header, has_figures_for_names, with_row_names
from .idx import idx_rows
from .jsonl import is_jsonl, split_jsonl
from .libsvm import is_libsvm, libsvm_rows
from .options import DELIMITERS, LabelledRows, Purpose, ReadOptions, Source
from .size import can_rewind, check_size
from .sniff import first_records, guess_delimiter, is_tabbed_table
from .source import opened, text_lines
from .table import split_table

HEAD_LINES = 60  # enough for rows to outnumber any titles
HEAD_CHARACTERS = 100_000  # past these, long lines have told enough
LEAST_HEAD_LINES = 3  # a header, and two rows to compare
TABBED_CHARACTERS = 2_000_000  # of numbers between tabs, in which a gap is looked for


class Numbers(NamedTuple):
    """A file whose rows are plain from the start."""

    layout: Layout
    rows: LabelledRows


@contextmanager
def reading(
    source: Source, options: ReadOptions, known: Layout | None, purpose: Purpose
) -> Iterator[Numbers | Split]:
    options = _checked(options)
    is_sized_first = purpose.whole and can_rewind(source)
    with opened(source) as file:
        if options.format == "idx" or (not options.format and file.peek(2)[:2] == b"\0\0"):
            _check_flags("idx", options)
            shape, rows = idx_rows(file, options.labels)
            yield Numbers(Layout("idx", shape=shape), rows)
            return
        encoding = options.encoding or (known.encoding if known else "utf-8")
        with text_lines(file, encoding) as rest:
            head = _head(rest, HEAD_LINES, HEAD_CHARACTERS)
            with _naming_foreign(head, is_told=bool(options.for_table() or known)):
                form = options.format or _text_format(head, options, known, purpose)
                ahead: list[str] = []
                if form == "contest" and not options.format and guess_delimiter(head) == "\t":
                    ahead = [] if known else _head(rest, TABBED_CHARACTERS, TABBED_CHARACTERS)
                    form = "table" if is_tabbed_table(head + ahead) else form
                _check_flags(form, options)
                if is_sized_first:
                    check_size(file, form, head, options.delimiter)
                reader = _reader(form, head, chain(head, ahead, rest), options, known, purpose)
                yield reader._replace(layout=reader.layout._replace(encoding=encoding))


def _reader(
    form: str,
    head: list[str],
    lines: Iterator[str],
    options: ReadOptions,
    known: Layout | None,
    purpose: Purpose,
) -> Numbers | Split:
    if form == "table":
        return split_table(head, lines, options, known, purpose)
    if form == "jsonl":
        return split_jsonl(lines, options, known, purpose.keep)
    if form == "libsvm":
        return Numbers(Layout(form), libsvm_rows(lines))
    return Numbers(Layout(form), _contest_rows(head, lines, known))


@contextmanager
def _naming_foreign(head: list[str], *, is_told: bool) -> Iterator[None]:
    """Where flags or a model tell how to read another program's format, it is tried first."""
    message = foreign_text(head)
    if message and not is_told:
        raise InputError(message)
    try:
        yield
    except InputError as error:
        raise InputError(message) if message else error from None


def _contest_rows(head: list[str], lines: Iterator[str], known: Layout | None) -> LabelledRows:
    """An error advises --format table only if that would read the line."""
    line = ""
    try:
        width = len(known.named(*FEATURE_KINDS)) if known else None
        yield from contest_rows(((line := x) for x in lines), width)
    except InputError as error:
        if known or not _is_table(head if line in head else [*head, line]):
            raise
        raise InputError(f"{error}. To read words and gaps, pass --format table") from None


def _is_table(lines: list[str]) -> bool:
    flags = ReadOptions()
    try:
        split = split_table(lines, lines, flags, None, Purpose())
        recognise(FileRecords(split, flags, keys=()), flags.features())
    except InputError:
        return False
    return True


def _head(lines: Iterator[str], most_lines: int, most_characters: int) -> list[str]:
    """Enough of the next lines to tell the format."""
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


def _text_format(
    head: list[str], options: ReadOptions, known: Layout | None, purpose: Purpose
) -> str:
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
    return "contest"


def _checked(options: ReadOptions) -> ReadOptions:
    delimiter = {**DELIMITERS, "\\t": "\t"}.get(options.delimiter or "", options.delimiter)
    if options.format not in (None, *FORMATS):
        raise InputError(f"--format is {options.format!r}: it must be one of {FORMATS}")
    if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n'):
        raise InputError(f"--delimiter is {delimiter!r}: give one character, or tab or space")
    if options.decimal not in (None, ".", ","):
        raise InputError(f"--decimal is {options.decimal!r}: it must be '.' or ','")
    return options._replace(
        delimiter=delimiter,
        drop=_as_columns(options.drop),
        text=_as_columns(options.text),
        categorical=_as_columns(options.categorical),
    )


def _as_columns(given: Sequence[str | int] | int | None) -> list[str | int]:
    if not given:
        return []
    return [given] if isinstance(given, (str, int)) else list(given)


def _check_flags(form: str, options: ReadOptions) -> None:
    if form not in ("table", "jsonl") and options.for_table():
        raise InputError(f"this is read as {form}, so the flags for a table's columns do not apply")
    if form != "idx" and options.labels is not None:
        raise InputError("--labels names the label file of IDX data. For a column, use --label")

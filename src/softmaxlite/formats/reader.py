"""Opens a file, and starts the reader for its format."""

from __future__ import annotations

from contextlib import contextmanager
from typing import Iterator, NamedTuple, Sequence

from ..errors import InputError
from ..features.kinds import recognise
from ..features.layout import FEATURE_KINDS, FORMATS, Layout
from .cells import FileRecords, Split
from .contest import contest_rows
from .foreign import foreign_text
from .guess import guess_format, take_head
from .idx import idx_rows
from .jsonl import split_jsonl
from .libsvm import libsvm_rows
from .options import DELIMITERS, LabelledRows, Purpose, ReadOptions, Source
from .size import can_rewind, check_file_size
from .source import opened, text_lines
from .table import split_table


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
            head = take_head(rest)
            with _naming_foreign(head, is_told=bool(options.for_table() or known)):
                form, lines = guess_format(head, rest, options, known, purpose)
                _check_flags(form, options)
                if is_sized_first:
                    check_file_size(file, form, head, options.delimiter)
                reader = _reader(form, head, lines, options, known, purpose)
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

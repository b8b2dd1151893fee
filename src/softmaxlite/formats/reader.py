"""Recognises a file's format, and starts the reader for it."""

from __future__ import annotations

from contextlib import contextmanager, suppress
from itertools import chain
from typing import Iterator, NamedTuple, Sequence

from ..errors import InputError
from ..features.layout import FEATURE_KINDS, FORMATS, Layout
from .cells import Split
from .contest import contest_rows
from .idx import idx_rows
from .jsonl import is_jsonl, split_jsonl
from .libsvm import is_libsvm, libsvm_rows
from .options import LabelledRows, Purpose, ReadOptions, Source
from .sniff import find_header, first_records, guess_delimiter
from .source import opened, text_lines
from .table import split_table

DELIMITERS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
HEAD_LINES = 60  # enough for rows to outnumber any titles
HEAD_CHARACTERS = 100_000  # past these, long lines have told enough
LEAST_HEAD_LINES = 3  # a header, and two rows to compare


class Numbers(NamedTuple):
    """A file whose rows are plain from the start."""

    layout: Layout
    rows: LabelledRows


@contextmanager
def reading(
    source: Source, options: ReadOptions, known: Layout | None, purpose: Purpose | None = None
) -> Iterator[Numbers | Split]:
    if (
        purpose
        and purpose.keep
        and not (options.for_table() or (known and known.format == "libsvm"))
    ):
        options = options._replace(drop=purpose.keep)  # so that it is taken for a table
    options = _checked(options)
    with opened(source) as file:
        if options.format == "idx" or (not options.format and file.peek(2)[:2] == b"\0\0"):
            _check_flags("idx", options)
            shape, rows = idx_rows(file, options.labels)
            yield Numbers(Layout("idx", shape=shape), rows)
            return
        encoding = options.encoding or (known.encoding if known else "utf-8")
        with text_lines(file, encoding) as rest:
            head = _head(rest)
            form, lines = options.format or _text_format(head, options, known), chain(head, rest)
            _check_flags(form, options)
            if form in ("table", "jsonl"):
                if form == "table":
                    split = split_table(head, lines, options, known, purpose or Purpose())
                else:
                    split = split_jsonl(lines, options, known, purpose.keep if purpose else ())
                yield split._replace(layout=split.layout._replace(encoding=encoding))
            elif form == "libsvm":
                yield Numbers(Layout(form, encoding), libsvm_rows(lines))
            else:
                width = len(known.named(*FEATURE_KINDS)) if known else None
                yield Numbers(Layout(form, encoding), contest_rows(lines, width))


def _head(lines: Iterator[str]) -> list[str]:
    """Enough of the first lines to tell the format."""
    head = []
    filled = size = 0
    for line in lines:
        head.append(line)
        size += len(line)
        if line.strip():
            filled += 1
        if filled == HEAD_LINES or (size > HEAD_CHARACTERS and filled >= LEAST_HEAD_LINES):
            break
    return head


def _text_format(head: list[str], options: ReadOptions, known: Layout | None) -> str:
    if is_jsonl(head) and not options.delimiter:
        return "jsonl"
    if known and known.format == "libsvm":
        return "libsvm"
    if options.for_table() or (known and known.format in ("table", "jsonl")):
        return "table"
    if is_libsvm(head):
        return "libsvm"
    delimiter = guess_delimiter(head)
    if not delimiter.isspace() or (known and known.named("category", "date", "text", "drop")):
        return "table"
    with suppress(InputError):  # what may or may not be a header is a row, in the strict format
        if find_header(first_records(head, delimiter), default=not known) is not None:
            return "table"
    return "contest"


def _checked(options: ReadOptions) -> ReadOptions:
    delimiter = DELIMITERS.get(options.delimiter or "", options.delimiter)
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

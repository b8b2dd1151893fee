"""Lines to cells. `csv.reader` reads the quotes, and this module adds what ordinary files need.

Raw text is full of stray quotes, which must stay, and must not swallow the rows that follow.
R escapes a quote with a backslash, and a person may pad a quoted cell with spaces.
"""

from __future__ import annotations

import csv
import re
from itertools import chain, tee
from typing import Any, Iterable, Iterator, List, Tuple

from ..errors import InputError
from .source import MAX_LINE

Line = Tuple[int, str]
Record = Tuple[int, List[str]]  # the line that it starts on, and its cells

NO_DELIMITER = "\uffff"  # Unicode reserves it, so no text has it
ESCAPED_QUOTE = '\\"'


class Cells(List[Any]):
    """With the `originals`: each as the file had it, but for its quotes."""

    def __init__(self, cells: Iterable[Any], originals: list[str]) -> None:
        super().__init__(cells)
        self.originals = originals


def split_records(
    lines: Iterable[str], delimiter: str, *, keeps_originals: bool = False
) -> Iterator[Record]:
    """Every record, its cells unquoted and stripped. A space stands for any run of white space.

    >>> list(split_records(['1, "a, ""b"" " ,c', ",,", '"so" I said,2'], ","))
    [(1, ['1', 'a, "b"', 'c']), (2, ['', '', '']), (3, ['"so" I said', '2'])]
    """
    [rest] = tee(enumerate(lines, 1), 1)  # a tee can be copied, to look ahead and lose no line
    for number, line in rest:
        cells = _quoted(number, line, rest, delimiter) if '"' in line else _split(line, delimiter)
        stripped = map(str.strip, cells)
        yield number, Cells(stripped, cells) if keeps_originals else list(stripped)


def whole_records(lines: Iterable[str], *, may_span: bool) -> Iterator[Record]:
    """Records of one cell. If they `may_span` lines, a quote that opens one must close it."""
    if may_span:
        return split_records(lines, NO_DELIMITER)
    return ((number, [line.strip()]) for number, line in enumerate(lines, 1))


def _split(line: str, delimiter: str) -> list[str]:
    return line.split() if delimiter == " " else line.rstrip("\n").split(delimiter)


def _quoted(number: int, line: str, rest: Iterator[Line], delimiter: str) -> list[str]:
    """As RFC 4180 has it; or else as R or a person writes it; or else with stray quotes."""
    if delimiter == " ":
        line, rest = line.strip().replace("\t", " "), iter(())  # no cell spans lines
    for is_standard in True, False:
        _, ahead = tee(rest)
        texts = chain([line], (later for _, later in ahead))
        respelt = (text if is_standard else _standardised(text, delimiter) for text in texts)
        cells, n_lines = _first_record(respelt, delimiter, line)
        if cells and not _is_misread(cells, line, n_lines, delimiter):
            for _ in range(n_lines - 1):
                next(rest)
            return cells
    cells, n_lines = _first_record([line, '"'], delimiter, line)
    if cells and n_lines > 1 and not delimiter.isspace():
        place = f"line {number}, column {len(cells)}"
        raise InputError(f"{place}: a quote opens the cell but does not close it")
    return list(map(_unquoted, _split(line, delimiter)))


def _first_record(lines: Iterable[str], delimiter: str, first: str) -> tuple[list[str], int]:
    """Its cells, or none if it is not valid; and how many lines were read."""
    is_padded = ' "' in first or delimiter == " "
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=is_padded, strict=True)
    usual_limit = csv.field_size_limit(MAX_LINE)
    try:
        return next(reader), reader.line_num
    except csv.Error:
        return [], reader.line_num
    finally:
        csv.field_size_limit(usual_limit)


def _standardised(line: str, delimiter: str) -> str:
    """With each of R's escaped quotes doubled, and no padding after a closing quote."""
    line = line.replace(ESCAPED_QUOTE, '""')
    return line if delimiter == " " else re.sub(rf'" +(?={re.escape(delimiter)}|$)', '"', line)


def _is_misread(cells: list[str], line: str, n_lines: int, delimiter: str) -> bool:
    """Has a stray quote swallowed a row between tabs, or an escaped quote ended its cell?"""
    if n_lines > 1:
        return delimiter == "\t" and (len(cells) == 1 or any("\t" in cell for cell in cells))
    return ESCAPED_QUOTE in line and not all(
        cell.replace('"', '""') in line or cell.replace('"', ESCAPED_QUOTE) in line
        for cell in cells
    )


def _unquoted(cell: str) -> str:
    """Among stray quotes, a cell is quoted only if all of it is."""
    quoted = re.fullmatch(r' *"([^"]*(?:""[^"]*)*)" *', cell)
    return quoted[1].replace('""', '"') if quoted else cell

"""Lines to cells. `csv.reader` reads the quotes, and this module adds what ordinary files need.

Raw text is full of stray quotes, which must stay, and must not swallow the rows that follow.
R escapes a quote with a backslash, and a person may pad a quoted cell with spaces.
"""

from __future__ import annotations

import csv
import re
from itertools import chain, islice, tee
from typing import Any, Iterable, Iterator, List, Sequence, Tuple

from ..errors import InputError
from .source import MAX_LINE

Line = Tuple[int, str]
Record = Tuple[int, List[str]]  # the line that it starts on, and its cells

NO_DELIMITER = "\uffff"  # Unicode reserves it, so no text has it
LINES_AHEAD = 2000  # that show which cells come again, as labels do
ESCAPED_QUOTE = '\\"'


class Cells(List[Any]):
    """With the `originals`: each as the file had it, but for its quotes."""

    def __init__(self, cells: Iterable[Any], originals: list[str]) -> None:
        super().__init__(cells)
        self.originals = originals


def split_records(
    lines: Iterable[str], delimiter: str, head: Sequence[str] = (), *, keeps_originals: bool = False
) -> Iterator[Record]:
    """Every record, its cells unquoted and stripped. A space stands for any run of white space.

    `head` is a copy of the first lines.

    >>> list(split_records(['1, "a, ""b"" " ,c', ",,", '"so" I said,2'], ","))
    [(1, ['1', 'a, "b"', 'c']), (2, ['', '', '']), (3, ['"so" I said', '2'])]
    """
    [rest] = tee(enumerate(lines, 1), 1)  # a tee can be copied, to look ahead and lose no line
    for number, line in rest:
        if '"' in line:
            cells = _quoted(number, line, rest, delimiter, head)
        else:
            cells = _split(line, delimiter)
        stripped = map(str.strip, cells)
        yield number, Cells(stripped, cells) if keeps_originals else list(stripped)


def whole_records(lines: Iterable[str], *, may_span: bool) -> Iterator[Record]:
    """Records of one cell. If they `may_span` lines, a quote that opens one must close it."""
    if may_span:
        return split_records(lines, NO_DELIMITER)
    return ((number, [line.strip()]) for number, line in enumerate(lines, 1))


def _split(line: str, delimiter: str) -> list[str]:
    return line.split() if delimiter == " " else line.rstrip("\n").split(delimiter)


def _quoted(
    number: int, line: str, rest: Iterator[Line], delimiter: str, head: Sequence[str]
) -> list[str]:
    """As RFC 4180 has it; or else as R or a person writes it; or else with stray quotes."""
    if delimiter == " ":
        line, rest = line.strip().replace("\t", " "), iter(())  # no cell spans lines
    for is_standard in True, False:
        _, ahead = tee(rest)
        texts = chain([line], (later for _, later in ahead))
        respelt = (text if is_standard else _standardised(text, delimiter) for text in texts)
        cells, n_lines = _first_record(respelt, delimiter, line)
        if n_lines == 1:
            is_misread = _ends_at_escape(cells, line)
        elif cells and delimiter == "\t":
            later = (text for _, text in tee(rest)[1])
            is_misread = len(cells) == 1 or _are_rows(number, line, n_lines, later, head)
        else:
            is_misread = False
        if cells and not is_misread:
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


def _are_rows(
    number: int, line: str, n_lines: int, later: Iterator[str], head: Sequence[str]
) -> bool:
    """Between tabs: do two stray quotes stand around these lines, or are they part of a cell?

    A row has as many tabs as the others, and a cell that one of them has too, such as its label.
    """
    rows = [text for text in islice(later, n_lines - 1) if text.strip()]
    if not (rows and all(text.count("\t") == line.count("\t") for text in rows)):
        return False
    others = chain(head, islice(later, LINES_AHEAD))
    whole = [line, *(text for text in others if text.count('"') % 2 == 0 and text not in rows)]
    seen = {cell for text in whole for cell in enumerate(_split(text, "\t"))}
    if all(seen.intersection(enumerate(_split(text, "\t"))) for text in rows):
        return True
    raise InputError(
        f"lines {number} to {number + n_lines - 1} could be one row with a tab in a quoted cell,"
        " or several with stray quotes. Remove that tab or those quotes, or save the file as CSV"
    )


def _ends_at_escape(cells: list[str], line: str) -> bool:
    """Was one of R's escaped quotes taken for the end of its cell?"""
    return ESCAPED_QUOTE in line and not all(
        cell.replace('"', '""') in line or cell.replace('"', ESCAPED_QUOTE) in line
        for cell in cells
    )


def _unquoted(cell: str) -> str:
    """Among stray quotes, a cell is quoted only if all of it is."""
    quoted = re.fullmatch(r' *"([^"]*(?:""[^"]*)*)" *', cell)
    return quoted[1].replace('""', '"') if quoted else cell

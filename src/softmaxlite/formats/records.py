"""Lines to cells.

The csv module is not used because of stray quotes, which raw text is full of: it either rejects
them or lets one swallow the rows that follow. Here a cell is quoted only if all of it is.
"""

from __future__ import annotations

import re
from typing import Any, Iterable, Iterator, List, Tuple

from ..errors import InputError
from .source import MAX_LINE

Record = Tuple[int, List[str]]  # the line that it starts on, and its cells

_INSIDE = r'"([^"]*(?:""[^"]*)*)'
_OPEN = re.compile(rf" *{_INSIDE}\Z")
_SPACED = re.compile(rf'{_INSIDE}"(?!\S)|(\S+)')
_ESCAPED_QUOTE = '\\"'


class Cells(List[Any]):
    """With the `originals`: each as the file had it, but for its quotes."""

    def __init__(self, cells: Iterable[Any], originals: list[str]) -> None:
        super().__init__(cells)
        self.originals = originals


def split_records(
    lines: Iterable[str], delimiter: str, *, keeps_originals: bool = False
) -> Iterator[Record]:
    """Every record, its cells unquoted and stripped.

    >>> list(split_records(['1, "a, ""b"" " ,c', ",,", '"so" I said,2'], ","))
    [(1, ['1', 'a, "b"', 'c']), (2, ['', '', '']), (3, ['"so" I said', '2'])]
    """
    numbered = enumerate(lines, 1)
    quoted = re.compile(rf' *{_INSIDE}" *(?={re.escape(delimiter)}|\n?\Z)')
    for number, line in numbered:
        if _ESCAPED_QUOTE in line:
            line = _with_doubled_quotes(line, delimiter)
        if '"' not in line:
            cells = line.split(None if delimiter == " " else delimiter)
        elif delimiter == " ":
            cells = [bare or inside.replace('""', '"') for inside, bare in _SPACED.findall(line)]
        else:
            cells, at = [], 0
            while at <= len(line):
                match = quoted.match(line, at)
                # Tab-separated text is seldom quoted, so there a lone quote is just a character.
                if not match and delimiter != "\t" and _OPEN.match(line, at):
                    line = line[at:] + _until_closed(numbered, delimiter)
                    match, at = quoted.match(line), 0
                    if not match:
                        place = f"line {number}, column {len(cells) + 1}"
                        raise InputError(f"{place}: a quote opens the cell but does not close it")
                end = match.end() if match else line.find(delimiter, at) % (len(line) + 1)
                cells.append(match[1].replace('""', '"') if match else line[at:end])
                at = line.find(delimiter, end) % (len(line) + 1) + 1
        if keeps_originals and cells:
            yield number, Cells(map(str.strip, cells), [*cells[:-1], cells[-1].rstrip("\n")])
        else:
            yield number, list(map(str.strip, cells))


def whole_records(lines: Iterable[str], *, may_span: bool) -> Iterator[Record]:
    """Records of one cell. If they `may_span` lines, a quote that opens one must close it."""
    if may_span:
        return split_records(lines, "\0")  # no line has one
    return ((number, [line.strip()]) for number, line in enumerate(lines, 1))


def _until_closed(numbered: Iterator[tuple[int, str]], delimiter: str) -> str:
    parts, size = [], 0
    for _, line in numbered:
        if _ESCAPED_QUOTE in line:
            line = _with_doubled_quotes('"' + line, delimiter)[1:]
        parts.append(line)
        size += len(line)
        if '"' in line.replace('""', "") or size > MAX_LINE:
            break
    return "".join(parts)


def _with_doubled_quotes(line: str, delimiter: str) -> str:
    """R escapes a quote with a backslash; but in CSV, a cell may end in one. Take what fits."""
    mark = re.escape(delimiter)
    cell = rf'(?: *{_INSIDE}" *|[^"{mark}]*)'
    pattern = rf"{cell}(?:{mark}{cell})*"
    if delimiter == " ":
        pattern = rf'\s*(?:(?:{_INSIDE}"|[^"\s]+)(?:\s+|\Z))*'
    endings = [""] if delimiter.isspace() else ["", '"']  # a cell may go on in the next line
    for ending in endings:
        for text in line, line.replace(_ESCAPED_QUOTE, '""'):
            if re.fullmatch(pattern, text.rstrip("\n") + ending):
                return text
    return line

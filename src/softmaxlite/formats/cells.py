"""Lines to cells.

The csv module is not used because of stray quotes, which raw text is full of: it either rejects
them or lets one swallow the rows that follow. Here a cell is quoted only if all of it is.
"""

from __future__ import annotations

import re
from functools import lru_cache, partial
from typing import Any, Callable, Iterable, Iterator, List, Tuple

from ..errors import InputError
from .source import MAX_LINE

Line = Tuple[int, str]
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
    numbered = _Lines(lines)
    quoted = re.compile(rf' *{_INSIDE}" *(?={re.escape(delimiter)}|\n?\Z)')
    for number, line in numbered:
        if '"' in line and (_ESCAPED_QUOTE in line or _has_odd_quotes(line)):
            line = _with_doubled_quotes(line, numbered, delimiter)
        if '"' not in line:
            cells = line.split(None if delimiter == " " else delimiter)
        elif delimiter == " ":
            cells = [bare or inside.replace('""', '"') for inside, bare in _SPACED.findall(line)]
        else:
            cells, at = [], 0
            while at <= len(line):
                match = quoted.match(line, at)
                if not match and _OPEN.match(line, at):
                    more = numbered.take_until(partial(_ends_cell, delimiter=delimiter))
                    joined = line[at:] + "".join(text for _, text in more)
                    closed = quoted.match(joined)
                    if delimiter == "\t" and not _is_one_cell(closed, is_first=not at):
                        numbered.put_back(more)
                    elif closed:
                        line, match, at = joined, closed, 0
                    else:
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


class _Lines:
    """Numbered lines, which can be put back, even after the last has been taken."""

    def __init__(self, lines: Iterable[str]) -> None:
        self.numbered = enumerate(lines, 1)
        self.unread: list[Line] = []

    def __iter__(self) -> Iterator[Line]:
        return self

    def __next__(self) -> Line:
        return self.unread.pop() if self.unread else next(self.numbered)

    def put_back(self, lines: list[Line]) -> None:
        self.unread += reversed(lines)

    def take_until(self, is_last: Callable[[str], bool]) -> list[Line]:
        """The next lines, up to one that passes the test, or to the limit on a line's length."""
        lines, size = [], 0
        for number, line in self:
            lines.append((number, line))
            size += len(line)
            if is_last(line) or size > MAX_LINE:
                break
        return lines


def _ends_cell(line: str, delimiter: str) -> bool:
    """For a line that begins inside a quoted cell."""
    return '"' in line.replace('""', "") or (delimiter == "\t" and "\t" in line)


def _has_odd_quotes(line: str, escape: str = '""') -> bool:
    """Does it open a quoted cell and not close it, or close one that an earlier line opened?"""
    return line.replace(escape, "").count('"') % 2 == 1


def _is_one_cell(closed: re.Match[str] | None, *, is_first: bool) -> bool:
    """Text between tabs is seldom quoted. So a quote there is a stray, if it would swallow rows."""
    return closed is not None and "\t" not in closed[1] and (not is_first or "\t" in closed.string)


def _with_doubled_quotes(line: str, numbered: _Lines, delimiter: str) -> str:
    """R escapes a quote with a backslash. A record is read so only if it is not valid RFC 4180.

    Return its first line. Any others are put back, with their quotes doubled likewise.
    """
    is_valid = _valid_record(delimiter)
    for escape in '""', _ESCAPED_QUOTE:
        text, more = line.replace(escape, '""'), []
        if is_valid(text + '"'):  # its last cell goes on in the next line
            more = numbered.take_until(partial(_has_odd_quotes, escape=escape))
        doubled = [(number, later.replace(escape, '""')) for number, later in more]
        if is_valid(text + "".join(later for _, later in doubled)):
            numbered.put_back(doubled)
            return text
        numbered.put_back(more)
    return line


@lru_cache(None)
def _valid_record(delimiter: str) -> Callable[[str], object]:
    """A test that a text is one record, in which each quote is in its proper place."""
    if delimiter == " ":
        return re.compile(r'\s*(?:(?:"(?:[^"\n]|"")*"|[^"\s]+)(?:\s+|\Z))*').fullmatch
    escaped = re.escape(delimiter)
    cell = rf'(?: *{_INSIDE}" *|[^"{escaped}\n]*)'
    return re.compile(rf"{cell}(?:{escaped}{cell})*\n?").fullmatch

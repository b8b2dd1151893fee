"""Input as judges write it: numbers and then a label, or a label and then a text, on each line.

A label of `?` asks for an answer. A line of counts may stand above some rows, and must agree with
them. Below it, rows that ask for an answer need no `?`.
"""

from __future__ import annotations

from collections import Counter
from itertools import chain, islice, takewhile
from math import isfinite
from typing import Any, Iterable, Iterator, Optional, Tuple

from ..data.labels import to_float
from ..errors import InputError
from ..linalg import Vector
from ..records.labels import UNLABELLED
from .lines import HEAD_ROWS, are_labelled_texts, labelled_texts

Row = Tuple[Vector, Optional[str]]

MOST_COUNTS = 3  # on one line: of rows, of columns and of questions


class Section:
    """A line of counts, and how many rows have come below it."""

    def __init__(self, line: int, cells: list[str]) -> None:
        self.line, self.cells = line, cells
        self.classes: set[str] = set()
        self.counts = list(map(int, cells))
        self.n_labelled = self.n_questions = 0

    def awaits_question(self, width: int) -> bool:
        """In `3 2`, the 2 counts questions unless it is the number of columns."""
        spare = Counter(self.counts) - Counter([self.n_labelled, width])
        if not self.n_labelled:
            return self.n_questions < max(spare, default=width)
        return self.n_labelled in self.counts and self.n_questions < max(spare, default=0)

    def agrees(self, width: int) -> bool:
        n_labelled, n_rows = self.n_labelled, self.n_labelled + self.n_questions
        of_rows = {n_rows, n_labelled or n_rows}
        meanings = {*of_rows, self.n_questions, width, width + 1, len(self.classes)}
        return meanings.issuperset(self.counts) and not of_rows.isdisjoint(self.counts)


def contest_rows(lines: Iterable[str], width: int = 0, hint: str = "") -> Iterator[Row]:
    """Each row and its label. If the `width` is known, the file may have no labels.

    The `hint` follows the error for a cell that is no number.
    """
    split = (line.lstrip("\ufeff").split() for line in lines)
    records = ((number, cells) for number, cells in enumerate(split, 1) if cells)
    head = list(islice(records, HEAD_ROWS))
    starts_with_counts = _starts_with_counts([cells for _, cells in head], is_training=not width)
    section = Section(*head.pop(0)) if starts_with_counts else None
    if not head:
        return
    has_labels = len(head[0][1]) != width or head[0][1][-1] == "?"
    width = width or _width([cells for _, cells in head])
    length = width + 1 if has_labels else width

    def parsed(number: int, cells: list[str], *, is_question: bool = False) -> Row:
        is_whole = len(cells) == length or (has_labels and _is_phrase(cells[width:]))
        if not (is_whole or is_question):
            counting = ", which do not count the rows below" if _are_counts(cells) else ""
            raise InputError(
                f"line {number}, column {min(len(cells), length) + 1}: expected {length} fields,"
                f" but found {len(cells)}{counting}"
            )
        row, label = list(map(to_float, cells[:width])), " ".join(cells[width:])
        if not isfinite(sum(row)):
            _check_cells(row, cells, number, hint)
        return row, None if label in ("", "?") else label

    for number, cells in chain(head, records):
        is_question = len(cells) == width and bool(section and section.awaits_question(width))
        if len(cells) != length and not is_question and _are_counts(cells):
            if section and not section.agrees(width):
                yield parsed(section.line, section.cells)
            section = Section(number, cells)
            continue
        row, label = parsed(number, cells, is_question=is_question)
        if section and label:
            section.n_labelled += 1
            section.classes.add(label)
        elif section:
            section.n_questions += 1
        yield row, label
    if section and not section.agrees(width):
        yield parsed(section.line, section.cells)  # so it is a row after all, or an error


def _are_counts(cells: list[str]) -> bool:
    return len(cells) <= MOST_COUNTS and all(x.isdecimal() and len(x) < 10 for x in cells)


def _starts_with_counts(rows: list[list[str]], *, is_training: bool) -> bool:
    """A line that is as long as a row is one, if another row has its label."""
    if len(rows) < 2 or not _are_counts(rows[0]):
        return False
    first, *others = rows
    has_own_label = all(cells[-1] != first[-1] for cells in others if len(cells) == len(first))
    counts_columns = str(len(first) - 1) in first[1:]
    return len(first) != len(others[0]) or (is_training and has_own_label and counts_columns)


def _width(rows: list[list[str]]) -> int:
    """How many numbers most rows have before their label."""

    def width_of(cells: list[str]) -> int:
        n_numbers = len(list(takewhile(_is_number, cells)))
        return n_numbers if n_numbers and _is_phrase(cells[n_numbers:]) else max(len(cells) - 1, 1)

    above_counts = takewhile(lambda x: len(x) >= len(rows[0]) or not all(map(_is_number, x)), rows)
    widths = sorted(map(width_of, above_counts), reverse=True)
    return max(widths, key=widths.count)


def _is_number(cell: str) -> bool:
    return to_float(cell) == to_float(cell)


def _is_phrase(words: list[str]) -> bool:
    """Can these be one label? Not if the first could be a cell, or the last a label by itself."""
    if len(words) < 2 or words[-1] == "?":
        return False
    return not (_is_number(words[0].replace(",", ".")) or words[0] in UNLABELLED)


def _check_cells(row: Vector, cells: list[str], line: int, hint: str) -> None:
    for column, (x, cell) in enumerate(zip(row, cells), 1):
        if not isfinite(x):
            place = f"line {line}, column {column}"
            raise InputError(f"{place}: {cell!r:.40} is not a finite number{hint}")


def read_contest(lines: Iterable[str]) -> tuple[list[Any], list[str], list[Any]]:
    """The labelled rows, their labels, and the rows that ask for an answer.

    >>> read_contest(["1 2 yes", "3 4 no", "5 6 ?"])
    ([[1.0, 2.0], [3.0, 4.0]], ['yes', 'no'], [[5.0, 6.0]])
    >>> read_contest(["2", "up what a goal", "down shares fell", "1", "a late goal"])
    (['what a goal', 'shares fell'], ['up', 'down'], ['a late goal'])
    """
    lines = lines.splitlines() if isinstance(lines, str) else list(lines)
    rows: list[tuple[Any, str | None]]
    if are_labelled_texts(lines):
        rows = [(x, None if y == "?" else y) for _, (y, x) in labelled_texts(lines) if y]
    else:
        rows = list(contest_rows(lines))
    labels = [label for _, label in rows if label]
    if not labels:
        raise InputError("no labelled row: from line 1 on, the last column holds no label but ?")
    return [x for x, y in rows if y], labels, [x for x, y in rows if not y]

"""The contest format: numbers, then a label, separated by white space. `?` asks for an answer."""

from __future__ import annotations

from math import isfinite
from typing import Iterable, Iterator

from ..data.labels import to_float
from ..errors import InputError
from ..linalg import Matrix, Vector


def contest_rows(
    lines: Iterable[str], width: int = 0, hint: str = ""
) -> Iterator[tuple[Vector, str | None]]:
    """Each row and its label. If the `width` is known, the file may have no labels.

    The `hint` follows the error for a cell that is no number.
    """
    length = None  # of every line, as the first one has it
    for number, line in enumerate(lines, 1):
        cells = line.lstrip("\ufeff").split()
        if not cells:
            continue
        if length is None:
            width = width or max(len(cells) - 1, 1)
            has_label = len(cells) != width or cells[-1] == "?"
            length = width + 1 if has_label else width
        if len(cells) != length:
            raise InputError(
                f"line {number}, column {min(len(cells), length) + 1}: expected {length} fields,"
                f" but found {len(cells)}"
            )
        row = list(map(to_float, cells[:width]))
        if not isfinite(sum(row)):
            _check_cells(row, cells, number, hint)
        yield row, None if length == width or cells[-1] == "?" else cells[-1]


def _check_cells(row: Vector, cells: list[str], line: int, hint: str) -> None:
    for column, (x, cell) in enumerate(zip(row, cells), 1):
        if not isfinite(x):
            place = f"line {line}, column {column}"
            raise InputError(f"{place}: {cell!r:.40} is not a finite number{hint}")


def read_contest(lines: Iterable[str]) -> tuple[Matrix, list[str], Matrix]:
    """The labelled rows, their labels, and the rows that ask for an answer.

    >>> read_contest(["1 2 yes", "3 4 no", "5 6 ?"])
    ([[1.0, 2.0], [3.0, 4.0]], ['yes', 'no'], [[5.0, 6.0]])
    """
    rows = list(contest_rows(lines.splitlines() if isinstance(lines, str) else lines))
    labels = [label for _, label in rows if label]
    if not labels:
        raise InputError("no labelled row: from line 1 on, the last column holds no label but ?")
    return [x for x, y in rows if y], labels, [x for x, y in rows if not y]

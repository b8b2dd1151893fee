"""The contest format: numbers, then a label, separated by white space. `?` asks for an answer."""

from __future__ import annotations

from math import isfinite, nan
from typing import Any, Iterable, Iterator

from ..errors import InputError
from ..linalg import Matrix, Vector

HINT = " (if this is a table, pass --format table)"


class Numeral(str):
    """A label that keeps its spelling, but sorts as a number."""

    def __lt__(self, other: str) -> bool:
        return (to_float(self), str(self)) < (to_float(other), str(other))


def to_float(text: str) -> float:
    """The number, or NaN if the text is none."""
    try:
        return nan if "_" in text else float(text.replace("\u2212", "-"))
    except ValueError:
        return nan


def sortable(labels: list[Any]) -> list[Any]:
    distinct = set(labels)
    if all(isinstance(label, str) and isfinite(to_float(label)) for label in distinct):
        return list(map({label: Numeral(label) for label in distinct}.get, labels))
    return labels


def contest_rows(lines: Iterable[str], width: int = 0) -> Iterator[tuple[Vector, str | None]]:
    """Each row and its label. If the `width` is known, the file may have no labels."""
    length = 0
    for number, line in enumerate(lines, 1):
        cells = line.lstrip("\ufeff").split()
        if not cells:
            continue
        width = width or max(len(cells) - 1, 1)
        length = length or width + (len(cells) != width or cells[-1] == "?")
        if len(cells) != length:
            raise InputError(
                f"line {number}, column {min(len(cells), length) + 1}: expected {length} fields,"
                f" but found {len(cells)}{HINT}"
            )
        row = list(map(to_float, cells[:width]))
        for column, x in enumerate(() if isfinite(sum(row)) else row):
            if not isfinite(x):
                place = f"line {number}, column {column + 1}"
                raise InputError(f"{place}: {cells[column]!r:.40} is not a finite number{HINT}")
        yield row, None if length == width or cells[-1] == "?" else cells[-1]


def read_contest(lines: Iterable[str]) -> tuple[Matrix, list[str], Matrix]:
    """The labelled rows, their labels, and the rows that ask for an answer.

    >>> read_contest(["1 2 yes", "3 4 no", "5 6 ?"])
    ([[1.0, 2.0], [3.0, 4.0]], ['yes', 'no'], [[5.0, 6.0]])
    """
    rows = list(contest_rows(lines.splitlines() if isinstance(lines, str) else lines))
    labels = [label for _, label in rows if label]
    if not labels:
        raise InputError("no labelled row: from line 1 on, the last column holds no label but ?")
    return [x for x, y in rows if y], sortable(labels), [x for x, y in rows if not y]

"""The contest format: numbers, then a label, separated by white space. `?` asks for an answer."""

from __future__ import annotations

from math import isfinite, nan
from typing import Iterable, Iterator, TypeVar, cast

from ..errors import InputError
from ..features.labels import Label
from ..linalg import Matrix, Vector

SomeLabel = TypeVar("SomeLabel", bound=Label)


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


def sortable(labels: list[SomeLabel]) -> list[SomeLabel]:
    """The same labels; but if all are numbers in text, they sort as numbers."""
    distinct = set(labels)
    if all(isinstance(label, str) and isfinite(to_float(label)) for label in distinct):
        numerals = {label: cast(SomeLabel, Numeral(label)) for label in distinct}
        return [numerals[label] for label in labels]
    return labels


def contest_rows(
    lines: Iterable[str], width: int | None = None
) -> Iterator[tuple[Vector, str | None]]:
    """Each row and its label. If the `width` is known, the file may have no labels."""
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
            _check_cells(row, cells, number)
        yield row, None if length == width or cells[-1] == "?" else cells[-1]


def _check_cells(row: Vector, cells: list[str], line: int) -> None:
    for column, (x, cell) in enumerate(zip(row, cells), 1):
        if not isfinite(x):
            place = f"line {line}, column {column}"
            raise InputError(f"{place}: {cell!r:.40} is not a finite number")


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

"""Delimited tables: rows of numbers, or mappings if any column holds categories or text."""

from __future__ import annotations

from array import array
from collections import Counter
from itertools import chain, islice
from math import isfinite, nan
from operator import itemgetter
from sys import intern
from typing import Callable, Iterable, Iterator, Sequence

from ..errors import InputError
from ..features.layout import FEATURE_KINDS, Layout
from ..features.rows import MAX_VALUE
from ..features.text import words
from .columns import known_columns, new_columns, split_header
from .contest import to_float
from .doubts import column_doubts, total_row
from .options import LabelledRows, ReadOptions
from .records import Record, split_records
from .sniff import MISSING, UNLABELLED, first_records, guess_decimal, guess_delimiter

SAMPLE_ROWS = 100  # the header is judged from this many
SAMPLE_CELLS = 200_000  # the columns' kinds are judged from about this many cells


class Table:
    """`head` is a copy of the first `lines`. `known` is the layout that a model was trained on."""

    def __init__(
        self, head: list[str], lines: Iterable[str], options: ReadOptions, known: Layout | None
    ) -> None:
        delimiter = options.delimiter or _delimiter(head, known)
        records = split_records(lines, delimiter)
        sample = list(islice(records, SAMPLE_ROWS))
        if not sample:
            raise InputError("there are no rows")
        header, start, width = split_header(sample, options, known)
        body = sample[start:]
        if known:
            columns = known_columns(header, width, known)
        else:
            body += islice(records, SAMPLE_CELLS // (width or 1))
            columns = new_columns(header, width, body, options)
        numbers = [j for j, (_, kind) in enumerate(columns) if kind == "number"]
        usual = known.decimal if known else "."
        decimal = options.decimal or guess_decimal(body, numbers, delimiter, usual)
        self.layout = Layout("table", "", columns, bool(header), delimiter, decimal)
        self.model_layout = known or self.layout
        self.doubts = [] if known else column_doubts(columns, body)
        self.filled: Counter[str] = Counter()
        self._records: Iterator[Record] = chain(body, records)
        self._first_line = sample[0][0]

    def rows(self) -> LabelledRows:
        layout, width = self.model_layout, len(self.layout.columns)
        places = {name: j for j, (name, kind) in enumerate(self.layout.columns) if kind != "drop"}
        names, categories, texts = map(layout.named, FEATURE_KINDS)
        prefixes = {name: layout.word_prefix(name) for name in texts}
        labelled = [places[name] for name in self.layout.named("label")]
        numeric = [places[name] for name in names]
        plain = self.layout.decimal == "."
        numbers_in, levels_in = _picker(numeric), _picker([places[name] for name in categories])
        keys = names + categories
        line, cells = 0, [""]
        for line, cells in self._records:
            if len(cells) != width and (len(cells) < width or any(cells[width:])):
                raise InputError(
                    f"line {line}, column {min(len(cells), width) + 1}: expected {width} cells, but"
                    f" found {len(cells)}. Quote cells that hold a delimiter, or pass --delimiter"
                )
            numbers = _plain_numbers(numbers_in(cells)) if plain else None
            if numbers is None:
                numbers = [self._number(cells[j], line, j) for j in numeric]
            # Interning keeps one copy of each label and level, however many rows have it.
            label = intern(cells[labelled[0]]) if labelled else ""
            if not (categories or texts):
                yield array("d", numbers), None if label in UNLABELLED else label
                continue
            levels = levels_in(cells)
            row: dict[str, float | str] = dict(zip(keys, [*numbers, *map(intern, levels)]))
            if not MISSING.isdisjoint(levels):
                row.update({x: self._missing(x) for x in categories if row[x] in MISSING})
            for name, prefix in prefixes.items():
                row.update({prefix + x: n for x, n in words(cells[places[name]]).items()})
            yield row, None if label in UNLABELLED else label
        self.doubts += total_row(line, cells)

    def _missing(self, name: str) -> float:
        self.filled[name] += 1
        return nan

    def _number(self, cell: str, line: int, j: int) -> float:
        name, decimal = self.layout.columns[j][0], self.layout.decimal
        if cell in MISSING:
            return self._missing(name)
        other = "," if decimal == "." else "."
        value = nan if other in cell else to_float(cell.replace(",", "."))
        if abs(value) < MAX_VALUE:
            return value
        remedy = "Correct it, or pass --categorical or --drop for this column"
        if other in cell:
            remedy = f"The decimal mark is {decimal!r} (see --decimal), with no thousands separator"
        elif line == self._first_line:
            remedy = "If this line names the columns, pass --header"
        place = f"line {line}, column {j + 1} ({name})"
        raise InputError(f"{place}: {cell!r:.40} is not a finite, plain number. {remedy}")


def _picker(places: list[int]) -> Callable[[list[str]], Sequence[str]]:
    """A function that takes these cells from a row: in C, if there are several."""
    return itemgetter(*places) if len(places) > 1 else lambda cells: [cells[j] for j in places]


def _plain_numbers(cells: Sequence[str]) -> list[float] | None:
    """The usual row, all in C; None for one that needs a closer look."""
    try:
        values = list(map(float, cells))
    except ValueError:
        return None
    return values if isfinite(sum(values)) and "_" not in "".join(cells) else None


def _delimiter(head: list[str], known: Layout | None) -> str:
    """The training file's, if that gives every row enough cells."""
    if known and known.format == "table":
        needed = len(known.named(*FEATURE_KINDS))
        if all(len(cells) >= needed for _, cells in first_records(head, known.delimiter)):
            return known.delimiter
    return guess_delimiter(head)

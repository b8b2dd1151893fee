"""What a table and JSON Lines are both split into: lines of cells, and then columns of them."""

from __future__ import annotations

from array import array
from itertools import chain, islice
from math import nan
from sys import intern
from typing import Any, Hashable, Iterable, Iterator, NamedTuple, Sequence

from ..errors import InputError
from ..features.choices import MISSING
from ..features.encoder.fields import Number
from ..features.kinds import only, survey
from ..features.layout import FEATURE_KINDS, Layout
from ..features.lists import check_size
from ..features.records import Records
from ..linalg import Vector
from .columns import column_places, one_place
from .options import ReadOptions

UNLABELLED = {"", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan"}
CHUNK_CELLS = 20_000  # that are transposed at a time, so as to stay in the processor's cache


class Split(NamedTuple):
    """Each line's number and its cells, in the order of the layout's columns.

    `doubts` may grow until the last line is read.
    """

    layout: Layout
    lines: Iterator[tuple[int, list[Any]]]
    doubts: list[str]


class JoinedCells:
    """A column of strings in little more than the file's bytes. No line has a NUL in it."""

    def __init__(self) -> None:
        self.chunks: list[str] = []

    def extend(self, cells: Iterable[str]) -> None:
        self.chunks.append("\0".join(cells))

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(chunk.split("\0") for chunk in self.chunks)


class FileRecords(Records):
    """The lines of a file, or of one batch. A row with no label asks for one.

    `keys` are a model's own names for the columns, where those are not strings. `kept` has the
    columns to `keep`, as the file had them.
    """

    def __init__(
        self,
        split: Split,
        flags: ReadOptions,
        keys: Sequence[Hashable],
        keep: Sequence[str] = (),
    ) -> None:
        self.layout = layout = split.layout
        key_of = {str(key): key for key in keys}
        self.places = {
            key_of.get(name, name): j
            for j, (name, kind) in enumerate(layout.columns)
            if kind in FEATURE_KINDS
        }
        make = JoinedCells if layout.format == "table" else list
        super().__init__({name: make() for name in self.places}, n=0)
        self.lines = array("q")
        self.labels: list[str | None] = []

        unlabelled = UNLABELLED
        if flags.missing_values is not None:
            unlabelled = {"", "?"} | (UNLABELLED & set(flags.features().missing_values or ()))
        kinds = [kind for _, kind in layout.columns]
        names = [name for name, _ in layout.columns]
        kept_places = {names[j]: j for reference in keep for j in column_places(reference, names)}
        self.kept: dict[str, list[str]] = {name: [] for name in kept_places}
        weights_place = None if flags.weights is None else one_place(flags.weights, names)
        self.weights_name = None if weights_place is None else names[weights_place]
        self.weight_cells: list[Any] = []
        while chunk := list(islice(split.lines, CHUNK_CELLS // len(kinds) + 100)):
            numbers, rows = zip(*chunk)
            columns = list(zip(*rows))
            for name, j in self.places.items():
                self.columns[name].extend(columns[j])
            for name, j in kept_places.items():
                self.kept[name] += [row.originals[j] for row in rows]
            if weights_place is not None:
                self.weight_cells += columns[weights_place]
            labels = columns[kinds.index("label")] if "label" in kinds else [""] * len(rows)
            self.labels += [None if x in unlabelled else intern(x) for x in labels]
            self.lines.extend(numbers)
            self.n += len(rows)
            check_size(self.n * len(kinds))

    def weights(self, rows: list[int], decimal: str | None) -> Vector | None:
        """Those of these rows, if a column has them."""
        if self.weights_name is None:
            return None
        cells = [self.weight_cells[i] for i in rows]
        decimal = decimal or only(survey(cells, MISSING).marks) or ""
        field = Number(
            "", MISSING, decimal=decimal, presumed=self.usual_mark or ".", percents=False
        )
        weights = []
        for i, cell in zip(rows, cells):
            try:
                weight = float(field.read(cell))
            except InputError:
                weight = nan
            if not weight >= 0:
                place = f"line {self.lines[i]} ({self.weights_name})"
                raise InputError(
                    f"{place}: a weight must be a plain number, 0 or more, not {cell!r:.40}"
                )
            weights.append(weight)
        return weights

    def place(self, i: int, name: Hashable) -> str:
        if self.layout.format != "table":
            return f"line {self.lines[i]} ({name})"
        place = f"line {self.lines[i]}, column {self.places[name] + 1} ({name})"
        may_be_header = self.lines[i] == 1 and not self.layout.header
        return f"{place}, unless this line is a --header" if may_be_header else place

    @property
    def usual_mark(self) -> str:
        """Semicolons go with decimal commas, and commas with decimal points."""
        return {";": ",", ",": "."}.get(self.layout.delimiter, "")

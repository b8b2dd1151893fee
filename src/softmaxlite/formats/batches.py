"""An open file as batches of rows, each with its labels. A file that is read whole is one batch."""

from __future__ import annotations

from array import array
from contextlib import contextmanager
from copy import copy
from itertools import chain, compress, islice
from math import nan
from sys import intern
from typing import Any, Callable, Iterable, Iterator, NamedTuple, Sequence, Sized, TypeVar

from ..data.arrays import check_size
from ..data.labels import Label
from ..data.rows import plain_rows
from ..errors import InputError, some
from ..layout import Layout
from ..linalg import Vector
from ..model import Model
from ..records.columns import Column, Date, Number, are_numbers
from ..records.infer import infer_types, known_values, only, with_empty_inferred
from ..records.labels import UNLABELLED, are_two_capitals, merged_labels
from ..records.options import NA_VALUES, na_values_of
from ..records.survey import Notation, Survey
from ..records.table import FilePlaces, Table
from .match import Names, hints_for, model_columns, prediction_roles, training_roles
from .options import CellRows, Hints, LabelledRows, Numbers, ReadOptions, Source, Split
from .reader import checked_options, reading
from .view import FileView, RawCells

# A batch is large enough to repay packing.
BATCH_ROWS = 2000
BATCH_CELLS = 2_000_000
CHUNK_CELLS = 20_000  # that are transposed at a time, so as to stay in the processor's cache
CHUNK_ROWS = 100  # on top of those, so that a very wide table is not taken row by row

Item = TypeVar("Item")


class Batch(NamedTuple):
    """The rows that have no label ask for one."""

    rows: FileView
    has_label: Sequence[int]  # 1 or 0, for each row
    labels: list[Label]  # of the rows that have one
    weights: Vector | None  # likewise
    weights_name: str | None  # of their column
    kept: dict[str, list[str]]  # the columns to keep, as they were written

    def labelled(self) -> FileView:
        if all(self.has_label):
            return self.rows
        return self.rows.take(compress(range(len(self.rows)), self.has_label))

    def unlabelled(self) -> FileView:
        return self.rows.take(i for i, has_label in enumerate(self.has_label) if not has_label)


class DataFile(NamedTuple):
    """Each batch must be taken before the next. `notices` may grow until the last."""

    batches: Iterator[Batch]
    notices: list[str]


@contextmanager
def open_data(
    source: Source, flags: ReadOptions, like: Model | None, use: Hints
) -> Iterator[DataFile]:
    """A training file; or a prediction file, whose columns are matched to the model's."""
    flags = checked_options(flags)
    if like and flags.named_columns():
        raise InputError("a model has settled its columns: leave out drop, use, text and the like")
    columns = model_columns(like) if like else ()
    hints = hints_for(like, columns, flags, use) if like else use
    with reading(source, flags, hints) as file:
        if isinstance(file, Numbers):
            if use.keep:
                form = file.layout.format
                raise InputError(f"no column {use.keep[0]!r}: a {form} file has no named columns")
            parts = _parts(file.rows, lambda row: row[0], whole=use.whole)
            yield DataFile((_plain_batch(part, file.layout) for part in parts), notices=[])
        else:
            reader = TableReader(file, flags, columns, hints)
            names, features, label, _ = reader.roles
            lines = file.rows(names, list(features.values()), label)
            batches = map(reader.batch, _parts(lines, lambda line: line[1], whole=use.whole))
            yield DataFile(batches, file.notices)


def _parts(
    items: Iterator[Item], cells_of: Callable[[Item], Sized], *, whole: bool
) -> Iterator[Iterator[Item]]:
    for first in items:
        size = min(BATCH_ROWS, BATCH_CELLS // (len(cells_of(first)) + 1) + 1)
        yield chain([first], items if whole else islice(items, size - 1))


def _plain_batch(labelled_rows: LabelledRows, layout: Layout) -> Batch:
    rows, has_label, labels = [], bytearray(), []
    n_cells = 0
    for row, label in labelled_rows:
        n_cells += len(row) + 1
        check_size(n_cells)
        rows.append(row)
        has_label.append(label is not None)
        if label is not None:
            labels.append(label)
    return Batch(FileView(plain_rows(rows), layout), has_label, labels, None, None, kept={})


class JoinedCells:
    """A column of strings in little more than the file's bytes. No line has a NUL in it."""

    def __init__(self) -> None:
        self.chunks: list[str] = []

    def extend(self, cells: Iterable[str]) -> None:
        self.chunks.append("\0".join(cells))

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(chunk.split("\0") for chunk in self.chunks)


class TableReader:
    """Gathers cells into tables, and parses them. What one batch shows holds for the next.

    With no `columns` of a model, the first batch settles their types.
    """

    def __init__(
        self, split: Split, flags: ReadOptions, columns: Sequence[Column], hints: Hints
    ) -> None:
        if hints.layout:
            self.roles = prediction_roles(split, columns, hints.layout, flags, hints.keep)
            self.features = flags.notation()
        else:
            self.roles, self.features = training_roles(split, flags, hints.keep)
        names, label = self.roles.names, self.roles.label
        label_name = None if label is None else names[label]
        self.layout = split.layout._replace(columns=names, label=label_name)
        self.columns, self.hints, self.unit = columns, hints, split.unit
        # Another delimiter than in training suggests another decimal separator.
        self.suggested_decimal = ""
        if hints.layout and hints.layout.delimiter != self.layout.delimiter:
            self.suggested_decimal = "," if self.layout.usual_decimal() == "," else ""

        finder = Names(names)
        self.kept_places = {
            names[j]: j for reference in hints.keep for j in finder.places(reference)
        }
        self.weights_place = self.weights_name = None
        if flags.weights is not None and not hints.answers_all:
            self.weights_place = finder.one_place(flags.weights)
            self.weights_name = names[self.weights_place]
        self.no_label = UNLABELLED  # the cells that ask for an answer
        if self.features.missing_values is not None:
            self.no_label = {"", "?"} | UNLABELLED.intersection(self.features.missing_values)
        elif self.layout.format == "lines":
            self.no_label = {"", "?"}
        self.no_label = self.no_label.difference(hints.classes)
        self.classes = set(hints.classes)  # with those of the batches so far
        self.has_na_label = False

    def batch(self, lines: CellRows) -> Batch:
        raw, has_label, labels, weights, kept = self._gather(lines)
        table, hints = self._parsed(raw), self.hints
        names = list(table.cells) if hints.takes_sequences and are_numbers(table.schema) else None
        rows = FileView(table, self.layout, names, RawCells(raw, self.features))
        return Batch(rows, has_label, self._as_classes(labels), weights, self.weights_name, kept)

    def _as_classes(self, labels: list[Label]) -> list[Label]:
        if self.hints.answers_all:
            return labels
        if not self.roles.has_exact_labels:
            remedy = None if self.hints.layout else "name their column in --categorical"
            labels = merged_labels(labels, self.classes, remedy)
        self.classes.update(labels)
        is_told = self.features.missing_values is not None or self.hints.layout
        if self.has_na_label and not is_told and are_two_capitals(self.classes):
            raise InputError(
                f"beside {some(sorted(self.classes))}, the label NA could be a class or missing."
                " For a class, pass --missing-values '?'; otherwise pass --missing-values NA"
            )
        return labels

    def _gather(
        self, lines: CellRows
    ) -> tuple[Table, bytearray, list[Label], Vector | None, dict[str, list[str]]]:
        """The features' cells, by column; and the other fields of a `Batch`."""
        names, features, label, _ = self.roles
        new_column = JoinedCells if self.layout.format == "table" else list
        cells: dict[Any, Any] = {name: new_column() for name in features}
        kept: dict[str, list[str]] = {name: [] for name in self.kept_places}
        line_numbers, has_label = array("q"), bytearray()
        labels: list[Label] = []
        weight_cells: list[Any] = []
        while chunk := list(islice(lines, CHUNK_CELLS // len(names) + CHUNK_ROWS)):
            numbers, rows = zip(*chunk)
            columns = list(zip(*rows))
            for name, j in features.items():
                cells[name].extend(columns[j])
            for name, j in self.kept_places.items():
                kept[name] += [row.originals[j] for row in rows]
            label_cells = [""] * len(rows) if label is None else columns[label]
            is_labelled = [cell not in self.no_label for cell in label_cells]
            has_label.extend(is_labelled)
            self.has_na_label |= "NA" in self.no_label and "NA" in label_cells
            labels += map(intern, compress(label_cells, is_labelled))
            if self.weights_place is not None:
                weight_cells += compress(columns[self.weights_place], is_labelled)
            line_numbers.extend(numbers)
            check_size(len(line_numbers) * len(names))

        weights = None
        if self.weights_name is not None:
            weights = self._weights(weight_cells, compress(line_numbers, has_label))
        layout, all_rows = self.layout, range(len(line_numbers))
        numbered = {name: j + 1 for name, j in features.items()} if layout.format == "table" else {}
        places = FilePlaces(line_numbers, numbered, self.unit, layout.header)
        raw = Table(cells, all_rows, places=places, usual_decimal=layout.usual_decimal())
        return raw, has_label, labels, weights, kept

    def _weights(self, cells: list[Any], line_numbers: Iterable[int]) -> Vector:
        name = self.weights_name
        notation = Survey(cells, NA_VALUES).notation("number")
        decimal = self.features.decimal or only(notation.separators)
        presumed = self.layout.usual_decimal() or "."
        column, weights = Number(name, NA_VALUES, decimal=decimal, presumed=presumed), []
        for line, cell in zip(line_numbers, cells):
            try:
                weight = float(column.parse(cell))
            except InputError:
                weight = nan
            if not weight >= 0:
                message = f"a weight must be a plain number, 0 or more, not {cell!r:.40}"
                raise InputError(f"{self.unit} {line} ({name}): {message}")
            weights.append(weight)
        return weights

    def _parsed(self, raw: Table) -> Table:
        """Columns that are known keep their types, but take the notation that this file shows."""
        if not self.columns:
            table = infer_types(raw, self.features)
            self.columns = table.schema
            return table
        columns = list(map(copy, self._with_filled(raw)))
        if self.features.missing_values is not None:
            na_values = na_values_of(self.features)
            for column in columns:
                column.na_values = na_values
        notations = {
            column.name: Survey(raw.iter_column(column.name), column.na_values).notation(
                column.kind
            )
            for column in columns
            if isinstance(column, (Number, Date))
        }
        numbers = [column for column in columns if isinstance(column, Number)]
        self._adapt_numbers([(column, notations[column.name]) for column in numbers])
        for column in columns:
            if isinstance(column, Date):
                orders = self.features.day_first, column.day_first, notations[column.name].day_first
                column.day_first = next((x for x in orders if x is not None), None)
        self.columns = columns
        return raw.parsed(columns, known_values(columns, notations))

    def _with_filled(self, raw: Table) -> Sequence[Column]:
        """Online learning can use a column that was empty until now. A prediction ignores it."""
        if self.hints.answers_all:
            return self.columns
        try:
            return with_empty_inferred(self.columns, raw, self.features)
        except InputError:
            if self.hints.whole:  # it may be only to evaluate the model
                return self.columns
            raise

    def _adapt_numbers(self, numbers: list[tuple[Number, Notation]]) -> None:
        """If one column shows another decimal separator than in training, the rest presume it."""
        shown = ((only(found.separators), x.separator()) for x, found in numbers)
        foreign = next((new for new, old in shown if new and new != old), self.suggested_decimal)
        for column, found in numbers:
            if foreign and foreign != column.decimal:
                column.decimal, column.presumed = "", foreign
            column.decimal = self.features.decimal or only(found.separators) or column.decimal
        self.suggested_decimal = ""  # the columns carry it to the next batch

"""Raw cells by column, and where each came from."""

from __future__ import annotations

from array import array
from itertools import chain, repeat
from math import isnan
from operator import getitem
from typing import Any, Dict, Hashable, Iterable, Iterator, Mapping, NamedTuple, Sequence

from ..errors import InputError, listed
from .cells import NAN
from .columns import Column
from .options import Features, is_dropped
from .text import counted

Record = Dict[Any, Any]


class FilePlaces(NamedTuple):
    """The line of each row, and the number of each column, from 1."""

    lines: Sequence[int]
    columns: Mapping[Hashable, int]  # empty in JSON, whose fields have no place
    unit: str = "line"  # or "object", where a JSON array numbers those in place of its lines
    has_header: bool = True


class Table:
    """Its rows are those of these `numbers` within `cells`: `take` copies no cell.

    Once there is a `schema`, which has a `Column` for each name, the cells are parsed values.
    `order` names the cells of a record that is a sequence. A file has `places`, and its delimiter
    may suggest a `usual_decimal` separator. A frame's types may declare `categories`. `ids` are
    the columns that were left out as such.
    """

    def __init__(
        self,
        cells: dict[Hashable, Any],
        numbers: Sequence[int],
        *,
        order: Sequence[Hashable] | None = None,
        schema: Sequence[Column] = (),
        places: FilePlaces | None = None,
        usual_decimal: str = "",
        categories: Sequence[Hashable] = (),
        ids: Sequence[Hashable] = (),
    ) -> None:
        self.cells = cells
        self.numbers = numbers
        self.order = order
        self.schema = schema
        self.places = places
        self.usual_decimal = usual_decimal
        self.categories = categories
        self.ids = ids

    def __len__(self) -> int:
        return len(self.numbers)

    @property
    def _has_all_rows(self) -> bool:
        return isinstance(self.numbers, range) and self.numbers.step == 1

    def replace(self, **changes: Any) -> Table:
        return Table(**{**vars(self), **changes})

    def at(self, numbers: Sequence[int]) -> Table:
        return self.replace(numbers=numbers)

    def take(self, kept: Sequence[int]) -> Table:
        """The rows at these positions. They are in order and differ, so as many means all."""
        return self if len(kept) == len(self) else self.at([self.numbers[i] for i in kept])

    def column(self, name: Hashable) -> Sequence[Any]:
        """Its cells in these rows. They are not copied, if that is all of them."""
        cells = self.iter_column(name)
        return cells if isinstance(cells, (array, list)) else list(cells)

    def iter_column(self, name: Hashable) -> Iterable[Any]:
        """The same, to go through once. A file's strings then need not all be made at once."""
        cells: Sequence[Any] = self.cells[name]
        if self._has_all_rows:
            return cells
        taken = map(cells.__getitem__, self.numbers)
        return array(cells.typecode, taken) if isinstance(cells, array) else taken

    def tuples(self, names: Iterable[Hashable]) -> Iterator[tuple[Any, ...]]:
        """Each row's cells in these columns."""
        columns = map(self.cells.__getitem__, names)
        if self._has_all_rows:
            return zip(*columns)
        return zip(*(map(cells.__getitem__, self.numbers) for cells in columns))

    def records(self) -> list[Record]:
        names = list(self.cells)
        return [dict(zip(names, cells)) for cells in self.tuples(names)]

    def locate(self, i: int, name: Hashable) -> str:
        """Where a cell is, for a message."""
        if not self.places:
            return f"X[{self.numbers[i]}][{name!r}]"
        line = self.places.lines[self.numbers[i]]
        if not self.places.columns:
            return f"{self.places.unit} {line} ({name})"
        place = f"line {line}, column {self.places.columns[name]} ({name})"
        may_be_header = line == 1 and not self.places.has_header
        return f"{place}, unless this line is a --header" if may_be_header else place

    def parsed(
        self,
        schema: Sequence[Column],
        known: Mapping[Hashable, Sequence[float]] | None = None,
        *,
        is_training: bool = False,
    ) -> Table:
        """The values of these columns. Those of some may be `known` already."""
        values: dict[Hashable, Any] = {}
        for column in schema:
            found = known.get(column.name) if known else None
            values[column.name] = found or self._values(column, is_training=is_training)
        places = self.places
        if places and not self._has_all_rows:
            places = places._replace(lines=[places.lines[i] for i in self.numbers])
        return self.replace(cells=values, numbers=range(len(self)), schema=schema, places=places)

    def _values(self, column: Column, *, is_training: bool) -> Sequence[Any]:
        try:
            return column.parse_all(self.iter_column(column.name))
        except (TypeError, InputError):
            values = []  # go through them one by one, to find the cell
        for i, cell in enumerate(self.iter_column(column.name)):
            try:
                values.append(column.parse(cell))
            except InputError as error:
                flags = "--categorical or --drop" if isinstance(cell, str) else "--drop"
                advice = f". Or name the column in {flags}" if is_training else ""
                raise InputError(f"{self.locate(i, column.name)}: {error}{advice}") from None
        return values

    def count_missing(self) -> dict[Hashable, int]:
        """For each column of values that has any."""
        counts = {name: _count_missing(self.column(name)) for name in self.cells}
        return {name: count for name, count in counts.items() if count}

    def refuse_missing(self) -> None:
        incomplete = list(self.count_missing())
        if incomplete:
            name = incomplete[0]
            i = next(i for i, value in enumerate(self.column(name)) if value != value)
            raise InputError(
                f"{self.locate(i, name)}: the cell is missing (NaN). Fill it, or train with"
                ' --missing median (in Python, missing="median")'
            )


def _count_missing(values: Sequence[Any]) -> int:
    if isinstance(values, array):
        return sum(map(isnan, values)) if isnan(sum(values)) else 0
    return values.count(NAN)  # parsing always gives this very object


class _CellsOfRows:
    """One column of the caller's rows, which is not copied out of them."""

    def __init__(self, rows: Sequence[Any], key: Hashable) -> None:
        self.rows = rows
        self.key = key

    def __iter__(self) -> Iterator[Any]:
        return map(getitem, self.rows, repeat(self.key))


def table_of_rows(rows: Sequence[Any], keys: Mapping[Hashable, Hashable]) -> Table:
    """Each column is the cell that every row has under its key, or at its index."""
    return Table({name: _CellsOfRows(rows, key) for name, key in keys.items()}, range(len(rows)))


def table_of_records(records: Sequence[Record], features: Features) -> Table:
    """Every record must have every column, unless the features leave it out."""
    keys = dict.fromkeys(chain.from_iterable(records))
    needed = [key for key in keys if not is_dropped(unpadded_name(key), features)]
    for i, record in enumerate(records):
        if len(record) == len(keys):
            continue
        for key in needed:
            if key not in record:
                raise InputError(
                    f"X[{i}] lacks {key!r}, which other records have (None is how to say that a"
                    " cell is missing)"
                )
    return table_of_rows(records, dict(zip(distinct_names(keys), keys)))


def distinct_names(keys: Iterable[Hashable]) -> list[Hashable]:
    """The columns' names without their padding."""
    names = list(map(unpadded_name, keys))
    check_distinct(names, among=names)
    return names


def check_distinct(names: Iterable[Hashable], among: Iterable[Hashable]) -> None:
    """None of these names may belong to two columns."""
    counts = counted(among)
    for name in names:
        if counts.get(name, 0) > 1:
            raise InputError(f"X has two columns named {name!r}")


def lacking_error(needed: Sequence[Hashable], record: Record) -> InputError:
    absent = [name for name in needed if name not in record]
    known = set(needed)
    unknown = [name for name in record if name not in known]
    message = f"the record lacks {listed(absent)} (None is how to say that a cell is missing)"
    return InputError(f"{message}, and has the unknown {listed(unknown)}" if unknown else message)


def as_record(row: Any) -> Record | None:
    """A mapping, an sqlite3.Row, a frame's row or a named tuple, as a dict."""
    if type(row) is dict:
        return row
    if hasattr(row, "_asdict"):
        return dict(row._asdict())
    if hasattr(row, "items"):
        return dict(row.items())
    # By position, since an sqlite3.Row that is asked for "a" may answer with its "A".
    return dict(zip(row.keys(), row)) if hasattr(row, "keys") else None


def unpadded(record: Record) -> Record:
    """csv.DictReader leaves a header's padding, and its byte order mark, in the keys."""
    return {unpadded_name(name): cell for name, cell in record.items()}


def unpadded_name(name: Hashable) -> Hashable:
    return name.replace("\ufeff", "").strip() if isinstance(name, str) else name

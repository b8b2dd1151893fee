"""A file's rows, as the caller sees them. They are made when asked for, and cannot be edited."""

from __future__ import annotations

from array import array
from itertools import chain
from typing import Any, Dict, Hashable, Iterable, Iterator, List, NamedTuple, NoReturn, Sequence

from ..data.arrays import check_size
from ..data.rows import Rows
from ..layout import Layout
from ..records.gather import FileRows
from ..records.infer import infer_types
from ..records.options import NAMING, Features, changed
from ..records.table import Table


def _refuse_edit(*_: object, **__: object) -> NoReturn:
    raise TypeError(
        "a file's rows are read-only: edit copies, such as [dict(row) for row in data.X], or"
        " list(row) for rows of numbers"
    )


class ReadOnlyDict(Dict[Any, Any]):
    __setitem__ = __delitem__ = __ior__ = _refuse_edit
    clear = pop = popitem = setdefault = update = _refuse_edit

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)  # a copy is the caller's own


class ReadOnlyList(List[Any]):
    __setitem__ = __delitem__ = __iadd__ = __imul__ = _refuse_edit
    append = clear = extend = insert = pop = remove = reverse = sort = _refuse_edit

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)


class NamedNumbers(ReadOnlyList):
    """A row of a table of numbers. Like an sqlite3.Row, it is a sequence and a record at once."""

    def __init__(self, numbers: Iterable[float], places: dict[Hashable, int]) -> None:
        super().__init__(numbers)
        self.places = places

    def keys(self) -> list[Hashable]:
        return list(self.places)

    def __getitem__(self, key: Any) -> Any:
        return super().__getitem__(self.places[key] if isinstance(key, str) else key)


class RawCells(NamedTuple):
    """A table's cells as the file had them, and how its flags said to read them."""

    table: Table
    features: Features


class FileView(FileRows, Sequence[Any]):
    def __init__(
        self,
        source: Rows | Table,
        layout: Layout,
        names: list[Hashable] | None = None,
        raw: RawCells | None = None,
    ) -> None:
        self.source = source
        self.layout = layout
        self.names = names
        self.raw = raw
        self.places = {name: j for j, name in enumerate(names or ())}

    def __len__(self) -> int:
        return len(self.source)

    def __iter__(self) -> Iterator[Any]:
        return self._rows_of(self.source)

    def __getitem__(self, place: Any) -> Any:
        if not isinstance(place, slice):
            return next(self._rows_of(self.source.at([self.source.numbers[place]])))
        return self.take(range(len(self))[place])

    def take(self, kept: Iterable[int]) -> FileView:
        """The rows at these positions."""
        source = self.source.at([self.source.numbers[i] for i in kept])
        return FileView(source, self.layout, self.names, self.raw)

    __setitem__ = __delitem__ = _refuse_edit

    def __add__(self, other: Iterable[Any]) -> list[Any]:
        return [*self, *other]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, (list, FileView)) and list(self) == list(other)

    def __repr__(self) -> str:
        return repr(list(self))

    def _rows_of(self, source: Rows | Table) -> Iterator[Any]:
        if isinstance(source, Rows):
            read_only = ReadOnlyDict if source.is_sparse else ReadOnlyList
            return (row if isinstance(row, bytes) else read_only(row) for row in source)
        if self.names:
            return (NamedNumbers(cells, self.places) for cells in source.tuples(self.names))
        return (ReadOnlyDict(zip(source.cells, cells)) for cells in source.tuples(source.cells))

    def plain(self) -> list[Any]:
        if isinstance(self.source, Rows):
            return list(self.source)
        if self.names:
            return [array("d", cells) for cells in self.source.tuples(self.names)]
        return self.source.records()

    def table_for(self, features: Features) -> Table | None:
        if isinstance(self.source, Rows):
            return _libsvm_table(self.source, features) if self.source.is_sparse else None
        assert self.raw
        table, reading = self.source, self._reading(self.raw, features)
        if reading != self.raw.features:
            table = infer_types(self.raw.table, reading).at(table.numbers)
        return table

    def _reading(self, raw: RawCells, features: Features) -> Features:
        """The file's flags, and what these features add about reading its cells."""
        unread = set(self.layout.columns).difference(raw.table.cells)
        flags, more = vars(raw.features), vars(features)
        choices: dict[str, Any] = {}
        for option in NAMING:
            names = dict.fromkeys([*flags[option], *more[option]])
            choices[option] = [name for name in names if name not in unread]
        if more["use"]:
            choices["use"] = [name for name in more["use"] if name != self.layout.label]
        for option in "missing_values", "decimal", "day_first":
            if more[option] is not None:
                choices[option] = more[option]
        return changed(raw.features, **choices)


def _libsvm_table(rows: Rows, features: Features) -> Table:
    """An index that a row leaves out is 0."""
    indices = sorted(set(chain.from_iterable(rows)))
    check_size(len(indices) * len(rows))
    cells: dict[Hashable, Any] = {j: [row.get(j, 0.0) for row in rows] for j in indices}
    return infer_types(Table(cells, range(len(rows))), features)

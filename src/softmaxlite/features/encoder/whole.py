"""A whole record, to the terms of a plain row."""

from __future__ import annotations

from typing import Any, Callable, Dict, Hashable, Sequence

from ...errors import InputError
from .fields import Field, Terms, shown
from .shapes import Pair

Record = Dict[Any, Any]


class Encoder:
    """If there is an `order` of the columns, a record may be a sequence of cells too."""

    def __init__(
        self, fields: Sequence[Field], pairs: Sequence[Pair], order: Sequence[Hashable] | None
    ) -> None:
        self.fields = fields
        self.pairs = pairs
        self.order = order
        self.names = {field.name for field in fields}

    def encode(self, row: Any) -> Terms:
        return self.terms(self.values(row))

    def values(self, row: Any) -> Record:
        record = self.record(row)
        if not self.names.issubset(record):
            raise InputError(self.what_it_lacks(record, self.fields))
        return self.read(record, self.fields)

    def record(self, row: Any) -> Record:
        record = as_record(row)
        if record is not None:
            if record.get(None) and any(record[None]):  # where csv.DictReader puts them
                raise InputError("it has more cells than the header has names")
            return record if self.names.issubset(record) else unpadded(record)
        if [field.kind for field in self.fields] == ["text"] and _is_one_cell(row):
            return {self.fields[0].name: row}
        if not self.order or _is_one_cell(row):
            raise InputError(f"{shown(row)} is not a record: pass rows like {{name: value}}")
        if len(row) != len(self.order):
            raise InputError(f"it has {len(row)} features: every row needs {len(self.order)}")
        return dict(zip(self.order, row))

    def read(self, record: Record, fields: Sequence[Field]) -> Record:
        values = {}
        for field in fields:
            try:
                values[field.name] = field.read(record[field.name])
            except InputError as error:
                raise InputError(f"in {shown(field.name)}, {error}") from None
        return values

    def terms(self, values: Record) -> Terms:
        terms: Terms = {}
        for field in self.fields:
            if field.name in values:
                terms.update(field.terms(values[field.name]))
        for pair in self.pairs:
            terms.update(pair.terms(values[pair.left.name], values[pair.right.name]))
        return terms

    def what_it_lacks(self, record: Record, fields: Sequence[Field]) -> str:
        absent = [field.name for field in fields if field.name not in record]
        unknown = [name for name in record if name not in self.names]
        message = f"the record lacks {listed(absent)} (None is how to say that a cell is missing)"
        return f"{message}, and has the unknown {listed(unknown)}" if unknown else message


def as_record(row: Any) -> Record | None:
    """A mapping, an sqlite3.Row, a frame's row or a named tuple, as a dict."""
    if isinstance(row, dict):
        return row
    if hasattr(row, "_asdict"):
        return dict(row._asdict())
    return dict(row) if hasattr(row, "keys") else None


def _is_one_cell(row: Any) -> bool:
    return isinstance(row, str) or not hasattr(row, "__len__")


def unpadded(record: Record) -> Record:
    """csv.DictReader leaves a header's padding, and its byte order mark, in the keys."""
    return {unpadded_name(name): cell for name, cell in record.items()}


def unpadded_name(name: Hashable) -> Hashable:
    return name.replace("\ufeff", "").strip() if isinstance(name, str) else name


def listed(names: Sequence[Hashable], show: Callable[[Any], str] = shown) -> str:
    more = f" and {len(names) - 10} more" if len(names) > 10 else ""
    return ", ".join(map(show, names[:10])) + more

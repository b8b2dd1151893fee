"""All the columns of a model, and their interactions: a record in, the terms of a plain row out."""

from __future__ import annotations

from functools import cached_property, lru_cache
from typing import Any, Hashable, Iterable, Iterator, Sequence

from ..data.terms import KeyCells, cells_by_key, weight_of_each
from ..errors import InputError, listed, shown
from ..linalg import Vector
from ..scaling import lower_median
from .cells import Value
from .columns import Column, Quantity, Terms, Text
from .options import Features, has_numbers
from .table import Record, Table, as_record, check_distinct, lacking_error, unpadded

# Terms are ordered by these ranks, and within a rank by column. Numbers have rank 0.
RANKS = {"category": 1, "date": 1, "interaction": 2, "text": 3}


class Interaction:
    """Each term of one column times each term of another.

    Numbers are measured from their `origins`, the medians, so that an offset changes nothing,
    and a missing cell is at its median here too.

    >>> x, job = Column("x", set()), Column("job", set())
    >>> Interaction(x, job, origins={"x": 10}).transform_one(12, "cook")
    {'x:job=cook': 2.0}
    """

    kind = "interaction"

    def __init__(self, left: Column, right: Column, origins: dict[str, float]) -> None:
        self.left = left
        self.right = right
        self.origins = origins

    def update(self, table: Table, weights: Vector) -> None:
        """The first values settle the origins."""
        for column in self.left, self.right:
            if not isinstance(column, Quantity):
                continue
            weight_of = weight_of_each(table.column(column.name), weights)
            if weight_of:
                median = lower_median(list(weight_of), list(weight_of.values()))
                for name, x in column.transform_one(median).items():
                    if not isinstance(x, str):
                        self.origins.setdefault(str(name), x)

    def transform_one(self, left: Value, right: Value) -> Terms:
        lefts = self._factors(self.left.transform_one(left))
        rights = self._factors(self.right.transform_one(right))
        return {a + ":" + b: x * y for a, x in lefts for b, y in rights}

    def _factors(self, terms: Terms) -> list[tuple[str, float]]:
        factors = []
        for name, value in terms.items():
            if isinstance(value, str):
                factors.append((f"{name}={value}", 1.0))
            elif value == value:
                factors.append((str(name), value - self.origins.get(str(name), 0.0)))
        return factors

    def transform(self, table: Table) -> Iterable[KeyCells]:
        lefts, rights = table.column(self.left.name), table.column(self.right.name)
        return cells_by_key(list(map(lru_cache(None)(self.transform_one), lefts, rights)))

    def has_term(self, name: str) -> bool:
        """A column's name or a level may have colons of its own, so each colon is tried."""
        colons = (i for i, character in enumerate(name) if character == ":")
        return any(
            _is_factor(name[:i], self.left) and _is_factor(name[i + 1 :], self.right)
            for i in colons
        )


def rank(part: Column | Interaction) -> int:
    return RANKS.get(part.kind, 0)


def _is_factor(title: str, column: Column) -> bool:
    return any(title == str(x) or title.startswith(f"{x}=") for x in column.term_names())


class Encoder:
    """If there is an `order` of the columns, a record may be a sequence of cells too.

    A record must have every column, unless `absent_is_zero`, as it is in LIBSVM. `ids` are unused.
    """

    def __init__(
        self,
        columns: Sequence[Column],
        interactions: Sequence[Interaction] = (),
        order: Sequence[Hashable] | None = None,
        *,
        absent_is_zero: bool = False,
        ids: Sequence[Hashable] = (),
    ) -> None:
        self.columns = columns
        self.interactions = interactions
        self.order = order
        self.absent_is_zero = absent_is_zero
        self.ids = ids
        self.names = [column.name for column in columns]
        self.name_set = set(self.names)
        self.are_plain = [column.is_plain_number() for column in columns]
        # By kind and not by class, or every exported predictor would need `Text`.
        self.text_columns: list[Text] = [x for x in columns if x.kind == "text"]  # type: ignore[misc]

    def with_columns(self, new: Iterable[Column]) -> Encoder:
        """Another encoder, which has these in place of the columns of their names."""
        columns = {column.name: column for column in [*self.columns, *new]}
        pairs = [
            Interaction(columns[x.left.name], columns[x.right.name], x.origins)
            for x in self.interactions
        ]
        return self._with_parts([*columns.values()], pairs)

    def untrained(self, features: Features) -> Encoder:
        """One that parses cells as this does, and is yet to learn the terms that `features` ask."""
        columns = {column.name: column.untrained(features) for column in self.columns}
        usable = [name for name, column in columns.items() if column.kind != "text"]
        for name in (name for pair in features.interactions for name in pair):
            if name not in usable:
                raise InputError(
                    f"{name!r} cannot be in an interaction: use two of {listed(usable)}"
                )
        pairs = [Interaction(columns[a], columns[b], origins={}) for a, b in features.interactions]
        return self._with_parts([*columns.values()], pairs)

    def _with_parts(self, columns: list[Column], pairs: list[Interaction]) -> Encoder:
        return Encoder(columns, pairs, self.order, absent_is_zero=self.absent_is_zero, ids=self.ids)

    # One record.

    def as_record(self, row: Any) -> Record:
        """Any kind of row, as a mapping from the columns' names to their cells."""
        record = as_record(row)
        if record is not None:
            if len(record) < len(row):
                check_distinct(self.names, among=row.keys())
            if isinstance(record.get(None), list) and any(record[None]):  # from csv.DictReader
                raise InputError("it has more cells than the header has names")
            if not self.name_set.issubset(record):
                record = unpadded(record)
                if not (self.absent_is_zero or self.name_set.issubset(record)):
                    raise lacking_error(self.names, record)
            return record
        is_one_cell = isinstance(row, str) or not hasattr(row, "__len__")
        if is_one_cell and self.text_columns and len(self.columns) == 1:
            return {self.names[0]: row}
        if is_one_cell or not self.order:
            raise InputError(f"{shown(row)} is not a record: pass rows like {{name: value}}")
        if len(row) != len(self.order):
            raise InputError(f"it has {len(row)} features: every row needs {len(self.order)}")
        return dict(zip(self.order, row))

    def parse_one(self, row: Any) -> list[Value]:
        """A value for each column."""
        record, values = self.as_record(row), []
        for column in self.columns:
            try:
                values.append(column.parse(record.get(column.name, 0.0)))
            except InputError as error:
                raise InputError(f"in {shown(column.name)}, {error}") from None
        return values

    def transform_one(self, values: Sequence[Any]) -> Terms:
        """The terms of one record, from its values."""
        terms: Terms = {}
        for column, value, is_plain in zip(self.columns, values, self.are_plain):
            if is_plain:  # most columns, and quick
                terms[column.name] = value
            else:
                terms.update(column.transform_one(value))
        for pair in self.interactions:
            left, right = (values[self.names.index(x.name)] for x in (pair.left, pair.right))
            terms.update(pair.transform_one(left, right))
        return terms

    # A table of values.

    def update(self, table: Table, weights: Vector) -> None:
        """Learn from these rows, each counted as often as its weight says."""
        vars(self).pop("_column_of_term", None)  # the columns may get new terms
        for column in self.columns:
            column.update(table.column(column.name), weights)
        for pair in self.interactions:
            pair.update(table, weights)

    def transform(self, table: Table) -> Iterator[KeyCells]:
        """What `transform_one` gives for each training row, but gathered by term."""
        parts: list[Column | Interaction] = [*self.columns, *self.interactions]
        seen = set()
        for part in sorted(parts, key=rank):
            if isinstance(part, Interaction):
                gathered = part.transform(table)
            else:
                gathered = part.transform(table.column(part.name))
            for name, rows, cells in gathered:
                if name in seen:
                    raise same_name_error(name)
                seen.add(name)
                yield name, rows, cells

    # What it says of itself.

    def keeps_numbers(self) -> bool:
        """Are the terms of a sequence of cells just their values?"""
        is_in_order = self.order is not None and list(self.order) == self.names
        return (
            is_in_order and not self.interactions and all(x.is_plain_number() for x in self.columns)
        )

    @cached_property
    def has_numeric_na(self) -> bool:
        """If so, even a row of plain numbers must be parsed."""
        return any(has_numbers(column.na_values) for column in self.columns)

    @cached_property
    def _column_of_term(self) -> dict[Hashable, Column]:
        return {name: column for column in self.columns for name in column.term_names()}

    def columns_of(self, term_name: Hashable) -> list[Hashable]:
        """The name of a term's column, or of its interaction's two. A token has none."""
        if term_name in self._column_of_term:
            return [self._column_of_term[term_name].name]
        pairs = (pair for pair in self.interactions if pair.has_term(str(term_name)))
        return next(([pair.left.name, pair.right.name] for pair in pairs), [])

    def describe(self) -> dict[Hashable, str]:
        kinds = {column.name: column.describe() for column in self.columns}
        return {**kinds, **dict.fromkeys(self.ids, "left out, as an id")}


def same_name_error(name: Hashable) -> InputError:
    return InputError(f"two columns give a term named {name!r}: rename one of them")

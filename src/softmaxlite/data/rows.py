"""The rows that a model sees: sequences, mappings, or a table with the encoder of its terms."""

from __future__ import annotations

from abc import ABC, abstractmethod
from array import array
from collections.abc import Mapping
from typing import Any, Hashable, Iterable, Iterator, NamedTuple, Sequence

from ..errors import InputError
from ..features.columns import Text
from ..features.encoder import Encoder, untrained_encoder
from ..features.options import Features
from ..linalg import Vector
from .layout import Layout
from .table import Table
from .terms import Term, TermColumn, cells_by_key, float_row, in_order, named_terms, term_columns

GLANCE = 20  # records that are encoded, to tell how long a row is


class Schema(NamedTuple):
    """What a model knows of the rows that it takes, beside its terms."""

    names: list[Hashable] | None = None  # of the terms, if a sequence of numbers is a row
    encoder: Encoder | None = None  # if it takes raw records
    layout: Layout | None = None  # of its training file
    frame_columns: Sequence[Hashable] = ()  # of the frame that it was fitted on


class Rows(ABC):
    """`numbers` are those of the rows that take part, among all that the caller gave."""

    is_sparse: bool  # true if a plain row is a mapping, and false if it is a sequence

    def __init__(self, items: Any, numbers: Sequence[int], schema: Schema) -> None:
        self.items = items
        self.numbers = numbers
        self.schema = schema

    def __len__(self) -> int:
        return len(self.numbers)

    def __iter__(self) -> Iterator[Any]:
        """Each plain row. Its cells are not checked yet."""
        return map(self.items.__getitem__, self.numbers)

    def at(self, numbers: Sequence[int]) -> Rows:
        return type(self)(self.items, numbers, self.schema)

    def take(self, kept: Sequence[int]) -> Rows:
        """The rows at these positions."""
        return self.at([self.numbers[i] for i in kept])

    def columns(self, *, fill: bool) -> tuple[list[Term], list[TermColumn]]:
        """The terms and their columns: in the order of the schema's names, if it has any."""
        return in_order(self.iter_columns(fill=fill), self.schema.names)

    @abstractmethod
    def iter_columns(self, *, fill: bool) -> Iterable[tuple[Term, TermColumn]]:
        """Each term with its column. Unless they are to `fill` it, a missing cell is an error."""

    def count_cells(self) -> int:
        """About how many cells the plain rows have."""
        return sum(map(len, self))

    def count_terms(self) -> int:
        """About how many columns there will be, without making them."""
        if self.schema.names is not None:
            return len(self.schema.names)
        cells = (cell for row in self for cell in row.items())
        return len({(name, value if isinstance(value, str) else None) for name, value in cells})

    # Plain rows have no encoder, so these leave them as they are.

    def fit_encoder(self, features: Features | None, weights: Vector) -> Rows:
        """The same rows, with an encoder that has learnt from them and from no others."""
        return self

    def update_encoder(self, weights: Vector, *, fill: bool) -> Rows:
        """The same rows, once their own encoder has learnt from those that have a weight."""
        return self

    def transformed(self) -> Rows:
        """The rows with their terms made now, for a caller that goes through them many times."""
        return self

    def text_columns(self) -> list[Text]:
        """The columns whose terms are TF-IDF."""
        return []

    def select(self, *, texts: bool) -> Rows:
        """The same rows, with only the terms of the texts, or with only the other terms."""
        return self

    def tokens(self, column: Text, i: int) -> Iterable[str]:
        """The names of the terms of one row's text."""
        return ()


class DenseRows(Rows):
    is_sparse = False

    def iter_columns(self, *, fill: bool) -> Iterable[tuple[Term, TermColumn]]:
        rows = [float_row(row, i, fill=fill) for i, row in zip(self.numbers, self)]
        columns = (TermColumn(range(len(rows)), array("d", values)) for values in zip(*rows))
        return zip(named_terms(self.schema.names), columns)


class SparseRows(Rows):
    """In a mapping an absent key is 0, and a string is a level of a category."""

    is_sparse = True

    def iter_columns(self, *, fill: bool) -> Iterable[tuple[Term, TermColumn]]:
        return term_columns(cells_by_key(list(self)), self.numbers, fill=fill)


class EncodedRows(Rows):
    """A table of values. Its terms are made only when they are asked for."""

    items: Table

    def __init__(self, items: Table, numbers: Sequence[int], schema: Schema) -> None:
        super().__init__(items, numbers, schema)
        assert schema.encoder
        self.encoder = schema.encoder
        self.table = items if numbers is items.rows else items.replace(rows=numbers)
        self.is_sparse = schema.names is None

    def __iter__(self) -> Iterator[Any]:
        values = self.table.tuples(self.encoder.names)
        return map(self.encoder.transform_one, values) if self.is_sparse else values

    def iter_columns(self, *, fill: bool) -> Iterable[tuple[Term, TermColumn]]:
        if not fill:
            self.table.refuse_missing()
        return term_columns(self.encoder.transform(self.table), self.numbers, fill=fill)

    def count_cells(self) -> int:
        some = self.at(self.numbers[:: len(self) // GLANCE + 1])
        return sum(map(len, some)) * len(self) // len(some)

    def with_encoder(self, encoder: Encoder) -> EncodedRows:
        names = encoder.names if encoder.keeps_numbers() else None
        schema = self.schema._replace(names=names, encoder=encoder)
        return EncodedRows(self.items, self.numbers, schema)

    def prepared(self) -> EncodedRows:
        """The same rows, with their values ready to be learnt from."""
        cells = {x.name: x.prepare(self.items.cells[x.name]) for x in self.encoder.columns}
        return EncodedRows(self.items.replace(cells=cells), self.numbers, self.schema)

    def fit_encoder(self, features: Features | None, weights: Vector) -> EncodedRows:
        encoder = untrained_encoder(self.table, features)
        encoder.update(self.table, weights)
        return self.with_encoder(encoder)

    def update_encoder(self, weights: Vector, *, fill: bool) -> EncodedRows:
        if not fill:  # every cell is checked before the encoder changes
            self.table.refuse_missing()
        rows = self.prepared()
        kept = [i for i, weight in enumerate(weights) if weight]
        self.encoder.update(rows.table.take(kept), [weights[i] for i in kept])
        return rows

    def transformed(self) -> Rows:
        if not self.is_sparse:  # its values are its terms
            return self
        return SparseRows(list(self), range(len(self)), self.schema)

    def text_columns(self) -> list[Text]:
        return self.encoder.text_columns

    def select(self, *, texts: bool) -> EncodedRows:
        encoder = self.encoder
        if not (texts or encoder.text_columns):
            return self
        columns = [column for column in encoder.columns if isinstance(column, Text) == texts]
        table = self.items.replace(cells={x.name: self.items.cells[x.name] for x in columns})
        part = Encoder(columns, () if texts else encoder.interactions)
        return EncodedRows(table, self.numbers, Schema(encoder=part))

    def tokens(self, column: Text, i: int) -> Iterable[str]:
        names: Iterable[str] = self.items.cells[column.name][self.numbers[i]]
        return names


def plain_rows(rows: list[Any], schema: Schema) -> Rows:
    """They must be all sequences, or all mappings."""
    is_sparse = bool(rows) and isinstance(rows[0], Mapping)
    for kind in set(map(type, rows)):
        has_cells = hasattr(kind, "__len__") and hasattr(kind, "__getitem__") and kind is not str
        if issubclass(kind, Mapping) != is_sparse or not has_cells:
            i = list(map(type, rows)).index(kind)
            raise InputError(
                f"X[{i}] is {rows[i]!r:.40}: the rows must be all sequences of numbers, all"
                " mappings or all texts. Reshape your data: one row is [row]"
            )
    return (SparseRows if is_sparse else DenseRows)(rows, range(len(rows)), schema)

"""A table of values with its encoder, as rows that a backend can take."""

from __future__ import annotations

from collections import Counter
from typing import Any, Hashable, Iterable, Iterator, Sequence

from ..data.rows import DenseRows, Rows, SparseRows, Vocabulary, comparable
from ..data.terms import Term, TermColumn, term_columns
from ..errors import InputError
from ..linalg import Vector
from .cells import Value
from .columns import Text, are_numbers
from .encoder import Encoder
from .gather import FileRows, training_table
from .infer import known_values
from .options import Features
from .survey import Survey
from .table import Table, table_of_rows

ROWS_TO_MEASURE = 20  # how many records are encoded to estimate the length of a row
MANY_ROWS = 50  # with more, it is quicker to parse by columns, and each different cell once


class EncodedRows(Rows):
    """Its terms are made only when they are asked for. Training rows have `features`."""

    items: Table
    are_records = True

    def __init__(
        self,
        items: Table,
        numbers: Sequence[int],
        names: list[Hashable] | None,
        encoder: Encoder,
        features: Features | None = None,
    ) -> None:
        super().__init__(items, numbers, names)
        self.encoder = encoder
        self.features = features
        self.table = items if numbers is items.numbers else items.at(numbers)
        self.is_sparse = names is None

    def at(self, numbers: Sequence[int]) -> EncodedRows:
        return EncodedRows(self.items, numbers, self.names, self.encoder, self.features)

    def __iter__(self) -> Iterator[Any]:
        values = self.table.tuples(self.encoder.names)
        return map(self.encoder.transform_one, values) if self.is_sparse else values

    def iter_columns(self, *, fill: bool) -> Iterable[tuple[Term, TermColumn]]:
        if not fill:
            self.table.refuse_missing()
        return term_columns(self.encoder.transform(self.table), self.numbers, fill=fill)

    def contents(self) -> list[Any]:
        columns = ((x.kind, self.table.iter_column(x.name)) for x in self.encoder.columns)
        cells = (map(tuple, x) if kind == "text" else comparable(x) for kind, x in columns)
        return list(zip(*cells)) or [()] * len(self)

    def has_fixed_columns(self) -> bool:
        return not (self.encoder.text_columns or self.encoder.absent_is_zero)

    def count_cells(self) -> int:
        some = self.at(self.numbers[:: len(self) // ROWS_TO_MEASURE + 1])
        return sum(map(len, some)) * len(self) // len(some)

    def with_encoder(self, encoder: Encoder) -> EncodedRows:
        names = encoder.names if encoder.keeps_numbers() else None
        return EncodedRows(self.items, self.numbers, names, encoder, self.features)

    def prepared(self) -> EncodedRows:
        """The same rows, with their values ready to be learnt from."""
        cells = {x.name: x.prepare(self.items.cells[x.name]) for x in self.encoder.columns}
        items = self.items.replace(cells=cells)
        return EncodedRows(items, self.numbers, self.names, self.encoder, self.features)

    def fit_encoder(self, weights: Vector) -> EncodedRows:
        encoder = self.encoder.untrained(self.features or Features())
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
        return SparseRows(list(self), range(len(self)), None)

    def text_columns(self) -> list[Text]:
        return self.encoder.text_columns

    def select(self, *, texts: bool) -> EncodedRows:
        encoder = self.encoder
        if not (texts or encoder.text_columns):
            return self
        columns = [column for column in encoder.columns if isinstance(column, Text) == texts]
        table = self.items.replace(cells={x.name: self.items.cells[x.name] for x in columns})
        part = Encoder(columns, () if texts else encoder.interactions)
        return EncodedRows(table, self.numbers, None, part)

    def tokens(self, column: Vocabulary, i: int) -> Iterable[str]:
        names: Iterable[str] = self.items.cells[column.name][self.numbers[i]]
        return names


def training_rows(X: Any, names: list[Hashable] | None, features: Features | None) -> EncodedRows:
    """The records, parsed, with an encoder that is yet to learn."""
    features = features or Features()
    table = training_table(X, names, features)
    # A table of numbers alone has an order, as plain rows do, and its rows may be sequences.
    is_libsvm = isinstance(X, FileRows) and X.layout.format == "libsvm"
    order = table.order
    if not (order or is_libsvm) and are_numbers(table.schema):
        order = list(table.cells)
    encoder = Encoder(table.schema, (), order, absent_is_zero=is_libsvm, ids=table.ids)
    encoder = encoder.untrained(features)
    rows = EncodedRows(table, table.numbers, None, encoder, features)
    return rows.with_encoder(encoder).prepared()


def parsed_rows(rows: list[Any], encoder: Encoder, names: list[Hashable] | None) -> EncodedRows:
    """Records for a fitted encoder, which may go on to learn from them."""
    if len(rows) > MANY_ROWS and not encoder.text_columns and _are_complete(rows, encoder):
        raw = table_of_rows(rows, {name: name for name in encoder.names})
        notations = {
            x.name: Survey(raw.iter_column(x.name), x.na_values).notation(x.kind)
            for x in encoder.columns
            if x.kind == "number" and type(rows[0][x.name]) in (int, float)
        }
        table = raw.parsed(encoder.columns, known_values(encoder.columns, notations))
    else:
        columns = zip(*_values(rows, encoder)) if rows else [()] * len(encoder.names)
        table = Table(dict(zip(encoder.names, columns)), range(len(rows)), schema=encoder.columns)
    return EncodedRows(table, table.numbers, names, encoder)


def encoded_rows(rows: list[Any], encoder: Encoder, names: list[Hashable] | None) -> Rows:
    """Records to answer. A few are encoded at once, as a service cannot wait for a table."""
    if len(rows) > MANY_ROWS:
        return parsed_rows(rows, encoder, names)
    values, numbers = _values(rows, encoder), range(len(rows))
    if names:
        return DenseRows(values, numbers, names)
    return SparseRows(list(map(encoder.transform_one, values)), numbers, None)


def _values(rows: list[Any], encoder: Encoder) -> list[list[Value]]:
    """An error says which row it is in."""
    parsed = []
    for i, row in enumerate(rows):
        try:
            if encoder.text_columns and isinstance(row, Counter):
                raise InputError("it has counts of words: pass the text itself")
            parsed.append(encoder.parse_one(row))
        except InputError as error:
            raise InputError(f"X[{i}]: {error}") from None
    return parsed


def _are_complete(rows: Iterable[Any], encoder: Encoder) -> bool:
    names = encoder.name_set
    return all(type(row) is dict and row.keys() >= names and None not in row for row in rows)

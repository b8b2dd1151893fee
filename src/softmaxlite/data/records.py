"""Raw records on their way in: from cells, by a parsed table, to rows with an encoder."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import chain, islice
from typing import Any, Hashable, Iterable, Iterator, Sequence
from warnings import warn

from ..errors import FitWarning, InputError
from ..features.columns import Column, Text
from ..features.diagnostics import Misreadings, different_values, rows_to_look_at
from ..features.encoder import Encoder, untrained_encoder
from ..features.infer import infer_types
from ..features.options import NA_VALUES, Features
from ..linalg import Vector
from .arrays import as_list, check_size, is_frame, is_sparse_matrix
from .rows import (
    Rows,
    Schema,
    SparseRows,
    are_texts,
    column_names_of,
    plain_rows,
    require_rows,
)
from .table import Table, as_record, check_distinct, table_of_records, table_of_rows
from .terms import Term, TermColumn, term_columns

TEXT_COLUMN = "text"  # the name of the one column, when the rows are strings
ROWS_TO_MEASURE = 20  # how many records are encoded to estimate the length of a row
ROWS_TO_DIAGNOSE = 200  # how many mappings are searched for keys that have strings
MANY_ROWS = 50  # with more, it is quicker to parse by columns, and each different cell once
CALLER_OF_FIT = 7  # the stack level of the user's own line, from a function that diagnoses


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
        some = self.at(self.numbers[:: len(self) // ROWS_TO_MEASURE + 1])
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


def raw_rows(X: Any) -> list[Any]:
    """A record, a sequence or a text for each row, with its cells as they are."""
    if isinstance(X, Table):
        return X.records()
    if is_frame(X):
        from .frames import frame_table

        return frame_table(X).records()
    if is_sparse_matrix(X):
        check_size(X.shape[0] * X.shape[1])
        X = X.toarray()
    return as_list(X, "X")


# To train.


def training_table(X: Any, schema: Schema, features: Features | None) -> Rows:
    """The parsed table, with an encoder that is yet to learn."""
    if isinstance(X, Table) and X.schema:
        table = X
    elif are_texts(X):
        name = _name_of_texts(schema, features)
        table = infer_types(Table({name: X}, range(len(X))), Features(text=[name]))
    else:
        choices = features or Features()
        raw = as_table(X, schema, choices.drop)
        table = infer_types(raw, choices)
        diagnose_table(raw, table.schema, choices, CALLER_OF_FIT)
    encoder = untrained_encoder(table, features)
    schema = schema._replace(encoder=encoder, layout=table.layout)
    return EncodedRows(table, table.rows, schema).with_encoder(encoder).prepared()


def _name_of_texts(schema: Schema, features: Features | None) -> Hashable:
    """For the one column of rows that are strings: any name that the caller gave it."""
    given: Sequence[Hashable] = features.text if features and features.text else schema.names or ()
    return given[0] if given else TEXT_COLUMN


def as_table(X: Any, schema: Schema, dropped: Sequence[Hashable] = ()) -> Table:
    """The raw cells of a frame, or of rows. The schema has any names for the cells of sequences."""
    if is_frame(X):
        from .frames import frame_table

        require_rows(X)
        return _named_table(frame_table(X), schema)
    rows = raw_rows(X)
    require_rows(rows)
    if schema.layout and schema.layout.format == "libsvm":  # an index that is left out is 0
        indices = sorted(set(chain.from_iterable(rows)))
        check_size(len(indices) * len(rows))
        cells = {j: [row.get(j, 0.0) for row in rows] for j in indices}
        return _named_table(Table(cells, range(len(rows))), schema)
    records = [record for record in map(as_record, rows) if record is not None]
    if records and hasattr(rows[0], "keys"):
        keys = list(rows[0].keys())
        check_distinct((key for key in keys if key not in dropped), among=keys)
    if len(records) == len(rows):
        return _named_table(table_of_records(records, dropped), schema)
    order = column_names_of(plain_rows(rows, schema), schema.names)
    table = table_of_rows(rows, {name: j for j, name in enumerate(order)})
    return table.replace(order=order, layout=schema.layout)


def _named_table(table: Table, schema: Schema) -> Table:
    """A table whose columns came with names of their own."""
    if schema.names is not None:
        raise InputError("feature_names is for sequences: records name their own columns")
    return table.replace(layout=schema.layout)


def diagnose_table(raw: Table, schema: Sequence[Column], features: Features, level: int) -> None:
    """Warn, at this stack level, of the columns that were probably not read as they were meant."""
    misreadings = Misreadings(features, n_columns=len(raw.cells))
    n_rows = rows_to_look_at(len(raw), len(raw.cells))
    for column in schema:
        cells = list(islice(raw.iter_column(column.name), n_rows))
        if column.kind == "category" or str in map(type, cells):
            values = different_values(cells, column.na_values)
            misreadings.add(column.name, column.kind, values, n_rows)
    misreadings.warn(level)


def diagnose_mappings(rows: Sequence[Mapping[Hashable, object]]) -> None:
    """Warn of the keys whose strings were probably not meant as levels."""
    cells = [cell for row in rows[:ROWS_TO_DIAGNOSE] for cell in row.items()]
    names = dict.fromkeys(name for name, value in cells if isinstance(value, str))
    are_unread = all(isinstance(value, str) or value is None for _, value in cells)
    misreadings = Misreadings(None, n_columns=len({name for name, _ in cells}))
    sample = rows[: rows_to_look_at(len(rows), len(names))]
    for name in names:
        levels = [row[name] for row in sample if isinstance(row.get(name), str)]
        kind = "unread" if are_unread else "level"
        misreadings.add(name, kind, different_values(levels, NA_VALUES), len(sample))
    misreadings.warn(CALLER_OF_FIT)


# To predict, or to go on learning.


def parsed_records(X: Any, encoder: Encoder) -> Table:
    """The encoder's columns of these records, parsed. An error says which row it is in."""
    rows = X if isinstance(X, list) else raw_rows(X)
    if len(rows) > MANY_ROWS and not encoder.text_columns and _are_complete(rows, encoder):
        return table_of_rows(rows, {name: name for name in encoder.names}).parsed(encoder.columns)
    parsed = []
    for i, row in enumerate(rows):
        try:
            record = encoder.as_record(row)
            values = encoder.parse_one(record)
        except InputError as error:
            raise InputError(f"X[{i}]: {error}") from None
        if encoder.on_absent == "warn" and None in values:
            message = f"{encoder.what_is_absent(record, values)}. What it lacks counts as 0"
            warn(message, FitWarning, stacklevel=1)
        parsed.append(values)
    columns = zip(*parsed) if parsed else [()] * len(encoder.names)
    return Table(dict(zip(encoder.names, columns)), range(len(rows)), schema=encoder.columns)


def _are_complete(rows: Iterable[Any], encoder: Encoder) -> bool:
    names = encoder.name_set
    return all(type(row) is dict and row.keys() >= names and None not in row for row in rows)

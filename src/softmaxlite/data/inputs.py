"""The one way in. Fitting, predicting, validation and online learning all call `as_input`."""

from __future__ import annotations

from array import array
from collections.abc import Mapping
from itertools import chain, islice
from typing import Any, Hashable, Iterable, Sequence
from warnings import warn

from ..errors import FitWarning, InputError
from ..features.columns import Column
from ..features.diagnostics import Misreadings, different_values, rows_to_look_at
from ..features.encoder import Encoder, untrained_encoder
from ..features.infer import infer_types
from ..features.options import NA_VALUES, Features, changed
from .arrays import as_list, check_size, is_frame, is_sparse_matrix
from .rows import EncodedRows, Rows, Schema, plain_rows
from .table import Table, as_record, check_distinct, table_of_records, table_of_rows
from .terms import Term, numbered_names

TEXT_COLUMN = "text"  # the name of rows that are strings
GLANCE = 200  # mappings that are looked at, for the keys that have strings
MANY_ROWS = 50  # that repay parsing by columns, where each different cell is parsed once
CALLER_OF_FIT = 7  # the stack level of the user's own line, from a function that diagnoses


def as_input(
    X: Any,
    schema: Schema | None = None,
    terms: Sequence[Term] = (),
    *,
    names: list[Hashable] | None = None,
    features: Features | None = None,
) -> Rows:
    """Whatever a caller or a reader has, as rows for a model with this `schema` and these `terms`.

    With no schema the rows are to train a new model, with the caller's `names` and `features`.
    """
    if schema is None:
        return _for_training(X, names, features)
    if type(X) is not list:
        if isinstance(X, Table):  # a file's, whose columns have been matched to the model's
            encoder = schema.encoder or Encoder(X.schema)
            table = X.parsed(encoder.columns)
            return EncodedRows(table, table.rows, schema._replace(encoder=encoder))
        X = _unwrapped(X)
    if schema.encoder and not (schema.names and _are_plain_numbers(X, schema.encoder)):
        table = _values(X, schema.encoder)
        if schema.names:  # a record may lack a column, so its terms are a mapping
            schema = schema._replace(names=None)
        return EncodedRows(table, table.rows, schema)
    if type(X) is not list:
        X = _rows_of_frame(X, schema, terms)
    return _prediction_rows(X, schema)


def _unwrapped(X: Any) -> Any:
    """A list, unless it is something whose columns can be taken whole."""
    return X if isinstance(X, Table) or is_frame(X) or is_sparse_matrix(X) else as_list(X, "X")


def features_for(X: object, features: Features | None) -> Features | None:
    """The features, with a frame's own categories added. Levels of strings need no encoder."""
    if not is_frame(X):
        return features
    from .frames import declared_levels

    levels = declared_levels(X)
    if features is None and all(isinstance(x, str) for found in levels.values() for x in found):
        return None
    return changed(features, categorical=[*(features.categorical if features else ()), *levels])


def _frame_columns(X: object) -> list[Hashable]:
    if not is_frame(X):
        return []
    from .frames import column_names

    return column_names(X)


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


def _for_training(X: Any, names: list[Hashable] | None, features: Features | None) -> Rows:
    layout = X.schema.layout if isinstance(X, Rows) else None  # a reader gives Rows or a Table
    X = _unwrapped(X)
    features = features_for(X, features)
    schema = Schema(names, None, layout, _frame_columns(X))
    if features or isinstance(X, Table) or _are_texts(X):
        return _training_table(X, schema, features)
    return _training_rows(X, schema)


def _are_texts(X: Any) -> bool:
    """Are these rows strings? Among them, None and NaN are texts with no words."""
    rows = X if isinstance(X, list) else ()
    return isinstance(next((row for row in rows if hasattr(row, "__len__")), None), str)


def _training_table(X: Any, schema: Schema, features: Features | None) -> Rows:
    """The parsed table, with an encoder that is yet to learn."""
    if isinstance(X, Table) and X.schema:
        table = X
    elif _are_texts(X):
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

        _require_rows(X)
        return _named_table(frame_table(X), schema)
    rows = raw_rows(X)
    _require_rows(rows)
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
    order = _column_names(plain_rows(rows, schema), schema.names)
    table = table_of_rows(rows, {name: j for j, name in enumerate(order)})
    return table.replace(order=order, layout=schema.layout)


def _named_table(table: Table, schema: Schema) -> Table:
    """A table whose columns came with names of their own."""
    if schema.names is not None:
        raise InputError("feature_names is for sequences: records name their own columns")
    return table.replace(layout=schema.layout)


def _training_rows(X: Any, schema: Schema) -> Rows:
    names = schema.names
    if is_sparse_matrix(X):
        from .frames import sparse_rows

        X, names = sparse_rows(X, names)
    elif is_frame(X):
        from .frames import training_rows

        X, names = training_rows(X, names)
    _require_rows(X)
    rows = plain_rows(X, schema)
    if rows.is_sparse:
        _diagnose_mappings(X)
        names = None if names is None else _checked_names(names, len(names))
    else:
        names = _column_names(rows, names)
    return type(rows)(X, rows.numbers, schema._replace(names=names))


def _require_rows(rows: Sequence[object]) -> None:
    if not len(rows):
        raise InputError("X has no rows: fit needs at least one")


def _column_names(sequences: Rows, given: list[Hashable] | None) -> list[Hashable]:
    width = len(sequences.items[0])
    _check_widths(sequences.items, width)
    return numbered_names(width) if given is None else _checked_names(given, width)


def _check_widths(rows: Sequence[Any], width: int) -> None:
    if set(map(len, rows)) != {width}:
        i = next(i for i, row in enumerate(rows) if len(row) != width)
        raise InputError(f"X[{i}] has {len(rows[i])} features: every row needs {width}")
    if not width:
        raise InputError("X has rows of 0 features: they need at least one")
    check_size(width * len(rows))


def _checked_names(names: list[Hashable], width: int) -> list[Hashable]:
    if len(names) != width or len(set(map(str, names))) != width:
        raise InputError(f"feature_names must be {width} different names, one for each column")
    return names


def _diagnose_mappings(rows: Sequence[Mapping[Hashable, object]]) -> None:
    """Warn of the keys whose strings were probably not meant as levels."""
    cells = [cell for row in rows[:GLANCE] for cell in row.items()]
    names = dict.fromkeys(name for name, value in cells if isinstance(value, str))
    are_unread = all(isinstance(value, str) or value is None for _, value in cells)
    misreadings = Misreadings(None, n_columns=len({name for name, _ in cells}))
    sample = rows[: rows_to_look_at(len(rows), len(names))]
    for name in names:
        levels = [row[name] for row in sample if isinstance(row.get(name), str)]
        kind = "unread" if are_unread else "level"
        misreadings.add(name, kind, different_values(levels, NA_VALUES), len(sample))
    misreadings.warn(CALLER_OF_FIT)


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


# To predict, or to go on learning.


def _are_plain_numbers(X: Any, encoder: Encoder) -> bool:
    """Are these sequences of numbers, which an encoder that keeps numbers need not see?

    A frame or a named tuple that lacks the encoder's names is taken by position, if at all.
    """
    if encoder.has_numeric_na:
        return False
    if not isinstance(X, list):
        return not encoder.name_set.issubset(_frame_columns(X))
    kinds = set(map(type, X))
    if kinds <= {bytes, array}:
        return True
    if isinstance(X[0], Mapping) or encoder.name_set.issubset(as_record(X[0]) or ()):
        return False
    if not all(hasattr(kind, "__iter__") for kind in kinds):
        return False
    return set(map(type, chain.from_iterable(X))) <= {int, float, type(None)}


def _values(X: Any, encoder: Encoder) -> Table:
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


def _rows_of_frame(X: Any, schema: Schema, terms: Sequence[Term]) -> list[Any]:
    """The plain rows of a frame, or of a sparse matrix."""
    from .frames import prediction_rows, require_columns, sparse_rows

    if is_sparse_matrix(X):
        return sparse_rows(X, schema.names)[0]
    if not schema.names:
        used = list(dict.fromkeys(name for name, _ in terms))
        require_columns(used or schema.frame_columns, X)
    return prediction_rows(X, schema.names, schema.frame_columns)


def _prediction_rows(X: list[Any], schema: Schema) -> Rows:
    """Cells that come with names are matched to the model's terms by name."""
    names = schema.names
    rows = plain_rows(X, schema)
    if rows.is_sparse or not X:
        return rows
    if names is None:
        raise InputError("this model was fitted on mappings: pass rows like {name: value}")
    if type(X[0]) not in (list, tuple, bytes, array):
        rows = plain_rows([_by_name(row, names) for row in X], schema)
    _check_widths(rows.items, len(names))
    return rows


def _by_name(row: Any, names: list[Hashable]) -> Any:
    """A named tuple or a frame's row, if it has the model's names."""
    record = as_record(row)
    if record and all(name in record for name in names):
        return [record[name] for name in names]
    return row

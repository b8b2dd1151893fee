"""The one way in: whatever the caller has, as rows that a model can learn from or answer.

Fitting, predicting, validation, folds and online learning all take X through `as_input`.
`kind_of_rows` decides how a new model reads its rows, and the model's `Schema` remembers that.
"""

from __future__ import annotations

from array import array
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import chain, repeat
from typing import Any, Hashable, Iterable, NamedTuple, Sequence

from .data.arrays import as_list, holds_numbers, is_frame, is_sparse_matrix
from .data.labels import Label
from .data.rows import (
    Rows,
    check_widths,
    checked_names,
    named_sequences,
    numbered_names,
    plain_rows,
    require_rows,
)
from .data.samples import ClassWeight, Samples, make_samples
from .data.terms import Term
from .errors import InputError
from .layout import Layout
from .records.encoder import Encoder
from .records.gather import FileRows, raw_rows, take_out_column, without_label
from .records.infer import check_sparse_strings
from .records.labels import spell_the_labels
from .records.options import Features
from .records.rows import EncodedRows, encoded_rows, parsed_rows, training_rows
from .records.table import Table, as_record, lacking_error

PLAIN, SPARSE, RECORDS = "plain", "sparse", "records"
LEAST_ROWS_TO_LEAK = 20  # in fewer, a column may equal the labels by chance


class Schema(NamedTuple):
    """What a model knows of the rows that it takes, beside its terms."""

    # The terms' names, if a sequence of numbers goes straight to the weights: it is positional.
    names: list[Hashable] | None = None
    encoder: Encoder | None = None  # if it takes raw records
    layout: Layout | None = None  # of its training file
    frame_columns: Sequence[Hashable] = ()  # of the frame that it was fitted on

    def with_source(self, X: object) -> Schema:
        """For a model that was trained on X."""
        if is_frame(X):
            from .records.frames import column_names

            return self._replace(frame_columns=column_names(X))
        if not isinstance(X, FileRows):
            return self
        is_renamed = X.names and self.encoder and not self.encoder.name_set.issubset(X.names)
        return self if is_renamed else self._replace(layout=X.layout)


def schema_of(rows: Rows) -> Schema:
    return Schema(rows.names, rows.encoder if isinstance(rows, EncodedRows) else None)


def split_label(
    X: Any, y: Any, features: Features | None = None, classes: Sequence[Label] = ()
) -> tuple[Any, Any]:
    """The rows and their labels, to be read more than once.

    A column that y names is taken out, and its cells are spelt as any known `classes` are.
    """
    X, y = (list(given) if isinstance(given, Iterator) else given for given in (X, y))
    return take_out_column(X, y, features, classes) if isinstance(y, str) else (X, y)


def read_samples(
    X: object,
    y: object,
    sample_weight: object = None,
    feature_names: object = None,
    class_weight: ClassWeight = None,
    features: Features | None = None,
) -> Samples:
    """The arguments of `fit`, checked."""
    names = None if feature_names is None else as_list(feature_names, "feature_names")
    rows = as_input(X, names=names, features=features and without_label(features, y))
    samples = make_samples(rows, y, sample_weight, class_weight)
    refuse_label_among_features(X, samples.X, samples.labels())
    return samples


def as_input(
    X: Any,
    schema: Schema | None = None,
    terms: Sequence[Term] = (),
    *,
    names: list[Hashable] | None = None,
    features: Features | None = None,
    is_stream: bool = False,
) -> Rows:
    """X as rows for a model with this `schema` and these `terms`.

    With no schema the rows are to train a new model, with the caller's `names` and `features`.
    """
    if schema is not None:
        return _rows_for_model(X, schema, terms, is_stream=is_stream)
    is_whole = isinstance(X, FileRows) or is_frame(X) or is_sparse_matrix(X)
    rows = X if is_whole else as_list(X, "X")
    kind = kind_of_rows(X if holds_numbers(X) else rows, features, is_stream=is_stream)
    if kind == RECORDS:
        return training_rows(rows, names, features)
    if is_sparse_matrix(rows):
        from .records.frames import sparse_rows

        rows, names = sparse_rows(rows, names)
    elif isinstance(rows, FileRows):
        rows = rows.plain()
    require_rows(rows)
    if kind == PLAIN:
        return named_sequences(rows, names)
    mappings = plain_rows(rows, None if names is None else checked_names(names, len(names)))
    check_sparse_strings(rows)
    return mappings


# Rows to train on.


def kind_of_rows(X: Any, features: Features | None, *, is_stream: bool = False) -> str:
    """How a new model reads these rows. The cells decide, unless there are `features`.

    >>> kind_of_rows([[1, 2], [3, 4]], None), kind_of_rows([[1, "red"], [3, "blue"]], None)
    ('plain', 'records')
    >>> kind_of_rows([{"a": 1}, {"b": 1}], None), kind_of_rows([{"a": 1}, {"a": 2}], None)
    ('sparse', 'records')
    """
    if features or is_frame(X):
        return RECORDS
    if isinstance(X, FileRows):
        if isinstance(X.source, Table):
            return RECORDS
        return SPARSE if X.source.is_sparse else PLAIN
    if is_sparse_matrix(X):
        return SPARSE
    if holds_numbers(X) or not (rows := as_list(X, "X")):
        return PLAIN
    if isinstance(rows[0], Mapping):
        if isinstance(rows[0], Counter) or not _have_same_keys(rows):
            return SPARSE
        # One batch cannot show which keys come and go.
        may_lack_keys = is_stream or not _has_cells()
        is_sparse = may_lack_keys and _are_numbers([row.values() for row in rows])
        return SPARSE if is_sparse else RECORDS
    return RECORDS if _has_names(rows[0]) or not _are_numbers(rows) else PLAIN


def _has_cells() -> bool:
    """A bundle that is made `--without cells` has a stand-in for this, which says no."""
    return True


def _have_same_keys(rows: list[Any]) -> bool:
    keys = rows[0].keys()
    return bool(keys) and all(hasattr(row, "keys") and row.keys() == keys for row in rows)


def _has_names(row: object) -> bool:
    """Is it a mapping, a named tuple, a frame's row or an sqlite3.Row?"""
    return hasattr(row, "keys") or hasattr(row, "_asdict")


def _are_numbers(rows: list[Any]) -> bool:
    """Is every cell a number, or None? A row that has no cells is for `plain_rows` to refuse."""
    row_types = set(map(type, rows))
    if row_types <= {list, tuple}:
        try:  # adding them up is by far the quickest test
            if type(sum(map(sum, rows, repeat(0.0)))) is float:
                return True
        except (TypeError, OverflowError):
            pass
    elif row_types <= {bytes, array} or all(map(holds_numbers, rows)):
        return True
    cells = chain.from_iterable(row for row in rows if hasattr(row, "__iter__"))
    has_texts = any(issubclass(kind, str) for kind in row_types)
    return not has_texts and all(map(_is_number_type, set(map(type, cells))))


def _is_number_type(kind: type) -> bool:
    """NumPy's strings, dates and durations have a `__float__` too."""
    is_other = issubclass(kind, str) or kind.__name__ in ("datetime64", "timedelta64")
    return kind is type(None) or (hasattr(kind, "__float__") and not is_other)


def refuse_label_among_features(X: object, rows: Rows, labels: list[Label]) -> None:
    """A model that can see the label is always right in training, and useless afterwards."""
    is_bare_file = isinstance(X, FileRows) and not X.layout.header  # as a judge's input is
    if len(labels) < LEAST_ROWS_TO_LEAK or len(set(labels)) < 2 or is_bare_file:
        return
    for name, cells in _named_columns(rows):
        if spell_the_labels(cells, labels):
            raise InputError(
                f"the column {name!r} is the label, so it cannot be a feature too: pass its name as"
                " y, or leave it out with --drop (in Python, Features)"
            )


def _named_columns(rows: Rows) -> Iterator[tuple[Hashable, Iterable[object]]]:
    """Each column that every row may have under a name, with its cells."""
    if isinstance(rows, EncodedRows):
        for name in (column.name for column in rows.encoder.columns if column.kind != "text"):
            yield name, map(rows.items.cells[name].__getitem__, rows.numbers)
    elif rows.is_sparse:
        for name in (key for key in next(iter(rows)) if isinstance(key, str)):
            yield name, (row.get(name) for row in rows)


# Rows to predict, or to go on learning from.


def _rows_for_model(X: Any, schema: Schema, terms: Sequence[Term], *, is_stream: bool) -> Rows:
    names, encoder = schema.names, schema.encoder
    is_numeric = False  # is that known without a look at the cells?
    if type(X) is not list:
        table = X.source if isinstance(X, FileRows) else None
        if encoder and isinstance(table, Table) and encoder.name_set.issubset(table.cells):
            table = table.parsed(encoder.columns)
            return EncodedRows(table, table.numbers, names, encoder)
        X, is_numeric = _listed(X, schema, terms)
    if X and type(X[0]) not in (list, dict) and _has_names(X[0]) and not isinstance(X[0], Mapping):
        X = [_matched(row, schema) for row in X]

    if encoder:
        numbers = None
        if names and not encoder.has_numeric_na:  # numbers alone need no parsing
            numbers = X if is_numeric else _numbers_in(X, names)
        if numbers is None:
            return (parsed_rows if is_stream else encoded_rows)(X, encoder, names)
        X = numbers
    rows = plain_rows(X, names)
    if X and not rows.is_sparse:
        if names is None:
            raise InputError("this model was fitted on mappings: pass rows like {name: value}")
        check_widths(X, len(names))
    return rows


def _numbers_in(rows: list[Any], names: list[Hashable]) -> list[Any] | None:
    """The rows as sequences, if they have a number for each of these names; else None."""
    if rows and _has_names(rows[0]):
        if set(map(type, rows)) != {dict}:
            return None
        try:
            rows = [list(map(row.__getitem__, names)) for row in rows]
        except KeyError:
            return None
    return rows if _are_numbers(rows) else None


def _listed(X: Any, schema: Schema, terms: Sequence[Term]) -> tuple[list[Any], bool]:
    """The rows, and whether their type says that they hold numbers alone."""
    if isinstance(X, FileRows):
        is_in_order = X.names in (None, schema.names)
        return (X.plain() if is_in_order else list(X)), False
    if is_frame(X):
        from .records.frames import column_names, frame_rows

        if _goes_by_position(column_names(X), schema):
            return frame_rows(X)
        wanted = _column_names(schema) or list(dict.fromkeys(name for name, _ in terms))
        return frame_rows(X, wanted, as_mappings=not schema.names)
    if is_sparse_matrix(X):
        from .records.frames import sparse_rows

        rows = raw_rows(X) if schema.encoder else sparse_rows(X, schema.names)[0]
        return rows, True
    return as_list(X, "X"), holds_numbers(X)


def _matched(row: Any, schema: Schema) -> Any:
    """A named tuple or a frame's row, in the form that the model takes."""
    record = as_record(row)
    if record is None or _goes_by_position(list(record), schema):
        return as_list(row, "each row")
    if schema.encoder:
        return row
    wanted = _column_names(schema)
    if not set(wanted).issubset(record):
        raise lacking_error(wanted, record)
    return [record[name] for name in wanted] if schema.names else record


def _column_names(schema: Schema) -> Sequence[Hashable]:
    """Those that a row must have. A model of sparse rows has none."""
    if schema.encoder:
        return schema.encoder.names
    return (schema.frame_columns or schema.names) if schema.names else ()


def _goes_by_position(present: Sequence[Hashable], schema: Schema) -> bool:
    """Cells are matched by name, unless they or the model's columns have no names of their own."""
    wanted = _column_names(schema)
    has_order = schema.encoder.order if schema.encoder else schema.names
    if not has_order or set(wanted).issubset(present):
        return False
    is_numbered = wanted == numbered_names(len(wanted)) and not schema.frame_columns
    had_no_header = schema.layout is not None and not schema.layout.header
    return is_numbered or had_no_header or not (_are_named(wanted) and _are_named(present))


def _are_named(columns: Sequence[Hashable]) -> bool:
    """Numbers are what a frame has in place of names."""
    return any(isinstance(name, str) for name in columns)

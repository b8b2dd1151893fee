"""The columns of a stream. One that has been empty so far gets its kind from its first values."""

from __future__ import annotations

from itertools import compress
from typing import Any, Iterable

from ..data.rows import Rows
from ..errors import InputError, listed
from ..fitted import Classifier, Evidence, Fitted, Predictor
from ..inputs import as_input
from ..records.columns import Category, Column, Date, Empty, Number
from ..records.encoder import Encoder
from ..records.gather import FileRows, raw_rows
from ..records.infer import with_empty_inferred
from ..records.options import Features
from ..records.rows import EncodedRows
from ..records.table import Table

ENOUGH_ROWS = 200  # to tell ids from levels


def start_stream(columns: Iterable[Column]) -> None:
    """Tell untrained columns that their first values need not be like the rest."""
    for column in columns:
        if isinstance(column, Date):
            column.omits_trend = True  # each batch would lie beyond the range of those before
        elif isinstance(column, Number) and column.needs_knots:
            column.early_values = {}


def refuse_ids(encoder: Encoder | None, n_rows: int) -> None:
    """A batch of a few rows cannot show that a level will never come again."""
    categories = [x for x in encoder.columns if isinstance(x, Category)] if encoder else []
    ids = [x.name for x in categories if x.omits_lone_levels and len(x.levels) == n_rows]
    if ids and n_rows >= ENOUGH_ROWS:
        raise InputError(
            f"each of the {n_rows} rows so far has had its own level in {listed(ids)}. Start again,"
            " and name each such column in Features, under drop, text or categorical"
        )


def _empty_columns(encoder: Encoder | None) -> list[Column]:
    return [x for x in encoder.columns if isinstance(x, Empty)] if encoder else []


def rows_to_learn(model: Classifier, X: Any) -> Rows:
    """Rows of plain numbers would skip the encoder, which must see if an empty column is filled."""
    schema = model.schema
    if _empty_columns(schema.encoder):
        schema = schema._replace(names=None)
    return as_input(X, schema, model.predictor.terms, is_stream=True)


def filled_columns(X: Any, rows: Rows, features: Features | None) -> list[Column]:
    """An untrained column for each that was empty, and has values in this batch."""
    if not (isinstance(rows, EncodedRows) and (empty := _empty_columns(rows.encoder))):
        return []
    filled = [x for x in empty if any(value == value for value in rows.table.column(x.name))]
    names, features = [column.name for column in filled], features or Features()
    if isinstance(X, FileRows) and isinstance(X.source, Table):  # its reader has their kinds
        filled = [column for column in X.source.schema if column.name in names]
    elif filled:
        records = list(map(rows.encoder.as_record, raw_rows(X)))
        raw = Table({name: [x.get(name) for x in records] for name in names}, range(len(records)))
        filled = with_empty_inferred(filled, raw, features)
    columns = [column.untrained(features) for column in filled if not isinstance(column, Empty)]
    start_stream(columns)
    return columns


def with_columns(model: Fitted, new_columns: list[Column]) -> Fitted:
    """The same model, with these in place of the empty columns of their names."""
    old, predictor, evidence = model.schema.encoder, model.predictor, model.evidence
    assert old
    encoder = old.with_columns(new_columns)

    # An empty column has the term of a number, which any other kind must give up.
    unused = {(column.name, None) for column in new_columns if not isinstance(column, Number)}
    is_kept = [term not in unused for term in predictor.terms]

    def kept(row: Iterable[Any]) -> list[Any]:
        return list(compress(row, is_kept))

    predictor = Predictor(
        kept(predictor.terms),
        kept(predictor.centres),
        kept(predictor.spreads),
        list(map(kept, predictor.weights)),
        predictor.biases,
        fill=predictor.fill,
    )
    if evidence:
        scales, for_weights, for_biases = evidence
        evidence = Evidence(kept(scales), list(map(kept, for_weights)), for_biases)
    names = model.schema.names if encoder.keeps_numbers() else None
    return model._replace(
        schema=model.schema._replace(names=names, encoder=encoder),
        predictor=predictor,
        evidence=evidence,
        windows=kept(model.windows),
    )

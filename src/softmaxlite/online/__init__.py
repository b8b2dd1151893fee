"""`partial_fit`: batches in, and a model that grows to hold their columns, terms and classes.

learner.py owns the model that changes, and the step for one row is in solvers/online.py.
"""

from __future__ import annotations

from typing import Any

from ..data.labels import read_labels
from ..data.rows import Rows, named_terms
from ..data.samples import read_weights
from ..errors import InputError
from ..fitted import Classifier, Fitted, Predictor
from ..inputs import Schema, as_input, refuse_label_among_features, schema_of
from ..options import AUTO, FIXED_C, Options
from ..records.gather import without_label
from .columns import filled_columns, refuse_ids, rows_to_learn, start_stream, with_columns
from .learner import Batch, OnlineLearner

ORDERED_ROWS = 1000  # of the first batch, whose terms come in the order that `fit` gives them


def learn_batch(
    model: Classifier | None, X: Any, y: Any, classes: Any, sample_weight: Any, options: Options
) -> OnlineLearner:
    """Go on from a learner, from a `Fitted`, or from nothing. Return the learner."""
    if options.l1_ratio:
        raise InputError(
            "online learning has no L1 penalty: use fit, or let the zeros go with --l1-ratio 0 (in"
            " Python, l1_ratio=0)"
        )
    if options.C == AUTO and not model:
        raise InputError('C="auto" needs all the rows at once: call fit first, or give a number')
    if options.C in (None, AUTO):
        options = options._replace(C=model.C if model else FIXED_C)
    learner = OnlineLearner(model) if isinstance(model, Fitted) else model
    if isinstance(learner, OnlineLearner):
        refuse_ids(learner.schema.encoder, learner.n_online_rows)
        rows = rows_to_learn(learner, X)
    else:
        rows = as_input(X, features=without_label(options.features, y), is_stream=True)
    if not len(rows):
        raise InputError("X has no rows: partial_fit needs at least one")
    labels = read_labels(y, len(rows))
    named = [] if classes is None else read_labels(classes)
    batch = Batch(labels, read_weights(sample_weight, len(rows)), named)
    if not isinstance(learner, OnlineLearner):
        refuse_label_among_features(X, rows, labels)
        return _new_learner(rows, schema_of(rows).with_source(X), batch, options.for_rows(rows))

    columns = filled_columns(X, rows, options.features)
    if columns:
        learner = OnlineLearner(with_columns(learner.fitted(), columns))
        rows = rows_to_learn(learner, X)
    batch = learner.matched(batch, options)
    rows = rows.update_encoder(batch.sample_weight, fill=learner.predictor.fill)
    learner.learn(rows, batch, options)
    return learner


def _new_learner(rows: Rows, schema: Schema, batch: Batch, options: Options) -> OnlineLearner:
    """It starts with the encoder and the terms of these rows, and then learns them as any batch."""
    fill = options.fills_missing
    if schema.encoder:
        start_stream(schema.encoder.columns)
    rows = rows.update_encoder(batch.sample_weight, fill=fill)
    terms = named_terms(schema.names)
    if not terms:
        weighted = [i for i, weight in enumerate(batch.sample_weight) if weight]
        terms, _ = rows.take(weighted[:ORDERED_ROWS]).select(texts=False).columns(fill=fill)
    centres, spreads, weights = ([0.0] * len(terms) for _ in range(3))
    predictor = Predictor(terms, centres, spreads, [weights], [0.0], fill=fill)
    learner = OnlineLearner(Fitted(Schema(), predictor, [], [], "online"))
    learner.schema = schema  # no other model has this encoder, so it need not be copied
    learner.learn(rows, learner.matched(batch, options), options)
    return learner

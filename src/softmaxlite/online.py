"""`partial_fit`: batches in, and a model that grows to hold their terms and classes.

The step for one row is in solvers/online.py. A call must take time in proportion to its batch, so
an `OnlineLearner` changes its lists in place. They are its own, and no `Fitted` shares them.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from copy import copy, deepcopy
from itertools import compress
from math import log, sqrt
from random import Random
from typing import Any, Iterator, NamedTuple
from warnings import warn

from .data.inputs import as_input, features_for, raw_rows
from .data.labels import (
    MAX_CLASSES,
    Label,
    class_factors,
    class_numbers,
    count_weight_rows,
    read_labels,
    read_weights,
    sorted_classes,
)
from .data.rows import Rows, plain_rows
from .data.table import Table, table_of_records
from .data.terms import Term, ValueCounter
from .errors import FitWarning, InputError
from .features.columns import Empty
from .features.options import Features
from .fitted import Classifier, Evidence, Fitted, Predictor, Step, weights_of_each_class
from .linalg import SparseVector, Vector
from .options import MAX_WEIGHTS, Options
from .scaling import measure, noise_around
from .solvers.online import learn_row
from .training import Clock

EARLY_ROWS = 200  # up to here, the rows are kept, as too few have shown what the columns are like
MEASURED_ROWS = 1000  # of the first batch, for the centres and scales
PRESUMED_ROWS = 1000.0  # behind a model that does not say how many it was fitted on
WEAKEST_PRIOR = 1e-3  # 1 / C; with none, the first rows would be believed outright
FARTHEST = 1e50  # scales from the centre; a cell counts as no further, so that it can be squared
RECENT_ROWS = 50  # at least, whose classes are compared with all the rows'
DRIFT, NOISE = 0.1, 12  # nats by which they may differ: for each row, and in all


class Batch(NamedTuple):
    X: Any
    labels: list[Label]
    sample_weight: Vector
    classes: list[Label]  # that the model must have, though they may have no rows yet


def read_batch(X: Any, y: Any, classes: Any, sample_weight: Any) -> Batch:
    """The arguments of `partial_fit`, checked."""
    labels = read_labels(y)
    named = [] if classes is None else read_labels(classes)
    rows = list(X) if isinstance(X, Iterator) else X  # the first rows are read twice
    return Batch(rows, labels, read_weights(sample_weight, len(labels)), named)


class EarlyRows(NamedTuple):
    """All the rows of a new model so far, and how the first batch of them was read."""

    rows: list[Any]
    labels: list[Label]
    sample_weight: Vector
    from_file: Table | Rows | None  # that first batch, if a reader gave it
    features: Features | None

    def extended(self, rows: list[Any], batch: Batch) -> EarlyRows:
        read_labels(batch.labels, len(rows))
        return self._replace(
            rows=[*self.rows, *map(copy, rows)],  # the caller may use them again
            labels=self.labels + batch.labels,
            sample_weight=self.sample_weight + batch.sample_weight,
        )

    def as_X(self) -> Any:
        """The rows of a file keep its layout, and the types of its columns."""
        first = self.from_file
        if isinstance(first, Table):
            table = table_of_records(self.rows).replace(order=first.order, layout=first.layout)
            return table.parsed(first.schema)
        return plain_rows(self.rows, first.schema) if isinstance(first, Rows) else self.rows


def learn_batch(model: Classifier | None, batch: Batch, options: Options) -> OnlineLearner:
    """Go on from a learner, from a `Fitted`, or from nothing. Return the learner."""
    if options.l1_ratio:
        message = "online learning has no L1 penalty, so weights that are 0 may not stay so"
        warn(message, FitWarning, stacklevel=3)
    learner = OnlineLearner(model) if isinstance(model, Fitted) else model
    if not isinstance(learner, OnlineLearner):
        learner = _new_learner(as_input(batch.X, features=options.features), batch, options)
        if len(batch.labels) < EARLY_ROWS:
            from_file = batch.X if isinstance(batch.X, (Table, Rows)) else None
            early = EarlyRows([], [], [], from_file, features_for(batch.X, options.features))
            learner.early = early.extended(learner.rows_to_keep(batch.X), batch)
    elif learner.early:
        learner = _learn_early_batch(learner, learner.early, batch, options)
    else:
        learner.learn(batch, options)
    learner.order_check.add(batch, learner)
    return learner


def _learn_early_batch(
    learner: OnlineLearner, before: EarlyRows, batch: Batch, options: Options
) -> OnlineLearner:
    """Each time that the rows have doubled, they are all measured and learnt afresh."""
    early = before.extended(learner.rows_to_keep(batch.X), batch)
    passes_power_of_two = len(early.rows).bit_length() > len(before.rows).bit_length()
    if passes_power_of_two:
        old, schema = learner, learner.schema
        names = None if schema.encoder else schema.names
        rows = as_input(early.as_X(), names=names, features=early.features)
        whole = Batch(rows, early.labels, early.sample_weight, old.classes + batch.classes)
        learner = _new_learner(rows, whole, options)
        learner.schema = learner.schema._replace(frame_columns=schema.frame_columns)
        learner.order_check = old.order_check
    else:
        learner.learn(batch, options)
    learner.early = early if len(early.rows) < EARLY_ROWS else None
    return learner


def _new_learner(rows: Rows, batch: Batch, options: Options) -> OnlineLearner:
    """A learner that has learnt from these rows, and has their encoder, centres and scales."""
    read_labels(batch.labels, len(rows))
    rows = rows.update_encoder(batch.sample_weight, fill=options.fills_missing)
    weighted = list(compress(range(len(rows)), batch.sample_weight))
    measured = weighted[:: len(weighted) // MEASURED_ROWS + 1]
    terms, columns = rows.take(measured).select(texts=False).columns(fill=options.fills_missing)
    counter = ValueCounter([batch.sample_weight[i] for i in measured])
    scalings = [measure(*counter.count(x), centred=options.fit_intercept) for x in columns]
    predictor = Predictor(
        terms,
        [scaling.centre for scaling in scalings],
        [scaling.spread for scaling in scalings],
        [[0.0] * len(terms)],
        [0.0],
        positional=rows.schema.names is not None,
        fill=options.fills_missing,
    )
    scales = [scaling.scale for scaling in scalings]
    priors = [_prior(scale, options) for scale in scales]
    evidence = Evidence(scales, [priors], [1.0 if options.fit_intercept else 0.0])
    learner = OnlineLearner(Fitted(rows.schema, predictor, [], [], "online", (), evidence))
    learner.learn_rows(rows, batch, options)
    return learner


def _prior(scale: float, options: Options) -> float:
    """The curvature that the regularisation alone gives."""
    if not scale:
        return 0.0
    prior = max(1 / options.C, WEAKEST_PRIOR)
    return prior if options.standardize else prior / min(max(scale, 1 / FARTHEST), FARTHEST) ** 2


def _copied(model: Fitted) -> Fitted:
    """The same model, sharing nothing that online learning changes."""
    predictor, evidence = model.predictor, model.evidence
    if evidence:
        scales, for_weights, for_biases = evidence
        evidence = Evidence(list(scales), list(map(list, for_weights)), list(for_biases))
    return model._replace(
        schema=model.schema._replace(encoder=deepcopy(model.schema.encoder)),
        predictor=predictor.with_weights(list(map(list, predictor.weights)), [*predictor.biases]),
        totals=list(model.totals),
        evidence=evidence,
    )


class OnlineLearner:
    """It owns all that `partial_fit` changes, and can answer rows as a `Fitted` does."""

    stop_reason = "online"

    def __init__(self, start: Fitted) -> None:
        own = _copied(start)
        self.schema = own.schema
        self.predictor = own.predictor
        self.classes = own.classes
        self.history = own.history
        self.totals = list(own.totals)
        self.evidence = own.evidence
        self.early: EarlyRows | None = None
        self.order_check = OrderCheck()

    def fitted(self) -> Fitted:
        """The model as it is now, which later batches leave alone."""
        parts = self.schema, self.predictor, self.classes, self.history, self.stop_reason
        return _copied(Fitted(*parts, self.totals, self.evidence))

    def copy(self) -> OnlineLearner:
        return deepcopy(self)

    def rows_to_keep(self, X: Any) -> list[Any]:
        """The rows, in a form from which a new model can work out the columns again."""
        if self.schema.encoder:
            return raw_rows(X)
        return list(as_input(X, self.schema))

    def learn(self, batch: Batch, options: Options) -> None:
        """A batch with an error changes nothing."""
        schema = self.schema
        if schema.encoder and any(isinstance(x, Empty) for x in schema.encoder.columns):
            schema = schema._replace(names=None)  # plain numbers must not pass that column by
        rows = as_input(batch.X, schema, self.predictor.terms)
        read_labels(batch.labels, len(rows))
        self._classes_with(batch)
        rows = rows.update_encoder(batch.sample_weight, fill=self.predictor.fill)
        self.learn_rows(rows, batch, options)

    def learn_rows(self, rows: Rows, batch: Batch, options: Options) -> None:
        """Take a step for each row. The encoder must have learnt from them already."""
        clock, predictor = Clock(), self.predictor
        classes = self._classes_with(batch)
        factors = self._class_factors(batch, options)
        new_terms: dict[Term, int] = {}
        centred = list(predictor.centred(rows, new_terms))
        n_weights = (len(predictor.terms) + len(new_terms)) * count_weight_rows(len(classes))
        if n_weights > MAX_WEIGHTS["lbfgs"]:
            raise InputError(f"the model would pass the limit of {MAX_WEIGHTS['lbfgs']:,} weights")

        # Nothing fails from here on.
        self.evidence = evidence = self.evidence or self._presumed_evidence(options)
        if new_terms:
            self._add_terms(evidence, new_terms)
        steps = list(compress(zip(centred, batch.labels, batch.sample_weight), batch.sample_weight))
        self._meet_terms(evidence, [x for x, _, _ in steps], options)
        self._add_classes(evidence, classes, options)
        if len(steps) > 1:
            Random(options.random_state).shuffle(steps)
        loss = 0.0
        numbers = class_numbers([label for _, label, _ in steps], self.classes)
        for (x, label, sample_weight), k in zip(steps, numbers):
            self.totals[k] += sample_weight
            if len(classes) > 1:
                weight = sample_weight * factors.get(label, 1.0)
                row_loss = learn_row(predictor.weights, predictor.biases, evidence, x, k, weight)
                loss += sample_weight * row_loss
        self.history = [Step(1, loss / sum(batch.sample_weight), clock.elapsed())]

    def _classes_with(self, batch: Batch) -> set[Label]:
        classes = {*self.classes, *batch.classes, *batch.labels}
        if len(classes) > MAX_CLASSES:
            raise InputError(f"there are more than the limit of {MAX_CLASSES} classes: check y")
        return classes

    def _class_factors(self, batch: Batch, options: Options) -> dict[Label, float]:
        """The class weights. "balanced" goes by the rows so far."""
        if options.class_weight is None:
            return {}
        totals = {label: x for label, x in zip(self.classes, self.totals) if x}
        for label, weight in zip(batch.labels, batch.sample_weight):
            if weight:
                totals[label] = totals.get(label, 0.0) + weight
        return dict(zip(totals, class_factors(options.class_weight, [*totals], [*totals.values()])))

    def _presumed_evidence(self, options: Options) -> Evidence:
        """Evidence for a model from `fit`. A term gets its own when a batch first has it."""
        width, n_rows = len(self.predictor.terms), len(self.predictor.weights)
        for_bias = 1 + self._past_curvature() if options.fit_intercept else 0.0
        return Evidence([0.0] * width, [[0.0] * width for _ in range(n_rows)], [for_bias] * n_rows)

    def _past_curvature(self) -> float:
        """Roughly the sum of p (1 - p) for one class, over the rows so far, from their loss."""
        loss = min(self.history[-1].objective, 1) if self.history else 1
        return (sum(self.totals) or PRESUMED_ROWS) * loss / max(len(self.classes), 2)

    def _add_terms(self, evidence: Evidence, places: dict[Term, int]) -> None:
        predictor = self.predictor
        predictor.places.update(places)
        predictor.terms += places
        rows = predictor.centres, predictor.spreads, *predictor.weights
        for row in (*rows, evidence.units, *evidence.for_weights):
            row += [0.0] * len(places)

    def _meet_terms(self, evidence: Evidence, rows: list[SparseVector], options: Options) -> None:
        """Give a scale and a curvature to each term that is off its centre for the first time."""
        predictor, scales = self.predictor, evidence.units
        distances = defaultdict(list)
        for x in rows:
            for j, value in list(x.items()):
                is_new = not scales[j]
                if not value or (is_new and abs(value) <= noise_around(predictor.centres[j])):
                    del x[j]
                elif is_new:
                    distances[j].append(value)
                elif abs(value) > FARTHEST * scales[j]:
                    x[j] *= FARTHEST * scales[j] / abs(value)

        texts = self.schema.encoder.text_columns if self.schema.encoder else []
        past_curvature = self._past_curvature()
        n_rows = sum(self.totals) + len(rows)
        for j, values in distances.items():
            (name, level), spread = predictor.terms[j], predictor.spreads[j]
            if level is not None or any(name in text.frequencies for text in texts):
                scale = 1.0
            else:
                typical = measure(values, [1.0] * len(values), centred=False).scale
                scale = max(typical, spread, max(map(abs, values)) / FARTHEST)
            scales[j] = scale
            for row in evidence.for_weights:
                row[j] = _prior(scale, options) + past_curvature * (spread / scale) ** 2
            predictor.spreads[j] = spread or scale * sqrt(len(values) / n_rows)

    def _add_classes(self, evidence: Evidence, labels: set[Label], options: Options) -> None:
        """A new class starts with no weights, and with the least bias of any."""
        old, predictor = self.classes, self.predictor
        if len(labels) == len(old) and self.totals:
            return
        classes = sorted_classes([*old, *labels]) if len(labels) > len(old) else old
        if len(classes) > max(len(old), 2):
            weights, biases = weights_of_each_class(predictor, len(old))
            copies = 2 if len(old) == 2 else 1  # both classes have the evidence of their one row
            for_weights = list(map(list, evidence.for_weights * copies))
            row_of = dict(zip(old, zip(weights, biases, for_weights, evidence.for_biases * copies)))
            priors = [_prior(scale, options) for scale in evidence.units]
            least, for_bias = min(biases), min(evidence.for_biases[0], 1.0)
            rows = [
                row_of.get(label) or ([0.0] * len(priors), least, list(priors), for_bias)
                for label in classes
            ]
            predictor.weights[:], predictor.biases[:], *curvatures = zip(*rows)
            evidence.for_weights[:], evidence.for_biases[:] = curvatures
        totals = dict(zip(old, self.totals))
        self.classes, self.totals = classes, [totals.get(label, 0.0) for label in classes]


class OrderCheck:
    """Learning leans towards the latest rows, so their classes must be like those of the rest."""

    def __init__(self) -> None:
        self.recent: list[Label] = []
        self.seems_sorted = self.has_warned = False

    def add(self, batch: Batch, learner: OnlineLearner) -> None:
        is_uneven = min(batch.sample_weight) < max(batch.sample_weight)  # it would look like drift
        if self.seems_sorted or is_uneven:
            return
        n_classes, total = len(learner.classes), sum(learner.totals)
        n_recent = max(len(batch.labels), RECENT_ROWS, 2 * n_classes)
        self.recent = (self.recent + batch.labels)[-n_recent:]
        base_rates = {label: x / total for label, x in zip(learner.classes, learner.totals)}
        n, counts = len(self.recent), Counter(self.recent).items()
        surprise = sum(count * log(count / n / (base_rates[x] or 1)) for x, count in counts)
        self.seems_sorted = surprise > DRIFT * n + n_classes + NOISE

    def warn_if_sorted(self) -> None:
        if self.seems_sorted and not self.has_warned:
            self.has_warned = True
            message = "the rows seem to be sorted by class, so the model will favour the last ones"
            warn(f"{message}: shuffle them, or fit them all at once", FitWarning, stacklevel=3)

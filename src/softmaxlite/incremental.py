"""`partial_fit`: batches in, and a model that grows to hold their terms and classes.

The learning itself is in solvers/online.py. A call takes time in proportion to its batch, so the
model's lists are changed in place.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from copy import copy
from itertools import compress
from math import log, sqrt
from random import Random
from typing import Any, Hashable, NamedTuple
from warnings import warn

from .errors import FitWarning, InputError
from .features.arrays import features_for, from_array
from .features.choices import Features
from .features.columns import read_columns, weighted_values
from .features.examples import count_weight_rows, read_examples
from .features.growing import learn_and_encode
from .features.labels import (
    MAX_CLASSES,
    Label,
    class_factors,
    class_numbers,
    read_labels,
    read_weights,
    sorted_classes,
)
from .features.learning import weighted_texts
from .features.records import Records, record_rows
from .features.rows import Rows, Term
from .fitted import Evidence, Fitted, Predictor, Step
from .linalg import SparseVector, Vector
from .options import MAX_WEIGHTS, Options
from .scaling import measure, noise_around
from .solvers.online import learn_row
from .training import Clock

EARLY_ROWS = 200  # up to here, the rows are kept, as too few have shown what the columns are like
MEASURED_ROWS = 1000  # of the first batch, for the centres and units
PRESUMED_ROWS = 1000.0  # behind a model that does not say how many it was fitted on
WEAKEST_PRIOR = 1e-3  # 1 / C; with none, the first rows would be believed outright
FARTHEST = 1e50  # units from the centre; a cell counts as no further, so that it can be squared
RECENT_ROWS = 50  # at least, whose classes are compared with all the rows'
DRIFT, CHANCE = 0.1, 12  # nats by which they may differ: for each row, and in all


class Batch(NamedTuple):
    X: Any
    labels: list[Label]
    repeats: Vector


class Stream:
    """What is remembered from one batch to the next, beside the model. It is not saved."""

    def __init__(self, *, is_new: bool, names: Any = None) -> None:
        self.early: list[tuple[Any, Label, float]] | None = [] if is_new else None
        self.names: list[Hashable] | None = names
        self.features: Features | None = None  # with the categories of a first frame
        self.recent: list[Label] = []
        self.seems_sorted = self.has_warned = False

    def learn(
        self, fitted: Fitted | None, X: Any, y: Any, classes: Any, weights: Any, options: Options
    ) -> Fitted:
        if options.l1_ratio:
            message = "online learning has no L1 penalty, so weights that are 0 may not stay so"
            warn(message, FitWarning, stacklevel=3)
        labels = read_labels(y)
        repeats = read_weights(weights, len(labels))
        known = [] if classes is None else read_labels(classes)
        known += fitted.classes if fitted else []
        batch = Batch(X, labels, repeats)

        early = self.early
        if early is not None:
            before = len(early)
            self.features = self.features if before else features_for(X, options.features)
            options = options._replace(features=self.features)
            batch, rows = self._as_rows(batch, before, options)
            early = [*early, *zip(rows, labels, repeats)]
            has_doubled = 0 < before.bit_length() < len(early).bit_length()
            if has_doubled:  # so measure them all, and learn them afresh
                fitted, batch = None, Batch(*map(list, zip(*early)))

        fitted = fitted or _blank_model(batch.X, batch.repeats, self.names, options)
        fitted = _learn_batch(fitted, batch, known, options)
        self.early = early if early and len(early) < EARLY_ROWS else None
        self._check_order(fitted, labels, repeats)
        return fitted

    def _as_rows(self, batch: Batch, before: int, options: Options) -> tuple[Batch, list[Any]]:
        """An early batch, and its rows in a form that can be kept beside so many `before` them."""
        X = batch.X
        if options.features is None and not isinstance(X, Records):
            X, self.names = from_array(X, self.names, training=not before)
        rows = record_rows(X)
        read_labels(batch.labels, len(rows))
        if before + len(rows) < EARLY_ROWS:
            rows = list(map(copy, rows))  # the caller may use them again
        return batch if isinstance(X, Records) else batch._replace(X=rows), rows

    def _check_order(self, fitted: Fitted, labels: list[Label], repeats: Vector) -> None:
        """Learning leans towards the latest rows, so those must be like the rest."""
        if self.seems_sorted or min(repeats) < max(repeats):  # uneven weights would look like drift
            return
        n_classes = len(fitted.classes)
        self.recent = (self.recent + labels)[-max(len(labels), RECENT_ROWS, 2 * n_classes) :]
        n, total, totals = len(self.recent), sum(fitted.totals), fitted.totals
        shares = {label: x / total for label, x in zip(fitted.classes, totals)}
        counts = Counter(self.recent).items()
        surprise = sum(count * log(count / n / (shares[x] or 1)) for x, count in counts)
        self.seems_sorted = surprise > DRIFT * n + n_classes + CHANCE

    def warn_if_sorted(self) -> None:
        if self.seems_sorted and not self.has_warned:
            self.has_warned = True
            message = "the rows seem to be sorted by class, so the model will favour the last ones"
            warn(f"{message}: shuffle them, or fit them all at once", FitWarning, stacklevel=3)


def _blank_model(X: Any, repeats: Vector, names: Any, options: Options) -> Fitted:
    """With the first rows' encoder, centres and units, and no class yet."""
    features = options.features
    examples = read_examples(X, [0] * len(repeats), repeats, names, features=features)
    examples = examples.take(range(0, examples.n, examples.n // MEASURED_ROWS + 1))
    examples = examples.with_encoder(features)
    terms, columns = read_columns(examples.of_fields(texts=False), fill=options.fills_gaps)
    samples = weighted_values(columns, examples.repeats)
    scales = [measure(*sample, centred=options.fit_intercept) for sample in samples]
    zeros = [0.0] * len(terms)
    predictor = Predictor(
        terms,
        [scale.centre for scale in scales],
        [scale.spread for scale in scales],
        [list(zeros)],
        [0.0],
        positional=examples.names is not None,
        fill=options.fills_gaps,
    )
    units = [scale.unit for scale in scales]
    priors = [_prior(unit, options) for unit in units]
    evidence = Evidence(units, [priors], [1.0 if options.fit_intercept else 0.0])
    encoder = examples.encoder
    for text in weighted_texts(encoder):  # these rows are yet to be counted, as any batch is
        text.n_texts, text.frequencies = 0, {}
    return Fitted(predictor, [], [], "online", encoder=encoder, evidence=evidence)


def _prior(unit: float, options: Options) -> float:
    """The evidence that the penalty alone gives."""
    if not unit:
        return 0.0
    prior = max(1 / options.C, WEAKEST_PRIOR)
    return prior if options.standardize else prior / min(max(unit, 1 / FARTHEST), FARTHEST) ** 2


def _learn_batch(fitted: Fitted, given: Batch, known: list[Label], options: Options) -> Fitted:
    X, labels, repeats = given
    clock, predictor = Clock(), fitted.predictor
    classes = {*known, *(label for label, repeat in zip(labels, repeats) if repeat)}
    if len(classes) > MAX_CLASSES:
        raise InputError(f"there are more than the limit of {MAX_CLASSES} classes: check y")
    factors = _factors(options, fitted, labels, repeats)
    if fitted.encoder and not predictor.positional:
        rows = learn_and_encode(X, fitted.encoder, repeats, fill=predictor.fill)
    else:
        rows = fitted.rows(X)
    read_labels(labels, len(rows.items))
    new_terms: dict[Term, int] = {}
    centred = _centred(predictor, rows, new_terms)

    n_weights = (len(predictor.terms) + len(new_terms)) * count_weight_rows(len(classes))
    if n_weights > MAX_WEIGHTS["lbfgs"]:
        raise InputError(f"the model would pass the limit of {MAX_WEIGHTS['lbfgs']:,} weights")

    # Nothing fails from here on.
    evidence = fitted.evidence or _presumed_evidence(fitted, options)
    if new_terms:
        _add_terms(predictor, evidence, new_terms)
    batch = list(compress(zip(centred, labels, repeats), repeats))
    _meet_terms(fitted, evidence, [x for x, _, _ in batch], options)
    fitted = _with_classes(fitted, evidence, classes, options)
    totals = list(fitted.totals)
    if len(batch) > 1:
        Random(options.random_state).shuffle(batch)
    loss = 0.0
    numbers = class_numbers([label for _, label, _ in batch], fitted.classes)
    for (x, label, repeat), k in zip(batch, numbers):
        totals[k] += repeat
        if len(classes) > 1:
            weight = repeat * factors.get(label, 1.0)
            loss += repeat * learn_row(predictor.weights, predictor.biases, evidence, x, k, weight)
    history = [Step(1, loss / sum(repeats), clock.elapsed())]
    return fitted._replace(history=history, stop_reason="online", totals=totals, evidence=evidence)


def _factors(
    options: Options, fitted: Fitted, labels: list[Label], repeats: Vector
) -> dict[Label, float]:
    """The class weights. "balanced" goes by the rows so far."""
    if options.class_weight is None:
        return {}
    totals = {label: x for label, x in zip(fitted.classes, fitted.totals) if x}
    for label, repeat in zip(labels, repeats):
        if repeat:
            totals[label] = totals.get(label, 0.0) + repeat
    return dict(zip(totals, class_factors(options.class_weight, [*totals], [*totals.values()])))


def _presumed_evidence(fitted: Fitted, options: Options) -> Evidence:
    """For a model from `fit`. Each term's is worked out when it is first met."""
    width, n_rows = len(fitted.predictor.terms), len(fitted.predictor.weights)
    for_bias = 1 + _past_bend(fitted) if options.fit_intercept else 0.0
    return Evidence([0.0] * width, [[0.0] * width for _ in range(n_rows)], [for_bias] * n_rows)


def _past_bend(fitted: Fitted) -> float:
    """Roughly the sum of p (1 - p) for one class, over the rows so far: their loss says it."""
    loss = min(fitted.history[-1].objective, 1) if fitted.history else 1
    return (sum(fitted.totals) or PRESUMED_ROWS) * loss / max(len(fitted.classes), 2)


def _centred(predictor: Predictor, rows: Rows, new_terms: dict[Term, int]) -> list[SparseVector]:
    """An unknown term is noted in `new_terms`, with the place that it will have."""
    if rows.are_mappings:
        return [predictor.mappings.centred(x, i, new_terms) for i, x in enumerate(rows.items)]
    predictor.check_sequences(rows)
    return [dict(enumerate(x)) for x in predictor.centred_sequences(rows)]


def _add_terms(predictor: Predictor, evidence: Evidence, places: dict[Term, int]) -> None:
    predictor.mappings.places.update(places)
    predictor.terms += places
    rows = predictor.centres, predictor.spreads, *predictor.weights
    for row in (*rows, evidence.units, *evidence.for_weights):
        row += [0.0] * len(places)


def _meet_terms(
    fitted: Fitted, evidence: Evidence, rows: list[SparseVector], options: Options
) -> None:
    """Give a unit and evidence to each term that is off its centre for the first time."""
    predictor, units = fitted.predictor, evidence.units
    distances = defaultdict(list)
    for x in rows:
        for j, value in list(x.items()):
            if not value or (not units[j] and abs(value) <= noise_around(predictor.centres[j])):
                del x[j]
            elif not units[j]:
                distances[j].append(value)
            elif abs(value) > FARTHEST * units[j]:
                x[j] *= FARTHEST * units[j] / abs(value)

    texts, past_bend = weighted_texts(fitted.encoder), _past_bend(fitted)
    n_rows = sum(fitted.totals) + len(rows)
    for j, values in distances.items():
        (name, level), spread = predictor.terms[j], predictor.spreads[j]
        if level is not None or any(name in text.frequencies for text in texts):
            unit = 1.0
        else:
            typical = measure(values, [1.0] * len(values), centred=False).unit
            unit = max(typical, spread, max(map(abs, values)) / FARTHEST)
        units[j] = unit
        for row in evidence.for_weights:
            row[j] = _prior(unit, options) + past_bend * (spread / unit) ** 2
        predictor.spreads[j] = spread or unit * sqrt(len(values) / n_rows)


def _with_classes(
    fitted: Fitted, evidence: Evidence, labels: set[Label], options: Options
) -> Fitted:
    """A new class starts with no weights, and with the least bias of any."""
    old, predictor = fitted.classes, fitted.predictor
    if len(labels) == len(old) and fitted.totals:
        return fitted
    classes = sorted_classes([*old, *labels]) if len(labels) > len(old) else old
    weights, biases = predictor.weights, predictor.biases
    if len(classes) > max(len(old), 2):
        rows = list(zip(weights, biases, evidence.for_weights, evidence.for_biases))
        if count_weight_rows(len(old)) == 1:  # the two classes get half of their one row each
            [(w, bias, h, for_bias)] = rows
            rows = [([x * half for x in w], bias * half, [*h], for_bias) for half in (-0.5, 0.5)]
        row_of = dict(zip(old, rows))
        priors = [_prior(unit, options) for unit in evidence.units]
        least = min(bias for _, bias, _, _ in rows)
        for_bias = min(evidence.for_biases[0], 1.0)
        rows = [row_of.get(x) or ([0.0] * len(priors), least, [*priors], for_bias) for x in classes]
        weights[:], biases[:], evidence.for_weights[:], evidence.for_biases[:] = zip(*rows)
    totals = dict(zip(old, fitted.totals))
    return fitted._replace(classes=classes, totals=[totals.get(x, 0.0) for x in classes])

"""The model that `partial_fit` changes.

A call must take time in proportion to its batch, so an `OnlineLearner` changes its lists in place.
They are its own, and no `Fitted` shares them. Ctrl-C may come at any line, so each change leaves a
model that can predict and be saved.
"""

from __future__ import annotations

from copy import copy, deepcopy
from itertools import compress
from random import Random
from typing import Mapping, NamedTuple

from ..data.labels import MAX_CLASSES, Label, class_numbers, sorted_classes
from ..data.rows import Rows
from ..data.samples import class_factors, count_weight_rows
from ..data.terms import Term
from ..errors import InputError
from ..fitted import Evidence, Fitted, Step, make_rule, weights_of_each_class
from ..linalg import Vector, column_means
from ..options import Options
from ..records.labels import in_type_of
from ..solvers.online import learn_row
from ..solvers.table import MAX_WEIGHTS
from ..training import Clock
from .checks import Checks
from .scales import Past, Scaler, prior

PRESUMED_ROWS = 1000.0  # behind a model that does not say how many it was fitted on
# A new class that comes alone has no rows to show where it is not, so it would take over.
ALONE = 0.9  # of a batch's rows; if more are of new classes, these start with:
NEW_CLASS_LOG_ODDS = -1.5  # against the mean of the old classes,
INHERITED = 3  # and this many times their mean evidence,
ROWS_ALONE = 20  # or less in proportion, if they have fewer rows than this


class Batch(NamedTuple):
    """What `partial_fit` is given beside the rows."""

    labels: list[Label]
    sample_weight: Vector
    classes: list[Label]  # that the model must have, though they may have no rows yet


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
        windows=list(model.windows),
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
        self.C = own.C
        self.totals = list(own.totals)
        self.evidence = own.evidence
        self.windows = list(own.windows) or [None] * len(own.predictor.terms)
        self.n_online_rows = own.n_online_rows
        self.checks = Checks()

    def fitted(self) -> Fitted:
        """The model as it is now, which later batches leave alone."""
        return _copied(Fitted(*(getattr(self, name) for name in Fitted._fields)))

    def copy(self) -> OnlineLearner:
        return deepcopy(self)

    def matched(self, batch: Batch, options: Options) -> Batch:
        """The batch with its labels as the model has them, and with all the classes."""
        labels = in_type_of(self.classes, batch.labels)
        classes = {*self.classes, *in_type_of(self.classes, batch.classes), *labels}
        if len(classes) > MAX_CLASSES:
            raise InputError(f"the model would pass the limit of {MAX_CLASSES} classes: check y")
        if len(classes) == len(self.classes):
            return Batch(labels, batch.sample_weight, self.classes)
        ordered = sorted_classes(classes)
        make_rule(ordered, options.threshold, options.positive)  # it must suit the new classes too
        return Batch(labels, batch.sample_weight, ordered)

    def learn(self, rows: Rows, batch: Batch, options: Options) -> None:
        """Take a step for each row of a `matched` batch. The encoder has learnt from it already."""
        clock = Clock()
        factors = self._class_factors(batch, options)
        new_terms: dict[Term, int] = {}
        cells = list(self.predictor.cells(rows, new_terms))
        width = len(self.predictor.terms) + len(new_terms)
        if width * count_weight_rows(len(batch.classes)) > MAX_WEIGHTS:
            raise InputError(f"the model would pass the limit of {MAX_WEIGHTS:,} weights")

        # No input is refused from here on.
        steps = list(compress(zip(cells, batch.labels, batch.sample_weight), batch.sample_weight))
        past, self.C = self._past(), options.given_C
        self.evidence = evidence = self.evidence or self._presumed_evidence(past, options)
        if new_terms:
            self._add_terms(evidence, new_terms)
        scaler = Scaler(self.predictor, evidence, self.windows, past, options)
        scaler.revise([x for x, _, _ in steps], rows.text_columns())
        self.n_online_rows += len(steps)
        if batch.classes is not self.classes or not self.totals:
            evidence = self._add_classes(evidence, batch, options)

        if len(steps) > 1:
            Random(options.random_state).shuffle(steps)
        weights, biases, loss = self.predictor.weights, self.predictor.biases, 0.0
        numbers = class_numbers([label for _, label, _ in steps], self.classes)
        for (x, label, sample_weight), k in zip(steps, numbers):
            self.totals[k] += sample_weight
            if len(self.classes) > 1:
                weight = sample_weight * factors.get(label, 1.0)
                row_loss = learn_row(weights, biases, evidence, scaler.centred(x), k, weight)
                loss += sample_weight * row_loss
        self.history = [Step(1, loss / sum(batch.sample_weight), clock.elapsed())]
        self.checks.check_order(self, self.totals, batch.labels, batch.sample_weight, cells)

    def _class_factors(self, batch: Batch, options: Options) -> dict[Label, float]:
        """The class weights. "balanced" goes by the rows so far."""
        class_weight = options.class_weight
        if class_weight is None:
            return {}
        if isinstance(class_weight, Mapping):
            class_weight = dict(
                zip(in_type_of(self.classes, [*class_weight]), class_weight.values())
            )
        totals = {label: x for label, x in zip(self.classes, self.totals) if x}
        for label, weight in zip(batch.labels, batch.sample_weight):
            if weight:
                totals[label] = totals.get(label, 0.0) + weight
        return dict(zip(totals, class_factors(class_weight, [*totals], [*totals.values()])))

    def _past(self) -> Past:
        """The curvature of the rows so far is estimated from their loss."""
        if not self.classes:
            return Past(0, 0.0, 0.0)
        total = sum(self.totals) or PRESUMED_ROWS
        loss = min(self.history[-1].objective, 1) if self.history else 1
        return Past(self.n_online_rows, total, total * loss / max(len(self.classes), 2))

    def _presumed_evidence(self, past: Past, options: Options) -> Evidence:
        """For a model that has not learnt online. A term gets its own when a batch first has it."""
        width, n_rows = len(self.predictor.terms), len(self.predictor.weights)
        for_bias = 1 + past.curvature if options.fit_intercept else 0.0
        return Evidence([0.0] * width, [[0.0] * width for _ in range(n_rows)], [for_bias] * n_rows)

    def _add_terms(self, evidence: Evidence, new_terms: dict[Term, int]) -> None:
        """Every list grows, or else none does."""
        predictor, width = self.predictor, len(self.predictor.terms)
        numbers = [predictor.centres, predictor.spreads, *predictor.weights]
        numbers += [evidence.units, *evidence.for_weights]
        try:
            for row in numbers:
                row += [0.0] * len(new_terms)
            self.windows += [None] * len(new_terms)
            predictor.places.update(new_terms)
            predictor.terms += new_terms
        except BaseException:
            for row in numbers:
                del row[width:]
            del self.windows[width:], predictor.terms[width:]
            for term in new_terms:
                predictor.places.pop(term, None)
            raise

    def _add_classes(self, evidence: Evidence, batch: Batch, options: Options) -> Evidence:
        """A new class starts at the mean of the old. Return the evidence, with a row for it."""
        old, classes, predictor = self.classes, batch.classes, copy(self.predictor)
        if len(classes) > max(len(old), 2):
            weights, biases = weights_of_each_class(predictor, len(old))
            for_weights, for_biases = evidence.for_weights, evidence.for_biases
            if len(old) == 2:  # both classes have the evidence of their one row
                [shared] = for_weights
                for_weights, for_biases = [shared, list(shared)], for_biases * 2
            row_of = dict(zip(old, zip(weights, biases, for_weights, for_biases)))

            n_new = sum(1 for label in batch.labels if label not in row_of)
            is_alone = bool(old) and n_new > ALONE * len(batch.labels)
            inherited = INHERITED * min(n_new / ROWS_ALONE, 1.0) if is_alone else 0.0
            priors = (prior(scale, options) for scale in evidence.units)
            mean_weights, means = column_means(weights), column_means(for_weights)
            for_new = [x + inherited * max(mean - x, 0.0) for x, mean in zip(priors, means)]
            for_bias = min(for_biases[0], 1.0)  # it is 0 if there is no intercept
            bias = sum(biases) / len(biases)
            if is_alone and for_bias:
                bias += NEW_CLASS_LOG_ODDS
            rows = [
                row_of.get(label) or (list(mean_weights), bias, list(for_new), for_bias)
                for label in classes
            ]
            predictor.weights, predictor.biases, for_weights, for_biases = map(list, zip(*rows))
            evidence = Evidence(evidence.units, for_weights, for_biases)
        total_of = dict(zip(old, self.totals))
        totals = [total_of.get(label, 0.0) for label in classes]
        # One call, which no interruption can split.
        vars(self).update(classes=classes, totals=totals, predictor=predictor, evidence=evidence)
        return evidence

"""All that is worth knowing about a model's results on some rows."""

from __future__ import annotations

from collections import Counter
from math import sqrt
from operator import eq
from typing import Any, NamedTuple, Sequence

from ..data.labels import Label, read_labels, sorted_classes
from ..data.samples import class_totals, read_weights
from ..errors import InputError, listed, printable, warn_caller
from ..fitted import Rule
from ..linalg import Vector, dot
from ..model import Model, class_scores_of, classifier_of, rule_of, with_labels
from ..records.labels import label_name
from ..softmax import cross_entropy, entropy, softmax
from .ranking import RocCurve, area_under_roc, has_both, mean_precision, point_at, ranked
from .scores import by_class
from .wording import against_base_rates, aligned, amount, as_count, figure

FLAGGED_FRACTIONS = 0.01, 0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.75  # about, by the table's thresholds
TOP_THRESHOLD = 0.99  # a probability that rounds up to 1 would flag nothing
MIN_PROBABILITIES = 0.0, 0.3, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99  # of the answer's probability
MOST_CLASSES = 12  # in a printed matrix
MOST_WIDTH = 100  # characters
N_CONFUSIONS = 15  # that are listed in its place


class Threshold(NamedTuple):
    threshold: float
    precision: float
    recall: float
    flagged: float


class Coverage(NamedTuple):
    """The fraction of the rows that are answered, and the accuracy on those."""

    min_probability: float
    coverage: float
    covered_accuracy: float | None


class Evaluation(NamedTuple):
    """A model's results on labelled rows. The lists follow `classes`. Print it for a report."""

    accuracy: float
    loss: float
    classes: list[Label]
    precision: Vector
    recall: Vector
    f1: Vector
    support: Vector
    confusion: list[Vector]
    auc: float | None
    average_precision: float | None
    baseline_accuracy: float
    baseline_loss: float
    positive: Label | None
    threshold: float | None
    thresholds: list[Threshold]
    coverages: list[Coverage]
    # These three come of `evaluate --min-probability`.
    min_probability: float | None
    coverage: float
    covered_accuracy: float | None
    label: str | None  # the name of the labels' column

    def __str__(self) -> str:
        scores = zip(self.classes, self.precision, self.recall, self.f1, self.support)
        table = [[x, f"{p:.3f}", f"{r:.3f}", f"{f:.3f}", amount(n)] for x, p, r, f, n in scores]
        parts = [
            _headline(self),
            aligned([["class", "precision", "recall", "F1", "rows"], *table]),
            _confusions(self),
        ]
        if self.thresholds:
            rows = [
                [f"{threshold:g}", f"{precision:.3f}", f"{recall:.3f}", f"{flagged:.1%}"]
                for threshold, precision, recall, flagged in self.thresholds
            ]
            titles = ["threshold", "precision", "recall", "flagged"]
            title = f"thresholds on the probability of {printable(self.positive)}"
            parts.append(f"{title}\n{aligned([titles, *rows])}")
        if self.coverages:
            rows = [[f"{x:g}", f"{part:.1%}", figure(right)] for x, part, right in self.coverages]
            titles = ["min probability", "coverage", "accuracy"]
            parts.append(
                f"coverage and accuracy at each minimum probability\n{aligned([titles, *rows])}"
            )
        return "\n\n".join(parts)


def _headline(x: Evaluation) -> str:
    lines = [f"accuracy {x.accuracy:.4f}, loss {x.loss:.4f}, on {amount(sum(x.support))} rows"]
    if x.label:
        lines[0] += f" labelled by {x.label}"
    if x.threshold is not None:
        lines[0] += f", answering {x.positive} from a probability of {x.threshold:g}"
    if x.min_probability is not None:
        lines.append(
            f"answering only from a probability of {x.min_probability:g}: coverage"
            f" {x.coverage:.1%}, with accuracy {figure(x.covered_accuracy)}"
        )
    if x.auc is not None:
        lines.append(f"AUC {x.auc:.4f}, average precision {figure(x.average_precision)}")
        if x.positive is not None:
            lines[-1] += f" for {x.positive}"
    base = x.baseline_accuracy, x.baseline_loss
    lines.append("the base rates alone: accuracy {:.4f}, loss {:.4f}".format(*base))
    lines.append(against_base_rates(x.accuracy, x.loss, x.auc, *base))
    return "\n".join(map(printable, filter(None, lines)))


def _confusions(x: Evaluation) -> str:
    counts = [[name, *map(amount, row)] for name, row in zip(x.classes, x.confusion)]
    matrix = aligned([["", *x.classes], *counts])
    if len(x.classes) <= 2 or (len(x.classes) <= MOST_CLASSES and matrix.index("\n") <= MOST_WIDTH):
        return f"confusion matrix: true classes down, answers across\n{matrix}"
    rows = [[true, answer, amount(n)] for true, answer, n in commonest_confusions(x)]
    if not rows:
        return "no confusions"
    return "the commonest confusions\n" + aligned([["class", "answered as", "rows"], *rows], 2)


def commonest_confusions(x: Evaluation) -> list[tuple[Label, Label, float]]:
    cells = ((i, j, n) for i, row in enumerate(x.confusion) for j, n in enumerate(row))
    counts = Counter({(i, j): n for i, j, n in cells if n and i != j})
    return [(x.classes[i], x.classes[j], n) for (i, j), n in counts.most_common(N_CONFUSIONS)]


def evaluate(
    model: Model,
    X: Any,
    y: Any,
    sample_weight: Any = None,
    *,
    threshold: float | None = None,
    positive: Label | None = None,
) -> Evaluation:
    """`threshold` and `positive` override the model's own."""
    rule = rule_of(model, threshold, positive)
    return judge(model, *with_labels(model, X, y), sample_weight).evaluation(rule)


def judge(model: Model, X: Any, y: Any, sample_weight: Any) -> Judged:
    classifier = classifier_of(model)
    layout = classifier.schema.layout
    label = label_name(y) or (layout.label if layout else None)
    return Judged(class_scores_of(model, X), y, sample_weight, classifier.classes, label)


class Judged:
    """Rows with a score for each of a model's classes. `classes` has any other labels last."""

    def __init__(
        self,
        scores: Sequence[Sequence[float]],
        y: object,
        weights: object,
        known: list[Label],
        label: str | None = None,
    ) -> None:
        self.label = label  # the name of the labels' column
        labels = read_labels(y, len(scores))
        if not labels:
            raise InputError("X has no rows: an evaluation needs at least one")
        self.scores = scores
        self.probabilities = list(map(softmax, scores))
        self.weights = read_weights(weights, len(labels))
        self.n_known = len(known)
        self.classes = [*known, *sorted_classes(set(labels).difference(known))]
        numbers = {label: k for k, label in enumerate(self.classes)}
        self.truth = [numbers[label] for label in labels]

    def roc_curve(self, k: int) -> RocCurve:
        """Two classes are ranked by log-odds, which do not tie where probabilities round to 1."""
        is_binary = self.n_known == 2
        ranks = (
            [z[k] - z[1 - k] for z in self.scores]
            if is_binary
            else [p[k] for p in self.probabilities]
        )
        return ranked(ranks, [label == k for label in self.truth], self.weights)

    def rankings(self, positive: int) -> list[RocCurve]:
        """For each class that has rows here, against the rest; or for the `positive` one of two."""
        wanted = [positive] if self.n_known == 2 else range(self.n_known)
        return list(filter(has_both, map(self.roc_curve, wanted)))

    def auc(self, positive: int) -> float | None:
        return mean([area_under_roc(curve) for curve in self.rankings(positive)])

    def accuracy(self, rule: Rule) -> float:
        rows = zip(self.scores, self.truth, self.weights)
        return sum(x for z, label, x in rows if rule.answer(z) == label) / sum(self.weights)

    def evaluation(self, rule: Rule, min_probability: float | None = None) -> Evaluation:
        n_classes, total = len(self.classes), sum(self.weights)
        confusion: list[Vector] = [[0] * n_classes for _ in self.classes]
        for scores, label, weight in zip(self.scores, self.truth, self.weights):
            confusion[label][rule.answer(scores)] += as_count(weight)
        precision, recall, f1, support = by_class(confusion)
        rankings, is_binary = self.rankings(rule.positive), self.n_known == 2
        totals = class_totals(self.truth, self.weights, n_classes)[: self.n_known]
        minima, coverage, covered_accuracy = set(MIN_PROBABILITIES), 1.0, None
        if min_probability is not None:
            minima.add(min_probability)
            [(_, coverage, covered_accuracy)] = self._coverages(rule, [min_probability])
        return Evaluation(
            accuracy=self.accuracy(rule),
            loss=self.loss(),
            classes=self.classes,
            precision=precision,
            recall=recall,
            f1=f1,
            support=support,
            confusion=confusion,
            auc=mean([area_under_roc(curve) for curve in rankings]),
            average_precision=mean([mean_precision(curve) for curve in rankings]),
            baseline_accuracy=max(totals) / total,
            baseline_loss=entropy(totals),
            positive=self.classes[rule.positive] if is_binary else None,
            threshold=rule.threshold,
            thresholds=self._thresholds(rule) if is_binary and rankings else [],
            coverages=self._coverages(rule, sorted(minima)) if self.n_known > 2 else [],
            min_probability=min_probability,
            coverage=coverage,
            covered_accuracy=covered_accuracy,
            label=self.label,
        )

    def loss(self) -> float:
        """A label that the model lacks has no probability at all, so its rows are left out."""
        rows = zip(self.scores, self.truth, self.weights)
        pairs = [
            (cross_entropy(z, k), weight) for z, k, weight in rows if k < self.n_known and weight
        ]
        unseen = listed(self.classes[self.n_known :])
        if not pairs:
            known = listed(self.classes[: self.n_known])
            raise InputError(f"the labels {unseen} are not among the model's classes, {known}")
        if unseen:
            count = sum(1 for k in self.truth if k >= self.n_known)
            rows_count = "1 row counts" if count == 1 else f"{count:,} rows count"
            message = f"training never saw {unseen}: {rows_count} as wrong, but not in the loss"
            warn_caller(message)
        losses, weights = zip(*pairs)
        return dot(losses, weights) / sum(weights)

    def _coverages(self, rule: Rule, min_probabilities: Vector) -> list[Coverage]:
        """What comes of answering only the rows whose answer has at least each probability."""
        answers = list(map(rule.answer, self.scores))
        probabilities = [p[k] for p, k in zip(self.probabilities, answers)]
        curve = ranked(probabilities, list(map(eq, answers, self.truth)), self.weights)
        table = []
        for least in min_probabilities:
            point = point_at(curve, least)
            accuracy = point.true_positives / point.flagged if point.flagged else None
            table.append(Coverage(least, point.flagged / curve[-1].flagged, accuracy))
        return table

    def _thresholds(self, rule: Rule) -> list[Threshold]:
        """Round ones, placed by the fraction that they flag, so that they suit a rare class too."""
        is_positive = [label == rule.positive for label in self.truth]
        curve = ranked([p[rule.positive] for p in self.probabilities], is_positive, self.weights)
        total = curve[-1].flagged
        tried = {0.5, 0.5 if rule.threshold is None else rule.threshold}
        fractions, rate = list(FLAGGED_FRACTIONS), curve[-1].true_positives / total
        if rate < fractions[0]:  # a rare class: go down to its base rate, in two even ratios
            tried.add(float(f"{rate:.2g}"))
            fractions += [rate, sqrt(rate * fractions[0])]
        for fraction in fractions:
            probability = next(x.score for x in curve if x.flagged >= fraction * total)
            tried.add(min(float(f"{probability:.2g}"), TOP_THRESHOLD))
        table = []
        for threshold in sorted(tried, reverse=True):
            _, true_positives, false_positives = point_at(curve, threshold)
            flagged = true_positives + false_positives
            table.append(
                Threshold(
                    threshold,
                    true_positives / (flagged or 1),
                    true_positives / curve[-1].true_positives,
                    flagged / total,
                )
            )
        return table


def mean(values: Vector) -> float | None:
    return sum(values) / len(values) if values else None

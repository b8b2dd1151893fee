"""Why a row got its answer. Scores are sums, so the log-odds split exactly among the columns."""

from __future__ import annotations

from typing import Hashable, NamedTuple, Sequence

from .data.labels import Label
from .errors import InputError
from .fitted import Classifier, Rule, likeliest, transform
from .linalg import SparseVector
from .softmax import class_scores


class Explanation(NamedTuple):
    """The log-odds of `label` over `against` are `base` plus all the contributions."""

    label: Label
    against: Label
    base: float
    reasons: list[tuple[Hashable, float]]  # a column or a word, and its contribution


class Explainer:
    def __init__(self, classifier: Classifier) -> None:
        if len(classifier.classes) < 2:
            raise InputError("this model has only one class, so there is nothing to explain")
        self.classifier = classifier
        self.encoder = encoder = classifier.schema.encoder
        self.columns = [x.name for x in encoder.columns if x.term_names()] if encoder else []

    def explain(self, centred: SparseVector, scores: Sequence[float], label: int) -> Explanation:
        """For one row's centred terms, its score for every class, and the number of its answer."""
        predictor, classes = self.classifier.predictor, self.classifier.classes
        others = [k for k in range(len(classes)) if k != label]
        against = others[likeliest([scores[k] for k in others])]

        def lead(values: Sequence[float]) -> float:
            by_class = class_scores(values)
            return by_class[label] - by_class[against]

        reasons = dict.fromkeys(self.columns, 0.0)
        for j, x in centred.items():
            name, _ = predictor.terms[j]
            # A word stands for itself, and an interaction is shared by its two columns.
            columns = (self.encoder and self.encoder.columns_of(name)) or [name]
            for column in columns:
                part = x * lead([weights[j] for weights in predictor.weights]) / len(columns)
                reasons[column] = reasons.get(column, 0.0) + part
        ordered = sorted(reasons.items(), key=lambda reason: -abs(reason[1]))
        return Explanation(classes[label], classes[against], lead(predictor.biases), ordered)


def explain(classifier: Classifier, rule: Rule, row: object) -> Explanation:
    explainer, rows = Explainer(classifier), transform(classifier, [row])
    [centred] = classifier.predictor.centred(rows)
    scores = class_scores(classifier.predictor.scores(rows)[0])
    return explainer.explain(centred, scores, rule.answer(scores))

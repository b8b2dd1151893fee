"""Why a row got its answer. Scores are sums, so the log-odds split exactly among the columns."""

from __future__ import annotations

from typing import Hashable, NamedTuple, Sequence

from .errors import InputError
from .features.encoder.fields import Date, Field
from .features.encoder.shapes import Curve
from .features.encoder.whole import Encoder
from .features.labels import Label
from .features.rows import Rows
from .fitted import Fitted, likeliest
from .softmax import class_scores


class Explanation(NamedTuple):
    """The log-odds of `label` over `against` are `base` plus all the contributions."""

    label: Label
    against: Label
    base: float
    reasons: list[tuple[Hashable, float]]  # a column or a word, and its contribution


class Explainer:
    def __init__(self, fitted: Fitted) -> None:
        if len(fitted.classes) < 2:
            raise InputError("this model has only one class, so there is nothing to explain")
        self.fitted = fitted
        fields = fitted.encoder.fields if fitted.encoder else ()
        self.column_of = {term: field.name for field in fields for term in _term_names(field)}

    def explain(self, rows: Rows, scores: Sequence[float], label: int) -> Explanation:
        """For one plain row, with a score for every class, and the number of its answer."""
        predictor, classes = self.fitted.predictor, self.fitted.classes
        others = [k for k in range(len(classes)) if k != label]
        against = others[likeliest([scores[k] for k in others])]

        def lead(values: Sequence[float]) -> float:
            by_class = class_scores(values)
            return by_class[label] - by_class[against]

        if rows.are_mappings:
            cells = predictor.mappings.centred(rows.items[0], 0)
        else:
            [centred] = predictor.centred_sequences(rows)
            cells = dict(enumerate(centred))
        reasons = dict.fromkeys(self.column_of.values(), 0.0)
        for j, x in cells.items():
            columns = self._columns(predictor.terms[j][0])
            for column in columns:
                part = x * lead([weights[j] for weights in predictor.weights]) / len(columns)
                reasons[column] = reasons.get(column, 0.0) + part
        ordered = sorted(reasons.items(), key=lambda reason: -abs(reason[1]))
        return Explanation(classes[label], classes[against], lead(predictor.biases), ordered)

    def _columns(self, name: Hashable) -> Sequence[Hashable]:
        """A word stands for itself, and an interaction is shared by its two columns."""
        if name in self.column_of:
            return [self.column_of[name]]
        encoder = self.fitted.encoder
        return (encoder and _pair_of(str(name), encoder)) or [name]


def explain(fitted: Fitted, row: object) -> Explanation:
    explainer, rows = Explainer(fitted), fitted.rows([row])
    scores = class_scores(fitted.predictor.scores(rows)[0])
    return explainer.explain(rows, scores, likeliest(scores))


def _term_names(field: Field) -> list[Hashable]:
    if isinstance(field, Curve):
        return [field.name, *(title for title, _, _ in field.ramps)]
    if isinstance(field, Date):
        return [field.name, *(f"{field.name}.{part}" for part in ("weekday", "month", "hour"))]
    return [] if field.kind == "text" else [field.name]


def _pair_of(name: str, encoder: Encoder) -> list[Hashable]:
    """A name or a level may have colons of its own, so each is tried as the joint."""
    for pair in encoder.pairs:
        for at in (i for i, character in enumerate(name) if character == ":"):
            if _is_factor(name[:at], pair.left) and _is_factor(name[at + 1 :], pair.right):
                return [pair.left.name, pair.right.name]
    return []


def _is_factor(title: str, field: Field) -> bool:
    return any(title == str(x) or title.startswith(f"{x}=") for x in _term_names(field))

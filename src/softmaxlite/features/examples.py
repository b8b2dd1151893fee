"""The arguments of `fit` and `from_weights`, checked."""

from __future__ import annotations

from itertools import compress
from typing import Any, Hashable, Iterator, Mapping, NamedTuple, Sequence
from warnings import warn

from ..errors import FitWarning, InputError
from ..linalg import Matrix, Vector
from .arrays import features_for, from_array
from .choices import Features
from .encoder.fields import WeightedText
from .encoder.numbers import number_readings
from .encoder.whole import Encoder, listed
from .kinds import recognise
from .labels import (
    ClassWeight,
    Label,
    class_factors,
    class_numbers,
    class_totals,
    read_labels,
    read_weights,
    training_classes,
)
from .learning import learn_encoder
from .lists import as_list
from .records import Records, encode_rows, read_records
from .rows import Rows, check_widths, checked_names, float_row, numbered_names, read_rows

TEXT_COLUMN = "text"  # the name of rows that are strings
GLANCE = 200  # rows of strings that are looked at, for numbers among them


class Examples(NamedTuple):
    """From `places` to `weights`, each has an item for each row that takes part."""

    rows: Rows
    names: list[Hashable] | None  # of the columns, if they have an order
    classes: list[Label]
    places: Sequence[int]  # where each is in `rows`
    labels: list[int]  # class numbers
    repeats: Vector  # sample weights
    weights: Vector  # sample weights times class weights
    encoder: Encoder | None = None  # if the rows are raw records

    @property
    def n(self) -> int:
        return len(self.places)

    @property
    def n_weight_rows(self) -> int:
        return count_weight_rows(len(self.classes))

    def take(self, kept: Sequence[int]) -> Examples:
        return self._replace(
            places=[self.places[i] for i in kept],
            labels=[self.labels[i] for i in kept],
            repeats=[self.repeats[i] for i in kept],
            weights=[self.weights[i] for i in kept],
        )

    def with_encoder(self, features: Features | None) -> Examples:
        """If the rows are raw records, learn an encoder from those that take part."""
        records = self.rows.items
        if not isinstance(records, Records):
            return self
        encoder = learn_encoder(records, features or Features(), self.places, self.repeats)
        return self._replace(encoder=encoder)

    def token_names(self, field: WeightedText, i: int) -> tuple[str, ...]:
        records: Any = self.rows.items
        return Records.token_names(records, field, self.places[i])

    def of_fields(self, *, texts: bool) -> Examples:
        """With only the weighted texts, or with only the rest."""
        if not self.encoder:
            return self
        fields = [x for x in self.encoder.fields if isinstance(x, WeightedText) == texts]
        return self._replace(encoder=Encoder(fields, [] if texts else self.encoder.pairs, None))

    def weighted(self, class_weight: ClassWeight) -> Examples:
        if class_weight is None:
            return self._replace(weights=self.repeats)
        totals = class_totals(self.labels, self.repeats, len(self.classes))
        factors = class_factors(class_weight, self.classes, totals)
        return self._replace(weights=[x * factors[k] for x, k in zip(self.repeats, self.labels)])


def count_weight_rows(n_classes: int) -> int:
    """Two classes share one row of weights."""
    return n_classes if n_classes > 2 else 1


def read_examples(
    X: object,
    y: object,
    sample_weight: object = None,
    feature_names: object = None,
    class_weight: ClassWeight = None,
    features: Features | None = None,
) -> Examples:
    names = None if feature_names is None else as_list(feature_names, "feature_names")
    X = list(X) if isinstance(X, Iterator) else X
    features = features_for(X, features)
    if _are_texts(X):
        chosen = features.text if features and features.text else names
        name = chosen[0] if chosen else TEXT_COLUMN
        texts = as_list(X, "X")
        X = recognise(Records({name: texts}, len(texts)), Features(text=[name]))
    if isinstance(X, Records) and X.fields:  # they are read already
        rows, names = Rows(X, are_mappings=True), None
    elif features is not None:
        records = recognise(read_records(X, names, features.drop), features)
        rows, names = Rows(records, are_mappings=True), None
    else:
        rows, names = _plain_rows(X, names)

    n = len(rows.items)
    labels = read_labels(y, n)
    repeats = read_weights(sample_weight, n)
    if isinstance(class_weight, Mapping):
        class_numbers(class_weight, training_classes(labels))  # refuses a label that y lacks

    # A row of weight 0 takes no part.
    places = range(n) if all(repeats) else list(compress(range(n), repeats))
    labels = list(compress(labels, repeats))
    repeats = list(compress(repeats, repeats))
    classes = training_classes(labels)
    numbers = class_numbers(labels, classes)
    return Examples(rows, names, classes, places, numbers, repeats, repeats).weighted(class_weight)


def _are_texts(X: Any) -> bool:
    """Are these rows strings? Among them, None and NaN are texts with no words."""
    if not isinstance(X, (list, tuple)) and getattr(X, "ndim", 0) != 1:
        return False
    return isinstance(next((row for row in X if hasattr(row, "__len__")), None), str)


def _plain_rows(X: object, names: list[Hashable] | None) -> tuple[Rows, list[Hashable] | None]:
    X, names = from_array(X, names, training=True)
    rows = read_rows(X)
    if not rows.items:
        raise InputError("X has no rows: fit needs at least one")
    if rows.are_mappings:
        _warn_of_unread_numbers(rows.items[:GLANCE])
        return rows, None if names is None else checked_names(names, len(names))
    width = len(rows.items[0])
    check_widths(rows.items, width)
    return rows, numbered_names(width) if names is None else checked_names(names, width)


def _warn_of_unread_numbers(rows: Sequence[Mapping[Hashable, object]]) -> None:
    """Rows of nothing but strings, many of them numbers, are straight from a file."""
    if not all(isinstance(x, str) or x is None for row in rows for x in row.values()):
        return
    numeric = []
    for name in rows[0]:
        texts = {str(row.get(name)).strip() for row in rows}
        numbers = [text for text in texts if number_readings(text) != (None, None)]
        if len(numbers) > 1 and 2 * len(numbers) >= len(texts):
            numeric.append(name)
    if numeric:
        message = f"the numbers in {listed(numeric)} are strings, so each is a category of its own"
        warn(f"{message}: to read them, use Model(features=Features())", FitWarning, stacklevel=5)


def read_validation(validation: object, examples: Examples) -> tuple[Rows, list[int]]:
    """The held-out rows, and their class numbers."""
    X, y = as_list(validation, "validation=(X, y)", 2)
    if examples.encoder:
        rows = encode_rows(X, examples.encoder)
    else:
        rows = read_rows(from_array(X, examples.names, training=False)[0])
    return rows, class_numbers(read_labels(y, len(rows.items)), examples.classes)


def read_given_model(
    coef: object, intercept: object, classes: object
) -> tuple[Matrix, Vector, list[Label]]:
    labels = read_labels(classes)
    if len(set(labels)) != len(labels) or len(labels) < 2:
        raise InputError(f"classes is {labels!r:.200}: it needs two or more different labels")
    n_rows = count_weight_rows(len(labels))
    rows = as_list(coef, "coef", n_rows)
    intercepts = as_list(intercept, "intercept", n_rows)
    width = len(as_list(rows[0], "coef[0]"))
    rows = [as_list(row, f"coef[{k}]", width) for k, row in enumerate(rows)]
    try:
        weights = [list(float_row(row, k, fill=False)) for k, row in enumerate(rows)]
        return weights, list(float_row(intercepts, 0, fill=False)), labels
    except InputError:
        raise InputError("coef and intercept must hold finite numbers only") from None

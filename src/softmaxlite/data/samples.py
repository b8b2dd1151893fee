"""Rows with their classes and their weights, which is all that a backend sees."""

from __future__ import annotations

from itertools import compress
from typing import Any, Mapping, NamedTuple, Sequence, Union

from ..errors import InputError
from ..linalg import Vector
from .arrays import as_list
from .labels import Label, class_numbers, read_labels, training_classes
from .rows import Rows

ClassWeight = Union[str, Mapping[Any, float], None]

MAX_WEIGHT = 1e300  # so that a sum of weights is finite
LEAST_CLASS_WEIGHT = 1e-12  # of the largest; at 0, a class's intercept would be minus infinity


class Samples(NamedTuple):
    """A row of weight 0 takes no part, and is not here."""

    X: Rows
    y: list[int]  # class numbers
    sample_weight: Vector
    weights: Vector  # the sample weights times the class weights
    classes: list[Label]  # those that have rows here
    all_classes: list[Label]  # with any whose rows all had a weight of 0
    positions: Sequence[int]  # of these rows, among the caller's labels

    @property
    def n(self) -> int:
        return len(self.y)

    @property
    def n_weight_rows(self) -> int:
        return count_weight_rows(len(self.classes))

    def labels(self) -> list[Label]:
        return [self.classes[k] for k in self.y]

    def class_totals(self) -> Vector:
        """The sample weight of each class."""
        return class_totals(self.y, self.sample_weight, len(self.classes))

    def take(self, kept: Sequence[int]) -> Samples:
        return self._replace(
            X=self.X.take(kept),
            y=[self.y[i] for i in kept],
            sample_weight=[self.sample_weight[i] for i in kept],
            weights=[self.weights[i] for i in kept],
            positions=[self.positions[i] for i in kept],
        )

    def reweighted(self, sample_weight: Vector) -> Samples:
        """With these weights and no class weights. A row or a class with no weight is left out."""
        samples = self._replace(sample_weight=sample_weight, weights=sample_weight)
        if all(sample_weight):
            return samples
        samples = samples.take(list(compress(range(self.n), sample_weight)))
        classes = [self.classes[k] for k in sorted(set(samples.y))]
        return samples._replace(y=class_numbers(samples.labels(), classes), classes=classes)

    def fit_encoder(self) -> Samples:
        """If the rows are raw records, give them an encoder that has learnt from them alone."""
        return self._replace(X=self.X.fit_encoder(self.sample_weight))

    def weighted(self, class_weight: ClassWeight) -> Samples:
        if class_weight is None:
            return self._replace(weights=self.sample_weight)
        factors = class_factors(class_weight, self.classes, self.class_totals())
        return self._replace(weights=[x * factors[k] for x, k in zip(self.sample_weight, self.y)])


def make_samples(X: Rows, y: object, sample_weight: object, class_weight: ClassWeight) -> Samples:
    """Number the classes, and give each row its weight."""
    labels = read_labels(y, len(X))
    weights = read_weights(sample_weight, len(X))
    classes = training_classes(labels)
    if isinstance(class_weight, Mapping):
        class_numbers(class_weight, classes)  # refuses a label that y lacks
    numbers = class_numbers(labels, classes)
    samples = Samples(X, numbers, weights, weights, classes, classes, range(len(X)))
    return samples.reweighted(weights).weighted(class_weight)


def read_weights(given: object, n: int, name: str = "sample_weight") -> Vector:
    if given is None:
        return [1.0] * n
    weights = as_list(given, name, n)
    for weight in weights:
        is_real = hasattr(weight, "__round__")
        if not (is_real and 0 <= weight < MAX_WEIGHT):
            raise InputError(f"{name} holds {weight!r}: weights must be finite numbers, 0 or more")
    if not any(weights):
        raise InputError(f"{name} is all zeros: give some weight above zero")
    return list(map(float, weights))


def count_weight_rows(n_classes: int) -> int:
    """Two classes share one row of weights."""
    return n_classes if n_classes > 2 else 1


def class_totals(numbers: list[int], weights: Vector, n_classes: int) -> Vector:
    """The weight of each class's rows."""
    totals = [0.0] * n_classes
    for k, weight in zip(numbers, weights):
        totals[k] += weight
    return totals


def class_factors(
    class_weight: str | Mapping[Label, float], classes: list[Label], totals: Vector
) -> Vector:
    """What each class multiplies its rows' weights by."""
    if isinstance(class_weight, str):  # "balanced"
        return [sum(totals) / len(classes) / total for total in totals]
    given = [class_weight.get(label, 1) for label in classes]
    factors = read_weights(given, len(classes), "class_weight")
    return [factor or LEAST_CLASS_WEIGHT * max(factors) for factor in factors]

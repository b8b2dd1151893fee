"""The training rows with their labels and weights: all that either backend sees."""

from __future__ import annotations

from itertools import compress
from typing import Mapping, NamedTuple, Sequence

from ..features.options import Features
from ..linalg import Vector
from .arrays import as_list
from .inputs import as_input
from .labels import (
    ClassWeight,
    Label,
    class_factors,
    class_numbers,
    class_totals,
    count_weight_rows,
    read_labels,
    read_weights,
    sorted_classes,
    training_classes,
)
from .rows import Rows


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
        labels = samples.labels()
        classes = sorted_classes(labels)
        return samples._replace(y=class_numbers(labels, classes), classes=classes)

    def fit_encoder(self, features: Features | None) -> Samples:
        """If the rows are raw records, give them an encoder that has learnt from them alone."""
        return self._replace(X=self.X.fit_encoder(features, self.sample_weight))

    def weighted(self, class_weight: ClassWeight) -> Samples:
        if class_weight is None:
            return self._replace(weights=self.sample_weight)
        factors = class_factors(class_weight, self.classes, self.class_totals())
        return self._replace(weights=[x * factors[k] for x, k in zip(self.sample_weight, self.y)])


def read_samples(
    X: object,
    y: object,
    sample_weight: object = None,
    feature_names: object = None,
    class_weight: ClassWeight = None,
    features: Features | None = None,
) -> Samples:
    """The arguments of `fit`, checked."""
    names = None if feature_names is None else as_list(feature_names, "feature_names")
    rows = as_input(X, names=names, features=features)
    labels = read_labels(y, len(rows))
    weights = read_weights(sample_weight, len(rows))
    classes = training_classes(labels)
    if isinstance(class_weight, Mapping):
        class_numbers(class_weight, classes)  # refuses a label that y lacks
    numbers = class_numbers(labels, classes)
    samples = Samples(rows, numbers, weights, weights, classes, classes, range(len(rows)))
    return samples.reweighted(weights).weighted(class_weight)

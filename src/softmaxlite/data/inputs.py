"""The one way in: the caller's X, y and weights, checked.

Fitting, predicting, validation and online learning all take X through `as_input`. A fit calls it
from `read_samples`, which adds the labels and the weights.
"""

from __future__ import annotations

from array import array
from collections.abc import Mapping
from itertools import chain, compress
from math import inf
from typing import Any, Collection, Hashable, Iterable, NamedTuple, Sequence

from ..errors import InputError
from ..features.encoder import Encoder
from ..features.options import Features, changed
from ..linalg import Vector
from .arrays import as_list, is_frame, is_sparse_matrix, plain_scalar
from .labels import ClassWeight, Label
from .records import EncodedRows, diagnose_mappings, parsed_records, training_table
from .rows import (
    Rows,
    Schema,
    are_texts,
    check_widths,
    checked_names,
    column_names_of,
    plain_rows,
    require_rows,
)
from .table import Table, as_record
from .terms import Term

MAX_CLASSES = 1000
# Past these numbers of classes, too few rows for each suggests ids or measurements, not labels.
PLAUSIBLE_CLASSES = 100
PLAUSIBLE_NUMERIC_CLASSES = 30
MAX_WEIGHT = 1e300  # so that a sum of weights is finite
LEAST_CLASS_WEIGHT = 1e-12  # of the largest; at 0, a class's intercept would be minus infinity
ONE_LABEL = "give each row one plain label. For multi-label data, fit one model for each label"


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


def as_input(
    X: Any,
    schema: Schema | None = None,
    terms: Sequence[Term] = (),
    *,
    names: list[Hashable] | None = None,
    features: Features | None = None,
) -> Rows:
    """Whatever a caller or a reader has, as rows for a model with this `schema` and these `terms`.

    With no schema the rows are to train a new model, with the caller's `names` and `features`.
    """
    if schema is None:
        return _for_training(X, names, features)
    if type(X) is not list:
        if isinstance(X, Table):  # a file's, whose columns have been matched to the model's
            encoder = schema.encoder or Encoder(X.schema)
            table = X.parsed(encoder.columns)
            return EncodedRows(table, table.rows, schema._replace(encoder=encoder))
        X = _unwrapped(X)
    if schema.encoder and not (schema.names and _are_plain_numbers(X, schema.encoder)):
        table = parsed_records(X, schema.encoder)
        if schema.names:  # a record may lack a column, so its terms are a mapping
            schema = schema._replace(names=None)
        return EncodedRows(table, table.rows, schema)
    if type(X) is not list:
        X = _rows_of_frame(X, schema, terms)
    return _prediction_rows(X, schema)


def _unwrapped(X: Any) -> Any:
    """A list, unless it is something whose columns can be taken whole."""
    return X if isinstance(X, Table) or is_frame(X) or is_sparse_matrix(X) else as_list(X, "X")


def features_for(X: object, features: Features | None) -> Features | None:
    """The features, with a frame's own categories added. Levels of strings need no encoder."""
    if not is_frame(X):
        return features
    from .frames import declared_levels

    levels = declared_levels(X)
    if features is None and all(isinstance(x, str) for found in levels.values() for x in found):
        return None
    return changed(features, categorical=[*(features.categorical if features else ()), *levels])


def _frame_columns(X: object) -> list[Hashable]:
    if not is_frame(X):
        return []
    from .frames import column_names

    return column_names(X)


# Rows to train on.


def _for_training(X: Any, names: list[Hashable] | None, features: Features | None) -> Rows:
    layout = X.schema.layout if isinstance(X, Rows) else None  # a reader gives Rows or a Table
    X = _unwrapped(X)
    features = features_for(X, features)
    schema = Schema(names, None, layout, _frame_columns(X))
    if features or isinstance(X, Table) or are_texts(X):
        return training_table(X, schema, features)
    return _training_rows(X, schema)


def _training_rows(X: Any, schema: Schema) -> Rows:
    names = schema.names
    if is_sparse_matrix(X):
        from .frames import sparse_rows

        X, names = sparse_rows(X, names)
    elif is_frame(X):
        from .frames import training_rows

        X, names = training_rows(X, names)
    require_rows(X)
    rows = plain_rows(X, schema)
    if rows.is_sparse:
        diagnose_mappings(X)
        names = None if names is None else checked_names(names, len(names))
    else:
        names = column_names_of(rows, names)
    return type(rows)(X, rows.numbers, schema._replace(names=names))


# Rows to predict, or to go on learning from.


def _are_plain_numbers(X: Any, encoder: Encoder) -> bool:
    """Are these sequences of numbers, which an encoder that keeps numbers need not see?

    A frame or a named tuple that lacks the encoder's names is taken by position, if at all.
    """
    if encoder.has_numeric_na:
        return False
    if not isinstance(X, list):
        return not encoder.name_set.issubset(_frame_columns(X))
    kinds = set(map(type, X))
    if kinds <= {bytes, array}:
        return True
    if isinstance(X[0], Mapping) or encoder.name_set.issubset(as_record(X[0]) or ()):
        return False
    if not all(hasattr(kind, "__iter__") for kind in kinds):
        return False
    return set(map(type, chain.from_iterable(X))) <= {int, float, type(None)}


def _rows_of_frame(X: Any, schema: Schema, terms: Sequence[Term]) -> list[Any]:
    """The plain rows of a frame, or of a sparse matrix."""
    from .frames import prediction_rows, require_columns, sparse_rows

    if is_sparse_matrix(X):
        return sparse_rows(X, schema.names)[0]
    if not schema.names:
        used = list(dict.fromkeys(name for name, _ in terms))
        require_columns(used or schema.frame_columns, X)
    return prediction_rows(X, schema.names, schema.frame_columns)


def _prediction_rows(X: list[Any], schema: Schema) -> Rows:
    """Cells that come with names are matched to the model's terms by name."""
    names = schema.names
    rows = plain_rows(X, schema)
    if rows.is_sparse or not X:
        return rows
    if names is None:
        raise InputError("this model was fitted on mappings: pass rows like {name: value}")
    if type(X[0]) not in (list, tuple, bytes, array):
        rows = plain_rows([_by_name(row, names) for row in X], schema)
    check_widths(rows.items, len(names))
    return rows


def _by_name(row: Any, names: list[Hashable]) -> Any:
    """A named tuple or a frame's row, if it has the model's names."""
    record = as_record(row)
    if record and all(name in record for name in names):
        return [record[name] for name in names]
    return row


# Labels and weights.


def read_labels(y: object, n: int | None = None) -> list[Label]:
    if is_sparse_matrix(y):
        raise InputError(f"y is a sparse matrix: {ONE_LABEL}")
    labels = as_list(y, "y", n)
    if all(issubclass(kind, (str, int)) for kind in set(map(type, labels))):
        return labels
    labels = list(map(plain_scalar, labels))
    for i, x in enumerate(labels):
        if not (isinstance(x, (str, int)) or (isinstance(x, float) and abs(x) < inf)):
            remedy = "use strings, finite numbers or booleans"
            if isinstance(x, Collection) and not isinstance(x, bytes):
                remedy = ONE_LABEL
            raise InputError(f"y[{i}] is {x!r:.60}: {remedy}")
    return labels


def sorted_classes(labels: Iterable[Label]) -> list[Label]:
    """The distinct labels in order, numbers before strings."""
    return sorted(set(labels), key=lambda label: (isinstance(label, str), label))


def training_classes(labels: list[Label]) -> list[Label]:
    classes = sorted_classes(labels)
    look_numeric = all(str(label)[-1:].isdigit() for label in classes)
    plausible = PLAUSIBLE_NUMERIC_CLASSES if look_numeric else PLAUSIBLE_CLASSES
    if len(classes) > min(MAX_CLASSES, max(plausible, len(labels) / 2)):
        raise InputError(
            f"{len(labels)} rows have {len(classes)} different labels (the limit is {MAX_CLASSES},"
            " with two rows each). Ids and continuous values are not classes: check the labels,"
            " which in a file are the last column unless --label names another"
        )
    return classes


def class_numbers(labels: Iterable[Label], classes: list[Label]) -> list[int]:
    numbers = {label: k for k, label in enumerate(classes)}
    try:
        return [numbers[label] for label in labels]
    except KeyError as error:
        raise InputError(f"the label {error} is not one of the classes {classes!r:.200}") from None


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


def read_groups(given: object, n: int, name: str) -> list[Any]:
    """An id for each row. A missing one is an error, as nothing says which rows it belongs with."""
    ids = as_list(given, name, n)
    for i, x in enumerate(ids):
        try:
            if x not in {None, ""} and x == x:  # NaN differs from itself
                continue
        except TypeError:  # it cannot be hashed, or is pandas' NA
            pass
        raise InputError(f"{name}[{i}] is {x!r:.40}: every row needs one, such as a number")
    return ids

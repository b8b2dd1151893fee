"""Labels and row weights in; classes, class numbers and weights out."""

from __future__ import annotations

from collections import Counter
from math import inf
from typing import Any, Collection, Iterable, Mapping, Sequence, Union

from ..errors import InputError
from ..features.cells import meaning
from ..linalg import Vector
from .arrays import as_list, is_sparse_matrix, plain_scalar

Label = Union[str, int, float]  # a bool is an int
ClassWeight = Union[str, Mapping[Any, float], None]

MAX_CLASSES = 1000
# Past these numbers of classes, too few rows for each suggests ids or measurements, not labels.
PLAUSIBLE_CLASSES = 100
PLAUSIBLE_NUMERIC_CLASSES = 30
MAX_WEIGHT = 1e300  # so that a sum of weights is finite
LEAST_CLASS_WEIGHT = 1e-12  # of the largest; at 0, a class's intercept would be minus infinity
ONE_LABEL = "give each row one plain label. For multi-label data, fit one model for each label"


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


def as_classes(labels: Sequence[Label], classes: Iterable[Label]) -> list[Label]:
    """A file has only text: match it to the classes by spelling, or else by meaning.

    >>> as_classes(["1.0", "yes.", "maybe"], [1, "yes"])
    [1, 'yes', 'maybe']
    """

    def sense(text: str) -> object:
        return meaning(text.rstrip("."))

    spelled = {str(label): label for label in classes}
    counts = Counter(map(sense, spelled))
    meant = {sense(text): x for text, x in spelled.items() if counts[sense(text)] == 1}
    found = {x: spelled.get(str(x), meant.get(sense(str(x)), x)) for x in set(labels)}
    return [found[label] for label in labels]


def in_type_of(classes: list[Label], labels: list[Label]) -> list[Label]:
    """Numbers as the classes of the same meaning, if those are text; and the other way round.

    A model from a file has text for its classes, and a new number joins them as text.

    >>> in_type_of(["0", "1"], [1.0, 2, "01"]), in_type_of([0, 1], ["1", "2"])
    (['1', '2', '01'], [1, '2'])
    """
    kinds = {isinstance(label, str) for label in classes}
    foreign = [label for label in set(labels) if isinstance(label, str) not in kinds]
    if not (classes and foreign):
        return labels
    found = as_classes(foreign, classes)
    if all(isinstance(x, str) and meaning(x) != x for x in classes):
        found = list(map(str, found))
    class_of = dict(zip(foreign, found))
    return [class_of.get(label, label) for label in labels]


def check_comparable(labels: Iterable[Label], classes: list[Label]) -> None:
    """No string equals a number, so every answer would just count as wrong."""
    kinds = {isinstance(label, str) for label in classes}
    for label in set(labels):
        if isinstance(label, str) not in kinds:
            raise InputError(f"the label {label!r} is not of the classes' type: {classes!r:.200}")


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

"""Labels and row weights in; classes, class numbers and weights out."""

from __future__ import annotations

from math import inf
from typing import Any, Iterable, Mapping

from .errors import InputError
from .linalg import Vector

MAX_CLASSES = 1000


def as_list(values: Any, name: str, length: int | None = None) -> list[Any]:
    """Any iterable as a list, of the right length if one is given."""
    if hasattr(values, "__array__"):  # not bundled
        values = values.__array__()
    if hasattr(values, "tolist"):
        values = values.tolist()
    if isinstance(values, (str, dict, set)) or not hasattr(values, "__iter__"):
        raise InputError(f"{name} must be a list, not {type(values).__name__}")
    values = list(values)
    if length not in (None, len(values)):
        raise InputError(f"{name} has {len(values)} items: it needs {length}")
    return values  # type: ignore[no-any-return]


def read_labels(y: Any, n: int | None) -> list[Any]:
    labels = as_list(y, "y", n)
    if not all(issubclass(kind, (str, int)) for kind in set(map(type, labels))):
        labels = [x.item() if hasattr(x, "item") else x for x in labels]
        for i, x in enumerate(labels):
            if not (isinstance(x, (str, int)) or (isinstance(x, float) and abs(x) < inf)):
                raise InputError(f"y[{i}] is {x!r}: use strings, finite numbers or booleans")
    return labels


def sorted_classes(labels: Iterable[Any]) -> list[Any]:
    """The distinct labels in order, numbers before strings."""
    return sorted(set(labels), key=lambda label: (isinstance(label, str), label))


def training_classes(labels: list[Any]) -> list[Any]:
    classes = sorted_classes(labels)
    digits = all(str(label)[-1:].isdigit() for label in classes)
    if len(classes) > min(MAX_CLASSES, max(len(labels) / 2, 30 if digits else 100)):
        raise InputError(
            f"{len(labels)} rows have {len(classes)} different labels (the limit is {MAX_CLASSES},"
            " with two rows each). Ids and continuous values are not classes: check the labels"
        )
    return classes


def class_numbers(labels: list[Any], classes: list[Any]) -> list[int]:
    numbers = {label: k for k, label in enumerate(classes)}
    try:
        return [numbers[label] for label in labels]
    except KeyError as error:
        raise InputError(f"the label {error} is not one of the classes {classes!r:.200}") from None


def read_weights(sample_weight: Any, n: int, name: str = "sample_weight") -> Vector:
    if sample_weight is None:
        return [1.0] * n
    weights = as_list(sample_weight, name, n)
    for weight in weights:
        if not (hasattr(weight, "__round__") and 0 <= weight < 1e300):
            raise InputError(f"{name} holds {weight!r}: weights must be finite numbers, 0 or more")
    if not any(weights):
        raise InputError(f"{name} is all zeros: give some weight above zero")
    return list(map(float, weights))


def class_factors(
    class_weight: str | Mapping[Any, float] | None,
    classes: list[Any],
    numbers: list[int],
    weights: Vector,
) -> Vector:
    """What each class multiplies its rows' weights by."""
    if isinstance(class_weight, str):  # "balanced"
        totals = [0.0] * len(classes)
        for k, weight in zip(numbers, weights):
            totals[k] += weight
        return [sum(totals) / len(classes) / total for total in totals]
    given = class_weight or {}
    factors = read_weights([given.get(label, 1) for label in classes], len(classes), "class_weight")
    # A class of no weight at all would send its intercept to minus infinity.
    return [factor or 1e-12 * max(factors) for factor in factors]

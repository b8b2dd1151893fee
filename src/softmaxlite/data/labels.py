"""The labels of rows, and the order of their classes."""

from __future__ import annotations

from math import inf, isfinite, nan
from typing import Collection, Iterable, TypeVar, Union

from ..errors import InputError
from .arrays import as_list, is_sparse_matrix, plain_scalar

Label = Union[str, int, float]  # a bool is an int
SomeLabel = TypeVar("SomeLabel", bound=Label)

MAX_CLASSES = 1000
# Past these numbers of classes, too few rows for each suggests ids or measurements, not labels.
PLAUSIBLE_CLASSES = 100
PLAUSIBLE_NUMERIC_CLASSES = 30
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


def sorted_classes(labels: Iterable[SomeLabel]) -> list[SomeLabel]:
    """The different labels in order, numbers before strings. This is the only rule for that.

    Labels that are all strings of numbers, as a file's often are, sort as those numbers.

    >>> sorted_classes(["b", 3, "a"]), sorted_classes(["10", "+1", "2", "-1"])
    ([3, 'a', 'b'], ['-1', '+1', '2', '10'])
    """
    classes = sorted(set(labels), key=lambda label: (isinstance(label, str), label))
    if all(isinstance(label, str) and isfinite(to_float(label)) for label in classes):
        classes.sort(key=lambda label: to_float(str(label)))
    return classes


def to_float(text: str) -> float:
    """The number, or NaN if the text is none."""
    try:
        return nan if "_" in text else float(text.replace("\u2212", "-"))
    except ValueError:
        return nan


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


def check_comparable(labels: Iterable[Label], classes: list[Label]) -> None:
    """No string equals a number, so every answer would just count as wrong."""
    kinds = {isinstance(label, str) for label in classes}
    for label in set(labels):
        if isinstance(label, str) not in kinds:
            raise InputError(
                f"the label {label!r} differs in type from the classes {classes!r:.200}"
            )

"""A file's labels are only text. These functions order them, and match them to classes."""

from __future__ import annotations

from collections import Counter
from math import isfinite, nan
from typing import Iterable, Sequence, TypeVar, cast

from ..data.labels import Label
from ..features.cells import meaning

SomeLabel = TypeVar("SomeLabel", bound=Label)


class Numeral(str):
    """A label that keeps its spelling, but sorts as a number."""

    def __lt__(self, other: str) -> bool:
        return (to_float(self), str(self)) < (to_float(other), str(other))


def to_float(text: str) -> float:
    """The number, or NaN if the text is none."""
    try:
        return nan if "_" in text else float(text.replace("\u2212", "-"))
    except ValueError:
        return nan


def sortable(labels: list[SomeLabel]) -> list[SomeLabel]:
    """The same labels; but if all are numbers in text, they sort as numbers."""
    distinct = set(labels)
    if all(isinstance(label, str) and isfinite(to_float(label)) for label in distinct):
        numerals = {label: cast(SomeLabel, Numeral(label)) for label in distinct}
        return [numerals[label] for label in labels]
    return labels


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

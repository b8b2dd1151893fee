"""A file's labels are only text. These functions put them in order."""

from __future__ import annotations

from math import isfinite, nan
from typing import TypeVar, cast

from ..data.labels import Label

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

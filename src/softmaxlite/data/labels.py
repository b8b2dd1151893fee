"""Matches labels to a model's classes, when one side is text and the other may be numbers."""

from __future__ import annotations

from collections import Counter
from typing import Any, Iterable, Mapping, Sequence, Union

from ..errors import InputError
from ..features.cells import meaning

Label = Union[str, int, float]  # a bool is an int
ClassWeight = Union[str, Mapping[Any, float], None]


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
            raise InputError(
                f"the label {label!r} differs in type from the classes {classes!r:.200}"
            )

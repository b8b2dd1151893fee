"""Labels that were cells, and so may be spelt in another way than a model's classes are."""

from __future__ import annotations

from collections import Counter
from typing import Iterable, Sequence

from ..data.labels import Label
from .cells import meaning

UNLABELLED = {"", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan"}  # the cells that are no label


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


def spell_the_labels(cells: Iterable[object], labels: Iterable[Label]) -> bool:
    """Does each cell mean its row's label?

    >>> spell_the_labels([" 1", 0.0], [True, False]), spell_the_labels(["red", "blue"], [1, 0])
    (True, False)
    """
    pairs = zip(cells, labels)
    return all(meaning(str(cell).strip()) == meaning(str(label).strip()) for cell, label in pairs)

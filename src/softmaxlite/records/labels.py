"""Labels that were cells, and so may be spelt in several ways."""

from __future__ import annotations

from collections import Counter
from typing import Any, Collection, Iterable, List, Sequence

from ..data.labels import Label
from ..errors import InputError, listed
from .cells import EXACT_DIGITS, meaning, plain_number
from .text import level_key, simplified

UNLABELLED = {"", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan"}  # the cells that are no label
NO_AND_YES = (0, 1), (-1, 1), ("no", "yes"), ("n", "y")  # false and true mean 0 and 1


class LabelColumn(List[Any]):
    """The labels that were taken out of the records, and the `name` of their column."""

    def __init__(self, labels: Iterable[Any] = (), name: str | None = None) -> None:
        super().__init__(labels)
        self.name = name


def label_name(y: object) -> str | None:
    """That of a `LabelColumn`, or of a frame's column."""
    name = getattr(y, "name", None)
    return name if name and isinstance(name, str) else None


def are_two_capitals(cells: Collection[object]) -> bool:
    """Codes such as DE and FR, among which NA is one more."""
    are_codes = (isinstance(x, str) and len(x) == 2 and x.isalpha() and x.isupper() for x in cells)
    return len(cells) > 1 and all(are_codes)


def merged_labels(labels: list[Any], classes: Collection[Label], remedy: str | None) -> list[Any]:
    """Spellings of one level, or of one number, become a known class or else the commonest.

    Those that may be different classes are refused if there is a `remedy`, and else left apart.

    >>> merged_labels(["Yes", "yes", "yes", "1.0"], ["1"], remedy=None)
    ['yes', 'yes', 'yes', '1']
    """
    counts = Counter(label for label in labels if isinstance(label, str))
    known = [label for label in classes if isinstance(label, str)]
    new = sorted(counts.keys() - known, key=lambda label: (-counts[label], label))
    spellings: dict[object, list[str]] = {}
    for label in known + new:
        number = plain_number(label)
        is_word = number is None or abs(number) >= EXACT_DIGITS
        spellings.setdefault(simplified(label).rstrip(".") if is_word else number, []).append(label)
    merged = {}
    for key, (first, *others) in spellings.items():
        for label in set(others).difference(known):
            if isinstance(key, str):  # as for levels: a and A, or nothing but AA and Aa
                may_differ = len(spellings) == 1 or level_key(label) != level_key(first)
            else:  # 007 and 7
                may_differ = (label + first).isdecimal()
            if not may_differ:
                merged[label] = first
            elif remedy:
                raise InputError(
                    f"the labels {listed([first, *others])} could be one class or several. Spell"
                    f" them alike, or to keep them apart {remedy}"
                )
    return [merged.get(x, x) if isinstance(x, str) else x for x in labels] if merged else labels


def affirmative(classes: list[Label]) -> int | None:
    """Which of two classes is the positive one, if their spelling says so.

    >>> affirmative(["-1", "+1"]), affirmative(["Yes", "no"]), affirmative(["bad", "good"])
    (1, 0, None)
    """
    senses = [meaning(str(label).lower().rstrip(".")) for label in classes]
    return next((senses.index(yes) for no, yes in NO_AND_YES if {*senses} == {no, yes}), None)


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

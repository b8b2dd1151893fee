"""From scores to answers: the likeliest class, or one of two by a threshold."""

from __future__ import annotations

from typing import NamedTuple, Sequence

from ..data.labels import Label, class_numbers
from ..errors import InputError
from ..fitted import likeliest
from ..softmax import softmax


class Rule(NamedTuple):
    """With a `threshold`, a row whose probability of the `positive` class reaches it is flagged."""

    positive: int = 1
    threshold: float | None = None

    def answer(self, scores: Sequence[float]) -> int:
        if self.threshold is None:
            return likeliest(scores)
        is_flagged = softmax(scores)[self.positive] >= self.threshold
        return self.positive if is_flagged else 1 - self.positive


def make_rule(classes: list[Label], threshold: float | None, positive: Label | None) -> Rule:
    if len(classes) != 2 and (threshold is not None or positive is not None):
        raise InputError(f"a threshold or a positive class is for two classes, not {len(classes)}")
    if threshold is not None and not (hasattr(threshold, "__round__") and 0 <= threshold <= 1):
        raise InputError(f"the threshold is {threshold!r}: it must be a probability, from 0 to 1")
    return Rule(1 if positive is None else class_numbers([positive], classes)[0], threshold)

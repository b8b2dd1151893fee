"""What a user should be told about a stream: that its order is uneven."""

from __future__ import annotations

from collections import Counter
from math import log

from ..data.labels import Label
from ..errors import warn_caller
from ..fitted import Classifier
from ..linalg import SparseVector, Vector

RECENT_ROWS = 50  # at least, whose classes are compared with all the rows'
DRIFT, NOISE = 0.1, 12  # nats by which they may differ: for each row, and in all
SPARSE = 0.05  # of the terms; rows with fewer, as texts are, can teach a new class on their own
NEW_CLASS_ROWS, NEW_CLASS_FRACTION = 25, 0.1  # up to so many of them, and so much of all the rows

UNEVEN_ORDER = (
    "the latest rows differ in class from the rest, so the model will favour their classes: mix old"
    " rows in with those of a new class, or if the rows are sorted by class, shuffle them"
)


class Checks:
    """They keep their messages until the batch is learnt, as a warning may be made an error."""

    def __init__(self) -> None:
        self.recent: list[Label] = []
        self.has_drifted = False
        self.messages: list[str] = []

    def check_order(
        self,
        model: Classifier,
        totals: Vector,
        labels: list[Label],
        sample_weight: Vector,
        rows: list[SparseVector],
    ) -> None:
        """Learning leans towards the latest rows, so their classes must be like the rest's."""
        if min(sample_weight) < max(sample_weight):  # uneven weights would look like drift
            return
        total_of, total = dict(zip(model.classes, totals)), sum(totals)
        if sum(map(len, rows)) < SPARSE * len(rows) * len(model.predictor.terms):
            few = min(NEW_CLASS_ROWS * sample_weight[0], NEW_CLASS_FRACTION * total)
            labels = [label for label in labels if total_of[label] > few]
        n_recent = max(len(labels), RECENT_ROWS, 2 * len(totals))
        self.recent = (self.recent + labels)[-n_recent:]
        n, counts = len(self.recent), Counter(self.recent).items()
        surprise = sum(count * log(count / n * total / total_of[x]) for x, count in counts)
        has_drifted = surprise > DRIFT * n + len(totals) + NOISE
        if has_drifted and not self.has_drifted:
            self.messages.append(UNEVEN_ORDER)
        self.has_drifted = has_drifted

    def warn(self) -> None:
        while self.messages:
            warn_caller(self.messages.pop(0))

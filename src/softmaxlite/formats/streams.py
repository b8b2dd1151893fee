"""A file a batch at a time, to predict or to learn online: memory does not grow with its rows."""

from __future__ import annotations

from collections import Counter
from heapq import nsmallest
from itertools import groupby
from operator import attrgetter
from random import Random
from typing import Any, Callable, Hashable, Iterator, NamedTuple, Sequence

from ..data.labels import Label
from ..errors import InputError
from ..model import Model, classifier_of
from ..records.labels import as_classes
from ..records.table import Table
from ..softmax import entropy
from . import notices
from .batches import Batch, open_data
from .dataset import Dataset
from .options import Hints, ReadOptions, Row, Source

SAMPLE_ROWS = 200
STRAY_RUNS = 2  # one row out of place splits a run in two, and is a run itself


def stream(source: Source, *, like: Model, **options: Any) -> Iterator[list[Row]]:
    """All the file's rows, in batches that are ready for `like.predict`, in constant memory."""
    flags = ReadOptions.from_keywords(options)
    return (batch.rows.plain() for batch in prediction_batches(source, like, flags))


def prediction_batches(
    source: Source,
    model: Model,
    flags: ReadOptions,
    keep: Sequence[str] = (),
    on_notice: Callable[[str], object] | None = None,
) -> Iterator[Batch]:
    """Every row asks for an answer. After the last, `on_notice` hears what a user should know."""
    unseen: Counter[Hashable] = Counter()
    with open_data(source, flags, model, Hints(answers_all=True, keep=keep)) as file:
        for batch in file.batches:
            if isinstance(table := batch.rows.source, Table):
                if not classifier_of(model).predictor.fill:
                    table.refuse_missing()  # the model would too, but could not name the line
                unseen += notices.count_unseen(table)
            yield batch
    if on_notice:
        for notice in notices.unseen_notices(unseen) + file.notices:
            on_notice(notice)


def learn_file(
    source: Source, flags: ReadOptions, start: Model | Callable[[Dataset], Model]
) -> tuple[Model, int, list[str]]:
    """A file through `partial_fit`.

    It goes on from a fitted model, or from the one that a function makes for the first batch.
    Returns the model, the number of labelled rows, and any notices.
    """
    model = start if isinstance(start, Model) else None
    order = OrderCheck()
    with open_data(source, flags, model, Hints()) as file:
        for batch in file.batches:
            if not batch.labels or (batch.weights and not any(batch.weights)):
                continue
            if model:
                labels = as_classes(batch.labels, classifier_of(model).classes)
                model.partial_fit(batch.labelled(), labels, None, batch.weights)
            elif not isinstance(start, Model):
                data = Dataset(batch, flags, like=None)
                model = start(data)
                model.partial_fit(data.X, data.y, None, data.weights)
            order.see(batch)
    if not (order.n_rows and model):
        raise InputError("no labelled row: the label column is absent, or holds no label but ?")
    if order.has_harmed(model):
        raise InputError(
            "the rows come in order of class, so the model has unlearnt the earlier classes, and is"
            " not saved. Shuffle the rows, with old ones among any new class's, or train on"
            " them all at once"
        )
    return model, order.n_rows, file.notices


class SampledRow(NamedTuple):
    position: int  # in the stream
    key: float  # a random number; the sample is the rows with the least keys
    row: Row
    label: Label


class OrderCheck:
    """Follows the order of a stream's classes, and keeps a reservoir sample of its rows.

    A *run* is a stretch of rows of one class. A sorted stream has one run for each class.
    """

    def __init__(self) -> None:
        self.n_rows = self.n_batches = 0
        self.runs: list[Label] = []  # the class of each run, until one has had two runs
        self.sample: list[SampledRow] = []  # in the order of their keys
        self.draw = Random(0).random

    def see(self, batch: Batch) -> None:
        self.n_batches += 1
        if self._is_sorted():
            self.runs = [label for label, _ in groupby(self.runs + batch.labels)]
        keys = [self.draw() for _ in batch.labels]
        key_to_beat = self.sample[-1].key if len(self.sample) == SAMPLE_ROWS else 1.0
        chosen = [i for i, key in enumerate(keys) if key < key_to_beat]
        for i, row in zip(chosen, batch.labelled().take(chosen).plain()):
            self.sample.append(SampledRow(self.n_rows + i, keys[i], row, batch.labels[i]))
        self.sample = nsmallest(SAMPLE_ROWS, self.sample, key=attrgetter("key"))
        self.n_rows += len(batch.labels)

    def _is_sorted(self) -> bool:
        return len(self.runs) == len(set(self.runs))

    def has_harmed(self, model: Model) -> bool:
        """Were the rows sorted, or nearly? Or so uneven that the base rates beat the model?"""
        from ..online.learner import OnlineLearner

        learner = classifier_of(model)
        assert isinstance(learner, OnlineLearner)
        if self.n_batches > 1 and len(self.runs) > 1 and self._is_sorted():
            return True
        if not learner.checks.has_drifted:
            return False
        sample = sorted(self.sample, key=attrgetter("position"))
        rows, labels = [x.row for x in sample], [x.label for x in sample]
        n_runs, n_classes = len(list(groupby(labels))), len(set(labels))
        if self.n_batches > 1 and n_classes > 1 and n_runs <= n_classes + STRAY_RUNS:
            return True
        loss = model.loss(rows, as_classes(labels, learner.classes))
        return loss >= entropy(list(Counter(labels).values()))

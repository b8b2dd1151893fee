"""A file a batch at a time, to predict or to learn online: memory does not grow with its rows."""

from __future__ import annotations

from collections import Counter
from typing import Any, Callable, Hashable, Iterator, Sequence

from ..errors import InputError
from ..model import Model, classifier_of
from ..records.labels import as_classes
from ..records.table import Table
from . import notices
from .batches import Batch, open_data
from .dataset import Dataset
from .options import Hints, ReadOptions, Row, Source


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
    n_rows = 0
    with open_data(source, flags, model, Hints()) as file:
        for batch in file.batches:
            if not batch.labels or (batch.weights and not any(batch.weights)):
                continue
            n_rows += len(batch.labels)
            if model:
                labels = as_classes(batch.labels, classifier_of(model).classes)
                model.partial_fit(batch.labelled(), labels, None, batch.weights)
            elif not isinstance(start, Model):
                data = Dataset(batch, flags, like=None)
                model = start(data)
                model.partial_fit(data.X, data.y, None, data.weights)
    if not (n_rows and model):
        raise InputError("no labelled row: the label column is absent, or holds no label but ?")
    return model, n_rows, file.notices

"""A file through `partial_fit`, a batch at a time, so that memory does not grow with its rows."""

from __future__ import annotations

from typing import Callable

from ..errors import InputError
from ..incremental import Stream
from ..model import Model, begin_stream, fitted_of, remember_file
from .batches import in_batches
from .cells import Split
from .contents import Contents, NumberContents, RecordContents
from .contest import sortable
from .dataset import Dataset, as_classes, training_rows
from .doubts import full_stops
from .later import layout_of
from .options import Purpose, ReadOptions, Source
from .reader import Numbers, reading


def learn_file(
    source: Source, flags: ReadOptions, model: Model | Callable[[Dataset], Model]
) -> tuple[Model, int, list[str]]:
    """Go on from a fitted model, or from the one that a function makes for the first batch.

    Returns it, the number of labelled rows, and any remarks on their labels.
    """
    n_rows = 0
    remarks: list[str] = []
    known = layout_of(model, flags) if isinstance(model, Model) else None
    with reading(source, flags, known, Purpose()) as file:
        for batch in in_batches(file):
            contents = _contents(batch, flags, model if isinstance(model, Model) else None)
            if not any(contents.weights or [1] * len(contents.labels)):
                continue
            n_rows += len(contents.labels)
            if isinstance(model, Model):
                labels = as_classes(sortable(contents.labels), fitted_of(model).classes)
                remarks = remarks or full_stops(contents.labels, labels)
                model.partial_fit(contents.for_fit(None, None), labels, None, contents.weights)
            else:
                data = Dataset(contents, classes=None)
                model = model(data)
                X, names = training_rows(data, model)
                begin_stream(model, Stream(is_new=True, names=names))
                model.partial_fit(X, data.y, None, data.weights)
                remember_file(model, *contents.to_remember(fitted_of(model), model.features))
    if not (n_rows and isinstance(model, Model)):
        raise InputError("no labelled row: the label column is absent, or holds no label but ?")
    return model, n_rows, remarks


def _contents(batch: Numbers | Split, flags: ReadOptions, model: Model | None) -> Contents:
    if isinstance(batch, Numbers):
        return NumberContents(batch.layout, batch.rows)
    if model is None:
        return RecordContents(batch, flags, None, None)
    return RecordContents(batch, flags, fitted_of(model), layout_of(model, flags))

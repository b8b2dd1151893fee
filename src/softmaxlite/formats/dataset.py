"""The public readers: a whole file as a Dataset, or a stream of rows for prediction."""

from __future__ import annotations

from collections import Counter
from math import isfinite
from typing import Any, Iterable, Iterator, Sequence

from ..errors import InputError
from ..features.labels import Label, sorted_classes
from ..features.layout import Layout
from ..features.rows import MAX_CELLS, numbered_names
from ..fitted import Fitted
from ..model import Callback, Model, fitted_of, remember_layout
from .contest import sortable, to_float
from .doubts import some, twins
from .options import ReadOptions, Row, Source
from .reader import Reader, reading

# A batch is large enough to repay packing, and small enough for memory not to grow with the file.
BATCH_ROWS = 2000
BATCH_CELLS = 2_000_000


class Dataset:
    """A file's labelled rows `X`, their labels `y`, and the `unlabelled` rows that ask for one.

    `feature_names` are those of a table of numbers, else None. `notice` says how it was read.
    """

    def __init__(self, reader: Reader, like: Fitted | None) -> None:
        self.X: list[Row] = []
        self.unlabelled: list[Row] = []
        labels = []
        cells = 0
        for row, label in reader.rows:
            if label is None:
                self.unlabelled.append(row)
            else:
                self.X.append(row)
                labels.append(label)
            cells += len(row) + 1
            if cells > MAX_CELLS:
                raise InputError(f"there are more than the limit of {MAX_CELLS:,} cells")
        self.layout = reader.layout
        if not cells:
            raise InputError("there are no rows")
        if not labels:
            hint = "from line 1 on, the label column is absent, or holds no label but ?"
            hint = "pass --labels FILE" if self.layout.format == "idx" else hint
            raise InputError(f"no labelled row: {hint}")
        self.y = as_classes(labels, like.classes) if like else sortable(labels)
        numbers = (reader.table.model_layout if reader.table else self.layout).named("number")
        self.feature_names = numbers if numbers and not isinstance(self.X[0], dict) else None
        self.remarks = _remarks(reader) + twins(sorted_classes(self.y), "the labels")
        self.notice = "; ".join([self._size(), *self.remarks])

    def fit(self, **options: Any) -> Model:
        """A Model with these options, fitted. It fills a table's gaps, and remembers its layout."""
        return fit_to(self, model_for(self, options))

    def _size(self) -> str:
        classes = sorted_classes(self.y)
        asking = f" and {len(self.unlabelled):,} with no label" if self.unlabelled else ""
        return (
            f"read {len(self.X):,} rows{asking} as {self.layout.format};"
            f" {len(classes)} classes ({some(classes)})"
        )


def model_for(data: Dataset, options: dict[str, Any]) -> Model:
    if data.layout.format == "table":
        options = {"missing": "median", **options}
    return Model(**options)


def fit_to(data: Dataset, model: Model, callback: Callback | None = None) -> Model:
    model.fit(data.X, data.y, feature_names=data.feature_names, callback=callback)
    remember_layout(model, data.layout)
    return model


def read(source: Source, *, like: Model | None = None, **options: Any) -> Dataset:
    """Read a path or a binary file. `options` are the command line's data flags, by name.

    With `like`, it is read the way that model's training file was, to evaluate the model.
    """
    flags = ReadOptions(**options)
    fitted = fitted_of(like) if like else None
    with reading(source, flags, _layout_of(fitted, flags) if fitted else None) as reader:
        return Dataset(reader, fitted)


def stream(source: Source, *, like: Model, **options: Any) -> Iterator[list[Row]]:
    """All the file's rows, in batches that are ready for `like.predict`, in constant memory."""
    flags = ReadOptions(**options)
    with reading(source, flags, _layout_of(fitted_of(like), flags)) as reader:
        batch = []
        cells = 0
        for row, _ in reader.rows:
            batch.append(row)
            cells += len(row)
            if len(batch) == BATCH_ROWS or cells > BATCH_CELLS:
                yield batch
                batch = []
                cells = 0
        if batch:
            yield batch


def _layout_of(fitted: Fitted, flags: ReadOptions) -> Layout:
    """The training file's layout, with columns made up from the terms if it had none."""
    if fitted.layout and fitted.layout.columns:
        return fitted.layout
    predictor = fitted.predictor
    kinds = {name: "number" if level is None else "category" for name, level in predictor.terms}
    is_libsvm = not predictor.positional and all(isinstance(name, int) for name in kinds)
    has_names = not is_libsvm and list(kinds) != numbered_names(len(kinds))
    label = flags.label if isinstance(flags.label, str) else ""
    columns = [(str(name), kind) for name, kind in kinds.items()]
    layout = fitted.layout or Layout("libsvm" if is_libsvm else "contest")
    return layout._replace(columns=[*columns, (label, "label")], header=has_names)


def as_classes(labels: Sequence[Label], classes: Iterable[Label]) -> list[Label]:
    """A file has only text: match it to the classes by spelling, or else by value."""
    spelled = {str(label): label for label in classes}
    values = Counter(to_float(text) for text in spelled)
    valued = {to_float(text): x for text, x in spelled.items() if values[to_float(text)] == 1}
    valued = {value: label for value, label in valued.items() if isfinite(value)}
    found = {x: spelled.get(str(x), valued.get(to_float(str(x)), x)) for x in set(labels)}
    return [found[label] for label in labels]


def _remarks(reader: Reader) -> list[str]:
    table, layout = reader.table, reader.layout
    if not table:
        return []
    titles = {"label": "label", "category": "categories in", "text": "words in", "drop": "dropped"}
    remarks = [
        f"{x} {some(layout.named(kind))}" for kind, x in titles.items() if layout.named(kind)
    ]
    if not layout.header:
        remarks.append("no header")
    if layout.decimal == ",":
        remarks.append("decimal commas")
    if table.filled:
        remarks.append(
            f"filled {sum(table.filled.values()):,} missing cells in {some(table.filled)}"
        )
    return remarks + table.doubts

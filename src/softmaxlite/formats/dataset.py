"""The public readers: a whole file as a Dataset, or a stream of rows for prediction."""

from __future__ import annotations

from collections import Counter
from math import isfinite
from typing import Any, Callable, Iterator

from ..errors import InputError
from ..features import MAX_CELLS
from ..labels import sorted_classes
from ..model import Model
from .contest import sortable, to_float
from .doubts import some, twins
from .layout import Layout, Options
from .reader import Reader, reading


class Dataset:
    """A file's labelled rows `X`, their labels `y`, and the `unlabelled` rows that ask for one.

    `feature_names` are those of a table of numbers, else None. `notice` says how it was read.
    """

    def __init__(self, reader: Reader, like: Model | None) -> None:
        self.X: list[Any] = []
        self.unlabelled: list[Any] = []
        labels, cells = [], 0
        for row, label in reader.rows:
            if label is None:
                self.unlabelled.append(row)
            else:
                self.X.append(row)
                labels.append(label)
            cells += len(row) + 1
            if cells > MAX_CELLS:
                raise InputError(f"there are more than the limit of {MAX_CELLS:,} cells")
        self._layout = layout = reader.layout
        if not labels:
            hint = "from line 1 on, the label column is absent, or holds no label but ?"
            hint = "pass --labels FILE" if layout.format == "idx" else hint
            raise InputError(f"no labelled row: {hint}" if cells else "there are no rows")
        self.y = as_classes(labels, like._classes) if like else sortable(labels)
        numbers = (reader.table.model_layout if reader.table else layout).named("number")
        self.feature_names = numbers if numbers and not isinstance(self.X[0], dict) else None
        self._remarks = _remarks(reader) + twins(sorted_classes(self.y), "the labels")
        self.notice = "; ".join([self._size(), *self._remarks])

    def fit(self, **options: Any) -> Model:
        """A Model with these options, fitted. It fills a table's gaps, and remembers its layout."""
        return self._fit(self._model(**options))

    def _model(self, **options: Any) -> Model:
        return Model(**{"missing": "median", **options} if self._layout.columns else options)

    def _fit(self, model: Model, callback: Callable[[Any], Any] | None = None) -> Model:
        model.fit(self.X, self.y, feature_names=self.feature_names, callback=callback)
        model._layout = self._layout
        return model

    def _size(self) -> str:
        classes = sorted_classes(self.y)
        asking = f" and {len(self.unlabelled):,} with no label" if self.unlabelled else ""
        return (
            f"read {len(self.X):,} rows{asking} as {self._layout.format};"
            f" {len(classes)} classes ({some(classes)})"
        )


def read(source: Any, *, like: Model | None = None, **options: Any) -> Dataset:
    """Read a path or a binary file. `options` are the command line's data flags, by name.

    With `like`, it is read the way that model's training file was, to evaluate the model.
    """
    with reading(source, Options(**options), _layout_of(like, options) if like else None) as reader:
        return Dataset(reader, like)


def stream(source: Any, *, like: Model, **options: Any) -> Iterator[list[Any]]:
    """All the file's rows, in batches that are ready for `like.predict`, in constant memory."""
    with reading(source, Options(**options), _layout_of(like, options)) as reader:
        batch, cells = [], 0
        for row, _ in reader.rows:
            batch.append(row)
            cells += len(row)
            if len(batch) == 2000 or cells > 2_000_000:
                yield batch
                batch, cells = [], 0
        if batch:
            yield batch


def _layout_of(model: Model, options: dict[str, Any]) -> Layout:
    """The training file's layout, with columns made up from the terms if it had none."""
    fitted, layout = model._fitted(), model._layout
    if not (layout and layout.columns):
        kinds = {name: "number" if x is None else "category" for name, x in fitted.terms}
        numbered = not fitted.positional and all(isinstance(name, int) for name in kinds)
        named = not numbered and list(kinds) != [f"x{j}" for j in range(len(kinds))]
        label = options.get("label") if isinstance(options.get("label"), str) else None
        columns = [(str(name), kind) for name, kind in kinds.items()]
        layout = layout or Layout("libsvm" if numbered else "contest")
        return layout._replace(columns=[*columns, (label or "", "label")], header=named)
    return layout


def as_classes(labels: list[Any], classes: list[Any]) -> list[Any]:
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
    remarks += ["no header"] * (not layout.header) + ["decimal commas"] * (layout.decimal == ",")
    if table.filled:
        remarks.append(
            f"filled {sum(table.filled.values()):,} missing cells in {some(table.filled)}"
        )
    return remarks + table.doubts

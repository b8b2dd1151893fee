"""A whole file as a `Dataset`."""

from __future__ import annotations

from itertools import compress
from typing import Any, Hashable, Iterable, Sequence

from ..data.labels import sorted_classes
from ..data.rows import numbered_names
from ..errors import InputError
from ..layout import CELL_FORMATS
from ..model import Model, classifier_of
from ..records.labels import as_classes
from ..records.options import Features, changed, na_values_of
from ..records.table import Table
from . import notices
from .batches import Batch, open_data
from .match import Names
from .options import Hints, ReadOptions, Source
from .view import FileView, RawCells


class Dataset:
    """A file's labelled rows `X`, their labels `y`, and the `unlabelled` rows that ask for one.

    `feature_names` are those of a table of numbers, else None. `weights` are None unless a column
    has them. `notice` says how it was read, in a line, and then any diagnostics, a line each.
    """

    def __init__(
        self, batch: Batch, flags: ReadOptions, like: Model | None, file_notices: Sequence[str] = ()
    ) -> None:
        rows, labels = batch.rows, batch.labels
        self.layout = rows.layout
        if not labels:
            hint = "from line 1 on, the label column is absent, or holds no label but ?"
            hint = "pass --labels FILE" if self.layout.format == "idx" else hint
            raise InputError(f"no labelled row: {hint}")
        self._X, self.unlabelled = batch.labelled(), batch.unlabelled()
        self.y = as_classes(labels, classifier_of(like).classes) if like else labels
        self.weights = batch.weights
        self.feature_names = rows.names and list(rows.names)
        self.batch = batch

        self.facts: list[notices.Fact] = []
        self.missing_counts: dict[Hashable, int] = {}
        self.diagnostics: list[str] = []
        if isinstance(table := rows.source, Table) and rows.raw:
            if like:
                self.diagnostics = notices.unseen_notices(notices.count_unseen(table))
            else:
                self.diagnostics = _training_diagnostics(self, rows.raw)
            self.facts = notices.reading_facts(self.layout, table.schema, batch.weights_name)
            self.missing_counts = table.count_missing()
        if not like:
            self.diagnostics += _label_diagnostics(batch, flags)
        self.diagnostics += [*file_notices, *notices.twins(sorted_classes(self.y), "the labels")]
        if like:
            self.diagnostics += notices.full_stops(labels, self.y)
        self.notice = notice_of(self, fills=True)

    @property
    def X(self) -> FileView:
        """Read-only, as are its rows."""
        return self._X

    def fit(self, **options: Any) -> Model:
        """A Model with these options, fitted on X, y and the weights."""
        return model_for(self, options).fit(self.X, self.y, self.weights)


def _training_diagnostics(data: Dataset, raw: RawCells) -> list[str]:
    labelled, questions = data.X.source, data.unlabelled.source
    assert isinstance(labelled, Table)
    assert isinstance(questions, Table)
    found = notices.unseen_notices(notices.count_unseen(questions, labelled))
    return found + notices.column_diagnostics(raw.table, labelled.schema, raw.features)


def _label_diagnostics(batch: Batch, flags: ReadOptions) -> list[str]:
    """Of a training file, where no flag says which column is the label, or which row the header."""
    form, found = batch.rows.layout.format, []
    if flags.label is None and form in ("contest", *CELL_FORMATS):
        found += notices.unlikely_label(batch.labels)
    if form in CELL_FORMATS and not batch.rows.layout.header and flags.header is None:
        found += notices.lone_first_label(batch.labels)
    return found


def notice_of(data: Dataset, *, fills: bool) -> str:
    asking = f" and {len(data.unlabelled):,} with no label" if len(data.unlabelled) else ""
    size = f"read {len(data.y):,} rows{asking} as {data.layout.format}"
    facts = [*data.facts, *notices.missing_facts(data.missing_counts, fills=fills)]
    return "\n".join([notices.headline(size, sorted_classes(data.y), facts), *data.diagnostics])


def columns_meant(data: Dataset, references: Iterable[Any]) -> list[Hashable]:
    """The names of the columns that these names, or numbers from 1, refer to."""
    if data.layout.format == "libsvm":
        return [int(x) if str(x).isdecimal() else x for x in references]
    names = data.layout.columns or list(map(str, numbered_names(len(data.X[0]))))
    finder = Names(names)
    return [names[j] for reference in references for j in finder.places(reference)]


def kept_column(data: Dataset, reference: str) -> list[str]:
    """The labelled rows' cells in a column that was kept. None of them may be missing."""
    batch, names, raw = data.batch, data.layout.columns, data.X.raw
    assert raw
    name, places = names[Names(names).one_place(reference)], raw.table.places
    assert places
    cells = [cell.strip() for cell in compress(batch.kept[name], batch.has_label)]
    na_values = na_values_of(raw.features)
    for line, cell in zip(compress(places.lines, batch.has_label), cells):
        if cell in na_values:
            raise InputError(
                f"{places.unit} {line} ({name}): {cell!r} is a missing value, but every row needs"
                " one here. --missing-values says which cells are missing"
            )
    return cells


def model_for(data: Dataset, options: dict[str, Any]) -> Model:
    """An unfitted model. Its features have each column under the column's own name."""
    model = Model(**options)
    given = model.features
    if isinstance(given, Features):
        model.features = changed(
            given,
            text=columns_meant(data, given.text),
            categorical=columns_meant(data, given.categorical),
            drop=columns_meant(data, given.drop),
            interactions=[columns_meant(data, pair) for pair in given.interactions],
        )
    return model


def read(source: Source, *, like: Model | None = None, **options: Any) -> Dataset:
    """Read a path or a binary file. `options` are the command line's data flags, by name.

    With `like`, it is read the way that model's training file was, to evaluate the model.
    """
    return read_dataset(source, ReadOptions.from_keywords(options), like, Hints(shows_notice=False))


def read_dataset(source: Source, flags: ReadOptions, like: Model | None, use: Hints) -> Dataset:
    """The columns that `use` keeps are there for `kept_column`, even if they are no features."""
    with open_data(source, flags, like, use._replace(whole=True)) as file:
        batch = next(file.batches, None)
        if batch is None:
            raise InputError("there are no rows")
        return Dataset(batch, flags, like, file.notices)

"""A whole file as a `Dataset`."""

from __future__ import annotations

from array import array
from functools import cached_property
from itertools import compress
from typing import Any, Hashable, Iterable, Sequence

from ..compat import are_same_rows, counted_rows, edited_table
from ..data.arrays import as_list
from ..data.inputs import sorted_classes
from ..data.labels import as_classes
from ..data.layout import CELL_FORMATS
from ..data.records import diagnose_table
from ..data.rows import Rows, Schema, numbered_names, plain_rows
from ..data.table import Table
from ..errors import InputError
from ..features.columns import are_numbers
from ..features.infer import infer_types
from ..features.options import Features, changed, na_values_of
from ..model import Model, classifier_of
from . import notices
from .batches import Batch, RawCells, open_data
from .labels import sortable
from .match import Names
from .options import Hints, ReadOptions, Row, Source

BLOCK_ROWS = 1000  # that are moved from columns to rows at a time


class Dataset:
    """A file's labelled rows `X`, their labels `y`, and the `unlabelled` rows that ask for one.

    `feature_names` are those of a table of numbers, else None. `weights` are None unless a column
    has them. `notice` says how it was read, in a line, and then any diagnostics, a line each.
    """

    def __init__(
        self, batch: Batch, flags: ReadOptions, like: Model | None, file_notices: Sequence[str] = ()
    ) -> None:
        self.layout = batch.layout
        if not batch.labels:
            hint = "from line 1 on, the label column is absent, or holds no label but ?"
            hint = "pass --labels FILE" if self.layout.format == "idx" else hint
            raise InputError(f"no labelled row: {hint}")
        labels = batch.labels
        self.y = as_classes(labels, classifier_of(like).classes) if like else sortable(labels)
        self.weights = batch.weights
        self.batch = batch
        self.labelled = batch.labelled(batch.rows)
        self.questions = batch.unlabelled(batch.rows)
        self.for_prediction = like is not None

        self.feature_names = None
        self.facts: list[notices.Fact] = []
        self.missing_counts: dict[Hashable, int] = {}
        self.diagnostics: list[str] = []
        if isinstance(batch.rows, Table) and batch.raw:
            table = batch.rows
            if like:
                is_numeric = classifier_of(like).predictor.positional and are_numbers(table.schema)
                self.diagnostics = notices.unseen_notices(notices.count_unseen(table))
            else:
                is_numeric = are_numbers(table.schema)
                self.diagnostics = _training_diagnostics(self, batch.raw)
            if is_numeric:
                self.feature_names = [str(name) for name in table.cells]
            self.facts = notices.reading_facts(self.layout, table.schema, batch.raw.weights_name)
            self.missing_counts = table.count_missing()
        if not like:
            self.diagnostics += _label_diagnostics(batch, flags)
        self.diagnostics += [*file_notices, *notices.twins(sorted_classes(self.y), "the labels")]
        if like:
            self.diagnostics += notices.full_stops(labels, self.y)
        self.notice = notice_of(self, fills=True)

    @cached_property
    def X(self) -> list[Row]:
        """Made when first asked for, as a fit has no need of them. Edits to them count in a fit."""
        if isinstance(self.labelled, Table) and self.feature_names is not None:
            return self._move_numbers_to_rows(self.labelled)
        return _public_rows(self, self.labelled)

    @cached_property
    def unlabelled(self) -> list[Row]:
        return _public_rows(self, self.questions)

    def _move_numbers_to_rows(self, table: Table) -> list[Row]:
        """From now on X holds the cells. Our columns shrink as it grows, so none is held twice."""
        self.questions = plain_rows(self.unlabelled, Schema())
        self.labelled = table.replace(cells=dict.fromkeys(table.cells, ()), rows=[])
        columns = list(table.cells.values())
        backwards: list[Row] = []
        while columns[0]:
            block = zip(*(column[-BLOCK_ROWS:] for column in columns))
            backwards += reversed([array("d", cells) for cells in block])
            for column in columns:
                del column[-BLOCK_ROWS:]
        return [backwards[-1 - i] for i in table.rows]

    def fit(self, **options: Any) -> Model:
        """A Model with these options, fitted. It fills missing cells, and takes raw records."""
        model = model_for(self, options)
        rows, raw = training_input(self, model.features), self.batch.raw
        if raw and isinstance(rows, Table):  # unlike a command, a program may not show the notice
            schema = [x for x in rows.schema if x.kind == "category" and x.name in raw.table.cells]
            choices = _with_choices(raw.features, model.features, raw.table)
            diagnose_table(raw.table, schema, choices, level=3)
        return model.fit(rows, self.y, self.weights)


def _public_rows(data: Dataset, rows: Rows | Table) -> list[Row]:
    """Some of its rows, in the form that `X` and `unlabelled` have."""
    if isinstance(rows, Table) and data.feature_names is None and not data.for_prediction:
        return counted_rows(rows)
    return as_rows(rows, as_sequences=data.feature_names is not None)


def as_rows(rows: Rows | Table, *, as_sequences: bool) -> list[Row]:
    """A table's rows are sequences of numbers, or else raw records."""
    if isinstance(rows, Rows):
        return list(rows)
    if as_sequences:
        return [array("d", cells) for cells in rows.tuples(rows.cells)]
    return list(rows.records())


def _training_diagnostics(data: Dataset, raw: RawCells) -> list[str]:
    labelled, questions = data.labelled, data.questions
    assert isinstance(labelled, Table)
    assert isinstance(questions, Table)
    found = notices.unseen_notices(notices.count_unseen(questions, labelled))
    return found + notices.column_diagnostics(raw.table, labelled.schema, raw.features)


def _label_diagnostics(batch: Batch, flags: ReadOptions) -> list[str]:
    """Of a training file, where no flag says which column is the label, or which row the header."""
    form, found = batch.layout.format, []
    if flags.label is None and form in ("contest", *CELL_FORMATS):
        found += notices.unlikely_label(batch.labels)
    if form in CELL_FORMATS and not batch.layout.header and flags.header is None:
        found += notices.lone_first_label(batch.labels)
    return found


def notice_of(data: Dataset, *, fills: bool) -> str:
    asking = f" and {len(data.questions):,} with no label" if len(data.questions) else ""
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
    batch, names = data.batch, data.layout.columns
    assert batch.raw
    name, places = names[Names(names).one_place(reference)], batch.raw.table.places
    assert places
    cells = [cell.strip() for cell in compress(batch.raw.kept[name], batch.has_label)]
    na_values = na_values_of(batch.raw.features)
    for line, cell in zip(compress(places.lines, batch.has_label), cells):
        if cell in na_values:
            raise InputError(
                f"{places.unit} {line} ({name}): {cell!r} is a missing value, but every row needs"
                " one here. --missing-values says which cells are missing"
            )
    return cells


def model_for(data: Dataset, options: dict[str, Any]) -> Model:
    """An unfitted model. Its features have each column under the column's own name."""
    if data.batch.raw:
        options = {"missing": "median", **options}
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


def training_input(data: Dataset, features: Features | None) -> Rows | Table:
    """The labelled rows, for a model with these features. A caller's changes to `data.X` count."""
    table, has_X = data.labelled, "X" in vars(data)
    if not (isinstance(table, Table) and data.batch.raw):
        return plain_rows(as_list(data.X, "X"), Schema(layout=data.layout)) if has_X else table
    raw, flags = data.batch.raw.table, data.batch.raw.features
    if data.feature_names is not None:
        raw, table = (x.replace(order=list(raw.cells)) for x in (raw, table))
    reading = _with_choices(flags, features, raw)

    def read_again(choices: Features) -> Table:
        return data.batch.labelled(infer_types(raw, choices))

    def is_edited() -> bool:
        return has_X and not are_same_rows(data.X, _public_rows(data, read_again(flags)))

    # Only the file's own cells can be read in another way, so they serve unless X was edited.
    if reading != flags and not is_edited():
        return read_again(reading)
    return edited_table(data.X, data.feature_names, table, reading) if has_X else table


def _with_choices(flags: Features, features: Features | None, raw: Table) -> Features:
    """The flags, and what these features say about reading cells."""
    if not isinstance(features, Features):
        return flags
    choices: dict[str, Any] = {}
    for option in "text", "categorical", "drop":
        more = [name for name in getattr(features, option) if name in raw.cells]
        choices[option] = [*getattr(flags, option), *more]
    for option in "missing_values", "decimal", "day_first":
        if getattr(features, option) is not None:
            choices[option] = getattr(features, option)
    return changed(flags, **choices)


def read(source: Source, *, like: Model | None = None, **options: Any) -> Dataset:
    """Read a path or a binary file. `options` are the command line's data flags, by name.

    With `like`, it is read the way that model's training file was, to evaluate the model.
    """
    return read_dataset(source, ReadOptions(**options), like)


def read_dataset(
    source: Source, flags: ReadOptions, like: Model | None, keep: Sequence[str] = ()
) -> Dataset:
    """The columns to `keep` are then there for `kept_column`, whether or not they are features."""
    with open_data(source, flags, like, Hints(keep=keep, whole=True)) as file:
        batch = next(file.batches, None)
        if batch is None:
            raise InputError("there are no rows")
        return Dataset(batch, flags, like, file.notices)

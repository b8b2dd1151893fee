"""A whole file as a `Dataset`."""

from __future__ import annotations

from collections import Counter
from itertools import compress
from typing import Any, Hashable, Iterable, Sequence

from ..data.labels import sorted_classes, to_float
from ..data.rows import numbered_names
from ..errors import InputError, some
from ..model import Model, classifier_of
from ..records.labels import LabelColumn, as_classes
from ..records.options import NAMING, Features, changed, na_values_of
from ..records.table import Table
from . import notices
from .batches import Batch, open_data
from .match import Names
from .options import Hints, ReadOptions, Source
from .view import FileView

LEAST_ROWS = 20  # in fewer, any column may look unlike a label by chance
FRACTIONAL_LABELS = 10  # classes may be called 1.5 or 4.5, but seldom more of them than this


class Dataset:
    """A file's labelled rows `X`, their labels `y`, and the `unlabelled` rows that ask for one.

    `feature_names` are those of a table of numbers, else None. `weights` are None unless a column
    has them. `notice` says how it was read, in a line, and then anything that was skipped.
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
        spelt = as_classes(labels, classifier_of(like).classes) if like else labels
        self.y = LabelColumn(spelt, self.layout.label)
        self.weights = batch.weights
        self.feature_names = rows.names and list(rows.names)
        self.batch = batch

        self.facts: list[notices.Fact] = []
        self.missing_counts: dict[Hashable, int] = {}
        self.remarks = list(file_notices)
        if not like:
            _check_labels(self, flags)
        table, questions = self.X.source, self.unlabelled.source
        if isinstance(rows.source, Table) and self.layout.format != "lines":
            if like:
                unseen = notices.count_unseen(rows.source)
            else:
                assert isinstance(table, Table) and isinstance(questions, Table)
                unseen = notices.count_unseen(questions, training=table)
            self.remarks += notices.unseen_notices(unseen)
            self.facts = notices.reading_facts(self.layout, rows.source, batch.weights_name)
            self.missing_counts = rows.source.count_missing()
        self.notice = notice_of(self, fills=True)

    @property
    def X(self) -> FileView:
        """Read-only, as are its rows."""
        return self._X

    def fit(self, **options: Any) -> Model:
        """A Model with these options, fitted on X, y and the weights."""
        return model_for(self, options).fit(self.X, self.y, self.weights)


def _check_labels(data: Dataset, flags: ReadOptions) -> None:
    """Where no flag says how to read a training file, its labels must bear out the guess."""
    layout, counts = data.layout, Counter(map(str, data.y))
    is_last_a_guess = flags.label is None and not len(data.unlabelled)
    if layout.format == "contest" and is_last_a_guess and not flags.format:
        words = {tuple(label.split()) for label in counts}
        firsts, lasts = ({x[end] for x in words} for end in (0, -1))
        are_varied = max(len(firsts), len(lasts)) < len(words) or 2 * len(words) > len(data.y)
        if are_varied and len(set(map(len, words))) == 1 and len(min(words)) > 1:
            raise InputError(
                f"{some(counts)} could be labels with spaces, cells or texts: pass --format"
                " contest, --format table or --format lines"
            )
    elif layout.format not in ("table", "jsonl"):
        return
    are_many = layout.columns and len(data.y) >= LEAST_ROWS and 2 * len(counts) > len(data.y)
    are_measured = sum(to_float(label) % 1 > 0 for label in counts) > FRACTIONAL_LABELS
    if is_last_a_guess and (are_many or are_measured):
        raise InputError(
            f"the last column has {len(counts):,} different labels in {len(data.y):,} rows: name"
            " the label's column with --label"
        )
    lone = [label for label, count in counts.items() if count == 1]
    has_no_header = layout.columns and not layout.header and flags.header is None
    if has_no_header and len(counts) > 2 and lone == data.y[:1]:
        raise InputError(
            f"only the first row is labelled {some(lone)}, so it could be a header or a row of"
            " data: pass --header or --no-header"
        )


def notice_of(data: Dataset, *, fills: bool) -> str:
    asking = f" and {len(data.unlabelled):,} with no label" if len(data.unlabelled) else ""
    size = f"read {len(data.y):,} rows{asking} as {data.layout.format}"
    facts = [*data.facts, *notices.missing_facts(data.missing_counts, fills=fills)]
    return "\n".join([notices.headline(size, sorted_classes(data.y), facts), *data.remarks])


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
        named = {option: columns_meant(data, getattr(given, option)) for option in NAMING}
        pairs = [columns_meant(data, pair) for pair in given.interactions]
        model.features = changed(given, interactions=pairs, **named)
    return model


def read(source: Source, *, like: Model | None = None, **options: Any) -> Dataset:
    """Read a path or a binary file. `options` are the command line's data flags, by name.

    With `like`, it is read the way that model's training file was, to evaluate the model.
    """
    return read_dataset(source, ReadOptions.from_keywords(options), like, Hints())


def read_dataset(source: Source, flags: ReadOptions, like: Model | None, use: Hints) -> Dataset:
    """The columns that `use` keeps are there for `kept_column`, even if they are no features."""
    with open_data(source, flags, like, use._replace(whole=True)) as file:
        batch = next(file.batches, None)
        if batch is None:
            raise InputError("there are no rows")
        return Dataset(batch, flags, like, file.notices)

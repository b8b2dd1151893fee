"""The public readers: a whole file as a Dataset, or a stream of rows for prediction."""

from __future__ import annotations

from collections import Counter
from functools import cached_property
from typing import Any, Hashable, Iterable, Iterator, NamedTuple, Sequence

from ..errors import InputError
from ..features.encoder.fields import meaning
from ..features.labels import Label, sorted_classes
from ..features.lists import check_size
from ..features.records import Records
from ..model import Callback, Model, fitted_of, remember_file
from .batches import in_batches
from .cells import FileRecords, Split
from .contents import Contents, NumberContents, RecordContents
from .contest import sortable
from .doubts import count_unseen, full_stops, twins, unseen_remarks
from .later import LaterReader, layout_of
from .notice import count_gaps, gap_facts, headline
from .options import LabelledRows, Purpose, ReadOptions, Row, Source
from .plain import mapping_rows, number_rows
from .reader import Numbers, reading


class Batch(NamedTuple):
    """Rows to predict, and the cells of each column that was to be kept."""

    rows: list[Row]
    kept: dict[str, list[str]]


class Dataset:
    """A file's labelled rows `X`, their labels `y`, and the `unlabelled` rows that ask for one.

    `feature_names` are those of a table of numbers, else None. `weights` are None unless a column
    has them. `notice` says how it was read, in a line, and then any doubts, a line each.
    """

    def __init__(self, contents: Contents, classes: list[Label] | None) -> None:
        self.contents = contents
        self.layout = contents.layout
        self.unlabelled = contents.unlabelled
        self.feature_names = contents.feature_names
        labels = contents.labels
        if not labels and not self.unlabelled:
            raise InputError("there are no rows")
        if not labels:
            hint = "from line 1 on, the label column is absent, or holds no label but ?"
            hint = "pass --labels FILE" if self.layout.format == "idx" else hint
            raise InputError(f"no labelled row: {hint}")
        self.y = as_classes(labels, classes) if classes else sortable(labels)
        self.weights = contents.weights
        self.doubts = [*contents.doubts, *twins(sorted_classes(self.y), "the labels")]
        if classes:
            self.doubts += full_stops(labels, self.y)
        self.notice = notice_of(self, fills=True)

    @cached_property
    def X(self) -> list[Row]:
        """Made when first asked for: a fit of records has no need of a mapping for each."""
        return self.contents.rows()

    def fit(self, **options: Any) -> Model:
        """A Model with these options, fitted. It fills a table's gaps, and takes raw records."""
        return fit_to(self, model_for(self, options))


def notice_of(data: Dataset, *, fills: bool) -> str:
    asking = f" and {len(data.unlabelled):,} with no label" if data.unlabelled else ""
    size = f"read {len(data.y):,} rows{asking} as {data.layout.format}"
    facts = [*data.contents.facts, *gap_facts(data.contents.gaps, fills=fills)]
    return "\n".join([headline(size, sorted_classes(data.y), facts), *data.doubts])


def model_for(data: Dataset, options: dict[str, Any]) -> Model:
    if isinstance(data.contents, RecordContents):
        options = {"missing": "median", **options}
    model = Model(**options)
    if options_features := options.get("features"):
        model.features = data.contents.resolved(options_features)
    return model


def training_rows(data: Dataset, model: Model) -> tuple[Any, list[str] | None]:
    """X for this model's fit, and its feature names. A caller's changes to `data.X` count."""
    X = data.contents.for_fit(vars(data).get("X"), model.features)
    return X, data.feature_names if isinstance(X, list) else None


def fit_to(data: Dataset, model: Model, callback: Callback | None = None) -> Model:
    X, names = training_rows(data, model)
    model.fit(X, data.y, data.weights, feature_names=names, callback=callback)
    remember_file(model, *data.contents.to_remember(fitted_of(model), model.features))
    return model


def read(source: Source, *, like: Model | None = None, **options: Any) -> Dataset:
    """Read a path or a binary file. `options` are the command line's data flags, by name.

    With `like`, it is read the way that model's training file was, to evaluate the model.
    """
    flags = ReadOptions(**options)
    fitted = fitted_of(like) if like else None
    known = layout_of(like, flags) if like else None
    with reading(source, flags, known, Purpose(whole=True)) as reader:
        contents: Contents
        if isinstance(reader, Split):
            contents = RecordContents(reader, flags, fitted, known)
        else:
            contents = NumberContents(reader.layout, _within_limit(reader.rows))
        return Dataset(contents, fitted.classes if fitted else None)


def _within_limit(rows: LabelledRows) -> LabelledRows:
    cells = 0
    for row, label in rows:
        cells += len(row) + 1
        check_size(cells)
        yield row, label


def stream(source: Source, *, like: Model, **options: Any) -> Iterator[list[Row]]:
    """All the file's rows, in batches that are ready for `like.predict`, in constant memory."""
    return (batch.rows for batch in batches(source, like, ReadOptions(**options), remarks=[]))


def batches(
    source: Source, model: Model, flags: ReadOptions, remarks: list[str], keep: Sequence[str] = ()
) -> Iterator[Batch]:
    """After the last one, `remarks` has what a notice should say."""
    fitted, known = fitted_of(model), layout_of(model, flags)
    with reading(source, flags, known, Purpose(fitted.classes, keep)) as reader:
        if isinstance(reader, Numbers):
            if keep:
                raise InputError(f"--keep is for tables and JSON Lines, not {reader.layout.format}")
            yield from (Batch([row for row, _ in x.rows], {}) for x in in_batches(reader))
            return
        later = LaterReader(fitted, known, flags)
        as_rows = number_rows if fitted.predictor.positional else mapping_rows
        unseen: Counter[Hashable] = Counter()
        for batch in in_batches(reader):
            raw = FileRecords(batch, flags, later.keys, keep)
            records = later.read(raw)
            if not fitted.predictor.fill:
                _refuse_gaps(raw, records)
            unseen += count_unseen(records)
            yield Batch(as_rows(records), raw.kept)
        remarks += unseen_remarks(unseen) + reader.doubts


def _refuse_gaps(raw: FileRecords, records: Records) -> None:
    """The model would refuse them too, but could not name the line."""
    for name in count_gaps(records):
        i = next(i for i, value in enumerate(records.columns[name]) if value != value)
        raise InputError(
            f"{raw.place(i, name)}: the cell is missing. Fill it, or train with --missing median"
        )


def as_classes(labels: Sequence[Label], classes: Iterable[Label]) -> list[Label]:
    """A file has only text: match it to the classes by spelling, or else by meaning.

    >>> as_classes(["1.0", "yes.", "maybe"], [1, "yes"])
    [1, 'yes', 'maybe']
    """

    def sense(text: str) -> object:
        return meaning(text.rstrip("."))

    spelled = {str(label): label for label in classes}
    counts = Counter(map(sense, spelled))
    meant = {sense(text): x for text, x in spelled.items() if counts[sense(text)] == 1}
    found = {x: spelled.get(str(x), meant.get(sense(str(x)), x)) for x in set(labels)}
    return [found[label] for label in labels]

"""A whole file in memory, and what a model that is fitted on it keeps of it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from types import MappingProxyType
from typing import Any, Hashable, Mapping, Sequence

from ..errors import InputError
from ..features.choices import Features
from ..features.encoder.fields import Field, Number
from ..features.encoder.forgiving import ForgivingEncoder, SparseEncoder, TableEncoder
from ..features.encoder.whole import Encoder
from ..features.implied import implied_encoder, layout_kind
from ..features.kinds import recognise
from ..features.labels import Label
from ..features.layout import FEATURE_KINDS, Layout
from ..features.lists import MAX_CELLS
from ..features.records import Records
from ..features.rows import numbered_names
from ..fitted import Fitted
from ..linalg import Vector
from .cells import FileRecords, Split
from .columns import column_places
from .doubts import column_doubts, count_unseen, lone_first_label, unlikely_label, unseen_remarks
from .later import LaterReader, straight
from .notice import Fact, count_gaps, reading_facts
from .options import LabelledRows, ReadOptions, Row
from .plain import are_numbers, mapping_rows, number_rows, taken


class Contents(ABC):
    layout: Layout
    labels: list[Label]
    unlabelled: list[Row]
    feature_names: list[str] | None
    weights: Vector | None = None
    facts: Sequence[Fact] = ()
    doubts: Sequence[str] = ()
    gaps: Mapping[Hashable, int] = MappingProxyType({})

    @abstractmethod
    def rows(self) -> list[Row]:
        """The labelled ones."""

    @abstractmethod
    def columns(self, reference: Any) -> list[Hashable]:
        """The columns that a name, or a number from 1, refers to."""

    @abstractmethod
    def for_fit(self, X: list[Row] | None, features: Features | None) -> Any:
        """What to fit on. `X` is the rows, if a caller has had them and may have changed them."""

    @abstractmethod
    def to_remember(
        self, fitted: Fitted, features: Features | None
    ) -> tuple[Layout, Encoder | None]:
        """The layout and the encoder, for a model that was fitted on that."""

    def resolved(self, features: Features) -> Features:
        """The same, with each column under its own name."""
        if not isinstance(features, Features):
            return features  # `fit` will refuse it

        def names(references: tuple[Any, ...]) -> list[Hashable]:
            return [name for reference in references for name in self.columns(reference)]

        chosen = dict(vars(features))
        chosen["interactions"] = list(map(names, features.interactions))
        chosen.update({option: names(chosen[option]) for option in ("text", "categorical", "drop")})
        return Features(**chosen)


class NumberContents(Contents):
    """The contest format, LIBSVM and IDX, whose rows are plain from the start."""

    def __init__(self, layout: Layout, rows: LabelledRows) -> None:
        self.layout = layout
        self.feature_names = None
        self.labels = []
        self.unlabelled = []
        self.labelled: list[Any] = []
        for row, label in rows:
            if label is None:
                self.unlabelled.append(row)
            else:
                self.labelled.append(row)
                self.labels.append(label)

    def rows(self) -> list[Row]:
        return self.labelled

    def columns(self, reference: Any) -> list[Hashable]:
        if self.layout.format == "libsvm":
            return [int(reference) if str(reference).isdecimal() else reference]
        names = numbered_names(len(self.labelled[0]))
        return [names[j] for j in column_places(reference, list(map(str, names)))]

    def for_fit(self, X: list[Row] | None, features: Features | None) -> Any:
        rows: list[Any] = self.labelled if X is None else X
        if not isinstance(features, Features) or self.layout.format != "libsvm":
            return rows
        indices = sorted({index for row in rows for index in row})
        if len(indices) * len(rows) > MAX_CELLS:
            raise InputError(f"with its zeros, the file is past the limit of {MAX_CELLS:,} cells")
        columns = {index: [row.get(index, 0.0) for row in rows] for index in indices}
        return Records(columns, len(rows))

    def to_remember(
        self, fitted: Fitted, features: Features | None
    ) -> tuple[Layout, Encoder | None]:
        encoder = fitted.encoder
        if encoder and self.layout.format == "libsvm":
            encoder = SparseEncoder(encoder.fields, encoder.pairs, order=None)
        return self.layout, encoder


class RecordContents(Contents):
    """A table, or JSON Lines. `like` is the model to read it for, and `known` that one's layout."""

    def __init__(
        self, split: Split, flags: ReadOptions, like: Fitted | None, known: Layout | None
    ) -> None:
        later = LaterReader(like, known, flags) if like and known else None
        self.raw = raw = FileRecords(split, flags, later.keys if later else ())
        self.labelled = [i for i, label in enumerate(raw.labels) if label is not None]
        self.labels = [label for label in raw.labels if label is not None]
        asking = [i for i, label in enumerate(raw.labels) if label is None]
        raw.labels = []
        if not raw.n:
            raise InputError("there are no rows")

        self.weights = raw.weights(self.labelled, flags.decimal)
        self.flags = flags.features(split.layout)
        records = later.read(raw) if later else recognise(raw, self.flags, raw.usual_mark)
        self.layout = _with_kinds(split.layout, records.fields)
        self.is_numeric = are_numbers(records) and (like is None or like.predictor.positional)
        self.feature_names = [str(x.name) for x in records.fields] if self.is_numeric else None
        self.records = taken(records, self.labelled)
        questions = taken(records, asking)

        unseen = count_unseen(records) if later else count_unseen(questions, self.records)
        self.facts = reading_facts(self.layout, records, raw.weights_name)
        self.gaps = count_gaps(records)
        doubts = [] if later else column_doubts(raw, records)
        if not later and flags.label is None:
            doubts += unlikely_label(self.labels)
        if not later and not self.layout.header and flags.header is None:
            doubts += lone_first_label(self.labels)
        self.doubts = unseen_remarks(unseen) + doubts + split.doubts
        del records
        as_rows = number_rows if self.is_numeric else mapping_rows
        self.unlabelled = as_rows(questions)
        self.numbers = number_rows(self.records) if self.is_numeric else None

    def rows(self) -> list[Row]:
        return mapping_rows(self.records) if self.numbers is None else self.numbers

    def columns(self, reference: Any) -> list[Hashable]:
        names = [name for name, _ in self.layout.columns]
        return [names[j] for j in column_places(reference, names)]

    def for_fit(self, X: list[Row] | None, features: Features | None) -> Any:
        if self.numbers is not None and (features is None or X is not None):
            return self._numbers_for_fit(self.numbers if X is None else X, features)
        if X is not None and not _are_same(X, self.rows()):
            return X
        return self._read_again(features) if features else self.records

    def _numbers_for_fit(self, X: list[Row], features: Features | None) -> Any:
        """Plain numbers need no encoder to be fitted."""
        if features is None or not _are_same(X, number_rows(self._read_again(Features()))):
            return X
        return self._read_again(features)

    def _read_again(self, features: Features) -> Records:
        """With these choices as well as the flags."""
        chosen = dict(vars(self.flags))
        for option in "text", "categorical", "drop":
            chosen[option] += tuple(x for x in getattr(features, option) if x in self.raw.columns)
        for option in "missing_values", "decimal", "day_first":
            if getattr(features, option) is not None:
                chosen[option] = getattr(features, option)
        if Features(**chosen) == self.flags and self.numbers is None:
            return self.records
        records = taken(recognise(self.raw, Features(**chosen), self.raw.usual_mark), self.labelled)
        records.order = list(self.raw.columns) if self.is_numeric else None
        return records

    def to_remember(
        self, fitted: Fitted, features: Features | None
    ) -> tuple[Layout, Encoder | None]:
        predictor, found = fitted.predictor, fitted.encoder
        names = [field.name for field in self.records.fields]
        if not found and self.is_numeric and [name for name, _ in predictor.terms] == names:
            found = Encoder(self.records.fields, [], names)
        if not found:  # the caller has changed the rows, and they were fitted as they stood
            positional = predictor.positional
            return self.layout, implied_encoder(self.layout, predictor.terms, positional=positional)
        layout = _with_kinds(self.layout, found.fields)
        if features is None and layout.format == "table":
            return layout, ForgivingEncoder(found.fields, found.order)
        takes_counts = features is None or features.ngrams > 1
        return layout, TableEncoder(
            found.fields, found.pairs, found.order, takes_counts=takes_counts
        )


def _with_kinds(layout: Layout, fields: Sequence[Field]) -> Layout:
    """Each column that was to be a feature has its field's kind, or else is dropped."""
    kinds = {str(field.name): layout_kind(field) for field in fields}
    columns = [
        (name, kinds.get(name, "drop") if kind in FEATURE_KINDS else kind)
        for name, kind in layout.columns
    ]
    has_commas = any(isinstance(x, Number) and x.decimal == "," for x in map(straight, fields))
    return layout._replace(columns=columns, decimal="," if has_commas else ".")


def _are_same(rows: list[Row], others: list[Row]) -> bool:
    """NaN is not equal to itself, but prints the same."""
    return len(rows) == len(others) and all(
        a == b or repr(a) == repr(b) for a, b in zip(rows, others)
    )

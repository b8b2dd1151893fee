"""Encoders for models from files, whose plain rows may leave columns out."""

from __future__ import annotations

from typing import Any, Hashable, Sequence
from warnings import warn

from ...errors import FitWarning, InputError
from ..text import words
from .fields import Counts, Field
from .shapes import Pair
from .whole import Encoder, Record


class SparseEncoder(Encoder):
    """For LIBSVM, where an index that is left out is 0."""

    def values(self, row: Any) -> Record:
        record = self.record(row)
        return self.read({name: record.get(name, 0.0) for name in self.names}, self.fields)


class TableEncoder(Encoder):
    """It takes the rows of `Dataset.X` too, which have counts of words in place of each text.

    If it `takes_counts`, so may any row.
    """

    def __init__(
        self,
        fields: Sequence[Field],
        pairs: Sequence[Pair],
        order: Sequence[Hashable] | None,
        *,
        takes_counts: bool,
    ) -> None:
        super().__init__(fields, pairs, order)
        self.takes_counts = takes_counts
        self.texts: list[Any] = [field for field in fields if field.kind == "text"]

    def values(self, row: Any) -> Record:
        record = self.record(row)
        needed = self.fields
        values = {}
        sources = getattr(row, "sources", {})  # the texts that a row of `Dataset.X` was made from
        for text in self.texts:
            if (sources or self.takes_counts) and not _has_text(record, text):
                names = [name for name in record if str(name).startswith(text.prefix)]
                counts = {x: record[x] for x in names if hasattr(record[x], "__abs__")}
                source = sources.get(text.name, "")
                is_unchanged = counts == words(source, text.prefix)
                values[text.name] = source if is_unchanged else _recounted(text, counts)
                if sources or (len(counts) == len(names) and (counts or not record)):
                    needed = [field for field in needed if field.name != text.name]

        present = [field for field in needed if field.name in record]
        if len(present) < len(needed):
            self.on_absence(record, needed)
        values.update(self.read(record, present))
        return values

    def on_absence(self, record: Record, needed: Sequence[Field]) -> None:
        raise InputError(self.what_it_lacks(record, needed))


def _recounted(text: Any, counts: Counts) -> Counts:
    """From words to a weighted text's tokens. In a script without spaces, one word is many."""
    if not hasattr(text, "ngrams"):
        return counts
    split: Counts = {}
    for word, count in counts.items():
        for name in text.names(str(word)[len(text.prefix) :]):
            split[name] = split.get(name, 0) + count
    return split


def _has_text(record: Record, text: Any) -> bool:
    """With no prefix, the column's name may be one of the words that were counted."""
    return text.name in record and bool(text.prefix or not isinstance(record[text.name], int))


class ForgivingEncoder(TableEncoder):
    """An absent column is 0, as in any plain row, but with a warning."""

    def __init__(self, fields: Sequence[Field], order: Sequence[Hashable] | None) -> None:
        super().__init__(fields, [], order, takes_counts=True)

    def on_absence(self, record: Record, needed: Sequence[Field]) -> None:
        if self.order and not self.names.issuperset(record):  # nor may such a plain row have these
            super().on_absence(record, needed)
        message = f"{self.what_it_lacks(record, needed)}. What it lacks counts as 0"
        warn(message, FitWarning, stacklevel=1)

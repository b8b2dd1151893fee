"""Records that are read, as the plain rows of `Dataset.X` and `stream`."""

from __future__ import annotations

from array import array
from typing import Any, Hashable

from ..features.encoder.fields import Text
from ..features.implied import layout_kind
from ..features.records import Records
from ..features.text import words
from .options import Row

BLOCK_ROWS = 1000


class CountedRow(dict):  # type: ignore[type-arg]
    """Its texts are there as counts of words. `sources` has the texts, which say more."""

    __slots__ = ("sources",)
    sources: dict[Hashable, str]

    def __init__(self, *cells: Any) -> None:
        super().__init__(*cells)
        self.sources = {}


def are_numbers(records: Records) -> bool:
    return all(layout_kind(field) == "number" for field in records.fields)


def number_rows(records: Records) -> list[Row]:
    """This empties the columns as it goes, so that no cell is held twice."""
    columns = [records.columns[field.name] for field in records.fields]
    backwards: list[Row] = []
    while columns[0]:
        block = zip(*(column[-BLOCK_ROWS:] for column in columns))
        backwards += reversed([array("d", row) for row in block])
        for column in columns:
            del column[-BLOCK_ROWS:]
    return backwards[::-1]


def mapping_rows(records: Records) -> list[Row]:
    """Numbers, then categories and dates, then words. A missing cell is NaN."""
    texts = [field for field in records.fields if isinstance(field, Text)]
    others = [field for field in records.fields if field not in texts]
    names: list[Hashable] = [
        x.name for x in sorted(others, key=lambda x: layout_kind(x) != "number")
    ]
    make = CountedRow if texts else dict
    rows: list[Any] = [make() for _ in range(records.n)]
    for row, cells in zip(rows, zip(*(records.columns[name] for name in names))):
        row.update(zip(names, cells))
    for field in texts:
        for row, text in zip(rows, records.columns[field.name]):
            row.update(words(text, field.prefix))
            row.sources[field.name] = text
    return rows


def taken(records: Records, places: list[int]) -> Records:
    """Some of the records; or the very same, if that is all of them."""
    if len(places) == records.n:
        return records
    columns: dict[Hashable, Any] = {}
    for name, values in records.columns.items():
        kept = [values[i] for i in places]
        columns[name] = array("d", kept) if isinstance(values, array) else kept
    return Records(columns, len(places), records.order, records.fields)

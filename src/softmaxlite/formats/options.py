"""What every reader takes, and what it gives."""

from __future__ import annotations

from os import PathLike
from typing import Any, BinaryIO, Iterator, Mapping, NamedTuple, Optional, Sequence, Tuple, Union

from ..features.choices import Features
from ..features.labels import Label
from ..features.layout import Layout

Source = Union[str, "PathLike[str]", BinaryIO]
Row = Union[Sequence[float], Mapping[int, float], Mapping[str, Union[float, str]]]
LabelledRows = Iterator[Tuple[Row, Optional[Label]]]  # a row with no label asks for one

DELIMITERS = {"tab": "\t", "semicolon": ";", "comma": ",", "space": " "}


class Purpose(NamedTuple):
    """Why a file is read: to hold it `whole`, or to answer its rows with a model's `classes`.

    The columns to `keep` are wanted as text.
    """

    classes: Sequence[Label] = ()
    keep: Sequence[str] = ()
    whole: bool = False


class ReadOptions(NamedTuple):
    """The data flags. What is not given is worked out from the content."""

    format: str | None = None
    encoding: str | None = None
    labels: Source | None = None
    # The rest apply to tables and JSON Lines. A column is a name, or a number from 1.
    label: str | int | None = None
    drop: Sequence[str | int] = ()
    text: Sequence[str | int] = ()
    categorical: Sequence[str | int] = ()
    header: bool | None = None
    delimiter: str | None = None
    decimal: str | None = None
    missing_values: Any = None
    day_first: bool | None = None
    weights: str | int | None = None

    def for_table(self) -> bool:
        """Was any option given that applies to records alone?"""
        splitting = self.label, self.header, self.delimiter, self.weights
        notation = self.decimal, self.missing_values, self.day_first
        is_given = [option is not None for option in splitting + notation]
        return any([self.drop, self.text, self.categorical, *is_given])

    def features(self, layout: Layout | None = None) -> Features:
        """Those that say how cells are read. A `layout` has the columns that they chose."""
        return Features(
            text=layout.named("text") if layout else (),
            categorical=layout.named("category") if layout else (),
            missing_values=self.missing_values,
            decimal=self.decimal,
            day_first=self.day_first,
        )

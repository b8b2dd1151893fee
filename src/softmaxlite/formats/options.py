"""What every reader takes, and what it gives."""

from __future__ import annotations

from abc import ABC, abstractmethod
from os import PathLike
from typing import (
    Any,
    BinaryIO,
    Iterator,
    List,
    Mapping,
    NamedTuple,
    Optional,
    Sequence,
    Tuple,
    Union,
)

from ..data.labels import Label
from ..errors import InputError
from ..layout import Layout
from ..records.options import NAMING, Features

Source = Union[str, "PathLike[str]", BinaryIO]
Row = Union[Sequence[float], Mapping[int, float], Mapping[str, Union[float, str]]]
LabelledRows = Iterator[Tuple[Row, Optional[Label]]]  # a row with no label asks for one
CellRows = Iterator[Tuple[int, List[Any]]]  # the line that each starts on, and its cells

DELIMITERS = {"tab": "\t", "semicolon": ";", "comma": ",", "space": " "}


class Hints(NamedTuple):
    """What a reader is told beside the flags. It has nothing else of a model."""

    layout: Layout | None = None  # of the training file, if this is a prediction file
    needed: Sequence[str] = ()  # the columns that it must then have
    may_be_contest: bool = True  # are they all numbers, with no other column but the label?
    takes_sequences: bool = True  # may a row of numbers be a sequence, and not a mapping?
    classes: Sequence[Label] = ()  # the model's
    may_be_texts: bool = False  # may each line be one whole text?
    answers_all: bool = False  # does every row get an answer, whatever its label?
    keep: Sequence[str] = ()  # the columns that are wanted as they were written
    whole: bool = False  # is it all to be held in memory?


class Numbers(NamedTuple):
    """An open file whose rows are plain from the start: the contest format, LIBSVM or IDX."""

    layout: Layout
    rows: LabelledRows


class Split(ABC):
    """An open file of named columns, whose cells are raw: a table, JSON Lines or labelled lines."""

    layout: Layout
    notices: list[str]  # they may grow until the last row is read
    unit = "line"  # what a row's number counts, for messages
    has_row_names = False  # is the first column only what pandas or R calls each row?
    n_spare = 0  # last columns that have no name and few cells, and so are not the label

    @abstractmethod
    def rows(self, names: Sequence[str], needed: Sequence[int], label: int | None) -> CellRows:
        """With a cell for each of these names, of which some are `needed`, and one is the label."""


class ReadOptions(NamedTuple):
    """The data flags. What is not given is worked out from the content."""

    format: str | None = None
    encoding: str | None = None
    labels: Source | None = None
    # The rest apply to tables and JSON Lines. A column is a name, or a number from 1.
    label: str | int | None = None
    drop: Sequence[str | int] = ()
    use: Sequence[str | int] = ()
    numeric: Sequence[str | int] = ()
    text: Sequence[str | int] = ()
    categorical: Sequence[str | int] = ()
    header: bool | None = None
    delimiter: str | None = None
    decimal: str | None = None
    missing_values: Any = None
    day_first: bool | None = None
    weights: str | int | None = None

    @classmethod
    def from_keywords(cls, options: dict[str, Any]) -> ReadOptions:
        for name in options:
            if name not in cls._fields:
                raise InputError(f"{name!r} is not an option: use one of {list(cls._fields)}")
        return cls(**options)

    def named_columns(self) -> list[str | int]:
        """Those that are given a kind, or are used or dropped."""
        return [reference for option in NAMING for reference in getattr(self, option)]

    def for_table(self) -> bool:
        """Was any option given that applies to records alone?"""
        splitting = self.label, self.header, self.delimiter, self.weights
        notation = self.decimal, self.missing_values, self.day_first
        is_given = [option is not None for option in splitting + notation]
        return bool(self.named_columns()) or any(is_given)

    def notation(self) -> Features:
        """Those that say how cells are written."""
        return Features(
            missing_values=self.missing_values, decimal=self.decimal, day_first=self.day_first
        )

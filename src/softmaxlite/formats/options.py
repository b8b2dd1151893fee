"""What every reader takes, and what it gives."""

from __future__ import annotations

from os import PathLike
from typing import BinaryIO, Iterator, Mapping, NamedTuple, Optional, Sequence, Tuple, Union

from ..features.labels import Label

Source = Union[str, "PathLike[str]", BinaryIO]
Row = Union[Sequence[float], Mapping[int, float], Mapping[str, Union[float, str]]]
LabelledRows = Iterator[Tuple[Row, Optional[Label]]]  # a row with no label asks for one


class ReadOptions(NamedTuple):
    """The data flags. What is not given is worked out from the content."""

    format: str | None = None
    encoding: str | None = None
    labels: Source | None = None
    # The rest apply to tables alone. A column is a name, or a number from 1.
    label: str | int | None = None
    drop: Sequence[str | int] = ()
    text: Sequence[str | int] = ()
    categorical: Sequence[str | int] = ()
    header: bool | None = None
    delimiter: str | None = None
    decimal: str | None = None

    def for_table(self) -> bool:
        """Was any option given that applies to tables alone?"""
        single = self.label, self.header, self.delimiter, self.decimal
        return any([self.drop, self.text, self.categorical]) or any(x is not None for x in single)

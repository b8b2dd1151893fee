"""How a data file is written. formats/ finds that out, and storage/ saves it with a model."""

from __future__ import annotations

from typing import NamedTuple, Sequence

FORMATS = "contest", "lines", "table", "jsonl", "libsvm", "idx"
CELL_FORMATS = "lines", "table", "jsonl"  # named columns of raw cells; the others have numbers


class Layout(NamedTuple):
    """A model keeps its training file's, so that a prediction file can be read alike."""

    format: str
    encoding: str = "utf-8"
    columns: Sequence[str] = ()  # all of them, though a model may use only some
    label: str | None = None  # the name of that column
    header: bool = False
    delimiter: str = " "  # a space stands for any run of white space
    shape: Sequence[int] = ()  # of one IDX row

    def usual_decimal(self) -> str:
        """Semicolons go with decimal commas, and commas with decimal points."""
        return {";": ",", ",": "."}.get(self.delimiter, "")

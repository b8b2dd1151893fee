"""How a model's training file was read."""

from __future__ import annotations

from typing import NamedTuple, Sequence

FORMATS = ("contest", "table", "jsonl", "libsvm", "idx")
FEATURE_KINDS = ("number", "category", "date", "text")
KINDS = (*FEATURE_KINDS, "label", "drop")


class Layout(NamedTuple):
    """Saved with a model, so that later files are read as its training file was."""

    format: str
    encoding: str = "utf-8"
    columns: Sequence[tuple[str, str]] = ()  # each one's name and kind
    header: bool = False
    delimiter: str = " "  # a space stands for any run of white space
    decimal: str = "."
    shape: Sequence[int] = ()  # of one IDX row

    def named(self, *kinds: str) -> list[str]:
        return [name for name, kind in self.columns if kind in kinds]

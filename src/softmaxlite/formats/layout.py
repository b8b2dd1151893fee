"""How the caller wants a file read, and how one was read."""

from __future__ import annotations

from typing import Any, Iterator, NamedTuple, Sequence, Tuple

FORMATS = ("contest", "table", "libsvm", "idx")
FEATURE_KINDS = ("number", "category", "text")
KINDS = (*FEATURE_KINDS, "label", "drop")

Rows = Iterator[Tuple[Any, Any]]  # each row with its label, which is None if it asks for one


class Options(NamedTuple):
    """The data flags. What is not given is worked out from the content."""

    format: str | None = None
    encoding: str | None = None
    labels: Any = None
    # The rest apply to tables alone. A column is a name, or a number from 1.
    label: str | int | None = None
    drop: Sequence[str | int] = ()
    text: Sequence[str | int] = ()
    categorical: Sequence[str | int] = ()
    header: bool | None = None
    delimiter: str | None = None
    decimal: str | None = None

    def for_table(self) -> bool:
        return any(option not in (None, (), []) for option in self[3:])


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

    def word_prefix(self, name: str) -> str:
        """What keeps a text column's words apart from other features, if there are any."""
        return f"{name}:" if len(self.named(*FEATURE_KINDS)) > 1 else ""

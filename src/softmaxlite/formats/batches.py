"""An open file as a series of short ones, so that memory does not grow with its rows."""

from __future__ import annotations

from itertools import chain, islice
from typing import Callable, Iterator, Sized, TypeVar, Union, cast

from .cells import Split
from .reader import Numbers

# A batch is large enough to repay packing.
BATCH_ROWS = 2000
BATCH_CELLS = 2_000_000

Item = TypeVar("Item")
File = TypeVar("File", bound=Union[Numbers, Split])


def in_batches(file: File) -> Iterator[File]:
    """Each must be read to its end before the next is asked for."""
    if isinstance(file, Split):
        for lines in _parts(file.lines, lambda line: line[1]):
            yield cast(File, file._replace(lines=lines))
    else:
        for rows in _parts(file.rows, lambda row: row[0]):
            yield cast(File, file._replace(rows=rows))


def _parts(items: Iterator[Item], cells_of: Callable[[Item], Sized]) -> Iterator[Iterator[Item]]:
    for first in items:
        size = min(BATCH_ROWS, BATCH_CELLS // (len(cells_of(first)) + 1) + 1)
        yield chain([first], islice(items, size - 1))

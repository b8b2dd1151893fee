"""The limit on the cells of a file that is to be held in memory."""

from __future__ import annotations

import io
import os
from typing import BinaryIO

from ..features.lists import MAX_CELLS, check_size
from .options import Source
from .sniff import first_records, guess_delimiter, table_width

PIECE = 2**20  # bytes
PLAIN_FILES = io.BufferedReader, io.BufferedRandom, io.BytesIO, io.FileIO


def can_rewind(source: Source) -> bool:
    if isinstance(source, (str, os.PathLike)):
        return os.path.isfile(source)
    is_plain = type(source) in PLAIN_FILES  # a wrapper, as gzip's, may promise more than it can do
    return is_plain and source.seekable() and source.tell() == 0


def check_file_size(file: BinaryIO, form: str, head: list[str], delimiter: str | None) -> None:
    """Count the cells in the bytes, which is some fifty times quicker than reading them."""
    place = file.tell()
    file.seek(MAX_CELLS)
    if file.read(1):  # a cell takes at least a byte
        file.seek(0)
        _count_cells(file, *_outline(form, head, delimiter))
    file.seek(place)


def _outline(form: str, head: list[str], delimiter: str | None) -> tuple[list[bytes], int]:
    """The marks of which a cell has one, and the most cells in a line."""
    if form == "libsvm":
        return [b":"], MAX_CELLS
    if form == "jsonl":
        return [b","], max(line.count(",") for line in head) + 1
    delimiter = " " if form == "contest" else delimiter or guess_delimiter(head)
    marks = [b" ", b"\t"] if delimiter == " " else [delimiter.encode()]
    return marks, table_width(first_records(head, delimiter))


def _count_cells(file: BinaryIO, marks: list[bytes], width: int) -> None:
    """Padding and texts have spare marks, and blank lines no cells: so take the lesser count."""
    n_lines = n_marks = 0
    while piece := file.read(PIECE):
        n_lines += piece.count(b"\n") or piece.count(b"\r")
        n_marks += sum(map(piece.count, marks))
        check_size(min(n_marks + n_lines, n_lines * width))

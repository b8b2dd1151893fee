"""IDX, MNIST's format: two zero bytes, a type, the number of sizes, the sizes, then the values."""

from __future__ import annotations

from itertools import chain, repeat
from math import prod
from struct import calcsize, unpack
from typing import Any, BinaryIO, Iterable, Iterator, Sequence

from ..data.arrays import MAX_CELLS
from ..errors import InputError
from .options import LabelledRows, Source
from .source import opened

TYPES = {0x08: "B", 0x09: "b", 0x0B: "h", 0x0C: "i", 0x0D: "f", 0x0E: "d"}
PIECE = 2**20  # bytes read at a time, so that a false header allocates no more than the file holds


def read_idx(source: Source) -> list[Any]:
    """A file of one dimension as numbers; of more, as flat rows (`bytes`, if the values are)."""
    with opened(source) as file:
        code, shape = _header(file)
        rows = _rows(file, code, shape)
        return list(rows if len(shape) > 1 else chain.from_iterable(rows))


def idx_rows(file: BinaryIO, labels_source: Source | None) -> tuple[list[int], LabelledRows]:
    """The shape of a row, and the rows with their labels."""
    code, shape = _header(file)
    labels: Iterable[float | None] = repeat(None)
    if labels_source is not None:
        with opened(labels_source) as other:
            label_code, label_shape = _header(other)
            if prod(label_shape[1:]) > 1:
                raise InputError("--labels holds images, not labels: are the two files swapped?")
            if label_shape[0] != shape[0]:
                raise InputError(f"the counts differ: {label_shape[0]} labels for {shape[0]} rows")
            labels = list(chain.from_iterable(_rows(other, label_code, label_shape)))
    return shape[1:], zip(_rows(file, code, shape), labels)


def _header(file: BinaryIO) -> tuple[str, list[int]]:
    magic = file.read(4)
    if len(magic) < 4 or magic[:2] != b"\0\0" or magic[2] not in TYPES or not magic[3]:
        raise InputError(f"this is not an IDX file: it begins with the bytes {magic.hex(' ')!r}")
    sizes = file.read(4 * magic[3])
    if len(sizes) < 4 * magic[3]:
        raise InputError("the IDX header is cut short")
    shape = list(unpack(f">{magic[3]}I", sizes))
    if not 0 < prod(shape[1:]) <= MAX_CELLS / (shape[0] or 1):
        raise InputError(
            f"the IDX header states {shape!r:.80} values, outside the limit of 1 to"
            f" {MAX_CELLS:,}: the file is too large, or its payload is too short"
        )
    return TYPES[magic[2]], shape


def _rows(file: BinaryIO, code: str, shape: list[int]) -> Iterator[Sequence[float]]:
    form = f">{prod(shape[1:])}{code}"
    size = calcsize(form)
    for i in range(shape[0]):
        data = b"".join([file.read(min(PIECE, size - at)) for at in range(0, size, PIECE)])
        if len(data) < size:
            raise InputError(f"the IDX payload is short: it has {i} of its {shape[0]} rows")
        yield data if code == "B" else list(unpack(form, data))
    if file.read(1):
        raise InputError(f"the IDX payload is longer than the {shape[0]} rows in its header")

"""A Python integer as an array that C loops over.

Write the numbers 1, 2, 3 side by side in *lanes* of three decimal digits, as 003002001.
Times 7, that is 021014007: one multiplication has scaled every lane. Adding two such integers
adds them lane by lane. So a whole matrix-vector product is a few operations on long integers, at
under a nanosecond for each 30 bits, where a loop over floats takes thirty for each number.

Negative lanes borrow from their neighbours, but the borrowing can be undone. The one thing that
cannot is a lane outgrowing its space, so `combine` proves that none will before it multiplies.

>>> lanes = Lanes(width=1, headroom=2, stride=1)
>>> a, b = lanes.pack(bytes([1, 2, 3])), lanes.pack(bytes([10, 0, 255]))
>>> hex(a)
'0x3000002000001'
>>> lanes.combine([a, b], [7, -1], count=3)
[-3, 14, -234]
"""

from __future__ import annotations

from collections import defaultdict
from functools import reduce
from itertools import compress
from operator import add, mul
from struct import unpack
from typing import Sequence


class Lanes:
    """Lanes for unsigned numbers of `width` bytes, with `headroom` more bytes for their sums.

    The numbers arrive little-endian, one every `stride` bytes.
    """

    def __init__(self, width: int, headroom: int, stride: int) -> None:
        self.width = width
        self.size = width + headroom
        self.stride = stride
        # Each number is below 256^width. If the multipliers' sizes sum to no more than this, each
        # result is below 256^size / 2 in size: it fits its lane, sign included.
        self.budget = 256**headroom // 2

    def pack(self, numbers: bytes) -> int:
        """One long integer that holds all the numbers."""
        spaced = bytearray(len(numbers) // self.stride * self.size)
        for byte in range(self.width):
            spaced[byte :: self.size] = numbers[byte :: self.stride]
        return int.from_bytes(spaced, "little")

    def across(self, columns: Sequence[bytes]) -> list[int]:
        """One long integer for each row of these columns."""
        length = self.size * len(columns)
        spaced = bytearray(sum(map(len, columns)) // self.stride * self.size)
        for j, numbers in enumerate(columns):
            for byte in range(self.width):
                spaced[j * self.size + byte :: length] = numbers[byte :: self.stride]
        return _integers(spaced, length or 1, signed=False)

    def unpack(self, packed: int, count: int) -> list[int]:
        """The signed values in the first `count` lanes."""
        size = self.size
        # Adding half a lane's range to every lane makes each positive, which repays the borrows.
        # Flipping the same bits back leaves each lane in two's complement.
        halves = int.from_bytes((bytes(size - 1) + b"\x80") * count, "little")
        data = ((packed + halves) ^ halves).to_bytes(size * count, "little")
        if size > 8:
            return _integers(data, size, signed=True)
        # Widen to 8 bytes, repeating the sign bit, so that struct can read them all in one call.
        wide = bytearray(8 * count)
        signs = data[size - 1 :: size].translate(_SIGNS)
        for byte in range(8):
            wide[byte::8] = data[byte::size] if byte < size else signs
        return list(unpack(f"<{count}q", wide))

    def combine(self, vectors: Sequence[int], multipliers: list[int], count: int) -> list[int]:
        """The exact sum of multiplier * vector, lane by lane, for multipliers of any size."""
        vectors, multipliers = list(compress(vectors, multipliers)), list(filter(None, multipliers))
        total, n = sum(map(abs, multipliers)), len(multipliers)
        if total <= self.budget:
            if total > n * n:
                return self.unpack(sum(map(mul, vectors, multipliers)), count)
            # Small multipliers repeat, and adding is cheaper than multiplying: 3a + 3b = 3(a + b).
            groups = defaultdict(list)
            for multiplier, vector in zip(multipliers, vectors):
                groups[multiplier].append(vector)
            return self.unpack(sum(m * reduce(add, group) for m, group in groups.items()), count)
        if total <= 64 * n:  # over budget through their number: take half at a time
            first = self.combine(vectors[: n // 2], multipliers[: n // 2], count)
            second = self.combine(vectors[n // 2 :], multipliers[n // 2 :], count)
            return list(map(add, first, second))
        high = [(m + 64) >> 7 for m in multipliers]  # or through their size: seven bits at a time
        low = self.combine(vectors, [m - 128 * h for m, h in zip(multipliers, high)], count)
        return [128 * a + b for a, b in zip(self.combine(vectors, high, count), low)]


def _integers(data: bytes | bytearray, size: int, *, signed: bool) -> list[int]:
    starts = range(0, len(data), size)
    return [int.from_bytes(data[i : i + size], "little", signed=signed) for i in starts]


_SIGNS = bytes(128) + b"\xff" * 128

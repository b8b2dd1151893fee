"""A Python integer as an array that C loops over.

Write the numbers 1, 2, 3 side by side in *lanes* of three decimal digits, as 003002001.
Times 7, that is 021014007: one multiplication has scaled every lane. Adding two such integers
adds them lane by lane. So a whole matrix-vector product is a few operations on long integers, at
about a nanosecond for each 30 bits, where a loop over floats takes thirty for each number.

Negative lanes borrow from their neighbours, but the borrowing can be undone. The one thing that
cannot is a lane outgrowing its space, so `combine` proves that none will before it multiplies.

>>> lanes = Lanes(width=1, headroom=2)
>>> a, b = lanes.pack([bytes([1, 2, 3, 10, 0, 255])], count=3)
>>> hex(a)
'0x3000002000001'
>>> list(lanes.combine([a, b], [7, -1], count=3))
[-3, 14, -234]
"""

from __future__ import annotations

from functools import lru_cache
from itertools import compress
from operator import add, mul
from struct import unpack
from typing import Sequence


class Lanes:
    """Lanes for unsigned numbers of `width` bytes, with `headroom` more bytes for their sums."""

    def __init__(self, width: int, headroom: int) -> None:
        self.width = width
        self.size = width + headroom
        # Each number is below 256^width. If the multipliers' sizes sum to no more than this, each
        # result is below 256^size / 2 in size: it fits its lane, sign included.
        self.budget = 256**headroom // 2

    def pack(self, planes: Sequence[bytes], count: int) -> list[int]:
        """Long integers of `count` lanes each. `planes[b]` holds byte b of every number."""
        spaced = bytearray(len(planes[0]) * self.size)
        for byte, plane in enumerate(planes):
            spaced[byte :: self.size] = plane
        data, length, from_bytes = bytes(spaced), count * self.size, int.from_bytes
        return [from_bytes(data[i : i + length], "little") for i in range(0, len(data), length)]

    def unpack(self, packed: int, count: int) -> Sequence[int]:
        """The signed values in the first `count` lanes."""
        size = self.size
        # Adding half a lane's range to every lane makes each positive, which repays the borrows.
        # Flipping the same bits back leaves each lane in two's complement.
        halves = _halves(size, count)
        data = ((packed + halves) ^ halves).to_bytes(size * count, "little")
        if size > 8:
            starts = range(0, len(data), size)
            return [int.from_bytes(data[i : i + size], "little", signed=True) for i in starts]
        # Widen to 4 or 8 bytes, repeating the sign bit, so that struct reads all in one call.
        whole, code = (4, "i") if size <= 4 else (8, "q")
        if size < whole:
            wide = bytearray(whole * count)
            signs = data[size - 1 :: size].translate(_SIGNS)
            for byte in range(whole):
                wide[byte::whole] = data[byte::size] if byte < size else signs
            data = bytes(wide)
        return unpack(f"<{count}{code}", data)

    def combine(self, vectors: Sequence[int], multipliers: list[int], count: int) -> Sequence[int]:
        """The exact sum of multiplier * vector, lane by lane, for multipliers of any size."""
        vectors, multipliers = list(compress(vectors, multipliers)), list(filter(None, multipliers))
        total, n = sum(map(abs, multipliers)), len(multipliers)
        if total <= self.budget:
            return self.unpack(sum(map(mul, vectors, multipliers)), count)
        if total <= 8 * self.budget and n > 1:  # a little over budget: take half at a time
            first = self.combine(vectors[: n // 2], multipliers[: n // 2], count)
            second = self.combine(vectors[n // 2 :], multipliers[n // 2 :], count)
            return list(map(add, first, second))
        # Far over: the low bits of each multiplier, as many as fit, and then the rest.
        base = max(self.budget // n, 4)
        high = [(m + base // 2) // base for m in multipliers]
        low = self.combine(vectors, [m - base * h for m, h in zip(multipliers, high)], count)
        return [base * a + b for a, b in zip(self.combine(vectors, high, count), low)]


@lru_cache(maxsize=512)
def _halves(size: int, count: int) -> int:
    return int.from_bytes((bytes(size - 1) + b"\x80") * count, "little")


_SIGNS = bytes(128) + b"\xff" * 128

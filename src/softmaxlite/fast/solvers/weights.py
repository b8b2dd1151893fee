"""The dual's weights: for each column, one for each class. A visit reads a row's, and adds to them.

On CPython a column's weights share the lanes of one integer, so all classes cost little more than
one. PyPy compiles loops over floats, and gains nothing from long integers, so there they are lists.
"""

from __future__ import annotations

from operator import mul
from struct import Struct
from sys import byteorder
from typing import Sequence

Whole = Sequence[int]
Floats = Sequence[float]

ROUNDER = 1.5 * 2**52  # adding this rounds a float, whose low bits are then that integer


class ListWeights:
    """A row is its columns' `places`, and its `codes` there."""

    def __init__(self, width: int, n_classes: int) -> None:
        self.flat = [0.0] * (width * n_classes)
        self.n_classes = n_classes

    def column(self, j: int) -> Floats:
        return self.scores([j], [1])

    def scores(self, places: Whole, codes: Whole) -> Floats:
        flat, scores = self.flat, [0.0] * self.n_classes
        for at, j in enumerate(places):
            start, code = j * len(scores), float(codes[at])
            for k in range(len(scores)):
                scores[k] += code * flat[start + k]
        return scores

    def add(self, places: Whole, codes: Whole, size: float, moves: Floats) -> None:
        """To each class's weights, the row times `size` times that class's move."""
        flat = self.flat
        for at, j in enumerate(places):
            start, amount = j * len(moves), codes[at] * size
            for k in range(len(moves)):
                flat[start + k] += amount * moves[k]


class LaneWeights:
    """The same, in whole numbers."""

    def __init__(self, width: int, n_classes: int) -> None:
        self.columns = [0] * width
        self.integers, self.floats = Struct(f"{n_classes}q"), Struct(f"{n_classes}d")
        self.signs = int.from_bytes((bytes(7) + b"\x80") * n_classes, "little")
        self.zeros = int.from_bytes(self.floats.pack(*[ROUNDER] * n_classes), byteorder)

    def column(self, j: int) -> Floats:
        return self._unpacked(self.columns[j])

    def scores(self, places: Whole, codes: Whole) -> Floats:
        return self._unpacked(sum(map(mul, codes, map(self.columns.__getitem__, places))))

    def add(self, places: Whole, codes: Whole, size: float, moves: Floats) -> None:
        rounded = self.floats.pack(*[ROUNDER + size * move for move in moves])
        change, columns = int.from_bytes(rounded, byteorder) - self.zeros, self.columns
        for j, code in zip(places, codes):
            columns[j] += code * change

    def _unpacked(self, packed: int) -> Floats:
        """By way of two's complement: see `Lanes.unpack`."""
        lanes = (packed + self.signs) ^ self.signs
        return self.integers.unpack(lanes.to_bytes(self.integers.size, byteorder))

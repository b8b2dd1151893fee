"""Sparse rows in whole numbers, for the dual. A text never passes through columns."""

from __future__ import annotations

from array import array
from collections import Counter
from math import hypot, sqrt
from typing import Dict, Iterable, List, Sequence, Tuple

from ..data.samples import Samples
from ..data.terms import with_zeros
from ..features.columns import Text
from ..features.text import TEXT_LENGTH, tf_idf
from ..linalg import Vector
from .measure import Measured

CODES_PER_UNIT = 2**14

CodedRow = Tuple[List[int], Sequence[int], float]  # places, codes, and the square of its length


class CodedRows(Dict[int, CodedRow]):
    """Each is finished when it is first asked for, so that a time limit finds a model under way.

    The columns are rescaled to have a ridge of 1 / n. A code is a cell times its column's scale.
    """

    def __init__(self, samples: Samples, columns: Iterable[Measured], ridge: Vector) -> None:
        """`ridge` is one class's: for these columns, the texts' terms, and any intercept."""
        self.samples = samples
        n = samples.n
        self.has_intercept = not ridge[-1]
        self.intercept_ridge = min(filter(None, ridge))
        self.scales = [CODES_PER_UNIT / sqrt(n * (x or self.intercept_ridge)) for x in ridge]

        self.places: list[list[int]] = [[] for _ in range(n)]
        self.cells = [array("d") for _ in range(n)]
        width = 0
        for x in columns:
            centre, unit, _ = x.scaling
            factor = self.scales[width] / unit
            for i, value in zip(*(with_zeros(x.column, n) if centre else x.column)):
                if value != centre:
                    self.places[i].append(width)
                    self.cells[i].append((value - centre) * factor)
            width += 1
        longest = max(hypot(*cells) for cells in self.cells)

        self.idfs = [0.0] * width
        self.texts: list[tuple[Text, dict[str, int], float]] = []
        for text in samples.X.text_columns():
            places = {name: j for j, name in enumerate(text.frequencies, len(self.idfs))}
            if places:
                size = TEXT_LENGTH * self.scales[len(self.idfs)]
                self.idfs += text.idfs()
                self.texts.append((text, places, size))
                longest = hypot(longest, size)
        self.longest = hypot(longest, self.scales[-1]) / CODES_PER_UNIT

    def __missing__(self, i: int) -> CodedRow:
        places, cells = self.places[i], self.cells[i].tolist()
        del self.cells[i][:]
        for text, place_of, size in self.texts:
            counts = Counter(self.samples.X.tokens(text, i))
            found = list(map(place_of.__getitem__, counts))
            places += found
            cells += tf_idf(counts.values(), map(self.idfs.__getitem__, found), size)
        if self.has_intercept:
            places.append(len(self.scales) - 1)
            cells.append(self.scales[-1])
        codes = array("i", map(float.__round__, cells))
        row = self[i] = places, codes, (hypot(*cells) / CODES_PER_UNIT) ** 2
        return row

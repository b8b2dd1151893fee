"""Sparse rows in whole numbers, for the dual. A text never passes through columns."""

from __future__ import annotations

from array import array
from collections import Counter
from functools import lru_cache
from math import hypot, log, sqrt
from typing import Dict, Iterable, List, Sequence, Tuple

from ..features.columns import with_zeros
from ..features.encoder.fields import TEXT_SIZE, WeightedText
from ..features.examples import Examples
from ..features.learning import weighted_texts
from ..linalg import Vector, times
from .measure import Measured

CODES_PER_UNIT = 2**14

CodedRow = Tuple[List[int], Sequence[int], float]  # places, codes, and the square of its length


@lru_cache(None)
def _damped(count: int) -> float:
    return 1 + log(count)


class CodedRows(Dict[int, CodedRow]):
    """Each is finished when it is first asked for, so that a time limit finds a model under way.

    The columns are rescaled to have a ridge of 1 / n. A code is a cell times its column's scale.
    """

    def __init__(self, examples: Examples, columns: Iterable[Measured], ridge: Vector) -> None:
        """`ridge` is one class's: for these columns, the texts' terms, and any intercept."""
        self.examples = examples
        n = examples.n
        self.has_intercept = not ridge[-1]
        self.intercept_ridge = min(filter(None, ridge))
        self.scales = [CODES_PER_UNIT / sqrt(n * (x or self.intercept_ridge)) for x in ridge]

        self.places: list[list[int]] = [[] for _ in range(n)]
        self.cells = [array("d") for _ in range(n)]
        width = 0
        for x in columns:
            centre, unit, _ = x.scale
            factor = self.scales[width] / unit
            for i, value in zip(*(with_zeros(x.column, n) if centre else x.column)):
                if value != centre:
                    self.places[i].append(width)
                    self.cells[i].append((value - centre) * factor)
            width += 1
        longest = max(hypot(*cells) for cells in self.cells)

        self.rarities = [0.0] * width
        self.texts: list[tuple[WeightedText, dict[str, int], float]] = []
        for field in weighted_texts(examples.encoder):
            places = {name: j for j, name in enumerate(field.frequencies, len(self.rarities))}
            if places:
                size = sqrt(TEXT_SIZE) * self.scales[len(self.rarities)]
                self.rarities += map(field.rarity, places)
                self.texts.append((field, places, size))
                longest = hypot(longest, size)
        self.longest = hypot(longest, self.scales[-1]) / CODES_PER_UNIT

    def __missing__(self, i: int) -> CodedRow:
        places, cells = self.places[i], self.cells[i].tolist()
        del self.cells[i][:]
        for field, place_of, size in self.texts:  # as `WeightedText.terms` has it
            counts = Counter(self.examples.token_names(field, i))
            found = list(map(place_of.__getitem__, counts))
            sizes = times(map(_damped, counts.values()), map(self.rarities.__getitem__, found))
            factor = size / (hypot(*sizes) or 1)
            places += found
            cells += [x * factor for x in sizes]
        if self.has_intercept:
            places.append(len(self.scales) - 1)
            cells.append(self.scales[-1])
        codes = array("i", map(float.__round__, cells))
        row = self[i] = places, codes, (hypot(*cells) / CODES_PER_UNIT) ** 2
        return row

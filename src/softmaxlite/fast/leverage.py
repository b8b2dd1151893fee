"""Each row's leverage: how many ordinary rows it counts for, when the Hessian is sampled.

A row with an outlier, or with a term that few rows have, gives the objective curvature in a
direction of its own. No other row can stand in for it, so it must be drawn more readily.
"""

from __future__ import annotations

import re
from array import array
from itertools import compress
from random import Random
from typing import Iterable, Sequence

from ..data.rows import with_zeros
from ..linalg import Vector
from .measure import Measured

UNUSUAL = 8  # spreads from the centre
MOST_UNUSUAL = 0.1  # of a column; if more is far off, that is its shape, and no accident
FURTHEST = 1e15  # spreads that are counted, which keeps sums of their squares finite


def row_leverages(columns: Iterable[Measured], n: int, width: int) -> array[float]:
    """An ordinary row's squares, in spreads, add up to about `width`."""
    leverages = array("d", [1]) * n
    for x in columns:
        centre, _, spread = x.robust
        low, high = centre - UNUSUAL * spread, centre + UNUSUAL * spread
        if not spread or low <= x.low <= x.high <= high:
            continue
        rows, values = with_zeros(x.column, n) if centre else x.column
        if isinstance(values, bytearray):
            table = bytes(not low <= code * x.step <= high for code in range(256))
            rows = [found.start() for found in re.finditer(b"\1", values.translate(table))]
            values = [values[i] for i in rows]
        elif len(rows) >= MOST_UNUSUAL * n:
            is_unusual = [not low <= value <= high for value in values]
            rows, values = list(compress(rows, is_unusual)), list(compress(values, is_unusual))
        if len(rows) < MOST_UNUSUAL * n:
            for i, value in zip(rows, values):
                distance = min(abs(value * x.step - centre) / spread, FURTHEST)
                leverages[i] += distance * distance / width
    return leverages


def thinned(
    curvatures: dict[int, float], leverages: Sequence[float], size: float
) -> tuple[list[int], Vector]:
    """About `size` rows, drawn by their curvature, which is raised to make up for the rest."""
    if len(curvatures) > size:
        random = Random(0).random
        rate = size / (sum(curvatures.values()) or 1.0)
        curvatures = {
            i: max(curvature, 1 / (rate * leverages[i]))
            for i, curvature in curvatures.items()
            if rate * leverages[i] * curvature > random()
        }
    return list(curvatures) or [0], list(curvatures.values()) or [0.0]

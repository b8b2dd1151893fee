"""How many ordinary rows each row counts for, when the Hessian is sampled.

A row with an outlier, or with a term that few rows have, bends the objective in a direction of
its own. No other row can stand in for it, so it must be drawn more readily.
"""

from __future__ import annotations

from array import array
from itertools import compress
from typing import Iterable

from ..data.terms import with_zeros
from .measure import Measured

UNUSUAL = 8  # spreads from the centre
MOST_UNUSUAL = 0.1  # of a column; if more is far off, that is its shape, and no accident
FURTHEST = 1e15  # spreads that are counted, which keeps sums of their squares finite


def row_reach(columns: Iterable[Measured], n: int, width: int, step: float) -> array[float]:
    """An ordinary row's squares, in spreads, add up to about `width`. Values are times `step`."""
    reach = array("d", [1]) * n
    for x in columns:
        centre, _, spread = x.robust
        low, high = centre - UNUSUAL * spread, centre + UNUSUAL * spread
        if not spread or low <= x.low <= x.high <= high:
            continue
        rows, values = with_zeros(x.column, n) if centre else x.column
        if isinstance(values, bytearray):
            unusual = values.translate(bytes(not low <= code * step <= high for code in range(256)))
            rows, values = list(compress(rows, unusual)), list(compress(values, unusual))
        elif len(rows) >= MOST_UNUSUAL * n:
            is_unusual = [not low <= value <= high for value in values]
            rows, values = list(compress(rows, is_unusual)), list(compress(values, is_unusual))
        if len(rows) < MOST_UNUSUAL * n:
            for i, value in zip(rows, values):
                distance = (value * step - centre) / spread
                reach[i] += distance * distance / width if abs(distance) < FURTHEST else FURTHEST**2
    return reach

"""Fetching many items of a sequence in one call into C."""

from __future__ import annotations

from operator import itemgetter
from typing import Callable, Sequence

Gather = Callable[[Sequence[float]], Sequence[float]]


def gatherer(indices: Sequence[int]) -> Gather:
    """A function that gathers these items from a sequence.

    >>> gatherer([2, 0])([7, 8, 9]), gatherer([1])([7, 8]), gatherer([])([7, 8])
    ((9, 7), [8], [])
    """
    if len(indices) > 1:
        return itemgetter(*indices)
    # Given one index, itemgetter would return the item, and not a sequence of it.
    return itemgetter(slice(indices[0], indices[0] + 1) if indices else slice(0))

"""One column of X, as kernels receive it."""

from __future__ import annotations

from operator import itemgetter
from typing import Any, Callable, NamedTuple, Sequence

from ..linalg import Vector


class Column(NamedTuple):
    """Stands for (values - centre) / unit, which a fast kernel need never write out.

    `spread` is the values' typical size about their middle, or 0 if they are all 0.
    A sparse column lists the `rows` that its values are in, and has centre 0.
    """

    values: Sequence[float]
    centre: float
    unit: float
    spread: float
    rows: Sequence[int] = ()

    def floats(self) -> Vector:
        values, centre, unit, _, _ = self
        return [(value - centre) / unit for value in values]


def picker(indices: Sequence[int]) -> Callable[[Sequence[Any]], Sequence[Any]]:
    """A function that gathers these items from a sequence, in one call into C.

    >>> picker([2, 0])("abc"), picker([1])([7, 8]), picker([])([7, 8])
    (('c', 'a'), [8], [])
    """
    if isinstance(indices, range):
        return itemgetter(slice(indices.start, indices.stop, indices.step))
    if len(indices) > 1:
        return itemgetter(*indices)
    return itemgetter(slice(indices[0], indices[0] + 1) if indices else slice(0))

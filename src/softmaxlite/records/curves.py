"""Where a number's curve may change its slope."""

from __future__ import annotations

from bisect import bisect_left
from itertools import accumulate
from typing import Hashable, Mapping, Tuple

from ..linalg import Vector

Ramp = Tuple[str, float, float]  # its term's name, and where it starts and ends

N_RAMPS = 5
TAIL = 0.02  # the fraction of the rows beyond each end knot, so that no outlier stretches a ramp
LEAST_STREAMED = 30  # values, beside the commonest one, that a stream waits for


def are_enough_for_knots(weights: Mapping[float, float]) -> bool:
    """For a stream, whose first batch may be one row, or may all have the same value."""
    if len(weights) < 3:
        return False
    weight_of_others = sum(weights.values()) - max(weights.values())
    # The values are counted too, as their sample weights may all be tiny.
    return len(weights) > LEAST_STREAMED or weight_of_others >= LEAST_STREAMED


def knots(weights: Mapping[float, float]) -> Vector:
    """Evenly spaced quantiles of these values; or all the values, if they are few.

    No value counts for more than one ramp's part of the weight. Otherwise a column that is mostly
    0 would have all its knots there.

    >>> knots({0: 1000, **dict.fromkeys(range(1, 41), 1)})
    [0, 1, 11, 20, 30, 39]
    """
    values = sorted(weights)
    if len(values) <= N_RAMPS + 1:
        return values
    lightest = sorted(weights.values())
    cap = min(sum(lightest[: len(values) - k]) / (N_RAMPS - k) for k in range(N_RAMPS))
    totals = list(accumulate(min(weights[x], cap) for x in values))
    quantiles = (TAIL + (1 - 2 * TAIL) * k / N_RAMPS for k in range(N_RAMPS + 1))
    return sorted({values[bisect_left(totals, q * totals[-1])] for q in quantiles})


def ramps_between(name: Hashable, knots: Vector) -> list[Ramp]:
    """One ramp alone would only repeat the number's own term."""
    if len(knots) < 3:
        return []
    texts = [f"{x:g}" for x in knots]
    if len(set(texts)) < len(texts):
        texts = list(map(repr, knots))
    titles = [f"{name}[{low}..{high}]" for low, high in zip(texts, texts[1:])]
    return list(zip(titles, knots, knots[1:]))

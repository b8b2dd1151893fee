"""A few rows that stand for all of them."""

from __future__ import annotations

from random import Random

from ...linalg import Vector

OUTLIER_REACH = 1.1  # the rows' mean reach, from which outliers shape the objective


def has_outliers(reach: Vector) -> bool:
    """`reach` is how many ordinary rows each row counts for."""
    return sum(reach) > OUTLIER_REACH * len(reach)


def draw_rows(chances: Vector, weights: Vector) -> tuple[list[int], Vector]:
    """Keep each row with its chance, and raise the weights of those kept to make up for the rest.

    Chances are added up, and a row is kept each time that the sum passes a random mark: one in
    each unit. That is steadier than a coin for each row, and immune to any period in their order.
    """
    draw = Random(0).random
    kept: dict[int, float] = {}
    total = 0.0
    marks = 0
    mark = draw()
    for i, chance in enumerate(chances):
        if chance >= 1:
            kept[i] = weights[i]
            continue
        total += chance
        while total > mark:
            kept[i] = kept.get(i, 0) + weights[i] / chance
            marks += 1
            mark = marks + draw()
    return list(kept), list(kept.values())

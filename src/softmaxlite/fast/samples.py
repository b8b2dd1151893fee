"""Ever more of the rows, each sample standing for them all."""

from __future__ import annotations

from array import array
from random import Random
from typing import Iterator

from ..data.samples import Samples
from ..training import Clock
from .deadline import watch

GROWTH = 4  # times the rows, from one sample to the next
LAST_BINARY_GROWTH = 16  # with two classes, passes are too cheap to repay reading a quarter
LEAST_ROWS = 500  # in a sample; fewer say too little about the rest
LEAST_LONG_ROWS = 50  # or down to so many, while a sample has over MANY_CELLS
MANY_CELLS = 1_000_000
CLASS_ROWS = 10  # in any sample, or all that the class has
SPLITTING_FRACTION = 0.2  # the rest is about enough to count their terms, and visit them once
GOLDEN = 0.6180339887498949  # its multiples spread evenly over 0 to 1, and have no period


def growing_samples(samples: Samples, clock: Clock) -> Iterator[Samples]:
    """The smallest first. Each has every class, and each holds the one before."""
    sizes = _sizes(samples)
    if not sizes:
        return
    # Each row has a number from 0 to 1, and is taken if that is under its probability. The
    # numbers are evenly spread within each class, so the order of the rows does not matter.
    members = [array("i") for _ in samples.classes]
    for i, label in enumerate(samples.y):
        members[label].append(i)
    weights, total = samples.weights, sum(samples.weights)
    largest_rate = sizes[-1] / total
    candidates = []
    for rows in watch(clock, members):
        least = CLASS_ROWS / len(rows)
        numbered = ((i, rank * GOLDEN % 1) for rank, i in enumerate(rows))
        candidates += [
            (i, x, least) for i, x in numbered if x < least or x < largest_rate * weights[i]
        ]

    for size in watch(clock, sizes):
        rate = size / total
        taken = [(i, least) for i, x, least in candidates if x < least or x < rate * weights[i]]
        # Weights are raised to make up for the rows that are left out.
        raised = [max(weights[i], min(1 / rate, weights[i] / least)) for i, least in taken]
        yield samples.take([i for i, _ in taken])._replace(
            weights=raised, sample_weight=[1.0] * len(taken)
        )


def split_in_time(samples: Samples, clock: Clock) -> Samples:
    """As many rows as can have their texts split in a part of the time left, with every class."""
    order = list(range(samples.n))
    Random(0).shuffle(order)
    texts = samples.X.text_columns()
    began = clock.elapsed()
    for count, i in enumerate(order):
        if clock.elapsed() - began > SPLITTING_FRACTION * (clock.limit - began):
            one_of_each = dict(zip(samples.y, range(samples.n))).values()
            return samples.take(sorted({*order[:count], *one_of_each}))
        for text in texts:
            samples.X.tokens(text, i)
    return samples


def _sizes(samples: Samples) -> list[int]:
    row_length = samples.X.take([0]).count_cells()
    least = min(LEAST_ROWS, max(LEAST_LONG_ROWS, MANY_CELLS // (row_length or 1)))
    least = max(least, CLASS_ROWS * len(samples.classes))
    sizes = []
    size = samples.n // (GROWTH if len(samples.classes) > 2 else LAST_BINARY_GROWTH)
    while size >= least and len(samples.classes) > 1:
        sizes.append(size)
        size //= GROWTH
    return sizes[::-1]

"""From --folds, --groups and --ordered-by to the folds of cross-validation."""

from __future__ import annotations

from functools import partial

from ..data.folds import (
    N_FOLDS,
    Fold,
    Folding,
    Split,
    forward_splits,
    given_folds,
    held_out,
    held_out_groups,
    read_folding,
)
from ..data.labels import class_numbers, sorted_classes
from ..formats.dataset import Dataset, kept_column
from ..inputs import as_input
from ..records.times import read_times
from .flags import Flags

QUARTERS = 4  # in order of time, each but the first is a fold's test


def folding_for(data: Dataset, flags: Flags, seed: int | None) -> Folding:
    groups = kept_column(data, flags["groups"]) if "groups" in flags else None
    if "ordered_by" not in flags:
        usual = N_FOLDS if flags["command"] == "cv" else None  # --C auto makes do with fewer
        return read_folding(flags.get("folds", usual), None, data.y, groups, seed)
    return partial(given_folds, splits=_forward(data, flags, flags.get("folds", N_FOLDS), groups))


def held_out_quarter(data: Dataset, flags: Flags) -> Fold:
    """The latest rows, if they are ordered; or else those that `train_test_split` would test on."""
    groups = kept_column(data, flags["groups"]) if "groups" in flags else None
    weights = data.weights or [1.0] * len(data.y)
    if "ordered_by" in flags:
        train, test = map(set, _forward(data, flags, QUARTERS - 1, groups)[0])
        training = [x if i in train else 0.0 for i, x in enumerate(weights)]
        return Fold(training, [x if i in test else 0.0 for i, x in enumerate(weights)])
    numbers = class_numbers(data.y, sorted_classes(data.y))
    seed = flags.get("random_state", 0)
    if groups:
        return held_out_groups(groups, numbers, weights, 1 / QUARTERS, seed)
    return held_out(as_input(data.X), numbers, weights, 1 / QUARTERS, seed)


def _forward(data: Dataset, flags: Flags, count: int, groups: list[str] | None) -> list[Split]:
    assert data.X.raw
    times, weights = kept_column(data, flags["ordered_by"]), data.weights or [1.0] * len(data.y)
    values = read_times(times, data.X.raw.features)
    splits = forward_splits(values, weights, count)
    if groups:  # a group that is trained on is not tested on
        for train, test in splits:
            seen = {groups[i] for i in train}
            test[:] = [i for i in test if groups[i] not in seen]
    # The latest come first, because --C auto may stop at one fold, and those have the most rows.
    return splits[::-1]

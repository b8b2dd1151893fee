"""From --folds, --groups and --ordered-by to the folds of cross-validation."""

from __future__ import annotations

from functools import partial

from ..data.folds import N_FOLDS, Folding, forward_splits, given_folds, read_folding
from ..formats.dataset import Dataset, kept_column
from ..records.infer import read_times
from ..records.options import changed
from .flags import Flags


def folding_for(data: Dataset, flags: Flags, seed: int | None) -> Folding:
    groups = kept_column(data, flags["groups"]) if "groups" in flags else None
    if "ordered_by" not in flags:
        usual = N_FOLDS if flags["command"] == "cv" else None  # --C auto makes do with fewer
        return read_folding(flags.get("folds", usual), None, data.y, groups, seed)

    assert data.X.raw
    times, weights = kept_column(data, flags["ordered_by"]), data.weights or [1.0] * len(data.y)
    notation = changed(data.X.raw.features, text=(), categorical=())
    splits = forward_splits(read_times(times, notation), weights, flags.get("folds", N_FOLDS))
    if groups:  # a group that is trained on is not tested on
        for train, test in splits:
            seen = {groups[i] for i in train}
            test[:] = [i for i in test if groups[i] not in seen]
    # The latest come first, because --C auto may stop at one fold, and those have the most rows.
    return partial(given_folds, splits=splits[::-1])

"""Each command calls the library, and prints.

Each imports what it needs, so that the bare one starts quickly.
"""

from __future__ import annotations

import re
import sys
from time import perf_counter
from typing import Any, Callable, Iterable, Iterator

from ..errors import InputError
from ..features.choices import Features
from ..features.labels import Label
from ..formats import Dataset, read
from ..formats.contest import to_float
from ..formats.dataset import (
    Batch,
    as_classes,
    batches,
    fit_to,
    model_for,
    notice_of,
    training_rows,
)
from ..formats.options import ReadOptions, Source
from ..model import Model, fitted_of, options_of
from ..options import Options
from .flags import Flags, between_commas
from .output import is_open, print_labels, print_result, progress, say

FOLDS = 5
NOT_ONLINE = "l1_ratio solver tol max_iter time_limit learning_rate stop folds".split()
SETTLED_BY_MODEL = "ngrams curves interactions missing fit_intercept standardize".split()
SEARCH_SHARE = 0.7  # of a time limit, for choosing C: the search is many fits, and the last is one
LEAST_FIT_SHARE = 0.1  # of it, for that last fit, even if the search has overrun


def _label(flags: Flags) -> None:
    data = _read(flags, quiet=True)
    if data.unlabelled:
        print_labels(_fit(data, flags).predict(data.unlabelled))
    else:
        say("no row has ? as its label, so there is nothing to answer. See `train` and `cv`")


def _train(flags: Flags) -> None:
    if "online" in flags or "resume" in flags:
        _train_online(flags)
    else:
        _fit(_read(flags), flags).save(flags["output"])


def _train_online(flags: Flags) -> None:
    from ..formats.online import learn_file

    unfit = NOT_ONLINE + SETTLED_BY_MODEL if "resume" in flags else NOT_ONLINE
    for name in unfit:
        if name in flags:
            raise InputError(f"--{name.replace('_', '-')} does not go with --online or --resume")
    if flags.get("C") == "auto":
        raise InputError("--C auto needs all the rows at once: give a number, or drop --online")

    def new_model(first: Dataset) -> Model:
        say(f"to begin with, {first.notice}")
        return _model(first, flags)

    start: Model | Callable[[Dataset], Model] = new_model
    if "resume" in flags:
        start = model = Model.load(flags["resume"])
        model.set_params(**_model_options(flags, fitted_of(model).classes))
    options = ReadOptions(**_chosen(flags, ReadOptions._fields))
    model, n_rows, remarks = learn_file(_source(flags), options, start)
    model.save(flags["output"])
    say(f"learnt from {n_rows:,} rows; the model has {len(model.classes_)} classes", *remarks)


def _predict(flags: Flags) -> None:
    from ..metrics.decision import make_rule
    from .predictions import print_predictions

    model = Model.load(flags["model"])
    rule = make_rule(fitted_of(model).classes, flags.get("threshold"), _positive(flags, model))
    print_predictions(model, _batches(flags, model), rule, flags)


def _evaluate(flags: Flags) -> None:
    from ..metrics import evaluate

    model = Model.load(flags["model"])
    data = _read(flags, model)
    rule = {"threshold": flags.get("threshold"), "positive": _positive(flags, model)}
    print_result(evaluate(model, data.X, data.y, data.weights, **rule), as_json="json" in flags)


def _positive(flags: Flags, model: Model) -> Any:
    return as_classes([flags["positive"]], model.classes_)[0] if "positive" in flags else None


def _cv(flags: Flags) -> None:
    data = _read(flags)
    Cs = None if flags.get("C", "auto") == "auto" else [flags["C"]]
    print_result(_search(_model(data, flags), data, Cs, flags), as_json="json" in flags)


def _search(model: Model, data: Dataset, Cs: list[float] | None, flags: Flags) -> Any:
    from ..selection import search

    X, folds = training_rows(data, model)[0], flags.get("folds", FOLDS)
    with progress() as line:
        note = line.note if line else None
        return search(options_of(model), X, data.y, data.weights, Cs, folds, note)


def _summary(flags: Flags) -> None:
    from ..inference import summarize

    levels = _reference_levels(flags.get("reference", ()))
    if levels:
        flags["categorical"] = [*flags.get("categorical", ()), *levels]
    data = _read(flags, fills=False)
    model = _model(data, flags)
    X, names = training_rows(data, model)
    summary = summarize(
        X,
        data.y,
        data.weights,
        features=model.features,
        reference={
            name: x for column, x in levels.items() for name in data.contents.columns(column)
        },
        firth="firth" in flags,
        feature_names=names,
        base=as_classes([flags["base"]], set(data.y))[0] if "base" in flags else None,
    )
    print_result(summary, as_json="json" in flags)


def _reference_levels(given: Iterable[str]) -> dict[str, str]:
    """A comma belongs to a level, unless another COLUMN= follows it."""
    pairs = [pair.partition("=") for text in given for pair in re.split(",(?=[^,]*=)", text)]
    if not all(equals for _, equals, _ in pairs):
        raise InputError("--reference must be like race=3,job=clerk")
    return {column.strip(): level.strip() for column, _, level in pairs}


def _report(flags: Flags) -> None:
    from ..report import write_report

    model = Model.load(flags["model"])
    data = _read(flags, model)
    write_report(
        model,
        data.X,
        data.y,
        flags["output"],
        sample_weight=data.weights,
        threshold=flags.get("threshold"),
        positive=_positive(flags, model),
    )


def _export(flags: Flags) -> None:
    from ..export import write_predictor

    model = Model.load(flags["model"])
    rows = (
        [row for batch in _batches(flags, model) for row in batch.rows] if flags["data"] else None
    )
    say(write_predictor(model, flags["output"], max_bytes=flags.get("max_bytes"), X=rows))


def _bundle(flags: Flags) -> None:
    from ..bundle import write_bundle

    options = _chosen(flags, ["script", "without", "readable", "online"])
    say(write_bundle(flags["output"], main="no_main" not in flags, **options))


def _read(
    flags: Flags, like: Model | None = None, *, quiet: bool = False, fills: bool = True
) -> Dataset:
    data = read(_source(flags), like=like, **_chosen(flags, ReadOptions._fields))
    if data.contents.facts or data.doubts or not quiet:
        say(notice_of(data, fills=fills and flags.get("missing") != "error"))
    return data


def _model_options(flags: Flags, classes: Iterable[Label]) -> Flags:
    options = _chosen(flags, Options._fields)
    if options.get("C") == "auto":
        del options["C"]
    if options.get("class_weight", "balanced") != "balanced":
        pairs = [part.rpartition("=") for part in options["class_weight"].split(",")]
        labels = as_classes([label.strip() for label, _, _ in pairs], set(classes))
        if not all(equals for _, equals, _ in pairs):
            raise InputError("--class-weight must be balanced, or like yes=3,no=1")
        options["class_weight"] = dict(zip(labels, [to_float(weight) for _, _, weight in pairs]))
    return options


def _model(data: Dataset, flags: Flags) -> Model:
    options = _model_options(flags, data.y)
    if "ngrams" in flags and not data.layout.named("text"):
        raise InputError("--ngrams is for texts: name their columns with --text")
    if "curves" in flags or "interactions" in flags or flags.get("ngrams", 1) != 1:
        pairs = [pair for text in flags.get("interactions", ()) for pair in between_commas(text)]
        halves = [pair.split(":") for pair in pairs]
        if any(len(half) != 2 for half in halves):
            raise InputError("--interactions must be pairs of columns, like age:job,age:sex")
        options["features"] = Features(
            ngrams=flags.get("ngrams", 1), curves="curves" in flags, interactions=halves
        )
    return model_for(data, options)


def _fit(data: Dataset, flags: Flags) -> Model:
    model = _model(data, flags)
    if flags.get("C") == "auto":
        _tune(model, data, flags)
    with progress() as line:
        return fit_to(data, model, line)


def _tune(model: Model, data: Dataset, flags: Flags) -> None:
    """Set the model's C, and leave it what remains of its time limit."""
    began = perf_counter()
    limit = model.time_limit
    if limit:
        model.time_limit = SEARCH_SHARE * limit
    model.C = _search(model, data, None, flags).C
    if limit:
        model.time_limit = max(limit - (perf_counter() - began), LEAST_FIT_SHARE * limit)
    say(f"cross-validation chose C = {model.C:g}")


def _batches(flags: Flags, model: Model) -> Iterator[Batch]:
    remarks: list[str] = []
    options = ReadOptions(**_chosen(flags, ReadOptions._fields))
    yield from batches(_source(flags), model, options, remarks, flags.get("keep", ()))
    say(*remarks)


def _source(flags: Flags) -> Source:
    path: str = flags["data"]
    if path != "-":
        return path
    if not is_open(sys.stdin):
        raise InputError("standard input is closed: name a file to read")
    if sys.stdin.isatty():
        say("reading rows from the keyboard, until the end of input. See --help")
    return sys.stdin.buffer


def _chosen(flags: Flags, names: Iterable[str]) -> Flags:
    return {name: flags[name] for name in names if name in flags}


HANDLERS = {
    "label": _label,
    "train": _train,
    "predict": _predict,
    "evaluate": _evaluate,
    "cv": _cv,
    "summary": _summary,
    "report": _report,
    "export": _export,
    "bundle": _bundle,
}

"""Each command calls the library, and prints.

Each imports what it needs, so that the bare one starts quickly.
"""

from __future__ import annotations

import re
import sys
from time import perf_counter
from typing import Any, Callable, Iterable, Iterator

from ..data.labels import Label, as_classes
from ..errors import InputError
from ..features.options import Features
from ..formats import Dataset, read
from ..formats.batches import Batch
from ..formats.dataset import (
    columns_meant,
    model_for,
    notice_of,
    training_input,
)
from ..formats.labels import to_float
from ..formats.options import ReadOptions, Source
from ..formats.streams import learn_file, prediction_batches, rows_for
from ..model import Model, classifier_of, options_of
from ..options import Options
from .flags import Flags, between_commas
from .output import is_open, print_labels, print_result, progress, say

FOLDS = 5
NOT_ONLINE = "l1_ratio solver tol max_iter time_limit learning_rate stop folds".split()
SETTLED_BY_MODEL = (
    "ngrams curves interactions missing missing_indicators fit_intercept standardize".split()
)
SEARCH_FRACTION = 0.7  # of a time limit, for choosing C: that is many fits, and the final is one
LEAST_FIT_FRACTION = 0.1  # of it, for that last fit, even if the search has overrun


def _label(flags: Flags) -> None:
    data = _read(flags, quiet=True)
    if len(data.questions):
        print_labels(_fit(data, flags).predict(data.questions))
    else:
        say("no row has ? as its label, so there is nothing to answer. See `train` and `cv`")


def _train(flags: Flags) -> None:
    if "online" in flags or "resume" in flags:
        _train_online(flags)
    else:
        _fit(_read(flags), flags).save(flags["output"])


def _train_online(flags: Flags) -> None:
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
        model.set_params(**_model_options(flags, classifier_of(model).classes))
    options = ReadOptions(**_chosen(flags, ReadOptions._fields))
    model, n_rows, notices = learn_file(_source(flags), options, start)
    model.save(flags["output"])
    say(f"learnt from {n_rows:,} rows; the model has {len(model.classes_)} classes", *notices)


def _predict(flags: Flags) -> None:
    from ..metrics.decision import make_rule
    from .predictions import print_predictions

    model = Model.load(flags["model"])
    rule = make_rule(classifier_of(model).classes, flags.get("threshold"), _positive(flags, model))
    print_predictions(model, _batches(flags, model), rule, flags)


def _evaluate(flags: Flags) -> None:
    from ..metrics import evaluate

    model = Model.load(flags["model"])
    data = _read(flags, model)
    rule = {"threshold": flags.get("threshold"), "positive": _positive(flags, model)}
    print_result(
        evaluate(model, data.labelled, data.y, data.weights, **rule), as_json="json" in flags
    )


def _positive(flags: Flags, model: Model) -> Any:
    return as_classes([flags["positive"]], model.classes_)[0] if "positive" in flags else None


def _cv(flags: Flags) -> None:
    data = _read(flags)
    Cs = None if flags.get("C", "auto") == "auto" else [flags["C"]]
    print_result(_search(_model(data, flags), data, Cs, flags), as_json="json" in flags)


def _search(model: Model, data: Dataset, Cs: list[float] | None, flags: Flags) -> Any:
    from ..selection import search

    X, folds = training_input(data, model.features), flags.get("folds", FOLDS)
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
    summary = summarize(
        training_input(data, model.features),
        data.y,
        data.weights,
        features=model.features,
        reference={
            name: x for column, x in levels.items() for name in columns_meant(data, [column])
        },
        firth="firth" in flags,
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
        data.labelled,
        data.y,
        flags["output"],
        sample_weight=data.weights,
        threshold=flags.get("threshold"),
        positive=_positive(flags, model),
    )


def _export(flags: Flags) -> None:
    from ..export import write_predictor

    model = Model.load(flags["model"])
    rows = None
    if flags["data"]:
        rows = [row for batch in _batches(flags, model) for row in rows_for(model, batch)]
    say(write_predictor(model, flags["output"], max_bytes=flags.get("max_bytes"), X=rows))


def _bundle(flags: Flags) -> None:
    from ..bundle import write_bundle

    options = _chosen(flags, ["script", "without", "readable", "online"])
    say(write_bundle(flags["output"], main="no_main" not in flags, **options))


def _read(
    flags: Flags, like: Model | None = None, *, quiet: bool = False, fills: bool = True
) -> Dataset:
    data = read(_source(flags), like=like, **_chosen(flags, ReadOptions._fields))
    if data.facts or data.diagnostics or not quiet:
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
    if "ngrams" in flags and not (data.batch.raw and data.batch.raw.features.text):
        raise InputError("--ngrams is for texts: name their columns with --text")
    switches = _chosen(flags, ["curves", "missing_indicators"])
    if switches or "interactions" in flags or flags.get("ngrams", 1) != 1:
        pairs = [pair for text in flags.get("interactions", ()) for pair in between_commas(text)]
        halves = [pair.split(":") for pair in pairs]
        if any(len(half) != 2 for half in halves):
            raise InputError("--interactions must be pairs of columns, like age:job,age:sex")
        options["features"] = Features(
            ngrams=flags.get("ngrams", 1), interactions=halves, **switches
        )
    return model_for(data, options)


def _fit(data: Dataset, flags: Flags) -> Model:
    model = _model(data, flags)
    if flags.get("C") == "auto":
        _tune(model, data, flags)
    with progress() as line:
        return model.fit(training_input(data, model.features), data.y, data.weights, callback=line)


def _tune(model: Model, data: Dataset, flags: Flags) -> None:
    """Set the model's C, and leave it what remains of its time limit."""
    began = perf_counter()
    limit = model.time_limit
    if limit:
        model.time_limit = SEARCH_FRACTION * limit
    model.C = _search(model, data, None, flags).C
    if limit:
        model.time_limit = max(limit - (perf_counter() - began), LEAST_FIT_FRACTION * limit)
    say(f"cross-validation chose C = {model.C:g}")


def _batches(flags: Flags, model: Model) -> Iterator[Batch]:
    options = ReadOptions(**_chosen(flags, ReadOptions._fields))
    return prediction_batches(_source(flags), model, options, flags.get("keep", ()), on_notice=say)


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

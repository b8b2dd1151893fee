"""Each command calls the library, and prints.

Each imports what it needs, so that the bare one starts quickly.
"""

from __future__ import annotations

import os
import re
import sys
from typing import Any, Callable, Iterable, Iterator, Sequence

from ..data.labels import Label, to_float
from ..errors import InputError
from ..files import write_whole
from ..fitted import Rule
from ..formats import Dataset
from ..formats.batches import Batch
from ..formats.dataset import columns_meant, kept_column, model_for, notice_of, read_dataset
from ..formats.options import Hints, ReadOptions, Source
from ..formats.streams import learn_file, prediction_batches
from ..inputs import read_samples
from ..model import Model, classifier_of, options_of, rule_of, use_folding
from ..options import AUTO, Options
from ..records.labels import as_classes
from ..records.options import Features
from ..records.table import Table
from ..solvers.table import SOLVERS
from .flags import Flags, between_commas
from .output import is_open, print_labels, print_result, progress, say

FOLD_FLAGS = "folds", "groups", "ordered_by"
NOT_ONLINE = [*"solver tol max_iter time_limit learning_rate stop".split(), *FOLD_FLAGS]
SETTLED_BY_MODEL = (
    "ngrams curves interactions missing missing_indicators fit_intercept standardize".split()
)
TRAINING_ONLY = sorted(
    {*Options._fields, *SETTLED_BY_MODEL, *FOLD_FLAGS} - {"threshold", "positive"}
)


def _label(flags: Flags) -> None:
    data = _read(flags, quiet=True)
    if len(data.unlabelled):
        print_labels(_fit(data, flags).predict(data.unlabelled))
    else:
        say("no row has ? as its label, so there is nothing to answer. See `train` and `cv`")


def _train(flags: Flags) -> None:
    if "online" in flags or "resume" in flags:
        _train_online(flags)
    else:
        model = _fit(_read(flags), flags)
        _save(model, flags)
        if "C" not in flags:
            say(f"fitted with C = {model.C_:g}")


def _train_online(flags: Flags) -> None:
    unfit = NOT_ONLINE + SETTLED_BY_MODEL if "resume" in flags else NOT_ONLINE
    if given := _spelt(flags, unfit):
        raise InputError(f"{given} does not go with --online or --resume")
    if flags.get("C") == AUTO:
        raise InputError("--C auto needs all the rows at once: give a number, or drop --online")

    def new_model(first: Dataset) -> Model:
        say(f"in the first batch, {first.notice}")
        return _model(first, flags)

    start: Model | Callable[[Dataset], Model] = new_model
    if "resume" in flags:
        start = model = Model.load(flags["resume"])
        model.set_params(**_model_options(flags, classifier_of(model).classes))
    options = ReadOptions(**_chosen(flags, ReadOptions._fields))
    model, n_rows, notices = learn_file(_source(flags), options, start)
    _save(model, flags)
    say(f"learnt from {n_rows:,} rows; the model has {len(model.classes_)} classes", *notices)


def _save(model: Model, flags: Flags) -> None:
    """A model that gives every row the same answer must not replace one that works."""
    classifier, path = classifier_of(model), flags["output"]
    is_at_random_start = model.solver == "gd" and not model.n_iter_
    has_weights = any(map(any, classifier.predictor.weights)) and not is_at_random_start
    classes_seen = [k for k, total in enumerate(classifier.totals) if total]
    replaces_another = os.path.isfile(path) and path != flags.get("resume")
    if model.stop_reason_ == "time_limit" and not has_weights:
        cause = "--time-limit ran out before the first step"
    elif replaces_another and len(classes_seen) == 1:
        cause = "all the rows are of one class"
    elif replaces_another and not has_weights:
        cause = "no column has any weight" + (" under this L1 penalty" if model.l1_ratio else "")
    else:
        model.save(path)
        return
    raise InputError(f"{cause}, so the model has learnt nothing, and {path} is left as it was")


def _predict(flags: Flags) -> None:
    from .predictions import print_predictions

    model = Model.load(flags["model"])
    print_predictions(model, _batches(flags, model), _rule(flags, model), flags)


def _evaluate(flags: Flags) -> None:
    from ..metrics.evaluation import judge

    model, test, _ = _model_and_test(flags)
    result = judge(model, *test).evaluation(_rule(flags, model), flags.get("min_probability"))
    print_result(result, as_json="json" in flags)


def _model_and_test(flags: Flags) -> tuple[Model, tuple[Any, Any, Any], str]:
    """A model, and the rows, labels and weights to judge it on; and any word on those rows."""
    if "model" in flags:
        if given := _spelt(flags, TRAINING_ONLY):
            raise InputError(f"{given} is for training: leave it out, or leave out the model")
        model = Model.load(flags["model"])
        data = _read(flags, model)
        return model, (data.X, data.y, data.weights), ""
    from .folds import held_out_quarter

    data = _read(flags)
    fold = held_out_quarter(data, flags)
    rows = [i for i, weight in enumerate(fold.held) if weight]
    test = data.X.take(rows), [data.y[i] for i in rows], [fold.held[i] for i in rows]
    data.weights = fold.training
    model = _fit(data, flags, used=["groups", "ordered_by"])
    account = (
        f"judged on a held-out quarter ({sum(fold.held):,.0f} rows), after a fit on the other"
        f" {sum(fold.training):,.0f}"
    )
    say(account)
    return model, test, f"It is {account}. "


def _rule(flags: Flags, model: Model) -> Rule:
    return rule_of(model, flags.get("threshold"), _positive(flags, model.classes_))


def _positive(flags: Flags, classes: Iterable[Label]) -> Label | None:
    return as_classes([flags["positive"]], set(classes))[0] if "positive" in flags else None


def _cv(flags: Flags) -> None:
    from ..selection import search
    from .folds import folding_for

    data = _read(flags)
    options = options_of(_model(data, flags))
    class_weight, features = options.class_weight, options.features
    samples = read_samples(data.X, data.y, data.weights, None, class_weight, features)
    folding = folding_for(data, flags, options.random_state)
    Cs = None if flags.get("C", AUTO) == AUTO else [flags["C"]]
    with progress() as line:
        choice = search(samples, options, Cs, folding, line.note if line else None)
    print_result(choice, as_json="json" in flags)


def _summary(flags: Flags) -> None:
    from ..inference import summarize

    levels = _reference_levels(flags.get("reference", ()))
    if levels:
        flags["categorical"] = [*flags.get("categorical", ()), *levels]
    data = _read(flags, fills=False)
    model = _model(data, flags)
    summary = summarize(
        data.X,
        data.y,
        data.weights,
        features=model.features,
        reference={
            name: x for column, x in levels.items() for name in columns_meant(data, [column])
        },
        cluster=kept_column(data, flags["cluster"]) if "cluster" in flags else None,
        **_chosen(flags, ["firth", "robust", "survey"]),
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
    from ..report import report_page

    model, test, about_rows = _model_and_test(flags)
    write_whole(flags["output"], report_page(model, *test, _rule(flags, model), about_rows))


def _export(flags: Flags) -> None:
    from ..export import write_predictor

    model = Model.load(flags["model"])
    rows = None
    if flags["data"]:
        rows = [row for batch in _batches(flags, model) for row in batch.rows.plain()]
    say(write_predictor(model, flags["output"], max_bytes=flags.get("max_bytes"), X=rows))


def _bundle(flags: Flags) -> None:
    from ..bundle import write_bundle

    options = _chosen(flags, ["script", "without", "readable", "online"])
    say(write_bundle(flags["output"], main="no_main" not in flags, **options))


def _read(
    flags: Flags, like: Model | None = None, *, quiet: bool = False, fills: bool = True
) -> Dataset:
    options = ReadOptions(**_chosen(flags, ReadOptions._fields))
    ids = list(_chosen(flags, ["groups", "cluster"]).values())  # these are not features
    keep = [*ids, *_chosen(flags, ["ordered_by"]).values()]
    options = options._replace(drop=[*options.drop, *ids])
    data = read_dataset(_source(flags), options, like, Hints(keep=keep))
    if data.facts or data.remarks or not quiet:
        say(notice_of(data, fills=fills and flags.get("missing") != "error"))
    return data


def _model_options(flags: Flags, classes: Iterable[Label]) -> Flags:
    options = _chosen(flags, Options._fields)
    if "positive" in options:
        options["positive"] = _positive(flags, classes)
    if options.get("class_weight", "balanced") != "balanced":
        pairs = [part.rpartition("=") for part in options["class_weight"].split(",")]
        labels = as_classes([label.strip() for label, _, _ in pairs], set(classes))
        if not all(equals for _, equals, _ in pairs):
            raise InputError("--class-weight must be balanced, or like yes=3,no=1")
        options["class_weight"] = dict(zip(labels, [to_float(weight) for _, _, weight in pairs]))
    return options


def _model(data: Dataset, flags: Flags) -> Model:
    options = _model_options(flags, data.y)
    _refuse_unused_solver_flags(flags)
    columns = data.X.source.schema if isinstance(data.X.source, Table) else ()
    if "ngrams" in flags and not any(column.kind == "text" for column in columns):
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


def _refuse_unused_solver_flags(flags: Flags) -> None:
    for option in "learning_rate", "stop":
        solvers = [name for name, solver in SOLVERS.items() if option in solver.takes]
        if option in flags and flags.get("solver") not in solvers:
            flag = _spelt(flags, [option])
            raise InputError(
                f"only --solver {' or '.join(solvers)} uses {flag}: add that, or leave it out"
            )


def _fit(data: Dataset, flags: Flags, used: Sequence[str] = ()) -> Model:
    """`used` are the flags of folds that have had an effect already."""
    model, is_auto = _model(data, flags), flags.get("C") == AUTO
    if is_auto:
        from .folds import folding_for

        use_folding(model, folding_for(data, flags, options_of(model).random_state))
    elif idle := _spelt(flags, (name for name in FOLD_FLAGS if name not in used)):
        raise InputError(f"only --C auto makes folds: add that, or leave out {idle}")
    with progress() as line:
        model.fit(data.X, data.y, data.weights, callback=line)
    if is_auto:
        from ..tuning import EDGES

        model.C = model.C_  # the file does not hold the folds, so a later fit could not follow them
        edge = ", which is at the edge of the range that it searches" if model.C_ in EDGES else ""
        say(f"cross-validation chose C = {model.C_:g}{edge}")
    return model


def _spelt(flags: Flags, names: Iterable[str]) -> str:
    """Those of these flags that were given, as they are typed."""
    return " or ".join(f"--{name.replace('_', '-')}" for name in names if name in flags)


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

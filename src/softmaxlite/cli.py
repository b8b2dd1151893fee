"""The command line: parses flags, calls the library, prints.

Each command imports what it needs, so that the bare one starts quickly.
"""

from __future__ import annotations

import os
import sys
import warnings
from time import perf_counter
from typing import Any, Dict, Iterable

from .errors import FitWarning, InputError
from .flags import parse
from .formats import Dataset, read, stream
from .formats.contest import to_float
from .formats.dataset import as_classes
from .formats.layout import Options
from .model import Model
from .training import Step

Flags = Dict[str, Any]


def main(argv: list[str] | None = None) -> int:
    flags = parse(sys.argv[1:] if argv is None else argv)
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("default", FitWarning)
            warnings.showwarning = lambda message, *_: _say(f"warning: {message}")
            _check_output(flags)
            globals()["_" + flags["command"]](flags)
            sys.stdout.flush()
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python flushes again
    except (InputError, OSError, MemoryError) as error:
        name = getattr(error, "filename", None)
        cause = f"{name}: {os.strerror(error.args[0])}" if name else str(error) or "out of memory"
        _say(f"error: {cause}")
        return 2
    return 0


def _label(flags: Flags) -> None:
    data = _read(flags, quiet=True)
    if data.unlabelled:
        _print_labels(_fit(data, flags).predict(data.unlabelled))
    else:
        _say("no row has ? as its label, so there is nothing to answer. See `train` and `cv`")


def _train(flags: Flags) -> None:
    _fit(_read(flags), flags).save(flags["output"])


def _predict(flags: Flags) -> None:
    import csv

    model, proba = Model.load(flags["model"]), flags.get("proba")
    writer = csv.writer(sys.stdout, lineterminator="\n")
    header = [[_as_text(str(label)) for label in model.classes_]]
    for rows in stream(_source(flags), like=model, **_chosen(flags, Options._fields)):
        if proba:
            writer.writerows(header + model.predict_proba(rows))
            header = []
        else:
            _print_labels(model.predict(rows))


def _evaluate(flags: Flags) -> None:
    from .metrics import evaluate

    model = Model.load(flags["model"])
    data = _read(flags, model)
    _print_result(evaluate(model, data.X, data.y), flags)


def _cv(flags: Flags) -> None:
    data = _read(flags)
    _print_result(_search(data, _model(data, flags), flags), flags)


def _summary(flags: Flags) -> None:
    from .inference import summarize

    data = _read(flags, fills=False)
    base = as_classes([flags["base"]], list(set(data.y)))[0] if "base" in flags else None
    _print_result(summarize(data.X, data.y, feature_names=data.feature_names, base=base), flags)


def _report(flags: Flags) -> None:
    from .report import write_report

    model = Model.load(flags["model"])
    data = _read(flags, model)
    write_report(model, data.X, data.y, flags["output"])


def _export(flags: Flags) -> None:
    from .export import write_predictor

    model, rows = Model.load(flags["model"]), None
    if flags["data"]:
        batches = stream(_source(flags), like=model, **_chosen(flags, Options._fields))
        rows = [row for batch in batches for row in batch]
    _say(write_predictor(model, flags["output"], max_bytes=flags.get("max_bytes"), X=rows))


def _bundle(flags: Flags) -> None:
    from .bundle import write_bundle

    write_bundle(flags["output"], main=not flags.get("no_main"))


def _read(
    flags: Flags, like: Model | None = None, quiet: bool = False, fills: bool = True
) -> Dataset:
    data = read(_source(flags), like=like, **_chosen(flags, Options._fields))
    if data._remarks or not quiet:
        fills = fills and flags.get("missing") != "error"
        _say(data.notice if fills else data.notice.replace("; filled ", "; found "))
    return data


def _model(data: Dataset, flags: Flags) -> Model:
    options = _chosen(flags, Model().get_params())
    if options.get("C") == "auto":
        del options["C"]
    if options.get("class_weight", "balanced") != "balanced":
        pairs = [part.rpartition("=") for part in options["class_weight"].split(",")]
        labels = as_classes([label.strip() for label, _, _ in pairs], list(set(data.y)))
        if not all(equals for _, equals, _ in pairs):
            raise InputError("--class-weight must be balanced, or like yes=3,no=1")
        options["class_weight"] = dict(zip(labels, [to_float(weight) for _, _, weight in pairs]))
    return data._model(**options)


def _search(data: Dataset, model: Model, flags: Flags) -> Any:
    from .selection import choose_C

    Cs = None if flags.get("C", "auto") == "auto" else [flags["C"]]
    return choose_C(model, data.X, data.y, Cs=Cs, cv=flags.get("folds", 5))


def _fit(data: Dataset, flags: Flags) -> Model:
    model, began = _model(data, flags), perf_counter()
    if flags.get("C") == "auto":
        limit = model.time_limit
        model.time_limit = limit and 0.7 * limit
        model.C = _search(data, model, flags).C
        model.time_limit = limit and max(limit - (perf_counter() - began), 0.1 * limit)
        _say(f"cross-validation chose C = {model.C:g}")
    if not sys.stderr.isatty():
        return data._fit(model)
    try:
        return data._fit(model, _show_progress)
    finally:
        print(" " * 70, end="\r", file=sys.stderr, flush=True)


def _show_progress(step: Step) -> None:
    line = f"iteration {step.iteration}, objective {step.objective:.6f}, {step.seconds:.1f} s"
    print(line.ljust(70), end="\r", file=sys.stderr, flush=True)


def _source(flags: Flags) -> Any:
    if flags["data"] != "-":
        return flags["data"]
    if sys.stdin.isatty():
        _say("reading rows from the keyboard, until the end of input. See --help")
    return sys.stdin.buffer


def _check_output(flags: Flags) -> None:
    """Before any long work: can the output be written, and would it destroy an input?"""
    path = flags.get("output")
    if path is None:
        return
    if os.path.isdir(path) or not os.path.isdir(os.path.dirname(path) or (path and ".")):
        raise InputError(f"cannot write {path!r}: -o needs a file name in a folder that exists")
    inputs = filter(os.path.exists, filter(None, map(flags.get, ["data", "model", "labels"])))
    if os.path.isfile(path) and any(os.path.samefile(path, other) for other in inputs):
        raise InputError(f"{path} is an input, and would be overwritten: give -o another name")


def _chosen(flags: Flags, names: Iterable[str]) -> Flags:
    return {name: flags[name] for name in names if name in flags}


def _as_text(cell: str) -> str:
    """A spreadsheet would run this cell as a formula, but for the apostrophe."""
    risky = cell.lstrip(" ").startswith(tuple("=+-@\t\r")) and to_float(cell) != to_float(cell)
    return "'" + cell if risky else cell


def _print_labels(labels: list[Any]) -> None:
    print("\n".join(str(label).replace("\n", "\\n") for label in labels))


def _print_result(result: Any, flags: Flags) -> None:
    import json

    # JSON has no infinity.
    fields = json.loads(json.dumps(result._asdict()), parse_constant=lambda _: None)
    print(json.dumps(fields, ensure_ascii=False) if flags.get("json") else result)


def _say(message: str) -> None:
    print(f"softmaxlite: {message}", file=sys.stderr)

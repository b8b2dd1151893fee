"""A model as JSON, and back. docs/model-file.md describes the format."""

from __future__ import annotations

import json
from collections.abc import Mapping
from itertools import compress
from math import inf
from typing import Any

from ..data.labels import read_labels
from ..data.samples import count_weight_rows
from ..errors import InputError
from ..fitted import REASONS, Evidence, Fitted, Predictor, Step, Window, make_rule
from ..linalg import Vector
from ..options import Options, check_options
from ..records.options import Features
from .migrations import migrated
from .schema import encoder_as_json, layout_as_json, read_schema, read_terms
from .transfer import check_size, name_of, read_json, write_json
from .values import checked_list, checked_name, checked_numbers, checked_pairs, damaged, plain

VERSION = 4


def save(place: Any, fitted: Fitted, options: Options) -> None:
    """It reads its own text back first, so that no good file is replaced by one that is refused."""
    predictor, schema = fitted.predictor, fitted.schema
    encoder, layout, frame_columns = schema.encoder, schema.layout, schema.frame_columns
    fields = {
        "format": "softmaxlite",
        "version": VERSION,
        "options": _options_as_json(options),
        "classes": fitted.classes,
        "terms": [(checked_name(name), level) for name, level in predictor.terms],
        "positional": schema.names is not None,
        "fill": predictor.fill,
        "centres": predictor.centres,
        "spreads": predictor.spreads,
        "weights": predictor.weights,
        "biases": predictor.biases,
        "stop_reason": fitted.stop_reason,
        # With no seconds, the same fit always gives the same bytes.
        "history": [(step.iteration, step.objective) for step in fitted.history],
        "layout": layout and layout_as_json(layout, encoder),
        "encoder": encoder and encoder_as_json(encoder),
    }
    if fitted.C != options.C:
        fields["fitted_C"] = "inf" if fitted.C == inf else fitted.C
    if fitted.totals:
        fields["totals"] = fitted.totals
    if frame_columns and all(isinstance(name, (str, int)) for name in frame_columns):
        fields["columns"] = frame_columns
    if fitted.evidence:
        fields["evidence"] = fitted.evidence._asdict()
        fields["windows"], fields["online_rows"] = fitted.windows or None, fitted.n_online_rows
    encode = json.JSONEncoder(ensure_ascii=False, default=plain).encode
    text = ",\n".join(f' "{name}": {encode(value)}' for name, value in fields.items())
    data = f"{{\n{text}\n}}\n".encode("utf-8", "backslashreplace")  # a lone surrogate, as JSON
    check_size(len(data))
    try:
        _model(data.decode(), options)
    except InputError as error:
        message = f"{name_of(place)} is not written, as it could not be loaded: {error}"
        raise InputError(message) from None
    write_json(place, data)


def _options_as_json(options: Options) -> dict[str, object]:
    """JSON has no infinity, and its keys are only strings."""
    fields = {name: "inf" if value == inf else value for name, value in options._asdict().items()}
    if isinstance(options.class_weight, Mapping):
        fields["class_weight"] = list(options.class_weight.items())
    if options.features:
        fields["features"] = vars(options.features)
    fields["positive"] = options.positive  # a label, even if it is spelt "inf"
    return fields


def load(place: Any, defaults: Options) -> tuple[Fitted, Options]:
    """`defaults` stand in for any option that the file does not have."""
    try:
        return _model(read_json(place), defaults)
    except InputError as error:
        cause = str(error)
    except RecursionError:
        cause = "its nesting is too deep"
    except ValueError as error:
        cause = f"it is truncated, damaged or not JSON ({error})"
    raise InputError(f"{name_of(place)} cannot be loaded as a model: {cause}")


def _model(text: str, defaults: Options) -> tuple[Fitted, Options]:
    fields = _current_version(json.loads(text))
    options = _options(fields.get("options"), defaults)
    fitted = _fitted(fields, options)
    make_rule(fitted.classes, options.threshold, options.positive)  # they must suit the classes
    return fitted, options


def _current_version(fields: object) -> dict[str, object]:
    if not isinstance(fields, dict) or fields.get("format") != "softmaxlite":
        raise InputError("softmaxlite did not write it")
    version = fields.get("version")
    if isinstance(version, int) and version > VERSION:
        raise InputError(f"it is version {version}, from a newer softmaxlite. Upgrade to read it")
    if type(version) is not int or version < 1:
        raise damaged("version")
    return migrated(fields, version)


def _options(fields: object, defaults: Options) -> Options:
    if not isinstance(fields, dict) or not set(fields) <= set(Options._fields):
        raise damaged("options")
    given: dict[str, Any] = {
        name: inf if value == "inf" else value for name, value in fields.items()
    }
    given["positive"] = fields.get("positive")
    if isinstance(given.get("class_weight"), list):
        pairs = checked_pairs(given["class_weight"], "class_weight")
        given["class_weight"] = {checked_name(label): weight for label, weight in pairs}
    if given.get("features") is not None:
        given["features"] = _features(given["features"])
    return check_options(defaults._replace(**given))


def _features(fields: object) -> Features:
    if not isinstance(fields, dict) or not set(fields) <= set(vars(Features())):
        raise damaged("features")
    given: dict[str, Any] = {option: checked_name(value) for option, value in fields.items()}
    return Features(**given)


def _fitted(fields: dict[str, object], options: Options) -> Fitted:
    classes = read_labels(checked_list(fields.get("classes"), "classes", str, int, float, bool))
    if not classes or len(set(classes)) < len(classes):
        raise damaged("classes")
    predictor = _predictor(fields, count_weight_rows(len(classes)))
    history = list(map(_step, checked_list(fields.get("history"), "history", list)))
    reason = fields.get("stop_reason")
    if not isinstance(reason, str) or reason not in REASONS:
        raise damaged("stop_reason")
    totals = _amounts(fields["totals"], "totals", len(classes)) if "totals" in fields else ()
    evidence = _evidence(fields["evidence"], predictor) if "evidence" in fields else None
    schema = read_schema(fields, predictor.terms)
    windows = _windows(fields.get("windows"), len(predictor.terms))
    n_rows = int(_amounts([fields.get("online_rows", 0)], "online_rows", 1)[0])
    C = _fitted_C(fields.get("fitted_C", options.given_C))
    return Fitted(schema, predictor, classes, history, reason, C, totals, evidence, windows, n_rows)


def _step(saved: list[object]) -> Step:
    """A file from before version 4 has its seconds too."""
    with_seconds = saved if len(saved) > 2 else [*saved, 0]
    iteration, objective, seconds = checked_numbers(with_seconds, "history", 3)
    return Step(int(iteration), objective, seconds)


def _fitted_C(saved: object) -> float:
    if saved in ("inf", inf):
        return inf
    [C] = checked_numbers([saved], "fitted_C", 1)
    if C <= 0:
        raise damaged("fitted_C")
    return C


def _windows(saved: object, n_terms: int) -> list[Window | None]:
    def window(numbers: object) -> Window:
        found = Window(*checked_numbers(numbers, "windows", len(Window._fields)))
        amounts = [x for name, x in found._asdict().items() if name != "mean"]
        if min(amounts) < 0 or found.n != int(found.n):
            raise damaged("windows")
        return found

    if saved is None:
        return []
    windows = checked_list(saved, "windows", list, type(None))
    if len(windows) != n_terms:
        raise damaged("windows")
    return [None if numbers is None else window(numbers) for numbers in windows]


def _amounts(value: object, field: str, length: int) -> Vector:
    amounts = checked_numbers(value, field, length)
    if min(amounts, default=0) < 0:
        raise damaged(field)
    return amounts


def _evidence(fields: object, predictor: Predictor) -> Evidence:
    if not isinstance(fields, dict):
        raise damaged("evidence")
    scales = _amounts(fields.get("units"), "evidence", len(predictor.terms))
    rows = checked_list(fields.get("for_weights"), "evidence", list)
    for_weights = [_amounts(row, "evidence", len(scales)) for row in rows]
    # A step divides by the curvature of each term that has a scale.
    can_divide = all(all(compress(row, scales)) for row in for_weights)
    if len(rows) != len(predictor.weights) or not can_divide:
        raise damaged("evidence")
    return Evidence(scales, for_weights, _amounts(fields.get("for_biases"), "evidence", len(rows)))


def _predictor(fields: dict[str, object], n_weight_rows: int) -> Predictor:
    terms = read_terms(fields.get("terms"))
    weights = checked_list(fields.get("weights"), "weights", list)
    if len(weights) != n_weight_rows:
        raise damaged("weights")
    [fill] = checked_list([fields.get("fill")], "fill", bool)
    return Predictor(
        terms,
        checked_numbers(fields.get("centres"), "centres", len(terms)),
        checked_numbers(fields.get("spreads"), "spreads", len(terms)),
        [checked_numbers(row, "weights", len(terms)) for row in weights],
        checked_numbers(fields.get("biases"), "biases", n_weight_rows),
        fill=fill,
    )

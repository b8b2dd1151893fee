"""A model as JSON, and back. docs/model-file.md describes the format."""

from __future__ import annotations

import json
from collections.abc import Mapping
from math import inf
from os import PathLike
from typing import Any

from .errors import InputError
from .files import write_whole
from .formats.layout import FEATURE_KINDS, FORMATS, KINDS, Layout
from .labels import read_labels
from .model import Model
from .predictor import Predictor
from .training import REASONS, Step

VERSION = 1
MAX_BYTES = 500_000_000
MAX_NESTING = 8  # of tuples within a feature's name


def save_model(model: Model, path: str | PathLike[str]) -> None:
    fitted = model._fitted()
    model._check_options()
    options = {name: "inf" if x == inf else x for name, x in model.get_params().items()}
    if isinstance(model.class_weight, Mapping):
        options["class_weight"] = list(model.class_weight.items())
    fields = {
        "format": "softmaxlite",
        "version": VERSION,
        "options": options,
        "classes": model._classes,
        "terms": [(_name(name), level) for name, level in fitted.terms],
        "positional": fitted.positional,
        "fill": fitted.fill,
        "centres": fitted.centres,
        "spreads": fitted.spreads,
        "weights": fitted.weights,
        "biases": fitted.biases,
        "stop_reason": model.stop_reason_,
        "history": model.history_,
        "layout": model._layout and model._layout._asdict(),
    }
    encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=_plain).encode
    text = ",\n".join(f' "{name}": {encode(value)}' for name, value in fields.items())
    data = f"{{\n{text}\n}}\n".encode("utf-8", "backslashreplace")  # a lone surrogate, as JSON
    if len(data) > MAX_BYTES:
        raise InputError(f"the model is past the limit of {MAX_BYTES:,} bytes")
    write_whole(path, data)


def load_model(kind: type[Model], path: str | PathLike[str]) -> Model:
    with open(path, "rb") as file:
        start = file.read(1000)
        data = start + file.read(MAX_BYTES) if b"{" in start else b""
    try:
        if len(data) > MAX_BYTES:
            raise InputError(f"it is past the limit of {MAX_BYTES:,} bytes")
        return _model(kind, json.loads(data.decode("utf-8-sig")))
    except InputError as error:
        cause = str(error)
    except RecursionError:
        cause = "its nesting is too deep"
    except ValueError as error:
        cause = f"it is truncated, damaged or not JSON ({error})"
    raise InputError(f"{path} cannot be loaded as a model: {cause}")


def _model(kind: type[Model], fields: Any) -> Model:
    if not isinstance(fields, dict) or fields.get("format") != "softmaxlite":
        raise InputError("softmaxlite did not write it")
    version = fields.get("version")
    if isinstance(version, int) and version > VERSION:
        raise InputError(f"it is version {version}, from a newer softmaxlite. Upgrade to read it")
    _check("version", type(version) is int and version == VERSION)

    options: Any = fields.get("options")
    _check("options", isinstance(options, dict))
    options = {name: inf if x == "inf" else x for name, x in options.items()}
    if isinstance(options.get("class_weight"), list):
        pairs = _list(options["class_weight"], "class_weight", list)
        _check("class_weight", all(len(pair) == 2 for pair in pairs))
        options["class_weight"] = {_name(label): weight for label, weight in pairs}
    model = kind().set_params(**options)
    model._check_options()

    classes = read_labels(_list(fields.get("classes"), "classes", str, int, float, bool), None)
    _check("classes", 0 < len(classes) == len(set(classes)))
    terms = _list(fields.get("terms"), "terms", list)
    _check("terms", all(len(x) == 2 and isinstance(x[1], (str, type(None))) for x in terms))
    terms = [(_name(name), level) for name, level in terms]
    _check("terms", len(set(terms)) == len(terms))
    count = len(classes) if len(classes) > 2 else 1
    weights = _list(fields.get("weights"), "weights", list)
    _check("weights", len(weights) == count)
    flags = _list([fields.get("positional"), fields.get("fill")], "positional or fill", bool)
    fitted = Predictor(
        terms,
        _numbers(fields.get("centres"), "centres", len(terms)),
        _numbers(fields.get("spreads"), "spreads", len(terms)),
        [_numbers(row, "weights", len(terms)) for row in weights],
        _numbers(fields.get("biases"), "biases", count),
        *flags,
    )
    steps = [_numbers(x, "history", 3) for x in _list(fields.get("history"), "history", list)]
    _check("stop_reason", fields.get("stop_reason") in REASONS)
    model._adopt(fitted, classes, [Step(int(i), *x) for i, *x in steps], fields["stop_reason"])
    if fields.get("layout") is not None:
        model._layout = _layout(fields["layout"])
    return model


def _layout(fields: Any) -> Layout:
    _check("layout", isinstance(fields, dict) and set(fields) == set(Layout._fields))
    layout = Layout(**fields)
    _list([layout.encoding, layout.delimiter], "layout", str)
    columns = [tuple(_list(x, "layout", str)) for x in _list(layout.columns, "layout", list)]
    _check("layout", all(len(x) == 2 and x[1] in KINDS for x in columns))
    _check("layout", len(dict(columns)) == len(columns) and layout.encoding.isprintable())
    _check("layout", layout.format in FORMATS and layout.decimal in (".", ","))
    _check("layout", len(layout.delimiter) == 1 and isinstance(layout.header, bool))
    _check("layout", all(size > 0 for size in _list(layout.shape, "layout", int)))
    _check("layout", (layout.format == "table") == bool(layout.named(*FEATURE_KINDS)))
    return layout._replace(columns=columns)


def _check(field: str, right: bool) -> None:
    if not right:
        raise InputError(f"its {field} field is missing, or has the wrong shape or values")


def _list(value: Any, field: str, *types: type) -> list[Any]:
    _check(field, isinstance(value, list) and set(map(type, value)) <= set(types))
    return list(value)


def _numbers(value: Any, field: str, length: int) -> list[float]:
    numbers = _list(value, field, float, int)
    _check(field, len(numbers) == length and all(abs(x) < 1.79e308 for x in numbers))
    return list(map(float, numbers))


def _name(name: Any, depth: int = 0) -> Any:
    """A feature's name, checked. JSON turns a tuple into a list, and this turns it back."""
    if isinstance(name, (tuple, list)) and depth < MAX_NESTING:
        return tuple(_name(part, depth + 1) for part in name)
    if (
        name is None
        or isinstance(name, (str, int))
        or (isinstance(name, float) and abs(name) < inf)
    ):
        return name
    return _name(_plain(name), depth)


def _plain(value: Any) -> Any:
    if not hasattr(value, "item") or value != value:  # NumPy's scalars have one
        raise InputError(f"{value!r:.60} cannot be in a model file: use strings, numbers or tuples")
    return value.item()

"""A model as JSON, and back. docs/model-file.md describes the format."""

from __future__ import annotations

import json
from collections.abc import Mapping
from math import inf, isfinite
from os import PathLike
from sys import float_info
from typing import Any, Hashable

from .errors import InputError
from .features.examples import count_weight_rows
from .features.labels import read_labels
from .features.layout import FEATURE_KINDS, FORMATS, KINDS, Layout
from .features.rows import Term
from .files import write_whole
from .fitted import REASONS, Fitted, Predictor, Step
from .linalg import Vector
from .options import Options, check_options

VERSION = 1
MAX_BYTES = 500_000_000
MAX_NESTING = 8  # of tuples within a feature's name
OPENING = 1000  # bytes; a file with no brace in them is not read further


def save(path: str | PathLike[str], fitted: Fitted, options: Options) -> None:
    predictor = fitted.predictor
    fields = {
        "format": "softmaxlite",
        "version": VERSION,
        "options": _options_as_json(options),
        "classes": fitted.classes,
        "terms": [(_name(name), level) for name, level in predictor.terms],
        "positional": predictor.positional,
        "fill": predictor.fill,
        "centres": predictor.centres,
        "spreads": predictor.spreads,
        "weights": predictor.weights,
        "biases": predictor.biases,
        "stop_reason": fitted.stop_reason,
        "history": fitted.history,
        "layout": fitted.layout._asdict() if fitted.layout else None,
    }
    encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=_plain).encode
    text = ",\n".join(f' "{name}": {encode(value)}' for name, value in fields.items())
    data = f"{{\n{text}\n}}\n".encode("utf-8", "backslashreplace")  # a lone surrogate, as JSON
    if len(data) > MAX_BYTES:
        raise InputError(f"the model is past the limit of {MAX_BYTES:,} bytes")
    write_whole(path, data)


def _options_as_json(options: Options) -> dict[str, object]:
    """JSON has no infinity, and its keys are only strings."""
    fields = {name: "inf" if value == inf else value for name, value in options._asdict().items()}
    if isinstance(options.class_weight, Mapping):
        fields["class_weight"] = list(options.class_weight.items())
    return fields


def load(path: str | PathLike[str], defaults: Options) -> tuple[Fitted, Options]:
    """`defaults` stand in for any option that the file does not have."""
    with open(path, "rb") as file:
        start = file.read(OPENING)
        data = start + file.read(MAX_BYTES) if b"{" in start else b""
    try:
        if len(data) > MAX_BYTES:
            raise InputError(f"it is past the limit of {MAX_BYTES:,} bytes")
        fields = _current_version(json.loads(data.decode("utf-8-sig")))
        return _fitted(fields), _options(fields.get("options"), defaults)
    except InputError as error:
        cause = str(error)
    except RecursionError:
        cause = "its nesting is too deep"
    except ValueError as error:
        cause = f"it is truncated, damaged or not JSON ({error})"
    raise InputError(f"{path} cannot be loaded as a model: {cause}")


def _current_version(fields: object) -> dict[str, object]:
    if not isinstance(fields, dict) or fields.get("format") != "softmaxlite":
        raise InputError("softmaxlite did not write it")
    version = fields.get("version")
    if isinstance(version, int) and version > VERSION:
        raise InputError(f"it is version {version}, from a newer softmaxlite. Upgrade to read it")
    if type(version) is not int or version != VERSION:
        raise _damaged("version")
    return fields


def _options(fields: object, defaults: Options) -> Options:
    if not isinstance(fields, dict) or not set(fields) <= set(Options._fields):
        raise _damaged("options")
    given = {name: inf if value == "inf" else value for name, value in fields.items()}
    if isinstance(given.get("class_weight"), list):
        pairs = _pairs(given["class_weight"], "class_weight")
        given["class_weight"] = {_name(label): weight for label, weight in pairs}
    return check_options({**defaults._asdict(), **given})


def _fitted(fields: dict[str, object]) -> Fitted:
    classes = read_labels(_list(fields.get("classes"), "classes", str, int, float, bool))
    if not classes or len(set(classes)) < len(classes):
        raise _damaged("classes")
    predictor = _predictor(fields, count_weight_rows(len(classes)))
    steps = [_numbers(x, "history", 3) for x in _list(fields.get("history"), "history", list)]
    history = [Step(int(iteration), objective, seconds) for iteration, objective, seconds in steps]
    reason = fields.get("stop_reason")
    if not isinstance(reason, str) or reason not in REASONS:
        raise _damaged("stop_reason")
    layout = None if fields.get("layout") is None else _layout(fields["layout"])
    return Fitted(predictor, classes, history, reason, layout)


def _predictor(fields: dict[str, object], n_weight_rows: int) -> Predictor:
    pairs = _pairs(fields.get("terms"), "terms")
    _list([level for _, level in pairs], "terms", str, type(None))
    terms: list[Term] = [(_name(name), level) for name, level in pairs]
    if len(set(terms)) < len(terms):
        raise _damaged("terms")
    weights = _list(fields.get("weights"), "weights", list)
    if len(weights) != n_weight_rows:
        raise _damaged("weights")
    flags = [fields.get("positional"), fields.get("fill")]
    positional, fill = _list(flags, "positional or fill", bool)
    return Predictor(
        terms,
        _numbers(fields.get("centres"), "centres", len(terms)),
        _numbers(fields.get("spreads"), "spreads", len(terms)),
        [_numbers(row, "weights", len(terms)) for row in weights],
        _numbers(fields.get("biases"), "biases", n_weight_rows),
        positional=positional,
        fill=fill,
    )


def _layout(fields: object) -> Layout:
    if not isinstance(fields, dict) or set(fields) != set(Layout._fields):
        raise _damaged("layout")
    layout = Layout(**fields)
    _list([layout.encoding, layout.delimiter], "layout", str)
    columns = [tuple(_list(pair, "layout", str)) for pair in _pairs(layout.columns, "layout")]
    layout = layout._replace(columns=columns)
    requirements = [
        layout.format in FORMATS,
        layout.encoding.isprintable(),
        all(kind in KINDS for _, kind in columns),
        len(dict(columns)) == len(columns),
        (layout.format == "table") == bool(layout.named(*FEATURE_KINDS)),
        isinstance(layout.header, bool),
        len(layout.delimiter) == 1,
        layout.decimal in (".", ","),
        all(size > 0 for size in _list(layout.shape, "layout", int)),
    ]
    if not all(requirements):
        raise _damaged("layout")
    return layout


def _damaged(field: str) -> InputError:
    return InputError(f"its {field} field is missing, or has the wrong shape or values")


def _list(value: object, field: str, *types: type) -> list[Any]:
    if not (isinstance(value, list) and set(map(type, value)) <= set(types)):
        raise _damaged(field)
    return value


def _pairs(value: object, field: str) -> list[Any]:
    pairs = _list(value, field, list)
    if any(len(pair) != 2 for pair in pairs):
        raise _damaged(field)
    return pairs


def _numbers(value: object, field: str, length: int) -> Vector:
    numbers = _list(value, field, float, int)
    if len(numbers) != length or not all(abs(x) < float_info.max for x in numbers):
        raise _damaged(field)
    return list(map(float, numbers))


def _name(name: object, depth: int = 0) -> Hashable:
    """A feature's name, checked. JSON turns a tuple into a list, and this turns it back."""
    if isinstance(name, (tuple, list)) and depth < MAX_NESTING:
        return tuple(_name(part, depth + 1) for part in name)
    if name is None or isinstance(name, (str, int)) or (isinstance(name, float) and isfinite(name)):
        return name
    return _name(_plain(name), depth)


def _plain(value: object) -> object:
    if not hasattr(value, "item") or value != value:  # NumPy's scalars have one
        raise InputError(f"{value!r:.60} cannot be in a model file: use strings, numbers or tuples")
    return value.item()

"""What a model knows of its rows, as JSON and back: its encoder, and its training file's layout."""

from __future__ import annotations

from typing import Any, Callable, Hashable

from ..data.terms import Term
from ..inputs import Schema
from ..layout import CELL_FORMATS, FORMATS, Layout
from ..records.cells import Value
from ..records.columns import (
    Category,
    Column,
    Date,
    Empty,
    Number,
    Text,
    WordCounts,
    have_decimal_commas,
)
from ..records.curves import Ramp
from ..records.encoder import Encoder, Interaction
from ..records.options import MAX_NGRAMS, NaValues
from ..records.text import BY_CHARACTER
from .values import checked_list, checked_name, checked_numbers, checked_pairs, damaged

FEATURE_KINDS = "number", "category", "date", "text"  # in a layout, where an empty one is a number
LAYOUT_FIELDS = {"format", "encoding", "columns", "header", "delimiter", "decimal", "shape"}


# Each of these checks one setting of a column, and returns it.


def _one_of(*choices: object) -> Callable[[object], Any]:
    def checked(saved: object) -> object:
        _require(any(type(saved) is type(choice) and saved == choice for choice in choices))
        return saved

    return checked


_flag = _one_of(True, False)  # noqa: FBT003
_separator = _one_of("", ".", ",")


def _strings(saved: object) -> list[str]:
    return checked_list(saved, "encoder", str)


def _string(saved: object) -> str:
    return _strings([saved])[0]


def _number(saved: object) -> float:
    return checked_numbers([saved], "encoder", 1)[0]


def _numbers_by_name(saved: object) -> dict[str, float]:
    numbers = _object(saved)
    return dict(zip(numbers, checked_numbers(list(numbers.values()), "encoder", len(numbers))))


def _ramps(saved: object) -> list[Ramp]:
    ramps = []
    for ramp in checked_list(saved, "encoder", list):
        low, high = checked_numbers(ramp[1:], "encoder", 2)
        _require(low < high)
        ramps.append((_string(ramp[0]), low, high))
    _require(ramps)
    return ramps


def _span(saved: object) -> list[float]:
    first, last = checked_numbers(saved, "encoder", 2)
    _require(first <= last)
    return [first, last]


def _early_values(saved: object) -> dict[float, float]:
    weight_of = {}
    for pair in checked_list(saved, "encoder", list):
        value, weight = checked_numbers(pair, "encoder", 2)
        _require(weight > 0)
        weight_of[value] = weight
    return weight_of


INDICATOR = {"indicates_missing": _flag, "has_indicator": _flag}
LEVEL_RULES = {"ignores_case": _flag, "omits_lone_levels": _flag}
# These are left out of a file if they are empty or false.
OPTIONAL = {"unit", "ramps", "early_values", "span", "omits_trend", *INDICATOR, *LEVEL_RULES}

# One row for each kind of column: the keyword arguments that make it again, and their checks.
SETTINGS: dict[type[Column], dict[str, Callable[[object], Any]]] = {
    Empty: {},
    Number: {
        "decimal": _separator,
        "presumed": _separator,
        "percents": _flag,
        "unit": _string,
        "ramps": _ramps,
        "early_values": _early_values,
        **INDICATOR,
    },
    Date: {
        "day_first": _one_of(True, False, None),  # noqa: FBT003
        "has_hours": _flag,
        "span": _span,
        "omits_trend": _flag,
        **INDICATOR,
    },
    Category: {"levels": _strings, **LEVEL_RULES},
    Text: {
        "prefix": _string,
        "ngrams": _one_of(*range(1, MAX_NGRAMS + 1)),
        "token_rules": _one_of(*BY_CHARACTER),
        "n_texts": _number,
        "frequencies": _numbers_by_name,
    },
    WordCounts: {"prefix": _string},
}


def settings_of(column: Column) -> dict[str, object]:
    """The keyword arguments that make it again."""
    settings = {name: getattr(column, name) for name in SETTINGS[type(column)]}
    return {
        name: sorted(value) if isinstance(value, set) else value
        for name, value in settings.items()
        if value or name not in OPTIONAL
    }


def usual_na_values(encoder: Encoder) -> NaValues:
    """They are written once. A column differs only by lacking those that are its levels."""
    return max((column.na_values for column in encoder.columns), key=len)


def in_fixed_order(na_values: NaValues) -> list[Value]:
    return sorted(na_values, key=repr)


def encoder_as_json(encoder: Encoder) -> dict[str, object]:
    na_values = usual_na_values(encoder)
    columns = []
    for column in encoder.columns:
        saved: dict[str, object] = {"name": checked_name(column.name), "kind": column.kind}
        saved.update(settings_of(column))
        if isinstance(column, Number) and column.early_values:  # JSON's keys are only strings
            saved["early_values"] = sorted(column.early_values.items())
        if column.na_values != na_values:
            saved["missing_values"] = in_fixed_order(column.na_values)
        columns.append(saved)
    return {
        "absent": "zero" if encoder.absent_is_zero else "error",
        "order": encoder.order and list(map(checked_name, encoder.order)),
        "missing_values": in_fixed_order(na_values),
        "columns": columns,
        "ids": list(map(checked_name, encoder.ids)),
        "interactions": [
            {"columns": [pair.left.name, pair.right.name], "origins": pair.origins}
            for pair in encoder.interactions
        ],
    }


def layout_as_json(layout: Layout, encoder: Encoder | None) -> dict[str, object]:
    """The file gives each column's kind, and the decimal separator, here too."""
    columns = encoder.columns if encoder else ()
    kinds = {str(x.name): x.kind if x.kind in FEATURE_KINDS else "number" for x in columns}
    fields = {name: x for name, x in layout._asdict().items() if name in LAYOUT_FIELDS}
    fields["columns"] = [
        (name, "label" if name == layout.label else kinds.get(name, "drop"))
        for name in layout.columns
    ]
    return {**fields, "decimal": "," if have_decimal_commas(columns) else "."}


def read_terms(saved: object) -> list[Term]:
    pairs = checked_pairs(saved, "terms")
    checked_list([level for _, level in pairs], "terms", str, type(None))
    terms: list[Term] = [(checked_name(name), level) for name, level in pairs]
    if len(set(terms)) < len(terms):
        raise damaged("terms")
    return terms


def read_schema(fields: dict[str, Any], terms: list[Term]) -> Schema:
    _require("encoder" in fields)
    encoder = None if fields["encoder"] is None else read_encoder(fields["encoder"])
    frame_columns = checked_list(fields.get("columns", []), "columns", str, int, bool)
    layout = None
    if fields.get("layout") is not None:
        layout, kinds = read_layout(fields["layout"])
        if kinds and not (encoder and _has_columns_of(layout, encoder)):
            raise damaged("layout")

    names = [name for name, _ in terms]
    [positional] = checked_list([fields.get("positional")], "positional", bool)
    takes_numbers = not encoder or (encoder.keeps_numbers() and encoder.names == names)
    return Schema(names if positional and takes_numbers else None, encoder, layout, frame_columns)


def _has_columns_of(layout: Layout, encoder: Encoder) -> bool:
    return set(layout.columns).difference([layout.label]).issuperset(map(str, encoder.names))


def read_layout(saved: Any) -> tuple[Layout, dict[str, str]]:
    """The layout, and the kind of each of its features."""
    if not isinstance(saved, dict) or set(saved) != LAYOUT_FIELDS:
        raise damaged("layout")
    checked_list([saved["encoding"], saved["delimiter"]], "layout", str)
    pairs = [checked_list(x, "layout", str) for x in checked_pairs(saved["columns"], "layout")]
    kinds = {name: kind for name, kind in pairs if kind in FEATURE_KINDS}
    labels = [name for name, kind in pairs if kind == "label"]
    has_columns = saved["format"] in CELL_FORMATS
    requirements = [
        saved["format"] in FORMATS,
        saved["encoding"].isprintable(),
        all(kind in (*FEATURE_KINDS, "label", "drop") for _, kind in pairs),
        len(dict(pairs)) == len(pairs),
        (kinds and len(labels) == 1) if has_columns else not pairs,
        isinstance(saved["header"], bool),
        len(saved["delimiter"]) == 1,
        saved["decimal"] in (".", ","),
        all(size > 0 for size in checked_list(saved["shape"], "layout", int)),
    ]
    if not all(requirements):
        raise damaged("layout")
    fields = {name: value for name, value in saved.items() if name in Layout._fields}
    fields.update(columns=[name for name, _ in pairs], label=labels[0] if labels else None)
    return Layout(**fields), kinds


def read_encoder(saved: object) -> Encoder:
    fields = _object(saved)
    na_values = _na_values(fields.get("missing_values"))
    columns = [_column(x, na_values) for x in checked_list(fields.get("columns"), "encoder", dict)]
    named = {column.name: column for column in columns}
    saved_pairs = checked_list(fields.get("interactions"), "encoder", dict)
    pairs = [_interaction(pair, named) for pair in saved_pairs]
    order = None if fields.get("order") is None else _names(fields["order"])
    on_absent = _one_of("error", "zero")(fields.get("absent"))
    _require(columns and len(named) == len(columns) and (order is None or set(named) <= set(order)))
    ids = _names(fields.get("ids", []))
    return Encoder(columns, pairs, order, absent_is_zero=on_absent == "zero", ids=ids)


def _column(saved: dict[str, Any], na_values: NaValues) -> Column:
    kinds = [kind for kind in SETTINGS if kind.kind == saved.get("kind")]
    _require(kinds and "name" in saved)
    kind = WordCounts if kinds[0] is Text and "frequencies" not in saved else kinds[0]
    if "missing_values" in saved:
        na_values = _na_values(saved["missing_values"])
    _require(SETTINGS[kind].keys() - OPTIONAL <= saved.keys())
    settings = {name: check(saved[name]) for name, check in SETTINGS[kind].items() if name in saved}
    column = kind(checked_name(saved["name"]), na_values, **settings)
    if isinstance(column, Text):  # or else an idf could be negative, or have no logarithm
        n_texts = column.n_texts
        _require(n_texts >= 0 and all(0 < n <= 2 * n_texts for n in column.frequencies.values()))
    return column


def _interaction(saved: dict[str, Any], columns: dict[Hashable, Column]) -> Interaction:
    names = _names(saved.get("columns"))
    _require(len(names) == 2 and all(name in columns for name in names))
    return Interaction(columns[names[0]], columns[names[1]], _numbers_by_name(saved.get("origins")))


def _names(saved: object) -> list[Hashable]:
    return list(map(checked_name, checked_list(saved, "encoder", str, int, float, bool, list)))


def _na_values(saved: object) -> NaValues:
    return set(checked_list(saved, "encoder", str, float))


def _object(saved: object) -> dict[str, Any]:
    if not isinstance(saved, dict):
        raise damaged("encoder")
    return saved


def _require(condition: object) -> None:
    if not condition:
        raise damaged("encoder")

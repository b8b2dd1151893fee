"""An encoder as JSON, and back."""

from __future__ import annotations

from typing import Any, Hashable

from ..features.choices import MAX_NGRAMS
from ..features.encoder.fields import (
    Category,
    Date,
    Field,
    Markers,
    Number,
    Text,
    Value,
    WeightedText,
)
from ..features.encoder.forgiving import ForgivingEncoder, SparseEncoder, TableEncoder
from ..features.encoder.shapes import Curve, Pair
from ..features.encoder.whole import Encoder
from .values import checked_list, checked_name, checked_numbers, damaged

MARKS = "", ".", ","


def encoder_as_json(encoder: Encoder) -> dict[str, object]:
    markers = shared_markers(encoder)
    return {
        "absent": _absent(encoder),
        "counts": isinstance(encoder, TableEncoder),
        **({"words": True} if _takes_words_though_strict(encoder) else {}),
        "order": encoder.order and list(map(checked_name, encoder.order)),
        "missing_values": in_fixed_order(markers),
        "columns": [_field_as_json(field, markers) for field in encoder.fields],
        "interactions": [
            {"columns": [pair.left.name, pair.right.name], "origins": pair.origins}
            for pair in encoder.pairs
        ],
    }


def _takes_words_though_strict(encoder: Encoder) -> bool:
    return type(encoder) is TableEncoder and encoder.takes_counts


def _absent(encoder: Encoder) -> str:
    if isinstance(encoder, SparseEncoder):
        return "zero"
    return "warn" if isinstance(encoder, ForgivingEncoder) else "error"


def shared_markers(encoder: Encoder) -> Markers:
    """They are written once. A column differs only by lacking those that are its levels."""
    return max((field.markers for field in encoder.fields), key=len)


def in_fixed_order(markers: Markers) -> list[Value]:
    return sorted(markers, key=repr)


def _field_as_json(field: Field, usual_markers: Markers) -> dict[str, object]:
    if isinstance(field, Curve):
        return {**_field_as_json(field.number, usual_markers), "ramps": field.ramps}
    found: dict[str, object] = {
        "name": checked_name(field.name),
        "kind": field.kind,
        **settings_of(field),
    }
    if field.markers != usual_markers:
        found["missing_values"] = in_fixed_order(field.markers)
    return found


def settings_of(field: Field) -> dict[str, object]:
    """The keyword arguments that make it again."""
    if isinstance(field, Number):
        return {"decimal": field.decimal, "presumed": field.presumed, "percents": field.percents}
    if isinstance(field, Category):
        return {"levels": sorted(field.levels)}
    if isinstance(field, Date):
        return {"day_first": field.day_first, "has_hours": field.has_hours}
    if isinstance(field, WeightedText):
        seen = {"n_texts": field.n_texts, "frequencies": field.frequencies}
        return {"prefix": field.prefix, "ngrams": field.ngrams, **seen}
    return {"prefix": field.prefix} if isinstance(field, Text) else {}


def read_encoder(saved: object) -> Encoder:
    saved = _object(saved)
    markers = _markers(saved.get("missing_values"))
    fields = [_field(x, markers) for x in checked_list(saved.get("columns"), "encoder", dict)]
    named = {field.name: field for field in fields}
    pairs = [_pair(x, named) for x in checked_list(saved.get("interactions"), "encoder", dict)]
    order = saved.get("order")
    if order is not None:
        order = _names(order)
    _require(fields and len(named) == len(fields) and (order is None or set(named) <= set(order)))

    absent, counts = saved.get("absent"), _flag(saved.get("counts"))
    if absent == "warn" and counts and not pairs:
        return ForgivingEncoder(fields, order)
    if absent == "zero" and not counts:
        return SparseEncoder(fields, pairs, order)
    _require(absent == "error")
    if counts:
        return TableEncoder(fields, pairs, order, takes_counts=_flag(saved.get("words", False)))
    return Encoder(fields, pairs, order)


def _field(saved: dict[str, Any], markers: Markers) -> Field:
    _require("name" in saved)
    name, kind = checked_name(saved["name"]), saved.get("kind")
    if "missing_values" in saved:
        markers = _markers(saved["missing_values"])
    if kind == "number":
        notation = {key: saved.get(key, "?") for key in ("decimal", "presumed")}
        _require(all(mark in MARKS for mark in notation.values()))
        number = Number(name, markers, **notation, percents=_flag(saved.get("percents")))
        return _curve(number, saved["ramps"]) if "ramps" in saved else number
    if kind == "category":
        return Category(name, markers, levels=checked_list(saved.get("levels"), "encoder", str))
    if kind == "date":
        day_first = saved.get("day_first", "?")
        day_first = None if day_first is None else _flag(day_first)
        return Date(name, markers, day_first=day_first, has_hours=_flag(saved.get("has_hours")))
    if kind == "text":
        _require(isinstance(saved.get("prefix"), str))
        text = Text(name, markers, prefix=saved["prefix"])
        return _weighted(text, saved) if "frequencies" in saved else text
    _require(kind == "empty")
    return Field(name, markers)


def _weighted(text: Text, saved: dict[str, Any]) -> WeightedText:
    frequencies, ngrams = _object(saved["frequencies"]), saved.get("ngrams", 0)
    given = [saved.get("n_texts"), *frequencies.values()]
    n_texts, *counts = checked_numbers(given, "encoder", len(given))
    _require(type(ngrams) is int and 1 <= ngrams <= MAX_NGRAMS)
    _require(n_texts >= 0 and all(0 < count <= 2 * n_texts for count in counts))
    return WeightedText(
        text.name,
        text.markers,
        prefix=text.prefix,
        ngrams=ngrams,
        n_texts=n_texts,
        frequencies=dict(zip(frequencies, counts)),
    )


def _curve(number: Number, saved: object) -> Curve:
    ramps = []
    for ramp in checked_list(saved, "encoder", list):
        low, high = checked_numbers(ramp[1:], "encoder", 2)
        _require(isinstance(ramp[0], str) and low < high)
        ramps.append((ramp[0], low, high))
    _require(ramps)
    return Curve(number, ramps=ramps)


def _pair(saved: dict[str, Any], fields: dict[Hashable, Field]) -> Pair:
    names = _names(saved.get("columns"))
    _require(len(names) == 2 and all(name in fields for name in names))
    origins = _object(saved.get("origins"))
    values = checked_numbers(list(origins.values()), "encoder", len(origins))
    return Pair(fields[names[0]], fields[names[1]], origins=dict(zip(origins, values)))


def _names(saved: object) -> list[Hashable]:
    return list(map(checked_name, checked_list(saved, "encoder", str, int, float, bool, list)))


def _markers(saved: object) -> Markers:
    return set(checked_list(saved, "encoder", str, float))


def _flag(saved: object) -> bool:
    _require(isinstance(saved, bool))
    return bool(saved)


def _object(saved: object) -> dict[str, Any]:
    if not isinstance(saved, dict):
        raise damaged("encoder")
    return saved


def _require(condition: object) -> None:
    if not condition:
        raise damaged("encoder")

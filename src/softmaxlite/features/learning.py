"""An encoder, learnt from the rows that train: their levels, words, knots and medians."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from itertools import accumulate, chain
from math import sqrt
from typing import Any, Hashable, Iterable, Sequence

from ..errors import InputError
from ..linalg import Vector
from ..scaling import Scale, lower_median
from .choices import Features
from .encoder.fields import TEXT_SIZE, Category, Date, Field, Number, WeightedText
from .encoder.shapes import Curve, Pair, Ramp
from .encoder.whole import Encoder, listed
from .records import Records
from .rows import Term

N_RAMPS = 5
TAIL = 0.02  # the share of the rows beyond each end knot, so that no outlier stretches a ramp
DATE_LENGTH = len("2024-03-01")


def learn_encoder(
    records: Records, features: Features, places: Sequence[int], repeats: Vector
) -> Encoder:
    """From the records at these `places`, each counted as often as `repeats` says."""

    def tally(name: Hashable) -> dict[Any, float]:
        weights: dict[Any, float] = {}
        for value, repeat in zip(map(records.columns[name].__getitem__, places), repeats):
            if value == value:
                weights[value] = weights.get(value, 0.0) + repeat
        return weights

    fields: dict[Hashable, Field] = {}
    for field in records.fields:
        name, markers = field.name, field.markers
        values = map(records.columns[name].__getitem__, places)
        if isinstance(field, Category):
            field = Category(name, markers, levels=[x for x in set(values) if x == x])
        elif isinstance(field, Date):
            has_hours = any(x == x and len(x) > DATE_LENGTH for x in set(values))
            field = Date(name, markers, day_first=field.day_first, has_hours=has_hours)
        elif isinstance(field, WeightedText):
            field = blank_text(field, features)
            count_texts(field, (records.token_names(field, i) for i in places), repeats)
        elif isinstance(field, Number) and features.curves:
            ramps = _ramps(name, knots(tally(name)))
            field = Curve(field, ramps=ramps) if ramps else field
        fields[name] = field

    pairs = []
    for names in features.interactions:
        left, right = (_partner(name, fields) for name in names)
        origins = {**_origins(left, tally(left.name)), **_origins(right, tally(right.name))}
        pairs.append(Pair(left, right, origins=origins))
    return Encoder(list(fields.values()), pairs, records.order)


def blank_text(field: WeightedText, features: Features | None) -> WeightedText:
    name, markers, prefix = field.name, field.markers, field.prefix
    ngrams = features.ngrams if features else 1
    return WeightedText(name, markers, prefix=prefix, ngrams=ngrams, n_texts=0, frequencies={})


def count_texts(field: WeightedText, texts: Iterable[Iterable[str]], repeats: Vector) -> None:
    """Add these texts, each given by its terms' names, to those that the field has seen."""
    alike: dict[float, list[Iterable[str]]] = {}
    for names, repeat in zip(texts, repeats):
        alike.setdefault(repeat, []).append(names)
    for repeat, group in alike.items():
        for name, count in Counter(chain.from_iterable(map(dict.fromkeys, group))).items():
            field.frequencies[name] = field.frequencies.get(name, 0) + repeat * count
    field.n_texts += sum(repeats)


def weighted_texts(encoder: Encoder | None) -> list[WeightedText]:
    return [x for x in encoder.fields if isinstance(x, WeightedText)] if encoder else []


def text_scales(encoder: Encoder | None) -> dict[Term, Scale]:
    """A text's terms are used as they are: units of their own would undo the weighting."""
    scales: dict[Term, Scale] = {}
    for field in weighted_texts(encoder):
        squares = {name: n * field.rarity(name) ** 2 for name, n in field.frequencies.items()}
        total = sum(squares.values())
        for name, square in squares.items():
            scales[name, None] = Scale(0.0, 1.0, spread=sqrt(TEXT_SIZE * square / total))
    return scales


def knots(weights: dict[float, float]) -> Vector:
    """Evenly spaced quantiles of these values; or all the values, if they are few.

    No value counts for more than one ramp's share. Else a column that is mostly 0 would have all
    its knots there.

    >>> knots({0: 1000, **dict.fromkeys(range(1, 41), 1)})
    [0, 1, 11, 20, 30, 39]
    """
    values = sorted(weights)
    if len(values) <= N_RAMPS + 1:
        return values
    lightest = sorted(weights.values())
    cap = min(sum(lightest[: len(values) - k]) / (N_RAMPS - k) for k in range(N_RAMPS))
    totals = list(accumulate(min(weights[x], cap) for x in values))
    shares = (TAIL + (1 - 2 * TAIL) * k / N_RAMPS for k in range(N_RAMPS + 1))
    return sorted({values[bisect_left(totals, share * totals[-1])] for share in shares})


def _ramps(name: Hashable, knots: Vector) -> list[Ramp]:
    """One ramp alone would only repeat the straight term."""
    if len(knots) < 3:
        return []
    texts = [f"{x:g}" for x in knots]
    if len(set(texts)) < len(texts):
        texts = list(map(repr, knots))
    titles = [f"{name}[{low}..{high}]" for low, high in zip(texts, texts[1:])]
    return list(zip(titles, knots, knots[1:]))


def _partner(name: Hashable, fields: dict[Hashable, Field]) -> Field:
    usable = [other for other, field in fields.items() if field.kind != "text"]
    if name not in usable:
        raise InputError(f"{name!r} cannot be in an interaction: use two of {listed(usable)}")
    return fields[name]


def _origins(field: Field, weights: dict[Any, float]) -> dict[str, float]:
    """Its numeric terms at its median."""
    if not weights:
        return {}
    terms = field.terms(lower_median(list(weights), list(weights.values())))
    return {str(name): x for name, x in terms.items() if not isinstance(x, str)}


def describe(encoder: Encoder) -> dict[Hashable, str]:
    """What each column was taken for: its kind, and after a comma any details."""
    return {field.name: _description(field) for field in encoder.fields}


def _description(field: Field) -> str:
    if isinstance(field, Curve):
        return f"{_description(field.number)}, with a curve"
    if isinstance(field, Category):
        return f"category, {len(field.levels)} levels"
    details = [field.kind]
    if isinstance(field, Number) and (field.decimal or field.presumed) == ",":
        details.append("decimal commas")
    if isinstance(field, Date) and field.day_first is not None:
        details.append("day first" if field.day_first else "month first")
    if isinstance(field, Date) and field.has_hours:
        details.append("with hours")
    return ", ".join(details)

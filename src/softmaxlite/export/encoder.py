"""A model's encoder as source: the package's own definitions, as many as this one needs."""

from __future__ import annotations

import ast
from functools import lru_cache
from itertools import groupby
from typing import Iterable

from ..bundle.definitions import definitions_in
from ..bundle.sources import read_source
from ..bundle.strip import squeezed
from ..features.encoder.fields import Category, Field, Markers, WeightedText, meaning
from ..features.encoder.forgiving import SparseEncoder, TableEncoder
from ..features.encoder.shapes import Curve
from ..features.encoder.whole import Encoder
from ..features.rows import Term
from ..storage.encoders import in_fixed_order, settings_of, shared_markers
from .literals import literal
from .text import frequencies_source

# Each comes after its imports.
MODULES = "numbers", "dates", "tokens", "fields", "shapes", "whole", "forgiving"


def encoder_source(encoder: Encoder, terms: list[Term]) -> str:
    """It defines ENCODER, which gives at least these terms."""
    paired = {field.name for pair in encoder.pairs for field in (pair.left, pair.right)}
    fields = [x if x.name in paired else _with_levels_of(x, terms) for x in encoder.fields]
    markers = shared_markers(encoder)
    lines = [f"MARKERS = set({literal(in_fixed_order(markers))})", "FIELDS = []"]
    # Columns that are made alike share a line.
    for call, alike in groupby(fields, lambda field: _call(field, markers, terms)):
        lines.append(f"FIELDS += [{call} for name in {literal([x.name for x in alike])}]")

    places = {field.name: j for j, field in enumerate(fields)}
    pairs = ",".join(
        f"Pair(FIELDS[{places[x.left.name]}],FIELDS[{places[x.right.name]}],"
        f"origins={literal(x.origins)})"
        for x in encoder.pairs
    )
    order = literal(encoder.order)
    if encoder.order == list(places):
        order = "[field.name for field in FIELDS]"
    # With no import there is no way to warn, so an absent column is always refused.
    kind, more = "SparseEncoder" if isinstance(encoder, SparseEncoder) else "Encoder", ""
    if isinstance(encoder, TableEncoder) and encoder.texts:
        kind, more = "TableEncoder", f",takes_counts={encoder.takes_counts}"
    lines.append(f"ENCODER = {kind}(FIELDS,[{pairs}],{order}{more})")

    parts = [*fields, *(x.number for x in fields if isinstance(x, Curve)), *encoder.pairs]
    names = {kind, *(type(part).__name__ for part in parts)}
    needed = _definitions([*names, "spaced", "with_runs"] if "WeightedText" in names else names)
    return "\n".join(["InputError = ValueError", *needed, *lines])


def _with_levels_of(field: Field, terms: list[Term]) -> Field:
    """A level that has no weight may go, unless a cell of it would then be taken for another."""
    if not isinstance(field, Category):
        return field
    kept = {level for name, level in terms if name == field.name}
    levels = [x for x in field.levels if x in kept or field.meant[meaning(x)] is None]
    return Category(field.name, field.markers, levels=levels)


def _call(field: Field, usual_markers: Markers, terms: list[Term]) -> str:
    """What makes such a field for a column called `name`."""
    if isinstance(field, Curve):
        return f"Curve({_call(field.number, usual_markers, terms)},ramps={literal(field.ramps)})"
    markers = f"set({literal(in_fixed_order(field.markers))})"
    arguments = ["name", "MARKERS" if field.markers == usual_markers else markers]
    settings = {key: literal(value) for key, value in settings_of(field).items()}
    if isinstance(field, WeightedText):
        settings["frequencies"] = frequencies_source(field, terms)
    arguments += [f"{key}={value}" for key, value in settings.items()]
    return f"{type(field).__name__}({','.join(arguments)})"


def _definitions(wanted: Iterable[str]) -> list[str]:
    """Of these names, and of all that they use in turn."""
    library = _library()
    needed: set[str] = set()
    waiting = list(wanted)
    while waiting:
        name = waiting.pop()
        if name in library and name not in needed:
            needed.add(name)
            waiting += library[name][1]
    return [text for name, (text, _) in library.items() if name in needed]


@lru_cache(None)
def _library() -> dict[str, tuple[str, list[str]]]:
    """For each name that the encoder's modules define: its source, and the names in that."""
    library = {}
    for module in MODULES:
        for names, text, node in definitions_in(read_source(f"features/encoder/{module}.py")):
            if not isinstance(node, ast.ImportFrom):
                code = squeezed(text).encode("ascii", "backslashreplace").decode()
                used = [x.id for x in ast.walk(ast.parse(code)) if isinstance(x, ast.Name)]
                library.update(dict.fromkeys(names, (code, used)))
    return library

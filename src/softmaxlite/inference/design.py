"""The columns of a statistical summary."""

from __future__ import annotations

from math import isfinite
from typing import Any, Hashable, Mapping, NamedTuple

from ..errors import InputError
from ..features.choices import Features
from ..features.columns import mapping_columns, named_terms
from ..features.encoder.fields import Category, Field
from ..features.encoder.shapes import Curve, Pair
from ..features.encoder.whole import Encoder, listed
from ..features.examples import Examples
from ..features.labels import Label
from ..features.rows import Term, float_row, term_title
from ..formats.contest import sortable
from ..linalg import Matrix, Vector

MAX_WEIGHTS = 1000


class Design(NamedTuple):
    """The complete rows, with their labels and weights; and the weight of the others."""

    terms: list[str]
    rows: Matrix
    labels: list[Label]
    weights: Vector
    n_incomplete: float


class Levels(NamedTuple):
    """For some categories: the `reference` that was chosen, and the order that a frame declares."""

    reference: Mapping[Any, Any]
    declared: Mapping[Hashable, list[Any]]

    def in_order(self, name: Hashable, found: list[str]) -> list[str]:
        category = Category(name, set(), levels=found)
        ranks = {category.read(x): rank for rank, x in enumerate(self.declared.get(name, ()))}
        return sorted(sorted(sortable(found)), key=lambda level: ranks.get(level, 0))

    def references(self, found: dict[Hashable, list[str]]) -> dict[Hashable, str]:
        """The first of each category, unless another is chosen."""
        first = {name: self.in_order(name, levels)[0] for name, levels in found.items()}
        for name, cell in self.reference.items():
            if name not in found:
                raise InputError(
                    f"{name!r} has a reference level, but is not among the categories"
                    f" ({listed(list(found)) or 'none'}). For codes, pass features=Features()"
                )
            level = Category(name, set(), levels=found[name]).read(cell)
            if level not in found[name]:
                raise InputError(
                    f"{name!r} has no level {cell!r} in the complete rows: use one of"
                    f" {listed(sorted(found[name]))}"
                )
            first[name] = str(level)
        return first


def design_matrix(examples: Examples, features: Features | None, choices: Levels) -> Design:
    if examples.rows.are_mappings:
        terms, rows, complete = _from_mappings(examples, features, choices)
    else:
        choices.references({})
        terms, rows, complete = _from_sequences(examples)
    labels = [examples.classes[k] for k in complete.labels]
    titles = [str(term_title(term)) for term in terms]
    kept = set(complete.places)
    n_incomplete = sum(x for i, x in zip(examples.places, examples.repeats) if i not in kept)
    return Design(titles, rows, labels, complete.repeats, n_incomplete)


def _from_sequences(examples: Examples) -> tuple[list[Term], Matrix, Examples]:
    rows = {i: list(float_row(examples.rows.items[i], i, fill=True)) for i in examples.places}
    complete = examples.take([i for i, x in enumerate(rows.values()) if all(map(isfinite, x))])
    terms = named_terms(examples.names)
    _check_size(terms, complete)
    return terms, [rows[i] for i in complete.places], complete


def _from_mappings(
    examples: Examples, features: Features | None, choices: Levels
) -> tuple[list[Term], Matrix, Examples]:
    mappings = enumerate(examples.rows.items[i] for i in examples.places)
    complete = examples.take([i for i, row in mappings if all(map(_present, row.values()))])
    complete = complete.with_encoder(features)
    if complete.encoder:
        complete = complete._replace(encoder=_identifiable(complete.encoder, complete, choices))
    columns = dict(mapping_columns(complete, fill=False))
    terms = named_terms(examples.names) or _without_reference_levels(list(columns), choices)
    _check_size(terms, complete)
    rows = [[0.0] * len(terms) for _ in range(complete.n)]
    for j, term in enumerate(terms):
        if term in columns:
            for i, x in zip(*columns[term]):
                rows[i][j] = x
    return terms, rows, complete


def _identifiable(encoder: Encoder, complete: Examples, choices: Levels) -> Encoder:
    """Without the terms that only a penalty can tell apart, and with products as R has them."""
    fields = {field.name: _without_spare_ramp(field, complete) for field in encoder.fields}
    levels = {x.name: [*x.levels] for x in encoder.fields if isinstance(x, Category) and x.levels}
    reference = {name: x for name, x in choices.reference.items() if name in levels}
    first = choices._replace(reference=reference).references(levels)

    def factor(field: Field) -> Field:
        if isinstance(field, Category):
            return Category(
                field.name, field.markers, levels=field.levels - {first.get(field.name)}
            )
        return fields[field.name]

    pairs = [Pair(factor(pair.left), factor(pair.right), origins={}) for pair in encoder.pairs]
    return Encoder(list(fields.values()), pairs, encoder.order)


def _without_spare_ramp(field: Field, complete: Examples) -> Field:
    """Ramps that cover all of a column's values add up to its straight term."""
    if not isinstance(field, Curve):
        return field
    (_, low, _), (_, _, high) = field.ramps[0], field.ramps[-1]
    records = complete.rows.items
    if all(low <= records[i][field.name] <= high for i in complete.places):
        return Curve(field.number, ramps=field.ramps[1:])
    return field


def _check_size(terms: list[Term], complete: Examples) -> None:
    n_classes = len(complete.classes)
    n_weights = (len(terms) + 1) * (n_classes - 1)
    if not terms or n_weights > min(MAX_WEIGHTS, complete.n * n_classes):
        raise InputError(
            f"a summary of {complete.n:,} complete rows cannot have {len(terms):,} terms (the limit"
            f" is {MAX_WEIGHTS:,} weights): check for ids, text and empty columns, and --drop them"
        )


def _present(value: object) -> bool:
    return value is not None and value == value


def _without_reference_levels(terms: list[Term], choices: Levels) -> list[Term]:
    """A category's indicators add up to the intercept's column, so one of them has to go."""
    levels: dict[Hashable, list[str]] = {name: [] for name, _ in terms}
    for name, level in terms:
        if level is not None:
            levels[name].append(level)
    # In a column that holds numbers too, their rows are the reference.
    numeric = {name for name, level in terms if level is None}
    first = choices.references({k: x for k, x in levels.items() if k not in numeric})
    kept: list[Term] = []
    for name, found in levels.items():
        kept += [(name, None)] if name in numeric else []
        kept += [
            (name, level) for level in choices.in_order(name, found) if level != first.get(name)
        ]
    return kept

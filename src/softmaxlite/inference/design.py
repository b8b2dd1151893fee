"""The columns of a statistical summary, and the two reasons why they may have none."""

from __future__ import annotations

from math import hypot, inf, isfinite
from typing import Hashable, NamedTuple

from ..errors import InputError
from ..features.choices import Features
from ..features.columns import mapping_columns, named_terms
from ..features.encoder.fields import Category, Field
from ..features.encoder.shapes import Curve, Pair
from ..features.encoder.whole import Encoder
from ..features.examples import Examples
from ..features.labels import Label
from ..features.rows import Term, float_row, term_title
from ..formats.contest import sortable
from ..linalg import Matrix, Vector, cholesky, cholesky_solve, dot
from ..problem import Problem

MAX_WEIGHTS = 1000
INDEPENDENT = 1e-5  # the share of a column's length that the earlier ones must leave unexplained
INVOLVED = 1e-4  # a column's part in such a mix, past which it is no rounding error
RUNAWAY = 0.2  # of the largest weight, from which a column is named as having run away too
MAX_NAMED = 12  # columns in one message


class Design(NamedTuple):
    """The complete rows and their labels, and how many rows were not complete."""

    terms: list[str]
    rows: Matrix
    labels: list[Label]
    n_incomplete: int


def design_matrix(examples: Examples, features: Features | None) -> Design:
    if examples.rows.are_mappings:
        terms, rows, complete = _from_mappings(examples, features)
    else:
        terms, rows, complete = _from_sequences(examples)
    labels = [examples.classes[k] for k in complete.labels]
    return Design([str(term_title(term)) for term in terms], rows, labels, examples.n - complete.n)


def _from_sequences(examples: Examples) -> tuple[list[Term], Matrix, Examples]:
    rows = [list(float_row(row, i, fill=True)) for i, row in enumerate(examples.rows.items)]
    complete = examples.take([i for i, row in enumerate(rows) if all(map(isfinite, row))])
    terms = named_terms(examples.names)
    _check_size(terms, complete)
    return terms, [rows[i] for i in complete.places], complete


def _from_mappings(
    examples: Examples, features: Features | None
) -> tuple[list[Term], Matrix, Examples]:
    mappings = enumerate(examples.rows.items)
    complete = examples.take([i for i, row in mappings if all(map(_present, row.values()))])
    complete = complete.with_encoder(features)
    if complete.encoder:
        complete = complete._replace(encoder=_identifiable(complete.encoder, complete))
    columns = dict(mapping_columns(complete, fill=False))
    terms = named_terms(examples.names) or _without_reference_levels(list(columns))
    _check_size(terms, complete)
    rows = [[0.0] * len(terms) for _ in range(complete.n)]
    for j, term in enumerate(terms):
        if term in columns:
            for i, x in zip(*columns[term]):
                rows[i][j] = x
    return terms, rows, complete


def _identifiable(encoder: Encoder, complete: Examples) -> Encoder:
    """Without the terms that only a penalty can tell apart, and with products as R has them."""
    fields = {field.name: _without_spare_ramp(field, complete) for field in encoder.fields}

    def factor(field: Field) -> Field:
        if isinstance(field, Category):
            return Category(field.name, field.markers, levels=sorted(sortable([*field.levels]))[1:])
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


def _without_reference_levels(terms: list[Term]) -> list[Term]:
    """A category's indicators add up to the intercept's column, so one of them has to go."""
    levels_of: dict[Hashable, list[str | None]] = {}
    for name, level in terms:
        levels_of.setdefault(name, []).append(level)
    kept: list[Term] = []
    for name, found in levels_of.items():
        levels = sorted(sortable([level for level in found if level is not None]))
        if None in found:  # it holds numbers too, and their rows are the reference
            kept += [(name, level) for level in [None, *levels]]
        else:
            kept += [(name, level) for level in levels[1:]]
    return kept


def check_collinearity(problem: Problem, terms: list[str]) -> None:
    """A column that is a mix of others can trade weight with them, and no data can tell."""
    constant = [term for term, scale in zip(terms, problem.scales) if not scale.unit]
    if constant:
        raise InputError(
            f"collinear columns: {_listed(constant)} never varies, like the intercept. Drop it"
        )
    intercept_first = [len(terms), *range(len(terms))]
    columns = [_of_length_one(problem.column(j)) for j in intercept_first]
    gram = [[dot(a, b) for b in columns[: i + 1]] for i, a in enumerate(columns)]
    lower = cholesky(gram)
    for j, row in enumerate(lower):
        if not INDEPENDENT < row[-1] < inf:
            mix = cholesky_solve(lower[:j], gram[j][:j])[1:]
            others = [term for term, x in zip(terms, mix) if abs(x) > INVOLVED]
            raise InputError(
                f"collinear columns: {terms[j - 1]} is a linear combination of {_listed(others)},"
                " so their standard errors do not exist. Drop one of them (--drop)"
            )


def _of_length_one(column: Vector) -> Vector:
    length = hypot(*column)
    return [x / length for x in column]


def separation_error(problem: Problem, weights: Vector, terms: list[str]) -> InputError:
    """Names the columns that separate a class alone, or else those whose weights ran away."""
    culprits = []
    for j, term in enumerate(terms):
        groups: dict[int, Vector] = {}
        for label, x in zip(problem.examples.labels, problem.column(j)):
            groups.setdefault(label, []).append(x)
        spans = sorted((min(group), max(group)) for group in groups.values())
        cuts = range(1, len(spans))
        if any(max(high for _, high in spans[:k]) <= spans[k][0] for k in cuts):
            culprits.append(term)
    sizes = [max(map(abs, weights[j :: len(terms) + 1])) for j in range(len(terms))]
    culprits = culprits or [
        term for term, size in zip(terms, sizes) if size >= RUNAWAY * max(sizes)
    ]
    return InputError(
        f"separation: {_listed(culprits)} can tell a class from the others without error, so the"
        " best weights are infinite and have no standard errors. Drop such columns, merge rare"
        " categories or classes, or fit with a penalty (train, with a finite C)"
    )


def _listed(names: list[str]) -> str:
    shown = ", ".join(names[:MAX_NAMED])
    return f"{shown} and {len(names) - MAX_NAMED} more" if len(names) > MAX_NAMED else shown

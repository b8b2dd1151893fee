"""The columns of a statistical summary."""

from __future__ import annotations

from copy import copy
from typing import Any, Hashable, Mapping, NamedTuple, Sequence

from ..data.labels import Label, sorted_classes
from ..data.rows import Rows, ValueCounter, filled, float_row, with_zeros
from ..data.samples import Samples
from ..data.terms import Term, term_title
from ..errors import InputError, listed
from ..linalg import Matrix, Vector, transpose
from ..records.columns import Category, Column, Number, Terms
from ..records.encoder import Encoder, Interaction
from ..records.rows import EncodedRows
from ..scaling import lower_median

MAX_WEIGHTS = 1000


class Design(NamedTuple):
    """The complete rows, with their labels and weights; and the weight of the others."""

    terms: list[str]
    rows: Matrix
    labels: list[Label]
    weights: Vector
    positions: Sequence[int]  # among the caller's rows
    n_incomplete: float


class Levels(NamedTuple):
    """For some categories: the `reference` that was chosen, and the order that a frame declares."""

    reference: Mapping[Any, Any]
    declared: Mapping[Hashable, list[Any]]

    def in_order(self, name: Hashable, found: list[str]) -> list[str]:
        category = Category(name, set(), levels=found, ignores_case=True)
        ranks = {category.parse(x): rank for rank, x in enumerate(self.declared.get(name, ()))}
        return sorted(sorted_classes(found), key=lambda level: ranks.get(level, 0))

    def references(self, found: dict[Hashable, list[str]]) -> dict[Hashable, str]:
        """The first of each category, unless another is chosen."""
        first = {name: self.in_order(name, levels)[0] for name, levels in found.items()}
        for name, cell in self.reference.items():
            if name not in found:
                raise InputError(
                    f"{name!r} has a reference level, but is not among the categories"
                    f" ({listed(list(found)) or 'none'}). For codes, pass features=Features()"
                )
            level = Category(name, set(), levels=found[name], ignores_case=True).parse(cell)
            if level not in found[name]:
                raise InputError(
                    f"{name!r} has no level {cell!r} in the complete rows: use one of"
                    f" {listed(sorted(found[name]))}"
                )
            first[name] = str(level)
        return first


def design_matrix(samples: Samples, choices: Levels) -> Design:
    is_complete = _find_complete(samples.X)
    complete = samples.take([i for i in range(samples.n) if is_complete[i]])
    rows = complete.X
    if isinstance(rows, EncodedRows):
        rows = _with_every_level(rows).fit_encoder(complete.sample_weight)
        rows = rows.with_encoder(_identifiable(rows, choices))
    all_terms, all_columns = rows.columns(fill=True)
    terms = _without_reference_levels(all_terms, choices)
    _check_size(terms, complete)

    # A value that is still missing has an indicator, so any constant would do in its place.
    column_of, counter = dict(zip(all_terms, all_columns)), ValueCounter(complete.sample_weight)
    columns = (filled(column_of[x], lower_median(*counter.count(column_of[x]))) for x in terms)
    return Design(
        terms=[str(term_title(term)) for term in terms],
        rows=transpose(with_zeros(column, complete.n).values for column in columns),
        labels=complete.labels(),
        weights=complete.sample_weight,
        positions=complete.positions,
        n_incomplete=sum(x for x, kept in zip(samples.sample_weight, is_complete) if not kept),
    )


def _find_complete(rows: Rows) -> list[bool]:
    """For each row: is none of its cells missing?"""
    if isinstance(rows, EncodedRows):
        encoder = rows.encoder
        return [
            all(column.is_complete(x) for column, x in zip(encoder.columns, values))
            for values in rows.table.tuples(encoder.names)
        ]
    if rows.is_sparse:
        return [all(x is not None and x == x for x in row.values()) for row in rows]
    checked = (float_row(row, i, fill=True) for i, row in zip(rows.numbers, rows))
    return [all(x == x for x in row) for row in checked]


def _with_every_level(rows: EncodedRows) -> EncodedRows:
    """A level with no term of its own would be taken for the reference."""
    categories = [copy(x) for x in rows.encoder.columns if isinstance(x, Category)]
    for category in categories:
        category.omits_lone_levels = False
    return rows.with_encoder(rows.encoder.with_columns(categories))


def _identifiable(rows: EncodedRows, choices: Levels) -> Encoder:
    """Without the terms that only a penalty can tell apart, and with products as R has them."""
    encoder = rows.encoder
    columns = {x.name: _without_spare_ramp(x, rows) for x in encoder.columns}
    levels = {x.name: [*x.levels] for x in encoder.columns if isinstance(x, Category) and x.levels}
    reference = {name: x for name, x in choices.reference.items() if name in levels}
    first = choices._replace(reference=reference).references(levels)

    def factor(column: Column) -> Column:
        if column.name not in first:
            return columns[column.name]
        return _Contrasts(column, first[column.name])

    pairs = [Interaction(factor(x.left), factor(x.right), origins={}) for x in encoder.interactions]
    return Encoder(list(columns.values()), pairs, encoder.order)


class _Contrasts(Column):
    """A category's terms, but for that of its reference level."""

    def __init__(self, category: Column, reference: str) -> None:
        super().__init__(category.name, na_values=set())
        self.category = category
        self.reference = reference

    def transform_one(self, value: str) -> Terms:
        terms = self.category.transform_one(value)
        return {} if terms.get(self.name) == self.reference else terms


def _without_spare_ramp(column: Column, rows: EncodedRows) -> Column:
    """Ramps that cover all of a column's values add up to its own term."""
    if not (isinstance(column, Number) and column.ramps):
        return column
    (_, low, _), (_, _, high) = column.ramps[0], column.ramps[-1]
    if any(x < low or x > high for x in rows.table.column(column.name)):
        return column
    shorter = copy(column)
    shorter.ramps = column.ramps[1:]
    return shorter


def _check_size(terms: list[Term], complete: Samples) -> None:
    n_classes = len(complete.classes)
    n_weights = (len(terms) + 1) * (n_classes - 1)
    if not terms or n_weights > min(MAX_WEIGHTS, complete.n * n_classes):
        raise InputError(
            f"a summary of {complete.n:,} complete rows cannot have {len(terms):,} terms (the limit"
            f" is {MAX_WEIGHTS:,} weights): check for ids, text and empty columns, and --drop them"
        )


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
        if found:
            kept += [(name, x) for x in choices.in_order(name, found) if x != first.get(name)]
    return kept

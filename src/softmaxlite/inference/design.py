"""The columns of a statistical summary."""

from __future__ import annotations

from collections import Counter
from copy import copy
from itertools import chain
from typing import Any, Hashable, Mapping, NamedTuple

from ..data.labels import sorted_classes
from ..data.rows import Rows, ValueCounter, filled, float_row, with_zeros
from ..data.samples import Samples
from ..data.terms import Term, TermColumn, term_title
from ..errors import InputError, listed
from ..metrics.wording import as_count
from ..records.columns import MANY_LONE_LEVELS, Category, Column, Number, Terms
from ..records.encoder import Encoder, Interaction
from ..records.rows import EncodedRows
from ..scaling import lower_median
from .diagnostics import separated_rows, separation_error

MAX_WEIGHTS = 1000
LONE_FRACTION = 1 / 3  # of a column's levels or words; in ordinary prose, about half come once


class Design(NamedTuple):
    """The terms, and the rows that can estimate them; and what was left out on the way."""

    terms: list[str]
    columns: list[TermColumn]
    used: Samples
    left_out: list[str]  # columns
    separated: list[str]  # terms
    n: float
    n_incomplete: float
    n_separated: float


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
                    f"{name!r} has no level {cell!r} that is complete and has both classes:"
                    f" use one of {listed(sorted(found[name]))}"
                )
            first[name] = str(level)
        return first


def make_design(given: Samples, choices: Levels, *, firth: bool, survey: bool) -> Design:
    """As in Stata, an indicator that predicts one of two classes is left out, with its rows.

    Its best weight is infinite, and at that weight those rows say nothing about the others.
    """

    def count(samples: Samples) -> float:
        return samples.n if survey else as_count(sum(samples.sample_weight))

    rows, left_out = _without_fine_columns(given.X)
    used = complete = _only(given._replace(X=rows), _find_complete(rows))
    n_incomplete = count(given) - count(complete)
    if len(complete.classes) == 1:
        raise InputError(f"there is only one class, {complete.classes[0]!r}: a summary needs two")
    separated: list[str] = []
    while True:  # without some rows, another term may predict all of its own
        column_of = {
            x: column for x, column in _columns(used, choices) if _title(x) not in separated
        }
        terms = _without_reference_levels(list(column_of), choices)
        if separated and not terms:
            raise separation_error(separated, n_incomplete)
        _check_size(terms, used)
        rows_of = {} if firth else {x: separated_rows(x, column_of[x], used) for x in column_of}
        found = [term for term, its_rows in rows_of.items() if its_rows]
        if not found:
            break
        numbers = [x for x in found if len(set(with_zeros(column_of[x], used.n).values)) > 2]
        separated += map(_title, found)
        predicted = set(chain.from_iterable(rows_of.values()))
        used = _only(used, [i not in predicted for i in range(used.n)])
        if numbers or len(complete.classes) > 2 or len(used.classes) < 2:
            raise separation_error(list(map(_title, numbers)) or separated, n_incomplete)
    return Design(
        terms=list(map(_title, terms)),
        columns=[column_of[term] for term in terms],
        used=used,
        left_out=left_out,
        separated=separated,
        n=count(used),
        n_incomplete=n_incomplete,
        n_separated=count(complete) - count(used),
    )


def _title(term: Term) -> str:
    return str(term_title(term))


def _only(samples: Samples, are_kept: list[bool]) -> Samples:
    return samples.reweighted([x if kept else 0.0 for x, kept in zip(samples.weights, are_kept)])


def _columns(samples: Samples, choices: Levels) -> list[tuple[Term, TermColumn]]:
    """Each term with its column, a category's reference level too."""
    if not samples.n:
        return []
    rows, counter = samples.X, ValueCounter(samples.sample_weight)
    if isinstance(rows, EncodedRows):
        rows = _with_every_level(rows).fit_encoder(samples.sample_weight)
        rows = rows.with_encoder(_identifiable(rows, choices))
    # A value that is still missing has an indicator, so any constant would do in its place.
    return [
        (term, filled(column, lower_median(*counter.count(column))))
        for term, column in zip(*rows.columns(fill=True))
    ]


def _without_fine_columns(rows: Rows) -> tuple[Rows, list[str]]:
    """A level or a word that one row has predicts that row. Tickets and texts have little else."""
    if not isinstance(rows, EncodedRows):
        return rows, []
    encoder, table = rows.encoder, rows.table
    paired = {x.name for pair in encoder.interactions for x in (pair.left, pair.right)}

    def is_too_fine(column: Column) -> bool:
        counts: Counter[Any] = Counter()
        if column.kind == "text":
            counts.update(chain.from_iterable(map(set, table.column(column.name))))
        elif isinstance(column, Category) and column.omits_lone_levels:  # the user did not name it
            counts.update(x for x in table.column(column.name) if x == x)
        n_lone = list(counts.values()).count(1)
        return n_lone >= max(MANY_LONE_LEVELS, LONE_FRACTION * len(counts))

    fine = [x.name for x in encoder.columns if x.name not in paired and is_too_fine(x)]
    if len(fine) in (0, len(encoder.columns)):
        return rows, []
    columns = [column for column in encoder.columns if column.name not in fine]
    return rows.with_encoder(Encoder(columns, encoder.interactions)), list(map(str, fine))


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

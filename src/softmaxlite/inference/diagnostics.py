"""The two reasons why a term may have no standard error: collinearity and separation."""

from __future__ import annotations

from math import sqrt
from typing import Sequence

from ..data.rows import with_zeros
from ..data.samples import Samples
from ..data.terms import Term, TermColumn
from ..errors import InputError, listed
from ..linalg import Matrix, Vector, dot, solve_lower
from ..metrics.wording import amount

INDEPENDENT = 1e-5  # the fraction of a column's length that the earlier ones must leave unexplained
RUNAWAY = 0.2  # of the largest weight, from which a column is named as having run away too


def independent_columns(products: Sequence[Vector]) -> list[int]:
    """The columns that are no linear combination of the intercept and earlier columns.

    `products` is X^T X, with the intercept last.

    >>> independent_columns([[5, 10, 3], [10, 20, 6], [3, 6, 2]])
    [0]
    """
    kept: list[int] = []
    lower: Matrix = []  # Cholesky's factor of the kept columns' products
    *columns, intercept = range(len(products))
    for j in [intercept, *columns]:
        explained = solve_lower(lower, [products[j][other] for other in kept])
        unexplained = products[j][j] - dot(explained, explained)
        if unexplained > INDEPENDENT**2 * products[j][j]:
            kept.append(j)
            lower.append([*explained, sqrt(unexplained)])
    return kept[1:]


def separated_rows(term: Term, column: TermColumn, samples: Samples) -> Sequence[int]:
    """The rows for which this term alone rules out a class. Its best weight is then infinite.

    For a number there is a cut, with some classes at or below it and the others at or above it.
    """
    _, level = term
    if level is not None:
        lacks_a_class = len({samples.y[i] for i in column.rows}) < len(samples.classes)
        return column.rows if lacks_a_class else ()
    values = with_zeros(column, samples.n).values
    groups: Matrix = [[] for _ in samples.classes]
    for label, x in zip(samples.y, values):
        groups[label].append(x)
    lows, highs = zip(*sorted((min(group), max(group)) for group in groups))
    for k in range(1, len(groups)):
        if max(highs[:k]) <= lows[k]:
            cut = (max(highs[:k]) + lows[k]) / 2
            return [i for i, x in enumerate(values) if x != cut]
    return ()


def runaway_terms(weights: Vector, terms: list[str]) -> list[str]:
    """Those that separate the classes together, by the weights at which a fit gave up."""
    sizes = [max(map(abs, weights[j :: len(terms) + 1])) for j in range(len(terms))]
    return [term for term, size in zip(terms, sizes) if size >= RUNAWAY * max(sizes)]


def separation_error(culprits: list[str], n_incomplete: float) -> InputError:
    left_out = f" ({amount(n_incomplete)} rows were left out as incomplete)" if n_incomplete else ""
    return InputError(
        f"separation: {listed(culprits, str)} can tell a class from the others without error"
        f"{left_out}, so the best weights are infinite and have no standard errors. For finite"
        " estimates, pass --firth (in Python, firth=True). Or drop such columns, or merge rare"
        " categories"
    )

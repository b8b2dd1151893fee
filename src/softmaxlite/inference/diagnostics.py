"""The two reasons why a term may have no standard error."""

from __future__ import annotations

from math import hypot, sqrt

from ..errors import InputError, listed
from ..linalg import Matrix, Vector, dot, solve_lower
from ..problem import Problem
from ..scaling import measure

INDEPENDENT = 1e-5  # the fraction of a column's length that the earlier ones must leave unexplained
RUNAWAY = 0.2  # of the largest weight, from which a column is named as having run away too


def redundant_columns(rows: Matrix) -> list[int]:
    """Those that are linear combinations of the intercept and earlier columns.

    >>> redundant_columns([[1, 7, 3, 0], [2, 7, 5, 0], [4, 7, 9, 1]])
    [1, 2]
    """
    ones = [1.0] * len(rows)
    kept = [_of_length_one(ones)]
    lower = [[1.0]]  # Cholesky's factor of the kept columns' products
    redundant = []
    for j, values in enumerate(zip(*rows)):
        centre, scale, _ = measure(list(values), ones, centred=True)
        column = _of_length_one([x - centre for x in values]) if scale else kept[0]
        explained = solve_lower(lower, [dot(column, other) for other in kept])
        unexplained = sqrt(max(1 - dot(explained, explained), 0))
        if unexplained > INDEPENDENT:
            kept.append(column)
            lower.append([*explained, unexplained])
        else:
            redundant.append(j)
    return redundant


def _of_length_one(column: Vector) -> Vector:
    length = hypot(*column)
    return [x / length for x in column]


def separation_error(problem: Problem, weights: Vector, terms: list[str]) -> InputError:
    """Names the columns that separate a class alone, or else those whose weights ran away."""
    culprits = []
    for j, term in enumerate(terms):
        groups: dict[int, Vector] = {}
        for label, x in zip(problem.samples.y, problem.column(j)):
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
        f"separation: {listed(culprits, str)} can tell a class from the others without error, so"
        " the best weights are infinite and have no standard errors. For finite estimates, pass"
        " --firth (in Python, firth=True). Or drop such columns, or merge rare categories"
    )

"""The columns of a statistical summary, and the two reasons why they may have none."""

from __future__ import annotations

from math import hypot, inf, isfinite
from typing import Any

from .clock import Clock
from .errors import InputError
from .features import Term, float_row, sparse_columns
from .formats.contest import sortable
from .linalg import Matrix, Vector, cholesky, cholesky_solve, dot
from .problem import Examples, Problem

MAX_WEIGHTS = 1000


def design_matrix(examples: Examples) -> tuple[list[str], Matrix, list[Any], int]:
    """The terms, the complete rows, their labels, and how many rows were not complete."""
    rows: list[Any] = examples.rows
    if examples.sparse:
        whole = [i for i, row in enumerate(rows) if all(map(_present, row.values()))]
        columns = sparse_columns(rows, whole, False, Clock())
        terms: list[Term] = [(name, None) for name in examples.names or ()]
        terms = terms or _without_reference_levels(list(columns))
    else:
        rows = [list(float_row(row, i, True)) for i, row in enumerate(rows)]
        whole = [i for i, row in enumerate(rows) if all(map(isfinite, row))]
        terms = [(name, None) for name in examples.names or ()]
    size = (len(terms) + 1) * (len(examples.classes) - 1)
    if not terms or size > min(MAX_WEIGHTS, len(whole) * len(examples.classes)):
        raise InputError(
            f"a summary of {len(whole):,} complete rows cannot have {len(terms):,} terms (the limit"
            f" is {MAX_WEIGHTS:,} weights): check for ids, text and empty columns, and --drop them"
        )
    matrix = [[0.0] * len(terms) if examples.sparse else rows[i] for i in whole]
    for j, term in enumerate(terms if examples.sparse else ()):
        for i, x in zip(*columns.get(term, ((), ()))):
            matrix[i][j] = x
    names = [str(name) if level is None else f"{name}={level}" for name, level in terms]
    labels = [examples.classes[examples.labels[i]] for i in whole]
    return names, matrix, labels, len(rows) - len(whole)


def _present(value: Any) -> bool:
    return value is not None and value == value


def _without_reference_levels(terms: list[Term]) -> list[Term]:
    """A category's indicators add up to the intercept's column, so one of them has to go."""
    levels: dict[Any, list[Any]] = {}
    for name, level in terms:
        levels.setdefault(name, []).append(level)
    return [
        (name, level)
        for name, found in levels.items()
        for level in [None] * (None in found)
        + sorted(sortable([x for x in found if x is not None]))[None not in found :]
    ]


def check_collinearity(problem: Problem, terms: list[str]) -> None:
    """A column that is a mix of others can trade weight with them, and no data can tell."""
    constant = [term for j, term in enumerate(terms) if j not in problem.units]
    if constant:
        raise InputError(
            f"collinear columns: {_listed(constant)} never varies, like the intercept. Drop it"
        )
    columns = [problem.kernel.column(j) for j in range(-1, len(terms))]  # the intercept first
    columns = [[x / length for x in column] for column in columns for length in [hypot(*column)]]
    gram = [[dot(a, b) for b in columns[: i + 1]] for i, a in enumerate(columns)]
    lower = cholesky(gram)
    for j, row in enumerate(lower):
        if not 1e-5 < row[-1] < inf:
            mix = cholesky_solve(lower[:j], gram[j][:j])[1:]
            others = [term for term, x in zip(terms, mix) if abs(x) > 1e-4]
            raise InputError(
                f"collinear columns: {terms[j - 1]} is a linear combination of {_listed(others)},"
                " so their standard errors do not exist. Drop one of them (--drop)"
            )


def separation_error(problem: Problem, weights: Vector, terms: list[str]) -> InputError:
    """Names the columns that separate a class alone, or else those whose weights ran away."""
    labels, culprits = problem.examples.labels, []
    for j, term in enumerate(terms):
        groups: dict[int, Vector] = {}
        for label, x in zip(labels, problem.kernel.column(j)):
            groups.setdefault(label, []).append(x)
        spans = sorted((min(group), max(group)) for group in groups.values())
        cuts = range(1, len(spans))
        if any(max(high for _, high in spans[:k]) <= spans[k][0] for k in cuts):
            culprits.append(term)
    sizes = [max(map(abs, weights[j :: len(terms) + 1])) for j in range(len(terms))]
    culprits = culprits or [term for term, size in zip(terms, sizes) if size >= max(sizes) / 5]
    return InputError(
        f"separation: {_listed(culprits)} can tell a class from the others without error, so the"
        " best weights are infinite and have no standard errors. Drop such columns, merge rare"
        " categories or classes, or fit with a penalty (train, with a finite C)"
    )


def _listed(names: list[str]) -> str:
    return ", ".join(names[:12]) + (f" and {len(names) - 12} more" if len(names) > 12 else "")

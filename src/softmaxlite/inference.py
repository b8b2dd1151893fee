"""Standard errors and tests for the unpenalised fit.

Near its maximum, the log-likelihood is a bowl. The flatter the bowl along some weight, the less
the data say about that weight: the covariance of the estimates is the inverse of its curvature.
"""

from __future__ import annotations

from collections import Counter
from math import erfc, exp, hypot, inf, lgamma, log, sqrt
from typing import Any, NamedTuple

from .clock import Clock
from .design import check_collinearity, design_matrix, separation_error
from .errors import InputError
from .labels import class_numbers
from .linalg import Matrix, Vector, cholesky, dot, solve_lower
from .metrics import aligned
from .model import Model
from .problem import Problem
from .training import Run

__all__ = ["Summary", "summarize"]

Z_95 = 1.959963984540054  # 95% of a normal distribution lies within this many deviations


class Summary(NamedTuple):
    """The tables have a row for each of `classes`, against `base`, and a column for each term."""

    base: Any
    classes: list[Any]
    terms: list[str]
    coef: Matrix
    se: Matrix
    z: Matrix
    p: Matrix
    conf_int: list[Matrix]
    odds_ratio: Matrix
    n: int
    n_incomplete: int
    loglik: float
    loglik_null: float
    lr_chi2: float
    lr_df: int
    lr_p: float
    pseudo_r2: float
    aic: float
    bic: float

    def __str__(self) -> str:
        left_out = f" ({self.n_incomplete:,} more have missing cells)" if self.n_incomplete else ""
        parts = [
            f"{self.n:,} rows{left_out}\n"
            f"log-likelihood {self.loglik:.4f}, with intercepts alone {self.loglik_null:.4f}\n"
            f"likelihood-ratio chi2({self.lr_df}) {self.lr_chi2:.2f}, p {self.lr_p:.3g}\n"
            f"pseudo R-squared (McFadden) {self.pseudo_r2:.4f},"
            f" AIC {self.aic:.2f}, BIC {self.bic:.2f}"
        ]
        titles = ["term", "coef", "std err", "z", "p", "95% from", "to", "odds ratio"]
        for label, *tables in zip(self.classes, *self[3:9]):
            rows = [
                [term, f"{b:.7g}", f"{se:.7g}", f"{z:.3f}", f"{p:.3g}"]
                + [f"{x:.6g}" for x in [*interval, odds]]
                for term, b, se, z, p, interval, odds in zip(self.terms, *tables)
            ]
            parts.append(f"{label} against {self.base}\n" + aligned([titles, *rows]))
        return "\n\n".join(parts)


def summarize(X: Any, y: Any, *, feature_names: Any = None, base: Any = None) -> Summary:
    """Fit with no penalty, each class against `base` (the first, by default).

    A category loses its first level, and rows with missing cells are left out, as in R and Stata.
    """
    model = Model(inf, solver="newton", tol=1e-14)
    terms, rows, labels, incomplete = design_matrix(model._examples(X, y, None, feature_names))
    examples = model._examples(rows, labels, None, None)
    classes, n = examples.classes, len(rows)
    if len(classes) < 2:
        raise InputError(f"there is only one class, {classes[0]!r}: a summary needs two")
    first = 0 if base is None else class_numbers([base], classes)[0]
    problem = Problem(model, examples, Clock())
    check_collinearity(problem, terms)
    run = Run(problem, Clock())
    run.solve(inf, False, None, None)
    if run.reason not in ("converged", "stalled"):
        raise separation_error(problem, run.weights, terms)

    objective = problem.objective(inf)
    point, d = objective.at(run.weights), len(terms) + 1
    hessian, weights = objective.hessian(point), objective.split(run.weights)
    if len(classes) == 2:
        weights = [[0.0] * d, *weights]
    else:  # fixing the base class's weights at zero takes its rows and columns away
        kept = [i for i in range(len(hessian)) if i // d != first]
        hessian = [[hessian[i][j] for j in kept] for i in kept]
    lower = cholesky(hessian)
    if inf in [row[-1] for row in lower]:
        raise separation_error(problem, run.weights, terms)

    # Each reported number is a . w, for the solver's centred and scaled weights w.
    units = list(problem.units.values())
    mixes = [[-centre / unit for centre, unit in zip(problem.centres, units)] + [1.0]]
    mixes += [[(i == j) / unit for i in range(d)] for j, unit in enumerate(units)]
    others = [k for k in range(len(classes)) if k != first]
    coef = [[dot(a, weights[k]) - dot(a, weights[first]) for a in mixes] for k in others]
    se = [[_error(lower, a, k * d) / sqrt(n) for a in mixes] for k in range(len(others))]
    z = [[b / s for b, s in zip(*pair)] for pair in zip(coef, se)]

    loglik, size, degrees = -n * point.value, len(hessian), len(hessian) - len(others)
    null = sum(count * log(count / n) for count in Counter(examples.labels).values())
    chi2 = max(0.0, 2 * (loglik - null))
    return Summary(
        base=classes[first],
        classes=[classes[k] for k in others],
        terms=["intercept", *terms],
        coef=coef,
        se=se,
        z=z,
        p=[[erfc(abs(x) / sqrt(2)) for x in row] for row in z],
        conf_int=[[[b - Z_95 * s, b + Z_95 * s] for b, s in zip(*pair)] for pair in zip(coef, se)],
        odds_ratio=[[exp(b) if b < 709 else inf for b in row] for row in coef],
        n=n,
        n_incomplete=incomplete,
        loglik=loglik,
        loglik_null=null,
        lr_chi2=chi2,
        lr_df=degrees,
        lr_p=chi2_tail(chi2, degrees),
        pseudo_r2=1 - loglik / null,
        aic=2 * size - 2 * loglik,
        bic=size * log(n) - 2 * loglik,
    )


def _error(lower: Matrix, mix: Vector, start: int) -> float:
    """sqrt(a^T H^-1 a), which is the length of L^-1 a. `mix` is the part of a from `start` on."""
    return hypot(*solve_lower(lower, [0.0] * start + mix + [0.0] * len(lower)))


def chi2_tail(x: float, degrees: int) -> float:
    """The chance that a chi-squared variable exceeds x: a finite sum, for whole degrees.

    >>> round(chi2_tail(3.841459, 1), 6), chi2_tail(2, 2) == exp(-1)
    (0.05, True)
    """
    if x <= 0:
        return 1.0
    half, odd = x / 2, degrees % 2
    powers = (i + odd / 2 for i in range(degrees // 2))
    tail = sum(exp(a * log(half) - half - lgamma(a + 1)) for a in powers)
    return min(1.0, tail + odd * erfc(sqrt(half)))

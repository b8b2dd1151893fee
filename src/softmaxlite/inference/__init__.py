"""Standard errors and tests for the unpenalised fit.

Near its maximum, the log-likelihood is a bowl. The flatter the bowl along some weight, the less
the data say about that weight: the covariance of the estimates is the inverse of its curvature.
"""

from __future__ import annotations

from collections import Counter
from math import erfc, exp, hypot, inf, lgamma, log, sqrt
from sys import float_info
from typing import Any, NamedTuple

from ..door import prepare
from ..errors import InputError
from ..features.choices import Features
from ..features.examples import read_examples
from ..features.labels import Label, class_numbers
from ..linalg import Matrix, Vector, cholesky, dot, solve_lower, split
from ..metrics import aligned
from ..model import Model, options_of
from ..scaling import Scale
from ..training import Clock, Monitor
from .design import check_collinearity, design_matrix, separation_error

__all__ = ["Summary", "summarize"]

TOL = 1e-14  # as near to the maximum as floats can show
MAX_EXPONENT = log(float_info.max)
Z_95 = 1.959963984540054  # 95% of a normal distribution lies within this many deviations


class Summary(NamedTuple):
    """The tables have a row for each of `classes`, against `base`, and a column for each term."""

    base: Label
    classes: list[Label]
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
        results = self.coef, self.se, self.z, self.p, self.conf_int, self.odds_ratio
        for label, *tables in zip(self.classes, *results):
            rows = [
                [term, f"{b:.7g}", f"{se:.7g}", f"{z:.3f}", f"{p:.3g}"]
                + [f"{x:.6g}" for x in [*interval, odds]]
                for term, b, se, z, p, interval, odds in zip(self.terms, *tables)
            ]
            parts.append(f"{label} against {self.base}\n" + aligned([titles, *rows]))
        return "\n\n".join(parts)


def summarize(
    X: Any,
    y: Any,
    *,
    features: Features | None = None,
    feature_names: Any = None,
    base: Label | None = None,
) -> Summary:
    """Fit with no penalty, each class against `base` (the first, by default).

    A category loses its first level, and rows with missing cells are left out, as in R and Stata.
    """
    options = options_of(Model(inf, solver="newton", tol=TOL, features=features))
    given = read_examples(X, y, feature_names=feature_names, features=features)
    design = design_matrix(given, features)
    examples = read_examples(design.rows, design.labels)
    classes, terms, n = examples.classes, design.terms, examples.n
    if len(classes) < 2:
        raise InputError(f"there is only one class, {classes[0]!r}: a summary needs two")
    first = 0 if base is None else class_numbers([base], classes)[0]
    others = [k for k in range(len(classes)) if k != first]

    clock = Clock()
    problem = prepare(examples, options._replace(missing="error"), clock)
    check_collinearity(problem, terms)
    run = problem.solve(inf, Monitor(clock))
    if run.reason not in ("converged", "stalled"):
        raise separation_error(problem, run.weights, terms)

    width = problem.width
    weights = split(run.weights, width)
    hessian = problem.objective(inf).hessian(run.weights)
    if len(classes) == 2:
        weights = [[0.0] * width, *weights]
    else:  # fixing the base class's weights at zero takes its rows and columns away
        kept = [i for i in range(len(hessian)) if i // width != first]
        hessian = [[hessian[i][j] for j in kept] for i in kept]
    lower = cholesky(hessian)
    if inf in [row[-1] for row in lower]:
        raise separation_error(problem, run.weights, terms)

    mixes = _mixes(problem.scales)
    coef = [[dot(a, weights[k]) - dot(a, weights[first]) for a in mixes] for k in others]
    se = [[_error(lower, a, k * width) / sqrt(n) for a in mixes] for k in range(len(others))]
    z = [[b / s for b, s in zip(*pair)] for pair in zip(coef, se)]

    loglik = -n * run.history[-1].objective
    size = len(hessian)
    degrees = size - len(others)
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
        odds_ratio=[[exp(b) if b < MAX_EXPONENT else inf for b in row] for row in coef],
        n=n,
        n_incomplete=design.n_incomplete,
        loglik=loglik,
        loglik_null=null,
        lr_chi2=chi2,
        lr_df=degrees,
        lr_p=chi2_tail(chi2, degrees),
        pseudo_r2=1 - loglik / null,
        aic=2 * size - 2 * loglik,
        bic=size * log(n) - 2 * loglik,
    )


def _mixes(scales: list[Scale]) -> Matrix:
    """Each reported number is a . w, for the solver's weights w. The intercept's a comes first."""
    mixes = [[-scale.centre / scale.unit for scale in scales] + [1.0]]
    for j, scale in enumerate(scales):
        mixes.append([0.0] * (len(scales) + 1))
        mixes[-1][j] = 1 / scale.unit
    return mixes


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
    half = x / 2
    if degrees % 2:
        tail = erfc(sqrt(half))
        powers = [i + 0.5 for i in range(degrees // 2)]
    else:
        tail = 0.0
        powers = list(range(degrees // 2))
    tail += sum(exp(power * log(half) - half - lgamma(power + 1)) for power in powers)
    return min(1.0, tail)

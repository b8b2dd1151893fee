"""Standard errors and tests for the unpenalised fit.

Near its maximum, the log-likelihood is nearly quadratic. The flatter it is along some weight, the
less the data say about that weight: the estimates' covariance is the inverse of its curvature.
"""

from __future__ import annotations

from math import erfc, exp, hypot, inf, lgamma, log, sqrt
from sys import float_info
from typing import Any, Mapping, NamedTuple, Sequence

from ..backend import prepare
from ..data.arrays import is_frame
from ..data.frames import declared_levels
from ..data.labels import Label, class_numbers, class_totals, sorted_classes
from ..data.samples import read_samples
from ..errors import InputError
from ..features.options import Features, changed
from ..linalg import Matrix, Vector, matvec, solve_lower, split
from ..metrics.wording import aligned, amount, as_count
from ..model import Model, options_of
from ..scaling import Scaling
from ..training import Clock, Monitor
from .design import Levels, design_matrix
from .diagnostics import redundant_columns, separation_error
from .firth import firth_weights
from .likelihood import AgainstBase

__all__ = ["Summary", "summarize"]

TOL = 1e-14  # as near to the maximum as floats can show
MAX_EXPONENT = log(float_info.max)
Z_95 = 1.959963984540054  # 95% of a normal distribution lies within this many deviations
WALD_NOTE = "Intervals and p are Wald's: from the estimate and its standard error."
FIRTH_NOTE = f"""\
The estimates have Firth's correction, and the log-likelihood is the plain one at those estimates.
{WALD_NOTE}
They are not from the profile likelihood, and are rough for a term that separates the classes."""


class _Fields(NamedTuple):
    base: Label
    classes: list[Label]
    terms: list[str]
    coef: Matrix
    se: Matrix
    z: Matrix
    p: Matrix
    conf_int: list[Matrix]
    odds_ratio: Matrix
    n: float
    n_incomplete: float
    loglik: float
    loglik_null: float
    lr_chi2: float
    lr_df: int
    lr_p: float
    pseudo_r2: float
    aic: float
    bic: float


class Summary(_Fields):
    """The tables have a row for each of `classes`, against `base`, and a column for each term.

    It unpacks into the fields above. These are attributes alone.
    """

    odds_ratio_conf_int: Sequence[Matrix] = ()
    omitted: Sequence[str] = ()
    firth = False

    def __str__(self) -> str:
        left_out = f" ({amount(self.n_incomplete)} more have missing cells)"
        parts = [
            f"{amount(self.n)} rows{left_out if self.n_incomplete else ''}\n"
            f"log-likelihood {self.loglik:.4f}, with intercepts alone {self.loglik_null:.4f}\n"
            f"likelihood-ratio chi2({self.lr_df}) {self.lr_chi2:.2f}, p {self.lr_p:.3g}\n"
            f"pseudo R-squared (McFadden) {self.pseudo_r2:.4f},"
            f" AIC {self.aic:.2f}, BIC {self.bic:.2f}"
        ]
        if self.omitted:
            parts.append(
                "\n  ".join(["omitted, as the terms before them say the same:", *self.omitted])
            )
        titles = "term,coef,95% from,to,std err,z,p,odds ratio,95% from,to".split(",")
        results = self.coef, self.conf_int, self.se, self.z, self.p
        for label, *tables in zip(self.classes, *results):
            rows = [
                [term, f"{b:.7g}", *(f"{x:.6g}" for x in ends), f"{se:.7g}", f"{z:.3f}", f"{p:.3g}"]
                + [f"{_odds(x):.6g}" for x in (b, *ends)]
                for term, b, ends, se, z, p in zip(self.terms, *tables)
            ]
            parts.append(f"{label} against {self.base}\n" + aligned([titles, *rows]))
        parts.append(FIRTH_NOTE if self.firth else WALD_NOTE)
        return "\n\n".join(parts)


def summarize(
    X: Any,
    y: Any,
    sample_weight: Any = None,
    *,
    features: Features | None = None,
    reference: Mapping[Any, Any] | None = None,
    firth: bool = False,
    feature_names: Any = None,
    base: Label | None = None,
) -> Summary:
    """Fit with no penalty, each class against `base` (the first, by default).

    As in R and Stata, a category loses its first level, or its `reference`; rows with missing cells
    and redundant terms are left out; and a row counts as many times as its weight.
    """
    if not isinstance(reference or {}, Mapping):
        raise InputError("reference must be a mapping from column to level")
    options = options_of(Model(inf, solver="newton", tol=TOL, features=features, missing="error"))
    if features and reference:  # a column that has a reference level is a category
        features = changed(features, categorical=[*features.categorical, *reference])
    declared = declared_levels(X) if is_frame(X) else {}
    given = read_samples(X, y, sample_weight, feature_names, features=features)
    design = design_matrix(given, features, Levels(reference or {}, declared))
    present = sorted_classes(design.labels)
    if len(present) < 2:
        raise InputError(f"there is only one class, {present[0]!r}: a summary needs two")
    first = present[0 if base is None else class_numbers([base], present)[0]]
    classes = [first, *(label for label in present if label != first)]
    numbers, n = class_numbers(design.labels, classes), sum(design.weights)

    omitted = redundant_columns(design.rows)
    kept = [j for j in range(len(design.terms)) if j not in omitted]
    if not kept:
        raise InputError("no column varies in the complete rows, so there is nothing to summarize")
    terms = [design.terms[j] for j in kept]
    rows = [[row[j] for j in kept] for row in design.rows] if omitted else design.rows
    clock = Clock()
    problem = prepare(read_samples(rows, numbers, design.weights), options, clock)
    likelihood = AgainstBase(problem)
    if firth:
        weights = firth_weights(likelihood, n)
    else:
        run = problem.solve(inf, Monitor(clock))
        if run.reason not in ("converged", "stalled"):
            raise separation_error(problem, run.weights, terms)
        weights = likelihood.own_weights(run.weights)
    lower = likelihood.hessian_root(weights)
    if lower is None:
        raise separation_error(problem, weights, terms)

    mixes, starts = _mixes(problem.scalings), range(0, len(weights), problem.width)
    coef = [matvec(mixes, row) for row in split(weights, problem.width)]
    se = [[_error(lower, a, start) / sqrt(n) for a in mixes] for start in starts]
    z = [[b / s for b, s in zip(*pair)] for pair in zip(coef, se)]

    loglik = -n * likelihood.at(weights).value
    size = len(weights)
    degrees = size - len(coef)
    null = sum(x * log(x / n) for x in class_totals(numbers, design.weights, len(classes)))
    chi2 = max(0.0, 2 * (loglik - null))
    summary = Summary(
        base=first,
        classes=classes[1:],
        terms=["intercept", *terms],
        coef=coef,
        se=se,
        z=z,
        p=[[erfc(abs(x) / sqrt(2)) for x in row] for row in z],
        conf_int=[[[b - Z_95 * s, b + Z_95 * s] for b, s in zip(*pair)] for pair in zip(coef, se)],
        odds_ratio=[list(map(_odds, row)) for row in coef],
        n=as_count(n),
        n_incomplete=as_count(design.n_incomplete),
        loglik=loglik,
        loglik_null=null,
        lr_chi2=chi2,
        lr_df=degrees,
        lr_p=chi2_tail(chi2, degrees),
        pseudo_r2=1 - loglik / null,
        aic=2 * size - 2 * loglik,
        bic=size * log(n) - 2 * loglik,
    )
    summary.odds_ratio_conf_int = [[list(map(_odds, x)) for x in row] for row in summary.conf_int]
    summary.omitted = [design.terms[j] for j in omitted]
    summary.firth = bool(firth)
    return summary


def _odds(log_odds: float) -> float:
    return exp(log_odds) if log_odds < MAX_EXPONENT else inf


def _mixes(scalings: list[Scaling]) -> Matrix:
    """Each reported number is a . w, for the solver's weights w. The intercept's a comes first."""
    mixes = [[-scaling.centre / scaling.scale for scaling in scalings] + [1.0]]
    for j, scaling in enumerate(scalings):
        mixes.append([0.0] * (len(scalings) + 1))
        mixes[-1][j] = 1 / scaling.scale
    return mixes


def _error(lower: Matrix, mix: Vector, start: int) -> float:
    """sqrt(a^T H^-1 a), which is the length of L^-1 a. `mix` is the part of a from `start` on."""
    return hypot(*solve_lower(lower, [0.0] * start + mix + [0.0] * len(lower)))


def chi2_tail(x: float, degrees: int) -> float:
    """The probability that a chi-squared variable exceeds x: a finite sum, for whole degrees.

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

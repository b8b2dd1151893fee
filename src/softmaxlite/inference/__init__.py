"""Standard errors and tests for the unpenalised fit.

Near its maximum, the log-likelihood is nearly quadratic. The flatter it is along some weight, the
less the data say about that weight: the estimates' covariance is the inverse of its curvature.
"""

from __future__ import annotations

from math import erfc, exp, hypot, inf, lgamma, log, nan, sqrt
from typing import Any, Mapping

from ..backend import prepare
from ..data.arrays import is_frame
from ..data.folds import read_groups
from ..data.labels import Label, class_numbers, read_labels, sorted_classes
from ..data.samples import class_totals
from ..errors import InputError, warn_caller
from ..inputs import RECORDS, kind_of_rows, read_samples, split_label
from ..linalg import Matrix, matvec, solve_lower, split
from ..metrics.wording import as_count
from ..model import Model, options_of
from ..records.frames import declared_levels
from ..records.gather import without_label
from ..records.options import Features, changed
from ..scaling import Scaling
from ..training import Clock, Monitor
from .design import Levels, design_matrix
from .diagnostics import redundant_columns, separation_error
from .firth import firth_weights
from .likelihood import AgainstBase
from .sandwich import sandwich_errors
from .summary import Summary, odds

__all__ = ["Summary", "summarize"]

TOL = 1e-14  # as near to the maximum as floats can show
Z_95 = 1.959963984540054  # 95% of a normal distribution lies within this many deviations
FRACTIONAL_WEIGHTS = (
    "the weights are taken as counts of rows, but some are not whole. If they are sampling weights,"
    " these standard errors are wrong: pass --survey (in Python, survey=True)"
)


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
    robust: bool = False,
    cluster: Any = None,
    survey: bool = False,
) -> Summary:
    """Fit with no penalty, each class against `base` (the first, by default).

    As in R and Stata, a category loses its first level, or its `reference`; rows with missing cells
    and redundant terms are left out; and a row counts as many times as its weight, unless
    the weights are a `survey`'s. `cluster` has an id for each row; it and `survey` imply `robust`.
    """
    is_robust = robust or survey or cluster is not None
    if is_robust and firth:
        raise InputError("Firth's correction does not go with robust, clustered or survey errors")
    if survey and sample_weight is None:
        raise InputError("a survey needs its sampling weights: pass --weights (or sample_weight)")
    if not isinstance(reference or {}, Mapping):
        raise InputError("reference must be a mapping from column to level")
    options = options_of(Model(inf, solver="newton", tol=TOL, features=features, missing="error"))
    X, y = split_label(X, y, features)
    features = without_label(features, y)
    if reference and kind_of_rows(X, features) == RECORDS:  # such a column is a category
        features = features or Features()
        features = changed(features, categorical=[*features.categorical, *reference])
    declared = declared_levels(X) if is_frame(X) else {}
    labels = read_labels(y)
    given = read_samples(X, labels, sample_weight, feature_names, features=features)
    design = design_matrix(given, Levels(reference or {}, declared))
    units = None  # that are independent, if a row of weight s is not s of them
    if cluster is not None:
        ids = read_groups(cluster, len(labels), "cluster")
        units = [ids[position] for position in design.positions]
    elif survey:
        units = list(design.positions)
    if not survey and any(weight % 1 for weight in design.weights):
        warn_caller(FRACTIONAL_WEIGHTS)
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
    padded = [[0.0] * i + a + [0.0] * (len(weights) - i - len(a)) for i in starts for a in mixes]
    if is_robust:
        errors = sandwich_errors(likelihood, weights, lower, padded, units)
    else:  # sqrt(a^T H^-1 a), which is the length of L^-1 a
        errors = [hypot(*solve_lower(lower, a)) / sqrt(n) for a in padded]
    se = split(errors, problem.width)
    z = [[b / s if s else nan for b, s in zip(*pair)] for pair in zip(coef, se)]

    loglik = -n * likelihood.at(weights).value
    size = len(weights)
    degrees = size - len(coef)
    null = sum(x * log(x / n) for x in class_totals(numbers, design.weights, len(classes)))
    chi2 = nan if is_robust else max(0.0, 2 * (loglik - null))  # that test assumes the model
    intervals = [[[b - Z_95 * s, b + Z_95 * s] for b, s in zip(*pair)] for pair in zip(coef, se)]
    sandwich = "robust" if cluster is None else "clustered"
    return Summary(
        base=first,
        classes=classes[1:],
        terms=["intercept", *terms],
        coef=coef,
        se=se,
        z=z,
        p=[[erfc(abs(x) / sqrt(2)) for x in row] for row in z],
        conf_int=intervals,
        odds_ratio=[list(map(odds, row)) for row in coef],
        n=len(numbers) if survey else as_count(n),
        n_incomplete=given.n - len(numbers) if survey else as_count(design.n_incomplete),
        loglik=loglik,
        loglik_null=null,
        lr_chi2=chi2,
        lr_df=degrees,
        lr_p=nan if is_robust else chi2_tail(chi2, degrees),
        pseudo_r2=1 - loglik / null,
        aic=nan if survey else 2 * size - 2 * loglik,
        bic=nan if survey else size * log(n) - 2 * loglik,
        odds_ratio_conf_int=[[list(map(odds, x)) for x in row] for row in intervals],
        omitted=[design.terms[j] for j in omitted],
        firth=bool(firth),
        standard_errors=sandwich if is_robust else "model-based",
        survey=bool(survey),
        n_clusters=None if cluster is None else len(set(units or ())),
    )


def _mixes(scalings: list[Scaling]) -> Matrix:
    """Each reported number is a . w, for the solver's weights w. The intercept's a comes first."""
    mixes = [[-scaling.centre / scaling.scale for scaling in scalings] + [1.0]]
    for j, scaling in enumerate(scalings):
        mixes.append([0.0] * (len(scalings) + 1))
        mixes[-1][j] = 1 / scaling.scale
    return mixes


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

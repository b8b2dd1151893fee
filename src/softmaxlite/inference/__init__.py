"""Standard errors and tests for the unpenalised fit.

Near its maximum, the log-likelihood is nearly quadratic. The flatter it is along some weight, the
less the data say about that weight: the estimates' covariance is the inverse of its curvature.
"""

from __future__ import annotations

from math import hypot, inf, log, nan, sqrt
from typing import Any, Mapping

from ..backend import prepare
from ..data.arrays import is_frame
from ..data.folds import read_groups
from ..data.labels import Label, class_numbers, read_labels
from ..data.rows import named_sequences, plain_rows, with_zeros
from ..data.samples import class_totals, make_samples
from ..errors import InputError
from ..inputs import RECORDS, kind_of_rows, read_samples, split_label
from ..linalg import Matrix, Sparse, Vector, matvec, solve_lower, split, transpose
from ..model import Model, options_of
from ..options import prefers_fast
from ..problem import Problem
from ..records.frames import declared_levels, levels_of
from ..records.gather import without_label
from ..records.labels import label_name
from ..records.options import Features, changed
from ..scaling import Scaling
from ..training import Clock, Monitor
from .design import Design, Levels, make_design
from .diagnostics import independent_columns, runaway_terms, separation_error
from .distributions import chi2_tail, critical_value, two_tails
from .firth import firth_weights
from .likelihood import AgainstBase
from .sandwich import sandwich_errors
from .summary import Summary, odds

__all__ = ["Summary", "summarize"]

TOL = 1e-14  # as near to the maximum as floats can show
WEAK_C, ROUGH_TOL = 100, 1e-5  # of a head start
SPARSE = 0.25  # of the cells; with fewer filled, lists that skip the zeros are the quickest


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
    options_of(Model(features=features))  # which checks them
    declared = declared_levels(X) if is_frame(X) else {}
    order = declared.get(y) if isinstance(y, str) else levels_of(y)
    X, y = split_label(X, y, features)
    features = without_label(features, y)
    if reference and kind_of_rows(X, features) == RECORDS:  # such a column is a category
        features = features or Features()
        features = changed(features, categorical=[*features.categorical, *reference])
    labels = read_labels(y)
    given = read_samples(X, labels, sample_weight, feature_names, features=features)
    if not survey and any(weight % 1 for weight in given.sample_weight):
        raise InputError(
            "a weight counts rows, but some are not whole. If they are sampling weights, pass"
            " --survey (in Python, survey=True)"
        )
    design = make_design(given, Levels(reference or {}, declared), firth=firth, survey=survey)
    used = design.used
    units = None  # that are independent, if a row of weight s is not s of them
    if cluster is not None:
        ids = read_groups(cluster, len(labels), "cluster")
        units = [ids[position] for position in used.positions]
    elif survey:
        units = list(used.positions)
    ranks = {label: rank for rank, label in enumerate(order or ())}
    present = sorted(used.classes, key=lambda label: ranks.get(label, 0))
    first = present[0 if base is None else class_numbers([base], present)[0]]
    classes = [first, *(label for label in present if label != first)]
    numbers, n = class_numbers(used.labels(), classes), sum(used.weights)

    problem, kept = _identified(design, numbers)
    terms = [design.terms[j] for j in kept]
    likelihood = AgainstBase(problem)
    if firth:
        weights = firth_weights(likelihood, n)
    else:
        run = problem.solve(inf, Monitor(Clock()), _head_start(problem))
        if run.reason not in ("converged", "stalled"):
            raise separation_error(runaway_terms(run.weights, terms), design.n_incomplete)
        weights = likelihood.own_weights(run.weights)
    lower = likelihood.hessian_root(weights)
    if lower is None:
        raise separation_error(runaway_terms(weights, terms), design.n_incomplete)

    mixes, starts = _mixes(problem.scalings), range(0, len(weights), problem.width)
    coef = [matvec(mixes, row) for row in split(weights, problem.width)]
    padded = [[0.0] * i + a + [0.0] * (len(weights) - i - len(a)) for i in starts for a in mixes]
    if is_robust:
        errors = sandwich_errors(likelihood, weights, lower, padded, units)
    else:  # sqrt(a^T H^-1 a), which is the length of L^-1 a
        errors = [hypot(*solve_lower(lower, a)) / sqrt(n) for a in padded]
    se = split(errors, problem.width)
    z = [[b / s if s else nan for b, s in zip(*pair)] for pair in zip(coef, se)]
    n_units = len(set(units)) if units else None
    df = n_units - 1 if n_units else None  # t allows for errors that come from only a few units
    critical = critical_value(df)

    loglik = -n * likelihood.at(weights).value
    size = len(weights)
    degrees = size - len(coef)
    null = sum(x * log(x / n) for x in class_totals(numbers, used.weights, len(classes)))
    chi2 = nan if is_robust else max(0.0, 2 * (loglik - null))  # that test assumes the model
    intervals = [
        [[b - critical * s, b + critical * s] for b, s in zip(*pair)] for pair in zip(coef, se)
    ]
    sandwich = "robust" if cluster is None else "clustered"
    return Summary(
        base=first,
        classes=classes[1:],
        terms=["intercept", *terms],
        coef=coef,
        se=se,
        z=z,
        p=[[two_tails(x, df) for x in row] for row in z],
        conf_int=intervals,
        odds_ratio=[list(map(odds, row)) for row in coef],
        n=design.n,
        n_incomplete=design.n_incomplete,
        loglik=loglik,
        loglik_null=null,
        lr_chi2=chi2,
        lr_df=degrees,
        lr_p=nan if is_robust else chi2_tail(chi2, degrees),
        pseudo_r2=1 - loglik / null,
        aic=nan if survey else 2 * size - 2 * loglik,
        bic=nan if survey else size * log(n) - 2 * loglik,
        odds_ratio_conf_int=[[list(map(odds, x)) for x in row] for row in intervals],
        omitted=[term for j, term in enumerate(design.terms) if j not in kept],
        firth=bool(firth),
        standard_errors=sandwich if is_robust else "model-based",
        survey=bool(survey),
        n_clusters=None if cluster is None else n_units,
        df=df,
        label=label_name(y),
        separated=design.separated,
        n_separated=design.n_separated,
        left_out=design.left_out,
    )


def _identified(design: Design, numbers: list[int]) -> tuple[Problem, list[int]]:
    """The problem without the terms that are constant or collinear; and the places of the rest."""
    whole = _problem(design, list(range(len(design.terms))), numbers)
    # At weights of 0, every block of the Hessian is a multiple of X^T X.
    hessian = whole.objective(inf).hessian([0.0] * whole.n_weights)
    products = [row[: whole.width] for row in hessian[: whole.width]]
    kept = [whole.kept[j] for j in independent_columns(products)]
    if not kept:
        raise InputError("no column varies in the complete rows, so there is nothing to summarize")
    return whole if len(kept) == len(design.terms) else _problem(design, kept, numbers), kept


def _problem(design: Design, kept: list[int], numbers: list[int]) -> Problem:
    columns, n = [design.columns[j] for j in kept], len(numbers)
    is_sparse = sum(len(column.rows) for column in columns) < SPARSE * n * len(columns)
    if is_sparse:
        mappings = Sparse([dict(zip(*column)) for column in columns], n).rows
        rows = plain_rows(mappings, list(range(len(columns))))
    else:
        rows = named_sequences(transpose(with_zeros(x, n).values for x in columns), names=None)
    model = Model(inf, solver="newton", tol=TOL, backend="lists" if is_sparse else "auto")
    samples = make_samples(rows, numbers, design.used.weights, class_weight=None)
    return prepare(samples, options_of(model), Clock())


def _head_start(problem: Problem) -> Vector | None:
    """A rough fit with a weak penalty saves most of Newton's iterations, where they are slow."""
    options = options_of(Model(WEAK_C, tol=ROUGH_TOL))
    if problem.options.backend != "lists" or not prefers_fast(options, problem.samples):
        return None
    return prepare(problem.samples, options, Clock()).solve(WEAK_C, Monitor(Clock())).weights


def _mixes(scalings: list[Scaling]) -> Matrix:
    """Each reported number is a . w, for the solver's weights w. The intercept's a comes first."""
    mixes = [[-scaling.centre / scaling.scale for scaling in scalings] + [1.0]]
    for j, scaling in enumerate(scalings):
        mixes.append([0.0] * (len(scalings) + 1))
        mixes[-1][j] = 1 / scaling.scale
    return mixes

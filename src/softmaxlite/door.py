"""The one door to the fast engine. No other module imports `fast`, and small work never does."""

from __future__ import annotations

from math import inf

from .features.columns import count_terms
from .features.examples import Examples
from .features.rows import Rows
from .fitted import Fitted, Predictor
from .linalg import Matrix
from .options import Options, choose_solver, newton_cost
from .problem import ListProblem, Problem
from .training import Clock, Monitor

SMALL = 20_000  # multiply-adds to score every row; up to here, lists finish in about a blink
SECONDS_PER_PRODUCT = 3e-7  # on lists, counting the loops around each multiply-add
SECONDS_PER_HESSIAN_TERM = 3e-8  # the same, in the long dot products of a Newton iteration
MAX_OVERRUN = 0.02  # the share of `time_limit` that one iteration may take, down here
MANY_ROWS = 200  # to predict; fewer do not repay packing, and are too quick to need a deadline
MANY_TERMS = 25  # nor do rows that are shorter than this


def needs_speed(examples: Examples, options: Options) -> bool:
    """Is this fit for the upper storey?"""
    if options.backend == "packed":
        return True
    cells = sum(map(len, examples.rows.items)) + examples.n
    products = cells * examples.n_weight_rows
    if options.backend == "auto" and products > SMALL:
        return True
    if options.time_limit is None:
        return False
    # The ground floor looks at the clock only between iterations, so each must be short.
    spare_seconds = MAX_OVERRUN * options.time_limit - SECONDS_PER_PRODUCT * products
    return spare_seconds < 0 or _hessian_seconds(examples, options) > spare_seconds


def _hessian_seconds(examples: Examples, options: Options) -> float:
    n_weights = (count_terms(examples) + 1) * examples.n_weight_rows
    if choose_solver(options, examples.n, n_weights) != "newton":
        return 0.0
    return SECONDS_PER_HESSIAN_TERM * newton_cost(examples.n, n_weights)


def fit_fast(examples: Examples, options: Options, monitor: Monitor) -> Fitted:
    from .fast import fit

    return fit(examples, options, monitor)


def prepare(examples: Examples, options: Options, clock: Clock) -> Problem:
    """All these rows on the storey that suits them, for those who need more than one fit."""
    if not needs_speed(examples, options):
        return ListProblem(examples, options)
    from .fast import FastProblem

    return FastProblem(examples, options, clock)


def score_rows(
    predictor: Predictor, rows: Rows, backend: str, clock: Clock | None = None
) -> Matrix:
    """`predictor.scores(rows)`, from upstairs if that may be quicker or a deadline is near."""
    if len(rows.items) > MANY_ROWS:
        may_pack = (
            backend != "lists" and not rows.are_mappings and len(predictor.terms) > MANY_TERMS
        )
        if may_pack or (clock and clock.limit < inf):
            from .fast import scores

            return scores(predictor, rows, clock or Clock(), may_pack=may_pack)
    return predictor.scores(rows)

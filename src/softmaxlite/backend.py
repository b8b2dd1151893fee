"""Hands large work to the fast backend. No other module imports `fast`."""

from __future__ import annotations

from importlib import import_module
from math import inf

from .data.rows import Rows
from .data.samples import Samples
from .fitted import Fitted, Predictor
from .linalg import Matrix
from .options import Options, prefers_fast
from .problem import ListProblem, Problem, Solve
from .training import Clock, Monitor

MANY_ROWS = 200  # to predict; fewer do not repay packing, and are too quick to need a deadline
MANY_TERMS = 25  # nor do rows that are shorter than this


def can_use_fast(options: Options) -> bool:
    """If the fast backend is absent, a fit runs on lists, unless backend="packed" was given."""
    is_present = _has_fast()
    if options.backend == "packed" and not is_present:
        raise ImportError('this bundle was made --without fast, so it has no backend="packed"')
    return is_present


def _has_fast() -> bool:
    """A bundle may be made without the fast backend."""
    try:
        import_module(".fast", __package__)
    except ModuleNotFoundError:
        return False
    return True


def subsample(samples: Samples, options: Options, clock: Clock) -> Samples:
    """Under a time limit: the rows whose texts can be split in time. Often that is all of them."""
    if not samples.X.text_columns() or not can_use_fast(options):
        return samples
    from .fast import split_in_time

    return split_in_time(samples, clock)


def fit_fast(samples: Samples, options: Options, monitor: Monitor, solve: Solve) -> Fitted:
    from .fast import fit

    return fit(samples, options, monitor, solve)


def prepare(samples: Samples, options: Options, clock: Clock) -> Problem:
    """All these rows on the backend that suits them, for those who need more than one fit."""
    if prefers_fast(options, samples) and can_use_fast(options):
        from .fast import FastProblem

        return FastProblem(samples, options, clock)
    return ListProblem(samples, options)


def score_rows(
    predictor: Predictor, rows: Rows, backend: str, clock: Clock | None = None
) -> Matrix:
    """`predictor.scores(rows)`, from the fast backend if that may be quicker or time is short."""
    if len(rows) > MANY_ROWS:
        may_pack = backend != "lists" and not rows.is_sparse and len(predictor.terms) > MANY_TERMS
        if (may_pack or (clock and clock.limit < inf)) and _has_fast():
            from .fast import scores

            return scores(predictor, rows, clock or Clock(), may_pack=may_pack)
    return predictor.scores(rows)

"""Chooses the backend. No other module imports `fast`, and small work never does."""

from __future__ import annotations

from importlib import import_module
from math import inf

from .data.rows import Rows
from .data.samples import Samples
from .fitted import Fitted, Predictor
from .linalg import Matrix
from .options import DEFAULT_MAX_ITER, Options, choose_solver, newton_cost
from .problem import ListProblem, Problem
from .solvers.lbfgs import MEMORY
from .solvers.separation import SECOND_OPINION_BUDGET
from .training import Clock, Monitor

# Work on lists is counted in multiply-adds.
SMALL = 20_000  # to score every row; up to here, a whole fit takes a fraction of a second
FEW_WEIGHTS = 300  # with more, textbook L-BFGS spends longer on its vectors than on the rows
ROW_WORK = 20  # one row's softmax, and the calls around it
PASS_WORK = 4  # times the work to score every row: the gradient too, and the line search
PAIR_WORK = 10  # for each weight, to use one of the pairs that L-BFGS remembers, with L1 too
SECONDS_PER_UNIT = 1e-7  # of work, on a slowish machine
MAX_OVERRUN = 0.02  # the fraction of `time_limit` that one iteration on lists may take
MANY_ROWS = 200  # to predict; fewer do not repay packing, and are too quick to need a deadline
MANY_TERMS = 25  # nor do rows that are shorter than this


def needs_fast(samples: Samples, options: Options) -> bool:
    """Is this fit for the fast backend?"""
    if options.backend == "packed":
        if not _has_fast():
            raise ImportError('this bundle was made --without fast, so it has no backend="packed"')
        return True
    return _is_slow_on_lists(samples, options) and _has_fast()


def _has_fast() -> bool:
    """A bundle may be made without the fast backend. Then all work is done on lists."""
    try:
        import_module(".fast", __package__)
    except ModuleNotFoundError:
        return False
    return True


def _is_slow_on_lists(samples: Samples, options: Options) -> bool:
    cells = samples.X.count_cells() + samples.n
    work = cells * samples.n_weight_rows + ROW_WORK * samples.n
    if options.backend == "auto" and (work > SMALL or _count_weights(samples) > FEW_WEIGHTS):
        return True
    if options.time_limit is None:
        return False
    # The reference backend looks at the clock only between iterations, so each must be short.
    spare_work = MAX_OVERRUN * options.time_limit / SECONDS_PER_UNIT - PASS_WORK * work
    return spare_work < 0 or _solver_work(samples, options) > spare_work


def _count_weights(samples: Samples) -> int:
    return (samples.X.count_terms() + 1) * samples.n_weight_rows


def _solver_work(samples: Samples, options: Options) -> int:
    """The work of the longest iteration, beside its pass over the rows."""
    n_weights = _count_weights(samples)
    solver = choose_solver(options, samples.n, n_weights)
    newton_work = newton_cost(samples.n, n_weights)
    if solver == "gd":
        return n_weights
    if solver == "newton":  # under L1, each weight that reaches zero costs another solve
        return newton_work + n_weights**4 if options.l1_ratio else newton_work
    if options.C == inf and newton_work < SECOND_OPINION_BUDGET:  # on separation, at the end
        return DEFAULT_MAX_ITER["newton"] * newton_work
    return PAIR_WORK * MEMORY * n_weights


def subsample(samples: Samples, options: Options, clock: Clock) -> Samples:
    """The rows whose texts there is time to learn from. Usually that is all of them."""
    if options.time_limit is None or not samples.X.text_columns() or not _has_fast():
        return samples
    from .fast import split_in_time

    return split_in_time(samples, clock)


def fit_fast(samples: Samples, options: Options, monitor: Monitor) -> Fitted:
    from .fast import fit

    return fit(samples, options, monitor)


def prepare(samples: Samples, options: Options, clock: Clock) -> Problem:
    """All these rows on the backend that suits them, for those who need more than one fit."""
    if not needs_fast(samples, options):
        return ListProblem(samples, options)
    from .fast import FastProblem

    return FastProblem(samples, options, clock)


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

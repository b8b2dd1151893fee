"""A few rows first, then four times as many, and so on, each fit starting from the one before.

Far from the optimum, a few rows give as good a step as all of them do, so this is a warm start.
It is also the answer to a time limit: there is always a model, and it only gets better. The
clock decides only where the work is cut short, and never what work is done.
"""

from __future__ import annotations

import gc
from contextlib import suppress
from math import inf
from typing import Iterator

from ..data.rows import named_terms
from ..data.samples import Samples, class_totals
from ..errors import OutOfTime
from ..fitted import Fitted, Predictor
from ..linalg import Vector
from ..objective import Penalty, best_intercepts
from ..options import Options
from ..problem import Solve, make_fitted
from ..solvers import Iterates, Progress
from ..solvers.table import LBFGS, NEWTON, SOLVERS
from ..training import Clock, Monitor, Run
from .encode import WELL_FILLED
from .kernels.dots import CPYTHON
from .objective import FastObjective
from .problem import FastProblem
from .samples import growing_samples
from .solvers.batches import batch_descent

FIRST_ITERATIONS, ITERATIONS = 4, 2  # on a sample; more would only fit its noise
SAMPLE_TOL = 1e-3
SAMPLE_DUAL_TOL = 0.1  # two or three rounds

USABLE_FRACTION = 0.97  # of the limit; the rest is for freeing the memory
HANDOVER_SECONDS = 5e-7  # for each weight, to put it in the caller's units
NEARLY_AS_LOW = 1.1  # times a sample's objective, which flatters its weights


class SampleProblem(FastProblem):
    most_products = 10

    def penalty(self, C: float) -> Penalty:
        """The rows' raised weights would overfit them. So add the ridge of their own fit."""
        extras = [1 / self.samples.n] * len(self.kept) + [0.0] * (self.width - len(self.kept))
        ridge, lasso = super().penalty(C)
        return Penalty([x + y for x, y in zip(ridge, extras * self.samples.n_weight_rows)], lasso)

    @property
    def suits_batches(self) -> bool:
        """With fewer dense rows than weights, the solvers would only be slow to fit their noise."""
        n = self.samples.n
        return n < self.n_weights and self.n_cells >= WELL_FILLED * n * len(self.terms)

    @property
    def is_wide(self) -> bool:
        return super().is_wide and not self.suits_batches

    def solve(self, C: float, monitor: Monitor, start: Vector | None = None) -> Run:
        if self.suits_batches:
            run = Run(start or self.start(), self.plan, monitor, self.predictor)
            run.follow(_batch_iterates(self.objective(C), run))
            return run
        if self.is_wide:
            self.plan = self.plan._replace(tol=SAMPLE_DUAL_TOL)
        return super().solve(C, monitor, start)


def _batch_iterates(objective: FastObjective, run: Run) -> Iterates:
    """The pass counts as one iteration, and is undone if it did not help."""
    for weights in batch_descent(objective, run.start):
        run.weights = weights
    before, after = map(objective.position, (run.start, run.weights))
    best = after if after.value < before.value else before
    yield Progress(before.weights, before.value)
    yield Progress(best.weights, best.value, "max_iter")


def fit(samples: Samples, options: Options, monitor: Monitor, solve: Solve) -> Fitted:
    """`solve` is for the problem of all the rows."""
    clock = monitor.clock
    usable = clock.limit = USABLE_FRACTION * clock.limit
    # Only Newton and L-BFGS go on from the samples' fit. Any other solver shows its own iterates,
    # and validation must see the early weights. For them, the samples are only a fallback.
    is_second_order = options.solver == "auto" or SOLVERS[options.solver] in (NEWTON, LBFGS)
    carries_on = is_second_order and not monitor.held_out_loss
    best: Predictor | None = None
    C, lowest = options.given_C, inf
    with suppress(OutOfTime):
        for problem in _problems(samples, options, clock, carries_on=carries_on):
            is_last = problem.samples is samples
            clock.limit = usable - HANDOVER_SECONDS * problem.n_weights
            start = None
            if best and not problem.is_wide and (carries_on or not is_last):
                start = problem.start_like(best)
            if is_last:
                run, C = solve(problem, monitor, start)
            else:
                run = problem.solve(C, Monitor(clock), start)

            # A run that began from nothing must catch up before it takes the last one's place.
            reached = run.history[-1].objective if run.history else inf
            begins_well = start is not None or problem.has_seen_all
            is_ahead = run.has_moved and (begins_well or reached <= NEARLY_AS_LOW * lowest)
            # Newton's first step on a new sample can lower the loss and the accuracy together.
            is_half_done = best and run.history and not is_last
            if run.reason == "time_limit" and (is_half_done or not is_ahead):
                break
            _free_memory()
            if is_last:
                return problem.fitted(run, C)
            best, lowest = problem.predictor(run.weights), reached
            del problem, run  # the next is four times the size
            _free_memory()
    return make_fitted(samples, best or _base_rates(samples, options), [], "time_limit", C)


def _problems(
    samples: Samples, options: Options, clock: Clock, *, carries_on: bool
) -> Iterator[FastProblem]:
    """Any growing samples that would be of use, and then all the rows."""
    has_limit = clock.limit < inf
    whole = None
    if not has_limit or _is_mostly_text(samples):  # then `split_in_time` has left time to measure
        clock.note(f"measuring {samples.n:,} rows")
        whole = FastProblem(samples, options, clock)
    if whole and whole.is_wide:  # it needs no warm-up, and the dual may be cut at any row
        needs_samples = has_limit and options.l1_ratio > 0
    else:
        # With two classes, passes are too cheap for a warm start to repay reading the samples.
        needs_samples = has_limit or (carries_on and len(samples.classes) > 2)
    if needs_samples:
        for number, sample in enumerate(growing_samples(samples, clock)):
            clock.note(f"fitting {sample.n:,} of {samples.n:,} rows")
            rough = _rough(options, ITERATIONS if number else FIRST_ITERATIONS)
            yield SampleProblem(sample, rough, clock)
    clock.note(f"fitting {samples.n:,} of {samples.n:,} rows")
    yield whole or FastProblem(samples, options, clock)


def _is_mostly_text(samples: Samples) -> bool:
    rows = samples.X
    if not rows.text_columns():
        return False
    return 2 * rows.select(texts=True).count_cells() >= rows.count_cells()


def _free_memory() -> None:
    """PyPy would let what is dead grow as large as what is alive."""
    if not CPYTHON:
        gc.collect()


def _rough(options: Options, iterations: int) -> Options:
    return options._replace(solver="lbfgs", l1_ratio=0.0, tol=SAMPLE_TOL, max_iter=iterations)


def _base_rates(samples: Samples, options: Options) -> Predictor:
    """The model that ignores the features, for when there was no time to read them."""
    terms = named_terms(samples.X.names)
    biases = best_intercepts(class_totals(samples.y, samples.weights, len(samples.classes)))
    if not options.fit_intercept:
        biases = [0.0] * len(biases)
    zeros = [0.0] * len(terms)
    weights = [list(zeros) for _ in biases]
    return Predictor(terms, zeros, zeros, weights, biases, fill=options.fills_missing)

"""A few rows first, then four times as many, and so on, each fit starting from the one before.

Far from the optimum, a few rows point the way as well as all of them do, so this is the warm-up.
It is also the answer to a time limit: there is always a model, and it only gets better. The
clock decides where this path is cut, and never where it goes.
"""

from __future__ import annotations

import gc
from contextlib import suppress
from itertools import chain
from math import inf

from ..data.labels import class_totals
from ..data.samples import Samples
from ..data.terms import named_terms
from ..errors import OutOfTime
from ..fitted import Fitted, Predictor
from ..linalg import Vector
from ..objective import Penalty, best_intercepts
from ..options import Options
from ..problem import make_fitted
from ..solvers import Iterates, Progress
from ..training import Monitor, Run
from .kernels.dots import CPYTHON
from .objective import FastObjective
from .problem import FastProblem, allows_dual
from .samples import growing_samples
from .solvers.batches import batch_descent

FIRST_ITERATIONS, ITERATIONS = 4, 2  # on a sample; more would only fit its noise
SAMPLE_TOL = 1e-3
SAMPLE_DUAL_TOL = 0.1  # two or three rounds

USABLE_SHARE = 0.97  # of the limit; the rest is for freeing the memory
HANDOVER_SECONDS = 5e-7  # for each weight, to put it in the caller's units
NEARLY_AS_LOW = 1.1  # times a sample's objective, which flatters its weights


class SampleProblem(FastProblem):
    most_products = 10

    def penalty(self, C: float) -> Penalty:
        """The rows' raised weights would overfit them. So add the ridge of their own fit."""
        extras = [1 / self.samples.n] * len(self.kept) + [0.0] * (self.width - len(self.kept))
        ridge, lasso = super().penalty(C)
        return Penalty([x + y for x, y in zip(ridge, extras * self.samples.n_weight_rows)], lasso)

    def solve(self, C: float, monitor: Monitor, start: Vector | None = None) -> Run:
        """With fewer rows than weights, Newton's method would only be slow to fit their noise."""
        if self.suits_dual(monitor):
            self.plan = self.plan._replace(tol=SAMPLE_DUAL_TOL)
        if self.samples.n >= self.n_weights or self.is_sparse or self.text_scalings:
            return super().solve(C, monitor, start)
        run = Run(start or self.start(), self.plan, monitor, self.predictor)
        run.follow(_batch_path(self.objective(C), run))
        return run


def _batch_path(objective: FastObjective, run: Run) -> Iterates:
    """The pass counts as one iteration, and is undone if it did not help."""
    for weights in batch_descent(objective, run.start):
        run.weights = weights
    before, after = map(objective.position, (run.start, run.weights))
    best = after if after.value < before.value else before
    yield Progress(before.weights, before.value)
    yield Progress(best.weights, best.value, "max_iter")


def fit(samples: Samples, options: Options, monitor: Monitor) -> Fitted:
    clock = monitor.clock
    usable = clock.limit = USABLE_SHARE * clock.limit
    # Descent starts where the textbook says, and validation must see the early weights. For
    # them, the samples are only something to fall back on.
    carries_on = options.solver != "gd" and not monitor.held_out_loss
    needs_samples = carries_on or usable < inf
    texts = samples.X.text_columns()
    if texts and allows_dual(options, monitor):  # it needs no warm-up, and may be cut at any row
        encoder = samples.X.schema.encoder
        has_other_columns = bool(encoder and len(encoder.columns) > len(texts))
        needs_samples = has_other_columns and usable < inf
    subsamples = growing_samples(samples, clock) if needs_samples else iter(())
    best: Predictor | None = None
    lowest = inf
    with suppress(OutOfTime):
        for stage in chain(subsamples, [samples]):
            is_last = stage is samples
            clock.note(f"fitting {stage.n:,} of {samples.n:,} rows")
            if is_last:
                problem, watchers = FastProblem(stage, options, clock), monitor
            else:
                rough = _rough(options, ITERATIONS if best else FIRST_ITERATIONS)
                problem, watchers = SampleProblem(stage, rough, clock), Monitor(clock)
            clock.limit = usable - HANDOVER_SECONDS * problem.n_weights
            start = None
            if best and not problem.suits_dual(watchers) and (carries_on or not is_last):
                start = problem.start_like(best)
            run = problem.solve(options.C, watchers, start)

            # A run that began from nothing must catch up before it takes the last one's place.
            reached = run.history[-1].objective if run.history else inf
            begins_well = start is not None or problem.has_seen_all
            is_ahead = run.has_moved and (begins_well or reached <= NEARLY_AS_LOW * lowest)
            if run.reason == "time_limit" and not is_ahead:
                break
            _free_memory()
            if is_last:
                return problem.fitted(run)
            best, lowest = problem.predictor(run.weights), reached
            del problem, run  # the next is four times the size
            _free_memory()
    return make_fitted(samples, best or _base_rates(samples, options), [], "time_limit")


def _free_memory() -> None:
    """PyPy would let what is dead grow as large as what is alive."""
    if not CPYTHON:
        gc.collect()


def _rough(options: Options, iterations: int) -> Options:
    return options._replace(solver="lbfgs", l1_ratio=0.0, tol=SAMPLE_TOL, max_iter=iterations)


def _base_rates(samples: Samples, options: Options) -> Predictor:
    """The model that ignores the features, for when there was no time to read them."""
    terms = named_terms(samples.X.schema.names)
    biases = best_intercepts(class_totals(samples.y, samples.weights, len(samples.classes)))
    if not options.fit_intercept:
        biases = [0.0] * len(biases)
    zeros = [0.0] * len(terms)
    weights = [list(zeros) for _ in biases]
    positional, fill = samples.X.schema.names is not None, options.fills_missing
    return Predictor(terms, zeros, zeros, weights, biases, positional=positional, fill=fill)

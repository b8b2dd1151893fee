"""A few rows first, then four times as many, and so on, each fit starting from the one before.

Far from the optimum, a few rows point the way as well as all of them do, so this is the warm-up.
It is also the answer to a time limit: there is always a model, and it only gets better. The
clock decides where this path is cut, and never where it goes.
"""

from __future__ import annotations

from contextlib import suppress
from itertools import chain
from math import inf

from ..errors import OutOfTime
from ..features.columns import named_terms
from ..features.examples import Examples
from ..features.labels import class_totals
from ..fitted import Fitted, Predictor
from ..objective import Penalty, best_intercepts
from ..options import Options
from ..training import Monitor
from .problem import FastProblem
from .samples import growing_samples

FIRST_ITERATIONS, ITERATIONS = 4, 2  # on a sample; more would only fit its noise
SAMPLE_TOL = 1e-3
STIFFENING = 20  # rows' worth of ridge, for a sample that has a weight for each row
MOST_STIFFENING = 40  # or it would have too little to say, if time ran out

USABLE_SHARE = 0.97  # of the limit; the rest is for freeing the memory
HANDOVER_SECONDS = 5e-7  # for each weight, to put it in the caller's units
NEARLY_AS_LOW = 1.1  # times a sample's objective, which flatters its weights


class SampleProblem(FastProblem):
    most_products = 10

    def penalty(self, C: float) -> Penalty:
        """With few rows for each weight, a sample's optimum is overfitted: penalise it more."""
        n = self.examples.n
        # Every column gets a row's worth, as in a fit of these rows alone. A rare word has little
        # curvature of its own, and the rest, which is for full columns, would erase it.
        filled_share = self.n_cells / (n * len(self.terms) or 1)
        extra = (1 + filled_share * min(STIFFENING * self.n_weights / n, MOST_STIFFENING)) / n
        extras = [extra] * len(self.kept) + [0.0] * (self.width - len(self.kept))
        ridge, lasso = super().penalty(C)
        return Penalty([x + y for x, y in zip(ridge, extras * self.examples.n_weight_rows)], lasso)


def fit(examples: Examples, options: Options, monitor: Monitor) -> Fitted:
    clock = monitor.clock
    usable = clock.limit = USABLE_SHARE * clock.limit
    # Descent starts where the textbook says, and validation must see the early weights. For
    # them, the samples are only something to fall back on.
    carries_on = options.solver != "gd" and not monitor.held_out_loss
    samples = growing_samples(examples, clock) if carries_on or usable < inf else iter(())
    best: Predictor | None = None
    lowest = inf
    with suppress(OutOfTime):
        for stage in chain(samples, [examples]):
            is_last = stage is examples
            if is_last:
                problem, watchers = FastProblem(stage, options, clock), monitor
            else:
                rough = _rough(options, ITERATIONS if best else FIRST_ITERATIONS)
                problem, watchers = SampleProblem(stage, rough, clock), Monitor(clock)
            clock.limit = usable - HANDOVER_SECONDS * problem.n_weights
            begins_well = problem.begins_with_dual(watchers)
            start = None
            if best and not begins_well and (carries_on or not is_last):
                start = problem.start_like(best)
                begins_well = start is not None
            run = problem.solve(options.C, watchers, start)

            # A run that began from nothing must catch up before it takes the last one's place.
            reached = run.history[-1].objective if run.history else inf
            is_ahead = run.has_moved and (begins_well or reached <= NEARLY_AS_LOW * lowest)
            if run.reason == "time_limit" and not is_ahead:
                break
            if is_last:
                return problem.fitted(run)
            best, lowest = problem.predictor(run.weights), reached
            del problem, run  # the next is four times the size
    return Fitted(best or _base_rates(examples, options), examples.classes, [], "time_limit")


def _rough(options: Options, iterations: int) -> Options:
    return options._replace(solver="lbfgs", l1_ratio=0.0, tol=SAMPLE_TOL, max_iter=iterations)


def _base_rates(examples: Examples, options: Options) -> Predictor:
    """The model that ignores the features, for when there was no time to read them."""
    terms = named_terms(examples.names)
    biases = best_intercepts(class_totals(examples.labels, examples.weights, len(examples.classes)))
    if not options.fit_intercept:
        biases = [0.0] * len(biases)
    zeros = [0.0] * len(terms)
    weights = [list(zeros) for _ in biases]
    positional, fill = examples.names is not None, options.fills_gaps
    return Predictor(terms, zeros, zeros, weights, biases, positional=positional, fill=fill)

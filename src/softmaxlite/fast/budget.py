"""Fits all the rows or, when a time limit cannot afford that, as many as it can."""

from __future__ import annotations

from collections import Counter
from contextlib import suppress
from math import inf
from typing import NamedTuple

from ..errors import OutOfTime
from ..features.examples import Examples
from ..fitted import Fitted, Step
from ..linalg import Vector
from ..options import Options
from ..training import Monitor
from .problem import FastProblem
from .solvers.dual import dual_ascent, suits_dual
from .solvers.sampling import draw_rows

FIRST_SAMPLE = 100  # rows: enough to time the set-up, and quick whatever their width
ROWS_PER_CLASS = 3  # in any sample; a class that spans two whole marks of the draw is never lost
USABLE_SHARE = 0.97  # of the limit; the rest is for freeing the memory
HANDOVER_SECONDS = 5e-7  # for each weight, to put it in the caller's units
SOLVE_SET_UPS = 4  # a useful solve takes about this many times as long as its set-up
DUAL_SET_UPS = 2.4  # or this many, where the dual warm-up applies
SOLVE_SECONDS = 8e-6  # and this much more for each weight, where it does not
WORTH_SKIPPING_TO = 2  # times the rows; a smaller gain does not repay setting up again
LONGEST_LEAP = 8  # times the rows; a set-up's time says little about much larger ones
NEARLY_ALL = 0.7  # of the rows; if so many are affordable, take them all
GROWTH = 4  # times the rows, when a solve has left time over


class Answer(NamedTuple):
    """The best that there is to return so far."""

    problem: FastProblem
    weights: Vector
    history: list[Step]
    reason: str = "time_limit"


def fit(examples: Examples, options: Options, monitor: Monitor) -> Fitted:
    if monitor.clock.limit == inf:
        problem = FastProblem(examples, options, monitor.clock)
        return problem.fitted(problem.solve(options.C, monitor))
    problem, weights, history, reason = _best_in_time(examples, options, monitor)
    if problem.examples.n < examples.n:  # that was a sample's history, and a sample's optimum
        history, reason = [], "time_limit"
    return Fitted(problem.predictor(weights), examples.classes, history, reason)


def _best_in_time(examples: Examples, options: Options, monitor: Monitor) -> Answer:
    clock, limit, n = monitor.clock, monitor.clock.limit, examples.n
    size = min(n, FIRST_SAMPLE + ROWS_PER_CLASS * len(examples.classes))
    began = clock.elapsed()
    clock.limit = inf  # the first sample is read whatever it takes: some model is due
    problem = FastProblem(_sample(examples, size), options, clock)
    best = Answer(problem, problem.start(), history=[])
    has_dual_model = False
    with suppress(OutOfTime):
        while True:
            clock.limit = USABLE_SHARE * limit - HANDOVER_SECONDS * problem.n_weights
            set_up = clock.elapsed() - began
            cost = SOLVE_SET_UPS * set_up + SOLVE_SECONDS * problem.n_weights
            if size < n and _starts_with_dual(problem, monitor):
                cost = DUAL_SET_UPS * set_up
                if not has_dual_model:  # that estimate is bold, so have a model to fall back on
                    rounds = dual_ascent(problem.objective(options.C), tol=0)
                    best = Answer(problem, next(rounds, problem.start()), history=[])
                    has_dual_model = True
            affordable = size * (clock.limit - clock.elapsed()) / cost if cost else inf

            if size < n and affordable > WORTH_SKIPPING_TO * size:
                take_all = affordable > NEARLY_ALL * n
                size = n if take_all else min(n, int(min(affordable, LONGEST_LEAP * size)))
            else:
                watchers = monitor if size == n else monitor._replace(callback=None)
                run = problem.solve(options.C, watchers)
                # A run that was cut short only beats a model that no solver has worked on.
                cut_short = run.reason == "time_limit"
                if not cut_short or (not best.history and run.weights != problem.start()):
                    best = Answer(problem, run.weights, run.history, run.reason)
                if cut_short or size == n:
                    break
                size = min(n, GROWTH * size)
            began = clock.elapsed()
            problem = FastProblem(_sample(examples, size), options, clock)
    return best


def _starts_with_dual(problem: FastProblem, monitor: Monitor) -> bool:
    C = problem.options.C
    return problem.warms_up(C, monitor) and suits_dual(problem.objective(C))


def _sample(examples: Examples, size: int) -> Examples:
    """About `size` of the rows, with every class among them."""
    n = examples.n
    if size == n:
        return examples
    counts = Counter(examples.labels)
    chances = {label: max(size / n, ROWS_PER_CLASS / count) for label, count in counts.items()}
    # Class by class, each spans whole marks of the draw, and so cannot fall between them.
    order = sorted(range(n), key=examples.labels.__getitem__)
    drawn, weights = draw_rows(
        [chances[examples.labels[i]] for i in order], [examples.weights[i] for i in order]
    )
    sample = examples.take([order[place] for place in drawn])
    return sample._replace(weights=[weight * size / n for weight in weights])

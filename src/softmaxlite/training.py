"""Runs a solver, and minds everything that may stop it."""

from __future__ import annotations

from collections import Counter
from contextlib import suppress
from math import inf
from typing import TYPE_CHECKING, Any, Callable, NamedTuple, Optional

from .clock import Clock, OutOfTime
from .errors import InputError
from .objective import Objective, Point
from .predictor import Predictor
from .problem import Examples, Problem
from .solvers.descent import descend
from .solvers.dual import dual_ascent, suits_dual
from .solvers.lbfgs import lbfgs, rough_start
from .solvers.newton import newton
from .solvers.sampling import draw_rows
from .solvers.warmup import warm_up

if TYPE_CHECKING:
    from .model import Model

REASONS = "converged max_iter time_limit validation callback separation stalled".split()
PATIENCE = 10  # iterations without a new best, before validation or a stall ends the fit


class Step(NamedTuple):
    """One iteration, as `callback` and `history_` see it."""

    iteration: int
    objective: float
    seconds: float


Callback = Optional[Callable[[Step], Any]]
Validate = Optional[Callable[[Predictor], float]]


class Run:
    """One solver on one problem. Whenever it is cut short, `weights` are the best so far."""

    def __init__(self, problem: Problem, clock: Clock) -> None:
        self.problem, self.clock = problem, clock
        self.start = self.weights = problem.start()
        self.history: list[Step] = []
        self.reason = "time_limit"

    def solve(self, C: float, warm: bool, validate: Validate, callback: Callback) -> None:
        """Continue from `weights`; `warm` says that they need no warming up."""
        problem = self.problem
        if not problem.size:
            self.reason = "converged"
            return
        objective = problem.objective(C)
        if problem.solver == "lbfgs" and not (warm or validate or objective.lasso):  # not bundled
            for weights in warm_up(objective, self.weights, problem.reach, problem.tol):
                self.weights = weights
        self.reason = self._iterate(objective, C == inf, validate, callback)

    def _iterate(
        self, objective: Objective, unpenalised: bool, validate: Validate, callback: Callback
    ) -> str:
        problem, model = self.problem, self.problem.model
        rough = problem.solver == "lbfgs" and not objective.lasso
        point = rough_start(objective, self.weights) if rough else objective.at(self.weights)
        start, best, best_at = point.value, inf if validate else point.value, 0
        if problem.raw:
            path = descend(objective, point, model.learning_rate, model.stop, problem.tol)
        elif problem.solver == "newton":
            path = newton(objective, point, problem.tol)
        else:
            path = lbfgs(objective, point, problem.tol, problem.reach)
        limit = model.max_iter or (100 if problem.solver == "newton" else 10_000)
        watch_separation = unpenalised and not problem.raw
        for iteration in range(1, limit + 1):
            del point
            point, reason = next(path)
            if not point.value < 1e100 + start:
                break
            loss = validate(problem.predictor(point.weights)) if validate else point.value
            if loss < best:
                self.weights, best, best_at = point.weights, loss, iteration
            self.history.append(Step(iteration, point.value, self.clock.elapsed()))
            if watch_separation and _separated(problem, objective, point, reason):
                reason = "separation"
            if callback and callback(self.history[-1]):
                reason = reason or "callback"
            if iteration - best_at >= PATIENCE and (validate or not problem.raw):
                reason = reason or "stalled"
            if reason:
                break
            self.clock.check()
        if validate and 0 < best_at < iteration and reason in ("converged", "stalled"):
            return "validation"
        if problem.raw and not point.value <= start:
            raise InputError(
                f"gradient descent went uphill: the learning rate {model.learning_rate} is too"
                ' large for these features. Lower learning_rate, or use solver="auto"'
            )
        if not validate:
            self.weights = point.weights
        return reason or "max_iter"


def _separated(problem: Problem, objective: Objective, point: Point, reason: str | None) -> bool:
    """With no penalty: do the weights have no optimum to reach, however far they go?"""
    shares = objective.shares
    if all(abs(r) < 0.1 * s for row in point.residuals for r, s in zip(row, shares)):
        return True  # every row is clearly right, and doubling the weights would do better still
    # Only Newton can tell when some of the rows are separated, so ask it if that is affordable.
    if reason and problem.solver == "lbfgs" and (problem.n + problem.size) * problem.size**2 < 2e7:
        for _, (_, verdict) in zip(
            range(100), newton(objective, objective.at(problem.start()), 1e-10)
        ):
            if verdict:
                return verdict == "separation"
    return False


def train(
    model: Model, examples: Examples, clock: Clock, validate: Validate, callback: Callback
) -> Run:
    """Fit to all the rows or, when a time limit cannot afford that, to as many as it can."""
    n, limit = len(examples.places), clock.limit
    size = n if limit == inf else min(n, 100 + 3 * len(examples.classes))
    clock.limit, run = inf, None  # the first sample is read whatever it takes: some model is due
    spare: Run | None = None  # not bundled
    with suppress(OutOfTime):
        while True:
            began = clock.elapsed()
            trial = Run(Problem(model, _sample(examples, size), clock), clock)
            # Keep back the time to hand over the weights, and to free the memory.
            clock.limit = 0.97 * limit - 5e-7 * trial.problem.size
            run = run if run and run.history else trial
            # A solve takes a few times as long as the set-up, and longer with many weights.
            cost = clock.elapsed() - began + 2e-6 * trial.problem.size
            if size < n and not validate and _is_quick(trial.problem):  # not bundled
                cost = 0.6 * (clock.elapsed() - began)
                if not spare:  # that estimate is bold, so have a model to fall back on
                    spare, objective = trial, trial.problem.objective(model.C)
                    spare.weights = next(dual_ascent(objective, 0), spare.start)
            affordable = size * (clock.limit - clock.elapsed()) / (4 * cost + 1e-6)
            if size < n and affordable > 2 * size:
                size = n if affordable > 0.7 * n else int(min(affordable, 8 * size))
                continue
            trial.solve(model.C, False, validate, callback if size == n else None)
            run = trial
            if size == n:
                break
            run.reason, size = "time_limit", min(n, 4 * size)
    assert run
    if spare and run.weights is run.start:  # not bundled
        run = spare
    if run.problem.n < n:
        run.history = []  # those objectives were a sample's
    return run


def _is_quick(problem: Problem) -> bool:
    """The dual warm-up has a useful model in about the time that the set-up took."""
    warms_up = problem.size and problem.solver == "lbfgs" and not problem.model.l1_ratio
    return bool(warms_up) and suits_dual(problem.objective(problem.model.C))


def _sample(examples: Examples, size: int) -> Examples:
    """About `size` of the rows, with every class among them."""
    n, labels = len(examples.places), examples.labels
    if size == n:
        return examples
    chances = {label: max(size / n, 3 / count) for label, count in Counter(labels).items()}
    # Class by class, each spans whole marks of the draw, and so cannot fall between them.
    examples = examples.take(sorted(range(n), key=labels.__getitem__))
    kept, weights = draw_rows([chances[label] for label in examples.labels], examples.weights)
    return examples.take(kept)._replace(weights=[weight * size / n for weight in weights])

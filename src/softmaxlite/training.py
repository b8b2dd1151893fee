"""The one loop that follows a solver, and every rule that may stop it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from math import inf
from time import perf_counter
from typing import Callable, NamedTuple

from .errors import OutOfTime
from .fitted import Predictor, Step
from .linalg import Matrix, Vector
from .options import Plan
from .solvers import Function, Iterates
from .solvers.descent import uphill_error
from .solvers.table import SOLVERS

Note = Callable[[str], object]

PATIENCE = 10  # iterations without a new best, before validation or a stall ends the fit
ADVICE = {
    "max_iter": "the fit stopped short of the optimum: raise max_iter",
    "time_limit": "the fit stopped short of the optimum: raise time_limit",
    "stalled": "the fit stalled at the limit of floating point: raise tol, or lower C",
    "separation": "separation: a plane splits the classes, so no weights are best. Use a finite C",
}
LEARNING_RATE_ADVICE = {
    **ADVICE,
    "max_iter": f"{ADVICE['max_iter']}, or lower learning_rate if the loss oscillates",
    "stalled": "the loss oscillates, so the learning rate is too large: lower learning_rate",
}


def advice_for(solver: str) -> dict[str, str]:
    """What to tell the caller, for each reason to stop that is not a good one."""
    has_learning_rate = solver != "auto" and "learning_rate" in SOLVERS[solver].takes
    return LEARNING_RATE_ADVICE if has_learning_rate else ADVICE


class Clock:
    """Seconds since a fit began, and how many it may take. Long work can `note` how far it is."""

    def __init__(self, limit: float | None = None, note: Note | None = None) -> None:
        self.note = note or (lambda _: None)
        self.began = perf_counter()
        self.limit = limit or inf

    def elapsed(self) -> float:
        return perf_counter() - self.began

    def check(self) -> None:
        if self.elapsed() > self.limit:
            raise OutOfTime


class LiveStep(NamedTuple):
    """A step as a callback sees it, with the weights of that moment in the caller's units."""

    iteration: int
    objective: float
    seconds: float
    coef: Matrix
    intercept: Vector


class Reporter(ABC):
    """A callback that shows a fit's progress. It hears of the work between iterations too."""

    def __call__(self, step: LiveStep) -> None:
        self.note(f"iteration {step.iteration}, objective {step.objective:.6f}")

    @abstractmethod
    def note(self, text: str) -> None: ...


class Monitor(NamedTuple):
    """Those who watch a fit from outside, and may end it."""

    clock: Clock
    held_out_loss: Callable[[Predictor], float] | None = None
    callback: Callable[[LiveStep], object] | None = None


def minimize(objective: Function, start: Vector, plan: Plan) -> Iterates:
    """Start the solver. For a small problem, this calls `newton(objective, start, tol)`."""
    settings = {"learning_rate": plan.learning_rate, "stop": plan.stop, "tol": plan.tol}
    return plan.solver.iterates(objective, start, *[settings[name] for name in plan.solver.takes])


class Run:
    """One minimisation. Whenever it is cut short, `weights` are the best so far.

    `predictor` turns a solver's weights into the caller's, for those who watch.
    """

    def __init__(
        self, start: Vector, plan: Plan, monitor: Monitor, predictor: Callable[[Vector], Predictor]
    ) -> None:
        self.start = self.weights = start
        self.history: list[Step] = []
        self.reason = "converged"  # true of a problem with no weights, which has no iterates
        self.plan = plan
        self.monitor = monitor
        self.predictor = predictor

    @property
    def has_moved(self) -> bool:
        return self.weights is not self.start

    def follow(self, iterates: Iterates) -> None:
        try:
            self.reason = self._iterate(iterates)
        except OutOfTime:
            self.reason = "time_limit"

    def _iterate(self, iterates: Iterates) -> str:
        clock, held_out_loss, _ = self.monitor
        solver = self.plan.solver
        may_stall = held_out_loss or solver.has_line_search
        start = next(iterates).value
        best = inf if held_out_loss else start
        since_best = 0
        reason = None
        while not reason:
            clock.check()
            weights, value, reason = next(iterates)
            loss = held_out_loss(self.predictor(weights)) if held_out_loss else value
            since_best += 1
            if loss < best:
                self.weights, best, since_best = weights, loss, 0
            self.history.append(Step(len(self.history) + 1, value, clock.elapsed()))
            if self._callback_says_stop(weights):
                reason = reason or "callback"
            if may_stall and since_best >= PATIENCE:
                reason = reason or "stalled"
            if len(self.history) == self.plan.max_iter:
                reason = reason or "max_iter"

        if held_out_loss and since_best and reason in ("converged", "stalled"):
            return "validation"
        if solver.is_textbook and value > start:
            raise uphill_error(self.plan.learning_rate)
        if not held_out_loss:
            self.weights = weights  # the last steps gain digits that the objective cannot show
        return reason

    def _callback_says_stop(self, weights: Vector) -> bool:
        if self.monitor.callback is None:
            return False
        predictor = self.predictor(weights)
        step = LiveStep(*self.history[-1], predictor.weights, predictor.intercepts())
        return bool(self.monitor.callback(step))

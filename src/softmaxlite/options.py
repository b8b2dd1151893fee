"""The caller's options, checked once, and the solver and the backend that they lead to."""

from __future__ import annotations

from math import inf
from operator import index
from typing import Any, Callable, Mapping, NamedTuple

from .data.arrays import plain_scalar
from .data.labels import Label
from .data.rows import Rows
from .data.samples import ClassWeight, Samples
from .errors import InputError
from .records.options import Features
from .solvers.lbfgs import MEMORY
from .solvers.newton import newton_cost
from .solvers.separation import SECOND_OPINION_BUDGET
from .solvers.table import LBFGS, NEWTON, SOLVERS, Solver

FIXED_C = 1.0  # where the default is not chosen from the data
AUTO: Any = "auto"  # as C, until `fit` has chosen a number
CHOICES = {
    "missing": ("auto", "error", "median"),
    "solver": ("auto", *SOLVERS),
    "backend": ("auto", "lists", "packed"),
    "stop": ("plateau", "gradient"),
    "standardize": (True, False),
    "fit_intercept": (True, False),
}
LASSO_TOL = 1e-9  # under L1 the predicted decrease is too small, and zeros are decided late
NEWTON_BUDGET = 5e6  # multiply-adds in one iteration; past this, L-BFGS finishes first

# Work on lists is counted in multiply-adds.
SMALL = 20_000  # to score every row; up to here, a whole fit takes a fraction of a second
FEW_WEIGHTS = 300  # with more, textbook L-BFGS spends longer on its vectors than on the rows
ROW_WORK = 20  # one row's softmax, and the calls around it
PASS_WORK = 4  # times the work to score every row: the gradient too, and the line search
PAIR_WORK = 10  # for each weight, to use one of the pairs that L-BFGS remembers, with L1 too
SECONDS_PER_UNIT = 1e-7  # of work, on a slowish machine
MAX_OVERRUN = 0.02  # the fraction of `time_limit` that one iteration on lists may take


class Options(NamedTuple):
    """docs/reference.md describes each."""

    C: float | None
    l1_ratio: float
    standardize: bool
    fit_intercept: bool
    class_weight: ClassWeight
    missing: str
    solver: str
    backend: str
    tol: float | None
    max_iter: int | None
    time_limit: float | None
    learning_rate: float
    stop: str
    random_state: int | None
    features: Features | None
    threshold: float | None
    positive: Label | None

    def for_rows(self, rows: Rows) -> Options:
        """Settle missing="auto": the missing cells of raw records are filled, and no others."""
        if self.missing != "auto":
            return self
        return self._replace(missing="median" if rows.are_records else "error")

    @property
    def given_C(self) -> float:
        """The caller's C; or 1, for the fits that choose none."""
        return self.C or FIXED_C

    @property
    def fills_missing(self) -> bool:
        return self.missing == "median"

    @property
    def has_textbook_solver(self) -> bool:
        return self.solver != "auto" and SOLVERS[self.solver].is_textbook


class Plan(NamedTuple):
    """The options that were left open, settled for one problem."""

    solver: Solver
    tol: float
    max_iter: int
    learning_rate: float
    stop: str
    rough_rounds: int | None = None  # of the fast backend's dual, after which a rough fit will do


def check_options(options: Options) -> Options:
    given = {name: plain_scalar(value) for name, value in options._asdict().items()}

    def require(name: str, wanted: str, test: Callable[[Any], bool]) -> None:
        try:
            if test(given[name]):
                return
        except (TypeError, ValueError):
            pass
        raise InputError(f"{name} is {given[name]!r}: it must be {wanted}")

    for name, choices in CHOICES.items():
        require(name, f"one of {choices}", choices.__contains__)
    wanted = 'None, above 0, "auto", or math.inf for no penalty'
    require("C", wanted, lambda C: C in (None, AUTO) or C > 0)
    require("l1_ratio", "from 0 to 1", lambda ratio: 0 <= ratio <= 1)
    solver = given["solver"]
    if solver != "auto" and not SOLVERS[solver].handles_l1:
        require("l1_ratio", f'0 for solver="{solver}"', lambda ratio: ratio == 0)
    require("learning_rate", "a learning rate between 0 and 1e100", lambda rate: 0 < rate < 1e100)
    require("tol", "0 or more", lambda tol: tol is None or 0 <= tol < inf)
    require("time_limit", "seconds, above 0", lambda limit: limit is None or limit > 0)
    require("max_iter", "a whole number above 0", lambda count: count is None or index(count) > 0)
    require("random_state", "an int", lambda seed: seed is None or isinstance(seed, int))
    require(
        "class_weight",
        'None, "balanced" or a mapping from label to weight',
        lambda weights: isinstance(weights, Mapping) or weights in (None, "balanced"),
    )
    require("features", "None or a Features", lambda x: x is None or isinstance(x, Features))
    return Options(**given)  # `make_rule` checks the threshold, as it needs the classes


def make_plan(options: Options, n_rows: int, n_weights: int) -> Plan:
    name = choose_solver(options, n_rows, n_weights)
    solver = SOLVERS[name]
    if n_weights > solver.max_weights:
        raise InputError(
            f"{n_weights:,} weights are too many for {name} (the limit is"
            f' {solver.max_weights:,}): use fewer features or classes, and solver="auto"'
        )
    tol = options.tol
    if tol is None:
        tol = min(solver.tol, LASSO_TOL) if options.l1_ratio else solver.tol
    max_iter = options.max_iter or solver.max_iter
    return Plan(solver, tol, max_iter, options.learning_rate, options.stop)


def choose_solver(options: Options, n_rows: int, n_weights: int) -> str:
    if options.solver != "auto":
        return options.solver
    return "newton" if newton_cost(n_rows, n_weights) < NEWTON_BUDGET else "lbfgs"


def prefers_fast(options: Options, samples: Samples) -> bool:
    """Is the fast backend asked for, or would this fit be too slow on lists?"""
    if options.backend == "packed":
        return True
    cells = samples.X.count_cells() + samples.n
    work = cells * samples.n_weight_rows + ROW_WORK * samples.n
    if options.backend == "auto" and (work > SMALL or _count_weights(samples) > FEW_WEIGHTS):
        return True
    if options.time_limit is None:
        return False
    # The reference backend looks at the clock only between iterations, so each must be short.
    spare_work = MAX_OVERRUN * options.time_limit / SECONDS_PER_UNIT - PASS_WORK * work
    return spare_work < 0 or _solver_work(options, samples) > spare_work


def _count_weights(samples: Samples) -> int:
    return (samples.X.count_terms() + 1) * samples.n_weight_rows


def _solver_work(options: Options, samples: Samples) -> int:
    """The work of the longest iteration, beside its pass over the rows."""
    n_weights = _count_weights(samples)
    solver = SOLVERS[choose_solver(options, samples.n, n_weights)]
    newton_work = newton_cost(samples.n, n_weights)
    if solver is NEWTON:  # under L1, each weight that reaches zero costs another solve
        return newton_work + n_weights**4 if options.l1_ratio else newton_work
    tests_separation = options.C == inf and not solver.is_textbook
    if tests_separation and newton_work < SECOND_OPINION_BUDGET:  # by a whole Newton fit
        return NEWTON.max_iter * newton_work
    return PAIR_WORK * MEMORY * n_weights if solver is LBFGS else n_weights

"""What a fit is asked: the caller's options, checked once, and the plan that follows."""

from __future__ import annotations

from functools import wraps
from math import inf
from operator import index
from typing import Any, Callable, Mapping, NamedTuple, TypeVar, cast

from .data.arrays import plain_scalar
from .data.labels import ClassWeight, Label
from .errors import InputError
from .features.options import Features

Init = TypeVar("Init", bound=Callable[..., None])

DEFAULT_C = 1.0
AUTO: Any = "auto"  # as C, until `fit` has chosen a number
CHOICES = {
    "missing": ("error", "median"),
    "solver": ("auto", "newton", "lbfgs", "gd"),
    "backend": ("auto", "lists", "packed"),
    "stop": ("plateau", "gradient"),
    "standardize": (True, False),
    "fit_intercept": (True, False),
}
DEFAULT_TOL = {"gd": 0.01, "newton": 1e-10, "lbfgs": 1e-4}
LASSO_TOL = 1e-9  # under L1 the predicted decrease is too small, and zeros are decided late
DEFAULT_MAX_ITER = {"gd": 10_000, "newton": 100, "lbfgs": 10_000}
MAX_WEIGHTS = {"gd": 10_000_000, "newton": 3000, "lbfgs": 10_000_000}  # past these, memory fails
NEWTON_BUDGET = 5e6  # multiply-adds in one iteration; past this, L-BFGS finishes first


class DefaultMissing(str):
    """A value of `missing` that the caller did not choose, and that therefore follows `features`.

    It is a string because the signature, `get_params` and the attribute all show one.
    """

    def resolved(self, features: object) -> DefaultMissing:
        """Raw records have missing cells, which are filled as a file's are."""
        default = "median" if isinstance(features, Features) else "error"
        return self if self == default else DefaultMissing(default)


def marking_default_missing(init: Init) -> Init:
    """For `Model.__init__`, whose own default must be a plain string, as scikit-learn checks."""

    @wraps(init)
    def marking(*arguments: Any, **options: Any) -> None:
        init(*arguments, **{"missing": DefaultMissing("error"), **options})

    return cast(Init, marking)


class Options(NamedTuple):
    """docs/reference.md describes each."""

    C: float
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

    @property
    def fills_missing(self) -> bool:
        return self.missing == "median"


class Plan(NamedTuple):
    """The options that were left open, settled for one problem."""

    solver: str
    tol: float
    max_iter: int
    learning_rate: float
    stop: str
    max_rounds: int | None = None  # of the fast backend's dual, if a rough fit will do


def check_options(given: Mapping[str, Any]) -> Options:
    given = {name: plain_scalar(value) for name, value in given.items()}

    def require(name: str, wanted: str, test: Callable[[Any], bool]) -> None:
        try:
            if test(given[name]):
                return
        except (TypeError, ValueError):
            pass
        raise InputError(f"{name} is {given[name]!r}: it must be {wanted}")

    for name, choices in CHOICES.items():
        require(name, f"one of {choices}", choices.__contains__)
    require("C", 'above 0, "auto", or math.inf for no penalty', lambda C: C == AUTO or C > 0)
    require("l1_ratio", "from 0 to 1", lambda ratio: 0 <= ratio <= 1)
    if given["solver"] == "gd":
        require("l1_ratio", '0 for solver="gd"', lambda ratio: ratio == 0)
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
    solver = choose_solver(options, n_rows, n_weights)
    if n_weights > MAX_WEIGHTS[solver]:
        raise InputError(
            f"{n_weights:,} weights are too many for {solver} (the limit is"
            f' {MAX_WEIGHTS[solver]:,}): use fewer features or classes, and solver="auto"'
        )
    tol = options.tol
    if tol is None:
        tol = min(DEFAULT_TOL[solver], LASSO_TOL) if options.l1_ratio else DEFAULT_TOL[solver]
    max_iter = options.max_iter or DEFAULT_MAX_ITER[solver]
    return Plan(solver, tol, max_iter, options.learning_rate, options.stop)


def choose_solver(options: Options, n_rows: int, n_weights: int) -> str:
    if options.solver != "auto":
        return options.solver
    return "newton" if newton_cost(n_rows, n_weights) < NEWTON_BUDGET else "lbfgs"


def newton_cost(n_rows: int, n_weights: int) -> int:
    """The multiply-adds in one iteration of Newton's method."""
    build_hessian = n_rows * n_weights**2
    solve = n_weights**3
    return build_hessian + solve

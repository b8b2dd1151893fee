"""The solvers that `Model(solver=...)` can name. A new one is a file, and an entry in `SOLVERS`."""

from __future__ import annotations

from typing import Callable, NamedTuple

from . import Iterates
from .descent import descend
from .lbfgs import lbfgs
from .newton import newton

MAX_WEIGHTS = 10_000_000  # with more, memory runs out


class Solver(NamedTuple):
    """A solver's function, its defaults, and all that the rest of the library asks about it."""

    iterates: Callable[..., Iterates]  # called with the objective, the start, and then `takes`
    takes: tuple[str, ...]  # any of "learning_rate", "stop" and "tol", in the function's order
    tol: float
    max_iter: int = 10_000
    max_weights: int = MAX_WEIGHTS
    handles_l1: bool = False
    # With a line search the objective cannot rise, so a long run with no decrease is a stall.
    has_line_search: bool = False
    # Run as a textbook has it: on unscaled columns, from a random start, and with no test for
    # separation. It is an error for such a fit to end above its start.
    is_textbook: bool = False


NEWTON = Solver(
    newton,
    takes=("tol",),
    tol=1e-10,
    max_iter=100,
    max_weights=3000,  # the Hessian has a number for each pair of weights
    handles_l1=True,
    has_line_search=True,
)
LBFGS = Solver(lbfgs, takes=("tol",), tol=1e-4, handles_l1=True, has_line_search=True)

SOLVERS = {
    "newton": NEWTON,
    "lbfgs": LBFGS,
    "gd": Solver(descend, takes=("learning_rate", "stop", "tol"), tol=0.01, is_textbook=True),
}

"""The upper storey: the ground floor's optimum, sooner. It is entered through door.py alone.

    stages      a fit of a few rows (`samples`), then of more, and at last of all
    problem     rows to `columns`, which we `measure` and `encode`; and the choice of solver
    objective   the objective on a kernel, with `loss` for all the rows at once
    kernels/    the two products, X w and X^T r
    solvers/    Newton's method with a sampled Hessian; `batches` and the `dual` to begin with
    predict     scores for many rows

docs/fast.md walks through it.
"""

from .predict import scores
from .problem import FastProblem
from .stages import fit

__all__ = ["FastProblem", "fit", "scores"]

"""The upper storey: the ground floor's optimum, sooner. It is entered through door.py alone.

    budget      how many rows a time limit can afford
    problem     rows to bytes or fixed point (with `columns`), and the choice of solver
    objective   the objective on a kernel, with `loss` for all the rows at once
    kernels/    the two products, X w and X^T r
    solvers/    a preconditioned L-BFGS that rounds, and what warms it up
    predict     scores for many rows

docs/performance.md explains the tricks.
"""

from .budget import fit
from .predict import scores
from .problem import FastProblem

__all__ = ["FastProblem", "fit", "scores"]

"""The fast backend: the reference backend's optimum, sooner. Only backend.py imports it.

    stages      a fit of a few rows (`samples`), then of more, and at last of all
    problem     rows to `columns`, which we `measure` and `encode`; and the choice of solver
    objective   the objective on a kernel, with `loss` for all the rows at once
    kernels/    the two products, X w and X^T r
    solvers/    for tall data, `newton`, with `batches` to begin with; for wide data, the `dual`
                on coded `rows`, or `coordinates` under L1
    predict     scores for many rows

docs/fast.md walks through it.
"""

from .predict import scores
from .problem import FastProblem
from .samples import split_in_time
from .stages import fit

__all__ = ["FastProblem", "fit", "scores", "split_in_time"]

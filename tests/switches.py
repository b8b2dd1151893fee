"""How to switch off each mechanism of the fast backend. The benchmarks use this too."""

from contextlib import ExitStack
from math import inf
from unittest.mock import patch


def nothing(*_, **__):
    return ()


SWITCHES = {  # names within softmaxlite.fast, and what takes their place
    "lanes": {"encode.WILD": 0, "columns.byte_rows": nothing},
    "byte rows": {"columns.byte_rows": nothing},
    "sorted measuring": {"measure.VARIED": inf},
    "rounding": {"solvers.newton.HARM": 0.0, "solvers.quadratic.PRODUCT_ERROR": 0.0},
    "distances": {"kernels.dots.CPYTHON": False},
    "growing samples": {"stages.growing_samples": nothing},
    "mini-batches": {"stages.SampleProblem.suits_batches": False},
    "sampled Hessian": {"solvers.steps.LEAST_PAIRS": 1e12},
    "class kernels": {"solvers.sampled.deserves_kernel": lambda *_: True},
    "preconditioner": {"solvers.precondition.BUILD_COST": inf},
    "written Hessian": {"solvers.written.MOST_WEIGHTS": 0},
    "damping": {"solvers.steps.DAMPING": 1e-12},
    "misclassified rows": {"solvers.steps.misclassified_pairs": lambda *_: {}},
    "leverage": {"leverage.UNUSUAL": inf},
    "outliers": {"solvers.outliers.OUTLIER_LEVERAGE": inf},
    "dual": {"problem.FastProblem.is_wide": False},
    "skewed columns": {"rows.SKEWED": inf},
    "coordinate descent": {"problem.FastProblem.is_wide": False},
}


def switched_off(mechanism):
    stack = ExitStack()
    for name, stand_in in SWITCHES[mechanism].items():
        stack.enter_context(patch(f"softmaxlite.fast.{name}", stand_in))
    return stack

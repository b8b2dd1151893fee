"""How to switch off each mechanism of the fast engine. The benchmarks use this too."""

from contextlib import ExitStack
from math import inf
from unittest.mock import patch

from softmaxlite.fast import FastProblem


def nothing(*_, **__):
    return ()


SWITCHES = {  # names within softmaxlite.fast, and what takes their place
    "lanes": {"encode.WILD": 0, "columns.byte_rows": nothing},
    "byte rows": {"columns.byte_rows": nothing},
    "sorted measuring": {"measure.MANY_LEVELS": inf},
    "rounding": {"solvers.newton.HARM": 0.0, "solvers.bowl.PRODUCT_ERROR": 0.0},
    "grouping": {"kernels.lanes.WORTH_GROUPING": inf},
    "distances": {"kernels.dots.CPYTHON": False},
    "growing samples": {"stages.growing_samples": nothing},
    "batches": {"stages.SampleProblem.solve": FastProblem.solve},
    "sampled pairs": {"solvers.steps.LEAST_PAIRS": 1e12},
    "written Hessian": {"solvers.steps.writing_cost": lambda *_: inf},
    "factored block": {"solvers.precondition.BUILD_COST": inf},
    "damping": {"solvers.steps.DAMPING": 1e-12},
    "mistakes": {"solvers.steps.mistakes": lambda *_, **__: {}},
    "reach": {"reach.UNUSUAL": inf},
    "outliers": {"solvers.outliers.OUTLIER_REACH": inf},
    "dual": {"problem.FastProblem.suits_dual": nothing},
}


def switched_off(mechanism):
    stack = ExitStack()
    for name, stand_in in SWITCHES[mechanism].items():
        stack.enter_context(patch(f"softmaxlite.fast.{name}", stand_in))
    return stack

"""Far cells, in the patterns that tie classes or columns together, against a solver in NumPy."""

import battery
import numpy as np
import pytest
from support import problem

from softmaxlite import Model

CODE = 9999999
CELLS = {  # rows, columns and values
    "scattered": ([3, 50, 90, 170], [0, 2, 4, 7], CODE),
    "one column": ([3, 50, 90, 170, 171], 2, CODE),
    "both signs": ([3, 50, 90, 170, 5], [2, 2, 2, 2, 4], [CODE, CODE, -CODE, -CODE, 1e5]),
    "whole rows": ([3, 50], slice(None), CODE),
    "overlapping": ([3, 3, 50, 50, 90, 90], [0, 1, 1, 2, 2, 3], CODE),
    "dependent": ([3, 50, 90, 90], [0, 1, 0, 1], [CODE, CODE, CODE, -1e6]),
    "vast": ([3, 50], [0, 1], [1e12, -1e9]),
}


@pytest.mark.parametrize("classes", [2, 12])
@pytest.mark.parametrize("pattern", CELLS)
@pytest.mark.parametrize(
    "options", [{}, pytest.param({"tol": 1e-7}, marks=pytest.mark.sweep)], ids=["default", "fine"]
)
def test_a_fit_gets_past_them_in_a_few_passes(pattern, classes, options):
    X, y = map(np.array, problem(300, 8, classes, noise=3))
    rows, columns, values = CELLS[pattern]
    X[rows, columns] = values
    options = {"C": 1, "backend": "packed", "solver": "lbfgs", **options}
    model, fraction_of_promise = battery.judge(Model, "dense", X, y, np.ones(len(y)), options)
    assert model.converged_ and fraction_of_promise < 1 and model.n_iter_ < 40


@pytest.mark.sweep
def test_a_strong_penalty_in_the_callers_units_does_not_end_at_max_iter():
    X, y = map(np.array, problem(1500, 10, 5, noise=3))
    X[[3, 50, 90, 170], [0, 2, 4, 7]] = CODE
    options = {"C": 0.001, "standardize": False}
    model, fraction_of_promise = battery.judge(Model, "dense", X, y, np.ones(len(y)), options)
    assert model.converged_ and fraction_of_promise < 1 and model.n_iter_ < 20


def test_rows_past_the_budget_are_left_to_the_quadratic_model(monkeypatch):
    monkeypatch.setattr("softmaxlite.fast.solvers.outliers.MOST_UNKNOWNS", 6)
    X, y = map(np.array, problem(300, 8, 3, noise=3))
    X[[3, 50, 90, 170], [0, 2, 4, 7]] = CODE, CODE, 999, 999
    options = {"C": 1, "backend": "packed", "solver": "lbfgs"}
    model, fraction_of_promise = battery.judge(Model, "dense", X, y, np.ones(len(y)), options)
    assert model.converged_ and fraction_of_promise < 1

"""Each mechanism of the fast engine does its job. Passes and calls are counted, never timed.

Every ceiling is tried with its mechanism switched off too, to show that it can fail.
"""

import random

import pytest
from pytest import approx
from support import documents, flat, problem, traced

from softmaxlite import Model
from softmaxlite.fast import FastProblem
from softmaxlite.fast.kernels.lanes import Lanes
from softmaxlite.fast.solvers.dual import dual_ascent, suits_dual
from softmaxlite.features.examples import read_examples
from softmaxlite.model import options_of
from softmaxlite.training import Clock


def correlated():
    X, y = problem(1500, 12, 3, noise=2)
    return [[first, *(x + 3 * first for x in rest)] for first, *rest in X], y


def with_outliers():
    """Cells so large that a row lies on the border between two classes."""
    X, y = problem(1000, 5, 4, noise=0.3)
    draw = random.Random(1)
    return [[x * 1e3 if draw.random() < 0.01 else x for x in row] for row in X], y


def nothing(*_):
    return ()


MECHANISMS = {  # the rows, the most passes over all of them, and how to switch it off
    "sample": (lambda: problem(3000, 8, 4), 7, "problem.warm_up", nothing),
    "batches": (lambda: problem(10_000, 8, 4), 5, "solvers.warmup._batch_steps", nothing),
    "dual": (lambda: documents(400, 3000, 8), 3, "solvers.warmup.suits_dual", nothing),
    "sampled Hessian": (with_outliers, 35, "solvers.lbfgs.needs_coupling", nothing),
    "factored blocks": (correlated, 12, "solvers.precondition.MAX_RANK", 0),
}


@pytest.mark.parametrize("name", MECHANISMS)
def test_it_saves_passes(monkeypatch, name):
    rows, ceiling, switch, off = MECHANISMS[name]
    X, y = rows()
    model = Model(solver="lbfgs").fit(X, y)
    monkeypatch.setattr(f"softmaxlite.fast.{switch}", off)
    without = Model(solver="lbfgs").fit(X, y)
    assert model.n_iter_ <= ceiling < without.n_iter_
    assert model.history_[-1].objective < 1.001 * without.history_[-1].objective


@pytest.mark.parametrize("width, narrow", [(8, True), (50, False)])
def test_a_narrow_table_is_never_packed_by_rows(width, narrow):
    X, y = problem(600, width, 4)
    calls = traced(lambda: Model(solver="lbfgs", backend="packed").fit(X, y))
    assert (("fast.kernels.lanes", "across") not in calls) == narrow
    assert (("fast.kernels.narrow", "_by_distances") in calls) == narrow


def test_most_rows_cost_a_gradient_nothing(monkeypatch):
    X, y = problem(2000, 50, 3, noise=0.5)
    moved, combine = [], Lanes.combine

    def counting(self, vectors, multipliers, count):
        if len(multipliers) == len(X):
            moved.append(len(X) - multipliers.count(0))
        return combine(self, vectors, multipliers, count)

    monkeypatch.setattr(Lanes, "combine", counting)
    Model().fit(X, y)
    assert 0 < sum(moved) < 0.5 * len(X) * len(moved)


def test_many_rows_of_bytes_are_packed_to_predict():
    X, y = problem(300, 30, 3)
    X = [[round(60 * x + 128) for x in row] for row in X]
    model = Model().fit(X, y)
    assert ("linalg", "matvec") not in traced(lambda: model.predict(X))
    one_by_one = flat(model.decision_function([row])[0] for row in X)
    assert flat(model.decision_function(X)) == approx(one_by_one, abs=1e-12)


@pytest.mark.parametrize("kind", ["plain", "weighted", "signed", "no intercept", "outlier"])
def test_the_dual_warm_up_alone_nears_the_optimum(kind):
    X, y = documents(80, 400, 5)
    X[0] = {}
    if kind == "signed":
        X = [{word: x * (-1.3) ** len(word) for word, x in row.items()} for row in X]
    if kind == "outlier":
        X[1]["w0"] = 1e30
    model = Model(fit_intercept=kind != "no intercept", tol=1e-10, backend="lists")
    weights = [10 if i % 3 == 0 and kind == "weighted" else 1 for i in range(80)]
    target = FastProblem(read_examples(X, y, weights), options_of(model), Clock()).objective(1.0)
    if kind == "outlier":  # fixed point cannot span it, so the whole fit is left to L-BFGS
        assert not suits_dual(target)
    else:
        found = [target.at(weights).value for weights in dual_ascent(target, 1e-5)]
        assert suits_dual(target)
        assert found == [approx(model.fit(X, y, weights).history_[-1].objective, rel=2e-3)]

"""Each mechanism of the fast backend does its job. Passes and calls are counted, never timed.

Every ceiling is tried with its mechanism switched off too, to show that it can fail.
"""

import random

import pytest
from pytest import approx
from support import documents, flat, problem, traced
from switches import SWITCHES, switched_off

from softmaxlite import Model
from softmaxlite.fast import FastProblem
from softmaxlite.fast.kernels.lanes import Lanes
from softmaxlite.fast.samples import growing_samples
from softmaxlite.fast.solvers.batches import batch_descent
from softmaxlite.inference import summarize
from softmaxlite.inputs import read_samples
from softmaxlite.model import options_of
from softmaxlite.training import Clock


def correlated():
    X, y = problem(1500, 60, 3, noise=2)
    return [[first, *(x + 3 * first for x in rest)] for first, *rest in X], y


def with_sentinels():
    X, y = problem(1000, 30, 3, noise=3)
    for j in range(3):
        X[100 * j][j] = 9999999
    return X, y


def pixels():
    X, y = problem(2100, 130, 5, noise=4)
    return [bytes(round(60 * x + 128) for x in row) for row in X], y


def fast_objective(X, y, weights=None, **options):
    samples = read_samples(X, y, weights)
    return FastProblem(samples, options_of(Model(**options)), Clock()).objective(1.0)


SAVINGS = {  # the rows, and the most passes over all of them
    "growing samples": (lambda: problem(8000, 8, 4), 4),
    "dual": (lambda: documents(400, 3000, 8), 2),
    "outliers": (with_sentinels, 10),
    "preconditioner": (correlated, 8),
}


@pytest.mark.sweep
@pytest.mark.parametrize("mechanism", SAVINGS)
def test_it_saves_passes(mechanism):
    rows, ceiling = SAVINGS[mechanism]
    X, y = rows()
    model = Model(1).fit(X, y)
    with switched_off(mechanism):
        without = Model(1).fit(X, y)
    assert model.converged_ and model.n_iter_ <= ceiling < without.n_iter_
    assert model.history_[-1].objective < 1.001 * without.history_[-1].objective


@pytest.fixture(scope="module")
def optima():
    sets = pixels(), with_sentinels(), documents(200, 3000, 8)
    return [(X, y, Model(1, tol=1e-8).fit(X, y).history_[-1].objective) for X, y in sets]


@pytest.mark.sweep
@pytest.mark.parametrize("mechanism", SWITCHES)
def test_no_mechanism_changes_the_optimum(optima, mechanism):
    """But a sample that ignores leverage misses the sentinels, so `converged_` needs that one."""
    with switched_off(mechanism):
        for X, y, optimum in optima[::2] if mechanism == "leverage" else optima:
            assert Model(1).fit(X, y).history_[-1].objective == approx(optimum, rel=1e-3)


def test_many_classes_share_their_kernels():
    X, y = problem(1500, 6, 40, noise=3)

    def products():
        return traced(lambda: Model().fit(X, y))["fast.kernels.kernel", "scores"]

    shared = products()
    with switched_off("class kernels"):
        assert products() > 4 * shared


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


def test_a_large_summary_takes_its_hessian_from_the_kernel():
    X, y = problem(600, 20, 3, noise=6)
    calls = traced(lambda: summarize(X, y))
    assert ("fast.objective", "hessian") in calls and ("objective", "hessian") not in calls


def test_l1_takes_only_a_few_times_the_passes_of_l2():
    X, y = problem(800, 25, 12, noise=2)
    ridge, lasso = (Model(1, l1_ratio=x).fit(X, y) for x in (0, 1))
    assert lasso.converged_ and lasso.n_iter_ <= 3 * ridge.n_iter_


def test_each_sample_holds_the_last_and_stands_for_all_the_rows():
    draw = random.Random(0)
    y = sorted(draw.choices(range(3), weights=[70, 29.95, 0.05], k=40_000))
    whole = read_samples([[i] for i in range(len(y))], y, None)
    samples = list(growing_samples(whole, Clock()))
    assert [x.n for x in samples] == approx([625, 2500, 10_000], rel=0.03)
    for sample, larger in zip(samples, [*samples[1:], whole]):
        assert set(sample.X.numbers) < set(larger.X.numbers)
        for k in range(3):
            total = sum(w for w, label in zip(sample.weights, sample.y) if label == k)
            assert total == approx(y.count(k), rel=0.15)


def test_one_pass_of_batches_goes_most_of_the_way():
    X, y = pixels()
    objective = fast_objective(X, y)
    start = [0.0] * len(objective.penalty.ridge)
    *_, end = batch_descent(objective, start)
    first, reached = (objective.at(weights).value for weights in (start, end))
    optimum = Model().fit(X, y).history_[-1].objective
    assert reached - optimum < 0.3 * (first - optimum)


def test_a_large_sparse_summary_has_a_head_start_that_changes_nothing(monkeypatch):
    draw = random.Random(0)
    X = [{name: f"level {draw.randrange(12)}" for name in "abc"} for _ in range(3000)]
    y = [draw.random() < (0.9 if row["a"] < "level 3" else 0.3) for row in X]
    found = []
    warm = traced(lambda: found.append(summarize(X, y)))
    monkeypatch.setattr("softmaxlite.inference._head_start", lambda _: None)
    cold = traced(lambda: found.append(summarize(X, y)))
    assert warm["objective", "hessian"] < cold["objective", "hessian"]
    assert found[0].z[0] == approx(found[1].z[0], abs=1e-7)


def test_weights_that_are_not_counts_do_not_weaken_the_chosen_penalty():
    X, y = problem(400, 10, 3, noise=3)
    plain, heavy = Model().fit(X, y), Model().fit(X, y, [1000.5] * len(y))
    assert flat(heavy.coef_) == approx(flat(plain.coef_), abs=0.05)

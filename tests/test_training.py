"""The solvers reach the optimum, and say truthfully why they stopped."""

import random
from math import inf

import pytest
from pytest import approx
from support import ANSWERS, EXAMPLE, documents, flat, objective, problem

import softmaxlite
from softmaxlite.formats import read_contest

each_backend = pytest.mark.parametrize("backend", ["lists", "packed"])


def test_the_contest_example(lib):
    X, y, questions = read_contest(EXAMPLE.read_text())
    assert lib.Model().fit(X, y).predict(questions) == ANSWERS
    for seed in range(20):
        answers = lib.Model(inf, solver="gd", random_state=seed).fit(X, y).predict(questions)
        assert sum(a == b for a, b in zip(answers, ANSWERS)) >= 4


@pytest.mark.parametrize("classes", [2, 3, 6, 10])
def test_generated_contests(lib, classes):
    X, y = problem(100 * classes + 300, 5, classes, seed=classes, noise=0)
    assert lib.Model().fit(X[300:], y[300:]).score(X[:300], y[:300]) > 0.88


def test_descent_takes_one_path_on_both_backends(lib):
    X, y = problem(100, 4, 3)
    a, b = (lib.Model(inf, solver="gd", backend=x).fit(X, y) for x in ("lists", "packed"))
    assert [step.objective for step in a.history_] == approx([x.objective for x in b.history_])
    assert flat(a.coef_) == approx(flat(b.coef_), abs=1e-9)


def test_descent_reaches_the_penalised_optimum(lib):
    X, y = problem(60, 2, 3, noise=3)
    model = lib.Model(solver="gd", stop="gradient", tol=1e-7, learning_rate=1).fit(X, y)
    best = lib.Model(standardize=False).fit(X, y)
    assert model.converged_
    assert flat(model.predict_proba(X)) == approx(flat(best.predict_proba(X)), abs=1e-5)


def awkward(kind):
    X, y = problem(10_000 if kind in ("long", "sorted", "periodic") else 1500, 6, 3, noise=2)
    draw = random.Random(1)
    if kind == "scales":
        X = [[a * 1e4 + 1e7, a + b / 100, c * 1e-4, round(d), e, f**9] for a, b, c, d, e, f in X]
    if kind == "outliers":
        X = [[x * 1e4 if draw.random() < 0.003 else x for x in row] for row in X]
    if kind == "rare":
        y[:3] = [3, 3, 4]
    if kind == "sorted":
        X, y = zip(*sorted(zip(X, y), key=lambda pair: (pair[1], pair[0])))
    if kind == "periodic":
        y = [label if i % 23 else 0 for i, label in enumerate(y)]
    return X, y


@pytest.mark.sweep
@each_backend
@pytest.mark.parametrize("kind", ["long", "scales", "outliers", "rare", "sorted", "periodic"])
def test_converged_and_the_objective_are_true(backend, kind):
    X, y = awkward(kind)
    model = softmaxlite.Model(standardize=False, solver="lbfgs", backend=backend).fit(X, y)
    best = softmaxlite.Model(standardize=False, solver="newton").fit(X, y)
    reached = objective(model.coef_, model.intercept_, X, y)
    assert model.converged_ and model.history_[-1].objective == approx(reached, rel=1e-6)
    assert reached == approx(objective(best.coef_, best.intercept_, X, y), rel=2e-3)


@pytest.mark.sweep
@each_backend
@pytest.mark.parametrize("classes", [2, 5])
@pytest.mark.parametrize("l1_ratio", [0, 0.5, 1])
def test_wide_sparse_rows_meet_the_conditions_for_an_optimum(lib, backend, classes, l1_ratio):
    X, y = documents(200, 500, classes)
    model = lib.Model(standardize=False, l1_ratio=l1_ratio, backend=backend, tol=1e-12).fit(X, y)
    probabilities = model.predict_proba(X)
    for k, weights in enumerate(model.coef_, classes == 2):
        residuals = [p[k] - (label == k) for p, label in zip(probabilities, y)]
        assert sum(residuals) == approx(0, abs=1e-3)
        for name, w in zip(model.terms_, weights):
            slope = sum(r * row.get(name, 0) for r, row in zip(residuals, X)) + (1 - l1_ratio) * w
            assert abs(slope + l1_ratio * ((w > 0) - (w < 0))) <= l1_ratio * (w == 0) + 1e-3
    assert (flat(model.coef_).count(0) > len(model.terms_) / 2) == (l1_ratio > 0)


@pytest.mark.parametrize("solver", ["gd", "newton", "lbfgs"])
@each_backend
def test_max_iter_and_callback(lib, solver, backend):
    X, y = problem(100, 4, 3)
    options = {"solver": solver, "backend": backend}
    with pytest.warns(lib.FitWarning, match="max_iter"):
        short = lib.Model(max_iter=2, **options).fit(X, y)
    assert (short.stop_reason_, short.converged_, short.n_iter_) == ("max_iter", False, 2)
    steps = []
    model = lib.Model(**options).fit(X, y, callback=lambda x: steps.append(x) or len(steps) > 2)
    assert (model.stop_reason_, model.history_) == ("callback", [step[:3] for step in steps])
    assert [step.iteration for step in steps] == [1, 2, 3]
    assert (steps[1].coef, steps[1].intercept) == (short.coef_, short.intercept_)
    assert (steps[2].coef, steps[2].intercept) == (model.coef_, model.intercept_)
    assert not hasattr(model.history_[0], "coef")


@pytest.mark.parametrize("solver", ["gd", "newton"])
def test_a_callback_cannot_spoil_the_fit(solver):
    def scribble(step):
        step.coef[0][0] = step.intercept[0] = 1e9

    X, y = problem(30, 2, 3)
    watched, alone = (
        softmaxlite.Model(solver=solver).fit(X, y, callback=x) for x in (scribble, None)
    )
    assert (watched.coef_, watched.intercept_) == (alone.coef_, alone.intercept_)


@each_backend
def test_validation_keeps_the_best_weights(lib, backend):
    X, y = problem(140, 20, 2, noise=6)
    options = {"C": 1e4, "solver": "lbfgs", "backend": backend}
    model = lib.Model(**options).fit(X[:40], y[:40], validation=(X[40:], y[40:]))
    assert model.stop_reason_ == "validation" and not model.converged_
    losses = [
        lib.Model(**options)
        .fit(X[:40], y[:40], callback=lambda step, last=last: step.iteration == last)
        .loss(X[40:], y[40:])
        for last in range(1, model.n_iter_ + 1)
    ]
    assert model.loss(X[40:], y[40:]) == approx(min(losses)) and min(losses) < losses[-1]


@pytest.mark.parametrize("seed", range(8))
def test_textbook_lbfgs_waits_for_a_signal_hidden_between_two_near_twins(seed):
    draw = random.Random(seed)
    pairs = [(draw.gauss(0, 1), draw.gauss(0, 1)) for _ in range(60)]
    X = [[level, level + signal / 1000] for level, signal in pairs]
    y = [level + signal + draw.gauss(0, 1) > 0 for level, signal in pairs]
    found, best = (softmaxlite.Model(inf, solver=x).fit(X, y) for x in ("lbfgs", "newton"))
    assert found.converged_ and found.loss(X, y) == approx(best.loss(X, y), rel=1e-3)

"""Values known exactly, on inputs that break careless arithmetic."""

from math import inf, isfinite, log

import pytest
from pytest import approx
from support import B_PENALISED, B_X, B_Y, flat, problem

SOLVERS = [
    {},
    {"solver": "newton", "backend": "packed"},
    {"solver": "lbfgs", "tol": 1e-14},
    {"solver": "lbfgs", "tol": 1e-14, "backend": "packed"},
]
ROUGH = [{"solver": "lbfgs"}, {"solver": "lbfgs", "backend": "packed"}]
each_solver = pytest.mark.parametrize("how", SOLVERS, ids=str)
each_form = pytest.mark.parametrize("form", [list, lambda X: [dict(enumerate(x)) for x in X]])


def probabilities(model, rows):
    return [p[1] for p in model.predict_proba(rows)]


def test_extreme_scores(lib):
    assert lib.softmax([1000, 999, -1000]) == approx([0.7310585786, 0.2689414214, 0], abs=1e-10)
    assert (lib.sigmoid(-800), lib.sigmoid(800)) == (0, 1)
    model = lib.Model.from_weights([[1]], [0], ["no", "yes"])
    assert model.loss([[-800]], ["yes"]) == 800
    assert model.predict_log_proba([[-800]]) == [[0, -800]]
    assert model.predict([[0]]) == ["no"]


def test_jurafsky_and_martins_example(lib):
    model = lib.Model.from_weights([[2.5, -5, -1.2, 0.5, 2, 0.7]], [0.1], [0, 1])
    row = [3, 2, 1, 3, 0, 4.19]
    assert model.decision_function([row]) == approx([0.833])
    assert probabilities(model, [row]) == approx([0.69699], abs=5e-6)


@each_solver
@each_form
@pytest.mark.parametrize("scale, offset", [(1, 0), (1, 1.7e9), (1e-12, 0), (1e200, 0), (-3, 7)])
def test_units_and_offsets_change_nothing(lib, how, form, scale, offset):
    X = form([[x * scale + offset] for (x,) in B_X])
    for C, expected in [(1, B_PENALISED), (inf, [0.25, 0.75])]:
        model = lib.Model(C, **how).fit(X, B_Y)
        assert model.converged_
        assert probabilities(model, X[3:5]) == approx(expected, abs=2e-7)


@pytest.mark.sweep
@pytest.mark.parametrize("how", [*SOLVERS, *ROUGH], ids=str)
@each_form
def test_one_outlier(lib, how, form):
    X, y = form([*B_X, [1e9]]), [*B_Y, "b"]
    close = 1e-4 if how not in ROUGH else 1e-2
    free = lib.Model(inf, **how).fit(X, y)
    assert free.loss(X, y) == approx(0.4999, abs=close)
    assert probabilities(free, X[3:5]) == approx([0.25, 0.75], abs=close)
    raw = lib.Model(standardize=False, **how).fit(X, y)
    assert probabilities(raw, X[3:5]) == approx(B_PENALISED, abs=close)
    scaled = lib.Model(1, **how).fit(X, y)
    assert probabilities(scaled, X[3:5]) == approx([0.4941, 0.5059], abs=close)


@each_solver
@pytest.mark.parametrize("constant", [[0.1] * 8, [0.3, 0.1 + 0.2] * 4])
def test_constant_column(lib, how, constant):
    model = lib.Model(1, **how).fit([[x, c] for (x,), c in zip(B_X, constant)], B_Y)
    assert model.coef_[0][1] == 0
    assert probabilities(model, [[0, 0.2], [1, 0.2]]) == approx(B_PENALISED, abs=2e-7)


@each_solver
def test_only_constant_columns(lib, how):
    model = lib.Model(**how).fit([[5]] * 4, list("abbb"))
    assert model.converged_ and model.intercept_ == approx([log(3)])
    model = lib.Model(fit_intercept=False, **how).fit([[0]] * 4, list("abcc"))
    assert model.predict_proba([[1]]) == [approx([1 / 3] * 3)]


@each_solver
def test_a_column_twice(lib, how):
    model = lib.Model(inf, **how).fit([x * 2 for x in B_X], B_Y)
    assert probabilities(model, [[0, 0], [1, 1]]) == approx([0.25, 0.75], abs=2e-7)


@pytest.mark.parametrize("how", [*SOLVERS, *ROUGH], ids=str)
@pytest.mark.parametrize(
    "x, y",
    [
        ([-2, -1, 1, 2], "aabb"),
        ([-2, -1, 1, 2, 4, 5], "aabbcc"),
        ([0] * 6 + [0.05] * 2, "aaaaaabb"),
        ([0, 0, 0, 1, 1], "aabbb"),
        ([0, 0, 0, 1, 1, 1, 5, 6], "aababbcc"),
    ],
)
def test_separation(lib, how, x, y):
    X = [[value] for value in x]
    with pytest.warns(lib.FitWarning, match="separation"):
        model = lib.Model(inf, **how).fit(X, list(y))
    assert model.stop_reason_ == "separation" and not model.converged_
    assert all(map(isfinite, flat(model.coef_)))
    assert model.predict([X[0], *X[-2:]]) == [y[0], *y[-2:]]


@pytest.mark.parametrize("backend", ["lists", "packed"])
@pytest.mark.parametrize("rate, C", [(1e3, inf), (1e3, 1), (1e300, inf), (1e99, 1), (9, 0.01)])
def test_diverging_descent_names_the_learning_rate(lib, backend, rate, C):
    X, y = problem(30, 2, 3, noise=5)
    with pytest.raises(ValueError, match="learning rate"):
        lib.Model(C, solver="gd", learning_rate=rate, backend=backend, max_iter=300).fit(X, y)


@each_solver
def test_weights_sum_to_zero_over_three_classes(lib, how):
    model = lib.Model(inf, **how).fit(*problem(80, 2, 3, noise=3))
    assert sum(model.intercept_) == approx(0, abs=1e-9)
    assert list(map(sum, zip(*model.coef_))) == approx([0, 0], abs=1e-9)


@pytest.mark.parametrize("scale", [1e90, 1e200, 1e300])
def test_descent_that_overflows_names_the_learning_rate(lib, scale):
    X, y = problem(60, 45, 3)
    with pytest.raises(ValueError, match="learning rate"):
        lib.Model(solver="gd", learning_rate=1e50).fit([[a * scale, *x] for a, *x in X], y)

"""Wide data goes to a solver whose cost is a few passes, and that solver reaches the optimum.

Calls are counted, never timed. The optima are NumPy's, by way of the battery.
"""

import battery
import numpy as np
import pytest
from pytest import approx
from support import corpus, documents, problem, traced
from switches import switched_off

from softmaxlite import Features, Model
from softmaxlite.fast import FastProblem
from softmaxlite.inputs import read_samples
from softmaxlite.model import options_of
from softmaxlite.training import Clock

ROUND, VISIT = ("fast.solvers.dual", "visit_rows"), ("fast.solvers.dual", "_visit")
TURN = "fast.solvers.rounds", "take_turn"
COORDINATES = "fast.solvers.coordinates", "coordinate_descent"
FINISH = "fast.problem", "_newton_iterates"


def wide(kind, classes):
    """The battery's name for such rows, X and y."""
    draw = np.random.default_rng(classes)
    y = np.arange(48) % classes
    X = draw.normal(size=(48, 320)) + draw.normal(size=(classes, 320))[y] / 4
    if kind == "offset":
        X = np.exp(X / 2) * 10.0 ** draw.uniform(-3, 3, 320) + 1.7e3
    if kind == "bytes":
        X = np.clip(np.round(40 * X), 0, 255)
    if kind == "steps":
        X = np.clip(np.round(40 * X), 0, 255) / 255
    if kind == "sparse":
        X *= draw.random(X.shape) < 0.03
        X[0] = 0
    return "sparse_rows" if kind == "sparse" else kind, X, y


def judged(kind, X, y, weights=None, **options):
    """The calls that a fit makes, once it is seen to keep its promise."""
    results, options = [], {"C": 1, **options}
    weights = np.ones(len(y)) if weights is None else weights
    calls = traced(lambda: results.extend(battery.judge(Model, kind, X, y, weights, options)))
    model, fraction_of_promise = results
    assert model.converged_ and fraction_of_promise < 0.5
    truth = battery.Truth(X, y, weights, options)
    assert model.history_[-1].objective == approx(truth.value(truth.weights_of(model)), rel=1e-4)
    return calls


@pytest.mark.sweep
@pytest.mark.parametrize("kind", ["floats", "offset", "bytes", "steps", "sparse"])
@pytest.mark.parametrize("classes", [2, 3])
def test_the_dual_alone_reaches_the_optimum(kind, classes):
    calls = judged(*wide(kind, classes))
    assert 0 < calls[ROUND] <= 20 and FINISH not in calls


@pytest.mark.sweep
@pytest.mark.parametrize("kind", ["floats", "sparse"])
@pytest.mark.parametrize("options", [{"fit_intercept": False}, {"C": 1e-3}, {"C": 5}], ids=str)
def test_so_it_does_with_options_and_weights(kind, options):
    calls = judged(*wide(kind, 3), 1.0 + 9 * (np.arange(48) % 5 == 0), **options)
    assert ROUND in calls and FINISH not in calls


@pytest.mark.parametrize("classes", [2, 3])
def test_the_lists_that_pypy_uses_give_the_same_fit(classes, monkeypatch):
    _, X, y = wide("floats", classes)
    in_lanes = Model(1).fit(X, y), Model("auto").fit(X, y)
    monkeypatch.setattr("softmaxlite.fast.solvers.dual.CPYTHON", False)
    monkeypatch.setattr("softmaxlite.fast.kernels.dots.CPYTHON", False)
    for C, expected in zip((1, "auto"), in_lanes):  # the search resumes from earlier weights
        model = Model(C).fit(X, y)
        assert model.C_ == expected.C_
        assert np.array(model.coef_) == approx(np.array(expected.coef_), abs=0.01)


def test_newton_finishes_when_tol_is_finer_than_the_lanes():
    calls = judged(*wide("floats", 3), tol=1e-9)
    assert ROUND in calls and FINISH in calls


def with_skew(kind, classes, largest):
    kind, X, y = wide(kind, classes)
    X[:, 0] = np.random.default_rng(0).lognormal(y % 2, 2)
    X[:2, 0] = largest  # in two classes, so that neither row can be certain
    return kind, X, y


@pytest.mark.sweep
@pytest.mark.parametrize("kind", ["floats", "sparse"])
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("largest", [1e4, 9999999])
@pytest.mark.parametrize("fit_intercept", [True, False])
def test_a_skewed_column_stays_in_the_primal(kind, classes, largest, fit_intercept):
    calls = judged(*with_skew(kind, classes, largest), fit_intercept=fit_intercept)
    assert TURN in calls and calls[ROUND] <= 25 and FINISH not in calls


def test_without_that_the_dual_stalls():
    with switched_off("skewed columns"):
        assert FINISH in judged(*with_skew("sparse", 3, 1e4))


@pytest.mark.sweep
@pytest.mark.filterwarnings("ignore::softmaxlite.FitWarning")
@pytest.mark.parametrize("wild", [1e7, 1e15, 1e30])
def test_a_wild_number_in_one_row_need_not_fit_a_lane(wild):
    """Any huge cell just makes its row certain. At 1e30, floats cannot find the optimum."""
    X, y = documents(80, 400, 5)
    X[1]["w0"] = 1e4
    optimum = Model(backend="lists").fit(X, y).history_[-1].objective
    X[1]["w0"] = wild
    model = Model().fit(X, y)
    assert model.converged_ or wild == 1e30
    assert model.converged_ == (model.history_[-1].objective < 1.001 * optimum)


@pytest.mark.parametrize("kind", ["floats", "bytes", "sparse"])
@pytest.mark.parametrize("classes, ratio", [(2, 1), (2, 0.5), (3, 1)])
def test_coordinate_descent_finds_the_optimum_and_its_zeros(kind, classes, ratio):
    _, X, y = wide(kind, classes)
    rough, model = Model(l1_ratio=ratio), Model(l1_ratio=ratio, tol=1e-7)
    calls = traced(lambda: (rough.fit(X, y), model.fit(X, y)))
    assert rough.converged_ and model.converged_ and COORDINATES in calls and FINISH not in calls
    assert rough.history_[-1].objective < 1.001 * model.history_[-1].objective
    # At the optimum a weight's slope is minus its penalty's, and at most that where it is zero.
    truth = battery.Truth(X, y, np.ones(len(y)), {"l1_ratio": ratio})
    W = truth.weights_of(model)
    residuals = (np.exp(truth.log_probabilities(W)) - np.eye(classes)[y])[:, -len(W) :]
    slopes = ((residuals.T @ truth.X / len(y) + truth.ridge * W) / truth.lasso[0])[:, :-1]
    signs = np.sign(W[:, :-1])
    assert 0 < np.count_nonzero(signs) < signs.size / 2
    assert slopes[signs != 0] == approx(-signs[signs != 0], abs=1e-3)
    assert abs(slopes).max() < 1.001


def test_an_l1_penalty_that_leaves_only_the_intercepts():
    _, X, y = wide("floats", 3)
    model = Model(l1_ratio=1, C=1e-3).fit(X, y)
    assert model.converged_ and not np.any(model.coef_)


def test_validation_sees_each_round_of_the_dual():
    X, y = corpus(500, 8)
    model, losses = Model(), []

    def fit():
        model.fit(X[:300], y[:300], validation=(X[300:], y[300:]), callback=losses.append)

    calls = traced(fit)
    assert calls[ROUND] == model.n_iter_ == len(losses) > 3 and FINISH not in calls
    converged = Model().fit(X[:300], y[:300])
    assert model.loss(X[300:], y[300:]) <= 1.001 * converged.loss(X[300:], y[300:])


def test_text_beside_a_skewed_amount_and_a_date_takes_a_few_passes():
    texts, y = corpus(300, 10)
    amounts = np.random.default_rng(0).lognormal(0, 2, 300).tolist()
    X = [
        {"text": text, "amount": amount, "day": f"2024-{1 + i % 12:02}-{1 + i % 28:02}"}
        for i, (text, amount) in enumerate(zip(texts, amounts))
    ]
    model = Model(features=Features(text="text"))
    calls = traced(lambda: model.fit(X, y))
    assert model.converged_ and calls[VISIT] < 20 * len(X) and FINISH not in calls


@pytest.mark.parametrize(
    "rows, columns, classes, options, is_wide",
    [
        (100, 410, 2, {}, True),  # four weights for each row
        (100, 390, 2, {}, False),
        (720, 20, 30, {}, True),  # 25 cells for each weight
        (860, 20, 30, {}, False),
        (720, 20, 30, {"l1_ratio": 1}, False),
        (100, 410, 2, {"l1_ratio": 1}, True),
        (100, 410, 2, {"C": float("inf")}, False),
        (100, 410, 2, {"solver": "newton"}, False),
    ],
)
def test_the_rule_that_chooses_the_solver(rows, columns, classes, options, is_wide):
    X, _ = problem(rows, columns, 1)
    samples = read_samples(X, [i % classes for i in range(rows)])
    assert FastProblem(samples, options_of(Model(**options)), Clock()).is_wide == is_wide

"""C=None: which way is taken, how good its choice is, and what must not change it."""

import io
import random
import warnings
from itertools import count
from math import cos, log, pi

import pytest
from pytest import approx
from support import corpus, documents, flat, problem, traced

from softmaxlite import FitWarning, Model
from softmaxlite.evidence import Fit, count_determined
from softmaxlite.selection import cross_val_score

FIVE = [[1], [2], [3], [4], [10]], list("aaaab")
GRID = [0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100]
each_backend = pytest.mark.parametrize("backend", ["lists", "packed"])


def way(X, y, weights=None, **options):
    model = Model(**options)
    calls = traced(lambda: model.fit(X, y, weights))
    if ("evidence", "maximise_evidence") in calls:
        return "evidence"
    return "search" if ("tuning", "search_sample") in calls else model.C_


def spectra(n):
    """Smooth curves, whose label lies in two faint waves."""
    draw, X, y = random.Random(0), [], []
    waves = [[cos(pi * k * j / 200) / (1 + k) ** 1.5 for k in range(15)] for j in range(200)]
    for _ in range(n):
        sizes = [draw.gauss(0, 1) for _ in range(15)]
        X.append([sum(a * b for a, b in zip(sizes, wave)) for wave in waves])
        y.append(sizes[6] + sizes[11] + draw.gauss(0, 0.2) > 0)
    return X, y


@each_backend
@pytest.mark.parametrize(
    "options", [{}, {"time_limit": 60}, {"solver": "lbfgs"}, {"class_weight": {"a": 1}}], ids=str
)
def test_five_rows(lib, backend, options):
    model = lib.Model(backend=backend, **options).fit(*FIVE)
    assert model.predict(FIVE[0]) == FIVE[1] and model.C is None and model.C_ > 1


def test_the_command_says_which_C(cli, write, tmp_path):
    rows = "1 a\n2 a\n3 a\n4 a\n10 b\n"
    assert cli(write(rows + "10 ?\n")) == ("b\n", "")
    _, notice = cli("train", write(rows), "-o", tmp_path / "m")
    assert f"C = {Model().fit(*FIVE).C_:g}\n" in notice


def test_each_row_of_the_rule():
    table = problem(60, 3, 2)
    for options in {"l1_ratio": 0.5}, {"solver": "gd"}, {"standardize": False}:
        assert way(*table, **options) == 1
    assert Model().partial_fit(*table).C_ == 1
    assert way(*corpus(40, 2, vocabulary=10)) == way(*documents(40, 10, 2)) == 1
    assert way(*table) == way([dict(enumerate(x)) for x in table[0]], table[1]) == "evidence"
    assert (way(*problem(170, 158, 2)), way(*problem(170, 159, 2))) == ("evidence", "search")
    assert way(*problem(1200, 80, 10)) == "evidence"
    assert (way(*problem(41, 20, 3)), way(*problem(39, 20, 3))) == ("evidence", "search")
    assert (way(*problem(21, 30, 2)), way(*problem(19, 30, 2))) == ("search", 1)
    for n_levels, expected in (150, "evidence"), (160, 1):
        towns = [{"town": f"t{i // 2}"} for i in range(2 * n_levels)]
        assert way(towns, [i % 3 == 0 for i in range(2 * n_levels)]) == expected


def test_a_long_table_keeps_1_unless_another_would_gain():
    X, y = problem(3500, 1, 2, noise=3)
    assert way(X, y) == 1 and way(X[:2500], y[:2500]) == "evidence"
    assert Model().fit(X, [x > 0 for (x,) in X]).C_ > 10
    assert way(X, [i < 30 for i in range(3500)]) == way(X, y, [1e-4] * 3500) == "evidence"


@pytest.mark.parametrize("classes", [2, 4])
def test_gamma_is_the_trace_that_numpy_finds(classes):
    """With equal probabilities, inverting the classes' blocks alone loses nothing."""
    np = pytest.importorskip("numpy")
    X, C = np.array(problem(12, 5, 2)[0]), 0.7
    slopes = np.eye(classes) / classes - 1 / classes**2 if classes > 2 else np.array([[0.25]])
    hessian = np.kron(slopes, X.T @ X)
    expected = np.trace(np.linalg.solve(hessian + np.eye(len(hessian)) / C, hessian))
    fit = Fit([0.0] * len(hessian), 1.0, [hessian[:5, :5].tolist()] * len(slopes))
    assert count_determined(fit, C) == approx(expected)


@each_backend
@pytest.mark.parametrize(("classes", "noise"), [(2, 10), (2, 2), (3, 10), (3, 2)])
def test_it_is_near_the_maximum_of_laplaces_evidence(backend, classes, noise):
    np = pytest.importorskip("numpy")
    X, y = problem(150, 8, classes, noise=noise)
    X = np.array(X) > 0  # an indicator's scale is 1
    with_ones = np.c_[X, np.ones(len(X))]

    def evidence(C):
        model = Model(C).fit(X, y)
        p = model.predict_proba(X)[:, -len(model.coef_) :]
        rows = zip(p, with_ones)
        hessian = sum(np.kron(np.diag(q) - np.outer(q, q), np.outer(x, x)) for q, x in rows)
        hessian += np.diag(([1 / C] * 8 + [1e-6]) * len(model.coef_))
        penalty = (model.coef_**2).sum() / C / 2 + model.coef_.size * log(C) / 2
        return -150 * model.loss(X, y) - penalty - np.linalg.slogdet(hessian)[1] / 2

    assert evidence(Model(backend=backend).fit(X, y).C_) > max(map(evidence, GRID)) - 0.5


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("data", "n", "options"),
    [
        (lambda: problem(1100, 40, 2, noise=1000), 100, {}),
        (lambda: problem(1100, 20, 3, noise=8), 100, {}),
        (lambda: problem(1100, 3, 3, noise=0.05), 100, {}),
        (lambda: problem(1100, 20, 3, noise=8), 100, {"fit_intercept": False}),
        (lambda: problem(1500, 30, 5, noise=20), 500, {}),
        (lambda: problem(1400, 200, 2, noise=30), 400, {}),
        (lambda: problem(1500, 120, 6, noise=15), 500, {}),
        (lambda: spectra(700), 200, {}),
    ],
)
def test_it_is_near_the_best_C_where_1_is_not(data, n, options):
    X, y = data()
    losses = {C: Model(C, **options).fit(X[:n], y[:n]).loss(X[n:], y[n:]) for C in [None, *GRID]}
    good_enough = min(losses.values()) + 0.05 * log(len(set(y)))
    assert losses[None] < good_enough < losses[1]


@each_backend
@pytest.mark.parametrize("shape", [(60, 4, 3), (50, 170, 2)], ids=["evidence", "search"])
def test_what_does_not_change_it(backend, shape):
    X, y = problem(*shape, noise=shape[1] / 2)
    n, model = len(y), Model(backend=backend)
    C, expected = model.fit(X, y).C_, flat(model.predict_proba(X))
    assert C != 1 and flat(Model(C).fit(X, y).predict_proba(X)) == approx(expected, abs=0.01)
    assert model.fit([[1e9 + x * 10 ** (j % 5) for j, x in enumerate(row)] for row in X], y).C_ == C
    assert model.fit(X[::-1], y[::-1]).C_ == C
    for weight in 3, 1e4, 1 / n:
        assert flat(model.fit(X, y, [weight] * n).predict_proba(X)) == approx(expected, abs=0.02)
    assert C / 4 < 3 * model.fit(X * 3, y * 3).C_ < 4 * C  # the search holds out other rows


def test_a_few_examples_of_each_class_are_not_shrunk_away():
    draw = random.Random(0)
    means = [[draw.gauss(0, 0.6) for _ in range(90)] for _ in range(4)]
    for sizes in [1, 2, 3, 6], [2, 4, 8, 16]:
        y, tested = [k for k, n in enumerate(sizes) for _ in range(n)], [0, 1, 2, 3] * 30
        X, T = ([[x + draw.gauss(0, 1) for x in means[k]] for k in ks] for ks in (y, tested))
        assert Model().fit(X, y).score(T, tested) > Model(1).fit(X, y).score(T, tested) - 0.02


def test_a_table_of_counts_is_as_many_rows():
    rows, y, counts = [[0], [0], [1], [1]], [0, 1, 0, 1], [300, 100, 100, 300]
    model = Model().fit(rows, y, counts)
    assert [p for _, p in model.predict_proba([[0], [1]])] == approx([0.25, 0.75], abs=0.005)
    repeated = [[x for x, n in zip(column, counts) for _ in range(n)] for column in (rows, y)]
    assert Model().fit(*repeated).C_ == model.C_


def test_a_few_rows_that_weigh_much_are_still_few():
    X, _ = problem(1600, 20, 2)
    y = [i % 50 == 0 for i in range(1600)]
    balanced = [49 if label else 1 for label in y[600:]]
    chosen, fixed = (Model(C, class_weight="balanced").fit(X[:600], y[:600]) for C in (None, 1))
    assert chosen.loss(X[600:], y[600:], balanced) < 0.8 < fixed.loss(X[600:], y[600:], balanced)


@each_backend
def test_nothing_to_learn(backend):
    model = Model(backend=backend)
    with pytest.warns(FitWarning, match="one class"):
        assert model.fit([[1], [2]], ["a", "a"]).C_ == 1
    assert model.fit([[5]] * 4, list("aabb")).C_ == 1
    exclusive_or = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    assert flat(model.fit(*exclusive_or).predict_proba(exclusive_or[0])) == approx([0.5] * 8)
    X, _ = problem(3, 200, 2)
    assert model.fit(X, list("abc")).predict(X) == list("abc")


@each_backend
def test_those_who_follow_the_iterations_see_them_all(backend):
    X, y = problem(200, 5, 3, noise=4)
    train, held = (X[:100], y[:100]), (X[100:], y[100:])
    C = Model(backend=backend).fit(*train).C_
    for following in {"validation": held}, {"callback": lambda step: step.iteration == 2}:
        chosen, given = (Model(x, backend=backend).fit(*train, **following) for x in (None, C))
        assert (chosen.C_, chosen.coef_, chosen.n_iter_) == (C, given.coef_, given.n_iter_)


@pytest.mark.sweep
@pytest.mark.parametrize("shape", [(300, 10, 4), (200, 170, 2)], ids=["evidence", "search"])
def test_under_a_limit_it_is_the_fit_at_1_until_there_is_time_for_more(monkeypatch, shape):
    X, y = problem(*shape, noise=10)

    def fit(C, limit):
        monkeypatch.setattr("softmaxlite.training.perf_counter", count().__next__)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", FitWarning)
            return Model(C, backend="packed", time_limit=limit).fit(X, y)

    limit, had_time_for_1 = 100, False
    while not (model := fit(None, limit)).converged_:
        fixed = fit(1, limit)
        assert (model.C_, model.coef_, model.stop_reason_) == (1, fixed.coef_, "time_limit")
        limit, had_time_for_1 = 1.4 * limit, fixed.converged_
    assert had_time_for_1 and model.coef_ == fit(None, None).coef_


def test_it_is_saved_and_goes_on_online():
    X, y = problem(150, 30, 2, noise=50)
    model, file = Model().fit(X, y), io.BytesIO()
    model.save(file)
    loaded = Model.load(io.BytesIO(file.getvalue()))
    assert (loaded.C, loaded.C_) == (None, model.C_) and model.C_ < 1
    assert loaded.partial_fit(X[:9], y[:9]).C_ == model.C_


def test_each_fold_chooses_its_own():
    X, y = problem(90, 20, 2, noise=10)
    [score] = cross_val_score(
        Model(), X, y, cv=[(range(60), range(60, 90))], scoring="neg_log_loss"
    )
    assert -score == approx(Model().fit(X[:60], y[:60]).loss(X[60:], y[60:]))

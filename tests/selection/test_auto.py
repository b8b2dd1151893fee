import io
import random

import pytest
from pytest import approx
from support import ANSWERS, EXAMPLE, as_csv, corpus, documents, problem, traced

from softmaxlite import Features, FitWarning, InputError, Model
from softmaxlite.backend import prepare
from softmaxlite.inputs import read_samples
from softmaxlite.model import options_of
from softmaxlite.selection import cross_val_score
from softmaxlite.training import Clock, Monitor

GRID = [float(f"{10 ** (step / 2):.0e}") for step in range(-8, 6)]


def tiny_units():
    X, y = problem(1500, 6, 2)
    return [[x / 100 for x in row] for row in X], y


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("data", "options"),
    [
        (lambda: problem(1500, 60, 3, noise=20), {}),
        (lambda: problem(1500, 5, 3, noise=0.3), {}),
        (lambda: problem(1500, 40, 2, noise=1000), {}),
        (lambda: problem(1500, 30, 2, noise=8), {"l1_ratio": 1}),
        (lambda: problem(1500, 6, 2, noise=3), {"backend": "lists"}),
        (lambda: corpus(1500, 4), {}),
        (tiny_units, {"standardize": False}),
    ],
)
def test_it_is_near_the_best_on_rows_that_it_never_saw(data, options):
    X, y = data()
    train, test = (X[:500], y[:500]), (X[500:], y[500:])
    best = min(Model(C, **options).fit(*train).loss(*test) for C in GRID[:-2])
    model = Model("auto", **options).fit(*train)
    assert model.loss(*test) < 1.06 * best and model.C == "auto"
    assert model.coef_ == Model(model.C_, **options).fit(*train).coef_


@pytest.mark.parametrize("n", [300, 3000])
def test_noise_gets_no_weak_penalty(n):
    assert Model("auto").fit(*problem(n, 5, 2, noise=1e6)).C_ <= 3


def test_l1_gets_past_the_values_at_which_every_weight_is_zero():
    X, y = problem(60, 400, 2, noise=1e6)
    X = [[row[0] + 3 * label, *row[1:]] for row, label in zip(X, y)]
    assert Model("auto", l1_ratio=1).fit(X, y).coef_[0][0] > 0


def test_in_the_package_and_the_bundle(lib):
    X, y = problem(150, 30, 2, noise=50)
    assert lib.Model(C="auto").fit(X, y).C_ < 0.1 and lib.Model(3).fit(X, y).C_ == 3


@pytest.mark.sweep
@pytest.mark.parametrize("skewed", [False, True])
@pytest.mark.parametrize("classes", [2, 4])
def test_the_dual_resumes_and_reaches_the_same_optimum(classes, skewed):
    X, y = documents(300, 900, classes)
    if skewed:
        draw = random.Random(0)
        X = [{**row, "amount": draw.lognormvariate(0, 2)} for row in X]
    options = options_of(Model(100, backend="packed"))

    def solved(*Cs):
        path = prepare(read_samples(X, y), options, Clock())
        start, runs = None, []
        for C in Cs[:-1]:
            start = path.solve(C, Monitor(Clock()), start).weights
        calls = traced(lambda: runs.append(path.solve(Cs[-1], Monitor(Clock()), start)))
        return runs[0].history[-1].objective, calls["fast.solvers.dual", "_visit"]

    exact = Model(0.3, tol=1e-9).fit(X, y).history_[-1].objective
    (cold, cold_visits), (warm, warm_visits) = solved(0.3), solved(0.1, 0.2, 0.3)
    assert [cold, warm, solved(1, 0.3)[0]] == approx([exact] * 3, rel=1e-3)
    assert 0 < warm_visits < cold_visits


def test_large_data_needs_one_fold_and_small_data_five():
    for n, n_folds in (7500, 1), (7000, 2), (100, 5):
        X, y = problem(n, 2, 2)
        assert traced(lambda: Model("auto").fit(X, y))["tuning", "__init__"] == n_folds  # noqa: B023


@pytest.mark.parametrize("y", ["ab", "aab", "aabb", "abc"])
def test_very_few_rows(y):
    X = [[10.0 * "abc".index(label) + i] for i, label in enumerate(y)]
    assert Model("auto").fit(X, list(y)).predict(X) == list(y)


def test_a_time_limit_leaves_a_model_and_a_warning():
    X, y = problem(3000, 10, 3)
    with pytest.warns(FitWarning) as caught:
        model = Model("auto", time_limit=1e-4).fit(X, y)
    assert "choice of C" in str(caught[0].message) and model.C_ == 1 and len(model.predict(X))


def test_it_is_saved_with_its_choice_and_goes_on_online():
    X, y = problem(150, 30, 2, noise=50)
    model, file = Model("auto").fit(X, y), io.BytesIO()
    model.save(file)
    loaded = Model.load(io.BytesIO(file.getvalue()))
    assert (loaded.C, loaded.C_) == ("auto", model.C_)
    fixed = Model(model.C_).fit(X, y).partial_fit(X[:9], y[:9])
    assert loaded.partial_fit(X[:9], y[:9]).coef_ == fixed.coef_ and loaded.C_ == model.C_
    with pytest.raises(InputError, match="all the rows"):
        Model("auto").partial_fit(X, y)
    with pytest.raises(InputError, match="fitted_C"):
        Model.load(io.BytesIO(file.getvalue().replace(b"fitted_C", b"other")))


def test_clone_and_nested_cross_validation():
    base = pytest.importorskip("sklearn.base")
    X, y = problem(150, 30, 2, noise=50)
    model = base.clone(Model("auto", features=Features(), class_weight="balanced"))
    tuned, fixed = (cross_val_score(x, X, y, scoring="neg_log_loss") for x in (model, Model(1)))
    assert sum(tuned) > sum(fixed) and model.fit(X, y).C_ < 1


def test_the_command_makes_the_same_choice(cli, write, tmp_path):
    X, y = problem(200, 20, 2, noise=20)
    path = write("".join(" ".join(map(str, [*x, k])) + "\n" for x, k in zip(X, y)))
    _, notice = cli("train", path, "--C", "auto", "-o", tmp_path / "m")
    C, saved = Model("auto").fit(X, y).C_, Model.load(tmp_path / "m")
    assert f"chose C = {C:g}\n" in notice and saved.C == saved.C_ == C != 1
    assert len(cli(EXAMPLE, "--C", "auto")[0].split()) == len(ANSWERS)


def test_groups_stop_it_from_learning_each_group_by_heart(cli, write, tmp_path):
    X, y = problem(40, 30, 2, noise=1000)
    draw, names = random.Random(0), [f"x{j}" for j in range(30)]
    rows = [
        {"id": i, **{name: x + draw.gauss(0, 0.01) for name, x in zip(names, X[i])}, "y": y[i]}
        for i in [*range(40)] * 5
    ]
    path, chosen = write(as_csv(rows)), []
    for flag in "--drop", "--groups":
        cli("train", path, "--C", "auto", flag, "id", "-o", tmp_path / "m")
        chosen.append(Model.load(tmp_path / "m").C_)
    assert chosen[1] < 0.1 < 10 < chosen[0] and "id" not in Model.load(tmp_path / "m").terms_

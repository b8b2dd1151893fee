"""Agreement with scikit-learn."""

import pytest
from pytest import approx
from support import documents, flat, objective, problem

from softmaxlite import InputError, Model, metrics
from softmaxlite.formats import read

pytest.importorskip("sklearn")

from sklearn import linear_model
from sklearn import metrics as their_metrics
from sklearn.utils.estimator_checks import check_estimator

TABLES = {
    "iris.data": {},
    "wine.data": {"label": 1},
    "wdbc.data": {"label": 2, "drop": 1},
    "vehicle.dat": {},
}


def converged(**options):
    return linear_model.LogisticRegression(solver="newton-cholesky", tol=1e-13, **options)


@pytest.mark.parametrize("name", TABLES)
@pytest.mark.parametrize("solver", ["newton", "lbfgs"])
@pytest.mark.parametrize("backend", ["lists", "packed"])
def test_probabilities_on_unscaled_tables(data, name, solver, backend):
    table = read(data / "uci" / name, **TABLES[name])
    model = table.fit(standardize=False, solver=solver, backend=backend, tol=1e-15)
    expected = converged().fit(table.X, table.y).predict_proba(table.X)
    assert flat(model.predict_proba(table.X)) == approx(flat(expected), abs=1e-6)


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize(
    "options", [{"C": 0.1}, {"fit_intercept": False}, {"class_weight": "balanced"}]
)
def test_coefficients(lib, classes, options):
    X, y = problem(120, 3, classes)
    weights = [1 + i % 3 for i in range(120)]
    ours = lib.Model(standardize=False, **options).fit(X, y, weights)
    theirs = converged(**options).fit(X, y, weights)
    assert flat(ours.coef_) == approx(flat(theirs.coef_), abs=1e-7)
    assert ours.intercept_ == approx(list(theirs.intercept_), abs=1e-7)


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("l1_ratio", [0.4, 1.0])
@pytest.mark.parametrize("kind", ["newton", "lbfgs", "sparse"])
def test_l1_reaches_sagas_objective_and_zeros(classes, l1_ratio, kind):
    rows, y = (
        documents(200, 150, classes) if kind == "sparse" else problem(150, 8, classes, noise=3)
    )
    options = {"C": 0.5 if kind == "sparse" else 0.05, "l1_ratio": l1_ratio}
    own = {"tol": 1e-9} if kind == "sparse" else {"solver": kind}
    model = Model(standardize=False, **own, **options).fit(rows, y)
    X = [[row.get(x, 0) for x in model.terms_] for row in rows] if kind == "sparse" else rows
    saga = linear_model.LogisticRegression(solver="saga", tol=1e-10, max_iter=100_000, **options)
    saga.set_params(random_state=0).fit(X, y)
    ours, theirs = (objective(x.coef_, x.intercept_, X, y, **options) for x in (model, saga))
    assert ours == approx(theirs, rel=1e-6)
    assert 0 < flat(model.coef_).count(0) == approx((saga.coef_ == 0).sum(), rel=0.1)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.UndefinedMetricWarning")
@pytest.mark.parametrize("name", ["precision_score", "recall_score", "f1_score"])
def test_metrics(name):
    truth, answers = [0, 1, 1, 2, 2, 2, 3], [0, 1, 0, 2, 1, 4, 0]
    ours, theirs = getattr(metrics, name), getattr(their_metrics, name)
    for average in [None, "macro", "weighted", "micro"]:
        assert ours(truth, answers, average=average) == approx(
            theirs(truth, answers, average=average)
        )
    assert ours(truth[:3], answers[:3]) == approx(theirs(truth[:3], answers[:3]))
    expected = their_metrics.confusion_matrix(truth, answers).tolist()
    assert metrics.confusion_matrix(truth, answers) == expected
    with pytest.raises(InputError, match="macro"):
        ours(truth, answers)


NOT_MET = {  # docs/reference.md gives the reasons
    "check_valid_tag_types",
    "check_estimators_unfitted",
    "check_dtype_object",
    "check_supervised_y_2d",
    "check_n_features_in_after_fitting",
    "check_complex_data",
    "check_estimators_empty_data_messages",
    "check_requires_y_none",
}


@pytest.mark.filterwarnings("ignore")
def test_check_estimator():
    results = check_estimator(Model(), on_fail=None, on_skip=None)
    assert len(results) > 40
    assert {x["check_name"] for x in results if x["status"] == "failed"} <= NOT_MET

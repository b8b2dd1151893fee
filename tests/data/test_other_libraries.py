"""Other libraries' data and tools. These pass on old versions too: see .ci/run."""

import copy
import enum
import os
import pickle
from collections import namedtuple

import pytest
from pytest import approx
from support import ROOT, defined, documents, problem, run, runtime

from softmaxlite import Features, InputError, Model, metrics
from softmaxlite.export import write_predictor
from softmaxlite.inference import summarize
from softmaxlite.selection import choose_C, cross_val_score

sklearn = pytest.importorskip("sklearn")
pd = pytest.importorskip("pandas")
pa = pytest.importorskip("pyarrow")

import numpy as np  # noqa: E402
from scipy import sparse  # noqa: E402
from sklearn import (  # noqa: E402
    base,
    calibration,
    datasets,
    ensemble,
    feature_selection,
    model_selection,
    pipeline,
    preprocessing,
)
from sklearn.feature_extraction import DictVectorizer  # noqa: E402
from sklearn.linear_model import LogisticRegression  # noqa: E402

X, y = map(np.array, problem(60, 2, 2))
PLAIN = Model().fit(X, y).predict_proba(X)
FRAMES = {
    "pandas": lambda names, cells: pd.DataFrame(cells, columns=names),
    "pyarrow": lambda names, cells: pa.table(list(cells.T), names=names),
    "records": lambda names, cells: np.rec.fromarrays(list(cells.T), names=names),
}


@pytest.mark.skipif("SOFTMAXLITE_OLD_STACK" in os.environ, reason="this is that run")
@pytest.mark.parametrize("version", ["1.3", "1.5"])
def test_on_an_old_stack(version):
    python, env = runtime(f"scikit-learn{version}"), {**os.environ, "SOFTMAXLITE_OLD_STACK": ""}
    found = run(
        python, "-c", "import numpy, sklearn; print(numpy.__version__, sklearn.__version__)"
    )
    assert found.startswith("1.26.") and f" {version}." in found
    command = "-m", "pytest", "-q", "-p", "no:cacheprovider", __file__
    assert "passed, 2 skipped" in run(python, *command, cwd=ROOT, env=env)


def test_iris_is_split_by_class():
    iris = datasets.load_iris(return_X_y=True)
    assert model_selection.cross_val_score(Model(1), *iris, cv=3) == approx([0.98, 0.96, 0.94])


@pytest.mark.parametrize("form", [np.array, pd.DataFrame, sparse.csr_matrix, sparse.coo_array])
def test_arrays_in_arrays_out(form):
    X, y = problem(60, 3, 3)
    model, plain = Model().fit(form(np.array(X)), np.array(y)), Model().fit(X, y)
    assert isinstance(model.classes_, np.ndarray) and isinstance(plain.classes_, list)
    for method in ["predict", "predict_proba", "predict_log_proba", "decision_function"]:
        for fitted in model, plain:
            result = getattr(fitted, method)(form(np.array(X)))
            assert isinstance(result, np.ndarray)
            assert result == approx(np.array(getattr(plain, method)(X)))


def test_model_selection():
    X, y = map(np.array, problem(90, 3, 2))
    ours, theirs = Model(standardize=False), LogisticRegression(solver="newton-cholesky", tol=1e-13)
    for scoring in [None, "f1", "neg_log_loss", "roc_auc"]:
        a, b = (model_selection.cross_val_score(x, X, y, scoring=scoring) for x in (ours, theirs))
        assert a == approx(b)
    a, b = (
        model_selection.cross_val_predict(x, X, y, method="predict_proba") for x in (ours, theirs)
    )
    assert a == approx(b, abs=1e-7)
    a, b = (
        model_selection.GridSearchCV(
            pipeline.Pipeline([("scale", preprocessing.StandardScaler()), ("fit", x)]),
            {"fit__C": [0.001, 1]},
        ).fit(X, y)
        for x in (ours, theirs)
    )
    assert a.best_params_ == b.best_params_ and a.best_score_ == approx(b.best_score_)


def test_clone_repr_and_copies():
    X, y = documents(60, 20, 3)
    model = Model(2, solver="lbfgs")
    assert repr(base.clone(model)) == "Model(C=2, solver='lbfgs')" and base.is_classifier(model)
    piped = pipeline.make_pipeline(DictVectorizer(), base.clone(model)).fit(X, y)
    assert list(piped.predict(X)) == model.fit(X, y).predict(X)
    for twin in pickle.loads(pickle.dumps(model)), copy.deepcopy(model):
        assert twin.predict_proba(X) == model.predict_proba(X)


def test_metadata_routing():
    weights = 1.0 + 9 * y
    weighted = Model().fit(X, y, weights)
    with sklearn.config_context(enable_metadata_routing=True):
        assert pipeline.make_pipeline(Model()).fit(X, y).score(X, y) == Model().fit(X, y).score(
            X, y
        )
        model = base.clone(Model().set_fit_request(sample_weight="w").set_score_request())
        assert model.get_metadata_routing().fit.requests == {"sample_weight": "w"}
        if tuple(map(int, sklearn.__version__.split(".")[:2])) >= (1, 4):  # when pipelines joined
            piped = pipeline.make_pipeline(model).fit(X, y, w=weights)
            assert piped.predict_proba(X) == approx(weighted.predict_proba(X))
            assert piped.score(X, y, sample_weight=weights) == weighted.score(X, y, weights)


@pytest.mark.parametrize("frame", FRAMES.values(), ids=FRAMES)
@pytest.mark.parametrize("names", [["u", "v"], ["x0", "x1"], ["x1", "x0"]])
@pytest.mark.parametrize("features", [None, Features()])
def test_columns_match_by_name(frame, names, features, tmp_path):
    fitted = Model(features=features).fit(frame(names, X), y)
    fitted.save(tmp_path / "m")
    for model in fitted, Model.load(tmp_path / "m"):
        assert model.terms_ == list(model.feature_names_in_) == names
        assert model.predict_proba(frame(names[::-1], X[:, ::-1])) == approx(PLAIN)
        assert model.predict_proba(frame(["z", *names], X[:, [1, 0, 1]])) == approx(PLAIN)
        assert model.predict_proba(X) == approx(PLAIN)
        with pytest.raises(InputError, match=f"lacks.*'{names[1]}'"):
            model.predict(frame([names[0], "w"], X))
    assert not hasattr(fitted.fit(X, y), "feature_names_in_")


def test_columns_without_names():
    numbered, nameless = Model().fit(pd.DataFrame(X), y), Model().fit(X, y)
    assert numbered.predict_proba(pd.DataFrame(X)[[1, 0]]) == approx(PLAIN)
    assert nameless.predict_proba(pd.DataFrame(X[:, ::-1], columns=["x1", "x0"])) == approx(PLAIN)
    for model in numbered, nameless:
        assert model.predict_proba(pd.DataFrame(X, columns=["u", "v"])) == approx(PLAIN)


def test_rows_with_names_match_by_name(tmp_path):
    frame = pd.DataFrame(X, columns=["u", "v"])
    model = Model().fit(frame, y)
    write_predictor(model, tmp_path / "p.py")
    for row in frame[["v", "u"]].iloc[0], namedtuple("Row", "v u")(*X[0, ::-1]):
        assert model.predict_proba([row])[0] == approx(PLAIN[0])
        assert defined(tmp_path / "p.py")["predict_proba"](row) == approx(PLAIN[0])


@pytest.mark.parametrize("library", ["pandas", "pyarrow"])
@pytest.mark.parametrize("features", [None, Features()])
@pytest.mark.parametrize("cells", [X, np.where(X > 0, "a", "b")], ids=["numbers", "strings"])
def test_two_columns_of_one_name(library, features, cells):
    frame = FRAMES[library]
    with pytest.raises(InputError, match="two columns named 'u'"):
        Model(features=features).fit(frame(["u", "u"], cells), y)
    model = Model(features=features).fit(frame(["u", "v"], cells), y)
    with pytest.raises(InputError, match="two columns named 'u'"):
        model.predict(frame(["u", "v", "u"], cells[:, [0, 1, 1]]))


@pytest.mark.parametrize("convert", [pd.DataFrame, pa.table])
def test_strings_are_categories(convert):
    colours = [["red", "blue"][k] if i else None for i, k in enumerate(y)]
    frame = convert(pd.DataFrame({"u": X[:, 0], "colour": pd.array(colours)}))
    model = Model(missing="median").fit(frame, y)
    assert model.terms_ == ["u", "colour=blue", "colour=red"] and model.score(frame, y) > 0.9
    with pytest.raises(InputError, match="'u'"):
        model.predict(convert({"colour": ["red"]}))


@pytest.mark.parametrize("convert", [pd.DataFrame, pa.table])
@pytest.mark.parametrize("features", [None, Features()])
@pytest.mark.parametrize("method", ["fit", "partial_fit"])
def test_a_categorical_of_numbers(convert, features, method):
    frame = convert(pd.DataFrame({"c": pd.Categorical([1, 2, 3] * 10)}))
    model = getattr(Model(features=features), method)(frame, [*"aba" * 10])
    assert model.terms_ == ["c=1", "c=2", "c=3"]
    for rows in pd.DataFrame({"c": [1.0, 2.0]}), [{"c": 1}, {"c": 2}]:
        assert list(model.predict(rows)) == ["a", "b"]


@pytest.mark.parametrize("features", [None, Features()])
def test_the_first_declared_level_is_the_reference(features):
    cells = ["low"] * 4 + ["mid"] * 4 + ["high"] * 4
    levels = pd.Categorical(cells, ["none", "low", "mid", "high"], ordered=True)
    frame, labels = pd.DataFrame({"g": levels}), [*"aaab", *"aabb", *"abbb"]
    summary = summarize(frame, labels, features=features)
    assert summary.terms == ["intercept", "g=mid", "g=high"]
    assert summary.coef[0] == approx(np.log([1 / 3, 3, 9]))
    assert "g=low" in summarize(frame, labels, features=features, reference={"g": "mid"}).terms


@pytest.mark.parametrize("features", [None, Features()])
def test_masked_cells_are_missing(features):
    masked = np.ma.masked_greater(X, 1.5)
    a, b = (Model(missing="median", features=features) for _ in range(2))
    expected = b.fit(masked.filled(np.nan), y).predict_proba(masked.filled(np.nan))
    assert a.fit(masked, y).predict_proba(masked) == approx(expected) != PLAIN
    with pytest.raises(InputError, match="missing"):
        Model().fit(masked, y)


class Answer(str, enum.Enum):
    NO = "no"
    YES = "yes"


@pytest.mark.parametrize("classes", [[1, "no"], [*Answer], [False, 2], ["a", "b"], [False, True]])
def test_labels_come_back_as_they_went_in(classes):
    labels = [classes[k] for k in y]
    expected = list(map(repr, Model().fit(X.tolist(), labels).predict(X.tolist())))
    model = Model().fit(X, labels)
    assert list(map(repr, model.predict(X).tolist())) == expected
    assert list(map(repr, model.classes_.tolist())) == list(map(repr, classes))


def test_numpy_scalars_are_numbers(tmp_path):
    options = {"random_state": np.int64(0), "l1_ratio": np.float32(0.5), "C": np.float32(2)}
    model = Model(**options, max_iter=np.int64(50), standardize=np.True_)
    plain = Model(2, l1_ratio=0.5)
    assert cross_val_score(model, X, y, cv=np.int64(3)) == cross_val_score(plain, X, y, cv=3)
    assert choose_C(model, X, y, Cs=[np.float32(1)], cv=np.int64(3)).C == 1
    rows = [dict(zip([np.int64(4), np.str_("v")], row)) for row in X]
    model.fit(rows, list(y)).save(tmp_path / "m")
    write_predictor(model, tmp_path / "p.py")
    expected = approx(plain.fit(X, y).predict_proba(X)[0])
    assert defined(tmp_path / "p.py")["predict_proba"](rows[0]) == expected
    assert Model.load(tmp_path / "m").predict_proba(rows)[0] == expected


def test_labels_of_another_type_are_refused():
    with pytest.raises(InputError, match="type"):
        Model().fit(X, y).score(X, y.astype(str))
    with pytest.raises(InputError, match="type"):
        metrics.f1_score(y.astype(str), y, average="macro")
    assert Model().fit(X, y).score(X, y + 2) == 0


def test_an_oversized_array_is_refused_from_its_shape():
    huge = np.broadcast_to(0.0, (30_000, 10_000))
    for rows in huge, pd.DataFrame(huge, copy=False), sparse.csr_matrix(huge.shape):
        with pytest.raises(InputError, match="limit of 200,000,000 cells"):
            Model(features=Features()).fit(rows, [0, 1] * 15_000)
    with pytest.raises(InputError, match="limit of 10,000,000 columns"):
        Model().fit(sparse.csr_matrix((2, 2**30)), [0, 1])


def test_features_that_are_set_later_make_records_whose_missing_cells_are_filled():
    X, y = [[1], [None], [9]], [0, 0, 1]
    expected = Model(features=Features()).fit(X, y).coef_
    assigned = Model()
    assigned.features = Features()
    cloned = base.clone(Model()).set_params(features=Features())
    for model in Model().set_params(features=Features()), cloned, assigned:
        assert base.clone(model).fit(X, y).coef_ == model.fit(X, y).coef_ == expected
    with pytest.raises(InputError, match="missing"):
        assigned.set_params(features=None).fit(X, y)
    chosen = base.clone(Model(missing="error")).set_params(features=Features())
    with pytest.raises(InputError, match="missing"):
        chosen.fit(X, y)


def test_a_grid_search_sets_the_options_of_features():
    X, features = np.linspace(-1, 1, 90)[np.arange(90) * 37 % 90, None], Features(decimal=".")
    grid = {"features__curves": [False, True]}
    search = model_selection.GridSearchCV(Model(features=features), grid)
    best = search.fit(X, abs(X[:, 0]) < 0.5).best_estimator_
    assert best.features == Features(decimal=".", curves=True) and not features.curves
    with pytest.raises(InputError, match="'curve' is not an option"):
        Model().set_params(features__curve=True)


def test_a_class_with_no_weight_keeps_its_place_in_an_ensemble():
    X = np.arange(12.0)[:, None]
    y = np.arange(12) // 4
    voting = ensemble.VotingClassifier([("ours", Model())], voting="soft")
    for peer in voting, calibration.CalibratedClassifierCV(Model(), cv=2):
        assert list(peer.fit(X, y, sample_weight=y != 1).predict([[0], [11]])) == [0, 2]


def test_selectors_are_right_or_fail_on_a_frame_with_a_category():
    draw = np.random.default_rng(0)
    frame = pd.DataFrame({"c": pd.Categorical(draw.choice(["a", "b"], 99))})
    frame[["u", "v", "w"]] = draw.normal(size=(99, 3))
    y = frame["v"] > 0
    for model in Model(), Model(features=Features()):
        assert model.fit(frame, y).n_features_in_ == 4 and len(model.terms_) == 5
        with pytest.raises((ValueError, IndexError)):
            feature_selection.RFE(model, n_features_to_select=3).fit(frame, y)
        with pytest.raises((ValueError, IndexError)):
            feature_selection.SelectFromModel(model).fit(frame, y).transform(frame)
    sequential = feature_selection.SequentialFeatureSelector(model, n_features_to_select=1, cv=2)
    assert list(sequential.fit(frame, y).get_feature_names_out()) == ["v"]

"""Labels, weights, kinds of row, and bad input."""

from array import array
from itertools import compress
from math import inf, nan

import pytest
from pytest import approx
from support import B_PENALISED, B_X, B_Y, flat, problem

FOUR = [[0], [0], [1], [1]], list("abab")


each_backend = pytest.mark.parametrize("backend", ["lists", "packed"])


@each_backend
def test_one_class(lib, backend):
    with pytest.warns(lib.FitWarning, match="one class"):
        model = lib.Model(backend=backend).fit([[1], [2]], ["ok", "ok"])
    assert (model.predict([[3]]), model.predict_proba([[3]])) == (["ok"], [[1]])


@each_backend
def test_weights_are_repetitions(lib, backend):
    model = lib.Model(1).fit([*FOUR[0], [500]], [*FOUR[1], "a"], [3, 1, 1, 3, 0])
    assert [p[1] for p in model.predict_proba([[0], [1]])] == approx(B_PENALISED, abs=1e-9)
    X, y = problem(40, 3, 3)
    counts = [i % 4 for i in range(40)]
    repeated = [i for i, count in enumerate(counts) for _ in range(count)]
    for rows in X, [{j: x for j, x in enumerate(row) if x > -1} for row in X]:
        weighted = lib.Model(backend=backend).fit(rows, y, counts)
        plain = lib.Model().fit([rows[i] for i in repeated], [y[i] for i in repeated])
        assert flat(weighted.coef_) == approx(flat(plain.coef_), abs=1e-8)
    assert model.score(*FOUR, [3, 1, 1, 3]) == 0.75
    assert model.loss(*FOUR, [3, 1, 1, 3]) == approx(model.loss(B_X, B_Y))


@pytest.mark.parametrize("class_weight", ["balanced", {"b": 2}])
def test_class_weight(lib, class_weight):
    model = lib.Model(inf, class_weight=class_weight).fit(*FOUR, [6, 1, 2, 3])
    assert [p[1] for p in model.predict_proba([[0], [1]])] == approx([0.25, 0.75])


@pytest.mark.parametrize("labels", [[True, False], [10, 2, 1], [2.5, -1.0], ["b", "é", "a"]])
def test_labels_come_back_as_they_went_in(lib, labels):
    X = [[i] for i in range(len(labels))]
    model = lib.Model(1000).fit(X, labels)
    assert repr(model.classes_) == repr(sorted(labels))
    assert repr(model.predict(X)) == repr(labels)


@pytest.mark.parametrize(
    "kind", [tuple, bytes, bytearray, lambda x: array("H", x), lambda x: [v / 255 for v in x]]
)
def test_any_sequence_is_a_row(lib, kind):
    X, y = problem(260, 27, 2)
    X = [[round(60 * x + 128) for x in row] for row in X]
    plain = lib.Model(backend="lists", tol=1e-12).fit(X, y)
    expected = flat(plain.predict_proba([row])[0] for row in X)
    model = lib.Model(tol=1e-12, backend="packed").fit(map(kind, X), iter(y))
    assert flat(model.predict_proba(list(map(kind, X)))) == approx(expected, abs=1e-5)


@each_backend
def test_mappings_fit_as_their_dense_twins(lib, backend):
    X, y = problem(60, 3, 3)
    dense = [[a, b * (b > 1), c < 0, c >= 0] for a, b, c in X]
    rows = [{"a": a, "b": b, "c": "low" if low else "up"} for a, b, low, _ in dense]
    model = lib.Model(backend=backend).fit([{k: x for k, x in row.items() if x} for row in rows], y)
    assert sorted(model.terms_) == ["a", "b", "c=low", "c=up"]
    twin = lib.Model(1).fit(dense, y)
    assert flat(model.predict_proba(rows)) == approx(flat(twin.predict_proba(dense)), abs=1e-9)
    unseen = model.predict_proba([{"a": 1, "c": "new", "other": 5}])
    assert unseen == [approx(twin.predict_proba([[1, 0, 0, 0]])[0])]


@each_backend
@pytest.mark.parametrize("solver", ["auto", "gd"])
def test_missing_cells_take_the_lower_median(lib, backend, solver):
    X, y = [[1], [2], [None], [3], [4], [nan]], list("aaabbb")
    model = lib.Model(missing="median", backend=backend, solver=solver).fit(X, y)
    filled = lib.Model(solver=solver).fit([[1], [2], [2], [3], [4], [2]], y)
    assert model.coef_[0] == approx(filled.coef_[0])
    assert model.predict_proba([[None], [nan]]) == model.predict_proba([[2], [2]])
    sparse = lib.Model(missing="median", backend=backend, solver=solver).fit(
        [{"x": x} for (x,) in X], y
    )
    assert sparse.predict_proba([{"x": None}]) == [approx(model.predict_proba([[2]])[0])]


@pytest.mark.parametrize("rows", [B_X, [{"x": x + 1} for (x,) in B_X]])
def test_editing_an_attribute_never_changes_the_model(lib, rows):
    model = lib.Model().fit(rows, B_Y)
    before = model.predict_proba(rows), model.predict(rows)
    model.coef_[0][0] += 1
    model.intercept_[0] += 1
    model.classes_.reverse()
    assert (model.predict_proba(rows), model.predict(rows)) == before


def test_words(lib):
    assert lib.words("Straße STRASSE, café cafe\u0301") == {"strasse": 2, "café": 2}
    assert list(lib.words("हिन्दी भाषा 東京_x2")) == ["हिन्दी", "भाषा", "東京", "x2"]


@pytest.mark.parametrize(
    "X, y, message",
    [
        ([], [], "no rows"),
        ([[], []], "ab", "0 features"),
        ([[1, 2], [3]], "ab", r"X\[1\] has 1"),
        ([[1], ["two"]], "ab", r"X\[1\]\['x0'\]: 'two'"),
        ([[1], [inf]], "ab", r"X\[1\]\[0\] is inf"),
        ([[1], [10**400]], "ab", r"X\[1\]\[0\]"),
        ([[1], [[2]]], "ab", r"X\[1\]\['x0'\].*flatten"),
        ([[1], [None]], "ab", "median"),
        ([{"b": 1}, {"a": nan}], "ab", r"X\[1\]\['a'\] is missing"),
        ([{"a": 1}, [1]], "ab", r"X\[1\]"),
        ([1, 2], "ab", r"\[row\]"),
        ([[1], "text"], "ab", "all texts"),
        ([[1], [2]], "abc", "y has 3"),
        ([[1], [2]], ["a", None], r"y\[1\]"),
        ([[1], [2]], [1, nan], r"y\[1\]"),
        ([[i] for i in range(200)], [i / 7 for i in range(200)], "not classes"),
    ],
)
@each_backend
def test_bad_data_is_located_and_the_old_model_stays(lib, backend, X, y, message):
    model = lib.Model(backend=backend).fit(B_X, B_Y)
    before = model.predict_proba(B_X)
    with pytest.raises(lib.InputError, match=message):
        model.fit(X, list(y))
    assert model.predict_proba(B_X) == before


@pytest.mark.parametrize("weights", [[1, -1, 1, 1], [nan] * 4, [inf] * 4, [0] * 4, [1], [1j] * 4])
def test_bad_weights(lib, weights):
    with pytest.raises(lib.InputError, match="sample_weight"):
        lib.Model().fit(*FOUR, weights)


@pytest.mark.parametrize(
    "name, values",
    {
        "C": [0, -1, nan, "1"],
        "l1_ratio": [2, None],
        "solver": ["sgd"],
        "backend": ["numpy"],
        "tol": [-1],
        "max_iter": [0, -3, 1.5],
        "time_limit": [0],
        "learning_rate": [0, inf],
        "stop": [""],
        "missing": ["mean"],
        "standardize": ["no"],
        "random_state": [0.5],
        "class_weight": ["auto", {"a": -1}, {"zebra": 1}],
    }.items(),
)
def test_bad_options(lib, name, values):
    for value in values:
        with pytest.raises(lib.InputError, match=f"{name}|zebra"):
            lib.Model(**{name: value}).fit(*FOUR)


def test_bad_predictions(lib):
    with pytest.raises(lib.InputError, match="not fitted"):
        lib.Model().predict([[1]])
    model = lib.Model().fit([[0], [1]], ["yes", "no"])
    assert model.predict([]) == []
    with pytest.raises(lib.InputError, match="has 2 features"):
        model.predict([[1, 2]])
    with pytest.raises(lib.InputError, match=r"'yes\.'"):
        model.loss([[0]], ["yes."])
    with pytest.raises(lib.InputError, match="coef"):
        lib.Model.from_weights([[1], [2]], [0, 0], ["a", "b"])


@each_backend
@pytest.mark.filterwarnings("ignore:only one class")
@pytest.mark.parametrize("n_classes, unweighted", [(2, [0]), (3, [1]), (3, [0, 2]), (5, [4])])
def test_a_class_with_no_weight_stays_and_changes_nothing_else(lib, backend, n_classes, unweighted):
    X, y = problem(60, 2, n_classes, noise=5)
    weights, rows = [int(k not in unweighted) for k in y], [*X[:5], [1e3, -1e3]]
    model = lib.Model(backend=backend).fit(X, y, weights)
    without = lib.Model(backend=backend).fit(list(compress(X, weights)), list(compress(y, weights)))
    assert model.classes_ == list(range(n_classes))
    for found, others in zip(model.predict_proba(rows), without.predict_proba(rows)):
        expected = dict(zip(without.classes_, others))
        assert found == approx([expected.get(k, 0) for k in model.classes_], abs=1e-9)
    assert n_classes == 2 or sum(model.intercept_) == approx(0, abs=1e-9)

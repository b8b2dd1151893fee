"""What a stream began with must not matter. The yardstick is a fit of the same rows, untouched."""

import json
import math
import random

import pytest
from support import flat, streamed

from softmaxlite import Features, Model

pytestmark = pytest.mark.filterwarnings("ignore:the latest rows")

SHAPES = {
    "normal": lambda draw: draw.gauss(0, 1),
    "skewed": lambda draw: draw.lognormvariate(0, 1) - 1,
    "heavy": lambda draw: draw.gauss(0, 1) / math.sqrt(draw.expovariate(1)),  # Student's t, 2
}
STARTS = {
    "tiny": lambda x: x * 1e-9,
    "small": lambda x: x / 30,
    "large": lambda x: x * 30,
    "huge": lambda x: x * 1e12,
    "constant": lambda x: 7.0,
    "zero": lambda x: 0.0,
    "empty": lambda x: None,
}
FORMS = {
    "sequences": ({"missing": "median"}, list),
    "mappings": ({"missing": "median"}, lambda x: {j: v for j, v in enumerate(x) if v != 0}),
    "records": ({"features": Features()}, lambda x: dict(zip("abc", x))),
}


def random_problem(draw):
    """Two columns that matter, in any units, and a useless lognormal one with sigma 3."""
    shape = SHAPES[draw.choice(sorted(SHAPES))]
    scale, offset = 10 ** draw.uniform(-4, 4), draw.choice([0, 11, 1e5])
    X, y = [], []
    for _ in range(4000):
        a, b = shape(draw), draw.gauss(0, 1)
        X.append([scale * (offset + a), b, draw.lognormvariate(0, 3)])
        y.append(2 * a + b > math.log(1 / draw.random() - 1))
    return X[:2500], y[:2500], X[2500:], y[2500:]


@pytest.mark.sweep
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("start", STARTS)
def test_a_column_may_start_in_any_way(start, seed):
    draw = random.Random(f"{start} {seed}")
    X, y, test_X, test_y = random_problem(draw)
    whole = Model().fit(X, y)
    n_odd, size = draw.choice([1, 20, 150]), draw.choice([1, 7, 100])
    options, as_row = FORMS[draw.choice(sorted(FORMS))]
    odd = [[STARTS[start](a), b, STARTS[start](c)] for a, b, c in X[:n_odd]]
    model = streamed(Model(**options), list(map(as_row, odd + X[n_odd:])), y, size)
    rows = list(map(as_row, test_X))
    assert model.score(rows, test_y) > whole.score(test_X, test_y) - 0.02
    assert model.loss(rows, test_y) < 1.15 * whole.loss(test_X, test_y)


@pytest.mark.sweep
@pytest.mark.parametrize("size", [1, 3])
@pytest.mark.parametrize("start", ["tiny", "huge", "constant", "empty"])
@pytest.mark.parametrize("form", [*FORMS, "curves"])
def test_saving_between_any_two_batches_changes_nothing(tmp_path, form, start, size):
    X, y, test_X, _ = random_problem(random.Random(start))
    options, as_row = FORMS.get(form, ({"features": Features(curves=True)}, FORMS["records"][1]))
    X = list(map(as_row, [[STARTS[start](a), b, c] for a, b, c in X[:4]] + X[4:75]))
    models = [streamed(Model(**options), X, y[:75], size, x) for x in (None, tmp_path / "m")]
    kept, reloaded = (flat(x.predict_proba(list(map(as_row, test_X[:20])))) for x in models)
    assert kept == pytest.approx(reloaded)
    assert form != "curves" or models[1].features_["a"] == "number, with a curve"


def test_no_row_is_kept_in_the_file(tmp_path):
    X = [[1.23456, 7.65432], [2.34567, 9.87654], [3.45678, 5.43219]]
    streamed(Model(), X, [0, 1, 0], 1).save(tmp_path / "m")
    text = (tmp_path / "m").read_text()
    assert json.loads(text)["windows"] and not any(repr(x) in text for x in flat(X))


def test_one_tiny_fee_does_not_spoil_a_resumed_model():
    draw = random.Random(0)

    def rows(n, fee):
        X = [[draw.gauss(0, 1), fee()] for _ in range(n)]
        return X, [x + draw.gauss(0, 0.22) > 0 for x, _ in X]

    model = Model().fit(*rows(2000, lambda: 0)).partial_fit(*rows(1, lambda: 0.01))
    streamed(model, *rows(5000, lambda: draw.gauss(55, 5)), 100)
    test = rows(3000, lambda: draw.gauss(55, 5))
    assert model.score(*test) > 0.92 and model.loss(*test) < 0.18


def test_useless_keys_with_heavy_tails():
    draw, X, y = random.Random(0), [], []
    for _ in range(13_000):
        keys = {draw.randrange(1000): draw.lognormvariate(0, 3) for _ in range(3)}
        X.append({"good": draw.gauss(0, 1), **keys})
        y.append(X[-1]["good"] + draw.gauss(0, 0.2) > 0)
    model = streamed(Model(), X[:10_000], y[:10_000], 100)
    assert model.score(X[10_000:], y[10_000:]) > 0.92 and model.loss(X[10_000:], y[10_000:]) < 0.4


@pytest.mark.parametrize("size", [1, 100, 2500])
@pytest.mark.parametrize("wild", [1e7, 1e300])
def test_one_wild_cell_does_not_erase_a_good_column(size, wild):
    draw = random.Random(1)
    X = [[draw.gauss(0, 1)] for _ in range(3500)]
    y = [x + draw.gauss(0, 0.5) > 0 for [x] in X]
    whole = Model().fit(X[:2500], y[:2500])
    X[2200] = [-wild if y[2200] else wild]
    model = streamed(Model(), X[:2500], y[:2500], size)
    assert model.loss(X[2500:], y[2500:]) < 1.1 * whole.loss(X[2500:], y[2500:])


@pytest.mark.parametrize("options", [{}, {"C": math.inf}, {"standardize": False}])
@pytest.mark.parametrize("fit_intercept", [True, False])
def test_any_finite_cells_give_a_model_that_can_be_saved(tmp_path, options, fit_intercept):
    for seed in range(10):
        draw = random.Random(seed)
        model = Model(fit_intercept=fit_intercept, **options)
        for _ in range(12):
            size = 10.0 ** draw.choice([-320, -200, -8, 0, 8, 200, 305])
            X = [[size * draw.gauss(1, 1), draw.random()] for _ in range(draw.choice([1, 40]))]
            model.partial_fit(X, [draw.randrange(3) for _ in X])
        model.save(tmp_path / "m")
        assert Model.load(tmp_path / "m").coef_ == model.coef_


CELLS = {
    "number": ["$1", "$9"],
    "category, 2 levels": ["low", "high"],
    "date": ["2024-03-01", "2024-03-02"],
}


@pytest.mark.parametrize("kind", CELLS)
@pytest.mark.parametrize("begin", ["fit", "partial_fit"])
def test_an_empty_column_gets_the_kind_of_its_first_values(tmp_path, kind, begin):
    y = [0, 1] * 150
    model = Model(features=Features(interactions="x:late"))
    getattr(model, begin)([{"x": i % 7, "late": ""} for i in range(300)], y)
    X = [{"x": i % 7, "late": CELLS[kind][label]} for i, label in enumerate(y)]
    model = streamed(model, X, y, 100, tmp_path / "m")
    assert model.features_["late"] == kind and model.score(X, y) == 1


@pytest.mark.parametrize("kind", CELLS)
def test_so_it_does_in_a_file(cli, write, tmp_path, monkeypatch, kind):
    monkeypatch.setattr("softmaxlite.formats.batches.BATCH_ROWS", 100)
    empty = "x,late,y\n" + "".join(f"{i % 7},,{i % 2}\n" for i in range(200))
    filled = "".join(f"{i % 7},{CELLS[kind][i % 2]},{i % 2}\n" for i in range(200))
    new_rows, first, second = (
        write("x,late,y\n" + filled, "new_rows"),
        tmp_path / "1",
        tmp_path / "2",
    )
    cli("train", write(empty + filled), "--online", "-o", first)
    cli("train", write(empty), "-o", second)
    assert json.loads(cli("evaluate", second, new_rows, "--json")[0])["accuracy"] < 0.6
    cli("train", new_rows, "--resume", second)
    for path in first, second:
        assert Model.load(path).features_["late"] == kind
        assert cli("predict", path, new_rows)[0].split() == [*"01" * 100]


@pytest.mark.parametrize("n_zeros, size", [(5, 100), (5, 1000), (150, 500)])
def test_first_zeros_in_a_column_with_a_large_offset(n_zeros, size):
    draw = random.Random(0)
    X = [[draw.gauss(1e5, 1)] for _ in range(3000)]
    y = [x + draw.gauss(0, 0.5) > 1e5 for [x] in X]
    model = streamed(Model(), [[0.0]] * n_zeros + X[n_zeros:2000], y[:2000], size)
    assert model.loss(X[2000:], y[2000:]) < 1.1 * Model().fit(X, y).loss(X[2000:], y[2000:])

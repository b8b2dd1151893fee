import ast
import json
from math import inf, nan

import pytest
from pytest import approx
from support import defined, documents, flat, problem, run, runtime

from softmaxlite import Features, InputError, Model, words
from softmaxlite.export import write_predictor
from softmaxlite.formats import read

AWKWARD = ['"""', "\\", "a\nimport os#", "é'{x}"]


def fitted(kind, classes):
    X, y = documents(120, 300, classes) if kind == "words" else problem(120, 30, classes)
    if kind == "offset":
        X = [[1.7e9 + row[0], None if row[1] > 1.5 else row[1], 5] for row in X]
    if kind == "categories":
        X = [{AWKWARD[0]: x[0], 7: x[1] + 3, AWKWARD[2]: AWKWARD[round(x[2]) % 4]} for x in X]
    return Model(missing="median").fit(X, [AWKWARD[k] for k in y]), X


@pytest.fixture
def path(tmp_path):
    return tmp_path / "predictor.py"


@pytest.mark.parametrize("kind", ["dense", "offset", "words", "categories"])
@pytest.mark.parametrize("classes", [2, 4])
def test_full_precision(path, kind, classes):
    model, X = fitted(kind, classes)
    write_predictor(model, path)
    tree, names = ast.parse(path.read_bytes().decode("ascii")), defined(path)
    assert {type(node) for node in tree.body} == {ast.Assign, ast.FunctionDef}
    assert not any(isinstance(node, (ast.Import, ast.ImportFrom)) for node in ast.walk(tree))
    expected = approx(flat(model.predict_proba(X)), abs=1e-12)
    assert flat(map(names["predict_proba"], X)) == expected
    assert list(map(names["predict"], X)) == model.predict(X)


@pytest.mark.parametrize("kind", ["dense", "offset", "words", "categories"])
@pytest.mark.parametrize("budget", [None, 2600])
def test_micropython(path, kind, budget):
    model, X = fitted(kind, 4)
    write_predictor(model, path, max_bytes=budget)
    script = f"from predictor import *\nprint([predict_proba(row) for row in {X[:5]!a}])"
    chances = json.loads(run(runtime("micropython"), "-c", script, cwd=path.parent))
    assert flat(chances) == approx(flat(map(defined(path)["predict_proba"], X[:5])), abs=1e-9)


@pytest.mark.parametrize("budget, action", [(5500, "quantised"), (2600, "pruned")])
def test_a_budget_is_met_and_the_agreement_is_true(path, budget, action):
    model, X = fitted("words", 4)
    notice = write_predictor(model, path, max_bytes=budget, X=X)
    same = sum(a == b for a, b in zip(map(defined(path)["predict"], X), model.predict(X)))
    assert path.stat().st_size <= budget and action in notice
    assert f"on {same / len(X):.2%} of the rows" in notice and same > len(X) / 2


def test_only_the_parts_of_the_encoder_in_use_are_carried(path):
    def parts(cells, **options):
        records = [{"a": cell, "b": cell} for cell in cells]
        write_predictor(Model(features=Features(**options)).fit(records, [0, 0, 1]), path)
        return {"Number", "Category", "Date", "Text", "Curve", "Pair"} & set(defined(path))

    assert parts("uvw") == {"Category"} and "number_readings" not in defined(path)
    assert parts("123") == {"Number"} and "date_readings" not in defined(path)
    assert parts("123", curves=True, interactions="a:b") == {"Number", "Curve", "Pair"}
    assert parts(["2024-01-01", "2024-01-02", "2024-02-01"], text="b") == {"Date", "Text"}


def test_a_table_too_small_for_its_encoder_takes_plain_rows(path, write):
    data = read(write("x,job,y\n1,cook,a\n2,cook,a\n3,clerk,b\n"))
    model = data.fit()
    assert "no room for the encoder" in write_predictor(model, path, max_bytes=2000)
    predict_proba = defined(path)["predict_proba"]
    assert flat(map(predict_proba, data.X)) == approx(flat(model.predict_proba(data.X)))
    for record in {"job": "cook"}, {"x": "1", "job": "cook"}:
        with pytest.raises(ValueError):
            predict_proba(record)


def test_an_impossible_budget_is_refused(path):
    with pytest.raises(InputError, match="needs at least"):
        write_predictor(fitted("dense", 2)[0], path, max_bytes=200)
    assert not path.exists()


def test_a_text_model_carries_its_own_words(path):
    texts = ["Große Straße, it's", "हिन्दी भाषा_2"]
    write_predictor(Model().fit(map(words, texts), [0, 1]), path)
    assert list(map(defined(path)["words"], texts)) == list(map(words, texts))


ODD_ROWS = [
    *([x, 1, 2] for x in (inf, -1e308, 1e306, nan, None, "1", True)),
    [1, 2, inf],
    [1, 2],
    *({key: 1} for key in ("x0", "x3", "u", "U")),
    *({"u": x} for x in (inf, nan, "1")),
    {"x1": 2, "x0": 1, "x2": "red"},
    {"w": 1, "typo": inf},
]


@pytest.mark.parametrize("names", [None, "uvw", "mappings"])
@pytest.mark.parametrize("missing", ["error", "median"])
def test_the_same_answer_or_the_same_refusal(path, names, missing):
    X, y = problem(40, 2, 2)
    X = [[u / 1000, v, 7] for u, v in X]  # the last column gets no weight
    if names == "mappings":
        X, names = [dict(zip("uvw", row)) for row in X], None
    model = Model(missing=missing).fit(X, y, feature_names=names and [*names])
    write_predictor(model, path)

    def outcome(predict_proba, row):
        try:
            return predict_proba(row)[0]
        except ValueError:
            return "refused"

    ours = [outcome(defined(path)["predict_proba"], row) for row in ODD_ROWS]
    assert ours == approx([outcome(lambda x: model.predict_proba([x])[0], x) for x in ODD_ROWS])
    assert 0 < ours.count("refused") < len(ours)


def test_with_no_room_to_check_rows_the_notice_says_so(path):
    model, X = fitted("dense", 2)
    assert "no room to check" in write_predictor(model, path, max_bytes=1500)
    assert defined(path)["predict"](X[0]) == model.predict(X)[0]

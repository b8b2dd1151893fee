import ast
import json
import sys
from collections import Counter
from math import inf, nan
from unicodedata import category

import pytest
from pytest import approx
from support import defined, documents, flat, problem, run, runtime

from softmaxlite import Features, InputError, Model, words
from softmaxlite.export import write_predictor
from softmaxlite.export.runtime import is_letter
from softmaxlite.formats import read

AWKWARD = ['"""', "\\", "a\nimport os#", "é'{x}"]


def fitted(kind, classes):
    X, y = documents(120, 300, classes) if kind == "words" else problem(120, 30, classes)
    if kind == "offset":
        X = [[1.7e9 + row[0], None if row[1] > 1.5 else row[1], 5] for row in X]
    if kind == "categories":
        X = [{AWKWARD[0]: x[0], 7: x[1] + 3, AWKWARD[2]: AWKWARD[round(x[2]) % 4]} for x in X]
        X[0] = {7: 1.5}  # so that the keys differ, and the rows are sparse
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
    probabilities = json.loads(run(runtime("micropython"), "-c", script, cwd=path.parent))
    assert flat(probabilities) == approx(flat(map(defined(path)["predict_proba"], X[:5])), abs=1e-9)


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
        return {"Number", "Category", "Date", "Text", "Interaction"} & set(defined(path))

    assert parts("uvw") == {"Category"} and "number_readings" not in defined(path)
    assert parts("123") == {"Number"} and "date_readings" not in defined(path)
    assert parts("123", curves=True, interactions="a:b") == {"Number", "Interaction"}
    assert parts(["2024-01-01", "2024-01-02", "2024-02-01"], text="b") == {"Date", "Text"}


def test_a_budget_too_small_for_the_encoder_is_refused_with_one_that_will_do(path, write):
    data = read(write("x,job,y\n1,cook,a\n2,cook,a\n3,clerk,b\n"))
    model = data.fit()
    with pytest.raises(InputError, match="at least") as error:
        write_predictor(model, path, max_bytes=2000)
    write_predictor(model, path, max_bytes=int(str(error.value).split()[-1].replace(",", "")))
    predict = defined(path)["predict"]
    assert predict({"x": "1", "job": "cook"}) == "a"
    with pytest.raises(ValueError, match="'x'"):
        predict({"X": 1, "job": "cook"})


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


@pytest.mark.parametrize("names", [None, "uvw", "records", "sparse"])
@pytest.mark.parametrize("missing", ["error", "median"])
def test_the_same_answer_or_the_same_refusal(path, names, missing):
    X, y = problem(40, 2, 2)
    X = [[u / 1000, v, 7] for u, v in X]  # the last column gets no weight
    if names in ("records", "sparse"):
        kind = dict if names == "records" else Counter
        X, names = [kind(dict(zip("uvw", row))) for row in X], None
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


def test_the_smallest_predictor_still_refuses_a_misspelt_key(path):
    model, X = fitted("dense", 2)
    assert "pruned" in write_predictor(model, path, max_bytes=1600)
    assert defined(path)["predict"](X[0]) == model.predict(X)[0]
    with pytest.raises(ValueError, match="'X0'"):
        defined(path)["predict"]({"X0": 1})


def on_micropython(path, rows):
    script = (
        f"from predictor import *\nfor row in {rows!a}:\n"
        " try: print(predict_proba(row))\n except ValueError: print('null')"
    )
    lines = run(runtime("micropython"), "-c", script, cwd=path.parent).splitlines()
    return list(map(json.loads, lines))


@pytest.mark.parametrize(
    "trained, asked",
    [
        ("कम", "कमी"),
        ("جيد", "جيدٌ"),
        ("tệ", "tê\u0323"),
        ("tệ", "te\u0302\u0323"),
        ("1", "1\u20e3"),
        ("한", "\u1112\u1161\u11ab"),
    ],
)
@pytest.mark.parametrize("prepare", [str, words])
def test_marks_split_a_text_as_in_the_model(path, trained, asked, prepare):
    model = Model().fit([prepare(trained), prepare("other")], [1, 0])
    write_predictor(model, path)
    predictor = defined(path)
    row = asked if prepare is str else predictor["words"](asked)
    assert predictor["predict_proba"](row) == approx(
        model.predict_proba([prepare(asked)])[0], 1e-12
    )


def test_the_predictor_knows_every_letter_and_mark():
    characters = map(chr, range(sys.maxunicode + 1))
    wrong = [c for c in characters if is_letter(c) != (category(c)[0] in "LMN")]
    assert not wrong


def test_micropython_reads_cells_as_the_model_does(path):
    X = [{"level": level, "x": str(i)} for i, level in enumerate(["E1", "A", "B", "x", "à"])]
    model = Model(features=Features()).fit(X, [1, 0, 0, 1, 1])
    write_predictor(model, path)
    rows = [{"level": x, "x": "1"} for x in ("E9", "x\xa0", "\u3000 à", "0", "\x1fA")]
    rows += [{"level": "A", "x": x} for x in ("0e5", "-0.0", "\xa02", "2 €")]
    assert flat(on_micropython(path, rows)) == approx(flat(model.predict_proba(rows)), abs=1e-12)
    refused = [{"level": "A", "x": x} for x in ("e5", "E9", ".e1", "-", "+.", "1e", "e", "à")]
    assert on_micropython(path, refused) == [None] * len(refused)
    for row in refused:
        with pytest.raises(InputError):
            model.predict([row])


def test_l1_beside_a_large_offset_keeps_its_digits(path):
    X, y = problem(150, 3, 3)
    X = [[1.7e9 + a, b, c] for a, b, c in X]
    model = Model(l1_ratio=1).fit(X, y)
    write_predictor(model, path)
    assert max(map(abs, model.intercept_)) > 1e8
    expected = approx(flat(model.predict_proba(X)), abs=1e-12)
    assert flat(map(defined(path)["predict_proba"], X)) == expected


def test_the_code_to_compile_does_not_grow_with_the_weights(path):
    def nodes(classes):
        write_predictor(Model().fit(*documents(200, 300, classes)), path)
        return len(list(ast.walk(ast.parse(path.read_bytes()))))

    assert nodes(20) < nodes(3) + 100


@pytest.mark.parametrize("budget", [None, 50_000])
def test_a_predictor_defines_every_name_that_it_uses(path, write, budget):
    table = write("x,job,at,note,y\n1,cook,2024-03-01,good,a\n,clerk,,bad,b\n7,cook,,so so,a\n")
    features = Features(curves=True, interactions="x:job", missing_indicators=True)
    data = read(table, text="note")
    model = data.fit(features=features)
    write_predictor(model, path, max_bytes=budget)
    run(sys.executable, "-m", "ruff", "check", "--isolated", "--select", "F821", "-n", path)
    assert not {"knots", "lru_cache", "Counter"} & set(path.read_text().replace("(", " ").split())
    found = map(defined(path)["predict_proba"], data.X)
    assert flat(found) == approx(flat(model.predict_proba(data.X)), abs=1e-4)


def test_a_small_export_of_penguins_takes_their_records_or_is_refused(path, data):
    penguins = read(data / "tables/penguins.csv", label="species")
    model, records = penguins.fit(), [dict(row) for row in penguins.X]
    with pytest.raises(InputError, match="at least") as refusal:
        write_predictor(model, path, max_bytes=2500, X=records)
    least = int(str(refusal.value).split()[-1].replace(",", ""))
    for budget in least, least + 100, least + 1000:
        notice = write_predictor(model, path, max_bytes=budget, X=records)
        pairs = zip(map(defined(path)["predict"], records), model.predict(records))
        assert f"on {sum(a == b for a, b in pairs) / len(records):.2%} of" in notice

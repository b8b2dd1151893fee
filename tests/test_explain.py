"""`explain`, and the CSV that `predict` writes."""

import csv
import io
import random
from math import log

import pytest
from pytest import approx
from support import problem

from softmaxlite import Features, InputError, Model


def records(classes):
    draw = random.Random(0)
    X, y = problem(200, 2, classes)
    return [
        {
            "a:1": a,
            "b": "" if draw.random() < 0.1 else b,
            "job": draw.choice(["cook", "cook", "cook", "x:y", "z"]),
            "at": f"2024-0{draw.randint(1, 3)}-1{draw.randrange(9)}",
            "note": f"w{label} w{draw.randrange(5)}",
        }
        for (a, b), label in zip(X, y)
    ], y


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("options", [{}, {"fit_intercept": False}])
def test_the_parts_are_the_users_columns_and_add_up(classes, options):
    X, y = records(classes)
    features = Features("note", curves=True, interactions=[("a:1", "job"), ("b", "at")])
    model = Model(features=features, **options).fit(X, y)
    for row, probabilities in zip(X[:30], model.predict_proba(X)):
        why = model.explain(row)
        names, parts = zip(*why.reasons)
        second, first = sorted(range(classes), key=probabilities.__getitem__)[-2:]
        assert (why.label, why.against) == (first, second)
        assert why.base + sum(parts) == approx(
            log(probabilities[first] / probabilities[second]), abs=1e-9
        )
        assert set(names) == {"a:1", "b", "job", "at", *(f"note:{x}" for x in row["note"].split())}
        assert list(map(abs, parts)) == sorted(map(abs, parts), reverse=True)


def test_a_contribution_is_what_the_cell_changes_from_the_typical_row():
    X, y = problem(101, 3, 2)
    model = Model().fit(X, y, feature_names=[*"uvw"])
    typical = [sorted(column)[50] for column in zip(*X)]
    why = model.explain([typical[0], 9, typical[2]])
    at_typical, at_row = model.decision_function([typical, [typical[0], 9, typical[2]]])
    sign = 1 if why.label else -1
    assert why.base == approx(sign * at_typical)
    assert why.reasons == [("v", approx(sign * (at_row - at_typical))), ("u", 0), ("w", 0)]
    assert Model().fit(["a b", "c"], [0, 1]).explain("c d").reasons[0][0] == "c"
    with pytest.raises(InputError):
        model.explain([1])


IDS = ["007", "1.50", " pad ", 'a,"b"', "=1+1", "-5", "", "NA"]


@pytest.fixture
def model(cli, write, tmp_path):
    rows = "".join(f"{i},{i},{'uv'[i % 2]},{'no' if i < 5 else '@yes'}\n" for i in range(10))
    cli("train", write("id,x,k,y\n" + rows), "--drop", "id", "-o", tmp_path / "model")
    return tmp_path / "model"


def table(text):
    return list(csv.reader(io.StringIO(text)))


def test_kept_cells_are_as_they_were_but_safe(cli, write, model, monkeypatch):
    monkeypatch.setattr("softmaxlite.formats.batches.BATCH_ROWS", 3)
    text = io.StringIO()
    csv.writer(text).writerows([["k", "x", "ref"], *(["u", "9.0", x] for x in IDS)])
    out = cli("predict", model, write(text.getvalue()), "--keep", "ref,x", "--proba")[0]
    header, *rows = table(out)
    assert header == ["ref", "x", "answer", "'@yes", "no"]
    assert [row[0] for row in rows] == [x.replace("=", "'=") for x in IDS]
    assert all(row[1:3] == ["9.0", "'@yes"] and float(row[3]) > 0.8 for row in rows)
    assert "'nope'" in cli("predict", model, write("k,x\nu,1\n"), "--keep", "nope", status=2)[1]


def test_json_lines_keep_their_spelling(cli, write, model):
    ids = "1.50", "12345678901234567890", "null", '"007"'
    path = write("".join(f'{{"ref": {x}, "x": 0, "k": "u"}}\n' for x in ids))
    rows = table(cli("predict", model, path, "--keep", "ref")[0])[1:]
    assert rows == [[x, "no"] for x in ("1.50", "12345678901234567890", "", "007")]


def test_reasons_follow_the_answer_that_the_threshold_gives(cli, write, model):
    path = write("id,x,k\nq,3,v\n")
    why = Model.load(model).explain({"x": 3, "k": "v"})
    header, row = table(cli("predict", model, path, "--explain")[0])
    assert header == ["answer", "reason 1", "reason 2", "reason 3"]
    assert row[:2] == ["no", f"x=3 ({why.reasons[0][1]:+.2f})"]
    flags = "--threshold", 0.05, "--positive", "@yes"
    assert cli("predict", model, path, *flags)[0] == "@yes\n"
    _, row = table(cli("predict", model, path, "--explain", *flags)[0])
    assert row[:2] == ["'@yes", f"x=3 ({-why.reasons[0][1]:+.2f})"]
    for bad in ["--threshold", 50], ["--positive", "maybe"]:
        cli("predict", model, path, *bad, status=2)

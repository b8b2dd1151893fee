import random
import re

import pytest
from pytest import approx
from support import corpus, documents, problem

from softmaxlite import Features, Model, sigmoid
from softmaxlite.metrics import importance
from softmaxlite.report import write_report


def by_every_swap(model, X, y, column):
    """The mean over all shuffles: each row takes each row's cell in turn."""

    def swapped(row, other):
        row = row.copy()
        row[column] = other[column] if isinstance(other, list) or column in other else 0
        return row

    rows = [swapped(row, other) for row in X for other in X]
    return model.loss(rows, [label for label in y for _ in X]) - model.loss(X, y)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("kind", ["plain", "numbers", "sparse", "records", "interactions"])
def test_against_every_swap(kind, classes):
    X, y = documents(48, 6, classes) if kind == "sparse" else problem(48, 3, classes)
    features = Features(interactions="a:b", curves=True) if kind == "interactions" else None
    if kind == "numbers":
        X = [{"a": 1.7e9 + a, "b": None if b > 1 else b} for a, b, _ in X]
    elif kind in ("records", "interactions"):
        X = [{"a": a, "b": "pqrst"[round(b)], "c": None if c > 1 else c} for a, b, c in X]
    model = Model(1, features=features).fit(X, y)
    found = importance(model, X, y)
    assert found == sorted(importance(model, X, y), key=lambda pair: -pair[1])
    for name, rise in found:
        column = int(name[1:]) if kind == "plain" else name
        assert rise == approx(by_every_swap(model, X, y, column), rel=0.12, abs=0.01)


def test_a_text_is_one_column_and_an_unused_column_has_none():
    texts, y = corpus(90, 3, vocabulary=40)
    records = [{"text": text, "same": 1, "y": k} for text, k in zip(texts, y)]
    model = Model(features=Features(text="text")).fit(records, "y")
    (text, rise), same = importance(model, records, "y")
    assert (text, same) == ("text", ("same", 0))
    assert rise == approx(by_every_swap(model, records, y, "text"), rel=0.1)


def test_a_weight_counts_as_copies():
    X, y = problem(40, 2, 2)
    counts = [(1 + 8 * (x[0] > 1)) * (i % 5 > 0) for i, x in enumerate(X)]
    rows, labels = ([x for x, n in zip(xs, counts) for _ in range(n)] for xs in (X, y))
    model = Model(1).fit(X, y)
    assert dict(importance(model, X, y, counts)) == approx(dict(importance(model, rows, labels)))


def test_a_rare_class_is_not_missed_by_the_sample():
    X = [[i % 7, 0] for i in range(100_000)] + [[3, 1]] * 3
    model = Model.from_weights([[0, 30]], [-15], [0, 1])
    (column, rise), _ = importance(model, X, [0] * 100_000 + [1] * 3)
    assert column == "x1" and 0.99 < rise / (15 * 3 / 100_000) < 20


def test_the_report_leads_with_it(tmp_path):
    draw = random.Random(0)
    staff = [
        {"overtime": draw.choice(["no", "yes"]), **{x: draw.gauss(0, 1) for x in "abc"}}
        for _ in range(1500)
    ]
    for x in staff:
        score = 2.4 * (x["overtime"] == "yes") + 0.9 * (x["a"] + x["b"] + x["c"]) - 3
        x["attrition"] = "left" if draw.random() < sigmoid(score) else "stayed"
    write_report(Model().fit(staff, "attrition"), staff, "attrition", tmp_path / "page.html")
    header, first, roc, *_ = (tmp_path / "page.html").read_text("utf-8").split("<section")
    columns = re.findall("<title>(.*?)</title>", first)[-4:]
    assert columns[0] == "overtime" and sorted(columns[1:]) == ["a", "b", "c"]
    assert "attrition" in header and "left" in roc and "stayed" not in roc


def test_the_report_of_one_text_leads_with_its_words(tmp_path):
    texts, y = ["a late goal", "rates rose again"] * 10, ["sport", "money"] * 10
    write_report(Model().fit(texts, y), texts, y, tmp_path / "page.html")
    first = (tmp_path / "page.html").read_text("utf-8").split("<h2>")[1]
    assert ">goal<" in first and ">rates<" in first

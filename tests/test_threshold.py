"""A threshold travels with the model."""

import csv
import json
import pickle

import pytest
from pytest import approx
from support import Page, as_csv, defined, problem

from softmaxlite import InputError, Model
from softmaxlite.export import write_predictor
from softmaxlite.metrics import evaluate
from softmaxlite.report import write_report

X, NUMBERS = problem(120, 2, 2, noise=2)
Y = [["bad", "good"][k] for k in NUMBERS]
BAD = [p for p, _ in Model().fit(X, Y).predict_proba(X)]
EXPECTED = ["bad" if p >= 0.2 else "good" for p in BAD]
ACCURACY = sum(a == b for a, b in zip(EXPECTED, Y)) / len(Y)


@pytest.mark.parametrize("backend", ["lists", "packed"])
@pytest.mark.parametrize("when", ["before", "after"])
def test_every_path_obeys_it(backend, when, tmp_path):
    model, rule = Model(backend=backend), {"threshold": 0.2, "positive": "bad"}
    if when == "before":
        model.set_params(**rule).fit(X, Y)
    else:
        assert model.fit(X, Y).predict(X) != EXPECTED
        model.set_params(**rule)
    model.save(tmp_path / "m")
    for twin in model, Model.load(tmp_path / "m"), pickle.loads(pickle.dumps(model)):
        assert twin.predict(X) == [twin.explain(row).label for row in X] == EXPECTED
        assert twin.score(X, Y) == evaluate(twin, X, Y).accuracy == ACCURACY
    for max_bytes in None, 2000:
        notice = write_predictor(model, tmp_path / "p.py", max_bytes=max_bytes, X=X)
        assert (
            list(map(defined(tmp_path / "p.py")["predict"], X)) == EXPECTED and "100.00%" in notice
        )
    write_report(model, X, Y, tmp_path / "r.html")
    assert {"0.2", f"{ACCURACY:.1%}"} <= Page(tmp_path / "r.html").texts


def test_an_explanation_adds_up_to_the_answers_log_odds():
    model = Model(threshold=0.2, positive="bad").fit(X, Y)
    row = next(row for row, p in zip(X, BAD) if 0.2 < p < 0.5)
    why = model.explain(row)
    assert why.base + sum(x for _, x in why.reasons) == approx(-model.decision_function([row])[0])


def test_overriding():
    model = Model(threshold=0.2, positive="bad").fit(X, Y)
    other = evaluate(model, X, Y, positive="good")
    assert (other.positive, other.threshold, other.accuracy) == ("good", 0.8, ACCURACY)
    half = evaluate(model, X, Y, threshold=0.5)
    assert (half.positive, half.accuracy) == ("bad", Model().fit(X, Y).score(X, Y))


@pytest.mark.parametrize(
    ("options", "y"),
    [
        ({"threshold": 1.5}, Y),
        ({"threshold": "0.5"}, Y),
        ({"threshold": float("nan")}, Y),
        ({"positive": "awful"}, Y),
        ({"threshold": 0.03}, Y),  # for which class?
        ({"threshold": 0.03}, [k + 1 for k in NUMBERS]),
        ({"threshold": 0.2}, ["so-so", *Y[1:]]),
    ],
)
def test_a_bad_rule_is_refused_wherever_it_is_met(options, y, tmp_path):
    fitted = Model().fit(X, y).set_params(**options)
    for action in (
        lambda: Model(**options).fit(X, y),
        lambda: Model(**options).partial_fit(X, y),
        lambda: fitted.predict(X),
        lambda: fitted.save(tmp_path / "m"),
    ):
        with pytest.raises(InputError):
            action()


def test_online_and_with_a_label_that_looks_like_a_number(tmp_path):
    model = Model(threshold=0.01, positive="inf").partial_fit([[0]], ["sup"])
    assert model.predict([[0]]) == ["sup"]
    model.partial_fit([[0], [1]], ["sup", "inf"]).save(tmp_path / "m")
    assert Model.load(tmp_path / "m").predict([[0]]) == ["inf"]
    with pytest.raises(InputError, match="two classes"):
        model.partial_fit([[2]], ["third"])
    assert model.predict([[0]]) == ["inf"]


@pytest.mark.parametrize("online", [[], ["--online"]])
def test_the_commands(cli, write, tmp_path, online):
    path = write(as_csv([{"a": a, "b": b, "y": k} for (a, b), k in zip(X, NUMBERS)]))
    cli("train", path, "--threshold", 0.2, "--positive", 0, *online, "-o", tmp_path / "m")
    for flags, threshold in ([], 0.2), (["--threshold", 0.7], 0.7):
        rows = list(
            csv.DictReader(cli("predict", tmp_path / "m", path, "--proba", *flags)[0].split())
        )
        assert [row["answer"] == "0" for row in rows] == [float(x["0"]) >= threshold for x in rows]
        result = json.loads(cli("evaluate", tmp_path / "m", path, "--json", *flags)[0])
        assert (result["threshold"], result["positive"]) == (threshold, "0")


@pytest.mark.parametrize(
    "no, yes", [(0, 1), ("-1", "+1"), ("no", "Yes"), ("FALSE", "TRUE"), (False, True), ("N", "Y")]
)
def test_labels_that_say_which_is_positive(no, yes):
    y = [yes if i % 9 else no for i in range(120)]  # though it is the commoner
    model = Model().fit(X, y)
    assert evaluate(model, X, y).positive == yes
    assert set(model.set_params(threshold=0.03).predict(X)) == {yes}


@pytest.mark.parametrize("rare", ["fraud", "theft"])
def test_the_class_that_was_rarer_in_training_is_judged(rare, cli, write, tmp_path):
    records = [{"x": i % 1009 / 1009, "kind": "ok"} for i in range(2000)]
    path = write(as_csv(records + [{"x": x, "kind": rare} for x in (0.9, 1.1, 1.2)]))
    cli("train", path, "-o", tmp_path / "m")
    result = json.loads(cli("evaluate", tmp_path / "m", path, "--json")[0])
    assert (result["positive"], result["label"]) == (rare, "kind")
    assert 2 / 3 < result["average_precision"] < 0.7
    assert any(0 < flagged <= 4 / 2003 for *_, flagged in result["thresholds"])
    assert "--positive" in cli("predict", tmp_path / "m", path, "--threshold", 0.03, status=2)[1]
    others = write(as_csv(records[:1] + [{"x": 1, "kind": rare}] * 3))
    assert json.loads(cli("evaluate", tmp_path / "m", others, "--json")[0])["positive"] == rare

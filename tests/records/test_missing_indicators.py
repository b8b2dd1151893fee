"""`Features(missing_indicators=True)`. The truth is the same fit with indicators made by hand."""

import random
import re

import pytest
from pytest import approx
from support import PACKAGE, flat

from softmaxlite import Features, Model
from softmaxlite.inference import summarize
from softmaxlite.selection import cross_val_score

INDICATORS = Features(missing_indicators=True)


def patients(n):
    """An age is missing more often among the ill."""
    draw = random.Random(0)
    y = [draw.random() < 0.4 for _ in range(n)]
    ages = [None if draw.random() < 0.1 + 0.6 * ill else draw.randrange(20, 80) for ill in y]
    return [{"age": age, "dose": draw.random()} for age in ages], y


def by_hand(records):
    return [{**record, "age.missing": float(record["age"] is None)} for record in records]


@pytest.mark.parametrize("backend", ["lists", "packed"])
def test_it_is_the_indicator_that_a_person_would_add(lib, backend):
    X, y = patients(200)
    model = lib.Model(features=lib.Features(missing_indicators=True), backend=backend).fit(X, y)
    plain = Model(missing="median").fit(by_hand(X), y)
    assert model.terms_ == ["age", "age.missing", "dose"]
    assert model.features_ == {"age": "number, with a missing indicator", "dose": "number"}
    assert flat(model.predict_proba(X)) == approx(flat(plain.predict_proba(by_hand(X))), abs=1e-7)
    assert model.score(X, y) > Model(features=Features()).fit(X, y).score(X, y) + 0.1


def test_dates_get_one_and_categories_do_not():
    X = [{"at": "2024-03-01", "job": "cook"}, {"at": "NA", "job": ""}]
    terms = Model(features=INDICATORS).fit(X, [0, 1]).terms_
    assert [term for term in terms if "missing" in term] == ["at.missing"]


def test_sequences_of_numbers_do_not_pass_it_by():
    model = Model(features=INDICATORS).fit([[1], [2], [None], [None]], [0, 0, 1, 1])
    assert model.predict([[1], [None], [float("nan")]]) == [0, 1, 1]


def test_it_is_part_of_its_column_in_an_explanation():
    model = Model(features=INDICATORS).fit(*patients(200))
    (first, size), (second, _) = model.explain({"age": None, "dose": 0.5}).reasons
    assert (first, second) == ("age", "dose") and size > 1


def test_it_comes_when_a_stream_first_needs_it(tmp_path):
    X, y = patients(900)
    complete = [i for i in range(400) if X[i]["age"]]
    model = Model(features=INDICATORS).partial_fit(
        [X[i] for i in complete], [y[i] for i in complete]
    )
    assert "age.missing" not in model.terms_
    model.save(tmp_path / "m")
    model = Model.load(tmp_path / "m").partial_fit(X[400:], y[400:])
    assert model.predict([{"age": None, "dose": 0.5}, {"age": 50, "dose": 0.5}]) == [True, False]


def test_folds_and_summaries_use_it():
    X, y = patients(200)
    ours = cross_val_score(Model(features=INDICATORS), X, y, scoring="neg_log_loss")
    assert ours == approx(
        cross_val_score(Model(missing="median"), by_hand(X), y, scoring="neg_log_loss")
    )

    summary = summarize(X, y, features=INDICATORS)
    filled = summarize([{**x, "age": x["age"] or 0} for x in by_hand(X)], y)
    assert (summary.n, summary.n_incomplete) == (200, 0) and summary.loglik == approx(filled.loglik)


def test_the_flag(cli, write, tmp_path):
    table, saved = write("age,y\n30,a\n40,a\n,b\nNA,b\n35,a\n,?\n"), tmp_path / "m"
    assert cli(table, "--missing-indicators")[0] == "b\n" != cli(table)[0]
    cli("train", table, "--missing-indicators", "-o", saved)
    assert Model.load(saved).features == INDICATORS


def test_only_the_columns_have_its_logic():
    """The others offer the option, or name what is saved."""
    mention = re.compile(r"missing.indicators|indicates_missing|has_indicator")
    found = {x.name for x in PACKAGE.rglob("*.py") if mention.search(x.read_text("utf-8"))}
    assert found == {"columns.py", "options.py", "schema.py", "flags.py", "commands.py"}

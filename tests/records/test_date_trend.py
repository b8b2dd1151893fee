"""A date's trend stops at the edge of the training range, and a stream has none."""

import json
import math
import random
from datetime import datetime, timedelta

import pytest
from pytest import approx
from support import defined, flat, streamed

from softmaxlite import Features, InputError, Model
from softmaxlite.export import write_predictor

START = datetime(2024, 3, 1)


def rows(n, seed, first_day=0, n_days=30, slope=0.0):
    """In order of time. The log-odds rise by `slope` a day."""
    draw, X, y = random.Random(seed), [], []
    for i in range(n):
        day, x = first_day + n_days * i / n, draw.gauss(0, 1)
        X.append({"at": str(START + timedelta(minutes=int(1440 * day))), "x": x})
        y.append(int(2 * x + slope * (day - 15) > math.log(1 / draw.random() - 1)))
    return X, y


@pytest.mark.parametrize("backend", ["lists", "packed"])
@pytest.mark.parametrize("seed", range(3))
def test_a_useless_date_does_no_harm_years_later(backend, seed):
    X, y = rows(500, seed)
    X = [{**x, "at": x["at"][:10]} for x in X]
    dated = Model(features=Features(), backend=backend).fit(X, y)
    plain = Model(features=Features(drop="at")).fit(X, y)
    later, truth = rows(1000, 9, first_day=365)
    for test in later, [{**x, "at": "9999-12-31"} for x in later]:
        assert dated.loss(test, truth) < plain.loss(test, truth) + 0.03


def test_every_path_holds_the_trend_at_the_edge(cli, write, tmp_path):
    X, y = rows(600, 0, slope=0.2)
    model = Model(features=Features(interactions="at:x")).fit(X, y)
    # Each pair has one weekday, month and hour, and lies beyond one edge.
    dates = "2025-03-07", "2031-03-07", "2023-03-03", "2017-03-03"
    asked = [{"at": date, "x": 0.5} for date in dates]
    later, far_later, earlier, far_earlier = found = model.predict_proba(asked)
    assert later == far_later and earlier == far_earlier and later[1] > 0.8 > 0.2 > earlier[1]

    model.save(tmp_path / "m")
    write_predictor(model, tmp_path / "p.py")
    assert Model.load(tmp_path / "m").predict_proba(asked) == found
    assert flat(map(defined(tmp_path / "p.py")["predict_proba"], asked)) == approx(flat(found))
    path = write("at,x\n" + "".join(f"{date},0.5\n" for date in dates))
    lines = cli("predict", tmp_path / "m", path, "--proba")[0].split()[1:]
    assert [float(x.split(",")[-1]) for x in lines] == approx([p for _, p in found], abs=1e-4)


@pytest.mark.parametrize("span", [[2, 1], [1], "a", [1, None]])
def test_a_damaged_span_is_refused(tmp_path, span):
    Model(features=Features()).fit(*rows(50, 0)).save(tmp_path / "m")
    fields = json.loads((tmp_path / "m").read_text())
    fields["encoder"]["columns"][0]["span"] = span
    (tmp_path / "m").write_text(json.dumps(fields))
    with pytest.raises(InputError, match="encoder"):
        Model.load(tmp_path / "m")


@pytest.mark.sweep
@pytest.mark.parametrize("begin", ["fit", "partial_fit"])
@pytest.mark.parametrize("size", [1, 50, 2000])
def test_a_useless_timestamp_in_a_stream(begin, size):
    X, y = rows(5000, 1, n_days=14)
    models = Model(features=Features()), Model(features=Features(drop="at"))
    for model in models:
        getattr(model, begin)(X[:500], y[:500])
        streamed(model, X[500:], y[500:], size)
    test = rows(2000, 2, first_day=21, n_days=7)
    assert models[0].loss(*test) < models[1].loss(*test) + 0.03
    assert ("at" in models[0].terms_) == (begin == "fit")


def test_the_occupancy_stream(cli, data, tmp_path):
    cli("train", data / "tables/occupancy-train.csv.gz", "--online", "-o", tmp_path / "m")
    result = cli("evaluate", tmp_path / "m", data / "tables/occupancy-test.csv.gz", "--json")[0]
    assert json.loads(result)["accuracy"] > 0.9

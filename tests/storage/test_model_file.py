"""Saved models: whole, checked, and readable for good."""

import errno
import json
import sys
from contextlib import nullcontext, suppress
from math import inf

import pytest
from pytest import approx
from support import B_X, B_Y, ENV, ROOT, documents, dot, problem, run

from softmaxlite import Features, InputError, Model
from softmaxlite.formats import read

VERSION_1 = ROOT / "tests" / "fixtures" / "model-v1.json"
VERSION_2 = VERSION_1.with_name("model-v2.json")
RECORD = {"size": "2,5", "colour": " red", "at": "13.04.2024 09:00", "note": "fine", "none": ""}


@pytest.mark.parametrize("labels", [[True, False], [10, 2, 1], [0.5, -1.0], ['é"\n', "\ud800", ""]])
@pytest.mark.parametrize("sparse", [False, True])
def test_a_loaded_model_is_the_same_to_the_bit(tmp_path, labels, sparse):
    X, y = documents(40, 9, len(labels)) if sparse else problem(40, 3, len(labels), noise=5)
    if sparse:
        X = [{**row, 7: i % 3, ("a", 1): "uv"[i % 2]} for i, row in enumerate(X)]
    model = Model(1 if sparse else inf, class_weight={labels[0]: 2})
    model.fit(X, [labels[k] for k in y]).save(tmp_path / "model")
    loaded = Model.load(tmp_path / "model")
    assert loaded.predict_proba(X) == model.predict_proba(X)
    assert [step[:2] for step in loaded.history_] == [step[:2] for step in model.history_]
    for name in vars(model).keys() - {"_fitted", "history_"}:
        assert repr(getattr(loaded, name)) == repr(getattr(model, name))


def test_a_large_offset_survives(tmp_path):
    Model(inf).fit([[x + 1.7e9] for (x,) in B_X], B_Y).save(tmp_path / "model")
    assert Model.load(tmp_path / "model").predict_proba([[1.7e9]])[0] == approx([0.75, 0.25], 1e-9)


def test_version_1_opens_whole(cli, write):
    """The fixture is never rewritten. It was trained on fixtures/model-v1.csv."""
    model, fields = Model.load(VERSION_1), json.loads(VERSION_1.read_text("utf-8"))
    assert (model.C, model.classes_, model.converged_) == (2, ["high", "low", "médium"], True)
    assert model.terms_[:3] == ["size", "colour=blue", "colour=red"]
    assert (model.coef_, list(map(list, model.history_))) == (fields["weights"], fields["history"])
    row = {"size": 2.5, "colour": "red", "note": "Fine, fine!"}
    cells = {"size": 2.5, "colour=red": 1, "note:fine": 2}
    x = [cells.get(term, 0) - centre for term, centre in zip(model.terms_, fields["centres"])]
    scores = [b + sum(u * v for u, v in zip(w, x)) for w, b in zip(model.coef_, fields["biases"])]
    assert model.decision_function([row]) == [approx(scores)]
    rows = write("note;colour;size\npoor;blue;0,5\ngreat;red;9,5")
    assert cli("predict", VERSION_1, rows)[0] == "low\nhigh\n"


def test_version_2_opens_whole():
    """The fixture is never rewritten. It was trained on fixtures/model-v2.csv."""
    model, fields = Model.load(VERSION_2), json.loads(VERSION_2.read_text("utf-8"))
    assert model.features == Features(curves=True, interactions="size:colour")
    assert (model.coef_, list(map(list, model.history_))) == (fields["weights"], fields["history"])
    cells = {"size": 2.5, "size[1..2]": 1, "size[2..4]": 0.25, "colour=red": 1, "note:fine": 1}
    cells.update({"at": 19826.375, "at.weekday=Sat": 1, "at.month=Apr": 1, "at.hour=09": 1})
    cells.update({"size:colour=red": 0.5, "size[2..4]:colour=red": 0.25})  # from the median, 2
    assert set(cells) <= set(model.terms_)
    x = [cells.get(term, 0) - centre for term, centre in zip(model.terms_, fields["centres"])]
    assert model.decision_function([RECORD]) == [approx(fields["biases"][0] + dot(x, *model.coef_))]


SAME_FITS = """
import io, sys
from softmaxlite import Features, Model
rows = [{"job": f"j{i % 7}", "x": i % 5, "note": f"w{i % 11} k{i % 3}"} for i in range(40)]
y, features = [i % 2 for i in range(40)], Features(text="note", missing_values=["NA", -1, "-"])
Model().fit([[i] for i in range(40)], y).save(sys.stdout)
Model("auto", features=features).fit(rows, y).save(sys.stdout)
Model(features=features).partial_fit(rows, y).save(sys.stdout)
"""


def test_the_same_fit_is_the_same_bytes():
    files = [run(sys.executable, "-c", SAME_FITS, env={**ENV, "PYTHONHASHSEED": x}) for x in "12"]
    assert files[0] == files[1] and files[0].count('"version": 4') == 3


@pytest.mark.parametrize("value", [None, True, -1, 10**400, inf, "", "x", [], [[]], {}])
def test_a_mutated_encoder_loads_only_if_it_works_or_refuses(write, value):
    fields = json.loads(VERSION_2.read_text("utf-8"))
    places = [x for x in places_in(fields) if x[0] == "encoder" or x[:2] == ("options", "features")]
    loaded = {place: loads_with(write, place, value, VERSION_2, RECORD) for place in places}
    assert loaded["encoder",] == (value is None)
    assert not loaded["encoder", "columns", 0, "kind"] and not loaded["encoder", "absent"]


@pytest.mark.parametrize("fault", [OSError(errno.ENOSPC, "No space left"), KeyboardInterrupt()])
def test_a_failed_save_leaves_the_old_file(write, monkeypatch, fault):
    def fail(_):
        raise fault

    path = write("old")
    monkeypatch.setattr("os.fsync", fail)
    with pytest.raises(type(fault)):
        Model().fit(B_X, B_Y).save(path)
    assert path.read_text() == "old" and list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize(
    "damage, message",
    [
        (lambda x: x[: len(x) // 2], "truncated"),
        (lambda x: x.replace('"version": 1', '"version": 5'), "newer"),
        (lambda x: x.replace('"biases": [', '"biases": [1, '), "biases"),
        (lambda x: x.replace('"centres": [', '"centres": [NaN, '), "centres"),
        (lambda x: "{}", "did not write it"),
        (lambda x: x.replace('[["size"', "[[" + "[" * 200_000), "nesting|truncated"),
    ],
)
def test_damage_is_named(write, damage, message):
    with pytest.raises(InputError, match=message):
        Model.load(write(damage(VERSION_1.read_text("utf-8"))))


def places_in(holder, path=()):
    """The path to every value in some JSON, at any depth."""
    for key in holder if isinstance(holder, dict) else range(len(holder)):
        yield (*path, key)
        if isinstance(holder[key], (list, dict)):
            yield from places_in(holder[key], (*path, key))


def loads_with(write, place, value, source=VERSION_1, record=None):
    """Whether the model still loads with this value there. If it does, it must work."""
    holder = fields = json.loads(source.read_text("utf-8"))
    for key in place[:-1]:
        holder = holder[key]
    holder[place[-1]] = value
    try:
        model = Model.load(write(json.dumps(fields)))
    except InputError as error:
        assert "cannot be loaded as a model" in str(error)
        return False
    with suppress(InputError) if record else nullcontext():
        assert sum(
            model.predict_proba([record or {"size": 2.5, "colour": "red", "note": "fine"}])[0]
        ) == approx(1)
    return True


@pytest.mark.parametrize("value", [None, True, -1, 10**400, 1e300, inf, "", "x", [], [[]], {}])
def test_a_mutated_model_loads_only_if_it_still_makes_sense(write, value):
    fields = json.loads(VERSION_1.read_text("utf-8"))
    loaded = {place: loads_with(write, place, value) for place in places_in(fields)}
    is_number = value in (-1, 1e300)
    for place in (
        ("centres", 0),
        ("spreads", 3),
        ("weights", 1, 2),
        ("biases", 2),
        ("history", 0, 1),
    ):
        assert loaded[place] == is_number
    assert loaded["classes", 0] == (is_number or value in (True, 10**400, "", "x"))
    assert loaded["fill",] == (value is True) and loaded["layout",] == (value is None)
    assert not any(
        loaded[name,] for name in ("format", "version", "terms", "weights", "stop_reason")
    )


@pytest.mark.parametrize("name", ["model-v2.json", "model-v2-table.json", "new"])
def test_a_layout_that_lacks_a_column_is_refused(write, tmp_path, name):
    path = VERSION_2.with_name(name)
    if name == "new":
        path = tmp_path / "new"
        read(write("x,job,y\n1,cook,a\n2,clerk,b\n")).fit(features=Features()).save(path)
    fields = json.loads(path.read_text("utf-8"))
    columns = fields["layout"]["columns"]
    for j in (j for j, (_, kind) in enumerate(columns) if kind != "drop"):
        fields["layout"]["columns"] = columns[:j] + columns[j + 1 :]
        with pytest.raises(InputError, match="layout"):
            Model.load(write(json.dumps(fields)))

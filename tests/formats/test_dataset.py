"""What `read` gives, that it cannot be edited, and files for a model that was fitted in Python."""

import copy
import io
import json
import operator
import pickle
from functools import partial

import pytest
from pytest import approx
from support import flat, parsed, traced

from softmaxlite import Features, InputError, Model
from softmaxlite.formats import read, stream

NOTES = """x,job,note,y
1,cook,good day!,a
2,cook,:-) +,a
7,clerk,bad bad,b
9,clerk,bad day,b
3,,,a
"""


@pytest.mark.parametrize("features", [None, Features(text="text"), Features(ngrams=2)])
@pytest.mark.parametrize(
    "content", ["text,label\nwhat a goal,sport\n", "what a goal\n", '{"text": "what a goal"}\n']
)
def test_a_text_model_from_python_serves_every_command(cli, write, tmp_path, features, content):
    model = Model(features=features).fit(["late goal", "rates rose"], ["sport", "money"])
    saved, path = tmp_path / "m", write(content)
    model.save(saved)
    assert cli("predict", saved, path)[0] == "sport\n"
    assert "100.00% of the rows" in cli("export", saved, path, "-o", tmp_path / "p.py")[1]
    assert list(stream(path, like=model)) == [[{"text": "what a goal"}]]
    if "label" in content:
        assert json.loads(cli("evaluate", saved, path, "--json")[0])["accuracy"] == 1
        cli("report", saved, path, "-o", tmp_path / "page")
        assert "100.0%" in (tmp_path / "page").read_text("utf-8")


FILES = {
    "records": (NOTES + "4,cook,what now,?\n", {"text": "note", "categorical": "x"}),
    "numbers": ("u,v,y\n1,,a\n2,5,a\n7,1,b\n8,2,?\n", {}),
    "contest": ("1 4 a\n2 5 a\n7 1 b\n8 2 ?\n", {}),
    "libsvm": ("0 1:1 2:4\n0 1:2 2:5\n1 1:7 2:1\n? 1:8\n", {}),
    "jsonl": ('{"u": 1, "y": 0}\n{"u": 7, "job": "cook", "y": 1}\n{"u": 8}\n', {}),
}


def saved(model):
    file = io.BytesIO()
    model.save(file)
    return file.getvalue()


@pytest.mark.parametrize("content, flags", FILES.values(), ids=FILES)
@pytest.mark.parametrize("options", [{}, {"features": Features(curves=True)}])
def test_fitting_its_rows_is_its_own_fit(content, flags, options):
    data = parsed(content, **flags)
    model = data.fit(**options)
    assert saved(Model(**options).fit(data.X, data.y)) == saved(model)
    backwards = Model(**options).fit(data.X[::-1], data.y[::-1])
    assert flat(backwards.predict_proba(data.X)) == approx(flat(model.predict_proba(data.X)))
    for rows in data.X, data.unlabelled, data.X[1:], data.X[:1]:
        assert flat(model.predict_proba(rows)) == approx(flat(model.predict_proba(list(rows))))


@pytest.mark.parametrize("content, flags", FILES.values(), ids=FILES)
def test_an_edit_raises_and_changes_nothing(content, flags):
    data = parsed(content, **flags)
    before, row = repr(data.X), data.X[0]
    key = next(iter(row)) if isinstance(row, dict) else 0
    edits = [
        lambda: operator.setitem(row, key, 9),
        lambda: operator.delitem(next(iter(data.unlabelled)), key),
        lambda: row.pop(key),
        row.clear,
        lambda: operator.setitem(data.X, 0, row),
        lambda: data.X.append(row),
        lambda: setattr(data, "X", []),
    ]
    for edit in edits:
        with pytest.raises((TypeError, AttributeError)):
            edit()
    copy.copy(row)[key] = 9
    assert repr(data.X) == before


def test_a_row_of_numbers_is_a_sequence_and_a_record():
    data = parsed("u,v,y\n1,4,a\n7,1,b\n")
    assert data.X == [[1, 4], [7, 1]] and data.X[-1]["u"] == 7 and data.feature_names == ["u", "v"]
    assert [dict(row) for row in data.X] == [{"u": 1, "v": 4}, {"u": 7, "v": 1}]
    swapped = parsed("v,u,y\n4,1,a\n1,7,b\n")
    named = Model().fit(list(map(list, data.X)), data.y, feature_names=data.feature_names)
    for model in data.fit(), named, Model().fit(list(map(list, swapped.X)), data.y):
        assert model.predict(swapped.X) == ["a", "b"]
    renamed = Model().fit(data.X, data.y, feature_names=["p", "q"])
    assert Model.load(io.BytesIO(saved(renamed))).terms_ == ["p", "q"]


def test_an_unknown_option_is_named():
    model = parsed(NOTES).fit()
    for reader in read, partial(stream, like=model):
        with pytest.raises(InputError, match=r"'lable'.*'label'"):
            reader(io.BytesIO(NOTES.encode()), lable="y")
    with pytest.raises(InputError, match="drop"):
        parsed(NOTES, like=model, drop="x")


def test_a_column_that_is_added_is_one_that_files_need(cli, write, tmp_path):
    data = parsed(NOTES, text="note")
    rows = [dict(row) for row in data.X]
    for row in rows:
        row["square"] = row["x"] ** 2
        del row["job"]
    model = Model(features=Features(text="note")).fit(rows, data.y)
    model.save(tmp_path / "m")
    assert model.features_ == {"x": "number", "note": "text", "square": "number"}
    assert "'square'" in cli("predict", tmp_path / "m", write(NOTES), status=2)[1]
    assert cli("predict", tmp_path / "m", write("x,square,note\n9,81,bad\n"))[0] == "b\n"


def test_rows_keep_their_texts_through_copy_and_pickle():
    data = parsed(NOTES, text="note")
    model = data.fit()
    expected = model.predict_proba(read(io.BytesIO(NOTES.encode()), like=model).X)
    for rows in data.X, list(map(copy.copy, data.X)), pickle.loads(pickle.dumps(data.X)):
        assert model.predict_proba(rows) == expected


def test_features_can_read_the_files_cells_in_another_way():
    data = parsed("zip,x,y\n007,1,a\n7,2,b\n007,3,a\n7,4,?\n")
    assert data.fit(features=Features(numeric="zip")).terms_ == ["zip", "x"]
    assert data.fit(features=Features(use="x")).terms_ == ["x"]
    assert data.fit().terms_ == ["x", "zip=007", "zip=7"]
    assert data.unlabelled == [{"zip": "7", "x": 4}]


def test_matching_columns_to_a_model_is_linear_in_the_columns():
    def calls(width):
        rows = [
            [f"g{j}" for j in range(width)],
            *([str(i + j) for j in range(width)] for i in (1, 2)),
        ]
        text = "".join(",".join([*row, y]) + "\n" for row, y in zip(rows, "yab"))
        model = parsed(text).fit()
        respelt = text.upper()  # so that each name must be looked for in another spelling
        return sum(traced(lambda: parsed(respelt, like=model)).values())

    assert calls(400) < 4.5 * calls(100)

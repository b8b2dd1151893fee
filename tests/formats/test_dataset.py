"""What `read` gives, what edits to it do, and files for a model that was fitted in Python."""

import copy
import io
import json
import pickle

import pytest
from pytest import approx
from support import flat, parsed, traced

from softmaxlite import Features, Model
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


@pytest.mark.parametrize(
    "key, options",
    [("x", {}), ("x", {"features": Features(ngrams=2, curves=True)}), ("note:bad", {})],
)
def test_a_tiny_edit_makes_a_tiny_difference(key, options):
    data = parsed(NOTES, text="note")
    before = data.fit(**options)
    data.X[2][key] += 1e-9
    after = data.fit(**options)
    assert after.features_ == before.features_ and after.terms_ == before.terms_
    assert flat(after.coef_) == approx(flat(before.coef_), abs=1e-6)


def test_a_column_that_is_added_is_one_that_files_need(cli, write, tmp_path):
    data = parsed(NOTES, text="note")
    for row in data.X:
        row["square"] = row["x"] ** 2
        del row["job"]
    model = data.fit()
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


@pytest.mark.parametrize("touches_X", [False, True])
def test_features_can_read_the_files_cells_in_another_way(touches_X):
    data = parsed("zip,x,y\n007,1,a\n7,2,b\n007,3,a\n7,4,?\n")
    if touches_X:
        assert list(map(list, data.X)) == [[7, 1], [7, 2], [7, 3]]
    assert data.fit(features=Features(categorical="zip")).terms_ == ["x", "zip=007", "zip=7"]
    assert data.fit().terms_ == ["zip", "x"] and list(map(list, data.unlabelled)) == [[7, 4]]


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

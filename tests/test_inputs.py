"""The cells decide how rows are read, and a label is never a feature."""

import copy
import csv
import io
import json
import pickle
import sqlite3
from collections import Counter, namedtuple
from datetime import date

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pytest import approx
from support import flat, parsed, problem

from softmaxlite import Features, InputError, Model, words
from softmaxlite.formats import read
from softmaxlite.inference import summarize
from softmaxlite.metrics import evaluate, log_loss, roc_auc_score
from softmaxlite.report import write_report
from softmaxlite.selection import choose_C, cross_val_score

PEOPLE = [{"age": age, "town": "xy"[age % 2]} for age in range(20, 60)]
OLD = ["yes" if person["age"] + 9 * (person["age"] % 3) > 48 else "no" for person in PEOPLE]
LABELLED = [{**person, "old": label} for person, label in zip(PEOPLE, OLD)]
Person = namedtuple("Person", "age town")


def as_sqlite_rows(people):
    connection = sqlite3.connect(":memory:")
    connection.row_factory = sqlite3.Row
    rows = [connection.execute("select :age as age, :town as town", x).fetchone() for x in people]
    connection.close()
    return rows


FORMS = {
    "mappings": list,
    "strings": lambda people: [{key: str(cell) for key, cell in x.items()} for x in people],
    "named tuples": lambda people: [Person(**x) for x in people],
    "sqlite3": as_sqlite_rows,
    "sequences": lambda people: [list(x.values()) for x in people],
    "pandas": pd.DataFrame,
    "polars": pl.DataFrame,
    "pyarrow": pa.Table.from_pylist,
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
@pytest.mark.parametrize("backend", ["lists", "packed"])
def test_records_in_any_form_give_the_model_of_their_one_hot_columns(form, backend):
    one_hot = [{"age": x["age"], f"town {x['town']}": 1} for x in PEOPLE]
    expected = flat(Model(1, tol=1e-14).fit(one_hot, OLD).predict_proba(one_hot))
    for features in None, Features():
        model = Model(1, features=features, backend=backend, tol=1e-14).fit(form(PEOPLE), OLD)
        assert list(model.features_.values()) == ["number", "category, 2 levels"]
        assert flat(model.predict_proba(form(PEOPLE))) == approx(expected, abs=1e-6)


def test_wdbc_as_dict_reader_gives_it(data):
    with open(data / "uci" / "wdbc.data") as file:
        records = list(csv.DictReader(file, ["id", "y", *(f"c{j}" for j in range(30))]))
    for record in records:
        del record["id"]
    for model in Model(), Model(features=Features()):
        assert model.fit(records[:400], "y").score(records[400:], "y") == approx(0.970, abs=0.001)


@pytest.mark.parametrize("n_rows", [1, 60, 300])  # on each side of the switches for many rows
@pytest.mark.parametrize("has_town", [True, False])
def test_a_misspelt_key_is_an_error(n_rows, has_town):
    people = PEOPLE if has_town else [{"age": person["age"]} for person in PEOPLE]
    for form in list, pd.DataFrame:
        model = Model().fit(form(people), OLD)
        assert list(model.predict([{"age": 58, "town": "x"}] * n_rows)) == ["yes"] * n_rows
        misspelt = [{"Age": 58, "town": "x"}] * n_rows
        for rows in misspelt, pd.DataFrame(misspelt), [namedtuple("Row", "Age")(58)]:
            with pytest.raises(InputError, match=r"lacks.* 'age'"):
                model.predict(rows)


@pytest.mark.parametrize("absent", ["age", "note"])
def test_a_model_from_a_file_needs_every_column(cli, write, tmp_path, absent):
    table = write("age,note,y\n20,good day,a\n50,bad day,b\n")
    cli("train", table, "--text", "note", "-o", tmp_path / "m")
    record = {"age": 58, "note": "good"}
    record[absent.title()] = record.pop(absent)
    with pytest.raises(InputError, match=f"lacks '{absent}'"):
        Model.load(tmp_path / "m").predict([record])


def test_counts_and_mappings_whose_keys_differ_are_sparse():
    for rows in [words("a a b"), words("a b b")], [{"a": 2, "b": 1}, {"b": 2}]:
        model = Model().fit(rows, [0, 1])
        assert model.features_ is None
        assert model.predict_proba([{"b": 3}]) == model.predict_proba([{"a": 0, "b": 3, "c": 1}])


def test_in_a_stream_mappings_of_numbers_are_sparse_and_others_are_records():
    model = Model().partial_fit([{"a": 1}, {"a": 2}], [0, 1]).partial_fit([{"b": 1}], [1])
    assert (model.terms_, model.features_) == (["a", "b"], None)
    model = Model().partial_fit(FORMS["strings"](PEOPLE), OLD)
    assert model.features_ == {"age": "number", "town": "category, 2 levels"}
    with pytest.raises(InputError, match="lacks 'age'"):
        model.partial_fit([{"town": "x"}], ["no"])


def test_missing_cells_are_filled_in_records_and_refused_in_plain_rows():
    records, y = [{"x": 1}, {"x": None}, {"x": 9}], [0, 0, 1]
    filled = Model().fit([[1], [1], [9]], y).predict_proba([[1]])
    assert Model().fit(records, y).predict_proba([{"x": None}])[0] == approx(filled[0], abs=0.1)
    assert len(cross_val_score(Model(), records * 2, y * 2, cv=2)) == 2
    for model, rows in (Model(), [[1], [None], [9]]), (Model(missing="error"), records):
        with pytest.raises(InputError, match="missing"):
            model.fit(rows, y)
    assert type(Model().get_params()["missing"]) is str


@pytest.mark.parametrize("backend", ["lists", "packed"])
@pytest.mark.parametrize("top", [255, 256])  # whole numbers up to 255 are kept as bytes
def test_a_frame_or_mappings_of_numbers_give_the_model_of_plain_rows(backend, top):
    X, y = problem(80, 3, 2, noise=3)
    X = [[round(abs(a) * 100), top * (b > 0), c > 0] for a, b, c in X]
    plain = Model(backend=backend).fit(X, y)
    frame = pd.DataFrame(X, columns=["u", "v", "flag"])
    for rows in frame, frame.astype(int).to_dict("records"):
        model = Model(backend=backend).fit(rows, y)
        assert model.terms_ == ["u", "v", "flag"]
        assert flat(model.coef_) == approx(flat(plain.coef_))
        written = [{"u": "7", "v": 0, "flag": "true"}]
        assert flat(model.predict_proba(written)) == approx(flat(plain.predict_proba([[7, 0, 1]])))


@pytest.mark.parametrize("form", [list, pd.DataFrame, pl.DataFrame, pa.Table.from_pylist])
def test_y_may_name_a_column_wherever_it_is_taken(form, tmp_path):
    def results(X, y):
        model = Model().fit(X, y, validation=(X, y))
        write_report(model, X, y, tmp_path / "page")
        return [
            [model.terms_, model.loss(X, y), model.score(X, y), evaluate(model, X, y)],
            Model().partial_fit(X, y).loss(X, y),
            cross_val_score(Model(), X, y, scoring=lambda model, X, y: model.score(X, y)),
            [choose_C(Model(), X, y, Cs=[1]), summarize(X, y).coef],
            (tmp_path / "page").read_text("utf-8"),
        ]

    records = copy.deepcopy(LABELLED)
    assert results(form(records), "old") == results(form(PEOPLE), pd.Series(OLD, name="old"))
    assert records == LABELLED


def test_a_named_label_in_padded_records_and_in_sparse_rows():
    records = csv.DictReader(io.StringIO("x, y\n1, a\n9, b\n"))
    assert Model().fit(records, "y").classes_ == ["a", "b"]
    counts = [Counter({"goal": 1, "rates": 0, "y": 1}), Counter({"goal": 0, "rates": 1, "y": 2})]
    assert Model().fit(counts, "y").predict([{"rates": 2}]) == [2]


@pytest.mark.parametrize(
    "X, message",
    [
        ([{"x": 1, "Y": 0}], "'y'.*'x', 'Y'"),
        (pd.DataFrame({"x": [1]}), "'y'.*'x'"),
        ([[1, 0]], "no names"),
        *(([{"x": 1, "y": 0}, {"x": 2, "y": y}], r"X\[1\]\['y'\]") for y in (None, "", "?")),
    ],
)
def test_a_named_label_that_is_not_there(X, message):
    with pytest.raises(InputError, match=message):
        Model().fit(X, "y")


@pytest.mark.parametrize("method", ["fit", "partial_fit"])
@pytest.mark.parametrize(
    "X, y",
    [
        (LABELLED, OLD),
        (pd.DataFrame(LABELLED), pd.Series(OLD)),
        ([{**x, "old": str(int(x["old"] == "yes"))} for x in LABELLED], [x == "yes" for x in OLD]),
        ([{"old": x["old"], x["town"]: 1} for x in LABELLED], OLD),
    ],
)
def test_a_label_among_the_features_is_an_error(method, X, y):
    with pytest.raises(InputError, match="'old' is the label"):
        getattr(Model(), method)(X, y)


def test_what_is_no_label_among_the_features():
    assert Model().fit(LABELLED[11:30], OLD[11:30]).classes_ == ["no", "yes"]  # 19 rows
    with pytest.raises(InputError, match="'old'"):
        Model().fit(LABELLED[10:30], OLD[10:30])
    assert "old" not in Model(features=Features(drop="old")).fit(LABELLED, OLD).features_
    deciding = [{"colour": {"yes": "red", "no": "blue"}[label]} for label in OLD]
    assert Model().fit(deciding, OLD).score(deciding, OLD) == 1
    assert parsed("0,0\n1,1\n" * 10).fit().predict([[1]]) == ["1"]
    with pytest.raises(InputError, match="'copy' is the label"):
        parsed("copy,y\n" + "0,0\n1,1\n" * 10).fit()


@pytest.mark.parametrize("convert", [pd.DataFrame, pl.DataFrame, pa.table])
def test_timestamps_in_a_frame_are_dates(convert):
    days = [date(2024, 1 + i % 12, 1 + i) for i in range(24)]
    y = [day.month > 6 for day in days]
    expected = Model().fit([{"at": day.isoformat()} for day in days], y)
    frame = convert({"at": list(pd.to_datetime(days).to_pydatetime())})
    model = Model().fit(frame, y)
    assert model.features_ == {"at": "date"} and flat(model.coef_) == flat(expected.coef_)
    assert model.score(frame, y) == 1


def arrow_category(cells):
    return pd.DataFrame({"c": pd.arrays.ArrowExtensionArray(pa.array(cells).dictionary_encode())})


@pytest.mark.parametrize(
    "frame",
    [
        lambda cells: pl.DataFrame({"c": pl.Series(cells, dtype=pl.Categorical)}),
        lambda cells: pl.DataFrame({"c": pl.Series(cells, dtype=pl.Enum(["3", "1", "2"]))}),
        arrow_category,
        lambda cells: arrow_category(list(map(int, cells))),
    ],
)
def test_the_categories_of_polars_and_arrow_dtype(frame):
    rows = frame(["3", "1", "2"] * 10)
    model = Model().fit(rows, [*"aba" * 10])
    assert model.terms_ == ["c=1", "c=2", "c=3"] and model.score(rows, [*"aba" * 10]) == 1


def test_the_first_level_of_an_enum_is_the_reference():
    levels = pl.Series(["low", "high"] * 6, dtype=pl.Enum(["low", "high"]))
    assert summarize(pl.DataFrame({"g": levels}), [*"aab" * 4]).terms == ["intercept", "g=high"]


@pytest.mark.parametrize("labels", [["-1", "+1"], [str(k) for k in range(1, 13)]])
def test_labels_have_one_order(cli, write, tmp_path, labels):
    table = write("".join(f"{k + i / 9} {x}\n" for k, x in enumerate(labels) for i in range(4)))
    cli("train", table, "-o", tmp_path / "m")
    loaded = Model.load(tmp_path / "m")
    data = read(table, like=loaded)
    for model in loaded, Model().fit(list(data.X), list(map(str, data.y))):
        probabilities = model.predict_proba(data.X)
        assert model.classes_ == labels
        assert log_loss(data.y, probabilities) == approx(model.loss(data.X, data.y))
        if len(labels) == 2:
            assert roc_auc_score(data.y, [p[1] for p in probabilities]) == 1


def test_a_result_is_one_record():
    steps, model = [], Model()
    model.fit(PEOPLE, OLD, callback=steps.append)
    results = {
        "coef": steps[0],
        "auc": evaluate(model, PEOPLE, OLD),
        "baseline_loss": choose_C(model, PEOPLE, OLD, Cs=[1]),
        "standard_errors": summarize(PEOPLE, OLD),
    }
    for field, result in results.items():
        assert not hasattr(result, "__dict__") and field in json.dumps(result._asdict())
        assert result._replace() == pickle.loads(pickle.dumps(result)) == copy.copy(result)

"""One table of rules gives each column its kind, however the rows come."""

import csv
import gzip
import json
import shlex
import unicodedata

import pandas as pd
import pytest
from pytest import approx
from support import as_csv, defined, flat, parsed

from softmaxlite import Features, InputError, Model
from softmaxlite.export import write_predictor
from softmaxlite.formats import read
from softmaxlite.inference import summarize
from softmaxlite.selection import cross_val_score

N = 60
Y = ["ab"[i % 2] for i in range(N)]


def cycle(*cells):
    return [cells[i % len(cells)] for i in range(N)]


def each(form):
    return [form.format(i + 1) for i in range(N)]


def records(cells, name="u"):
    return [{name: cell, "x": i % 7 / 2} for i, cell in enumerate(cells)]


def labelled(rows, y=Y):
    return [{**row, "y": label} for row, label in zip(rows, y)]


WAYS = {
    "mappings": lambda rows: Model().fit(rows, Y),
    "frame": lambda rows: Model().fit(pd.DataFrame(rows), Y),
    "table": lambda rows: parsed(as_csv(labelled(rows))).fit(),
    "jsonl": lambda rows: parsed("\n".join(map(json.dumps, labelled(rows)))).fit(),
    "stream": lambda rows: Model(features=Features()).partial_fit(rows, Y),
}
IDS = "id PassengerId customer_ID rownames index __index_level_0__ Name e-mail phone".split()
KINDS = [
    *[(name, each("{}"), "left out") for name in [*IDS, "Unnamed: 0"]],
    ("customerID", each("{}-VHVEG"), "left out"),
    ("id", [i // 2 for i in range(N)], "left out"),
    ("store_id", cycle("s1", "s2", "s3"), "category, 3"),
    ("paid", list(range(N)), "number"),
    ("index", [i / 7 for i in range(N)], "number"),
    ("email", each("please call me back about order {} before noon"), "text"),
    ("u", cycle("20240301", "20231231", ""), "date"),
    ("u", cycle(20240301, 20231231), "date"),
    ("u", cycle("20240301", "20241301"), "number"),
    ("u", cycle("Marathon 1 2024", "Marathon 2 2024"), "category, 2"),
    ("u", cycle("Sept 1 2024", "March 2 2024"), "date"),
    ("u", cycle("00501", "10001", "NA"), "category, 2"),
    ("u", cycle("0", "0.5", "01.5"), "number"),
    ("u", each("{}.5 kg"), "number"),
    ("u", each("{}kg"), "number"),
    ("u", cycle("1 day", "3 Days"), "number"),
    ("u", cycle("$5", "0", "7"), "number"),
    ("u", cycle("5%", "0"), "number"),
    ("u", cycle("3G", "4G"), "category, 2"),
    ("u", cycle("1st", "2nd", "3rd"), "category, 3"),
    ("u", cycle("0", "1", "2", "3+"), "category, 4"),
    ("u", [f"PC {i // 2}" if i < 30 else str(i // 2) for i in range(N)], "category, 30"),
    ("u", each("order {} came late"), "text"),
    ("u", each("这家店很好吃{}"), "text"),
    ("u", cycle("it came late", "it came early"), "category, 2"),
    ("u", each("c-{}"), "category, 0"),
    ("u", [*each("c-{}")[:40], *["common"] * 20], "category, 1 "),
    ("u", [*each("c-{}")[:25], *["common"] * 35], "category, 26"),
    ("u", cycle("Yes", "yes", "No", "NO", "no."), "category, 2"),
    ("u", cycle("caf\xe9", "cafe\u0301", "\uff43af\xe9", "tea"), "category, 2"),
    ("u", cycle("a", "A", "b"), "category, 3"),
    ("u", cycle("AA", "Aa", "aa"), "category, 3"),
    ("u", cycle("DE", "FR", "NA"), "category, 3"),
    ("u", cycle("red", "blue", "NA"), "category, 2"),
]


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("name, cells, kind", KINDS)
def test_the_kind_of_a_column(name, cells, kind, way, tmp_path):
    rows = records(cells, name)
    model = WAYS[way](rows)
    assert model.features_[name].startswith(kind)
    model.save(tmp_path / "m")
    write_predictor(model, tmp_path / "p.py")
    loaded, expected = Model.load(tmp_path / "m"), flat(model.predict_proba(rows))
    assert loaded.features_ == model.features_ and flat(loaded.predict_proba(rows)) == expected
    assert flat(map(defined(tmp_path / "p.py")["predict_proba"], rows)) == approx(expected)
    if kind == "left out":
        assert flat(model.predict_proba([{"x": row["x"]} for row in rows])) == expected


UNCLEAR = [
    cycle("50%", "0.5"),
    cycle("$5", "€5"),
    cycle("60.5 kg", "130 lb"),
    [*each("{}")[:30], *each("{}k")[:30]],
    [*each("{}")[1:], ">20"],
    [*each("{}")[:20], *["none"] * 40],
    [*(f"2024-03-{i % 28 + 1:02d}" for i in range(N - 1)), "soon"],
]


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("cells", UNCLEAR)
def test_an_unclear_column_is_refused(cells, way):
    with pytest.raises(InputError, match="--categorical u"):
        WAYS[way](records(cells))


def test_one_error_has_every_stray_and_the_flag_to_paste(cli, write, tmp_path):
    rows = [{"p": i, "q": i / 2, "r": i % 3 or "NA", "y": "ab"[i % 2]} for i in range(N)]
    rows[5]["p"], rows[9]["q"], rows[11]["y"] = ">20", "-", "NA"
    command = "train", write(as_csv(rows)), "-o", tmp_path / "m"
    message = cli(*command, status=2)[1]
    assert "line 7, column 1 (p): '>20'" in message and "line 11, column 2 (q): '-'" in message
    cli(*command, *shlex.split(message[message.index("--missing-values") :])[:2])
    model = Model.load(tmp_path / "m")
    assert model.classes_ == ["a", "b"] and set(model.features_.values()) == {"number"}


def test_a_unit_is_that_of_training():
    model = Model().fit(records(each("{}.5 kg")), Y)
    assert model.coef_ == Model().fit(records(each("{}.5")), Y).coef_
    assert len({tuple(p) for p in model.predict_proba(records(["7 kg"]) + records([7]))}) == 1
    for cells, other in (each("{}.5 kg"), "7 lb"), (each("${}"), "€7"):
        with pytest.raises(InputError, match=other):
            Model().fit(records(cells), Y).predict(records([other]))


@pytest.mark.parametrize(
    "cells, option, kind",
    [
        (each("{}"), "numeric", "number"),
        (each("{}"), "use", "number"),
        (each("c-{}"), "use", "category, 60"),
        (each("Ann Lee{}"), "use", "text"),
        (each("c-{}"), "categorical", "category, 60"),
        (cycle("Yes", "yes", "No"), "categorical", "category, 3"),
        (cycle("00501", "10001"), "numeric", "number"),
        (cycle("20240301", "20240302"), "numeric", "number"),
        (cycle("$5", "€6"), "numeric", "number"),
    ],
)
def test_an_option_overrides_the_rules(cli, write, tmp_path, cells, option, kind):
    rows = records(cells, "id")
    model = Model(features=Features(**{option: "id"})).fit(rows, Y)
    cli("train", write(as_csv(labelled(rows))), f"--{option}", "id", "-o", tmp_path / "m")
    assert model.features_ == Model.load(tmp_path / "m").features_
    assert model.features_["id"].startswith(kind) and ("x" in model.features_) == (option != "use")


def test_options_that_cannot_be_followed():
    for options in {"numeric": "u"}, {"numeric": "x", "text": "x"}, {"use": "z"}:
        with pytest.raises(InputError, match=r"'[xz]'|3\+"):
            Model(features=Features(**options)).fit(records(cycle("1", "3+")), Y)


def test_a_record_may_lack_a_column_that_is_not_used():
    model = Model(features=Features(use="x")).fit([{"x": 1, "note": [1]}, {"x": 2}], [0, 1])
    assert model.terms_ == ["x"]


@pytest.mark.parametrize("backend", ["lists", "packed"])
def test_spellings_of_a_level_are_that_level(backend, tmp_path):
    clean = Model(backend=backend).fit(records(cycle("S\xed", "No")), Y)
    mixed = records(cycle("S\xed", "No", "S\xed", "NO", "si\u0301", "No"))
    model = Model(backend=backend).fit(mixed, Y)
    assert model.terms_ == clean.terms_ and flat(model.coef_) == approx(flat(clean.coef_))
    write_predictor(clean, tmp_path / "p.py")
    assert clean.predict(mixed) == Y == list(map(defined(tmp_path / "p.py")["predict"], mixed))
    assert cross_val_score(model, mixed, Y) == [1] * 5


def test_a_summary_merges_spellings_too():
    y = cycle(*"aabab")
    clean, mixed = cycle("Yes", "No"), cycle("Yes", "No", "Yes", "NO", "yes", "No")
    options = {"features": Features(interactions="u:x")}
    assert summarize(records(mixed), y, **options) == summarize(records(clean), y, **options)


def test_a_frames_category_may_be_an_id():
    frame = pd.DataFrame({"id": each("c{}"), "u": cycle(1, 2), "v": each("c{}")}).astype("category")
    kinds = Model().fit(frame, Y).features_
    assert [kinds[name][:11] for name in "id u v".split()] == [
        "left out, a",
        "category, 2",
        "category, 0",
    ]


def test_ids_that_come_one_at_a_time_are_refused():
    model = Model()
    with pytest.raises(InputError, match="'u'"):
        for i in range(300):
            model.partial_fit([{"u": f"c-{i}", "x": i % 2}], [i % 2])


def test_a_column_that_is_filled_late_follows_the_rules():
    model = Model(features=Features()).partial_fit(
        [{"id": "", "u": "", "x": i} for i in (1, 2)], [*"ab"]
    )
    texts = each("order {} came late")
    model.partial_fit([{"id": f"c{i}", "u": texts[i], "x": i} for i in range(N)], Y)
    assert model.features_ == {"id": "empty", "u": "text", "x": "number"}
    assert "u:late" in model.terms_


@pytest.mark.parametrize(
    "name, form", [("id", "c{}"), ("u", "order {} came late"), ("u", "2024-03-01 10:{:02d}")]
)
def test_sparse_rows_take_no_ids_texts_or_dates_for_levels(name, form):
    rows = [{name: form.format(i), f"word{i % 5}": 1} for i in range(N)]
    with pytest.raises(InputError, match="same keys"):
        Model().fit(rows, Y)


LABELS = [
    (["yes", "Yes", "no", "No", "yes", "No"], ["No", "yes"]),
    (["0", "0.0", "0", "1", "+1", "1"], ["0", "1"]),
    (["ok", "ok.", "ok", "caf\xe9", unicodedata.normalize("NFD", "caf\xe9"), "caf\xe9"], None),
]


@pytest.mark.parametrize("labels, classes", LABELS)
def test_a_tables_labels_merge(cli, write, tmp_path, labels, classes):
    classes = classes or ["caf\xe9", "ok"]
    rows = labelled([{"x": i % 6} for i in range(N)], cycle(*labels))
    for model in parsed(as_csv(rows)).fit(), Model().fit(rows, "y"), Model().partial_fit(rows, "y"):
        assert model.classes_ == classes
        assert model.loss(rows, "y") == model.loss(rows, parsed(as_csv(rows), like=model).y)
    exact = sorted(set(labels))
    assert sorted(parsed(as_csv(rows), categorical="y").fit().classes_) == exact
    assert sorted(Model(features=Features(categorical="y")).fit(rows, "y").classes_) == exact
    assert sorted(Model().fit([[i] for i in range(N)], cycle(*labels)).classes_) == exact
    assert sorted(set(parsed("".join(f"1 {x}\n" for x in labels)).y)) == exact


def test_a_streams_later_labels_take_the_first_spelling(cli, write, tmp_path):
    rows = "x,y\n" + "1,yes\n2,no\n" * 1000 + "1,YES\n2,No\n" * 1000
    cli("train", write(rows), "--online", "-o", tmp_path / "m")
    assert Model.load(tmp_path / "m").classes_ == ["no", "yes"]


@pytest.mark.parametrize("labels", [["a", "A", "b"], ["AA", "Aa", "aa"], ["007", "7", "1"]])
def test_labels_that_may_differ_are_refused(labels):
    rows = labelled(records(each("{}")), cycle(*labels))
    for fit in lambda: parsed(as_csv(rows)), lambda: Model().fit(rows, "y"):
        with pytest.raises(InputError, match="categorical"):
            fit()


def test_north_america_as_a_label():
    text = as_csv(labelled(records(each("{}")), cycle("NA", "EU", "AS")))
    with pytest.raises(InputError, match="--missing-values"):
        parsed(text)
    model = parsed(text, missing_values="?").fit()
    assert model.classes_ == ["AS", "EU", "NA"] and len(parsed(text, like=model).y) == N


def test_titanic(data, cli):
    path = data / "tables/titanic-train.csv"
    kinds = read(path, label="Survived").fit().features_
    assert [name for name in kinds if "left out" in kinds[name]] == ["PassengerId", "Name"]
    assert json.loads(cli("cv", path, "--label", "Survived", "--json")[0])["loss"] <= 0.44


def test_no_file_holds_a_customers_id(data, cli, tmp_path):
    path, model = data / "tables/telco-churn.csv.gz", tmp_path / "m"
    cli("train", path, "--label", "Churn", "-o", model)
    cli("export", model, "-o", tmp_path / "p")
    cli("report", model, path, "-o", tmp_path / "r")
    written = "".join(file.read_text() for file in tmp_path.iterdir())
    with gzip.open(path, "rt") as file:
        assert not any(row["customerID"] in written for row in csv.DictReader(file))
    assert model.stat().st_size < 9000


def test_row_names_do_not_tell_the_label(data, cli):
    result = cli("cv", data / "stats/birthwt.csv", "--label", "low", "--drop", "bwt", "--json")[0]
    assert json.loads(result)["accuracy"] == approx(0.68, abs=0.04)


def test_messages_need_no_flag(data):
    lines = (data / "text/SMSSpamCollection").read_text(encoding="utf-8").splitlines()
    rows = [dict(zip(["y", "message"], line.split("\t", 1))) for line in lines]
    assert Model().fit(rows[:4000], "y").score(rows[4000:], "y") > 0.975
    assert len(read(data / "text/SMSSpamCollection").y) == len(rows)
    assert len(read(data / "text/SMSSpamCollection", label=1).y) == len(rows)

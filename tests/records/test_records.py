"""Raw records, in Python and from files: docs/records.md."""

import csv
import io
import json
import sqlite3
import warnings
from collections import namedtuple
from datetime import date, datetime
from decimal import Decimal

import pytest
from pytest import approx
from support import defined, flat, fold_numbers, problem, traced

from softmaxlite import Features, InputError, Model
from softmaxlite.export import write_predictor
from softmaxlite.formats import read, stream
from softmaxlite.selection import cross_val_score

JOBS = "year,job,y\n2001,nurse ,a\n2002,nurse ,a\n2009,clerk,b\n2010,clerk,b\n"
LOANS = [
    {"amount": "$1,200.50", "rate": "10.65%", "job": "cook", "opened": "2024-03-01"},
    {"amount": "(35)", "rate": "7%", "job": " clerk", "opened": "2024-03-09"},
    {"amount": "", "rate": "12.5 %", "job": "cook", "opened": "2024-05-20"},
    {"amount": "$980", "rate": "NA", "job": "NA", "opened": "2023-12-31"},
]
TYPED_LOANS = [
    {"amount": Decimal("1200.5"), "rate": 10.65, "job": "cook", "opened": date(2024, 3, 1)},
    {"amount": -35, "rate": 7, "job": "clerk", "opened": datetime(2024, 3, 9)},
    {"amount": None, "rate": 12.5, "job": "cook", "opened": date(2024, 5, 20)},
    {"amount": 980, "rate": float("nan"), "job": None, "opened": date(2023, 12, 31)},
]
PAID = ["no", "yes", "no", "yes"]


@pytest.fixture
def trained(cli, write, tmp_path):
    """A model by way of `train`, and a function that gives what `predict --proba` prints."""

    def trained(table, *flags):
        path = tmp_path / "model.json"
        cli("train", write(table), *flags, "-o", path)

        def command(rows):
            out, _ = cli("predict", path, write(rows, "new.txt"), "--proba")
            return [list(map(float, cells)) for cells in list(csv.reader(io.StringIO(out)))[1:]]

        return Model.load(path), command

    return trained


def test_a_record_is_the_plain_row_that_a_person_would_make_of_it(lib):
    plain = [
        {"amount": 1200.5, "rate": 10.65, "job": "cook", "opened": 19783, "d": "Fri", "m": "Mar"},
        {"amount": -35, "rate": 7, "job": "clerk", "opened": 19791, "d": "Sat", "m": "Mar"},
        {"amount": None, "rate": 12.5, "job": "cook", "opened": 19863, "d": "Mon", "m": "May"},
        {"amount": 980, "rate": None, "job": None, "opened": 19722, "d": "Sun", "m": "Dec"},
    ]
    expected = approx(flat(Model(missing="median").fit(plain, PAID).predict_proba(plain)))
    for records in LOANS, TYPED_LOANS:
        model = lib.Model(features=lib.Features()).fit(records, PAID)
        assert flat(model.predict_proba(records)) == expected
    assert model.features_ == {
        "amount": "number",
        "rate": "number",
        "job": "category, 2 levels",
        "opened": "date",
    }


def test_every_kind_of_record_gives_one_model():
    import pandas as pd

    names = list(LOANS[0])
    cells = [list(record.values()) for record in LOANS]
    database = sqlite3.connect(":memory:")
    database.row_factory = sqlite3.Row
    database.execute(f"create table loans ({', '.join(names)})")
    database.executemany("insert into loans values (?, ?, ?, ?)", cells)
    frame = pd.DataFrame(TYPED_LOANS).astype({"amount": float, "opened": "datetime64[ns]"})
    kinds = [
        database.execute("select * from loans").fetchall(),
        [namedtuple("Loan", names)(*row) for row in cells],
        [dict(reversed(record.items())) for record in LOANS],
        pd.DataFrame(LOANS),
        frame,
        [row for _, row in frame.iterrows()],
        list(frame.itertuples(index=False)),
    ]
    database.close()
    model = Model(features=Features()).fit(LOANS, PAID)
    expected = approx(flat(model.predict_proba(LOANS)))
    for X in kinds:
        assert flat(model.predict_proba(X)) == expected
        assert flat(Model(features=Features()).fit(X, PAID).predict_proba(X)) == expected


def test_an_absent_column_is_never_silent(trained, tmp_path):
    model, _ = trained(JOBS)
    record, message = {"Year": 2010, "job": "clerk"}, "lacks 'year'.*unknown 'Year'"
    with pytest.raises(InputError, match=message):
        model.predict([record])
    write_predictor(model, tmp_path / "predictor.py")
    with pytest.raises(ValueError, match=message):
        defined(tmp_path / "predictor.py")["predict"](record)

    records = list(csv.DictReader(io.StringIO(JOBS)))
    model = Model(features=Features(drop="y")).fit(records, "a a b b".split())
    with pytest.raises(InputError, match=message):
        model.predict([record])
    with pytest.raises(InputError, match=r"X\[4\] lacks 'year'"):
        model.fit([*records, {"job": "cook"}], "a a b b b".split())


def test_plain_mappings_keep_their_meaning():
    X = [{"a": 1, "code": "2"}, {"b": 1, "code": "2 "}]
    model = Model().fit(X, [0, 1])
    assert model.terms_ == ["a", "code=2", "code=2 ", "b"] and model.features_ is None
    assert model.predict_proba([{"c": 1}]) == model.predict_proba([{"a": 0, "b": 0}])


def test_a_tables_model_reads_a_record_as_the_command_does(trained):
    model, command = trained(JOBS)
    expected = command("year,job\n2005,nurse\n")
    assert model.predict_proba([{"year": "2005", "job": "nurse "}]) == expected
    assert expected != command("year,job\n2005,other\n")

    model, command = trained("msg,y\nwin a prize,spam\nsee you,ham\n", "--text", "msg")
    assert model.predict_proba([{"msg": "win prize"}]) == command("msg\nwin prize\n")
    assert model.predict([{"msg": "win prize"}, {"msg": "you"}]) == ["spam", "ham"]


def test_a_level_is_known_in_any_spelling(trained, cli, write, tmp_path):
    model, _ = trained(
        "code,ok,y\n1,False,a\n1,True,a\n2,True,b\n2,True,b\n", "--categorical", "code"
    )
    spellings = [("2", "True"), ("2.0", "TRUE"), (2, True), (2.0, "true")]
    first, *others = model.predict_proba([{"code": x, "ok": ok} for x, ok in spellings])
    assert others == [first] * 3 and first[1] > 0.6
    _, notice = cli(
        "predict", tmp_path / "model.json", write("code,ok\n2.0,TRUE\n3,True\n4,True\n")
    )
    assert "2 cells in code" in notice and "in ok" not in notice


def test_codes_that_differ_only_in_spelling_stay_apart():
    X = [{"zip": "01"}, {"zip": "1"}]
    assert Model(features=Features(categorical="zip")).fit(X, [0, 1]).predict(X) == [0, 1]


@pytest.mark.parametrize("flags", [[], ["--categorical", "g"]])
def test_a_column_that_was_empty_adds_nothing(trained, flags):
    model, command = trained("x,g,y\n1,,a\n2,,a\n3,,b\n", *flags)
    expected = command("x,g\n2,\n")
    assert command("x,g\n2,red\n") == model.predict_proba([{"x": 2, "g": "red"}]) == expected


def test_dates(cli, write):
    model = read(write("at,y\n2024-03-01,a\n2024-03-02 14:30,b\n")).fit()
    assert model.features_ == {"at": "date, with hours"}
    assert {"at", "at.weekday=Sat", "at.month=Mar", "at.hour=14"} <= set(model.terms_)

    unclear = write("at,y\n03/04/2024,a\n03/05/2024,a\n01/12/2024,b\n02/11/2024,b\n01/11/2024,?\n")
    assert "--day-first" in cli(unclear, status=2)[1]
    assert "at.month=Dec" in read(unclear, day_first=True).fit().terms_
    assert "at.month=Jan" in read(unclear, day_first=False).fit().terms_
    shown = read(write("at,y\n03/04/2024,a\n13/04/2024,b\n")).fit()
    assert shown.features_ == {"at": "date, day first"}


def test_money(write):
    data = read(write('cost;y\n10,65;a\n"$1,200.50";a\n1 200,50;b\n(35);b\n'))
    assert flat(data.X) == [10.65, 1200.5, 1200.5, -35]


def test_a_percentage_is_refused_where_training_had_fractions():
    model = Model(features=Features()).fit([{"rate": "0.05"}, {"rate": "0.12"}], [0, 1])
    with pytest.raises(InputError, match="% sign"):
        model.predict([{"rate": "5%"}])


def test_an_unclear_decimal_separator_is_a_question(cli, write):
    table = write("a;y\n950;u\n870;u\n1.200;v\n2.500;v\n100;?\n")
    assert "--decimal" in cli(table, status=2)[1]
    assert cli(table, "--decimal", ",")[0] == "u\n" and cli(table, "--decimal", ".")[0] == "v\n"


@pytest.mark.parametrize("missing", [".", "\\N", "#NULL!"])
def test_other_programs_missing_values(write, missing):
    data = read(
        write(f"x,y\n1.5,0\n{missing},1\n{missing},1\n2.5,1\n{missing},0\n3.5,0\n{missing},1\n")
    )
    assert [x for x in flat(data.X) if x == x] == [1.5, 2.5, 3.5] and len(data.X) == 7


def test_missing_values_can_be_chosen(trained):
    table = "region,x,y\nEU,1,a\nAS,-999,a\nNA,3,b\n"
    assert "region=NA" not in trained(table, "--missing-values", "NA")[0].terms_
    model, command = trained(table, "--missing-values", "")
    assert "region=NA" in model.terms_ and command("region,x\nNA,1\n") != command("region,x\n,1\n")
    model, _ = trained(table, "--missing-values=-999")
    first, *others = model.predict_proba([{"region": "EU", "x": x} for x in (None, -999.0, "-999")])
    assert others == [first] * 2


@pytest.mark.parametrize("count", ["", "40\n"])
def test_json_lines_in_every_command(cli, write, tmp_path, count):
    X, y = problem(40, 2, 2, noise=4)
    records = [{"a": a, "job": "xy"[b > 0], "d": ["No", "Yes"][k]} for (a, b), k in zip(X, y)]
    lines = write(count + "".join(json.dumps(record) + "\n" for record in records), "rows.jsonl")
    table = write("a,job,d\n" + "".join("{a},{job},{d}\n".format(**x) for x in records))
    model, page = tmp_path / "model.json", tmp_path / "out"

    def outputs(path):
        cli("train", path, "-o", model)
        commands = ["cv"], ["summary"], ["evaluate", model], ["predict", model, "--proba"]
        printed = [cli(*command, path)[0] for command in commands]
        cli("report", model, path, "-o", page)
        return printed, page.read_text(), cli("export", model, path, "-o", page)[1].split("; ")[-1]

    assert outputs(lines) == outputs(table)
    asking = write(lines.read_text() + '{"a": 2, "job": "y"}\n{"a": null, "job": "x", "d": "?"}\n')
    questions = [{"a": 2, "job": "y"}, {"a": None, "job": "x"}]
    assert cli(asking)[0].split() == Model.load(model).predict(questions)


@pytest.mark.parametrize(
    "text, message",
    [
        ('{"a": 1, "y": 0}\n{"a": 1, "y"\n', "line 2 is not JSON"),
        ('[{"a": 1, "y": 0},\n{"a": 2, "y": 1}', "line 2, column 17 is not JSON"),
        ('{"a": [1], "y": 0}\n{"a": [2], "y": 1}\n', "flatten it"),
    ],
)
def test_json_that_is_refused(cli, write, text, message):
    assert message in cli("cv", write(text), status=2)[1]


def test_a_fold_learns_from_its_own_rows_alone():
    X, y = problem(90, 2, 2, noise=2)
    records = [
        {"a": a**3, "b": None if i % 7 else b, "c": f"k{i % 31}"} for i, (a, b) in enumerate(X)
    ]
    model = Model(features=Features(curves=True, interactions="a:c"))
    folds = fold_numbers(y, 3)
    expected = []
    for k in range(3):
        kept, held = ([i for i in range(90) if (folds[i] == k) == side] for side in (False, True))
        model.fit([records[i] for i in kept], [y[i] for i in kept])
        expected.append(-model.loss([records[i] for i in held], [y[i] for i in held]))
    assert cross_val_score(model, records, y, cv=3, scoring="neg_log_loss") == approx(expected)


def test_a_datasets_rows_suit_its_model(write):
    path = write("x,job,note,y\n1,cook,,a\n2,,good day,a\n,clerk,bad,b\n9,clerk,bad day,b\n")
    data = read(path, text="note")
    for options in {}, {"features": Features(curves=True, interactions="x:job")}:
        model = data.fit(**options)
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            expected = model.predict_proba(csv.DictReader(io.StringIO(path.read_text())))
            assert model.predict_proba(data.X) == expected
            assert model.predict_proba(flat(stream(path, like=model))) == expected


def test_plain_numbers_never_meet_the_encoder():
    X, y = problem(30, 3, 2)
    calls = traced(lambda: Model().fit(X, y).predict(X))
    theirs = "records."
    assert calls and not [module for module, _ in calls if module.startswith(theirs)]
    encoded = {module for module, _ in traced(lambda: Model(features=Features()).fit(X, y))}
    assert {"records.encoder", "records.table"} <= encoded


@pytest.mark.parametrize(
    "options, message",
    [
        ({"drop": "none"}, "no column 'none'"),
        ({"drop": list(LOANS[0])}, "no column is left"),
        ({"text": "job", "interactions": "job:rate"}, "cannot be in an interaction"),
        ({"interactions": ["job"]}, "pair of columns"),
        ({"curves": "yes"}, "True or False"),
    ],
)
def test_choices_that_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        Model(features=Features(**options)).fit(LOANS, PAID)


@pytest.mark.parametrize("backend", ["lists", "packed"])
@pytest.mark.parametrize("n", [90, 1000])
@pytest.mark.parametrize("weighted", [False, True])
def test_an_empty_column_adds_nothing_at_any_size(backend, n, weighted):
    X, y = [{"x": i % 7} for i in range(n)], [i % 7 > 2 for i in range(n)]
    weights = [1 + i % 2 for i in range(n)] if weighted else None
    model = Model(features=Features(), backend=backend)
    expected = flat(model.fit(X, y, weights).predict_proba(X))
    with_note = [{"note": "", **record} for record in X]
    assert flat(model.fit(with_note, y, weights).predict_proba(with_note)) == approx(expected)

    with_note[0]["note"] = 5  # so that it is empty in one fold alone
    assert cross_val_score(model, with_note, y) == cross_val_score(model, X, y)


def test_train_takes_an_empty_column(trained):
    model, _ = trained("note,x,y\n" + "".join(f",{i % 7},{i % 7 > 2}\n" for i in range(1000)))
    assert model.coef_[0][0] == 0 and model.predict([{"note": "new", "x": 6}]) == ["True"]


def test_long_codes_keep_their_digits_in_any_type():
    import numpy as np
    import pandas as pd

    codes, features = [10**17, 10**17 + 1], Features(categorical="code")
    for kind in int, np.int64, Decimal:
        X = [{"code": kind(code), "job": "cook"} for code in codes]
        model = Model(features=features).fit(X, [0, 1])
        assert model.terms_[:2] == [f"code={code}" for code in codes]
    frame = pd.DataFrame({"code": codes, "job": "cook"})
    assert model.predict_proba([frame.iloc[1]]) == model.predict_proba(frame.iloc[[1]]).tolist()
    assert model.predict([frame.iloc[0], frame.iloc[1]]) == [0, 1]


def test_a_chosen_missing_value_holds_for_rows_of_plain_numbers_too(write):
    model = read(write("x,y\n1,a\n2,a\n-999,b\n9,b\n"), missing_values=[-999]).fit()
    assert model.predict_proba([[-999]]) == model.predict_proba([{"x": None}])

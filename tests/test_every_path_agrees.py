"""For messy tables, every way to train and to predict gives one answer, or one refusal."""

import csv
import io
import json
import random
from datetime import datetime, timedelta

import pandas as pd
import pytest
from pytest import approx
from support import defined, flat, run, runtime, traced

from softmaxlite import Features, InputError, Model
from softmaxlite.cli import main
from softmaxlite.export import write_predictor
from softmaxlite.formats import read, stream

NA_CELLS = ["", "NA", "?", ".", "null", "\\N"]
BAD_CELLS = ["abc", "12%", "2024-02-30", "1e999", "1,2,3", "é", "7", "E9", "e5", "7\xa0", "à"]
SMALL, LARGE = 24, 1100  # rows; with the second, every table goes to the fast backend
TOL = 1e-13


def moment(draw):
    return datetime(2023, 1, 1) + timedelta(minutes=draw.randrange(10**6))


CELLS = {
    "plain": lambda draw: f"{draw.gauss(0, 30):.2f}",
    "whole": lambda draw: str(draw.randrange(2000, 2012)),
    "money": lambda draw: draw.choice(["${:,.2f}", "({:,.2f})"]).format(draw.uniform(0, 5000)),
    "percent": lambda draw: f"{draw.uniform(0, 30):.1f}%",
    "level": lambda draw: draw.choice(["cook", "nurse", "a, b", 'q"', "médecin", "1.5", "E1"]),
    "code": lambda draw: draw.choice(["1", "2", "03", "True"]),
    "date": lambda draw: moment(draw).strftime(draw.choice(["%Y-%m-%d", "%d %b %Y"])),
    "time": lambda draw: moment(draw).isoformat(),
    "note": lambda draw: " ".join(draw.choices(["Good", "bad!", "NA", "naïve", "42", "+"], k=3)),
    "blank": lambda draw: "",
}
NEW_CELLS = {"code": ["2.0", "3", "TRUE", "9"], "level": ["pilot", "1.50"], "note": ["new"]}


def record(draw, kinds):
    cells = {x: draw.choice(NA_CELLS) if draw.random() < 0.1 else CELLS[x](draw) for x in kinds}
    return {name: draw.choice(["{}", "{}", " {} "]).format(cell) for name, cell in cells.items()}


def question(draw, kinds):
    cells = record(draw, draw.sample(kinds, len(kinds)))
    name = draw.choice(kinds)
    if draw.random() < 0.6:
        cells[name] = draw.choice(BAD_CELLS + 2 * NEW_CELLS.get(name, []))
    return {**cells, "y": "?"}


def as_file(records, form):
    if form == "jsonl":
        return "".join(json.dumps(x) + "\n" for x in records)
    text = io.StringIO()
    writer = csv.DictWriter(text, records[0], delimiter=form)
    writer.writeheader()
    writer.writerows(records)
    return text.getvalue()


def outcome(predict, *arguments):
    try:
        return list(predict(*arguments))
    except ValueError as error:
        return str(error)


class Case:
    """A random table with labels and weights, how to train on it, and some odd records to ask."""

    def __init__(self, seed, n=SMALL, *, has_features=True):
        draw = random.Random(seed)
        inferable = [kind for kind in CELLS if has_features or kind not in ("code", "note")]
        kinds = draw.sample(inferable, draw.randint(1, 6))
        self.X = [record(draw, kinds) for _ in range(n)]
        self.y = ["abc"[i % (2 + seed % 2)] for i in range(n)]
        self.weights = [draw.choice([0, 1, 2, 2.5]) for _ in self.y] if seed % 3 == 0 else None
        usable = [name for name in kinds if name != "note"]
        has_pair = len(usable) > 1 and draw.random() < 0.4
        pair = draw.sample(usable, 2) if has_pair else []
        self.options = {
            "text": sorted({"note"} & set(kinds)),
            "categorical": sorted({"code"} & set(kinds)),
            "curves": draw.random() < 0.4,
            "missing_indicators": draw.random() < 0.4,
            # Two dates would give thousands of terms, and a slow test.
            "interactions": [pair] if pair and set(pair) != {"date", "time"} else [],
        }
        if not has_features:
            self.options = {}
        self.questions = [question(draw, kinds) for _ in range(8)]
        self.form = draw.choice([",", "\t", "jsonl"])

    def fit(self, X=None, library=None, **options):
        library = library or {"Model": Model, "Features": Features}
        features = library["Features"](**self.options) if self.options else None
        model = library["Model"](features=features, tol=TOL, **options)
        return model.fit(self.X if X is None else X, self.y, self.weights)

    def file(self):
        extras = [{"n": x} for x in self.weights] if self.weights else [{}] * len(self.y)
        return as_file([{**x, **n, "y": y} for x, n, y in zip(self.X, extras, self.y)], self.form)

    def flags(self):
        options = self.options
        flags = ["--header", f"--tol={TOL}", *(["--weights=n"] if self.weights else [])]
        flags += [f"--{x.replace('_', '-')}" for x, value in options.items() if value is True]
        flags += [f"--{x}={name}" for x in ("text", "categorical") for name in options.get(x, ())]
        return flags + [f"--interactions={a}:{b}" for a, b in options.get("interactions", ())]


def through_json(rows):
    """Equal copies, which can have nothing hidden in them."""
    return json.loads(json.dumps(rows, default=list))


def printed_probabilities(text):
    return [float(cell) for line in text.splitlines()[1:] for cell in line.split(",")]


@pytest.mark.sweep
@pytest.mark.parametrize(
    "seed, n", [*((seed, SMALL) for seed in range(40)), *((seed, LARGE) for seed in range(40, 52))]
)
@pytest.mark.parametrize("has_features", [True, False])
def test_every_way_to_train_and_predict_agrees(
    cli, write, tmp_path, bundle_path, seed, n, has_features
):
    case = Case(seed, n, has_features=has_features)
    table, exported = write(case.file()), tmp_path / "p.py"
    in_python = case.fit()
    expected = flat(in_python.predict_proba(case.X))

    assert flat(case.fit(library=defined(bundle_path)).predict_proba(case.X)) == expected
    labelled = [{**x, "y": y} for x, y in zip(case.X, case.y)]
    again = Model(features=Features(**case.options), tol=TOL).fit(labelled, "y", case.weights)
    assert flat(again.predict_proba(case.X)) == expected
    assert flat(case.fit(pd.DataFrame(case.X)).predict_proba(case.X)) == expected

    in_python.save(tmp_path / "python")
    cli("train", table, *case.flags(), "-o", tmp_path / "file")
    for saved in tmp_path / "python", tmp_path / "file":
        loaded, label = Model.load(saved), ["--label", "y"]
        write_predictor(loaded, exported, max_bytes=10**9 if seed % 2 else None)  # short names
        predict_proba = defined(exported)["predict_proba"]
        read_rows = read(table, like=loaded, label="y").X
        answers = {
            "records": flat(loaded.predict_proba(case.X)),
            "one at a time": [p for x in case.X for p in loaded.predict_proba([x])[0]],
            "predict": printed_probabilities(cli("predict", saved, table, *label, "--proba")[0]),
            "read": flat(loaded.predict_proba(read_rows)),
            "JSON of what was read": flat(loaded.predict_proba(through_json(read_rows))),
            "stream": flat(loaded.predict_proba(flat(stream(table, like=loaded)))),
            "export": flat(map(predict_proba, case.X)),
            "export of what was read": flat(map(predict_proba, read_rows)),
        }
        for way, found in answers.items():
            assert found == approx(expected, abs=1e-9), (saved.name, way)


@pytest.mark.parametrize("seed", range(40, 46))
def test_the_two_sizes_are_on_each_side_of_the_switch_and_the_backends_agree(seed):
    def is_fast(case):
        return any(module.startswith("fast") for module, _ in traced(case.fit))

    small = Case(seed)
    small.options.update(curves=False, interactions=[])
    assert is_fast(Case(seed, LARGE)) and not is_fast(small)
    lists, packed = (Case(seed, 80).fit(C=1, backend=x) for x in ("lists", "packed"))
    assert lists.terms_ == packed.terms_
    assert flat(lists.predict_proba(small.X)) == approx(
        flat(packed.predict_proba(small.X)), abs=1e-5
    )


@pytest.mark.sweep
@pytest.mark.parametrize("seed", range(40))
@pytest.mark.parametrize("has_features", [True, False])
def test_an_odd_record_gets_one_answer_or_one_refusal(
    cli, capsys, write, tmp_path, seed, has_features
):
    case = Case(seed, has_features=has_features)
    saved, exported = tmp_path / "m", tmp_path / "p.py"
    cli("train", write(case.file()), *case.flags(), "-o", saved)
    cli("export", saved, "-o", exported)
    models, predictor = (Model.load(saved), case.fit()), defined(exported)

    for cells in case.questions:
        status = main(["predict", str(saved), str(write(as_file([cells], case.form))), "--proba"])
        out, err = capsys.readouterr()
        answer = outcome(predictor["predict_proba"], cells)
        if isinstance(answer, str):
            assert status == 2 and answer.partition(", ")[2] in err
            for model in models:
                with pytest.raises(InputError) as error:
                    model.predict([cells])
                assert str(error.value) == f"X[0]: {answer}"
        else:
            assert printed_probabilities(out) == approx(answer, abs=1e-9)
            for model in models:
                assert model.predict_proba([cells])[0] == approx(answer, abs=1e-9)


@pytest.mark.parametrize("seed", range(20))
def test_micropython_agrees(tmp_path, seed):
    case = Case(seed)
    model = case.fit()
    write_predictor(model, tmp_path / "predictor.py", max_bytes=10**9 if seed % 2 else None)
    script = (
        f"from predictor import *\nfor row in {case.questions!a}:\n"
        " try: print(predict_proba(row))\n except ValueError: print('null')"
    )
    lines = run(runtime("micropython"), "-c", script, cwd=tmp_path).splitlines()
    answers = [outcome(lambda x: model.predict_proba([x])[0], cells) for cells in case.questions]
    expected = [None if isinstance(x, str) else approx(x, abs=1e-9) for x in answers]
    assert list(map(json.loads, lines)) == expected

"""For messy tables, every way to predict gives the same probabilities, or the same refusal."""

import csv
import io
import json
import random
import warnings
from datetime import datetime, timedelta

import pytest
from pytest import approx
from support import defined, flat, run, runtime

from softmaxlite import Features, InputError, Model
from softmaxlite.cli import main
from softmaxlite.export import write_predictor
from softmaxlite.formats import read, stream

GAPS = ["", "NA", "?", ".", "null", "\\N"]
MISTAKES = ["abc", "12%", "2024-02-30", "1e999", "1,2,3", "é", "7"]


def moment(draw):
    return datetime(2023, 1, 1) + timedelta(minutes=draw.randrange(10**6))


CELLS = {
    "plain": lambda draw: f"{draw.gauss(0, 30):.2f}",
    "whole": lambda draw: str(draw.randrange(2000, 2012)),
    "money": lambda draw: draw.choice(["${:,.2f}", "({:,.2f})"]).format(draw.uniform(0, 5000)),
    "percent": lambda draw: f"{draw.uniform(0, 30):.1f}%",
    "level": lambda draw: draw.choice(["cook", "nurse", "a, b", 'q"', "médecin", "1.5"]),
    "code": lambda draw: draw.choice(["1", "2", "03", "True"]),
    "date": lambda draw: moment(draw).strftime(draw.choice(["%Y-%m-%d", "%d %b %Y"])),
    "time": lambda draw: moment(draw).isoformat(),
    "note": lambda draw: " ".join(draw.choices(["Good", "bad!", "NA", "naïve", "42"], k=3)),
}
LATER_CELLS = {"code": ["2.0", "3", "TRUE", "9"], "level": ["pilot", "1.50"], "note": ["new"]}


def record(draw, kinds):
    cells = {x: draw.choice(GAPS) if draw.random() < 0.1 else CELLS[x](draw) for x in kinds}
    return {name: draw.choice(["{}", "{}", " {} "]).format(cell) for name, cell in cells.items()}


def question(draw, kinds):
    cells = record(draw, draw.sample(kinds, len(kinds)))
    name = draw.choice(kinds)
    if draw.random() < 0.6:
        cells[name] = draw.choice(MISTAKES + 2 * LATER_CELLS.get(name, []))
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


def generated(seed):
    draw = random.Random(seed)
    kinds = draw.sample(list(CELLS), draw.randint(1, 6))
    records = [{**record(draw, kinds), "y": "abc"[i % (2 + seed % 2)]} for i in range(24)]
    usable = [name for name in kinds if name != "note"]
    features = Features(
        text={"note"} & set(kinds),
        categorical={"code"} & set(kinds),
        curves=draw.random() < 0.4,
        interactions=[draw.sample(usable, 2)] if len(usable) > 1 and draw.random() < 0.4 else [],
    )
    questions = [question(draw, kinds) for _ in range(8)]
    return records, features, questions, draw.choice([",", "\t", "jsonl"])


@pytest.mark.parametrize("seed", range(60))
def test_every_way_agrees(cli, capsys, write, tmp_path, seed):
    records, features, questions, form = generated(seed)
    table, saved, exported = write(as_file(records, form)), tmp_path / "m", tmp_path / "p.py"
    flags = ["--curves"] if features.curves else []
    flags += [f"--{x}={name}" for x in ("text", "categorical") for name in getattr(features, x)]
    flags += [f"--interactions={a}:{b}" for a, b in features.interactions]
    cli("train", table, "--header", *flags, "-o", saved)
    cli("export", saved, "-o", exported)
    loaded, predictor = Model.load(saved), defined(exported)
    features.drop = ("y",)
    fitted = Model(features=features).fit(records, [x["y"] for x in records])

    for cells in questions:
        later = write(as_file([cells], form), "later")
        status = main(["predict", str(saved), str(later), "--proba"])
        out, err = capsys.readouterr()
        answer = outcome(predictor["predict_proba"], cells)
        if isinstance(answer, str):
            assert status == 2 and answer.partition(", ")[2] in err
            for model in loaded, fitted:
                with pytest.raises(InputError) as error:
                    model.predict([cells])
                assert str(error.value) == f"X[0]: {answer}"
        else:
            assert list(map(float, out.splitlines()[1].split(","))) == approx(answer, abs=1e-9)
            assert loaded.predict_proba([cells])[0] == approx(answer, abs=1e-9)
            assert fitted.predict_proba([cells])[0] == approx(answer, abs=1e-6)

    expected = approx(flat(loaded.predict_proba(records)), abs=1e-9)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        for rows in read(table, like=loaded).X, flat(stream(table, like=loaded)):
            assert flat(loaded.predict_proba(rows)) == expected
            assert flat(map(predictor["predict_proba"], rows)) == expected


@pytest.mark.parametrize("seed", range(12))
def test_micropython_agrees(tmp_path, seed):
    records, features, questions, _ = generated(seed)
    features.drop = ("y",)
    model = Model(features=features).fit(records, [x["y"] for x in records])
    write_predictor(model, tmp_path / "predictor.py")
    script = (
        f"from predictor import *\nfor row in {questions!a}:\n"
        " try: print(predict_proba(row))\n except ValueError: print('null')"
    )
    lines = run(runtime("micropython"), "-c", script, cwd=tmp_path).splitlines()
    answers = [outcome(lambda x: model.predict_proba([x])[0], cells) for cells in questions]
    expected = [None if isinstance(x, str) else approx(x, abs=1e-9) for x in answers]
    assert list(map(json.loads, lines)) == expected

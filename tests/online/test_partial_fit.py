"""`partial_fit` and `train --online`. A converged fit is the truth that one pass must be near."""

import copy
import random
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from support import ROOT, corpus, defined, documents, flat, problem, streamed, traced

from softmaxlite import Features, FitWarning, InputError, Model
from softmaxlite.formats import read
from softmaxlite.model import fitted_of, options_of
from softmaxlite.storage import save


def numbers():
    X, y = problem(1500, 4, 3)
    X[300][1] = 9999999
    return [[1.7e9 + 1e4 * a, 1e-6 * b, c, d] for a, b, c, d in X], y


def records():
    X, y = problem(1500, 3, 2)
    rows = [{"a": f"${a:.2f}", "b": "xyz"[round(b) % 3], "c": f"{c:.2f}"} for a, b, c in X]
    rows[0]["a"] = ""
    return rows, y


KINDS = {
    "numbers": numbers,
    "records": records,
    "counts": lambda: documents(1500, 300, 5),
    "texts": lambda: corpus(1500, 5, 300),
}


@pytest.mark.sweep
@pytest.mark.parametrize("size", [1, 70, 1000])
@pytest.mark.parametrize("kind", KINDS)
def test_one_pass_is_near_a_fit(kind, size):
    X, y = KINDS[kind]()
    features = Features() if kind == "records" else None
    whole = Model(features=features).fit(X[:1000], y[:1000])
    online = streamed(Model(features=features), X[:1000], y[:1000], size)
    assert online.score(X[1000:], y[1000:]) > whole.score(X[1000:], y[1000:]) - 0.03
    assert online.loss(X[1000:], y[1000:]) < 1.2 * whole.loss(X[1000:], y[1000:])
    assert set(online.terms_) == set(whole.terms_) and online.stop_reason_ == "online"


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("begin", ["fit", "partial_fit"])
def test_a_loaded_model_goes_on_as_the_saved_one_does(tmp_path, kind, begin):
    X, y = KINDS[kind]()
    model = getattr(Model(features=Features() if kind == "records" else None), begin)(
        X[:250], y[:250]
    )
    before, coef = model.loss(X[1000:], y[1000:]), model.coef_
    model.save(tmp_path / "m.json")
    both = [
        streamed(x, X[250:1000], y[250:1000], 50) for x in (model, Model.load(tmp_path / "m.json"))
    ]
    assert both[0].coef_ == both[1].coef_ != coef
    assert model.loss(X[1000:], y[1000:]) < 1.01 * before


def test_a_version_1_model_goes_on(cli, tmp_path):
    folder, path = ROOT / "tests" / "fixtures", tmp_path / "m.json"
    for name, rows in ("", ".csv"), ("-text", ".tsv"), ("-libsvm", ".txt"):
        old, rows = folder / f"model-v1{name}.json", folder / f"model-v1{name}{rows}"
        cli("train", rows, "--resume", old, "--l1-ratio", 0, "-o", path)
        data = read(rows, like=Model.load(old))
        assert Model.load(path).loss(data.X, data.y) < Model.load(old).loss(data.X, data.y)


@pytest.mark.parametrize("first", ["a", "b", "ab", "bc", "ac", "bcd"])
def test_new_classes_and_levels_are_met(first):
    model = Model(features=Features()).partial_fit([{"k": x} for x in first * 5], [*first * 5])
    if len(first) > 1:
        model.fit([{"k": x} for x in first * 5], [*first * 5])
    model.partial_fit([{"k": x} for x in "abcd" * 10], [*"abcd" * 10], classes=["e"])
    assert model.classes_ == [*"abcde"] and len(model.coef_) == 5
    assert model.predict([{"k": x} for x in "abcd"]) == [*"abcd"]


def test_arrays_and_frames():
    X, y = problem(400, 3, 3)
    lists = streamed(Model(), X, y, 30)
    assert streamed(Model(), np.array(X), np.array(y), 30).coef_.tolist() == lists.coef_
    frame = pd.DataFrame(X, columns=[*"abc"])
    model = Model().partial_fit(frame[:30], y[:30])
    streamed(model, frame[[*"cab"]][30:], y[30:], 30)
    assert model.coef_.tolist() == lists.coef_ and model.terms_ == [*"abc"]


def test_weights_of_rows_and_classes_count():
    X, y = [[0]] * 1000, [i % 10 == 0 for i in range(1000)]
    plain, balanced = (streamed(Model(class_weight=x), X, y, 100) for x in (None, "balanced"))
    weighted = Model().partial_fit(X, y, sample_weight=[9 if x else 1 for x in y])
    found = [model.predict_proba([[0]])[0][1] for model in (plain, balanced, weighted)]
    assert found == approx([0.1, 0.5, 0.5], abs=0.04)


@pytest.mark.parametrize(
    "kind, bad", [("numbers", [1]), ("counts", {"new": 1, "w0": "x"}), ("texts", [1, 2])]
)
@pytest.mark.parametrize("n", [7, 300])
def test_a_bad_batch_changes_nothing(kind, bad, n):
    X, y = KINDS[kind]()
    model, twin = (Model().partial_fit(X[:n], y[:n]) for _ in range(2))
    bad = {"new": 1, "w0": float("inf")} if n == 7 and kind == "counts" else bad
    for rows, labels in ([*X[900:950], bad], [*y[:50], 99]), (X[900:950], y[:3]), ([], []):
        with pytest.raises(InputError):
            model.partial_fit(rows, labels)
    found = [x.partial_fit(X[500:600], y[500:600]).predict_proba(X[900:950]) for x in (model, twin)]
    assert flat(found[0]) == flat(found[1])


@pytest.mark.parametrize("size", [1, 10, 100])
@pytest.mark.parametrize("classes", [2, 3, 12])
def test_sorted_rows_are_warned_of_unless_they_are_one_batch(size, classes):
    X, y = documents(600, 100, classes)
    X, y = zip(*sorted(zip(X, y), key=lambda pair: pair[1]))
    with pytest.warns(FitWarning, match="sorted by class"):
        streamed(Model(), X, y, size)
    assert Model().partial_fit(X, y).score(X, y) > 0.7


def test_the_readable_bundle_learns_alike(readable_path):
    X, y = corpus(300, 3)
    models = Model(), defined(readable_path)["Model"]()
    assert streamed(models[0], X, y, 40).coef_ == streamed(models[1], X, y, 40).coef_


def lines(form, n, seed=0):
    draw = random.Random(seed)
    for _ in range(n):
        x, k = draw.random(), draw.randrange(2)
        label = int(x + k > 1)
        yield {
            "contest": f"{x} {k} {label}\n",
            "numbers": f"{x},{k},{label}\n",
            "table": f"{x},{'uv'[k]},{label}\n",
            "text": f"w{int(10 * x)} k{k},{label}\n",
            "libsvm": f"{label} 1:{x}{' 2:1' * k}\n",
            "jsonl": f'{{"x": {x}, "k": "{"uv"[k]}", "y": {label}}}\n',
        }[form]


@pytest.mark.parametrize("form", ["contest", "numbers", "table", "text", "libsvm", "jsonl"])
@pytest.mark.parametrize("shaped", [False, True])
def test_a_file_streams_and_resumes(cli, write, tmp_path, monkeypatch, form, shaped):
    monkeypatch.setattr("softmaxlite.formats.batches.BATCH_ROWS", 300)
    flags = ["--text", 1, "--no-header"] if form == "text" else []
    if shaped:
        flags += ["--ngrams", 2] if form == "text" else ["--curves"]
    path, new_rows = tmp_path / "m.json", write("".join(lines(form, 500, 1)), "new_rows")
    _, notice = cli("train", write("".join(lines(form, 700))), "--online", *flags, "-o", path)
    data = read(new_rows, like=Model.load(path))
    before = Model.load(path).loss(data.X, data.y)
    cli("train", new_rows, "--resume", path)
    assert "700 rows" in notice and Model.load(path).loss(data.X, data.y) < before < 0.1


def test_memory_does_not_grow_with_the_file(cli, write, tmp_path, monkeypatch):
    monkeypatch.setattr("softmaxlite.formats.batches.BATCH_ROWS", 500)
    peaks = []
    for n in 1500, 1500, 15_000:  # the first is for the imports
        path = write("".join(lines("table", n)))
        tracemalloc.start()
        cli("train", path, "--online", "-o", tmp_path / "m.json")
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.3 * peaks[1]


@pytest.mark.parametrize("flags", [["--C", "auto"], ["--time-limit", 1], ["--l1-ratio", 1]])
def test_what_does_not_go_online_is_refused(cli, write, tmp_path, flags):
    path = tmp_path / "m.json"
    _, error = cli("train", write("1 a\n2 b\n"), "--online", *flags, "-o", path, status=2)
    assert "online" in error and not path.exists()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("begin", ["fit", "partial_fit"])
def test_no_batch_changes_a_fitted_or_a_copy(tmp_path, kind, begin):
    X, y = KINDS[kind]()
    model = Model(features=Features() if kind == "records" else None)
    getattr(model, begin)(X[:250], y[:250])
    fitted, twin = fitted_of(model), copy.copy(model)

    def saved():
        twin.save(tmp_path / "twin")
        save(tmp_path / "fitted", fitted, options_of(model))
        return [(tmp_path / name).read_text() for name in ("twin", "fitted")]

    before = saved()
    model.partial_fit(X[250:600], [*y[250:599], 99])
    assert saved() == before and 99 in model.classes_


def test_learning_and_answering_in_turn_copies_nothing():
    X, y = KINDS["texts"]()
    model = Model().fit(X[:900], y[:900]).partial_fit(X[900:901], y[900:901])
    calls = traced(lambda: model.partial_fit(X[901:902], y[901:902]).predict(X[902:903]))
    assert ("online.learner", "learn") in calls and ("online.learner", "_copied") not in calls


def test_a_file_of_tiny_batches_keeps_its_columns(cli, write, tmp_path, monkeypatch):
    monkeypatch.setattr("softmaxlite.formats.batches.BATCH_ROWS", 5)
    rows = "".join(f"{i % 2 + 1};{i % 7},5;{i % 2}\n" for i in range(60))
    path, saved = write("code;x;y\n" + rows), tmp_path / "m"
    cli("train", path, "--online", "--categorical", "code", "-o", saved)
    assert Model.load(saved).features_ == {
        "code": "category, 2 levels",
        "x": "number, decimal commas",
    }
    assert cli("predict", saved, path)[0].split() == [*"01" * 30]

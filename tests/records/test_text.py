"""Weighted text, from the tokens to the export. scikit-learn's TF-IDF is the truth."""

import json
import unicodedata
import warnings
from itertools import count

import pytest
from pytest import approx
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from support import corpus, defined, flat, run, runtime, traced

from softmaxlite import Features, FitWarning, InputError, Model, words
from softmaxlite.export import write_predictor
from softmaxlite.formats import read
from softmaxlite.selection import choose_C

PAIRS = [("ok 😀", "ok 😡"), ("C++", "C#"), ("很好吃，送得快", "很难吃，送得慢"), ("上海", "海上")]  # noqa: RUF001
AWKWARD = ["", "Naïve café, 好吃好吃!", "👍🏽 ❤️you", "w1 w1 w1 🦄 w2", "ภาษาไทย w3_w4"]


@pytest.mark.sweep
@pytest.mark.parametrize("ngrams", [1, 2])
@pytest.mark.parametrize("classes", [2, 6])
@pytest.mark.parametrize("options", [{}, {"tol": 1e-10}, {"backend": "lists", "tol": 1e-10}])
def test_it_is_tf_idf_with_a_C_of_twenty(lib, options, classes, ngrams):
    texts, y = corpus(120, classes)
    X = TfidfVectorizer(sublinear_tf=True, ngram_range=(1, ngrams)).fit(texts[:90]).transform(texts)
    peer = LogisticRegression(C=20, tol=1e-10, max_iter=5000).fit(X[:90], y[:90])
    model = lib.Model(features=lib.Features(ngrams=ngrams), **options).fit(texts[:90], y[:90])
    error = 1e-4 if options else 0.02
    assert flat(model.predict_proba(texts)) == approx(peer.predict_proba(X).ravel(), abs=error)


@pytest.mark.parametrize("options", [{}, {"C": 0.01}, {"C": 100}, {"standardize": False}])
def test_the_dual_proves_its_gap_beside_other_columns(options):
    texts, y = corpus(150, 4)
    X = [{"t": t, "c": "abc"[i % 3], "n": 50 + i % 7 + y[i]} for i, t in enumerate(texts)]
    weights = [1 + i % 3 for i in range(150)]
    model, exact = (Model(features=Features("t"), tol=x, **options) for x in (None, 1e-10))
    calls = traced(lambda: model.fit(X, y, weights))
    assert ("fast.solvers.dual", "examine") in calls and model.converged_
    assert ("fast.solvers.newton", "iterates") not in calls or options
    optimum = exact.fit(X, y, weights).history_[-1].objective
    assert 1 - 1e-4 < model.history_[-1].objective / optimum < 1.001


def test_a_weight_is_so_many_copies():
    texts, y = corpus(30, 3)
    copied = Model(tol=1e-12).fit(texts[1:] + texts[1:5], y[1:] + y[1:5])
    weighted = Model(tol=1e-12).fit(texts, y, [0] + [2] * 4 + [1] * 25)
    assert flat(weighted.predict_proba(texts)) == approx(
        flat(copied.predict_proba(texts)), abs=1e-5
    )


@pytest.mark.parametrize("pair", PAIRS)
def test_these_are_told_apart(lib, pair):
    model = lib.Model().fit(pair, [0, 1])
    assert model.predict_proba(pair[:1])[0][0] > 0.6 < model.predict_proba(pair[1:])[0][1]


def test_words_are_as_they_were():
    assert words("好吃 C++ 😀 c", prefix="t:") == {"t:好吃": 1, "t:c": 2}


@pytest.mark.parametrize("options", [{"l1_ratio": 0.5}, {"solver": "gd", "C": 1e9}])
def test_other_solvers_take_texts(options):
    texts, y = corpus(60, 3)
    model = Model(**options).fit([*texts, None], [*y, 0])
    assert model.score(texts, y) > 0.9 and len(model.predict([None, ""])) == 2


def test_cross_validation_learns_the_words_of_each_fold():
    choice = choose_C(Model(), *corpus(200, 3), Cs=[0.01, 1], cv=3)
    assert choice.C == 1 and 0.5 < choice.accuracy < 0.95


@pytest.mark.parametrize("ngrams", [1, 2])
@pytest.mark.parametrize("others", [{}, {"n": 1}])
def test_saved_and_exported_models_agree(tmp_path, ngrams, others):
    texts, y = corpus(40, 3)
    X = [{"t": text, **others} for text in [*texts, *AWKWARD, *flat(PAIRS)]]
    model = Model(features=Features("t", ngrams=ngrams)).fit(X[::2], (y * 2)[: len(X) : 2])
    model.save(tmp_path / "m.json")
    expected = model.predict_proba(X)
    assert Model.load(tmp_path / "m.json").predict_proba(X) == expected
    write_predictor(model, tmp_path / "p.py")
    exported = defined(tmp_path / "p.py")["predict_proba"]
    assert flat(map(exported, X)) == approx(flat(expected), abs=1e-12)
    with open(tmp_path / "p.py", "a", encoding="utf-8") as file:
        file.write(f"print([predict_proba(x) for x in {X[::2]!r}])")
    found = json.loads(run(runtime("micropython"), tmp_path / "p.py"))
    assert flat(found) == approx(flat(expected[::2]), abs=1e-9)


@pytest.fixture
def table(write):
    texts, y = corpus(300, 3)
    return write("".join(f"{text}!,c{label}\n" for text, label in zip(texts, y))), texts


@pytest.mark.parametrize("budget", [9000, 12_000])
def test_a_small_export_says_truly_how_often_it_agrees(table, tmp_path, budget):
    path, texts = table
    model, rows = read(path, text=1).fit(), texts
    notice = write_predictor(model, tmp_path / "p.py", max_bytes=budget, X=rows)
    answers = map(defined(tmp_path / "p.py")["predict"], rows)
    agreement = sum(a == b for a, b in zip(answers, model.predict(rows))) / len(rows)
    assert f"{agreement:.2%}" in notice and agreement > 0.7


@pytest.mark.parametrize("options", [{}, {"features": Features(ngrams=2)}])
def test_a_model_from_a_file_takes_texts_and_its_own_rows(table, tmp_path, options):
    path, texts = table
    data = read(path, text=1)
    data.fit(**options).save(tmp_path / "m.json")
    model = Model.load(tmp_path / "m.json")
    assert model.predict_proba(data.X) == model.predict_proba([f"{x}!" for x in texts])
    with pytest.raises(InputError, match="the text itself"):
        model.predict([words("column1")])


@pytest.mark.parametrize("delimiter", [",", "\t"])
@pytest.mark.parametrize("header", ["", "text,label\n"])
def test_a_line_to_predict_is_a_whole_text(cli, write, tmp_path, delimiter, header):
    rows = (header + "good one,up\nwell well,down\nso good,up\nwell no,down\n").replace(
        ",", delimiter
    )
    flags = "--text", 1, "--header" if header else "--no-header"
    cli("train", write(rows), *flags, "-o", tmp_path / "m.json")
    whole, labelled = "well, so good one\nno\n", header + "so good one,down\nno,?\n"
    for questions in whole, header[:4] + "\n" + whole, labelled:
        path = write(questions.replace(",", delimiter), "questions")
        assert cli("predict", tmp_path / "m.json", path)[0] == "up\ndown\n"


def test_a_time_limit_gives_a_model_wherever_it_strikes(monkeypatch):
    texts, y = corpus(600, 3)
    accuracies = []
    for limit in 1, 300, 1500, 4000, 100_000:
        ticks = count()
        monkeypatch.setattr("softmaxlite.training.perf_counter", ticks.__next__)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", FitWarning)
            model = Model(time_limit=limit).fit(texts, y)
        assert next(ticks) <= limit + 10 and model.converged_ == (limit == 100_000)
        accuracies.append(model.score(texts, y))
    assert accuracies[:4] == sorted(accuracies[:4]) and accuracies[3] > 0.9


def test_bad_choices(cli, write):
    with pytest.raises(InputError, match="ngrams"):
        Features(ngrams=0)
    assert "--text" in cli("cv", write("1 a\n2 b\n"), "--ngrams", 2, status=2)[1]


@pytest.mark.parametrize(
    "known, asked",
    [
        ("영화가", "영화는"),
        ("영화가", unicodedata.normalize("NFD", "영화간")),
        ("iyi", "İYİ"),
        ("ışık", "IŞIK"),  # noqa: RUF001
        ("كتاب", "كِتَابٌ"),
        ("كِتَابٌ", "كتـــاب"),
        ("abc", "\uff21\uff22\uff23"),
    ],
)
def test_spellings_of_a_word_share_terms(known, asked, tmp_path):
    model = Model().fit([known, "other", "words"], [1, 0, 0])
    write_predictor(model, tmp_path / "p.py")
    [probabilities] = model.predict_proba([asked])
    assert probabilities[1] > 0.6
    assert defined(tmp_path / "p.py")["predict_proba"](asked) == approx(probabilities)

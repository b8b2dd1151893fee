"""Programs written against commit 02d9d97: every name, argument, flag and field of its manual.

Each returns what it saw. results.json is what they saw at that commit, recorded with

    PYTHONPATH=<that commit's src> python tests/release/usage.py > tests/release/results.json

Neither file is rewritten to suit a later release. Only what the manual promises is looked at:
optima and answers, but not a solver's path (descent's aside) or the wording of a message.
"""

import copy
import csv
import gzip
import importlib
import inspect
import io
import json
import os
import pickle
import random
import runpy
import subprocess
import sys
import tempfile
import warnings
from array import array
from contextlib import redirect_stderr, redirect_stdout
from math import inf, nan
from pathlib import Path

import softmaxlite
from softmaxlite import FitWarning, InputError, Model, sigmoid, softmax, words
from softmaxlite.bundle import write_bundle
from softmaxlite.check import check_gradient
from softmaxlite.cli import main
from softmaxlite.export import write_predictor
from softmaxlite.formats import Dataset, read, read_contest, read_idx, stream
from softmaxlite.inference import Summary, summarize
from softmaxlite.linalg import dot, matvec
from softmaxlite.metrics import (
    Evaluation,
    confusion_matrix,
    evaluate,
    f1_score,
    precision_score,
    recall_score,
)
from softmaxlite.report import write_report
from softmaxlite.selection import Choice, choose_C, cross_val_score
from softmaxlite.softmax import cross_entropy

HERE = Path(__file__).resolve().parent
FIXTURES = HERE.parent / "fixtures"
EXAMPLE = HERE.parent.parent / "examples" / "example.txt"
IMAGES, LABELS = FIXTURES / "model-v1-idx.images", FIXTURES / "model-v1-idx.labels"

draw = random.Random(0).random
X = [[round(4 * draw(), 2), round(100 * draw()), round(draw() - 0.5, 3)] for _ in range(60)]
Y = ["aaaabbcccc"[int(u + v / 50 + 4 * draw())] for u, v, _ in X]
TWO = [int(label == "b") for label in Y]
WEIGHTS = [1 + i % 3 for i in range(60)]
MAPPINGS = [{"u": u, "size": "big" if v > 50 else "small", 7: w} for u, v, w in X]
TABLE = "id,u,v,code,y\n" + "".join(
    f"{i},{u},{v},{i % 3},{label}\n" for i, ((u, v, _), label) in enumerate(zip(X, Y))
)

PROGRAMS = {}


def program(function):
    PROGRAMS[function.__name__] = function
    return function


def run(name):
    """A program's results as JSON has them. It runs in an empty folder."""
    home = os.getcwd()
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore", FitWarning)
        os.chdir(folder)
        try:
            return json.loads(json.dumps(PROGRAMS[name]()))
        finally:
            os.chdir(home)


def command(*arguments, status=0):
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
        assert main(list(map(str, arguments))) == status, err.getvalue()
    return out.getvalue()


def python(*arguments, stdin=""):
    env = {**os.environ, "PYTHONPATH": str(Path(softmaxlite.__file__).resolve().parent.parent)}
    return subprocess.check_output([sys.executable, *arguments], input=stdin, text=True, env=env)


def written(name, text, encoding="utf-8"):
    Path(name).write_text(text, encoding)
    return name


def attributes(model):
    names = "classes_ coef_ intercept_ terms_ n_features_in_ converged_ stop_reason_".split()
    return {name: getattr(model, name) for name in names}


def fields(result, count):
    """A result by name, and by position: it unpacks into as many values as it did."""
    assert len(tuple(result)) == count and str(result)
    return {"named": result._asdict(), "unpacked": list(result)}


def probabilities_in(text):
    header, *rows = csv.reader(text.splitlines())
    return [header, *([float(cell) for cell in row] for row in rows)]


@program
def signatures():
    """For each argument: its place if it has one, and its default."""
    public = {
        "": "Model softmax sigmoid words",
        ".formats": "read stream read_contest read_idx",
        ".metrics": "precision_score recall_score f1_score confusion_matrix evaluate",
        ".selection": "cross_val_score choose_C",
        ".inference": "summarize",
        ".report": "write_report",
        ".export": "write_predictor",
        ".bundle": "write_bundle",
        ".check": "check_gradient",
        ".linalg": "dot matvec",
        ".softmax": "cross_entropy",
    }
    functions = {
        name: getattr(importlib.import_module("softmaxlite" + module), name)
        for module, names in public.items()
        for name in names.split()
    }
    methods = """fit predict predict_proba predict_log_proba decision_function loss score save load
    from_weights get_params set_params"""
    functions.update({f"Model.{name}": getattr(Model(), name) for name in methods.split()})
    return {
        name: {
            x.name: [place if x.kind == x.POSITIONAL_OR_KEYWORD else None, repr(x.default)]
            for place, x in enumerate(inspect.signature(function).parameters.values())
            if x.kind != x.VAR_KEYWORD
        }
        for name, function in functions.items()
    }


@program
def small_functions():
    return [
        softmax(scores=[1000, 999, -1000]),
        sigmoid(score=0.833),
        words(text="Große STRASSE, it's 这家店很好吃 C++ x_2 😀"),
        dot([1, 2], [3, 4]),
        matvec([[1, 0], [-1, -1]], [2, 1]),
        cross_entropy([0, -800, 3], 1),
        check_gradient(function=lambda w: w[0] ** 2, gradient=lambda w: [w[0]], point=[3.0]),
        [issubclass(InputError, ValueError), issubclass(FitWarning, Warning)],
    ]


@program
def options():
    tight = {"solver": "lbfgs", "tol": 1e-15}
    choices = [
        {},
        {"C": 0.1},
        {"C": inf},
        {"C": 0.3, "l1_ratio": 0.5},
        {"C": 0.3, "l1_ratio": 0.5, **tight},
        {"standardize": False},
        {"fit_intercept": False},
        {"class_weight": "balanced"},
        {"solver": "newton", "backend": "lists"},
        {"solver": "newton", "backend": "packed"},
        {"backend": "lists", **tight},
        {"backend": "packed", **tight},
        {"time_limit": 1000, "max_iter": 50},
    ]
    results = {
        f"{choice}, {len(set(y))} classes": attributes(Model(**choice).fit(X, y))
        for choice in choices
        for y in (Y, TWO)
    }
    results["class weights"] = attributes(Model(class_weight={"a": 3}).fit(X, Y, WEIGHTS))
    return results


@program
def descent():
    rows = [[u, v / 100, w] for u, v, w in X]
    choices = [
        {"C": inf},
        {"learning_rate": 0.3, "stop": "gradient", "random_state": 5},
        {"stop": "gradient", "tol": 0.05, "fit_intercept": False},
        {"max_iter": 3, "backend": "packed"},
        {"missing": "median"},
    ]
    results = []
    for choice in choices:
        last = [None, 0.5, 0] if "missing" in choice else rows[-1]
        model = Model(solver="gd", **choice).fit([*rows[:-1], last], Y)
        steps = [[step.iteration, step.objective] for step in model.history_[:3]]
        results.append([attributes(model), model.n_iter_, steps, model.predict_proba([last])])
    return results


@program
def kinds_of_row():
    whole = [[round(50 * u), v] for u, v, _ in X]
    kinds = [tuple, bytes, lambda row: array("H", row)]
    with_missing = [[None, 1, 0], [nan, 90, 0], *X[2:]]
    mapped = Model().fit(MAPPINGS, Y)
    return [
        [attributes(Model().fit(map(kind, whole), Y)) for kind in kinds],
        Model(missing="median").fit(with_missing, Y).predict_proba(with_missing[:3]),
        attributes(mapped),
        mapped.predict_proba([{}, {"u": 1, "size": "new", "other": 4}]),
        attributes(Model().fit(map(words, ["WIN a prize now", "lunch at noon?"]), [True, False])),
        [Model().fit([[0], [1]], y).predict([[0], [1]]) for y in ([2.5, -1.5], [10, 2])],
    ]


@program
def methods():
    results = []
    for y in Y, TWO:
        model = Model().fit(X=X, y=y, sample_weight=WEIGHTS, feature_names=["u", "v", "w"])
        model.save(path="model.json")
        twins = (
            Model.load(path="model.json"),
            pickle.loads(pickle.dumps(model)),
            copy.deepcopy(model),
        )
        results += [
            attributes(model),
            model.predict(X=X),
            model.predict_proba(X=X[:3]),
            model.predict_log_proba(X=X[:3]),
            model.decision_function(X=X[:3]),
            model.loss(X=X, y=y, sample_weight=WEIGHTS),
            model.score(X=X, y=y, sample_weight=WEIGHTS),
            [twin.predict_proba(X) == model.predict_proba(X) for twin in twins],
        ]
    given = Model.from_weights(coef=[[2.5, -5]], intercept=[0.1], classes=["bad", "good"])
    changed = Model().set_params(C=3, solver="gd").get_params()
    return [results, attributes(given), given.predict_proba([[1, 1]]), changed]


@program
def stopping():
    steps = []

    def callback(step):
        iteration, objective, seconds = step
        assert (iteration, objective, seconds) == (step.iteration, step.objective, step.seconds)
        steps.append(step)
        return iteration == 2

    stopped = Model().fit(X, Y, callback=callback)
    held = X[20:], Y[20:]
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        models = [
            stopped,
            Model(1e4, solver="lbfgs").fit(X[:20], Y[:20], validation=held),
            Model(max_iter=1).fit(X, Y),
            Model(time_limit=1e-9).fit(X, Y),
            Model(inf).fit([[0], [1]], [0, 1]),
            Model().fit([[0], [1]], ["ok", "ok"]),
        ]
    return [
        [[model.stop_reason_, model.converged_] for model in models],
        [stopped.history_ == steps, stopped.n_iter_],
        [warning.category is FitWarning for warning in caught],
    ]


@program
def readers():
    data = read(source=written("table.csv", TABLE), drop="id", categorical="code", label="y")
    model = data.fit(C=2)
    asking = written("new.csv", "y;code;v;u\n?;1;20;0,5\nb;2;NA;3,5\n")
    like = read(asking, like=model)
    with open(asking, "rb") as file:
        streamed = [model.predict_proba(rows) for rows in stream(source=file, like=model)]
    plain = read(io.BytesIO(gzip.compress(TABLE.encode())), format="table", header=True)
    sparse = read(FIXTURES / "model-v1-libsvm.txt")
    return [
        [isinstance(data, Dataset), isinstance(data.notice, str), data.feature_names],
        [data.X[:2], data.y, data.unlabelled, attributes(model)],
        [like.y, model.predict_proba(like.X), model.predict_proba(like.unlabelled), streamed],
        [plain.feature_names, list(plain.X[1])],
        [sparse.X, sparse.y, sparse.unlabelled],
        read_contest(lines=["1 2 yes", "3 4 no", "5 6 ?"]),
        [list(map(list, read_idx(source=IMAGES))), read_idx(LABELS)],
    ]


@program
def metrics():
    model = Model().fit(X, Y)
    answers, result = model.predict(X), evaluate(model=model, X=X, y=Y)
    scores = [precision_score, recall_score, f1_score]
    averages = ["macro", "weighted", "micro", None]
    return [
        [score(y_true=Y, y_pred=answers, average=x) for score in scores for x in averages],
        [score(TWO, TWO[::-1], pos_label=0, average="binary") for score in scores],
        confusion_matrix(y_true=Y, y_pred=answers, labels=["c", "a"]),
        [isinstance(result, Evaluation), fields(result, 8)],
    ]


@program
def selection():
    choice = choose_C(model=Model(), X=X, y=Y, sample_weight=WEIGHTS, Cs=[0.1, 1, 10], cv=3)
    return [
        cross_val_score(Model(), X, Y),
        cross_val_score(model=Model(random_state=3), X=X, y=Y, cv=3, scoring="neg_log_loss"),
        [isinstance(choice, Choice), fields(choice, 6)],
    ]


@program
def inference():
    named = summarize(X=[[nan, 1, 0], *X[1:]], y=Y, feature_names=["u", "v", "w"], base="b")
    return [isinstance(named, Summary), fields(named, 19), fields(summarize(MAPPINGS, TWO), 19)]


@program
def writers():
    model, texts = Model().fit(X, Y), Model().fit(map(words, ["a prize", "at noon"]), [1, 0])
    write_report(model=model, X=X, y=Y, path="page.html")
    notice = write_predictor(model=model, path="small.py", max_bytes=9000, X=X)
    write_predictor(texts, "texts.py")
    write_bundle(path="library.py", main=False)
    small, reader, library = map(runpy.run_path, ["small.py", "texts.py", "library.py"])
    names = "Model words softmax sigmoid read_contest InputError FitWarning".split()
    return [
        ["<svg" in Path("page.html").read_text("utf-8"), isinstance(notice, str)],
        [small["CLASSES"], small["predict"](X[0]), small["predict_proba"](X[0])],
        [reader["words"]("A prize", prefix="x:"), reader["predict"](reader["words"]("prize"))],
        [[name in library for name in names], attributes(library["Model"](C=2).fit(X, Y))],
    ]


@program
def commands():
    table = [written("table.csv", TABLE), "--drop", "id", "--categorical", "code"]
    command("train", *table, "-o", "model.json")
    command("report", "model.json", "table.csv", "--output", "page.html")
    command("export", "model.json", "table.csv", "-o", "small.py", "--max-bytes", 20_000)
    command("bundle", "-o", "solution.py")
    command("bundle", "-o", "library.py", "--no-main")
    example = EXAMPLE.read_text()
    return {
        "label": [command(EXAMPLE), command("label", EXAMPLE, "--C", "auto", "--folds", 3)],
        "standard input": [python("-m", "softmaxlite", *x, stdin=example) for x in ([], ["-"])],
        "predict": command("predict", "model.json", "table.csv"),
        "proba": probabilities_in(command("predict", "model.json", "table.csv", "--proba"))[:4],
        "evaluate": json.loads(command("evaluate", "model.json", "table.csv", "--json")),
        "cv": json.loads(command("cv", *table, "--folds", 3, "--json")),
        "one C": json.loads(command("cv", *table, "--C", 2, "--json")),
        "summary": json.loads(command("summary", *table, "--base", "c", "--json")),
        "report": "<svg" in Path("page.html").read_text("utf-8"),
        "export": runpy.run_path("small.py")["predict_proba"]({"u": 1, "v": 9, "code": "2"}),
        "bundle": [python("-I", name, stdin=example) for name in ("solution.py", "library.py")],
        "bad input": command("absent.txt", status=2),
        "help": "--time-limit" in python("-m", "softmaxlite", "train", "--help"),
        "version": python("-m", "softmaxlite", "--version").split()[0],
    }


@program
def model_flags():
    results = {}
    for flags in [
        "--C inf --standardize --fit-intercept --missing error",
        "--C 0.5 --l1-ratio 0.5 --no-standardize --no-fit-intercept --missing median",
        "--class-weight balanced --solver lbfgs --backend packed --tol 1e-15",
        "--class-weight a=3,b=1 --max-iter 40 --time-limit 1000",
        "--solver gd --learning-rate 0.0001 --stop gradient --random-state 4 --max-iter 5",
    ]:
        command("train", written("table.csv", TABLE), "--drop", "id", "-o", "m", *flags.split())
        model = Model.load("m")
        results[flags] = [{k: repr(x) for k, x in model.get_params().items()}, attributes(model)]
    return results


@program
def data_flags():
    cases = [
        ("1 a\n9 b\n8 ?", "--format contest"),
        ("1 a\n9 b\n? a\n8 ?", "--format table"),
        ("1 1:1\n-1 2:1\n? 2:1", "--format libsvm"),
        ("y,x\na,1\nb,9\n?,8", "--label y"),
        ("a,1,5\nb,9,1\n?,8,9", "--label 1 --drop 3 --no-header"),
        ("1,2,y\n1,1,a\n9,9,b\n8,8,?", "--header"),
        ("t,y\nwin a prize,spam\nsee you soon,ham\na prize,?", "--text t"),
        ("c,y\n1,a\n2,b\n3,a\n2,?", "--categorical c"),
        ("x:y\n1:a\n9:b\n8:?", "--delimiter :"),
        ("x\ty\n1,100\ta\n9,5\tb\n8\t?", "--delimiter tab --decimal ,"),
        ("x y\n1.5 a\n9 b\n8 ?", "--delimiter space --decimal ."),
    ]
    results = {flags: command(written("data", text), *flags.split()) for text, flags in cases}
    results["cp1252"] = command(written("data", "1 a\n9 é\n8 ?", "cp1252"), "--encoding", "cp1252")
    command("train", IMAGES, "--format", "idx", "--labels", LABELS, "-o", "model.json")
    return {**results, "idx": command("predict", "model.json", IMAGES)}


@program
def version_1_files():
    """Each file was trained, at that commit, on the data of the same name."""
    results = {}
    for name, data, flags in [
        ("model-v1", "model-v1.csv", {}),
        ("model-v1-text", "model-v1-text.tsv", {}),
        ("model-v1-libsvm", "model-v1-libsvm.txt", {}),
        ("model-v1-idx", IMAGES, {"labels": LABELS}),
    ]:
        path = FIXTURES / f"{name}.json"
        model = Model.load(path)
        rows = read(FIXTURES / data, like=model, **flags).X
        model.save("again.json")
        results[name] = {
            "attributes": attributes(model),
            "options": model.get_params(),
            "history": model.history_,
            "rows": model.predict_proba(rows),
            "command": probabilities_in(command("predict", path, FIXTURES / data, "--proba")),
            "saved again": probabilities_in(
                command("predict", "again.json", FIXTURES / data, "--proba")
            ),
        }
    texts = Model.load(FIXTURES / "model-v1-text.json")
    return {**results, "words": texts.predict_proba(map(words, ["很好吃", "好吃", "Cold, LATE"]))}


if __name__ == "__main__":
    lines = (f'"{name}": {json.dumps(run(name), ensure_ascii=False)}' for name in PROGRAMS)
    print("{\n" + ",\n".join(lines) + "\n}")

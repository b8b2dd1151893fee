"""A program written from the manual of the last release, e7acb84.

Each part returns what it saw. results.json is what they saw at that commit, recorded with

    PYTHONPATH=<that commit's src> python tests/release/usage.py > tests/release/results.json

Only what the manual promises is looked at: optima and answers, but not a solver's path (descent's
aside), the weights of online learning, or the wording of a message.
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

import numpy as np
import pandas as pd
from sklearn.model_selection import GridSearchCV

import softmaxlite
from softmaxlite import Features, FitWarning, InputError, Model, sigmoid, softmax, words
from softmaxlite.bundle import write_bundle
from softmaxlite.check import check_gradient
from softmaxlite.cli import main
from softmaxlite.export import write_predictor
from softmaxlite.fitted import Evidence
from softmaxlite.formats import Dataset, read, read_contest, read_idx, stream
from softmaxlite.inference import Summary, summarize
from softmaxlite.linalg import Dense, add_scaled, dot, matvec, transpose
from softmaxlite.metrics import (
    Evaluation,
    accuracy_score,
    average_precision_score,
    confusion_matrix,
    evaluate,
    f1_score,
    log_loss,
    precision_score,
    recall_score,
    roc_auc_score,
    roc_curve,
)
from softmaxlite.objective import Objective, Penalty, Point
from softmaxlite.report import write_report
from softmaxlite.selection import Choice, choose_C, cross_val_score, forward_folds
from softmaxlite.softmax import cross_entropy
from softmaxlite.solvers.online import learn_row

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


def fields(result):
    """All of a result's fields and attributes, by name."""
    assert str(result)
    names = [name for name in dir(result) if not name.startswith("_")]
    return {name: getattr(result, name) for name in names if not callable(getattr(result, name))}


def probabilities_in(text):
    header, *rows = csv.reader(text.splitlines())
    return [header, *([float(cell) for cell in row] for row in rows)]


@program
def signatures():
    """For each argument: its place if it has one, and its default."""
    public = {
        "": "Model Features softmax sigmoid words",
        ".formats": "read stream read_contest read_idx",
        ".metrics": "precision_score recall_score f1_score confusion_matrix evaluate"
        " accuracy_score log_loss roc_curve roc_auc_score average_precision_score",
        ".selection": "cross_val_score choose_C forward_folds",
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
    from_weights get_params set_params partial_fit explain"""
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
        mapped.predict_proba([{"u": 1, "size": "new", 7: 0, "other": 4}]),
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
        assert len(step.coef) == len(step.intercept)
        steps.append((step.iteration, step.objective, step.seconds))
        return step.iteration == 2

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
        [list(data.X[:2]), data.y, list(data.unlabelled), attributes(model)],
        [like.y, model.predict_proba(like.X), model.predict_proba(like.unlabelled), streamed],
        [plain.feature_names, list(plain.X[1])],
        [list(sparse.X), sparse.y, list(sparse.unlabelled)],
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
        [isinstance(result, Evaluation), fields(result)],
    ]


@program
def selection():
    choice = choose_C(model=Model(), X=X, y=Y, sample_weight=WEIGHTS, Cs=[0.1, 1, 10], cv=3)
    return [
        cross_val_score(Model(), X, Y),
        cross_val_score(model=Model(random_state=3), X=X, y=Y, cv=3, scoring="neg_log_loss"),
        [isinstance(choice, Choice), fields(choice)],
    ]


@program
def inference():
    named = summarize(X=[[nan, 1, 0], *X[1:]], y=Y, feature_names=["u", "v", "w"], base="b")
    return [isinstance(named, Summary), fields(named), fields(summarize(MAPPINGS, TWO))]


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


PHRASES = ["Paid on time!", "late again, sorry", "好吃 C++", "no reply", "on time, again", ""]


def loan(draw):
    amount, age = round(3000 * draw(), 2), round(20 + 50 * draw())
    job, phrase = int(3 * draw()), int(6 * draw())
    record = {
        "amount": f"${amount:,.2f}",
        "age": "NA" if draw() < 0.1 else str(age),
        "job": ["cook", "clerk", "nurse"][job],
        "code": str(1 + int(3 * draw())),
        "opened": f"2024-0{3 + int(2 * draw())}-{10 + int(9 * draw())}",
        "note": PHRASES[phrase],
    }
    risk = amount / 1500 - age / 45 + (job == 0) + (phrase in (1, 3)) + 3 * draw()
    return record, "late" if risk > 2.2 else "paid"


_draw = random.Random(1).random
LOANS, STATUS = map(list, zip(*[loan(_draw) for _ in range(80)]))
NOTES = [record["note"] for record in LOANS]
NUMBERS = [[round(4 * _draw(), 2), round(9 * _draw())] for _ in range(80)]
SIZES = ["aabbbccccc"[int(u + v / 3 + 2 * _draw())] for u, v in NUMBERS]
COUNTS = [1 + i % 3 for i in range(80)]
NEW_LOANS = [
    {**LOANS[0], "job": "pilot", "age": None, "note": "unheard of, but late"},
    {**LOANS[1], "amount": 950, "code": 2.0, "job": " cook "},
    LOANS[2],
]
FEW = {"drop": ["note", "opened"]}
ALL_KINDS = {"text": "note", "categorical": "code"}


def only(*names, rows=LOANS):
    return [{name: record[name] for name in names} for record in rows]


def write_files():
    with open("loans.csv", "w", newline="", encoding="utf-8") as file:
        rows = ([*record.values(), label] for record, label in zip(LOANS, STATUS))
        csv.writer(file).writerows([[*LOANS[0], "status"], *rows])
    objects = ({**record, "status": label} for record, label in zip(LOANS, STATUS))
    written("loans.jsonl", "".join(json.dumps(x) + "\n" for x in objects))
    rows = list(zip(NUMBERS, SIZES, COUNTS))
    written("numbers.csv", "u,v,size\n" + "".join(f"{u},{v},{y}\n" for (u, v), y, _ in rows))
    written("counted.csv", "u,v,n,y\n" + "".join(f"{u},{v},{n},{y}\n" for (u, v), y, n in rows))
    german = (f"{u};{v};{y}\n".replace(".", ",") for (u, v), y, _ in rows)
    written("german.csv", "u;v;size\n" + "".join(german))
    written("numbers.txt", "".join(f"{u} {v} {y}\n" for (u, v), y, _ in rows))
    sparse = (f"{ord(y) - 97} 3:{u}" + (f" 8:{v}\n" if v else "\n") for (u, v), y, _ in rows)
    written("numbers.svm", "".join(sparse))
    written("notes.tsv", "note\tstatus\n" + "".join(f"{x}\t{y}\n" for x, y in zip(NOTES, STATUS)))


def refuses(action, *arguments):
    try:
        action(*arguments)
    except InputError:
        return True
    return False


def described(model, rows):
    found = {"features_": model.features_, "probabilities": model.predict_proba(rows)}
    return {**attributes(model), **found}


def rows_of(text):
    return list(csv.reader(text.splitlines()))


@program
def lesson_imports():
    weights, evidence = [[0.0]], Evidence(units=[1], for_weights=[[1]], for_biases=[0])
    losses = [learn_row(weights, [0.0], evidence, {0: 2}, label=1, repeat=1) for _ in range(3)]
    columns = Dense(transpose([[1.0, 1.0], [3.0, 1.0]]))
    objective = Objective(columns, [0, 1], [0.5, 0.5], Penalty(ridge=[0.1, 0.0], lasso=[]))
    point = Point(*objective.at(add_scaled([0.0] * objective.width, 0.5, [1, -1])))
    return [losses, weights, evidence.for_weights, point]


@program
def raw_records():
    choices = {
        "every kind": Features(**ALL_KINDS),
        "dropped": Features(drop=["note", "opened"]),
        "curves": Features(drop=["note", "opened"], curves=True),
        "interactions": Features(drop=["note", "opened"], interactions=["age:job", "age:amount"]),
        "missing values": Features(drop=["note", "opened"], missing_values=["NA", "nurse"]),
    }
    results = {
        name: described(Model(features=features).fit(LOANS, STATUS, COUNTS), NEW_LOANS)
        for name, features in choices.items()
    }
    cells = [["1.200,5", "03/04/2024 10:00"], ["950", "05/04/2024 18:30"], ["(35)", ""]]
    model = Model(features=Features(decimal=",", day_first=True))
    model.fit(cells, [0, 1, 1], feature_names=["fee", "at"])
    results["sequences"] = described(model, [["1.000", "4 April 2024"], {"fee": 3, "at": None}])
    strict = Model(features=Features(drop="note"), missing="error")
    results["refusals"] = [refuses(model.predict, [{"fee": 1}]), refuses(strict.fit, LOANS, STATUS)]
    results["options"] = Features(text="a") == Features(["a"])
    return results


@program
def texts():
    questions = ["LATE, so late", "好吃", "", "on time"]
    pairs = Model(features=Features(text="note", ngrams=2)).fit(only("note"), STATUS)
    return [described(Model().fit(NOTES, STATUS), questions), described(pairs, questions)]


@program
def explanations():
    features = Features(**ALL_KINDS, drop="opened", interactions="age:job")
    models = Model(features=features).fit(LOANS, STATUS), Model().fit(NUMBERS, SIZES)
    reasons = [model.explain(row=row) for model, row in zip(models, [LOANS[5], NUMBERS[0]])]
    return [[x.label, x.against, x.base, dict(x.reasons), x.reasons[0]] for x in reasons]


@program
def online_learning():
    model = Model().partial_fit(X=["a late goal", "rates rose"], y=["sport", "money"])
    model.partial_fit(["rain at last"], ["weather"], classes=["art"], sample_weight=[2])
    table = Model(features=Features(**ALL_KINDS, drop="opened"))
    for start in range(0, 80, 20):
        table.partial_fit(LOANS[start : start + 20], STATUS[start : start + 20])
    resumed = Model().fit(NUMBERS[:60], SIZES[:60]).partial_fit(NUMBERS[60:], SIZES[60:])
    write_files()
    command("train", "numbers.csv", "--online", "-o", "m.json")
    command("train", "numbers.csv", "--resume", "m.json", "-o", "again.json")
    command("train", "numbers.csv", "--resume", "m.json")
    return [
        [model.classes_, model.predict(["more rain", "what a goal"])],
        [model.stop_reason_, model.converged_, len(model.history_)],
        [table.features_, table.score(LOANS, STATUS) > 0.7],
        [
            x.predict([[0, 0], [4, 9]])
            for x in (resumed, *map(Model.load, ["m.json", "again.json"]))
        ],
    ]


@program
def datasets():
    write_files()
    results = {}
    for name in "loans.csv", "loans.jsonl":
        data = read(name, **ALL_KINDS)
        model = data.fit()
        like = read(name, like=model)
        streamed = [model.predict_proba(rows)[:3] for rows in stream(name, like=model)]
        results[name] = [data.y[:3], data.weights, described(model, NEW_LOANS)]
        results[name] += [model.predict_proba(data.X[:3]), model.score(like.X, like.y), streamed]
    counted = read("counted.csv", weights="n")
    plain = read("loans.csv", drop=["note", "opened"], missing_values=["NA"], day_first=False)
    return {
        **results,
        "weights": [counted.weights[:4], counted.feature_names, attributes(counted.fit())],
        "strict": refuses(plain.fit(features=Features()).predict, only("amount", "job")),
        "curves": described(read("numbers.txt").fit(features=Features(curves=True)), NUMBERS[:2]),
    }


@program
def judging():
    features = Features(drop=["note", "opened"])
    model = Model(features=features).fit(LOANS, STATUS)
    result = evaluate(model, LOANS, STATUS, COUNTS, threshold=0.3, positive="late")
    late = [p for p, _ in model.predict_proba(LOANS)]
    by_class = Model().fit(NUMBERS, SIZES).predict_proba(NUMBERS)
    choice = choose_C(Model(features=features), LOANS, STATUS, Cs=[0.1, 1], cv=3)
    page = {"sample_weight": COUNTS, "threshold": 0.3, "positive": "late"}
    write_report(model, LOANS, STATUS, "page.html", **page)
    return [
        fields(result),
        roc_auc_score(y_true=STATUS, y_score=late, sample_weight=COUNTS),
        roc_auc_score(SIZES, by_class, labels=["a", "b", "c"]),
        average_precision_score(y_true=STATUS, y_score=late, pos_label="late"),
        fields(choice),
        cross_val_score(Model(), NOTES, STATUS, cv=3, scoring="neg_log_loss"),
        "<svg" in Path("page.html").read_text("utf-8"),
    ]


@program
def summaries():
    features = Features(drop=["note", "opened"], interactions="age:job")
    summary = summarize(LOANS, STATUS, COUNTS, features=features, reference={"code": 2})
    firth = summarize([[0, 0], [1, 2], [2, 4], [3, 6]], [0, 0, 1, 1], firth=True)
    return [fields(summary), fields(firth)]


@program
def exports():
    features = Features(**ALL_KINDS, curves=True, interactions="age:job")
    write_predictor(Model(features=features).fit(LOANS, STATUS), "loans.py")
    write_predictor(Model().fit(NOTES, STATUS), "notes.py", max_bytes=20_000, X=NOTES)
    loans, notes = map(runpy.run_path, ["loans.py", "notes.py"])
    return [
        [loans["CLASSES"], [loans["predict_proba"](record) for record in NEW_LOANS]],
        notes["predict"]("late again"),
    ]


USES_A_BUNDLE = """
import json
names = Features, FitWarning, InputError, Model, read_contest, sigmoid, softmax, words
model = Model(C=1, features=Features()).fit([{"fee": "$5"}, {"fee": "$900"}], ["low", "high"])
results = [model.predict_proba([{"fee": 7}]), Model(C=1).fit(["a b", "c"], [0, 1]).predict(["c"])]
try:
    results.append(Model(C=1).partial_fit(["a b", "c"], [0, 1]).predict(["c"]))
except ImportError:
    results.append("left out")
print(json.dumps([results, read_contest(["1 a", "2 ?"]), Model.__module__.split(".")[0]]))
"""


@program
def bundles():
    results = {}
    for flags in "", "--online", "--readable", "--readable --online":
        command("bundle", "-o", "solution.py", *flags.split())
        command("bundle", "-o", "library.py", "--no-main", *flags.split())
        written("pasted.py", Path("library.py").read_text("ascii") + USES_A_BUNDLE)
        answers = python("-I", "-S", "solution.py", stdin=EXAMPLE.read_text())
        results[flags] = [answers, json.loads(python("-I", "-S", "pasted.py"))]
    write_bundle("library.py", main=False, readable=True, online=True)
    return {**results, "no exec": "exec" not in Path("library.py").read_text("ascii")}


@program
def commands_on_records():
    write_files()
    table = ["loans.csv", "--text", "note", "--categorical", "code", "--day-first"]
    numeric = ["loans.csv", "--drop", "note,opened", "--missing-values", "NA"]
    command("train", *table, "--ngrams", 2, "--curves", "--interactions", "age:job", "-o", "m")
    command("train", "loans.jsonl", "--format", "jsonl", "--text", "note", "-o", "j")
    command("train", "counted.csv", "--weights", "n", "-o", "w")
    rule = ["--threshold", 0.3, "--positive", "late"]
    command("report", "m", "loans.csv", *rule, "-o", "page.html")
    command("export", "m", "loans.csv", "-o", "small.py")
    summary = ["summary", *numeric, "--reference", "job=nurse,code=2", "--firth", "--json"]
    scored = command("predict", "m", "loans.csv", "--keep", "job,amount", "--explain", *rule)
    return {
        "proba": probabilities_in(command("predict", "m", "loans.csv", "--proba"))[:4],
        "another format": probabilities_in(command("predict", "m", "loans.jsonl", "--proba"))[:4],
        "jsonl": probabilities_in(command("predict", "j", "loans.jsonl", "--proba"))[:4],
        "scored": rows_of(scored)[:4],
        "evaluate": json.loads(command("evaluate", "m", "loans.csv", *rule, "--json")),
        "weights": json.loads(command("evaluate", "w", "counted.csv", "--weights", "n", "--json")),
        "cv": json.loads(command("cv", *numeric, "--curves", "--C", 1, "--folds", 3, "--json")),
        "summary": json.loads(command(*summary)),
        "export": runpy.run_path("small.py")["predict_proba"](LOANS[0]),
        "report": "<svg" in Path("page.html").read_text("utf-8"),
    }


@program
def thresholds_and_auto():
    model = Model("auto", threshold=0.3, positive="late", features=Features(**FEW))
    file = io.BytesIO()
    model.fit(LOANS, STATUS).save(file)
    loaded = Model.load(io.BytesIO(file.getvalue())).set_params(features__curves=True)
    indicated = Model(features=Features(**FEW, missing_indicators=True)).fit(LOANS, STATUS)
    return [model.C_, loaded.predict(LOANS), repr(loaded.features), described(indicated, NEW_LOANS)]


@program
def scores_of_probabilities():
    p, answers = [0.1, 0.6, 0.5, 0.9], [0, 1, 1, 1]
    return [
        accuracy_score([0, 0, 1, 1], answers, normalize=False, sample_weight=[1, 2, 3, 4]),
        log_loss([0, 0, 1, 1], p, normalize=False, labels=[0, 1]),
        roc_curve([0, 0, 1, 1], p, pos_label=1, drop_intermediate=False),
    ]


@program
def folds_and_sandwiches():
    groups, folds = [i % 8 for i in range(60)], forward_folds(range(60), n_folds=2)
    return [
        cross_val_score(Model(), X, TWO, scoring="roc_auc", groups=groups, cv=3),
        cross_val_score(Model(), X, Y, cv=folds, scoring=lambda model, X, y: model.loss(X, y)),
        fields(summarize(X, TWO, robust=True)),
        fields(summarize(X, TWO, WEIGHTS, cluster=groups, survey=True)),
    ]


@program
def commands_on_folds():
    write_files()
    table, few = written("table.csv", TABLE), ["loans.csv", "--drop", "note,opened"]
    command("train", table, "--groups", "id", "--C", "auto", "-o", "m")
    threshold = ["--threshold", 0.4, "--positive", "paid"]
    command("train", *few, "--missing-indicators", *threshold, "-o", "t")
    sure = ["--min-probability", 0.6]
    return [
        json.loads(command("cv", table, "--ordered-by", "id", "--folds", 2, "--C", 1, "--json")),
        json.loads(command("summary", table, "--cluster", "id", "--json")),
        json.loads(command("evaluate", "m", table, *sure, "--json")),
        [row[::2] for row in rows_of(command("predict", "m", table, "--top", 2, *sure))[:5]],
        command("predict", "t", "loans.csv"),
    ]


@program
def other_libraries():
    frame = pd.DataFrame(X, columns=["u", "v", "w"])
    model, mixed = Model().fit(frame, np.array(Y)), frame.assign(c=pd.Categorical(TWO[::-1]))
    search = GridSearchCV(Model(), {"C": [0.01, 1]}, scoring="neg_log_loss", cv=3)
    return [
        [model.coef_.tolist(), model.feature_names_in_.tolist(), model.n_features_in_],
        model.predict(frame[["w", "v", "u"]]).tolist(),
        Model().fit(mixed, Y).predict_proba(mixed[:3]).tolist(),
        search.fit(np.array(X), np.array(Y)).best_params_,
    ]


@program
def a_bundled_script():
    script = "from softmaxlite import Model\nprint(Model().fit([[0], [1]], [0, 1]).predict([[2]]))"
    write_bundle("submit.py", script=written("mine.py", script), without=["fast", "records"])
    return python("-I", "-S", "submit.py")


def attempt(action):
    """What it gives, or else the kind of its error."""
    try:
        return action()
    except (Exception, SystemExit) as error:
        return type(error).__name__


@program
def one_step_each():
    """Small things that the manual allowed, each on its own, so that one cannot hide another."""
    write_files()
    numbers, table = read("numbers.csv"), read("loans.csv", **ALL_KINDS)
    model, named = table.fit(), [{"u": u, "v": v} for u, v in NUMBERS]
    command("train", "numbers.csv", "-o", "m")
    steps, frame = [], pd.DataFrame(named)
    Model().fit(NUMBERS, SIZES, callback=steps.append)
    flags = pd.DataFrame({"flag": [label == "b" for label in Y[::-1]]})
    counted = {**only("amount", "age", "job", "code", "opened")[0], **words("no reply", "note:")}

    def edited():
        numbers.X[0][0] += 50
        return numbers.fit().coef_

    def exported(model, name, **options):
        write_predictor(model, "small.py", **options)
        return name in runpy.run_path("small.py")

    def bundled_without_records():
        script = "import softmaxlite\nsoftmaxlite.Model().fit([{1: 'a'}, {1: 'b'}], [0, 1])"
        write_bundle("submit.py", script=written("mine.py", script), without="records")
        return subprocess.run([sys.executable, "-I", "submit.py"], capture_output=True).returncode

    actions = {
        "numbers in strings": lambda: Model().fit(only("age"), STATUS).terms_[:2],
        "an absent key": lambda: Model().fit(named, SIZES).predict([{"u": 1}]),
        "an absent key in sparse rows": lambda: Model().fit([{1: 1}, {2: 1}], [0, 1]).predict([{}]),
        "an absent column": lambda: model.predict(only("amount", "job")[:1]),
        "a frame's features": lambda: Model().fit(frame, SIZES).features_,
        "a frame with no names": lambda: Model().fit(pd.DataFrame(NUMBERS), SIZES).terms_,
        "a missing cell in a frame": lambda: Model().fit(frame.shift(), SIZES).converged_,
        "booleans in a frame": lambda: Model(features=Features()).fit(flags, Y).terms_,
        "booleans in mappings": lambda: Model().fit(flags.to_dict("records"), Y).terms_,
        "a label among the features": lambda: Model().fit([{"y": y} for y in Y], Y).converged_,
        "the default of missing": lambda: Model().missing,
        "the rows of a file": lambda: table.X[0],
        "an edit": edited,
        "counts for a text": lambda: model.predict([counted]),
        "strings of numbers as labels": lambda: Model().fit([[0], [1]], ["10", "9"]).classes_,
        "an evaluation unpacks": lambda: len(evaluate(Model().fit(X, Y), X, Y)),
        "a choice unpacks": lambda: len(choose_C(Model(), X, Y, Cs=[1])),
        "a summary unpacks": lambda: len(summarize(X, TWO)),
        "a step unpacks": lambda: len(steps[0]),
        "seconds in a file": lambda: Model.load("m").history_[0].seconds > 0,
        "the version of a file": lambda: json.loads(Path("m").read_text())["version"],
        "a small export of a table": lambda: exported(Model.load("m"), "predict", max_bytes=2500),
        "an export with no checks": lambda: exported(Model().fit(X, Y), "predict", max_bytes=1500),
        "words in an export": lambda: exported(Model().fit(NOTES, STATUS), "words"),
        "a flag that is ignored": lambda: command("predict", "m", "numbers.csv", "--drop", "u")[0],
        "a flag with no effect": lambda: command(EXAMPLE, "--folds", 3),
        "mappings without records": bundled_without_records,
    }
    return {name: attempt(action) for name, action in actions.items()}


if __name__ == "__main__":
    lines = (f'"{name}": {json.dumps(run(name), ensure_ascii=False)}' for name in PROGRAMS)
    print("{\n" + ",\n".join(lines) + "\n}")

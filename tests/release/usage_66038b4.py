"""Programs written against commit 66038b4: what its manual added to that of usage.py.

results_66038b4.json is what they saw at that commit, and fixtures/model-v2-*.json are models that
it saved. Both were recorded with

    PYTHONPATH=<that commit's src> python tests/release/usage_66038b4.py

None of them is rewritten to suit a later release. The manual promises no exact weights from online
learning, so only its answers are looked at. A saved model must keep its exact probabilities.
"""

import csv
import inspect
import io
import json
import random
import runpy
import warnings
from pathlib import Path

from usage import (
    EXAMPLE,
    FIXTURES,
    HERE,
    PROGRAMS,
    attributes,
    command,
    fields,
    probabilities_in,
    program,
    python,
    run,
    written,
)

from softmaxlite import Features, FitWarning, InputError, Model, words
from softmaxlite.bundle import write_bundle
from softmaxlite.export import write_predictor
from softmaxlite.fitted import Evidence
from softmaxlite.formats import read, stream
from softmaxlite.inference import summarize
from softmaxlite.linalg import Dense, add_scaled, transpose
from softmaxlite.metrics import average_precision_score, evaluate, roc_auc_score
from softmaxlite.objective import Objective, Penalty, Point
from softmaxlite.report import write_report
from softmaxlite.selection import choose_C, cross_val_score
from softmaxlite.solvers.online import learn_row

EARLIER = set(PROGRAMS)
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
FUTURE_LOAN = {**LOANS[3], "opened": "2026-01-05 14:30"}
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
def later_signatures():
    functions = [Features, Model, Model().partial_fit, Model().explain, roc_auc_score]
    functions += [average_precision_score, evaluate, summarize, write_report, write_bundle]
    return {
        function.__name__: {
            x.name: [place if x.kind == x.POSITIONAL_OR_KEYWORD else None, repr(x.default)]
            for place, x in enumerate(inspect.signature(function).parameters.values())
        }
        for function in functions
    }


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
    results["options"] = [Model(features=Features()).missing, Features(text="a") == Features(["a"])]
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
        results[name] = [data.X[:3], data.y[:3], data.weights, described(model, NEW_LOANS)]
        results[name] += [model.predict_proba(data.X[:3]), model.score(like.X, like.y), streamed]
        counted = {
            **only("amount", "age", "job", "code", "opened")[0],
            **words("no reply", "note:"),
        }
        results[name] += [model.predict_proba([counted])]
    counted = read("counted.csv", weights="n")
    edited = read("numbers.csv")
    edited.X[0][0] += 50
    plain = read("loans.csv", drop=["note", "opened"], missing_values=["NA"], day_first=False)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        lacking = plain.fit().predict_proba(only("amount", "job", "code")[:1])
    return {
        **results,
        "weights": [counted.weights[:4], counted.feature_names, attributes(counted.fit())],
        "edited": attributes(edited.fit()),
        "absent": [lacking, [x.category is FitWarning for x in caught]],
        "strict": refuses(plain.fit(features=Features()).predict, only("amount", "job")),
        "curves": described(read("numbers.txt").fit(features=Features(curves=True)), NUMBERS[:2]),
    }


@program
def judging():
    features = Features(drop=["note", "opened"])
    model = Model(features=features).fit(LOANS, STATUS)
    result = evaluate(model, LOANS, STATUS, COUNTS, threshold=0.3, positive="late")
    names = "auc average_precision baseline_accuracy baseline_loss positive threshold thresholds"
    late = [p for p, _ in model.predict_proba(LOANS)]
    by_class = Model().fit(NUMBERS, SIZES).predict_proba(NUMBERS)
    choice = choose_C(Model(features=features), LOANS, STATUS, Cs=[0.1, 1], cv=3)
    page = {"sample_weight": COUNTS, "threshold": 0.3, "positive": "late"}
    write_report(model, LOANS, STATUS, "page.html", **page)
    return [
        [fields(result, 8), {name: getattr(result, name) for name in names.split()}],
        roc_auc_score(y_true=STATUS, y_score=late, sample_weight=COUNTS),
        roc_auc_score(SIZES, by_class, labels=["a", "b", "c"]),
        average_precision_score(y_true=STATUS, y_score=late, pos_label="late"),
        [
            fields(choice, 6),
            choice.auc,
            choice.aucs,
            choice.baseline_accuracy,
            choice.baseline_loss,
        ],
        cross_val_score(Model(), NOTES, STATUS, cv=3, scoring="neg_log_loss"),
        "<svg" in Path("page.html").read_text("utf-8"),
    ]


@program
def summaries():
    features = Features(drop=["note", "opened"], interactions="age:job")
    summary = summarize(LOANS, STATUS, COUNTS, features=features, reference={"code": 2})
    firth = summarize([[0, 0], [1, 2], [2, 4], [3, 6]], [0, 0, 1, 1], firth=True)
    return [[fields(x, 19), x.odds_ratio_conf_int, x.omitted, x.firth] for x in (summary, firth)]


@program
def exports():
    features = Features(**ALL_KINDS, curves=True, interactions="age:job")
    write_predictor(Model(features=features).fit(LOANS, STATUS), "loans.py")
    write_predictor(Model().fit(NOTES, STATUS), "notes.py", max_bytes=20_000, X=NOTES)
    loans, notes = map(runpy.run_path, ["loans.py", "notes.py"])
    return [
        [loans["CLASSES"], [loans["predict_proba"](record) for record in NEW_LOANS]],
        [notes["predict"]("late again"), notes["words"]("A prize", prefix="x:")],
    ]


USES_A_BUNDLE = """
import json
names = Features, FitWarning, InputError, Model, read_contest, sigmoid, softmax, words
model = Model(features=Features()).fit([{"fee": "$5"}, {"fee": "$900"}], ["low", "high"])
results = [model.predict_proba([{"fee": 7}]), Model().fit(["a b", "c"], [0, 1]).predict(["c"])]
try:
    results.append(Model().partial_fit(["a b", "c"], [0, 1]).predict(["c"]))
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
def later_commands():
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


# A version 2 model for every kind of encoder: its data file, and the flags that trained it.
TRAINED = {
    "table": ("loans.csv", "--text note --categorical code"),
    "table-curves": ("loans.csv", "--text note --curves --interactions age:job"),
    "table-ngrams": ("loans.csv", "--text note --ngrams 2"),
    "table-numbers": ("numbers.csv", ""),
    "table-commas": ("german.csv", "--curves"),
    "table-text": ("notes.tsv", "--text note"),
    "jsonl": ("loans.jsonl", "--text note"),
    "contest-curves": ("numbers.txt", "--curves"),
    "libsvm-curves": ("numbers.svm", "--curves"),
    "online-table": ("loans.csv", "--text note --online"),
    "online-contest": ("numbers.txt", "--online"),
}
# And those from Python: how each was made, and rows to ask it about.
FITTED = {
    "records": (
        lambda: Model(features=Features(**ALL_KINDS, curves=True, interactions="opened:job")).fit(
            [{**record, "blank": ""} for record in LOANS], STATUS
        ),
        [{**record, "blank": "x"} for record in [*NEW_LOANS, FUTURE_LOAN]],
    ),
    "sequences": (lambda: Model(features=Features()).fit(NUMBERS, SIZES), [["1.5", None]]),
    "texts": (lambda: Model().fit(NOTES, STATUS), PHRASES),
    "online-texts": (lambda: Model().partial_fit(NOTES, STATUS), PHRASES),
    "online-numbers": (lambda: Model().partial_fit(NUMBERS, SIZES), NUMBERS[:3]),
}


def fixture(name):
    return FIXTURES / f"model-v2-{name}.json"


def write_fixtures():
    write_files()
    for name, (data, flags) in TRAINED.items():
        command("train", data, *flags.split(), "-o", fixture(name))
    for name, (fit, _) in FITTED.items():
        fit().save(fixture(name))


def opened(name, rows):
    model = Model.load(fixture(name))
    model.save("again.json")
    options = {name: repr(value) for name, value in model.get_params().items()}
    again = Model.load("again.json").predict_proba(rows)
    return {**described(model, rows), "options": options, "history": model.history_, "again": again}


@program
def version_2_files():
    write_files()
    results = {name: opened(name, rows) for name, (_, rows) in FITTED.items()}
    for name, (data, _) in TRAINED.items():
        rows = read(data, like=Model.load(fixture(name))).X[:3]
        if data.startswith("loans"):
            rows += [*NEW_LOANS, FUTURE_LOAN]
        results[name] = opened(name, rows)
        results[name]["command"] = probabilities_in(
            command("predict", fixture(name), data, "--proba")
        )[:4]
    resumed = Model.load(fixture("online-numbers")).partial_fit(NUMBERS, SIZES)
    counted = [words("late again"), words("好吃")]
    return {
        **results,
        "resumed": resumed.predict([[0, 0], [4, 9]]),
        "counts": Model.load(fixture("table-text")).predict_proba(counted),
        "binary file": read(io.BytesIO(b"1 3:2\n"), like=Model.load(fixture("libsvm-curves"))).X,
    }


if __name__ == "__main__":
    names = [name for name in PROGRAMS if name not in EARLIER]
    program(write_fixtures)
    run("write_fixtures")
    lines = (f'"{name}": {json.dumps(run(name), ensure_ascii=False)}' for name in names)
    (HERE / "results_66038b4.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")

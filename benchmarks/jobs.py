"""What is measured: `python jobs.py NAME JSON`. Each job imports only what its user would."""

import json
import random
import sys
import time
import warnings

import sets

CELL_OPTIONS = {"L1": {"l1_ratio": 1}, "weak penalty": {"C": 10_000}}


def timed(function, *arguments, **options):
    began = time.perf_counter()
    return function(*arguments, **options), time.perf_counter() - began


def weights(model):
    return {"coef": model.coef_, "intercept": model.intercept_}


def peak_megabytes():
    with open("/proc/self/status") as status:  # getrusage would count the parent's memory too
        return next(int(line.split()[1]) // 1024 for line in status if line.startswith("VmHWM"))


def ours(name):
    from softmaxlite.formats import read

    train, test, flags = sets.SETS[name]
    data = read(sets.path(train), **flags)
    model, seconds = timed(data.fit)
    held = test and read(sets.path(test), like=model)
    accuracy = held and model.score(held.X, held.y)
    fitted = {"terms": model.terms_, "C": model.C_, **weights(model)}
    return {"fit": seconds, "accuracy": accuracy, "converged": model.converged_, **fitted}


def peer(name, solver):
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    X, y, held = sets.arrays(name)
    if solver == "liblinear" and name in sets.SPARSE:  # it refuses 64-bit indices
        X.indices, X.indptr = X.indices.astype("int32"), X.indptr.astype("int32")
    steps = [LogisticRegression(solver=solver)]
    if name in sets.DENSE:
        from sklearn.preprocessing import StandardScaler

        steps.insert(0, StandardScaler())
    model, seconds = timed(make_pipeline(*steps).fit, X, y)
    accuracy = held and model.score(*held)
    return {"fit": seconds, "accuracy": accuracy, **weights(steps[-1])}


def ours_wide(name):
    from softmaxlite import Model
    from softmaxlite.formats import read

    if name in sets.WIDE:
        model = read(sets.path(sets.WIDE[name][0]), **sets.WIDE[name][2]).fit()
    else:
        model = Model().fit(*sets.embeddings(*sets.EMBEDDINGS[name]))
    return {"converged": model.converged_}


def peer_wide(name):
    import numpy as np
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    if name == "Khan":
        cells = np.loadtxt(sets.path(sets.WIDE[name][0]), delimiter=",", skiprows=1)
        X, y = cells[:, :-1], cells[:, -1]
    elif name == "USPS":
        cells = np.loadtxt(sets.path(sets.WIDE[name][0]))
        X, y = cells[:, 1:], cells[:, 0]
    else:
        arrays = np.load(sets.path(sets.EMBEDDED))
        kept = sets.first_of_each(arrays["y_train"].tolist(), *sets.EMBEDDINGS[name])
        X, y = arrays["X_train"][kept].astype(float), arrays["y_train"][kept]
    return {"fit": timed(make_pipeline(StandardScaler(), LogisticRegression()).fit, X, y)[1]}


def cell_weights(n, option):
    draw = random.Random(0)
    if option == "uneven weights":
        return [10 ** draw.uniform(-6, 6) for _ in range(n)]
    return [draw.lognormvariate(0, 1) for _ in range(n)] if option == "weights" else None


def ours_cell(file, kind, option):
    """A cell of the grid. Validation holds out the last fifth of the rows."""
    from softmaxlite import Model
    from softmaxlite.formats import read

    flags = {"text": "text"} if "text" in kind else {"categorical": "id"} if "id" in kind else {}
    data = read(file, **flags)
    if "weights" in option:
        model = Model().fit(data.X, data.y, cell_weights(len(data.y), option))
    elif option == "validation":
        X, y, n = data.X, data.y, len(data.y) * 4 // 5
        model = Model().fit(X[:n], y[:n], validation=(X[n:], y[n:]))
    else:
        model = data.fit(**CELL_OPTIONS.get(option, {}))
    return {"converged": model.stop_reason_ in ("converged", "validation")}


def peer_cell(file, kind, option):
    """It has no validation, so then it just fits the same four fifths of the rows."""
    from sklearn.linear_model import LogisticRegression

    X, y, encoder = sets.cell_arrays(file, kind)
    n = len(y) * 4 // 5 if option == "validation" else len(y)
    model = LogisticRegression(solver="saga" if option == "L1" else "lbfgs")
    model.set_params(**CELL_OPTIONS.get(option, {}))
    weights = cell_weights(n, option)
    X = encoder.fit_transform(X[:n]) if encoder else X[:n]
    return {"fit": timed(model.fit, X, y[:n], sample_weight=weights)[1]}


def peer_pipeline(numbers):
    from sklearn.compose import make_column_transformer
    from sklearn.impute import SimpleImputer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder, StandardScaler

    encoder = make_column_transformer(
        (make_pipeline(SimpleImputer(strategy="median"), StandardScaler()), numbers),
        remainder=OneHotEncoder(handle_unknown="ignore"),
    )
    return make_pipeline(encoder, LogisticRegression())


def peer_csv(name):
    import pandas as pd

    file, _, flags = sets.CSV[name]
    header = None if name == "adult" else 0
    table = pd.read_csv(sets.path(file), header=header, skipinitialspace=True).rename(columns=str)
    y, X = table.pop(table.columns[-1]), table.drop(columns=flags.get("drop", []))
    peer_pipeline(list(X.select_dtypes("number"))).fit(X, y)
    return {}


def curved(name, features):
    """With `features` None, the straight model."""
    from softmaxlite import Features, Model

    train, held = sets.held_out(name)
    model = Model(missing="median", features=features and Features(**features))
    _, seconds = timed(model.fit, *train)
    return {"fit": seconds, "accuracy": model.score(*held)}


def boosted(name):
    import pandas as pd
    from sklearn.ensemble import HistGradientBoostingClassifier

    (X, y), (held, held_y) = sets.held_out(name)
    table = pd.DataFrame([dict(x) if hasattr(x, "keys") else list(x) for x in [*X, *held]])
    table = table.astype(dict.fromkeys(table.select_dtypes(exclude="number"), "category"))
    model, seconds = timed(HistGradientBoostingClassifier(random_state=0).fit, table[: len(X)], y)
    return {"fit": seconds, "accuracy": model.score(table[len(X) :], held_y)}


def one_record(who):
    """Ours is handed strings. The peer is spared their conversion, but must make its frame."""
    from timeit import repeat

    X, y = sets.records(2000)
    if who == "ours":
        from softmaxlite import Features, Model

        model, make, record = Model(features=Features()).fit(X, y), list, X[0]
    else:
        from pandas import DataFrame as make

        numbers = [name for name in X[0] if name.startswith("n")]
        X = [{**row, **{name: float(row[name] or "nan") for name in numbers}} for row in X]
        model, record = peer_pipeline(numbers).fit(make(X), y), X[0]
    return {"call": min(repeat(lambda: model.predict(make([record])), number=50, repeat=20)) / 50}


def ours_images(name, options, target=None):
    """With a `target`, it stops after the first iteration whose objective is that low."""
    from softmaxlite import Model

    stop = target and (lambda step: step.objective <= target)
    model, seconds = timed(Model(**options).fit, *sets.images(name, "train"), callback=stop)
    accuracy = model.score(*sets.images(name, "t10k"))
    state = {"converged": model.converged_, "C": model.C_}
    return {"fit": seconds, "accuracy": accuracy, **state, **weights(model)}


def peer_images(name):
    from sklearn.linear_model import LogisticRegression

    model, seconds = timed(LogisticRegression().fit, *sets.image_arrays(name, "train"))
    accuracy = model.score(*sets.image_arrays(name, "t10k"))
    return {"fit": seconds, "accuracy": accuracy, **weights(model)}


def floats(who):
    """Each side is handed the rows in its own form."""
    X, y = sets.general_floats(50_000, 200, 20)
    if who == "ours":
        from softmaxlite import Model

        model = Model()
    else:
        import numpy as np
        from sklearn.linear_model import LogisticRegression
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import StandardScaler

        X, model = np.array(X), LogisticRegression()
        if who == "scaled":
            model = make_pipeline(StandardScaler(), model)
    _, seconds = timed(model.fit, X[:40_000], y[:40_000])
    return {"fit": seconds, "accuracy": model.score(X[40_000:], y[40_000:])}


def one_row(who):
    from timeit import repeat

    if who == "ours":
        from softmaxlite import Model
    else:
        from sklearn.linear_model import LogisticRegression as Model

    X, y = sets.general_floats(200, 10, 2)
    model, rows = Model().fit(X, y), X[:1]
    return {"call": min(repeat(lambda: model.predict(rows), number=200, repeat=20)) / 200}


def command(*arguments):
    from contextlib import redirect_stderr, redirect_stdout
    from io import StringIO

    from softmaxlite.cli import main

    with redirect_stdout(StringIO()), redirect_stderr(StringIO()) as notices:
        assert main(list(arguments)) == 0, notices.getvalue()
    return {}


def peer_contest(path):
    from sklearn.linear_model import LogisticRegression

    with open(path) as file:
        rows = [(list(map(float, cells[:-1])), cells[-1]) for cells in map(str.split, file)]
    model = LogisticRegression().fit(*zip(*[row for row in rows if row[1] != "?"]))
    return {"answers": model.predict([x for x, label in rows if label == "?"])}


def limited(name, limits, without=None):
    """For each time limit, the seconds taken and the accuracy on rows that were held out."""
    from switches import switched_off

    from softmaxlite import Model

    if without:
        with switched_off(without):
            return limited(name, limits)
    train, held = sets.held_out(name)
    fits = (timed(Model(time_limit=x, missing="median").fit, *train) for x in limits)
    return {"fits": [(seconds, model.score(*held)) for model, seconds in fits]}


def without(mechanism, name, options):
    """Fits with it and without it take turns. One that takes far longer is cut short."""
    from operator import truediv
    from statistics import median

    from switches import switched_off

    from softmaxlite import Model

    X, y = sets.rows(name)
    options = {"missing": "median", **options}
    on, off = [], []
    while sum(on) < 3 and len(on) < 15:
        on.append(timed(Model(**options, time_limit=1e6).fit, X, y)[1])
        with switched_off(mechanism):
            model, seconds = timed(Model(**options, time_limit=2 * on[0] + 3).fit, X, y)
        off.append(seconds)
    return {"ratio": median(map(truediv, off, on)), "cut_short": not model.converged_}


def text_fit(name):
    from softmaxlite import Model

    return {"fit": timed(Model().fit, *sets.held_out_raw(name)[0])[1]}


def battery(seeds):
    """For each problem: its kind, why the fit stopped, and its gap as a fraction of the promise."""
    from battery import judge, make

    from softmaxlite import Model

    fits = []
    for kind, *problem in map(make, range(seeds)):
        model, fraction = judge(Model, kind, *problem)
        fits.append((kind, model.stop_reason_, fraction))
    return {"fits": fits}


def choices_of_C(name):
    """The C, test loss and seconds of each way to choose; and the least test loss of any C."""
    from softmaxlite import Model

    (X, y), test = sets.held_out_raw(name)
    found, losses = {}, {}
    for way, C in ("default", None), ("1", 1), ("auto", "auto"):
        model, seconds = timed(Model(C).fit, X, y)
        losses[model.C_] = model.loss(*test)
        found[way] = model.C_, losses[model.C_], seconds
    start = min(losses, key=losses.get)
    grid = [float(f"{10 ** (step / 2):.0e}") for step in range(-8, 9)]
    for direction in -1, 1:  # until the loss has risen
        for C in sorted(x for x in grid if (x - start) * direction > 0)[::direction]:
            losses[C] = losses.get(C) or Model(C).fit(X, y).loss(*test)
            if losses[C] > 1.002 * min(losses.values()):
                break
    return {"best": min(losses.values()), **found}


def peer_choices_of_C(name):
    """The test loss and seconds of its default, and of its search by log loss, on one core."""
    import numpy as np
    from sklearn.feature_extraction import DictVectorizer
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression, LogisticRegressionCV
    from sklearn.metrics import log_loss
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import MaxAbsScaler, StandardScaler
    from threadpoolctl import threadpool_limits

    threadpool_limits(1)
    (X, y), (X_test, y_test) = sets.held_out_raw(name)
    if isinstance(X[0], str):
        steps = [TfidfVectorizer(sublinear_tf=True)]
    elif isinstance(X[0], dict):
        X, X_test = ([{str(k): v for k, v in x.items()} for x in rows] for rows in (X, X_test))
        steps = [DictVectorizer(), MaxAbsScaler()]
    else:
        X, X_test = (np.array(list(map(list, rows))) for rows in (X, X_test))
        steps = [StandardScaler()]
    found = []
    for peer in LogisticRegression(), LogisticRegressionCV(scoring="neg_log_loss"):
        pipeline, seconds = timed(make_pipeline(*steps, peer).fit, X, list(y))
        probabilities = pipeline.predict_proba(X_test)
        found.append([log_loss(list(y_test), probabilities, labels=pipeline.classes_), seconds])
    return {"peers": found}


def reader(file, options):
    from softmaxlite.formats import read

    before, (_, seconds) = peak_megabytes(), timed(read, file, **options)
    return {"read": seconds, "grown": peak_megabytes() - before}


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # both sides stop short of the optimum in some jobs
    results = globals()[sys.argv[1]](*json.loads(sys.argv[2]))
    results.update(finished=time.time(), MB=peak_megabytes())
    json.dump(results, sys.stdout, default=lambda array: array.tolist())

"""What is measured: `python jobs.py NAME JSON`. Each job imports only what its user would."""

import json
import sys
import time
import warnings
from operator import mul

import sets


def timed(function, *arguments, **options):
    began = time.perf_counter()
    return function(*arguments, **options), time.perf_counter() - began


def peak_megabytes():
    with open("/proc/self/status") as status:  # getrusage would count the parent's memory too
        return next(int(line.split()[1]) // 1024 for line in status if line.startswith("VmHWM"))


def ours(name, options):
    from softmaxlite.formats import read

    train, test, flags = sets.SETS[name]
    data = read(sets.path(train), **flags)
    model, seconds = timed(data.fit, **options)
    held = test and read(sets.path(test), like=model)
    accuracy = held and model.score(held.X, held.y)
    fitted = {"coef": model.coef_, "intercept": model.intercept_, "terms": model.terms_}
    return {"fit": seconds, "accuracy": accuracy, "converged": model.converged_, **fitted}


def ours_on_kernel(name, kernel):
    """The fast engine, held to "lists" or "packed" for dense rows, or left on "auto"."""
    from softmaxlite.fast.kernels import choose

    if kernel == "lists":
        choose.WORTH_PACKING = float("inf")
    return ours(name, {"backend": "packed" if kernel == "packed" else "auto"})


def bundled(name, path):
    """The fit alone, by the bundle at this path, or by the package if there is none."""
    import runpy

    from softmaxlite import Model

    model = runpy.run_path(path)["Model"]() if path else Model()
    _, seconds = timed(model.fit, *sets.rows(name))
    return {"fit": seconds, "coef": model.coef_}


def peer(name):
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    X, y, held = sets.arrays(name)
    steps = [LogisticRegression()]
    if name in sets.DENSE:
        from sklearn.preprocessing import StandardScaler

        steps.insert(0, StandardScaler())
    model, seconds = timed(make_pipeline(*steps).fit, X, y)
    accuracy = held and model.score(*held)
    last = steps[-1]
    return {"fit": seconds, "accuracy": accuracy, "coef": last.coef_, "intercept": last.intercept_}


def ours_mnist(options, floats, task):
    from softmaxlite import Model
    from softmaxlite.metrics import f1_score

    def part(name):
        X, y = sets.mnist(name, floats=floats)
        return X, [int(label == 1) for label in y] if task == "ones" else y

    model, seconds = timed(Model(**options).fit, *part("train"))
    X, y = part("t10k")
    answers, predict = timed(model.predict, X)
    return {
        "fit": seconds,
        "predict": predict,
        "accuracy": sum(a == b for a, b in zip(answers, y)) / len(y),
        "f1": task == "ones" and f1_score(y, answers),
        "history": model.history_,
        "coef": model.coef_,
        "intercept": model.intercept_,
    }


def peer_mnist():
    from sklearn.linear_model import LogisticRegression

    model, seconds = timed(LogisticRegression().fit, *sets.mnist_arrays("train"))
    accuracy = model.score(*sets.mnist_arrays("t10k"))
    return {
        "fit": seconds,
        "accuracy": accuracy,
        "coef": model.coef_,
        "intercept": model.intercept_,
    }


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


def passes(shape):
    """Seconds for a pass of ours (a whole iteration), and for the textbook's two products alone."""
    from softmaxlite import Model

    X, y = sets.general_floats(*shape) if shape else sets.mnist("train")
    before, model = peak_megabytes(), Model(solver="lbfgs", tol=1e-7, max_iter=8).fit(X, y)
    ends, grown = [step.seconds for step in model.history_], peak_megabytes() - before
    rows = [list(map(float, row)) for row in X[:1000]]
    columns = list(zip(*rows))

    def textbook():
        for weights in model.coef_:
            scores = [sum(map(mul, row, weights)) for row in rows]
            [sum(map(mul, column, scores)) for column in columns]

    plain = min(timed(textbook)[1] for _ in range(3)) * len(X) / len(rows)
    return {"pass": (ends[-1] - ends[0]) / (len(ends) - 1), "textbook": plain, "grown": grown}


def limited(name, limits):
    """For each time limit, the seconds taken and the accuracy on a slice of the rows."""
    from softmaxlite import Model

    X, y = sets.rows(name)
    fits = (timed(Model(time_limit=limit).fit, X, y) for limit in limits)
    return {"fits": [(seconds, model.score(X[::7], y[::7])) for model, seconds in fits]}


def path(name):
    from softmaxlite import Model
    from softmaxlite.selection import choose_C, cross_val_score

    X, y = sets.rows(name)
    choice, seconds = timed(choose_C, Model(), X, y)
    cold = [timed(cross_val_score, Model(C), X, y)[1] for C in choice.Cs]
    return {"path": seconds, "cold": sum(cold) / len(cold), "default": cold[choice.Cs.index(1)]}


def reader(file, options):
    from softmaxlite.formats import read

    before, (_, seconds) = peak_megabytes(), timed(read, file, **options)
    return {"read": seconds, "grown": peak_megabytes() - before}


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # both sides stop short of the optimum in some jobs
    results = globals()[sys.argv[1]](*json.loads(sys.argv[2]))
    results.update(finished=time.time(), MB=peak_megabytes())
    json.dump(results, sys.stdout, default=lambda array: array.tolist())

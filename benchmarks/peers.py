"""Sections that set softmaxlite beside scikit-learn."""

import subprocess
import sys
import tempfile
from statistics import geometric_mean

import numpy as np
import sets
import truth
from measure import ENV, fastest, heading, job, row

THEIR_OBJECTIVE = {"standardize": False, "C": 255**-2}  # on bytes, what they fit to pixels / 255


def images():
    titles = "Seconds", "Ratio", "MB", "Above optimum", "Accuracy"
    heading("Images", "Set", "Fit", *titles)
    for name in sets.IMAGES:
        _images(name)


def _images(name):
    X, y = sets.image_arrays(name, "train")
    peer, ours = fastest(2, ("peer_images", name), ("ours_images", name, {}), by="fit")
    assert ours["converged"]
    target = truth.objective(peer["coef"], peer["intercept"], X, y)
    [level] = fastest(1, ("ours_images", name, THEIR_OBJECTIVE, target), by="fit")
    assert truth.objective(np.array(level["coef"]) * 255, level["intercept"], X, y) <= target
    early = job("ours_images", name, {"time_limit": peer["fit"] / 20})

    def show(title, result, gap=""):
        cost = result["fit"], f"{result['fit'] / peer['fit']:.2f}", result["MB"]
        row(name, title, *cost, gap, f"{result['accuracy']:.3f}")

    show("scikit-learn's default", peer, _gap(peer["coef"], peer["intercept"], X, y))
    scaled, scales = truth.in_our_scales(X, None)
    root = ours["C"] ** 0.5  # columns that are so much larger have the same optimum at C = 1
    coef = ours["coef"] * scales * 255 / root
    show("`Model()`", ours, _gap(coef, ours["intercept"], root * scaled, y))
    show("to scikit-learn's objective", level)
    show("with a twentieth of its time", early)


def _gap(coef, intercept, X, y):
    least = truth.optimum_near(coef, intercept, X, y)
    return f"{truth.objective(coef, intercept, X, y) / least - 1:.1%}"


def floats():
    heading("40,000 rows of 200 floats, 20 classes", "Fit", "Seconds", "Ratio", "Accuracy")
    titles = {
        "peer": "scikit-learn's default",
        "scaled": "the same, after a `StandardScaler`",
        "ours": "`Model()`",
    }
    results = fastest(1, *(("floats", who) for who in titles), by="fit")
    for title, x in zip(titles.values(), results):
        row(title, x["fit"], f"{x['fit'] / results[0]['fit']:.2f}", f"{x['accuracy']:.3f}")


def _whole_processes(title, names):
    titles = "Seconds", "Ratio", "Fit alone", "MB", "Above optimum", "Accuracy"
    titles += ("Their fastest solver", "Ratio to it")
    heading(f"{title} (ours / scikit-learn)", "Set", *titles)
    ratios, best_ratios = [], []
    for name in names:
        solvers = _solvers_for(name)
        ours, *others = fastest(2, ("ours", name), *(("peer", name, x) for x in solvers))
        peer = others[0]
        solver, best = min(zip(solvers, others), key=lambda pair: pair[1]["fit"])
        assert ours["converged"]
        rows, y = sets.rows(name)
        scaled, scales = truth.in_our_scales(rows, ours["terms"])
        y = [sorted(set(y)).index(label) for label in y]
        X, peer_y, _ = sets.arrays(name)
        X = (X - X.mean(0)) / np.where(X.std(0), X.std(0), 1) if name in sets.DENSE else X
        scaled, scales = scaled * ours["C"] ** 0.5, scales / ours["C"] ** 0.5  # as in `_images`
        ours["value"] = truth.objective(ours["coef"] * scales, ours["intercept"], scaled, y)
        peer["value"] = truth.objective(peer["coef"], peer["intercept"], X, peer_y)
        ours["gap"] = ours["value"] / truth.optimum(scaled, y) - 1
        peer["gap"] = peer["value"] / truth.optimum(X, peer_y) - 1
        forms = {"process": ".2f", "fit": ".2f", "MB": "", "gap": ".0e"}
        pairs = [f"{ours[key]:{form}} / {peer[key]:{form}}" for key, form in forms.items()]
        pairs.append(f"{ours['accuracy']:.3f} / {peer['accuracy']:.3f}" if ours["accuracy"] else "")
        ratios.append(ours["process"] / peer["process"])
        best_ratios.append(ours["process"] / best["process"])
        quickest = f"{solver}: {best['fit']:.2f}", f"{best_ratios[-1]:.2f}"
        row(name, pairs[0], f"{ratios[-1]:.2f}", *pairs[1:], *quickest)
    mean, best_mean = (f"{geometric_mean(x):.2f}" for x in (ratios, best_ratios))
    row("geometric mean", "", mean, *[""] * 5, best_mean)


def _solvers_for(name):
    """The default first. Cholesky's method is out of reach for words, and liblinear is binary."""
    solvers = ["lbfgs", "newton-cg"]
    if name != "news20":
        solvers.append("newton-cholesky")
    if name in ("spambase", "a9a"):
        solvers.append("liblinear")
    return solvers


def tables():
    _whole_processes("Dense tables", sets.DENSE)


def sparse():
    _whole_processes("Sparse sets", sets.SPARSE)


def csv():
    sets.write_flights()
    heading("CSV files (ours / pandas and scikit-learn)", "Set", "Seconds", "Ratio", "MB")
    ratios = []
    for name in sets.CSV:
        ours, peer = fastest(3, ("ours", name), ("peer_csv", name))
        assert ours["converged"]
        ratios.append(ours["process"] / peer["process"])
        seconds = f"{ours['process']:.2f} / {peer['process']:.2f}"
        row(name, seconds, f"{ratios[-1]:.2f}", f"{ours['MB']} / {peer['MB']}")
    row("geometric mean", "", f"{geometric_mean(ratios):.2f}", "")


def curves():
    titles = "Straight", "With curves", "Gradient boosting", "Seconds to fit each"
    heading("Curves: accuracy on every fourth row", "Set", *titles)
    for name in (
        "adult",
        "spambase",
        "letter",
        "pendigits",
        "banana",
        "sat",
        "telco",
        "wine quality",
    ):
        features = {"curves": True, "interactions": [(1, 2)] if name == "banana" else []}
        fits = job("curved", name, None), job("curved", name, features), job("boosted", name)
        seconds = " / ".join(f"{x['fit']:.1f}" for x in fits)
        row(name, *(f"{x['accuracy']:.3f}" for x in fits), seconds)


def commands():
    sets.write_flights()
    heading("`softmaxlite train`", "Set", "Seconds", "MB")
    pixels, labels = sets.image_files("MNIST", "train")
    for name, source in ("MNIST", [pixels, "--labels", labels]), ("flights", [sets.FLIGHTS]):
        with tempfile.TemporaryDirectory() as folder:
            x = job("command", "train", *map(str, source), "-o", f"{folder}/model.json")
        row(name, x["process"], x["MB"])


def startup():
    def importing(module):
        code = f"from time import perf_counter as now; t = now(); import {module}; print(now() - t)"
        return float(subprocess.check_output([sys.executable, "-c", code], env=ENV))

    example = str(sets.ROOT / "examples" / "example.txt")
    heading("Starting up", "Seconds for", "Ours", "scikit-learn", "Ratio")
    ours, peer = (x["process"] for x in fastest(7, ("command", example), ("peer_contest", example)))
    row("the contest example, whole process", ours, peer, ours / peer)
    runs = [(importing("softmaxlite"), importing("sklearn.linear_model")) for _ in range(7)]
    ours, peer = map(min, zip(*runs))
    row("the import", ours, peer, ours / peer)
    calls = {"one_row": "one row of 10 numbers", "one_record": "one raw record of 20 columns"}
    for name, title in calls.items():
        ours, peer = (x["call"] for x in fastest(3, (name, "ours"), (name, "peer"), by="call"))
        row(f"`predict` on {title}", ours, peer, ours / peer)


SECTIONS = [images, floats, tables, sparse, csv, curves, commands, startup]

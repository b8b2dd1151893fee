"""softmaxlite beside scikit-learn, in one run, on Linux. Prints Markdown tables.

    python benchmarks/run.py [SECTION ...]

With no section it runs them all. docs/performance.md has the latest figures, and the method.
"""

import compileall
import platform
import random
import shutil
import struct
import subprocess
import sys
import tempfile
from math import inf
from pathlib import Path
from statistics import geometric_mean

import numpy as np
import sets
import sklearn
import truth
from measure import ENV, fastest, heading, job, row


def mnist():
    """The same objective as scikit-learn's, within shares of the time that it takes."""
    X, y = sets.mnist_arrays("train")
    [peer] = fastest(2, ["peer_mnist"], by="fit")
    heading("MNIST", "Fit", "Seconds", "Ratio", "MB", "Objective", "Accuracy", "Predict, ratio")

    def show(title, result, scale):
        value = truth.objective(np.array(result["coef"]) * scale, result["intercept"], X, y)
        cost = result["fit"], result["fit"] / peer["fit"], result["MB"]
        predict = result["predict"] / peer["fit"] if "predict" in result else ""
        row(title, *cost, f"{value:.5f}", f"{result['accuracy']:.4f}", predict)

    show("scikit-learn", peer, 1)
    for floats, share in (False, 0.5), (False, 0.75), (False, 1), (True, 1.5), (False, None):
        scale = 1 if floats else 255
        options = {
            "standardize": False,
            "C": scale**-2,
            "time_limit": share and share * peer["fit"],
        }
        title = f"{'floats' if floats else 'bytes'}, {f'limit {share}' if share else 'converged'}"
        show(title, job("ours_mnist", options, floats, "digits"), scale)


def digits():
    """MNIST at the defaults, the ones against the rest, and the speed of a pass."""
    heading("MNIST, other fits", "Fit", "Seconds", "Iterations", "MB", "Result")
    descent = {"solver": "gd", "C": inf, "learning_rate": 1, "stop": "gradient"}
    for title, ones, options in [
        ("ones, textbook descent", True, descent),
        ("ones, `standardize=False`", True, {"standardize": False}),
        ("ten classes, `Model()`", False, {}),
    ]:
        x = job("ours_mnist", options, ones, "ones" if ones else "digits")
        result = f"F1 {x['f1']:.3f}" if ones else f"accuracy {x['accuracy']:.4f}"
        row(title, x["fit"], len(x["history"]), x["MB"], result)
    images, labels = map(str, sets.mnist_files("train"))
    with tempfile.TemporaryDirectory() as folder:
        x = job("command", "train", images, "--labels", labels, "-o", f"{folder}/model.json")
    row("ten classes, `softmaxlite train`", x["process"], "", x["MB"], "")
    x = job("passes", None)
    row("one pass", x["pass"], 1, "", f"{x['textbook'] / x['pass']:.0f} times the textbook's speed")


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


def _whole_processes(title, names):
    titles = "Seconds", "Ratio", "Fit alone", "MB", "Objective", "Above optimum", "Accuracy"
    heading(f"{title} (ours / scikit-learn)", "Set", *titles)
    ratios = []
    for name in names:
        ours, peer = fastest(3, ("ours", name, {}), ("peer", name))
        assert ours["converged"]
        rows, y = sets.rows(name)
        scaled, units = truth.in_our_units(rows, ours["terms"])
        y = [sorted(set(y)).index(label) for label in y]
        X, peer_y, _ = sets.arrays(name)
        X = (X - X.mean(0)) / np.where(X.std(0), X.std(0), 1) if name in sets.DENSE else X
        ours["value"] = truth.objective(ours["coef"] * units, ours["intercept"], scaled, y)
        peer["value"] = truth.objective(peer["coef"], peer["intercept"], X, peer_y)
        ours["gap"] = ours["value"] / truth.optimum(scaled, y) - 1
        peer["gap"] = peer["value"] / truth.optimum(X, peer_y) - 1
        forms = {"process": ".2f", "fit": ".2f", "MB": "", "value": ".4f", "gap": ".0e"}
        forms.update({"accuracy": ".3f"} if ours["accuracy"] else {})
        pairs = [f"{ours[key]:{form}} / {peer[key]:{form}}" for key, form in forms.items()]
        ratios.append(ours["process"] / peer["process"])
        row(name, pairs[0], f"{ratios[-1]:.2f}", *pairs[1:])
    row("geometric mean", "", f"{geometric_mean(ratios):.2f}")


def tables():
    _whole_processes("Dense tables", sets.DENSE)


def sparse():
    _whole_processes("Sparse sets", sets.SPARSE)


def floats():
    heading("General floats, ten classes", "Shape", "A pass, seconds", "Textbook's", "Ratio", "MB")
    shapes = (20_000, 200), (2000, 200), (20_000, 20)
    for shape, x in zip(shapes, fastest(3, *(("passes", shape) for shape in shapes), by="pass")):
        times = x["pass"], x["textbook"], x["textbook"] / x["pass"]
        row("{:,} x {}".format(*shape), *times, x["grown"])


def limits():
    seconds = [0.5, 1, 2, 4]
    heading("`time_limit`: seconds taken (accuracy)", "Set", *seconds)
    for name in "mnist", "floats", "letter", "shuttle", "a9a", "news20":
        row(name, *("{:.2f} ({:.3f})".format(*x) for x in job("limited", name, seconds)["fits"]))


def pypy():
    if not shutil.which("pypy3"):
        sys.exit("This section needs pypy3 on the PATH")
    heading("PyPy: seconds to fit", "Set", "auto", "lists", "packed", "auto / best")
    for name in sets.SETS:
        jobs = (("ours_on_kernel", name, kernel) for kernel in ("auto", "lists", "packed"))
        times = [x["fit"] for x in fastest(5, *jobs, by="fit", python="pypy3")]
        row(name, *times, times[0] / min(times[1:]))


def bundle():
    heading("The bundle: seconds to fit", "Set", "Package", "Bundle", "Ratio", "Same weights")
    with tempfile.TemporaryDirectory() as folder:
        file = f"{folder}/solution.py"
        job("command", "bundle", "-o", file)
        for name in "optdigits", "letter", "a9a", "news20":
            ours, single = fastest(3, ("bundled", name, None), ("bundled", name, file), by="fit")
            same = "yes" if ours["coef"] == single["coef"] else "no"
            row(name, ours["fit"], single["fit"], single["fit"] / ours["fit"], same)


def path():
    heading("A path of ten C, in five folds", "Set", "Seconds", "In cold fits", "In fits at C = 1")
    for name in "optdigits", "sat", "spambase", "dna", "SMS":
        x = job("path", name)
        row(name, x["path"], x["path"] / x["cold"], x["path"] / x["default"])


def readers():
    heading("Readers: 20,000 rows, then 200,000", "Format", "Seconds", "Growth", "MB", "Growth")
    draw = random.Random(0)
    rows = [[draw.randrange(256) for _ in range(30)] for _ in range(200_000)]
    lines = {
        "contest": lambda x: " ".join(f"{v / 7:.3f}" for v in x) + f" c{x[0] % 3}\n",
        "table": lambda x: ",".join(f"{v / 7:.3f}" for v in x) + f',"k, {x[1] % 9}",c{x[0] % 3}\n',
        "libsvm": lambda x: f"{x[0] % 3}" + "".join(f" {j}:{v}" for j, v in enumerate(x)) + "\n",
    }

    def reading(form, n, folder):
        file, labels, options = Path(folder, f"data{n}"), Path(folder, f"labels{n}"), {}
        if form == "idx":
            file.write_bytes(
                struct.pack(">3I", 0x802, n, 300) + b"".join(bytes(x * 10) for x in rows[:n])
            )
            labels.write_bytes(struct.pack(">2I", 0x801, n) + bytes(x[0] % 3 for x in rows[:n]))
            options["labels"] = str(labels)
        else:
            file.write_text("".join(map(lines[form], rows[:n])))
        return "reader", str(file), options

    for form in [*lines, "idx"]:
        with tempfile.TemporaryDirectory() as folder:
            jobs = [reading(form, n, folder) for n in (20_000, 200_000)]
            small, large = fastest(7, *jobs, by="read")
        growth = [large[key] / small[key] for key in ("read", "grown")]
        row(form, large["read"], growth[0], large["grown"], growth[1])


SECTIONS = [mnist, digits, startup, tables, sparse, floats, limits, pypy, bundle, path, readers]

if __name__ == "__main__":
    sections = {section.__name__: section for section in SECTIONS}
    if set(sys.argv[1:]) - set(sections):
        sys.exit(f"{__doc__}\nSections: {' '.join(sections)}")
    sys.path.insert(0, ENV["PYTHONPATH"])
    compileall.compile_dir(sets.ROOT / "src", quiet=1)  # as an install would
    print(f"Python {platform.python_version()}, scikit-learn {sklearn.__version__}")
    for name in sys.argv[1:] or sections:
        sections[name]()

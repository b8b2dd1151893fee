"""Small problems, and truths that owe nothing to the library."""

import io
import math
import os
import random
import re
import shutil
import subprocess
import sys
from collections import Counter
from html.parser import HTMLParser
from pathlib import Path

import pytest

from softmaxlite import Model
from softmaxlite.data.folds import stratified_folds
from softmaxlite.formats import read
from softmaxlite.inputs import read_samples

ROOT = Path(__file__).resolve().parent.parent
PACKAGE = ROOT / "src" / "softmaxlite"
ENV = {**os.environ, "PYTHONPATH": str(ROOT / "src")}
EXAMPLE = ROOT / "examples" / "example.txt"
ANSWERS = EXAMPLE.with_suffix(".expected").read_text().split()

# With no penalty, P(b) is 0.25 at 0 and 0.75 at 1. B_PENALISED is for C = 1, from 50-digit sums.
B_X, B_Y = [[0]] * 4 + [[1]] * 4, list("aaababbb")
B_PENALISED = [0.4171800994, 0.5828199006]


def problem(n, d, classes, seed=0, noise=1.0):
    """Uniform features, and labels from a hidden linear model."""
    draw = random.Random(seed)
    hidden = [[draw.gauss(0, 1) for _ in range(d)] for _ in range(classes)]
    X = [[draw.uniform(-2, 2) for _ in range(d)] for _ in range(n)]
    scores = [[dot(w, x) + draw.gauss(0, noise) for w in hidden] for x in X]
    return X, [z.index(max(z)) for z in scores]


def documents(n, vocabulary, classes, seed=0):
    draw, X, y = random.Random(seed), [], []
    for i in range(n):
        row = {}
        for _ in range(8):
            word = int(vocabulary * draw.random() ** 3)
            word += (i - word) % classes * (draw.random() < 0.4)
            row[f"w{word}"] = row.get(f"w{word}", 0) + 1
        X.append(row)
        y.append(i % classes)
    return X, y


def corpus(n, classes, vocabulary=600):
    X, y = documents(n, vocabulary, classes)
    return [" ".join(" ".join([word] * times) for word, times in x.items()) for x in X], y


def streamed(model, X, y, size, path=None):
    """With a path, the model is saved and loaded after every batch."""
    for start in range(0, len(y), size):
        model.partial_fit(X[start : start + size], y[start : start + size])
        if path:
            model.save(path)
            model = Model.load(path)
    return model


def fold_numbers(y, count, seed=0):
    """The fold in which each row is held out, or None."""
    folds = stratified_folds(read_samples([[0]] * len(y), y), count, seed)
    return [next((k for k, x in enumerate(folds) if x.held[i]), None) for i in range(len(y))]


def parsed(content, **options):
    return read(io.BytesIO(content if isinstance(content, bytes) else content.encode()), **options)


def contents(content, **options):
    data = parsed(content, **options)
    X, asked = (
        [x if isinstance(x, dict) else list(x) for x in y] for y in (data.X, data.unlabelled)
    )
    return X, data.y, asked


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.texts = set(), set(), set()
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attributes)
        assert not re.search(r"\b(nan|inf)\b", str(attributes))

    def handle_data(self, text):
        self.texts.add(text)


def blocks(page, language, heading=""):
    """The code blocks of a page of the docs, or of one of its sections."""
    text = (ROOT / page).read_text("utf-8")
    if heading:
        text = text.split(f"\n## {heading}")[1].split("\n## ")[0]
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def as_csv(records):
    return "\n".join(",".join(map(str, row)) for row in [records[0], *map(dict.values, records)])


def dot(a, b):
    return math.fsum(x * y for x, y in zip(a, b))


def flat(rows):
    return [x for row in rows for x in row]


def objective(coef, intercept, X, y, C=1.0, l1_ratio=0.0):
    """scikit-learn's objective, over n. The labels are class numbers."""
    total = 0.0
    for x, label in zip(X, y):
        z = [0.0] * (len(coef) == 1) + [dot(w, x) + b for w, b in zip(coef, intercept)]
        total += math.log(sum(math.exp(v - max(z)) for v in z)) + max(z) - z[label]
    penalty = sum((1 - l1_ratio) / 2 * w * w + l1_ratio * abs(w) for w in flat(coef))
    return (total + penalty / C) / len(X)


def run(*command, stdin="", **options):
    """The output of a program that must succeed, with the source on its path."""
    options.setdefault("env", ENV)
    done = subprocess.run(
        list(map(str, command)), input=stdin, capture_output=True, encoding="utf-8", **options
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def shell(script, folder):
    """The output of a script of the docs, with this Python's commands first on the path."""
    if os.name != "posix":
        pytest.skip("the docs' commands are for a POSIX shell")
    path = os.pathsep.join([str(Path(sys.executable).parent), ENV["PATH"]])
    return run("sh", "-ec", script, cwd=folder, env={**ENV, "PATH": path, "PYTHONPATH": ""})


def copy_of_clone(folder):
    """The parts of a clone that the docs' commands use, in a folder that they may write to."""
    for name in "examples", "exercises", "src":
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "LICENSE", folder)
    return folder


def runtime(name):
    """A runtime that .ci/run has installed. Without their folder, the test is skipped."""
    if not os.environ.get("SOFTMAXLITE_RUNTIMES"):
        pytest.skip("SOFTMAXLITE_RUNTIMES is not set")
    return Path(os.environ["SOFTMAXLITE_RUNTIMES"], name).resolve(strict=True)


def traced(action):
    """How often each named function of the package runs, by its module and name."""
    calls = Counter()

    def count(frame, event, _):
        module, name = frame.f_globals.get("__name__", ""), frame.f_code.co_name
        if event == "call" and module.startswith("softmaxlite.") and not name.startswith("<"):
            calls[module[len("softmaxlite.") :], name] += 1

    sys.setprofile(count)
    try:
        action()
    finally:
        sys.setprofile(None)
    return calls


def defined(path, **given):
    """The names that a Python file defines, beside those that it is given."""
    names = dict(given)
    exec(Path(path).read_text(), names)
    return names

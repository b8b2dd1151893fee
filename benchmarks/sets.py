"""The data of the benchmarks. The public sets are in the folder that SOFTMAXLITE_DATA names."""

import os
import random
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# name: the training file, the test file, and the reader's options
DENSE = {
    "optdigits": ("uci/optdigits.tra", "uci/optdigits.tes", {}),
    "pendigits": ("uci/pendigits.tra", "uci/pendigits.tes", {}),
    "sat": ("uci/sat.trn", "uci/sat.tst", {}),
    "letter": ("uci/letter-recognition.data", None, {"label": 1}),
    "shuttle": ("uci/shuttle.trn", "uci/shuttle.tst", {}),
    "spambase": ("uci/spambase.data", None, {}),
}
SPARSE = {
    "SMS": ("text/SMSSpamCollection", None, {"label": 1, "text": 2}),
    "dna": ("libsvm/dna.scale", "libsvm/dna.scale.t", {}),
    "a9a": ("libsvm/a9a", "libsvm/a9a.t", {}),
    "news20": ("libsvm/news20-multiclass.gz", None, {}),
}
SETS = {**DENSE, **SPARSE}


def path(name):
    if not os.environ.get("SOFTMAXLITE_DATA"):
        sys.exit("Set SOFTMAXLITE_DATA to the folder of public data: see docs/architecture.md")
    return Path(os.environ["SOFTMAXLITE_DATA"], name)


def rows(name):
    """A set's training rows and labels, as our readers give them."""
    from softmaxlite.formats import read

    if name in ("mnist", "floats"):
        return mnist("train") if name == "mnist" else general_floats(20_000, 200)
    data = read(path(SETS[name][0]), **SETS[name][2])
    return data.X, data.y


def arrays(name):
    """X, y and the test pair, as a user of scikit-learn would read them."""
    import numpy as np

    train, test, flags = SETS[name]
    files = [path(file) for file in (train, test) if file]
    if name == "SMS":
        from sklearn.feature_extraction.text import CountVectorizer

        lines = files[0].read_text("utf-8").splitlines()
        y, texts = zip(*(line.split("\t", 1) for line in lines))
        return CountVectorizer().fit_transform(texts), np.array(y), None
    if name in SPARSE:
        from sklearn.datasets import load_svmlight_files

        X, y, *held = load_svmlight_files(files)
        return X, y, held or None

    def table(file):
        delimiter = None if name in ("sat", "shuttle") else ","
        if flags:  # a letter, then numbers
            cells = np.loadtxt(file, delimiter=delimiter, converters={0: ord})
            return cells[:, 1:], cells[:, 0]
        cells = np.loadtxt(file, delimiter=delimiter)
        return cells[:, :-1], cells[:, -1]

    return *table(files[0]), test and table(files[1])


def mnist_arrays(part):
    import numpy as np

    X, y = mnist(part)
    return np.frombuffer(b"".join(X), np.uint8).reshape(len(X), -1) / 255, np.array(y)


def mnist_files(part):
    return path(f"mnist/{part}-images-idx3-ubyte.gz"), path(f"mnist/{part}-labels-idx1-ubyte.gz")


def mnist(part, *, floats=False):
    from softmaxlite.formats import read_idx

    X, y = map(read_idx, mnist_files(part))
    return ([[x / 255 for x in row] for row in X] if floats else X), y


def general_floats(n, d, classes=10):
    """Correlated columns of mixed scales and offsets, with labels from a noisy linear model."""
    draw = random.Random(0)
    scales = [10 ** draw.uniform(-3, 3) for _ in range(d)]
    means = [[draw.gauss(0, 2 / d**0.5) for _ in range(d)] for _ in range(classes)]
    X, y = [], [draw.randrange(classes) for _ in range(n)]
    for label in y:
        shared = [draw.gauss(0, 1) for _ in range(7)]
        cells = (mean + shared[j % 7] + draw.gauss(0, 1) for j, mean in enumerate(means[label]))
        X.append([(x + 3) * scale for x, scale in zip(cells, scales)])
    return X, y

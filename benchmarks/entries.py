"""Whole programs, as a contestant would write them: `python entries.py ENTRY SET [ARGUMENT ...]`.

Each reads the raw files, answers the test rows, and prints its accuracy and peak megabytes.
"""

import csv
import gzip
import os
import random
import re
import sys
from collections import Counter, defaultdict
from math import log

LIBSVM = {"news20": ("libsvm/news20-multiclass.gz", None), "a9a": ("libsvm/a9a", "libsvm/a9a.t")}
BATCH = 500  # rows for each call of partial_fit


def lines(name):
    path = os.path.join(os.environ["SOFTMAXLITE_DATA"], name)
    return (gzip.open if name.endswith(".gz") else open)(path, "rt", encoding="utf-8")


def load(name):
    """Training and test pairs of a row and its label. With no test file, every fourth row."""
    parts = "train", "test"
    if name == "Reuters-8":
        files = (lines(f"text/reuters8-{part}.tsv.gz") for part in parts)
        return [[line.rstrip("\n").split("\t", 1)[::-1] for line in file] for file in files]
    if name == "Banking77":
        return [list(csv.reader(lines(f"text/banking77-{part}.csv.gz")))[1:] for part in parts]
    if name == "adult":
        files = (csv.reader(lines(f"tables/adult-{part}.csv.gz")) for part in parts)
        return [[(dict(enumerate(x[:-1])), ">" in x[-1]) for x in file if x] for file in files]
    if name == "occupancy":
        files = (csv.DictReader(lines(f"tables/occupancy-{part}.csv.gz")) for part in parts)
        return [[(row, row.pop("Occupancy") == "1") for row in file] for file in files]
    if name.endswith("tickets.csv"):
        with open(name, newline="") as file:
            return held_out([(row, row.pop("team")) for row in csv.DictReader(file)])
    if name == "SMS":
        return held_out(
            [x.rstrip("\n").split("\t", 1)[::-1] for x in lines("text/SMSSpamCollection")]
        )
    train, test = (file and list(map(libsvm_row, lines(file))) for file in LIBSVM[name])
    return (train, test) if test else held_out(train)


def libsvm_row(line):
    label, *cells = line.replace(":", " ").split()
    return dict(zip(map(int, cells[::2]), map(float, cells[1::2]))), label


def held_out(pairs):
    return [x for i, x in enumerate(pairs) if i % 4], pairs[::4]


def shuffled(pairs):
    random.Random(0).shuffle(pairs)
    return pairs


def as_stream(name, pairs):
    """Occupancy is a real stream, in order of time."""
    return pairs if name == "occupancy" else shuffled(pairs)


def accuracy(answers, test):
    return sum(a == label for a, (_, label) in zip(answers, test)) / len(test)


def bundled_model(name, path, **options):
    import runpy
    import warnings

    warnings.simplefilter("ignore")
    bundle = runpy.run_path(path)
    if name in ("adult", "occupancy"):
        options["features"] = bundle["Features"]()
    if name.endswith("tickets.csv"):
        options["features"] = bundle["Features"](text="text")
    return bundle["Model"](**options)


def ours(name, path, limit=None):
    model = bundled_model(name, path, time_limit=limit and float(limit))
    train, test = load(name)
    model.fit(*zip(*train))
    assert limit or model.converged_
    return accuracy(model.predict([x for x, _ in test]), test)


def ours_online(name, path):
    model = bundled_model(name, path)
    train, test = load(name)
    train = as_stream(name, train)
    for start in range(0, len(train), BATCH):
        model.partial_fit(*zip(*train[start : start + BATCH]))
    return accuracy(model.predict([x for x, _ in test]), test)


def bayes(name):
    """Multinomial naive Bayes, with one added to each count."""
    train, test = load(name)
    split = re.compile(r"\w+").findall
    if name.endswith("tickets.csv"):  # a category is one more word
        train, test = ([(" ".join(x.values()), y) for x, y in part] for part in (train, test))
    counts, sizes = defaultdict(Counter), Counter(label for _, label in train)
    for text, label in train:
        counts[label].update(split(text.lower()))
    known = set().union(*counts.values())
    totals = {label: log(sum(x.values()) + len(known)) for label, x in counts.items()}

    def answer(text):
        found = [word for word in split(text.lower()) if word in known]

        def score(label):
            seen = counts[label]
            evidence = sum(log(seen.get(word, 0) + 1) for word in found)
            return log(sizes[label]) + evidence - len(found) * totals[label]

        return max(sizes, key=score)

    return accuracy([answer(text) for text, _ in test], test)


def sklearn(name, kind):
    from sklearn.linear_model import LogisticRegression
    from sklearn.svm import LinearSVC

    if name in LIBSVM:
        from sklearn.datasets import load_svmlight_files

        paths = [os.path.join(os.environ["SOFTMAXLITE_DATA"], x) for x in LIBSVM[name] if x]
        X, y, *test = load_svmlight_files(paths)
        X.indices, X.indptr = X.indices.astype("int32"), X.indptr.astype("int32")
        if not test:
            kept = [i for i in range(len(y)) if i % 4]
            X, y, test = X[kept], y[kept], (X[::4], y[::4])
        return (LinearSVC() if kind == "svc" else LogisticRegression()).fit(X, y).score(*test)
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline

    train, test = load(name)
    model = LinearSVC() if kind == "svc" else LogisticRegression(C=20)
    pipeline = make_pipeline(TfidfVectorizer(sublinear_tf=True), model)
    return pipeline.fit(*zip(*train)).score(*zip(*test))


def river(name):
    from river import compose, feature_extraction, linear_model, preprocessing

    train, test = load(name)
    if name == "adult":
        for row, _ in train + test:
            row.update({j: float(x) for j, x in row.items() if x.strip().isdigit()})
        numbers = compose.SelectType(float) | preprocessing.StandardScaler()
        levels = compose.SelectType(str) | preprocessing.OneHotEncoder(drop_zeros=True)
        model = (numbers + levels) | linear_model.LogisticRegression()
    elif name == "occupancy":
        for row, _ in train + test:
            del row["Date"]
            row.update({column: float(x) for column, x in row.items()})
        model = preprocessing.StandardScaler() | linear_model.LogisticRegression()
    else:
        model = feature_extraction.TFIDF() | linear_model.SoftmaxRegression()
    for x, label in as_stream(name, train):
        model.learn_one(x, label)
    return accuracy([model.predict_one(x) for x, _ in test], test)


if __name__ == "__main__":
    result = globals()[sys.argv[1]](*sys.argv[2:])
    with open("/proc/self/status") as status:
        print(result, next(int(x.split()[1]) // 1024 for x in status if x.startswith("VmHWM")))

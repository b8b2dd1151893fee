"""Sections on text and on online learning, with the bundle, beside what a contestant might use."""

import copy
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

import entries
import grid
from jobs import timed
from measure import ENV, heading, job, row

TEXTS = "Reuters-8", "Banking77", "SMS"


class Result(NamedTuple):
    seconds: float
    accuracy: float
    MB: int

    def __str__(self):
        return f"{self.seconds:.2f} s, {self.accuracy:.3f}"


def entry(*arguments, python=sys.executable):
    began = time.perf_counter()
    command = [python, entries.__file__, *map(str, arguments)]
    output = subprocess.run(command, env=ENV, capture_output=True, check=True).stdout.split()
    return Result(time.perf_counter() - began, float(output[0]), int(output[1]))


def quickest(times, *commands):
    return [min(runs) for runs in zip(*[[entry(*x) for x in commands] for _ in range(times)])]


@contextmanager
def bundle(*flags):
    with tempfile.TemporaryDirectory() as folder:
        job("command", "bundle", *flags, "-o", f"{folder}/bundle.py")
        yield f"{folder}/bundle.py"


def contests():
    titles = "Ours", "`LogisticRegression`", "Ratio", "`LinearSVC`", "Ratio", "MB", "MB on PyPy"
    heading("Contests, converged", "Set", *titles)
    ratios = []
    with bundle() as path:
        for name in (*TEXTS, *entries.LIBSVM):
            peers = ("sklearn", name, "logistic"), ("sklearn", name, "svc")
            ours, logistic, svc = quickest(2, ("ours", name, path), *peers)
            pypy = entry("ours", name, path, python="pypy3").MB if shutil.which("pypy3") else ""
            ratios.append((ours.seconds / logistic.seconds, ours.seconds / svc.seconds))
            row(name, ours, logistic, ratios[-1][0], svc, ratios[-1][1], ours.MB, pypy)
    means = [geometric_mean(x) for x in zip(*ratios)]
    row("geometric mean", "", "", means[0], "", means[1], "", "")


def hurried():
    titles = "Naive Bayes", "`time_limit`", "Our accuracy in three runs"
    heading("Contests, against the clock", "Set", *titles)
    with bundle() as path, tempfile.TemporaryDirectory() as folder:
        grid.write_tickets(f"{folder}/tickets.csv")
        for name in [*TEXTS, f"{folder}/tickets.csv"]:
            [bayes] = quickest(3, ("bayes", name))
            runs = [entry("ours", name, path, 3 * bayes.seconds) for _ in range(3)]
            title = Path(name).stem
            row(title, bayes, 3 * bayes.seconds, ", ".join(f"{x.accuracy:.3f}" for x in runs))


def online():
    heading("One online pass", "Set", "Ours", "Converged", "river", "Ratio")
    with bundle("--online") as path:
        for name in "Reuters-8", "Banking77", "adult", "occupancy":
            ours, peer = quickest(2, ("ours_online", name, path), ("river", name))
            converged = f"{entry('ours', name, path).accuracy:.3f}"
            row(name, ours, converged, peer, ours.seconds / peer.seconds)


def updates():
    from softmaxlite import Model

    train, test = entries.load("Banking77")
    train = entries.shuffled(train)
    refit, refit_seconds = timed(Model().fit, *zip(*train))
    old = Model().fit(*zip(*train[100:]))
    new, seconds = timed(copy.deepcopy(old).partial_fit, *zip(*train[:100]))
    heading("100 new rows for Banking77", "Model", "Seconds", "Accuracy")
    models = ("before", old, ""), ("`partial_fit`", new, seconds), ("refit", refit, refit_seconds)
    for title, model, cost in models:
        row(title, cost, f"{model.score(*zip(*test)):.4f}")

    heading("`train --online` on adult", "Rows", "Seconds", "MB")
    text = entries.lines("tables/adult-train.csv.gz").read()
    with tempfile.TemporaryDirectory() as folder:
        for times in 1, 10:
            Path(folder, "rows.csv").write_text(text * times)
            x = job("command", "train", f"{folder}/rows.csv", "--online", "-o", f"{folder}/m.json")
            row(f"{times * len(text.strip().splitlines()):,}", x["process"], x["MB"])


SECTIONS = [contests, hurried, online, updates]

"""Sections on the fast backend's own promises."""

import shutil
import sys
from collections import defaultdict

import sets
from measure import fastest, heading, job, row

SEEDS = 400
WORTH_ON = {  # for each mechanism, two real sets of the kind that it is for
    "lanes": ("a9a", "spambase"),
    "grouping": sets.IMAGES,
    "byte rows": sets.IMAGES,
    "sorted measuring": ("wdbc", "MNIST, 50 components"),
    "rounding": ("optdigits", "letter"),
    "distances": ("wdbc", "optdigits"),
    "sampled pairs": ("optdigits", "pendigits"),
    "reach": ("shuttle", "adult"),
    "factored block": ("sat", "MNIST"),
    "written Hessian": ("pendigits", "wine quality"),
    "damping": ("a9a", "Fashion-MNIST"),
    "mistakes": ("shuttle", "MNIST"),
    "outliers": ("shuttle", "spambase, 3 sentinels"),
    "growing samples": ("shuttle", "letter"),
    "dual": ("news20", "Reuters-8"),
}


def battery():
    heading(f"{SEEDS} hard problems", "Kind", "Converged", "No optimum", "Gave up", "Worst gap")
    kinds = defaultdict(list)
    for kind, reason, fraction in job("battery", SEEDS)["fits"]:
        kinds[kind].append((reason, fraction))
    for kind, fits in kinds.items():
        fractions = [fraction for reason, fraction in fits if reason == "converged"]
        separated = sum(reason == "separation" for reason, _ in fits)
        gave_up = len(fits) - len(fractions) - separated
        row(kind.replace("_", " "), len(fractions), separated, gave_up, f"{max(fractions):.2f}")


def limits():
    seconds = [0.25, 0.5, 1, 2, 4, 8]
    heading("`time_limit`: accuracy", "Set", *seconds, "Worst loss", "Most of the limit")
    names = [*sets.IMAGES, "floats", "letter", "shuttle", "adult", "a9a", "SMS", "Reuters-8"]
    for name in [*names, "Banking77", "news20"]:
        taken, scores = zip(*job("limited", name, seconds)["fits"])
        loss = max(0, *(before - after for before, after in zip(scores, scores[1:])))
        used = max(x / limit for x, limit in zip(taken, seconds))
        row(name, *(f"{x:.3f}" for x in [*scores, loss]), f"{used:.2f}")


def scaling():
    heading("Ten times the size", "Rows, columns, classes", "A pass", "Growth", "MB", "Growth")
    shapes = (10_000, 40, 4), (100_000, 40, 4), (10_000, 400, 4), (10_000, 40, 40)
    results = fastest(3, *(("passes", shape) for shape in shapes), by="pass")
    for shape, x in zip(shapes, results):
        growth = [x[key] / results[0][key] for key in ("pass", "grown")]
        row("{:,} x {} x {}".format(*shape), x["pass"], growth[0], x["grown"], growth[1])


def switches():
    heading("Without each mechanism", "Mechanism", "Set", "Times as long", "Set", "Times as long")
    for mechanism, names in WORTH_ON.items():
        cells = []
        for name in names:
            x = job("without", mechanism, name)
            cells += [name, f"{'over ' if x['cut_short'] else ''}{x['ratio']:.2f}"]
        row(mechanism, *cells)

    heading("Batches: accuracy after a second", "Set", "With", "Without")
    for name in sets.IMAGES:
        fits = (job("limited", name, [1], without)["fits"][0] for without in (None, "batches"))
        row(name, *(f"{accuracy:.3f}" for _, accuracy in fits))


def pypy():
    if not shutil.which("pypy3"):
        sys.exit("This section needs pypy3 on the PATH")
    heading("PyPy: seconds to fit", "Set", "As chosen", "All in floats", "Chosen / best")
    for name in [*sets.DENSE, *sets.SPARSE]:
        jobs = ("ours", name), ("ours", name, "lanes")
        chosen, plain = (x["fit"] for x in fastest(3, *jobs, by="fit", python="pypy3"))
        row(name, chosen, plain, f"{chosen / min(chosen, plain):.2f}")


SECTIONS = [battery, limits, scaling, switches, pypy]

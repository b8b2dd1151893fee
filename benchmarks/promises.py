"""Sections on the fast backend's own promises."""

from collections import defaultdict

import sets
from measure import heading, job, row

SEEDS = 260
L1 = {"l1_ratio": 1}
WORTH_ON = {  # for each mechanism, a real set of the kind that it is for, and the model's options
    "lanes": ("spambase", {}),
    "byte rows": ("MNIST", {}),
    "sorted measuring": ("MNIST, 50 components", {}),
    "rounding": ("optdigits", {}),
    "distances": ("wdbc", {}),
    "sampled Hessian": ("pendigits", {}),
    "leverage": ("shuttle", {}),
    "class kernels": ("Banking77's embeddings, first 40 columns", {}),
    "preconditioner": ("Fashion-MNIST", {}),
    "damping": ("pendigits, first 1,000 rows, 3 cells of 999", {}),
    "misclassified rows": ("Fashion-MNIST", {}),
    "outliers": ("pendigits, 3 sentinels", {}),
    "written Hessian": ("pendigits", L1),
    "growing samples": ("shuttle", {}),
    "dual": ("news20", {}),
    "skewed columns": ("news20, 3 sentinels", {}),
    "coordinate descent": ("Banking77, every 20th", L1),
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
    names = [*sets.IMAGES, "floats", "letter", "adult", "SMS", "Reuters-8"]
    for name in [*names, "Banking77", "news20"]:
        taken, scores = zip(*job("limited", name, seconds)["fits"])
        loss = max(0, *(before - after for before, after in zip(scores, scores[1:])))
        used = max(x / limit for x, limit in zip(taken, seconds))
        row(name, *(f"{x:.3f}" for x in [*scores, loss]), f"{used:.2f}")


def switches():
    heading("Without each mechanism", "Mechanism", "Set", "Times as long")
    for mechanism, (name, options) in WORTH_ON.items():
        x = job("without", mechanism, name, options)
        title = ", ".join([name, *(f"`{key}={value}`" for key, value in options.items())])
        row(mechanism, title, f"{'over ' if x['cut_short'] else ''}{x['ratio']:.2f}")

    heading("Mini-batches: accuracy after a second", "Set", "With", "Without")
    for name in sets.IMAGES:
        fits = (job("limited", name, [1], without)["fits"][0] for without in (None, "mini-batches"))
        row(name, *(f"{accuracy:.3f}" for _, accuracy in fits))


SECTIONS = [battery, limits, switches]

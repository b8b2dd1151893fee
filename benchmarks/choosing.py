"""Sections on the choice of C, beside `LogisticRegression` and `LogisticRegressionCV`."""

import time
import warnings
from itertools import islice
from statistics import mean, median

from measure import heading, job, row
from raw import as_file, public_tables, their_pipeline

WAYS = "`Model()`", "`C=1`", '`C="auto"`', "`LogisticRegression`", "`LogisticRegressionCV`"
TABLES = 40, 100  # these of the section `raw`'s, on which no constant was tuned
GRID = [10 ** (step / 2) for step in range(-6, 9)]
SETS = [
    "Banking77's embeddings",
    "USPS",
    "MNIST",
    "Fashion-MNIST",
    "embeddings, 770 x 384 x 77",
    "optdigits",
    "letter",
    "SMS",
    "Banking77",
]


def seconds_of(fit, *arguments, **options):
    began = time.perf_counter()
    fit(*arguments, **options)
    return time.perf_counter() - began


def ours(data, folds):
    """For each way, its cross-validated loss, and the seconds of a fit of all the rows."""
    from softmaxlite import Model
    from softmaxlite.selection import cross_val_score

    for C in None, 1, "auto":
        scores = cross_val_score(Model(C), data.X, data.y, cv=folds, scoring="neg_log_loss")
        yield -mean(scores), min(seconds_of(data.fit, C=C) for _ in range(2))


def theirs(frame, label, folds):
    """The same. Their seconds leave out the encoding, though ours include it."""
    import pandas
    from sklearn.linear_model import LogisticRegression, LogisticRegressionCV
    from sklearn.model_selection import cross_val_score

    X = pandas.read_csv(as_file(frame), dtype={label: str}).drop(columns="rownames")
    y = X.pop(label)
    for peer in LogisticRegression(), LogisticRegressionCV(scoring="neg_log_loss"):
        pipeline = their_pipeline(peer)
        scores = cross_val_score(pipeline, X, y, cv=folds, scoring="neg_log_loss")
        yield -mean(scores), seconds_of(peer.fit, pipeline[:-1].fit_transform(X), y)


def tables_C():
    """Regret is the loss, less that of our best C, as a fraction of the base rates' loss."""
    from sklearn.model_selection import StratifiedKFold

    from softmaxlite import InputError, Model
    from softmaxlite.formats import read
    from softmaxlite.selection import choose_C

    warnings.simplefilter("ignore")
    heading("Regret on public tables", "Table", "Best C", *WAYS, "Default's time over C = 1's")
    regrets, seconds = [], []
    for name, frame, label in islice(public_tables(max(TABLES), seed=0), *TABLES):
        try:
            data = read(as_file(frame), label=label)
            folds = list(StratifiedKFold(4, shuffle=True, random_state=0).split(data.y, data.y))
            best = choose_C(Model(), data.X, data.y, Cs=GRID, cv=folds)
        except InputError as error:
            row(name, f"refused: {error}")
            continue
        losses, times = zip(*ours(data, folds), *theirs(frame, label, folds))
        regrets.append([(loss - best.loss) / best.baseline_loss for loss in losses])
        seconds.append(times)
        row(name, best.C, *regrets[-1], times[0] / times[1])

    heading(f"Regret on {len(regrets)} public tables", "", *WAYS)
    for title, summary in ("mean", mean), ("median", median), ("worst", max):
        row(f"{title} regret", *(f"{summary(x):.3f}" for x in zip(*regrets)))
    ratios = ([x / times[1] for x in times] for times in seconds)
    row("median time, over that of C = 1", *map(median, zip(*ratios)))
    row("seconds for all the tables", *map(sum, zip(*seconds)))


def sets_C():
    heading("Test loss over that of our best C; and seconds", "Set", "Default C", *WAYS)
    for name in SETS:
        x, peers = job("choices_of_C", name), job("peer_choices_of_C", name)["peers"]
        results = [*(x[way][1:] for way in ("default", "1", "auto")), *peers]
        cells = (f"{loss / x['best']:.2f}; {seconds:.3g} s" for loss, seconds in results)
        row(name, x["default"][0], *cells)


SECTIONS = [tables_C, sets_C]

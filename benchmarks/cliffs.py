"""The section on work that is harder than it looks, beside the plain work that it resembles."""

import random
import shutil
import tempfile

import grid
import sets
from jobs import cell_weights, timed
from measure import fastest, heading, job, row

SEEDS = range(3)
L1 = {"l1_ratio": 1}


def sentinels(seed):
    X, y = (part[:1000] for part in sets.rows("letter"))
    draw, spoilt = random.Random(seed), list(map(list, X))
    for _ in range(4):
        draw.choice(spoilt)[draw.randrange(len(X[0]))] = 9999999
    return (spoilt, y), (list(map(list, X)), y)


def uneven_weights(seed):
    draw = random.Random(seed)
    W = [[draw.gauss(0, 1) for _ in range(60)] for _ in range(3)]
    X = [[draw.gauss(0, 1) * (draw.random() < 0.05) for _ in range(60)] for _ in range(400)]
    scores = [[sum(a * b for a, b in zip(w, x)) + draw.gauss(0, 1) for w in W] for x in X]
    y = [z.index(max(z)) for z in scores]
    return (X, y, cell_weights(len(y), "uneven weights")), (X, y)


def banking_texts(seed):
    texts, labels = sets.held_out_raw("Banking77")[0]
    draw = random.Random(seed)
    kept = draw.sample(sorted(set(labels)), 30)
    rows = draw.sample([pair for pair in zip(texts, labels) if pair[1] in kept], 1000)
    return [list(zip(*rows))] * 2


def generated_texts(seed):
    cell, draw = grid.Cell("text", 3000, 20_000, 16, is_noisy=True, option=""), random.Random(seed)
    labels = draw.choices(range(cell.classes), k=cell.rows)
    texts = [" ".join(f"w{x}" for x in words) for words in grid.words(cell, labels, draw)]
    return [(texts, labels)] * 2


FITS = [  # the title, the rows, the options of both fits, and those of the hard one
    ("1,000 rows of letter with four cells of 9999999", sentinels, {}, {}),
    ("the same, with `C=1`", sentinels, {"C": 1}, {}),
    ("400 x 60 x 3 with weights from 1e-6 to 1e6", uneven_weights, {}, {}),
    ("the same, with `C=1`", uneven_weights, {"C": 1}, {}),
    ("L1 on 1,000 Banking77 texts in 30 classes", banking_texts, {}, L1),
    ("L1 on 3,000 generated texts in 16 classes", generated_texts, {}, L1),
]


def cliffs():
    from softmaxlite import Model

    def show(title, hard, plain):
        row(title, f"{hard:.2f} / {plain:.2f}", f"{hard / plain:.2f}")

    heading("Hard work, over plain work", "Work", "Seconds", "Ratio")
    for title, rows, both, extra in FITS:
        turns = [
            (timed(Model(**both, **extra).fit, *hard), timed(Model(**both).fit, *plain))
            for hard, plain in map(rows, SEEDS)
        ]
        assert all(model.converged_ for turn in turns for model, _ in turn)
        show(title, *(sum(seconds for _, seconds in side) / len(side) for side in zip(*turns)))

    with tempfile.TemporaryDirectory() as folder:
        adult = str(sets.path(sets.CSV["adult"][0]))
        train = "command", "train", adult, "-o", f"{folder}/model.json"
        results = fastest(3, ("command", "summary", adult), train)
        show("`summary` of adult, over `train`", *(x["process"] for x in results))

    if not shutil.which("pypy3"):
        return
    for name in "Banking77", "Reuters-8":
        sides = {"python": "pypy3"}, {}
        turns = [[job("text_fit", name, **side)["fit"] for side in sides] for _ in range(4)]
        show(f"a fit of {name} on PyPy, over CPython", *map(min, zip(*turns)))


SECTIONS = [cliffs]

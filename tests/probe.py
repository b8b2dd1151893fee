"""Run by test_runtimes.py on other Pythons, which have no pytest. Prints probabilities as JSON."""

import json
import os
import random
import tempfile

import softmaxlite
from softmaxlite.bundle import write_bundle


def fits(library):
    draw = random.Random(0).random
    pixels = [bytes(int(256 * draw()) for _ in range(45)) for _ in range(250)]
    y = [(row[0] + int(200 * draw())) // 152 for row in pixels]
    floats = [[1.7e9 + row[0] + draw(), 1e-6 * draw(), draw() ** -3] for row in pixels]
    texts = [library.words(f"é{row[0] // 40} w{row[1] % 9}") for row in pixels]
    raw = [f"é{row[0] // 40} w{row[1] % 90}! 好{row[2] % 3}" for row in pixels]
    for X in pixels, floats, texts, raw:
        for backend in "lists", "packed":
            for tol in 1e-4, 1e-13:
                model = library.Model(backend=backend, solver="lbfgs", tol=tol).fit(X, y)
                yield tol, model.converged_, model.predict_proba(X)[0]


with tempfile.TemporaryDirectory() as folder:
    path = os.path.join(folder, "file")
    softmaxlite.Model.from_weights([[0.1]], [0.0], ["é", "b"]).save(path)
    assert softmaxlite.Model.load(path).predict([[-1]]) == ["é"]
    write_bundle(path, main=False)
    bundled = type(softmaxlite)("bundled")
    with open(path) as file:
        exec(file.read(), vars(bundled))
print(json.dumps({"file": softmaxlite.__file__, "fits": [*fits(softmaxlite), *fits(bundled)]}))

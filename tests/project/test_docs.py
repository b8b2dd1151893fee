"""Every snippet, recipe, link and picture of the docs."""

import doctest
import importlib
import os
import re
import shutil
import sys
from math import inf
from pathlib import Path

import pytest
from pytest import approx
from support import ANSWERS, ENV, EXAMPLE, ROOT, blocks, defined, flat, problem, run

from softmaxlite import Model

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SOLUTION = ROOT / "examples" / "solution.py"


@pytest.mark.parametrize(
    "page", ["README.md", "docs/tutorial.md", "docs/fast.md", "docs/records.md", "docs/online.md"]
)
def test_sessions(page):
    test = doctest.DocTestParser().get_doctest("\n".join(blocks(page, "pycon")), {}, page, page, 0)
    failed, attempted = doctest.DocTestRunner().run(test)
    assert attempted and not failed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        text = (page.parent / (path or page.name)).read_text("utf-8")
        headings = [re.sub(r"[^\w ]", "", x).lower() for x in re.findall(r"(?m)^#+ (.*)", text)]
        assert not anchor or anchor.replace("-", " ") in headings


def test_the_reference_has_every_public_name():
    text = (ROOT / "docs" / "reference.md").read_text("utf-8")
    names = [*Model().get_params(), *dir(Model().fit([[0], [1]], [0, 1]))]
    for module in [
        "",
        *".formats .metrics .selection .inference .report .export .bundle .check".split(),
    ]:
        names += importlib.import_module("softmaxlite" + module).__all__
    assert [x for x in names if x[0] != "_" and not re.search(rf"[`.]{x}[`(]", text)] == []


def test_the_tutorials_formula_is_what_a_fit_minimises():
    X, y = [[0]] * 6 + [[0.05]] * 2, [0] * 6 + [1] * 2
    for C in 0.1, 1, 10, 100:
        model = Model(C).fit(X, y)
        formula = model.loss(X, y) + (model.coef_[0][0] * 0.05) ** 2 / (2 * C * 8)
        assert model.history_[-1].objective == approx(formula, rel=1e-12)


def test_the_conversion_to_sgd_is_for_two_classes():
    linear_model = pytest.importorskip("sklearn.linear_model")
    options = {"alpha": 1 / (0.1 * 60), "tol": None, "max_iter": 3000, "random_state": 0}
    for classes in 2, 3:
        X, y = problem(60, 2, classes)
        theirs = linear_model.SGDClassifier("log_loss", **options).fit(X, y).coef_
        ours = Model(0.1, standardize=False).fit(X, y).coef_
        assert (flat(ours) == approx(flat(theirs), abs=0.01)) == (classes == 2)


def test_the_lessons_solution_follows_descent():
    source = SOLUTION.read_text()
    assert blocks("docs/tutorial.md", "python") == [source] and source.count("\n") <= 60
    assert re.findall(r"import (\w+)", source) == ["math", "random", "sys"]
    for classes in 3, 5:
        X, y = problem(60, 4, classes, noise=3)
        model = Model(inf, solver="gd").fit(X, y)
        W = defined(SOLUTION)["train"]([[*x, 1] for x in X], y, classes)
        assert flat(W) == approx(flat([*w, b] for w, b in zip(model.coef_, model.intercept_)))
    answers = run(sys.executable, SOLUTION, stdin=EXAMPLE.read_text()).split()
    assert sum(a == b for a, b in zip(answers, ANSWERS)) >= 4


def test_the_pictures_are_the_librarys():
    folder = ROOT / "docs" / "pictures"
    drawn = dict(defined(folder / "draw.py")["pictures"]())
    assert set(drawn) == {path.stem for path in folder.glob("*.svg")}
    for name, svg in drawn.items():
        assert svg[len("<svg") :] in (folder / f"{name}.svg").read_text()


def test_python_recipes(tmp_path):
    recipes = blocks("docs/recipes.md", "python", "Serving a model")
    (reading,) = blocks("docs/formats.md", "python")
    printed = [run(sys.executable, "-c", recipe, cwd=tmp_path) for recipe in recipes]
    assert printed == blocks("docs/recipes.md", "text")
    assert run(sys.executable, "-c", reading + "print(model.C)", cwd=ROOT) == "10\n"


@pytest.mark.skipif(os.name != "posix", reason="the recipes are for a POSIX shell")
def test_shell_recipes(tmp_path):
    for name in "examples", "src":
        shutil.copytree(ROOT / name, tmp_path / name)
    shutil.copy(ROOT / "LICENSE", tmp_path)
    path = os.pathsep.join([str(Path(sys.executable).parent), ENV["PATH"]])
    options = {"cwd": tmp_path, "env": {**ENV, "PATH": path, "PYTHONPATH": ""}}
    example, _, bundled, _ = blocks("README.md", "sh")
    scripts = [example, bundled, *blocks("docs/recipes.md", "sh")]
    *contests, embedded, vendored = (run("sh", "-ec", x, **options).split() for x in scripts)
    promised = [x.rpartition("# ")[2].split() for x in scripts[2:-2]]
    assert len(promised) == 1 and contests == [ANSWERS, ANSWERS, *promised] and vendored == ["[1]"]
    assert embedded == Model.load(tmp_path / "model.json").predict([[0.1, 0.9, 0.3, 0.5, 0.2]])

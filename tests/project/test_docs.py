"""Every snippet, recipe, link and picture of the docs."""

import doctest
import inspect
import re
import sys
from importlib import import_module
from math import inf

import pytest
from pytest import approx
from support import ANSWERS, ROOT, blocks, copy_of_clone, defined, flat, parsed, problem, run, shell

import softmaxlite
from softmaxlite import Model

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
SOLUTION = ROOT / "examples" / "solution.py"
REFERENCE = ROOT / "docs" / "reference.md"
PUBLIC = "formats metrics selection inference report export bundle check".split()
# The language of each block, and the pages on which a test runs or reads those blocks.
TESTED_BLOCKS = {
    "pycon": {page.stem for page in PAGES},
    "python": {"tutorial", "formats", "recipes"},
    "sh": {"README", "tutorial", "exercises", "recipes"},
    "console": {"README", "exercises", "formats", "online", "recipes"},
    "text": {"formats", "recipes"},
}


def test_no_block_is_left_untested():
    for page in PAGES:
        for language in re.findall(r"(?m)^```(.*)", page.read_text("utf-8"))[::2]:
            assert page.stem in TESTED_BLOCKS[language], (page.name, language)


@pytest.mark.parametrize("page", [x for x in PAGES if blocks(x, "pycon")], ids=lambda x: x.name)
def test_sessions(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    session = "\n".join(blocks(page, "pycon"))
    test = doctest.DocTestParser().get_doctest(session, {}, page.name, page.name, 0)
    failed, attempted = doctest.DocTestRunner().run(test)
    assert attempted and not failed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        text = (page.parent / (path or page.name)).read_text("utf-8")
        headings = [re.sub(r"[^\w ]", "", x).lower() for x in re.findall(r"(?m)^#+ (.*)", text)]
        assert not anchor or anchor.replace("-", " ") in headings


def public_names():
    found = {name: getattr(Model, name) for name in dir(Model) if not name.startswith("_")}
    for module in [softmaxlite, *(import_module(f"softmaxlite.{name}") for name in PUBLIC)]:
        found.update({name: getattr(module, name) for name in module.__all__})
    return {name: value for name, value in found.items() if callable(value)}


@pytest.mark.parametrize("name, value", public_names().items())
def test_the_reference_gives_a_signature_its_arguments_and_an_example(name, value):
    text = REFERENCE.read_text("utf-8")
    examples = re.sub(r"from \S+ import .*", "", "".join(blocks(REFERENCE, "pycon")))
    assert re.search(rf"\b{name}\b", examples)
    if name in ("InputError", "FitWarning", "Dataset"):  # a caller makes none of these
        return
    signature = inspect.signature(value)
    arguments = [x.replace(annotation=x.empty) for x in signature.parameters.values()]
    arguments = [x for x in arguments if x.name != "self"]
    plain = signature.replace(parameters=arguments, return_annotation=signature.empty)
    is_result = hasattr(value, "_fields")
    assert is_result or name + str(plain).replace("'", '"') in text
    if name == "Features":
        text = (ROOT / "docs" / "records.md").read_text("utf-8")
    assert [x.name for x in arguments if f"`{x.name}`" not in text] == []


def test_the_reference_has_every_attribute():
    names = [name for name in dir(Model().fit([[0], [1]], [0, 1])) if re.match(r"[^_].*_$", name)]
    text = REFERENCE.read_text("utf-8")
    assert "coef_" in names and [name for name in names if f"`{name}`" not in text] == []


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
    [command] = blocks("docs/tutorial.md", "sh")
    answers = shell(command, ROOT).split()
    assert sum(a == b for a, b in zip(answers, ANSWERS)) >= 4


def test_the_pictures_are_the_librarys():
    folder = ROOT / "docs" / "pictures"
    drawn = dict(defined(folder / "draw.py", __file__=folder / "draw.py")["pictures"]())
    assert set(drawn) == {path.stem for path in folder.glob("*.svg")}
    for name, svg in drawn.items():
        assert svg[len("<svg") :] in (folder / f"{name}.svg").read_text()


def test_python_recipes(tmp_path):
    recipes = blocks("docs/recipes.md", "python", "Serving a model")
    (reading,) = blocks("docs/formats.md", "python")
    printed = [run(sys.executable, "-c", recipe, cwd=tmp_path) for recipe in recipes]
    assert printed == blocks("docs/recipes.md", "text")
    assert run(sys.executable, "-c", reading + "print(model.C)", cwd=ROOT) == "10\n"


def test_the_formats_samples_are_read_as_their_formats():
    datasets = map(parsed, blocks("docs/formats.md", "text"))
    assert [(x.notice.split(" as ")[1].split(";")[0], len(x.unlabelled)) for x in datasets] == [
        ("contest", 1),
        ("lines", 1),
        ("jsonl", 1),
        ("libsvm", 1),
    ]


def test_the_readmes_commands(tmp_path):
    example, tests, bundled = blocks("README.md", "sh")
    assert tests in (ROOT / ".ci" / "run").read_text()
    folder = copy_of_clone(tmp_path)
    assert shell(example, folder).split() == shell(bundled, folder).split() == ANSWERS


def test_shell_recipes(tmp_path):
    folder, scripts = copy_of_clone(tmp_path), blocks("docs/recipes.md", "sh")
    contest, embedded, vendored = (shell(script, folder).split() for script in scripts)
    assert contest == scripts[0].rpartition("# ")[2].split() and vendored == ["[1]"]
    assert embedded == Model.load(folder / "model.json").predict([[0.1, 0.9, 0.3, 0.5, 0.2]])

"""Other Pythons, installation, and what the package may import."""

import ast
import json
import shutil
import sys

import pytest
from pytest import approx
from support import ANSWERS, ENV, EXAMPLE, ROOT, run, runtime

PROBE = ROOT / "tests" / "probe.py"
ALLOWED = """
__future__ abc argparse array ast base64 bisect builtins bz2 codecs collections contextlib copy csv
difflib enum functools gc gzip heapq html importlib io itertools json math operator os pathlib
pkgutil random re shlex struct sys time types typing unicodedata warnings zlib
""".split()
SCRIPT = """
from __future__ import annotations
from softmaxlite import Model
from softmaxlite.selection import cross_val_score
X, y = ["a late goal", "rates rose", "what a goal", "rates fell"], [0, 1, 0, 1]
print(cross_val_score(Model(backend="packed"), X, y, cv=2), Model().fit(X, y).explain("goal"))
"""
PYODIDE = """
const [folder, source, probe] = process.argv.slice(1);
require(folder).loadPyodide().then((python) => {
  python.mountNodeFS("/source", source);
  python.runPython("import sys; sys.dont_write_bytecode = True; sys.path.append('/source')");
  python.runPython(require("fs").readFileSync(probe, "utf8"));
});
"""


def test_imports_stay_within_the_list():
    for path in (ROOT / "src").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            names = [x.name for x in node.names] if isinstance(node, ast.Import) else []
            names += [node.module] if isinstance(node, ast.ImportFrom) and not node.level else []
            assert {name.partition(".")[0] for name in names} <= set(ALLOWED), path
            assert getattr(node, "id", "") not in ("eval", "exec", "compile", "__import__"), path


def test_the_import_loads_only_what_model_needs():
    loaded = run(sys.executable, "-S", "-c", "import softmaxlite, sys; print(*sys.modules)").split()
    extras = "bundle check cli export fast formats inference metrics online report storage"
    assert not {"json", "argparse", *(f"softmaxlite.{name}" for name in extras.split())} & set(
        loaded
    )


@pytest.fixture(scope="module")
def agreeing():
    ours = json.loads(run(sys.executable, PROBE))["fits"]

    def agreeing(output):
        theirs = json.loads(output)
        assert len(theirs["fits"]) == len(ours)
        for (_, _, expected), (tol, converged, probabilities) in zip(ours, theirs["fits"]):
            assert converged and probabilities == approx(expected, abs=5 * tol**0.5)
        return theirs["file"]

    return agreeing


@pytest.mark.parametrize("name", ["python3.8", "python3.14", "pypy3"])
def test_other_pythons(agreeing, bundle_path, name):
    assert agreeing(run(runtime(name), PROBE))
    for program in ["-m", "softmaxlite"], ["-I", "-S", "-B", bundle_path]:
        assert run(runtime(name), *program, stdin=EXAMPLE.read_text()).split() == ANSWERS


@pytest.mark.parametrize("name", ["python3.8", "python3.14", "pypy3"])
@pytest.mark.parametrize("flags", [[], ["--readable"]])
def test_other_pythons_bundle_a_script(write, name, flags):
    script = write(SCRIPT, "mine.py")
    path = script.with_name("submit.py")
    run(runtime(name), "-m", "softmaxlite", "bundle", script, *flags, "-o", path)
    assert run(runtime(name), "-I", "-S", path) == run(runtime(name), script)


def test_pyodide(agreeing):
    output = run("node", "-e", PYODIDE, runtime("node_modules/pyodide"), ROOT / "src", PROBE)
    assert agreeing(output).startswith("/source/")


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """A copy of what a clone would install from."""
    runtime(".")  # building downloads its tools, so it is left to CI like the runtimes
    folder = tmp_path_factory.mktemp("project")
    shutil.copytree(ROOT / "src", folder / "src")
    for name in "pyproject.toml", "README.md", "LICENSE":
        shutil.copy(ROOT / name, folder)
    return folder


@pytest.fixture(scope="module")
def wheel(project):
    run(sys.executable, "-m", "pip", "wheel", project, "-w", project / "dist")
    return next((project / "dist").glob("*-py3-none-any.whl"))


def test_the_wheel_imports_as_a_zip(agreeing, wheel):
    output = run(sys.executable, "-S", PROBE, env={**ENV, "PYTHONPATH": str(wheel)})
    assert agreeing(output).startswith(str(wheel))


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_it_installs_outside_the_checkout(project, wheel, tmp_path, source):
    if source == "git":
        identity = ["-c", "user.name=softmaxlite", "-c", "user.email="]
        for arguments in ["init"], ["add", "."], [*identity, "commit", "-m", "Copy"]:
            run("git", *arguments, cwd=project)
    bare = {"env": {**ENV, "PYTHONPATH": ""}, "cwd": tmp_path}
    run(sys.executable, "-m", "venv", tmp_path, **bare)
    run("bin/pip", "install", wheel if source == "wheel" else f"git+{project.as_uri()}", **bare)
    assert run("bin/softmaxlite", EXAMPLE, **bare).split() == ANSWERS
    assert list(tmp_path.glob("lib/*/site-packages/softmaxlite/py.typed"))

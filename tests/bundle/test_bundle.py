"""The bundle with no script, and how source is cut for it. Tests that take `lib` use it too."""

import ast
import builtins
import compileall
import dis
import re
import shutil
import subprocess
import sys
import warnings
from importlib.util import resolve_name
from types import CodeType

import pytest
from support import ANSWERS, ENV, EXAMPLE, PACKAGE, defined, documents, problem, run

from softmaxlite import Features, Model, __version__
from softmaxlite.bundle import write_bundle
from softmaxlite.bundle.definitions import definitions_in, joined, names_bound
from softmaxlite.bundle.modules import ON_MENTION, RECORDS, Need, files_needed
from softmaxlite.bundle.shorten import with_short_locals
from softmaxlite.bundle.strip import as_function_body, squeezed

PUBLIC = "Features FitWarning InputError Model read_contest sigmoid softmax words".split()
OWN_READER = """\
import sys
from softmaxlite import Model
rows = [(list(map(float, x)), y) for *x, y in filter(None, map(str.split, sys.stdin))]
model = Model().fit(*zip(*(row for row in rows if row[1] != "?")))
print(*model.predict([x for x, y in rows if y == "?"]))
"""
CONTEST_PROGRAM = """
import sys
import warnings
from softmaxlite import Model
from softmaxlite.formats import read_contest
X, y, questions = read_contest(sys.stdin)
print(*Model().fit(X, y).predict(questions))
"""
AWKWARD = '''
"""A docstring."""
from __future__ import annotations
import math  # é
import os.path as paths
from typing import NamedTuple, Sized
from . import linalg

calls: int = 0
unset: int
sum = "not the builtin"
SPACED = f"{ {1} } {calls = }", 1 .real, - -1
TEXT = """  keeps # its

    own: lines -> é"""

class Point(NamedTuple):
    """Another."""
    x: float  # a: comment
    y: "float" = 2.0

class Base:
    def dot(self): "Only a docstring."

class Derived(Base):
    def dot(self):
        return super().dot()

def dot(a: (int), *rest: Sized, scale: dict[  # why: (
        str, int] = {"é": 3}, **more: str) -> (
    tuple
):
    global calls
    later: int
    calls += 1
    return math.floor(a * scale["é"]), linalg.dot([1], [2]), paths.basename("a/b"), f"{calls:>3}"

RESULT = TEXT, SPACED, sum, Point(x=1), Derived().dot(), dot(a=1.5), Point._fields
'''


@pytest.fixture(params=["bundle_path", "readable_path"])
def either_path(request):
    return request.getfixturevalue(request.param)


def test_the_header_and_the_names(bundle_path, readable_path):
    text = bundle_path.read_bytes().decode("ascii")
    assert all(word in text[:300] for word in (__version__, "MIT", "compressed", "--readable"))
    assert not re.search(r'exec|eval|bz2|b85|"""', readable_path.read_text("ascii"))
    for path in bundle_path, readable_path:
        assert set(defined(path)) == {*PUBLIC, "_softmaxlite", "__builtins__"}


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("flags", "limit"),
    [
        ("", 128 * 1024),
        ("--without cells", 64_000),
        ("mine.py --without cells", 64_000),
        ("--online --without records", 64_000),
        ("--without fast", 50_000),
        ("own.py --readable --without fast,records,choice", 100_000),
    ],
)
def test_the_sizes_that_the_recipes_promise(cli, write, tmp_path, flags, limit):
    path = tmp_path / "solution.py"
    scripts = {"mine.py": write(CONTEST_PROGRAM, "mine.py"), "own.py": write(OWN_READER, "own.py")}
    _, notice = cli("bundle", *(scripts.get(x, x) for x in flags.split()), "-o", path)
    data = path.read_bytes()
    with_crlf = len(data.replace(b"\n", b"\r\n"))
    assert f"{len(data):,} bytes ({with_crlf:,} with CRLF" in notice and with_crlf < limit
    assert run(sys.executable, "-I", "-S", path, stdin=EXAMPLE.read_text()).split() == ANSWERS


class WithoutProse(ast.NodeTransformer):
    """What stripping should leave, worked out on the tree and not on the text."""

    def generic_visit(self, node):
        super().generic_visit(node)
        if isinstance(node, ast.AnnAssign):
            return node.value and ast.Assign([node.target], node.value, type_comment=None)
        if isinstance(node, ast.arg):
            node.annotation = None
        if isinstance(node, ast.FunctionDef):
            node.returns = None
        is_docstring = isinstance(node, ast.Expr) and isinstance(
            node.value.__dict__.get("value"), str
        )
        return None if is_docstring or isinstance(node, ast.Pass) else node


def test_cutting_changes_no_code():
    def code(statements):
        kept = [x for x in statements if not isinstance(x, ast.ImportFrom)]
        return ast.dump(WithoutProse().visit(ast.Module(kept, [])))

    for source in [AWKWARD, *(path.read_text("utf-8") for path in PACKAGE.rglob("*.py"))]:
        text = joined(definitions_in(source))
        [function] = ast.parse(f"def f():\n\tpass\n{as_function_body(text)}").body
        expected = code(ast.parse(source).body)
        assert code(ast.parse(squeezed(text)).body) == code(function.body) == expected


def test_cutting_leaves_no_prose():
    text = joined(definitions_in(AWKWARD))
    assert not re.search("docstring|Another|comment|why|float|tuple|future", text)


@pytest.mark.sweep
@pytest.mark.parametrize("without", [[], ["fast", "records"]])
@pytest.mark.parametrize("module", ["bundle.main", "selection", "inference", "report", "cli"])
def test_no_module_lacks_a_name_that_it_uses_or_imports(module, without):
    files = files_needed([Need(f"softmaxlite.{module}")], without)
    trees = {"softmaxlite." + x[:-3].replace("/", "."): ast.parse(files[x]) for x in files}
    may_be_absent = {*ON_MENTION, *(f"softmaxlite.{part}" for part in without)}
    for name, tree in trees.items():
        nodes = list(ast.walk(tree))
        names = [node for node in nodes if isinstance(node, ast.Name)]
        bound = {x.id for x in names if isinstance(x.ctx, ast.Store)} | set(dir(builtins))
        bound |= {getattr(x, part, None) for x in nodes for part in ("name", "asname", "arg")}
        assert {x.id for x in names} <= bound, name
        for node in (x for x in nodes if isinstance(x, ast.ImportFrom) and x.level):
            origin = resolve_name("." * node.level + (node.module or ""), name.rpartition(".")[0])
            other = trees.get(origin) or trees.get(f"{origin}.__init__")
            assert other or origin in may_be_absent, name
            for alias in node.names if other else ():
                assert alias.name in names_bound(other) or f"{origin}.{alias.name}" in trees, name


def test_each_entry_point_of_records_is_defined_where_the_table_says():
    for module, names in RECORDS.items():
        source = PACKAGE.parent.joinpath(*module.split(".")).with_suffix(".py").read_bytes()
        assert set(names.split()) <= {getattr(x, "name", "") for x in ast.parse(source).body}


def test_a_module_is_compiled_only_when_it_is_imported(bundle_path):
    watcher = (
        "import sys\n"
        "sys.addaudithook(lambda event, x: event == 'compile' and print(x[1], file=sys.stderr))\n"
    )
    program = watcher + bundle_path.read_text()
    done = subprocess.run(
        [sys.executable, "-I", "-S", "-c", program],
        input=EXAMPLE.read_text(),
        capture_output=True,
        text=True,
    )
    assert "softmaxlite/solvers/newton.py" in done.stderr and "/fast/" not in done.stderr


def test_two_bundles_in_one_process_keep_their_own_modules(bundle_path, tmp_path):
    write_bundle(tmp_path / "small.py", without=["fast"])
    whole, small = defined(bundle_path), defined(tmp_path / "small.py")
    X, y = ["a goal", "rates rose"], [1, 2]
    assert whole["Model"](backend="packed").fit(X, y).predict(["goal"]) == [1]
    with pytest.raises(ImportError, match="--without fast"):
        small["Model"](backend="packed").fit(X, y)


@pytest.mark.parametrize("command", ["bundle", "bundle --readable", "export model.json"])
def test_a_copy_with_no_sources_says_so(tmp_path, command):
    copy = shutil.copytree(PACKAGE, tmp_path / "softmaxlite", ignore=lambda *_: ["__pycache__"])
    compileall.compile_dir(copy, legacy=True, quiet=1)
    for path in list(copy.rglob("*.py")):
        path.unlink()
    model = Model(features=Features()).fit([{"fee": "$1"}, {"fee": "$9"}], ["a", "b"])
    model.save(tmp_path / "model.json")
    done = subprocess.run(
        [sys.executable, "-m", "softmaxlite", *command.split(), "-o", "out.py"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 2 and "own source" in done.stderr and ".py files" in done.stderr
    assert not (tmp_path / "out.py").exists()


@pytest.mark.sweep
@pytest.mark.parametrize("flags", [[], ["--readable"]])
def test_a_module_may_be_written_in_any_style_and_vendored(tmp_path, flags):
    copy = tmp_path / "app" / "vendor" / "softmaxlite"
    shutil.copytree(PACKAGE, copy)
    (copy / "awkward.py").write_text(AWKWARD, "utf-8")
    with open(copy / "__init__.py", "a") as file:
        file.write("from .awkward import RESULT\n\nModel.result = RESULT\n")
    options = {"cwd": tmp_path, "env": {**ENV, "PYTHONPATH": ""}}
    show = "from {} import Model; print(ascii(Model.result))"
    expected = run(sys.executable, "-c", show.format("app.vendor.softmaxlite"), **options)
    command = "-m", "app.vendor.softmaxlite", "bundle", *flags, "-o", "single.py"
    run(sys.executable, *command, **options)
    assert run(sys.executable, "-c", show.format("single"), **options) == expected


@pytest.mark.sweep
def test_it_takes_the_packages_very_steps(either_path):
    """Samples, both Hessians, the dual and packed prediction: any one missing would show."""
    floats, y = problem(10_000, 4, 3)
    wide, wide_y = problem(300, 45, 3)
    pixels = [[round(60 * x + 128) for x in row] for row in wide]
    Bundled = defined(either_path)["Model"]
    for X, labels in (floats, y), (pixels, wide_y), documents(400, 3000, 8), (floats[:50], y[:50]):
        assert Bundled().fit(X, labels).predict_proba(X) == Model().fit(X, labels).predict_proba(X)


@pytest.mark.parametrize("bom", ["", "\ufeff"])
def test_it_solves_a_contest_in_isolation(either_path, write, bom):
    path = write(bom + either_path.read_text().replace("\n", "\r\n"), "solution.py")
    rows = bom + EXAMPLE.read_text().replace("\n", "\r\n")
    output = run(sys.executable, "-I", "-S", "-B", path, stdin=rows, cwd=path.parent)
    assert output.split() == ANSWERS and list(path.parent.iterdir()) == [path]


@pytest.mark.sweep
@pytest.mark.parametrize("flags", [[], ["--readable"]])
def test_pasting_keeps_both_sides_names_apart(cli, write, tmp_path, readable_path, flags):
    cli("bundle", "--no-main", *flags, "-o", tmp_path / "library.py")
    library = (tmp_path / "library.py").read_text()
    nodes = ast.walk(ast.parse(library + readable_path.read_text()))
    inner = {x.id for x in nodes if isinstance(x, ast.Name)}
    theirs = sorted(inner - {*PUBLIC, "_softmaxlite", "__name__", "print"})
    mine = " = ".join(theirs) + " = 'mine'\n"
    use = "print(Model().fit([words('a'), words('b')], [1, 2]).predict([words('b')]))\n"
    check = f"print({{{', '.join(theirs)}}})\n"
    output = run(sys.executable, "-I", write(mine + library + check + mine + use, "pasted.py"))
    assert output.split() == ["{'mine'}", "[2]"]


def test_short_locals_change_nothing_but_the_names_of_variables():
    def instructions(code):
        """With each variable as the order in which it first comes."""
        order = {}
        for step in dis.get_instructions(code):
            if isinstance(step.argval, CodeType):
                yield list(instructions(step.argval))
            elif "FAST" in step.opname or "DEREF" in step.opname:
                yield step.opname, order.setdefault(step.argval, len(order))
            elif step.opname not in ("MAKE_CELL", "LOAD_CLOSURE"):  # these are sorted by name
                yield step.opname, step.argval
        yield code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]

    saved = 0
    for source in [AWKWARD, *(path.read_text("utf-8") for path in PACKAGE.rglob("*.py"))]:
        before = squeezed(joined(definitions_in(source)))
        after = with_short_locals(before)
        old, new = (list(instructions(compile(text, "", "exec"))) for text in (before, after))
        assert old == new
        saved += len(before) - len(after)
    assert saved > 10_000


@pytest.mark.sweep
@pytest.mark.parametrize("options", [{}, {"l1_ratio": 1}], ids=str)
@pytest.mark.parametrize("shape", [(900, 8, 3), (40, 200, 3), (900, 4, 40)], ids=str)
def test_short_names_leave_every_fast_solver_as_it_was(bundle_path, shape, options):
    X, y = problem(*shape)
    X[0][0] = 1e4
    bundled, plain = (x(max_iter=3, **options) for x in (defined(bundle_path)["Model"], Model))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        assert bundled.fit(X, y).coef_ == plain.fit(X, y).coef_

"""The file itself. Its mathematics is also tested wherever a test takes `lib`."""

import ast
import builtins
import random
import re
import shutil
import sys
import typing

import pytest
from support import ANSWERS, ENV, EXAMPLE, PACKAGE, defined, documents, problem, run

from softmaxlite import Model, __version__
from softmaxlite.bundle import PUBLIC, write_bundle
from softmaxlite.bundle.pack import pack
from softmaxlite.bundle.strip import stripped
from softmaxlite.bundle.unpack import unpack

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


def test_size_and_header(bundle_path):
    text = bundle_path.read_bytes().decode("ascii")
    assert len(text.replace("\n", "\r\n")) <= 45_000
    assert all(word in text[:300] for word in (__version__, "MIT", "compressed", "--readable"))


def test_the_default_is_the_readable_code_compressed(monkeypatch, tmp_path, readable_path):
    bundle_path = tmp_path / "online.py"
    write_bundle(bundle_path, online=True)
    texts, real_exec = [], exec
    with monkeypatch.context() as patch:
        patch.setattr("builtins.exec", lambda x, *names: real_exec(texts.append(x) or x, *names))
        defined(bundle_path)
    _, _, *modules = (ast.parse(x).body for x in texts if isinstance(x, str))
    readable = readable_path.read_text()
    functions = [x for x in ast.parse(readable).body[0].body if getattr(x, "name", "") == "_"]
    assert [[*map(ast.dump, x)] for x in modules] == [
        [*map(ast.dump, x.body[1:])] for x in functions
    ]
    assert len(modules) > 30 and not re.search(r'exec|eval|"""', readable)


class WithoutProse(ast.NodeTransformer):
    """What stripping should leave, worked out on the tree and not on the text."""

    def generic_visit(self, node):
        super().generic_visit(node)
        if isinstance(node, ast.ImportFrom):  # a name that is needed and cut would fail to run
            return None
        is_alias = isinstance(node, ast.Assign) and isinstance(node.value, ast.Subscript)
        if is_alias and getattr(node.value.value, "id", "") in typing.__all__:
            return None
        if "Protocol" in [getattr(base, "id", "") for base in getattr(node, "bases", [])]:
            return None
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


def test_each_module_is_there_whole_with_nothing_renamed(readable_path):
    def code(body):
        return ast.dump(WithoutProse().visit(ast.Module(body, [])))

    bundled = set()
    for function in ast.parse(readable_path.read_text()).body[0].body:
        if getattr(function, "decorator_list", None):
            path = PACKAGE.joinpath(*function.decorator_list[0].args[0].value.split(".")[1:])
            path = path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
            assert code(function.body[1:]) == code(ast.parse(path.read_bytes()).body), path
            bundled.add(path)
    assert bundled >= {*PACKAGE.glob("fast/**/[a-z]*.py"), *PACKAGE.glob("solvers/*.py")}


def test_no_module_lacks_a_name_that_it_uses(readable_path):
    for function in ast.parse(readable_path.read_text()).body[0].body:
        if getattr(function, "decorator_list", None):
            nodes = [node for statement in function.body for node in ast.walk(statement)]
            names = [node for node in nodes if isinstance(node, ast.Name)]
            bound = {x.id for x in names if isinstance(x.ctx, ast.Store)} | set(dir(builtins))
            bound |= {getattr(x, part, None) for x in nodes for part in ("name", "asname", "arg")}
            assert {x.id for x in names} <= bound, function.decorator_list[0].args[0].value


@pytest.mark.parametrize("seed", range(20))
def test_unpacking_undoes_packing(seed):
    draw = random.Random(seed)
    pieces = [*"ab_ ()[]{}\n1~'\\", "\n    ", "\n" + " " * 80, "word", "for x in y:"]
    text = "".join(draw.choices(pieces, k=draw.choice([0, 1, 3, 50, 3000])))
    text = text * draw.randint(1, 3) + "x," * draw.choice([0, 2000]) + "surprise"
    assert unpack(*pack(text)) == text


def test_stripping_leaves_no_prose():
    text = stripped(AWKWARD, "")
    assert not re.search("docstring|Another|comment|why|float|tuple|future|Sized", text)


def test_a_module_may_be_written_in_any_style_and_vendored(tmp_path):
    copy = tmp_path / "app" / "vendor" / "softmaxlite"
    shutil.copytree(PACKAGE, copy)
    (copy / "awkward.py").write_text(AWKWARD, "utf-8")
    with open(copy / "__init__.py", "a") as file:
        file.write("from .awkward import RESULT\n\nModel.result = RESULT\n")
    options = {"cwd": tmp_path, "env": {**ENV, "PYTHONPATH": ""}}
    show = "from {} import Model; print(ascii(Model.result))"
    expected = run(sys.executable, "-c", show.format("app.vendor.softmaxlite"), **options)
    run(sys.executable, "-m", "app.vendor.softmaxlite", "bundle", "-o", "single.py", **options)
    assert run(sys.executable, "-c", show.format("single"), **options) == expected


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


@pytest.mark.parametrize("flags", [[], ["--readable"]])
def test_pasting_keeps_both_sides_names_apart(cli, write, tmp_path, readable_path, flags):
    cli("bundle", "--no-main", *flags, "-o", tmp_path / "library.py")
    library = (tmp_path / "library.py").read_text()
    nodes = ast.walk(ast.parse(library + readable_path.read_text()))
    inner = {x.id for x in nodes if isinstance(x, ast.Name)}
    theirs = sorted(inner - {*PUBLIC.split(", "), "_softmaxlite", "__name__", "print"})
    mine = " = ".join(theirs) + " = 'mine'\n"
    use = "print(Model().fit([words('a'), words('b')], [1, 2]).predict([words('b')]))\n"
    check = f"print({{{', '.join(theirs)}}})\n"
    output = run(sys.executable, "-I", write(mine + library + check + mine + use, "pasted.py"))
    assert output.split() == ["{'mine'}", "[2]"]

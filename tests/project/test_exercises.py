"""The checks pass the solutions, fail the stubs, and name the usual errors."""

import os
import re
import shutil
import subprocess
import sys
from math import inf, log

import pytest
from pytest import approx
from support import ROOT, blocks, copy_of_clone, defined, problem, run, shell

from softmaxlite import Model

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="git applies the solutions")

PAGE = "docs/exercises.md"
WORK, ADAM = "exercises/solutions/work.py", "src/softmaxlite/solvers/adam.py"
TABLE, SOFTMAX = "src/softmaxlite/solvers/table.py", "src/softmaxlite/softmax.py"


@pytest.fixture(scope="module")
def solved(tmp_path_factory):
    """A clone with the solutions applied as the page says, and what the check then printed."""
    folder = copy_of_clone(tmp_path_factory.mktemp("solved"))
    [script] = blocks(PAGE, "sh")
    return folder, shell(script, folder)


def failing_check(folder, *arguments):
    command = [sys.executable, "exercises/check.py", *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 1 and not done.stderr
    return done.stdout


def test_the_solutions_reach_the_results_on_the_page(solved):
    results = re.findall(r"(?m)^\d passed: (.*)", solved[1])
    text = (ROOT / PAGE).read_text("utf-8")
    assert len(results) == 7 and [x for x in results if f":** {x}" not in text] == []


def test_every_stub_fails(solved, tmp_path):
    assert re.findall(r"(\d) is not done yet", failing_check(ROOT)) == list("1234567")
    [script] = blocks(PAGE, "console")
    assert shell(f"! {script}", ROOT) == "3 is not done yet: fill in its stub.\n"
    folder = shutil.copytree(solved[0], tmp_path / "clone")
    shutil.copy(folder / "exercises" / "adam.py", folder / ADAM)
    assert "6 is not done yet: fill in" in failing_check(folder, "6")


@pytest.mark.parametrize(
    "number, path, right, wrong, hint",
    [
        (1, WORK, "C=inf, solver=solver", "solver=solver", "C=inf"),
        (1, WORK, "return [step.objective", "[step.objective", "Return a list"),
        (2, WORK, "sorted(set(y)))\n        found", "y[2::-1])\n        found", "sorted classes"),
        (3, WORK, "-rate, velocity", "rate, velocity", "first step"),
        (3, WORK, "momentum, velocity)", "0, velocity)", "second step"),
        (3, WORK, "range(steps)", "range(stepz)", "NameError"),
        (4, WORK, "in batches:", "in batches[:1]:", "Batch b"),
        (5, WORK, "difference**2 / 2", "difference**2", "the penalty is 5"),
        (5, WORK, "gradient[j] -=", "gradient[j] +=", "gradient is wrong"),
        (5, WORK, "hessian[j + 1][j] -=", "hessian[j + 1][j] +=", "Row 1 of the Hessian"),
        (6, ADAM, "m / (1 - MEAN_DECAY**t)", "m", "correct the bias"),
        (6, ADAM, '"converged" if converged else None', "None", "never ends"),
        (6, TABLE, '("learning_rate", "tol")', '("tol", "learning_rate")', "should take"),
        (7, SOFTMAX, "[SMOOTHING / len(z)]", "[SMOOTHING / len(scores)]", "K is 2"),
        (7, SOFTMAX, "[p - target for", "[p - round(target) for", "residuals"),
    ],
)
def test_an_error_is_named(solved, tmp_path, number, path, right, wrong, hint):
    folder = shutil.copytree(solved[0], tmp_path / "clone")
    source = (folder / path).read_text()
    assert source.count(right) == 1
    (folder / path).write_text(source.replace(right, wrong))
    assert hint in failing_check(folder, "--solutions", str(number))


def test_a_new_solver_needs_nothing_but_its_file_and_its_entry(solved):
    program = """if True:
        from softmaxlite import Model
        from support import problem, traced

        X, y = problem(1500, 3, 2)
        best = Model(1).fit(X, y).history_[-1].objective
        for backend in "lists", "packed":
            model = Model(1, solver="adam", backend=backend, tol=1e-4)
            calls = traced(lambda: model.fit(X, y))
            solvers = {x for x, name in calls if "solvers" in x and name != "newton_cost"}
            assert solvers == {"solvers.adam"}, solvers
            assert model.converged_ and abs(model.history_[-1].objective - best) < 1e-5
        model.save("adam.json")
        print(Model.load("adam.json").solver)
    """
    folder = solved[0]
    env = {"PYTHONPATH": os.pathsep.join([str(folder / "src"), str(ROOT / "tests")])}
    assert run(sys.executable, "-c", program, cwd=folder, env=env) == "adam\n"
    command = "python3 -m softmaxlite examples/example.txt --solver adam"
    assert "no effect" not in shell(f"PYTHONPATH=src {command} --learning-rate 0.2 2>&1", folder)
    assert '0 for solver="adam"' in shell(f"! PYTHONPATH=src {command} --l1-ratio 1 2>&1", folder)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_mean_loss_takes_any_labels(n_classes):
    given = defined(ROOT / "exercises" / "given.py")
    X, numbers = problem(60, 2, n_classes, noise=3)
    y = ["abc"[k] for k in numbers]
    objective, model = given["mean_loss"](X, y), Model(inf).fit(X, y)
    assert objective.at(given["zeros"](objective)).value == approx(log(n_classes))
    best = objective.at([x for w, b in zip(model.coef_, model.intercept_) for x in [*w, b]])
    assert best.value == approx(model.loss(X, y)) and max(map(abs, best.gradient)) < 1e-7

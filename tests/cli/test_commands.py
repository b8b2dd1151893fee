import csv
import json
import os
import signal
import subprocess
import sys
from contextlib import suppress
from math import log

import pytest
from pytest import approx
from support import ANSWERS, ENV, EXAMPLE, run

from softmaxlite import __version__
from softmaxlite.cli import main
from softmaxlite.cli.flags import COMMANDS

PROGRAM = [sys.executable, "-m", "softmaxlite"]
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and terminals")


@pytest.fixture
def model(cli, tmp_path):
    out, err = cli("train", EXAMPLE, "-o", tmp_path / "model.json")
    assert not out and "read 40 rows and 5 with no label as contest; 4 classes" in err
    return tmp_path / "model.json"


def test_the_bare_command(cli, write):
    assert cli(EXAMPLE) == cli("label", EXAMPLE) == ("\n".join(ANSWERS) + "\n", "")
    assert run(*PROGRAM, stdin=EXAMPLE.read_text()).split() == ANSWERS
    assert cli(write("x,y\n1,a\n9,b\n8,\n"))[0] == "b\n"
    assert cli(write("1 1:1\n2 2:1\n? 2:1\n"))[0] == "2\n"
    out, err = cli(write("1 ok\n2 ok\n3 ?"))
    assert out == "ok\n" and "warning: only one class" in err


@pytest.mark.parametrize("command", ["label", "train", "cv"])
def test_help_has_the_solvers_flags_last(command):
    everyday, solvers = run(*PROGRAM, command, "--help").split("solver and teaching options:")
    everyday = everyday.split("positional arguments:")[1]
    for flag in "--solver", "--backend", "--tol", "--max-iter", "--learning-rate", "--stop":
        assert flag in solvers and flag not in everyday
    assert all(flag in everyday for flag in ("--label", "--C", "--time-limit"))


@pytest.mark.parametrize("command", ["predict", "export"])
def test_a_flag_that_would_do_nothing_is_refused(capsys, command):
    output = ["-o", "never"] if command == "export" else []
    for flag in ["--drop", "--use", "--text", "--categorical", "--labels"]:
        with pytest.raises(SystemExit, match="2"):
            main([command, "model", "data", *output, flag, "a"])
        assert flag in capsys.readouterr().err


def test_help_and_version():
    assert __version__ in run(*PROGRAM, "--version")
    assert all(name in run(*PROGRAM, "--help") for name in COMMANDS)
    assert "--time-limit" in run(*PROGRAM, "train", "--help")


def test_model_flags_are_the_options(cli, write, tmp_path):
    flags = "--C 3 --no-standardize --class-weight a=2,b=1 --solver lbfgs --l1-ratio 0.5".split()
    cli("train", write("0 a\n1 b\n"), "-o", tmp_path / "m", *flags)
    options = json.loads((tmp_path / "m").read_text())["options"]
    names = "C standardize class_weight solver l1_ratio".split()
    assert [options[x] for x in names] == [3, False, [["a", 2], ["b", 1]], "lbfgs", 0.5]


def test_predict_and_evaluate(cli, model):
    labels = [line.split()[-1] for line in EXAMPLE.read_text().splitlines()][:40]
    answers = cli("predict", model, EXAMPLE)[0].split()
    assert answers[40:] == ANSWERS
    rows = list(csv.DictReader(cli("predict", model, EXAMPLE, "--proba")[0].splitlines()))
    result = json.loads(cli("evaluate", model, EXAMPLE, "--json")[0])
    assert result["accuracy"] == sum(a == b for a, b in zip(answers, labels)) / 40
    assert result["loss"] == approx(-sum(log(float(p[y])) for p, y in zip(rows, labels)) / 40)
    assert "confusion matrix" in cli("evaluate", model, EXAMPLE)[0]


def test_a_label_is_never_a_formula(cli, write, tmp_path):
    rows = write("0 =SUM(A1)\n1 -1\n2 @x\n")
    cli("train", rows, "-o", tmp_path / "m")
    assert cli("predict", tmp_path / "m", rows, "--proba")[0].startswith("-1,'=SUM(A1),'@x\n")


def test_usage_errors_end_with_status_2(cli, write, model):
    before = model.read_bytes()
    for arguments, message in [
        (["absent.txt"], "absent.txt: No such file"),
        ([EXAMPLE, "--C", "0"], "C is 0"),
        ([EXAMPLE, "--label", "nine"], "no column 'nine'"),
        ([EXAMPLE, "--solver", "gd", "--learning-rate", "1e6"], "learning rate"),
        (["predict", EXAMPLE, EXAMPLE], "cannot be loaded as a model"),
        (["evaluate", model, write("1 2 3 4 5 yes.")], "'yes.'"),
        (["export", model, "-o", model], "would be overwritten"),
        (["train", EXAMPLE, "-o", model / "x"], "folder that exists"),
        (["cv", write("".join(f"{i} {i / 7}\n" for i in range(500)), "b")], "--label"),
    ]:
        out, err = cli(*arguments, status=2)
        assert not out and message in err
    assert model.read_bytes() == before


@posix
def test_a_closed_pipe_is_quiet(model):
    reading, writing = os.pipe()
    os.close(reading)
    command = [*PROGRAM, "predict", model, EXAMPLE]
    done = subprocess.run(command, stdout=writing, stderr=subprocess.PIPE, env=ENV)
    os.close(writing)
    assert (done.returncode, done.stderr) == (0, b"")


@posix
def test_progress_on_a_terminal_and_a_quiet_interrupt():
    ours, theirs = os.openpty()
    endless = "--solver gd --stop gradient --tol 0 --C inf --max-iter 1000000".split()
    with subprocess.Popen(
        [*PROGRAM, EXAMPLE, *endless],
        stderr=theirs,
        env=ENV,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a runner may ignore it
    ) as process:
        os.close(theirs)
        shown = b""
        while b"objective" not in shown:
            shown += os.read(ours, 100)
        process.send_signal(signal.SIGINT)
        with open(ours, "rb", 0) as terminal, suppress(OSError):  # Linux's end of a terminal
            while more := terminal.read(1000):
                shown += more
    assert b"iteration 1, objective" in shown and b"Traceback" not in shown
    assert process.returncode == 130


def test_no_command_sends_a_terminal_the_controls_in_a_file(cli, write, tmp_path, monkeypatch):
    red = "\x1b[31m\x9b\u202e"
    rows = [f"{i % 5},{red}{i % 3},{red}{'ab'[i % 7 < 3]}" for i in range(42)]
    path, model = write("\n".join([f"{red}x,{red}c,{red}y", *rows])), tmp_path / "m"
    printed = [*cli("train", path, "-o", model), *cli("summary", path)]
    printed += cli("evaluate", model, path, "--threshold", 0.5, "--positive", f"{red}a")
    assert red in cli("predict", model, path)[0]  # a program gets the label itself
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    for flags in [], ["--proba", "--explain", "--keep", 2]:
        printed += cli("predict", model, path, *flags)
    printed += cli("evaluate", model, path, "--json")
    assert not set("\x1b\x9b\u202e") & set("".join(printed))

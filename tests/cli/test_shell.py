"""The commands in a shell: closed streams, full disks, redirections, and caps on memory."""

import gzip
import io
import json
import os
import shlex
import subprocess
import sys

import pytest
from support import ANSWERS, ENV, EXAMPLE, run

from softmaxlite import Model

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full and ulimit -v")
CAPPED = "ulimit -v 400000; ulimit -t 60;"  # kilobytes, and seconds of the processor


@pytest.fixture
def shell(tmp_path, cli):
    """Runs a line, in which `$S` is the program, `rows` the example and `m` its model."""
    (tmp_path / "rows").write_bytes(EXAMPLE.read_bytes())
    cli("train", EXAMPLE, "-o", tmp_path / "m")

    def shell(line, status=0, **streams):
        script = line.replace("$S", f"{shlex.quote(sys.executable)} -m softmaxlite")
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **streams}
        done = subprocess.run(script, shell=True, cwd=tmp_path, env=ENV, text=True, **streams)
        assert done.returncode == status and "Traceback" not in (done.stderr or ""), done.stderr
        assert "Exception" not in (done.stderr or "")
        return done.stdout, done.stderr

    return shell


@pytest.fixture
def broken_pipe():
    reading, writing = os.pipe()
    os.close(reading)
    yield writing
    os.close(writing)


def test_the_model_is_written_though_nobody_listens(shell, tmp_path, broken_pipe):
    shell("$S train rows --C auto -o a", stdout=broken_pipe, stderr=broken_pipe)
    shell("$S train rows -o b >&- 2>&- <&-")
    shell("$S train rows -o c 2>/dev/full")
    assert all(len(Model.load(tmp_path / name).classes_) == 4 for name in "abc")


def test_a_model_that_was_not_taken_is_a_failure(shell, broken_pipe):
    assert "Broken pipe" in shell("$S train rows -o /dev/stdout", 2, stdout=broken_pipe)[1]


def test_results_that_nobody_wants_end_quietly(shell, broken_pipe):
    assert shell("$S predict m rows", stdout=broken_pipe)[1] == ""


@pytest.mark.parametrize("output", ["/dev/stdout >>", "/dev/fd/3 3>>", "link >>"])
def test_a_log_is_appended_to(shell, tmp_path, output):
    shell(f"ln -s /dev/stdout link; echo old > log; $S export m -o {output} log; $S export m -o p")
    assert (tmp_path / "log").read_text() == "old\n" + (tmp_path / "p").read_text()


def test_a_redirected_input_is_not_overwritten(shell, tmp_path):
    assert "would be overwritten" in shell("$S train - -o rows < rows", 2)[1]
    assert (tmp_path / "rows").read_bytes() == EXAMPLE.read_bytes()


def test_closed_streams(shell):
    assert "input is closed" in shell("$S predict m <&-", 2)[1]
    assert "output is closed" in shell("$S predict m rows >&-", 2)[1]
    assert "No space" in shell("$S predict m rows >/dev/full", 2)[1]
    assert "accuracy" in json.loads(shell("$S evaluate m rows --json 2>&-")[0])
    assert shell("$S absent 2>&-", 2)[0] == shell("$S train 2>&-", 2)[0] == ""


def test_a_model_takes_memory_as_its_size_does(shell):
    assert shell(f"{CAPPED} $S predict m rows")[0].split()[40:] == ANSWERS
    assert shell(f"{CAPPED} cat m | $S predict /dev/stdin rows")[0].split()[40:] == ANSWERS
    oversized = f"{CAPPED} truncate -s 500000001 m; $S predict m rows"
    assert "limit of 500,000,000 bytes" in shell(oversized, 2)[1]


@pytest.mark.sweep
@pytest.mark.parametrize(
    "line",
    ["1 " * 99 + "a", "1," * 99 + "a", "1\t" * 99 + "a", "1 a"],
    ids=["contest", "commas", "tabs", "narrow"],
)
def test_too_many_cells_are_refused_before_they_are_read(shell, write, line):
    block = (line + "\n").encode() * (1_000_000 // len(line.replace(",", " ").split()))
    write(gzip.compress(block) * 201, "large")
    assert "limit of 200,000,000 cells" in shell(f"{CAPPED} $S train - -o n < large", 2)[1]


def test_the_other_limits(shell, write):
    def rows(n_classes, n_terms):
        """Two rows a class, so that an online model meets every term in its first batch."""
        n_rows = 2 * n_classes
        lines = []
        for i in range(n_rows):
            cells = " ".join(f"{j}:1" for j in range(i + 1, n_terms + 1, n_rows))
            lines.append(f"{i % n_classes} {cells}\n")
        return write("".join(lines), "large")

    write("1 1:1\n2 2:1\n", "two")
    shell("$S train two -o wide")
    for size, command, limit in [
        ((1001, 3000), "train -o n", "the limit is 1000"),
        ((1000, 11_000), "train -o n", "limit is 10,000,000"),
        ((1000, 11_000), "train -o n --resume wide", "limit of 10,000,000 weights"),
        ((2, 3001), "train -o n --solver newton", "limit is 3,000"),
        ((2, 1001), "summary", "is 1,000 weights"),
    ]:
        assert limit in shell(f"{CAPPED} $S {command} {rows(*size).name}", 2)[1]
    assert "limit of 16,000,000" in shell(f"{CAPPED} yes | tr -d '\\n' | $S", 2)[1]
    assert "finite" in shell("printf '2e307 a\\n1 b\\n1 ?' | $S", 2)[1]


def test_the_bundle_reads_any_standard_input(bundle_path, monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.StringIO(EXAMPLE.read_text()))
    exec(bundle_path.read_text(), {"__name__": "__main__"})
    assert capsys.readouterr().out.split() == ANSWERS
    script = f"{shlex.quote(sys.executable)} {shlex.quote(str(bundle_path))} 2>&1; :"
    assert run("sh", "-c", script, stdin="1 x a\n2 3 b").startswith("error: line 1, column 2: 'x'")

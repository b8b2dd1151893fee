"""What a message advises is done here, on the very file, and must help."""

import bz2
import gzip
import io
import lzma
import os
import re
import shutil
import sqlite3
import zipfile
from contextlib import closing

import pytest
from support import run

from softmaxlite.cli import main


def table(*columns):
    """With labels that take turns."""
    rows = [[*map(str, cells), "ab"[i % 2]] for i, cells in enumerate(zip(*columns))]
    return "\n".join(map(",".join, [[*"uv"[: len(columns)], "y"], *rows])) + "\n"


def flags_in(message):
    return set(re.findall(r"--[a-z][a-z-]*", message))


COUNTS = [i % 5 for i in range(20)]

# Each file, and all the flags that its error or its notice names, each with a value.
ADVICE = {
    "words in a contest": (
        "1 red a\n2 blue b\n3 red b\n",
        ["--format table", "--format contest", "--format lines"],
    ),
    "a missing value in a contest": ("1 2 a\n3 ? b\n4 5 a\n", ["--format table"]),
    "a late missing value": ("1 2 a\n3 4 b\n" * 99 + "3 NA b\n", ["--format table"]),
    "a short contest row": ("1 2 a\n3 b\n4 5 a\n", []),
    "a typo": (
        table([*range(20), "3o"], [*COUNTS, 1]),
        ["--missing-values 3o", "--categorical u", "--drop u"],
    ),
    "a list": ('{"u": [1], "v": 1, "y": "a"}\n{"u": [2], "v": 2, "y": "b"}', ["--drop u"]),
    "amounts among words": (
        table(["none"] * 20 + [*range(15)], COUNTS * 2),
        ["--missing-values none", "--categorical u", "--drop u"],
    ),
    "a first label in a contest": (
        "".join(f"{i % 2} {i % 3} {i % 20 / 7:.3f}\n" for i in range(200)),
        ["--label 1"],
    ),
    "thousands": (
        table(['"1,200"', '"2,500"'], [1, 2]),
        ["--decimal .", "--categorical u", "--drop u"],
    ),
    "days": (
        table(["03/04/2024", "05/06/2024"], [1, 2]),
        ["--day-first", "--no-day-first", "--categorical u", "--drop u"],
    ),
    "years": ("2010,2020,y\n1,2,a\n3,4,b\n", ["--header", "--no-header"]),
    "cp1252": ("u,y\n1,é\n2,b\n".encode("cp1252"), ["--encoding cp1252"]),
    "two currencies": (table(["$5", "€5"], [1, 2]), ["--categorical u", "--drop u"]),
    "ids alone": ("id,y\n1,a\n2,b\n", ["--use id"]),
    "labels a and A": ("u,y\n1,a\n2,A\n3,b\n", ["--categorical y"]),
    "the label NA": ("u,y\n1,EU\n2,NA\n3,AS\n", ["--missing-values ?", "--missing-values NA"]),
    "a first label": (
        "y,u\n" + "".join(f"{'ab'[i % 2]},{i / 7}\n" for i in range(20)),
        ["--label y"],
    ),
    "amounts": (table(range(1000, 9000, 400), COUNTS), []),
}


@pytest.mark.parametrize("content, remedies", ADVICE.values(), ids=ADVICE)
def test_every_flag_that_is_advised_helps(cli, capsys, write, tmp_path, content, remedies):
    command = ["train", str(write(content)), "-o", str(tmp_path / "m")]
    main(command)
    assert flags_in(capsys.readouterr().err) == flags_in(" ".join(remedies))
    for remedy in remedies:
        (tmp_path / "m").unlink(missing_ok=True)
        assert not flags_in(cli(*command, *remedy.split())[1])


def test_with_a_model_no_flag_of_training_is_advised(cli, write, tmp_path):
    cli("train", write(table(COUNTS, COUNTS)), "-o", tmp_path / "m")
    command = "predict", tmp_path / "m", write("u,v\n1,2\n3o,4\n")
    assert flags_in(cli(*command, status=2)[1]) == {"--missing-values"}
    assert len(cli(*command, "--missing-values", "3o")[0].split()) == 2


def test_a_model_that_fills_nothing_says_how_to_get_one(cli, write, tmp_path):
    train = "train", write("1 1 a\n9 3 b\n", "training"), "-o", tmp_path / "m"
    predict = "predict", tmp_path / "m", write("1,1\n,\n9,3\n")
    cli(*train)
    assert re.search("line 2.*--missing median", cli(*predict, status=2)[1])
    cli(*train, "--missing", "median")
    assert cli(*predict)[0].split() == [*"aab"]


def test_a_delimiter_is_advised_where_it_helps(cli, write):
    colons = write("u:y\n1:a\n2:b\n2:?\n")
    assert flags_in(cli(colons, "--format", "table", status=2)[1]) == {"--delimiter"}
    assert cli(colons, "--delimiter", ":")[0] == "b\n"
    semicolons = write("u;y\n1,5;a\n2,5;b\n3;?\n")
    assert "--delimiter if" in cli(semicolons, "--delimiter", ",", status=2)[1]
    assert cli(semicolons, "--delimiter", "semicolon")[0] == "b\n"


ARFF = "% Note\n@RELATION r\n\n  @ATTRIBUTE u REAL\n@attribute y {a,b}\n@DATA\n1,a\n% note\n2,b\n"


@pytest.mark.skipif(os.name != "posix", reason="the conversions are for a POSIX shell")
@pytest.mark.parametrize("flags", [[], ["--label", "1", "--text", "2"], ["--format", "table"]])
@pytest.mark.parametrize(
    "content, name, program",
    [
        (ARFF, "ARFF", "grep"),
        (gzip.compress(ARFF.encode(), mtime=0), "ARFF", "grep"),
        (bz2.compress(b"1 a\n2 b\n"), "bzip2", "bzip2"),
        (lzma.compress(b"1 a\n2 b\n"), "xz", "xz"),
        (None, "SQLite", "sqlite3"),
    ],
    ids=["arff", "arff.gz", "bz2", "xz", "sqlite"],
)
def test_another_format_is_named_and_converted(cli, write, tmp_path, flags, content, name, program):
    path = write(content or b"", "FILE")
    if content is None:
        with closing(sqlite3.connect(path)) as database:
            database.executescript("create table t (u, y); insert into t values (1, 'a'), (2, 'b')")
    message = cli("train", path, "-o", tmp_path / "m", *flags, status=2)[1]
    assert name in message and (name != "ARFF" or "sparse or weighted" in message)
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    if path.read_bytes()[:2] == b"\x1f\x8b":
        path.write_bytes(gzip.decompress(content))
    script, made, advised = re.search(rf": ({program} .* > (\S+))(.*)", message).groups()
    run("sh", "-c", script.replace("TABLE", "t"), cwd=tmp_path)
    command = "train", tmp_path / made, "-o", tmp_path / "m", *advised.partition("pass")[2].split()
    assert re.search(r"read 2 rows.*\(a, b\)", cli(*command)[1])


def test_a_workbook_is_named(cli, write):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as workbook:
        workbook.writestr("xl/workbook.xml", "<workbook/>")
    message = cli(write(content.getvalue()), status=2)[1]
    assert "xlsx" in message and "CSV" in message and not flags_in(message)


def test_fasttexts_labels_in_a_real_table_are_read(cli, write):
    rows = write("__label__a\tgood one\n__label__b\tso bad\n?\tbad\n")
    assert cli(rows, "--label", "1", "--text", "2")[0] == "__label__b\n"

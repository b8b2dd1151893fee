"""Real files, from the command line. A reference is the test accuracy of the exact optimum."""

import gzip
import json

import pytest
from pytest import approx
from support import defined, run, runtime

from softmaxlite import Model
from softmaxlite.formats import read_idx
from softmaxlite.metrics import f1_score

REFERENCES = [
    ("uci/optdigits.tra", "uci/optdigits.tes", 0.952),
    ("uci/pendigits.tra", "uci/pendigits.tes", 0.915),
    ("uci/sat.trn", "uci/sat.tst", 0.840),
    ("uci/shuttle.trn", "uci/shuttle.tst", 0.967),
    ("tables/adult-train.csv.gz", "tables/adult-test.csv.gz", 0.853),  # its labels have full stops
    ("libsvm/a9a", "libsvm/a9a.t", 0.850),
    ("libsvm/dna.scale", "libsvm/dna.scale.t", 0.949),
]
OTHERS = [  # the flags, the rows and classes, and a floor for accuracy on the training rows
    ("uci/iris.data", "", 150, 3, 0.95),
    ("uci/wine.data", "--label 1", 178, 3, 0.99),
    ("uci/wdbc.data", "--label 2 --drop 1", 569, 2, 0.98),
    ("uci/breast-cancer-wisconsin.data", "--drop 1", 699, 2, 0.96),
    ("uci/vehicle.dat", "", 846, 4, 0.78),
    ("uci/spambase.data", "", 4601, 2, 0.92),
    ("uci/winequality-red.csv", "", 1599, 6, 0.59),
    ("uci/letter-recognition.data", "--label 1", 20_000, 26, 0.77),
    ("libsvm/heart_scale", "", 270, 2, 0.83),
    ("libsvm/news20-multiclass.gz", "", 2000, 20, 0.99),
    ("tables/penguins.csv", "--label species", 344, 3, 0.99),
    (
        "tables/titanic-train.csv",
        "--label Survived --drop PassengerId,Name,Ticket,Cabin",
        891,
        2,
        0.79,
    ),
    ("stats/anes96.csv", "--label PID", 944, 7, 0.45),
    ("stats/binary.csv", "--label admit", 400, 2, 0.69),
    ("stats/binary-cr-endings.csv", "--label admit", 400, 2, 0.69),
]


@pytest.fixture
def evaluated(cli, tmp_path):
    def evaluated(training, held):
        assert "warning" not in cli("train", *training, "-o", tmp_path / "model")[1]
        return json.loads(cli("evaluate", tmp_path / "model", *held, "--json")[0])

    return evaluated


@pytest.mark.parametrize("training, held, reference", REFERENCES)
def test_reference_accuracy(data, evaluated, training, held, reference):
    assert evaluated([data / training], [data / held])["accuracy"] == approx(reference, abs=0.005)


@pytest.mark.parametrize("name, flags, rows, classes, floor", OTHERS)
def test_files_train_as_they_are(data, evaluated, name, flags, rows, classes, floor):
    result = evaluated([data / name, *flags.split()], [data / name])
    assert (sum(result["support"]), len(result["classes"])) == (rows, classes)
    assert result["accuracy"] > floor


@pytest.mark.parametrize(
    "name, flags, floor",
    [
        ("tables/adult-train.csv.gz", "", 0.858),
        ("uci/spambase.data", "", 0.945),
        ("uci/letter-recognition.data", "--label 1", 0.86),
        ("uci/pendigits.tra", "", 0.98),
        ("libsvm/banana", "--interactions 1:2", 0.88),
    ],
)
def test_curves_with_every_fourth_row_held_out(data, evaluated, write, name, flags, floor):
    content = (data / name).read_bytes()
    lines = (gzip.decompress(content) if name.endswith(".gz") else content).splitlines(
        keepends=True
    )
    training = write(b"".join(line for i, line in enumerate(lines) if i % 4), "training")
    result = evaluated([training, "--curves", *flags.split()], [write(b"".join(lines[::4]))])
    assert result["accuracy"] >= floor


def test_an_interaction_in_a_summary(data, cli):
    """The values are statsmodels'."""
    header = (data / "stats/birthwt.csv").read_text().splitlines()[0].replace('"', "").split(",")
    unused = ",".join(x for x in header if x and x not in "low age lwt race smoke".split())
    flags = "--label low --categorical race --interactions smoke:lwt --json --drop".split()
    summary = json.loads(cli("summary", data / "stats/birthwt.csv", *flags, unused)[0])
    assert summary["loglik"] == approx(-106.831999, abs=1e-6)
    assert summary["terms"][-1] == "smoke:lwt"
    assert summary["coef"][0][-1] == approx(0.01206, abs=1e-5)


def test_text_messages(data, evaluated, write):
    lines = (data / "text/SMSSpamCollection").read_bytes().splitlines(keepends=True)
    training, held = write(b"".join(lines[:4000]), "a"), write(b"".join(lines[4000:]), "b")
    result = evaluated([training, "--label", 1, "--text", 2], [held])
    assert sum(result["support"]) == 1574 and result["accuracy"] == approx(0.989, abs=0.004)


def test_mnists_ones(data):
    (X, y), (held, truth) = (
        [read_idx(data / f"mnist/{x}-{part}-ubyte.gz") for part in ("images-idx3", "labels-idx1")]
        for x in ("train", "t10k")
    )
    answers = Model().fit(X, [int(digit == 1) for digit in y]).predict(held)
    assert f1_score([int(digit == 1) for digit in truth], answers) >= 0.97


def test_parser_fixtures(data, cli):
    for name, status in (
        ("classification", 0),
        ("invalid_order", 0),
        ("invalid", 2),
        ("multilabel", 2),
    ):
        assert ("line" in cli(data / f"libsvm/svmlight_{name}.txt", status=status)[1]) == bool(
            status
        )


def test_mnist_and_its_small_predictor(data, evaluated, cli, tmp_path):
    training, held = (
        [
            data / f"mnist/{x}-images-idx3-ubyte.gz",
            "--labels",
            data / f"mnist/{x}-labels-idx1-ubyte.gz",
        ]
        for x in ("train", "t10k")
    )
    accuracy = evaluated(training, held)["accuracy"]
    assert accuracy == approx(0.926, abs=0.003)
    small = tmp_path / "small.py"
    cli("export", tmp_path / "model", "-o", small, "--max-bytes", 20_000)
    X, y, predict = read_idx(held[0]), read_idx(held[2]), defined(small)["predict"]
    answers = list(map(predict, X))
    assert small.stat().st_size <= 20_000
    assert sum(a == b for a, b in zip(answers, y)) / len(y) >= accuracy - 0.002
    script = f"import small\nfor row in {X[:5]}: print(small.predict(row))"
    command = [runtime("micropython"), "-X", "heapsize=128k", "-c", script]
    assert list(map(int, run(*command, cwd=tmp_path).split())) == answers[:5]

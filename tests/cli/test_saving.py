"""A command never replaces a good model with one that it knows to be useless."""

import random

import pytest
from support import as_csv, problem

from softmaxlite import InputError, Model

X, Y = problem(150, 3, 3, noise=0.3)
RECORDS = [{"a": a, "b": b, "c": c, "y": k} for (a, b, c), k in zip(X, Y)]
SORTED = sorted(RECORDS, key=lambda record: record["y"])


@pytest.fixture
def refusal(cli, write, tmp_path):
    def refusal(records, *flags):
        path = tmp_path / "model.json"
        cli("train", write(as_csv(RECORDS * 20)), "-o", path)
        good = path.read_bytes()
        flags = [*flags, path] if "--resume" in flags else [*flags, "-o", path]
        _, err = cli("train", write(as_csv(records)), *flags, status=2)
        assert path.read_bytes() == good
        return err

    return refusal


def repeated(records, times):
    return [record for record in records for _ in range(times)]


@pytest.mark.parametrize("flag", ["--online", "--resume"])
@pytest.mark.parametrize("strays", [0, 5])
def test_a_sorted_stream(refusal, flag, strays):
    records = repeated(SORTED, 60)
    for i in range(strays):
        records[1500 * i] = RECORDS[i]
    assert "Shuffle" in refusal(records, flag)


def test_a_new_class_that_comes_alone(refusal):
    assert "Shuffle" in refusal([{**x, "y": 7} for x in RECORDS] * 10, "--resume")


def test_what_merely_drifts_or_fits_one_batch_is_learnt(cli, write, tmp_path):
    draw = random.Random(0)
    drifting = sorted(RECORDS * 60, key=lambda record: record["y"] + draw.gauss(0, 1.5))
    for records in drifting, SORTED:
        cli("train", write(as_csv(records)), "--online", "-o", tmp_path / "m")
        assert Model.load(tmp_path / "m").score(RECORDS, [str(k) for k in Y]) > 0.7


def test_occupancy_still_trains(cli, data, tmp_path):
    path = data / "tables/occupancy-train.csv.gz"
    assert "8,143 rows" in cli("train", path, "--online", "-o", tmp_path / "m")[1]


@pytest.mark.parametrize(
    "records, flags, cause",
    [
        (RECORDS, ["--time-limit", 1e-9], "--time-limit"),
        (RECORDS, ["--time-limit", 1e-9, "--solver", "gd"], "--time-limit"),
        (RECORDS, ["--l1-ratio", 1, "--C", 1e-6], "L1"),
        (RECORDS, ["--l1-ratio", 1, "--online"], "L1"),
        (SORTED[:10], [], "one class"),
        (SORTED[:10], ["--online"], "one class"),
        ([{"a": 1, "y": k} for k in Y], [], "no column"),
    ],
)
def test_a_model_that_has_learnt_nothing(refusal, records, flags, cause):
    assert cause in refusal(records, *flags).splitlines()[-1]


def test_one_class_may_begin_a_stream(cli, write, tmp_path):
    path, rows = tmp_path / "m", write(as_csv(SORTED[:10]))
    cli("train", write(as_csv(RECORDS), "all"), "--time-limit", 1e-9, "-o", path, status=2)
    cli("train", rows, "--online", "-o", path)
    cli("train", rows, "--resume", path)
    cli("train", write(as_csv(RECORDS * 5)), "--resume", path)
    assert Model.load(path).score(RECORDS, [str(k) for k in Y]) > 0.7


def test_a_contest_still_gets_its_answers(cli, write):
    assert cli(write("1 a\n2 a\n3 b\n3 ?\n"), "--time-limit", 1e-9)[0] == "a\n"


def test_a_model_with_l1_goes_on_only_without_it(cli, write, tmp_path):
    with pytest.raises(InputError, match="l1_ratio=0"):
        Model(l1_ratio=0.5).partial_fit(X, Y)
    path = write(as_csv(RECORDS))
    cli("train", path, "--l1-ratio", 1, "-o", tmp_path / "m")
    cli("train", path, "--resume", tmp_path / "m", status=2)
    cli("train", path, "--resume", tmp_path / "m", "--l1-ratio", 0)
    assert Model.load(tmp_path / "m").stop_reason_ == "online"

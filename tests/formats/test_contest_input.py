"""Input as judges write it: counts, labels with spaces, and labelled lines of text."""

import sys

import pytest
from support import parsed, run

from softmaxlite import InputError, Model
from softmaxlite.formats import read_contest

ROWS = "1 2 a/2 1 a/8 9 b"
TEXTS = "1 the bank raised rates/2 a late goal won it/1 shares fell"


def lines(text):
    return text.replace("/", "\n") + "\n"


ANSWERS = {
    f"4/{ROWS}/9 9 ?": "b",
    f"3/{ROWS}/9 9 ?": "b",
    f"3 2/{ROWS}/1/9 9 ?": "b",
    f"3 2/{ROWS}/1/9 9": "b",
    f"2 3/{ROWS}//2/9 9/1 1": "b/a",
    f"3 2 2/{ROWS}/9 9/1 1": "b/a",
    f"3 1/{ROWS}/9 9": "b",
    f"{ROWS}/1/9 9": "b",
    "3 1/1 a/2 a/9 b/1/9 ?": "b",
    "3/1 a/2 a/9 b/2/9/1": "b/a",
    "3 1/1 0/2 0/9 1/0.5 ?/9 ?": "0/1",
    "3 1/1 0/2 0/9 5/9 ?": "5",
    "7 1/1 0/2 0/7 ?": "1",
    "3/1 2 0/2 1 0/8 9 1/1/9 9": "1",
    "1 2 red fox/2 1 red fox/8 9 hen/1 1 ?": "red fox",
    "8 9 hen/1 2 red  fox/2 1 red fox/1 1 ?": "red fox",
    "4/1 red fox/2 red fox/8 grey hen/1 ?": "red fox",
    "1 2 class 1/2 1 class 1/8 9 class 2/9 9 ?": "class 2",
    f"3/{TEXTS}/2/what a goal/rates, again": "2/1",
    f"3/{TEXTS}/? what a goal": "2",
    f"{TEXTS}/? what a goal": "2",
    "LOC where is it/NUM how many legs has it/? how many": "NUM",
    "__label__a the bank/__label__b a goal/the goal, a goal": "b",
}


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r\r\n"])
@pytest.mark.parametrize("text", ANSWERS)
def test_the_answers(cli, write, text, ending):
    expected = lines(ANSWERS[text])
    assert cli(write(lines(text).replace("\n", ending)))[0] == expected
    X, y, questions = read_contest(lines(text))
    assert Model().fit(X, y).predict(questions) == expected.splitlines()


@pytest.mark.parametrize(
    "text, place",
    [
        (f"5/{ROWS}/9 9 ?", "line 1"),
        (f"3 7/{ROWS}/9 9 ?/1 1 ?", "line 1"),
        (f"3/{ROWS}/2/9 9 ?", "line 5"),
        (f"{ROWS}/7 7/9 9 ?", "line 4"),
        (f"{ROWS}/7 7 7 b/9 9 ?", "line 4"),
        ("1 x a/2 1 a/8 9 b/9 9 ?", "line 1"),
        ("1 red a/2 blue b/3 red ?", "line"),
        (f"4/{TEXTS}", "line 1"),
        (f"2/{TEXTS}", "line 4"),
        ("__label__a __label__b the bank/__label__b a goal", "line 1"),
    ],
)
def test_what_does_not_agree_is_refused(text, place):
    for reader in parsed, read_contest:
        with pytest.raises(InputError, match=place):
            reader(lines(text))


@pytest.mark.parametrize(
    "training, answers",
    [
        (f"3/{TEXTS}", "21"),
        ("B a late goal won it/A the bank raised rates", "BA"),
        ("__label__a the bank raised rates/__label__b a late goal", "ba"),
    ],
)
def test_predict_takes_plain_lines(cli, write, tmp_path, training, answers):
    model = tmp_path / "m"
    cli("train", write(lines(training)), "-o", model)
    assert "1.0" in cli("evaluate", model, write(lines(training)), "--json")[0]
    assert len(cli("predict", model, write(lines(training)))[0].split()) in (2, 3)
    for asked in "what a goal/rates, again", "2/what a goal/rates, again/":
        assert cli("predict", model, write(lines(asked)))[0].split() == [*answers]
    for asked in "goal//rates", "3/goal//rates":
        assert cli("predict", model, write(lines(asked)))[0].split()[::2] == [*answers]
    assert Model.load(model).predict(["what a goal"]) == [answers[0]]


def test_the_flag_settles_lines_of_one_length():
    text = lines("up good film/down bad film/up good plot")
    assert parsed(text, format="lines").y == ["up", "down", "up"]
    assert parsed(text, header=False, label=1).layout.format == "table"


@pytest.mark.parametrize(
    "text",
    [
        "text,y/the bank raised rates,a/the late goal won it all,b/the end,a",
        "y\ttext/a\tthe bank raised rates/b\ta late goal won it/a\tshares fell",
        "sky wind play/sunny weak no/rainy strong yes",
    ],
)
def test_a_table_is_not_taken_for_lines(text):
    data = parsed(lines(text))
    assert data.layout.format == "table" and data.layout.header


@pytest.mark.sweep
def test_a_bundle_without_cells_solves_numbers_and_texts(cli, tmp_path):
    path = tmp_path / "solution.py"
    assert "--without cells" in cli("bundle", "-o", path)[1]
    assert "--without" not in cli("bundle", "--without", "cells", "-o", path)[1]
    for text in f"3 2/{ROWS}/1/9 9", f"3/{TEXTS}/2/what a goal/rates, again":
        assert run(sys.executable, "-I", "-S", path, stdin=lines(text)) == lines(ANSWERS[text])

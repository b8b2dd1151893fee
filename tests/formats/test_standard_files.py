"""Valid CSV and JSON, as the standard library writes them, are read as they were meant."""

import csv
import io
import json
import random

import pytest
from support import contents, parsed

from softmaxlite import InputError
from softmaxlite.formats.cells import split_records

PIECES = ['"', "\\", '\\"', ",", "\n", "a", " b", "1 2", ";", "|", "\t"]


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_any_cells_that_csv_writes(quoting):
    draw = random.Random(0)
    for _ in range(5000):
        rows = [
            ["".join(draw.choices(PIECES, k=draw.randrange(5))) for _ in range(2)] for _ in range(3)
        ]
        lines = io.StringIO(as_csv(rows, quoting=quoting), newline=None)
        found = [cells for _, cells in split_records(lines, ",")]
        assert found == [[cell.strip() for cell in row] for row in rows]


@pytest.mark.parametrize(
    "cell, delimiter",
    [
        *(('cd "C:\\temp\\"\ndir', delimiter) for delimiter in ",;\t"),
        *((cell, ",") for cell in ["12 34 56 Main", "1;2;3;4", "1|2|3", "room 1, 2 3 4"]),
    ],
)
def test_a_cell_that_looks_like_more(cell, delimiter):
    rows = [["at", "y"], *([cell, label] for label in "abab")]
    assert contents(as_csv(rows, delimiter=delimiter))[0] == [{"at": cell}] * 4


@pytest.mark.parametrize("header", ["at,y\n", ""])
@pytest.mark.parametrize("cell", ["1 Mar 2024 14:00:05 -0500", "flat 1 2 3 4 5"])
def test_spaces_in_quotes_separate_nothing(header, cell):
    data = parsed(header + f'"{cell}",a\n"{cell}",b\n' * 3)
    assert (data.layout.delimiter, len(data.layout.columns), data.y) == (",", 2, [*"ab" * 3])


@pytest.mark.parametrize("small", ["950", "950 €", "€950", "-950", "(950)"])
@pytest.mark.parametrize("large", ["{}", "{} €"])
def test_signs_do_not_hide_an_unclear_separator(small, large):
    text = f"x\ty\n{small}\ta\n{large.format('1.200')}\tb\n{large.format('12.500')}\tb\n"
    with pytest.raises(InputError, match="--decimal"):
        parsed(text)
    assert contents(text, decimal=",")[0][1:] == [[1200], [12500]]


OBJECTS = [
    {"amount": None, "job": "cook", "paid": "yes"},
    {"amount": 1200.5, "job": None, "paid": "no"},
    {"amount": 3, "job": "cook", "paid": None},
    {"amount": None, "job": None, "paid": "no"},
]
SPARSE = [{name: x for name, x in fields.items() if x is not None} for fields in OBJECTS]


def as_lines(objects):
    return "".join(json.dumps(x) + "\n" for x in objects)


WRITERS = as_lines, json.dumps, lambda x: json.dumps(x, indent=2)


@pytest.mark.parametrize("objects", [OBJECTS, SPARSE])
@pytest.mark.parametrize("dump", WRITERS)
def test_arrays_and_absent_nulls(cli, write, tmp_path, dump, objects):
    def seen(text):
        X, y, asked = contents(text)
        return repr([[sorted(x.items()) for x in rows] for rows in (X, asked)]), y

    assert seen(dump(objects)) == seen(as_lines(OBJECTS))
    assert "filled 4 missing cells" in parsed(dump(objects)).notice
    path = write(dump(objects))
    cli("train", path, "-o", tmp_path / "m")
    out, notice = cli("predict", tmp_path / "m", path, "--keep", "amount")
    assert [x.split(",")[0] for x in out.split()] == ["amount", "", "1200.5", "3", ""]
    assert ("absent fields are missing cells: 4" in notice) == (objects is SPARSE)


@pytest.mark.parametrize(
    "text, message",
    [
        ('{"Amount": 1, "job": "cook"}', "line 1 lacks 'amount', and has the unknown 'Amount'"),
        ('{"amout": 1, "job": "cook"}', "unknown 'amout'"),
        ('{"height": 1}', "unknown 'height'"),
        ('[{"amount": 1}, {"amount": "lots"}]', "object 2 (amount)"),
        ('[{"amount": 1}, 5]', "item 2 is not an object"),
    ],
)
def test_json_that_does_not_suit_a_model(cli, write, tmp_path, text, message):
    cli("train", write(as_lines(OBJECTS)), "-o", tmp_path / "m")
    assert cli("predict", tmp_path / "m", write('{"id": 7, "job": "cook"}'))[0] in ("yes\n", "no\n")
    assert message in cli("predict", tmp_path / "m", write(text), status=2)[1]


@pytest.mark.parametrize("flags", [{}, {"label": 3}])
@pytest.mark.parametrize("dump", WRITERS)
def test_arrays_of_cells_are_refused_by_name(dump, flags):
    with pytest.raises(InputError, match=r"line 1 (is a JSON|opens an) array"):
        parsed(dump([[5, 1.5, 0], [6, 2.5, 1]]), **flags)


def test_brackets_in_a_table_are_no_json():
    assert parsed("[a],[y]\n1,u\n2,v\n").y == parsed("[0-10),u\n[10-20),v\n", header=False).y


@pytest.mark.parametrize("stray", ['"open', '"6\\""', '5" tall'])
def test_looking_for_the_end_of_a_quote_loses_no_row(stray):
    assert parsed(f"y\tg\na\t{stray}\n" + "b\tz\n" * 99, label="y").y == ["a", *"b" * 99]

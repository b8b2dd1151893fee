"""Files that other programs write, where a misreading would be silent."""

import json
from datetime import date, timedelta

import pytest
from pytest import approx
from support import contents, parsed

from softmaxlite import InputError


@pytest.fixture
def answers(cli, write, tmp_path):
    def answers(training, rows, *flags, training_flags=()):
        cli("train", write(training, "training"), "-o", tmp_path / "m", *training_flags)
        out, err = cli("predict", tmp_path / "m", write(rows), *flags)
        return out.split(), err

    return answers


TRAINING = "a,b,y\n1,1,u\n2,1,u\n1,2,u\n9,3,v\n9,4,v\n"  # its medians are answered u


@pytest.mark.parametrize(
    "rows, expected",
    [
        ("a,b\n9,3\n,\n9,3\n", "vuv"),
        ("a,b\n,\n,\n9,3\n", "uuv"),
        ("a\tb\n9\t3\n\t\n9\t3\n", "vuv"),
        ('a,b\n9,3\n"",""\n9,3\n', "vuv"),
        (",\n9,3\n", "uv"),
        ("Title,\n,\na,b\n9,3\n\n9,3\n,\n,\n", "vv"),
    ],
)
def test_an_empty_row_is_answered(answers, rows, expected):
    found, notice = answers(TRAINING, rows)
    assert found == [*expected] and ("empty row" in notice) == ("u" in expected)


def test_an_empty_row_keeps_its_place(answers):
    found, _ = answers(TRAINING, "id,a,b\n7,9,3\n,,\n8,9,3\n", "--keep", "id")
    assert found == ["id,answer", "7,v", ",u", "8,v"]


@pytest.mark.parametrize("missing", ["", '""'])
def test_with_one_column_a_blank_line_is_a_row(answers, missing):
    assert answers("a,y\n" + "1,u\n1,u\n9,v\n" * 5, f"a\n9\n{missing}\n9\n\n")[0] == [*"vuv"]
    texts, flags = "t,y\nhi,u\nhey,u\nwin,v\n", ["--text", "t"]
    assert answers(texts, f"win\n{missing}\nwin\n", training_flags=flags)[0] == [*"vuv"]
    assert answers(texts, "win\r\r\nwin\r\r\n", training_flags=flags)[0] == [*"vv"]


def test_in_a_file_with_labels_an_empty_row_asks_only_among_questions(cli, write):
    spaced = TRAINING.replace("9,3", ",,\n9,3") + ",,\n"
    assert cli(write(spaced + "9,3,?\n,,\n9,3,?\n"))[0].split() == [*"vv"]
    assert cli(write(spaced + "9,3,\n,,\n9,3,\n"))[0].split() == [*"vuv"]


def test_labels_with_a_full_stop(cli, write, tmp_path):
    cli("train", write(TRAINING), "-o", tmp_path / "m")
    test = write("a,b,y\n1,1,u.\n9,3,v.\n9,3,u.\n", "test")
    out, _ = cli("evaluate", tmp_path / "m", test, "--json")
    assert json.loads(out)["accuracy"] == approx(2 / 3)
    _, err = cli("train", test, "--resume", tmp_path / "m")
    assert "has 2 classes" in err


@pytest.mark.parametrize("delimiter", [" ", "\t", ",", ";"])
@pytest.mark.parametrize("row_names", [["1", "2", "7"], ["Fiat 128", "Lotus", "Volvo"]])
@pytest.mark.parametrize("flags", [{}, {"label": "y"}, {"header": True}, {"format": "table"}])
def test_rs_write_table(delimiter, row_names, flags):
    cells = [["1.5", r'"say \"hi\", 5\" tall"', '"a"'], ["2", r'"6\""', '"b"'], ["3", '"z"', '"a"']]
    lines = [['"x"', '"g"', '"y"'], *([f'"{name}"', *x] for name, x in zip(row_names, cells))]
    X, y, _ = contents("\n".join(map(delimiter.join, lines)), **flags)
    assert X == [{"x": 1.5, "g": 'say "hi", 5" tall'}, {"x": 2, "g": '6"'}, {"x": 3, "g": "z"}]
    assert y == [*"aba"]


def test_predicting_rs_table(answers):
    found, notice = answers(TRAINING, '"b" "a"\n"1" 3 9\n"2" 1 1\n')
    assert found == [*"vu"] and "row names" in notice
    assert answers("a y\n1 u\n9 v\n", '"a"\n"1" 9\n"2" 1\n')[0] == [*"vu"]


@pytest.mark.parametrize(
    "cell, meant",
    [
        (r'"C:\dir\"', "C:\\dir\\"),
        (r'"a \""b"', 'a \\"b'),
        (r"raw \" text", r"raw \" text"),
        ('"a \\"b\\"\nc \\"d\\""', 'a "b"\nc "d"'),
    ],
)
def test_a_backslash_before_a_quote(cell, meant):
    assert contents(f'x,g,y\n1,{cell},"a"\n2,z,b\n')[0][0]["g"] == meant


@pytest.mark.parametrize(
    "text",
    [
        "1,red,a\n2,blue,b\n3,red,a\n",
        "1,New York,a\n2,San Jose,b\n3,New York,a\n",
        "1,,3,a\n,5,6,b\n7,8,,a\n",
        "1,2,class 1\n3,4,class 2\n5,6,class 1\n",
        "1,2,a\n3,4,b\n5,6,\n",
        "1,2,a\n3,4,b\n" * 500 + "5,,a\n",
    ],
    ids=range(6),
)
def test_tabs_with_no_header_are_read_as_commas_are(text):
    assert repr(contents(text.replace(",", "\t"))) == repr(contents(text))


@pytest.mark.parametrize("text", ["1\t2\ta\n3\t4\tb", "1\t\t2\ta\n3\t4\tb", "1\t\t2\ta\n3\t\t4\tb"])
def test_tabs_between_numbers_are_still_white_space(text):
    assert parsed(text).layout.format == "contest" and parsed(text).X == [[1, 2], [3, 4]]


@pytest.mark.parametrize("delimiter", ",;\t ")
@pytest.mark.parametrize("labels", ["ab", "01"])
@pytest.mark.parametrize("header", ["2010,2020,y", "450,550,y", "3,1,class"])
def test_figures_as_names_are_a_question(delimiter, labels, header):
    rows = "".join(f"{i},{i % 3},{labels[i // 2]}\n" for i in range(4))
    text = f"{header}\n{rows}".replace(",", delimiter)
    with pytest.raises(InputError, match="--header"):
        parsed(text)
    assert len(parsed(text, header=True).y) == 4 and len(parsed(text, header=False).y) == 5


@pytest.mark.parametrize("delimiter", ",\t")
@pytest.mark.parametrize(
    "title", ["|1x3 Cross validator\n", "My data,,,,\n\n", "# by: me\n# on: today\n"]
)
def test_a_title_with_no_header(delimiter, title):
    rows = "1,red,5,5,a\n2,blue,5,6,b\n3,red,6,5,a\n4,red,6,6,b\n"
    data = parsed((title + rows).replace(",", delimiter))
    assert data.X == parsed(rows).X and "title is skipped: line 1" in data.notice


def test_between_tabs_a_quote_spans_lines_but_swallows_no_row():
    rows = 'g\th\ty\n"one\n\ntwo"\t"p\nq"\ta\n"stray\t"too\tb\nend"\tz\ta\n'
    cells = [(row["g"], row["h"]) for row in parsed(rows).X]
    assert cells == [("one\n\ntwo", "p\nq"), ('"stray', '"too'), ('end"', "z")]
    data = parsed('y\tg\na\t"open\n\nb\tshut"\nb\tx\n', label="y")
    assert data.X == [{"g": '"open'}, {"g": 'shut"'}, {"g": "x"}]


@pytest.mark.parametrize(
    "form",
    ["%d %b %Y", '"%B %d, %Y"', "%d-%b-%Y", "%d %B %Y 00:00", "%d-%b-%y", "%d/%m/%y", "%Y%m%d"],
)
def test_spellings_of_dates(form):
    def table(form):
        days = (date(2023, 1, 9) + timedelta(31 * i) for i in range(12))
        return "at,y\n" + "".join(f"{day:{form}},{day.month % 2}\n" for day in days)

    assert contents(table(form)) == contents(table("%Y-%m-%d"))


@pytest.mark.parametrize("note", ["```json", "// exported", "# exported"])
def test_a_note_above_json_lines_is_named(note):
    with pytest.raises(InputError, match="line 1 is not JSON"):
        parsed(note + '\n{"x": 1, "y": "a"}\n{"x": 2, "y": "b"}\n')


def test_a_first_row_of_its_own_class_is_a_question():
    with pytest.raises(InputError, match="--header"):
        parsed("2,1,y\n1,1,a\n2,2,a\n3,1,b\n4,2,b\n")
    assert len(parsed("2001,2005,a\n2002,2009,b\n2003,2004,b\n").y) == 3


@pytest.mark.parametrize("total", ["Total,50,5", "TOTAL:,50,", "Sum,50\n,,"])
def test_a_last_row_of_totals_is_left_out(total):
    data = parsed(f"u,v,y\nred,20,a\nblue,30,b\n{total}\n")
    assert data.y == ["a", "b"] and not data.unlabelled and "line 4" in data.notice


def test_total_may_be_a_level():
    assert len(parsed("u,v,y\nTotal,1,a\nShell,2,b\nTotal,3,a\n").y) == 3
    assert len(parsed("u,v,y\nShell,1,a\nBP,2,b\nTotal,3,?\n").unlabelled) == 1


def test_columns_of_one_name_are_named_as_pandas_names_them():
    text = "q,q,q.2,q,y\n1,2,3,4,a\n5,6,7,9,b\n"
    model = parsed(text).fit()
    assert model.terms_ == ["q", "q.1", "q.2", "q.3"]
    assert parsed(text, like=model).X == parsed(text).X
    with pytest.raises(InputError, match="one column named 'q'"):
        parsed("q,q,y\n1,2,a\n", like=parsed("q,y\n1,a\n2,b\n").fit())


@pytest.mark.parametrize("line", [8, 122, 3000])
def test_a_column_with_no_name_may_be_used_late(line):
    rows = [f"{i % 5},{'ab'[i % 2]},," for i in range(3000)]
    unused = "t,y,,\n" + "\n".join(rows)
    rows[line - 2] = "1,a,more,"
    data = parsed("t,y,,\n" + "\n".join(rows))
    assert (data.layout.label, len(data.y), data.X[line - 2]["column3"]) == ("y", 3000, "more")
    assert len(parsed(unused, like=data.fit()).X) == 3000
    assert parsed(unused).layout.columns == ["t", "y"]


def test_several_names_in_one_flag_settle_the_header():
    assert parsed("a,b,2019,2020\nx,u,1,0\ny,v,2,1\n", drop="a,b").feature_names == ["2019"]


def test_a_quoted_cell_with_a_tab_and_a_line_break_is_never_a_false_row():
    assert parsed('y\tt\na\t"p\tq\nr"\nb\ts\n', label="y").y == ["a", "b"]
    with pytest.raises(InputError, match="lines 2 to 3"):
        parsed('y\tt\na\t"p\nq\tr"\nb\ts\n', label="y")


def test_json_lines_that_were_cut_short():
    with pytest.raises(InputError, match="counts 3 rows, but has 2"):
        parsed('3\n{"x": 1, "y": "a"}\n{"x": 2, "y": "b"}\n')

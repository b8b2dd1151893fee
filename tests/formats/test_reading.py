"""Files as people save them give the clean file's rows, or a message that names the cause."""

import gzip
import io
import random
import struct

import pytest
from support import EXAMPLE, contents, parsed

from softmaxlite import InputError, Model
from softmaxlite.formats import read_idx, stream

CONTEST = EXAMPLE.read_text()
CSV = "u,v,y\n1.5,2,a\n3,4.25,b\n5,6,a\n7,8,?\n"


def idx(code, shape, values):
    kind = {8: "B", 9: "b", 11: "h", 12: "i", 13: "f", 14: "d"}[code]
    form = f">2x2B{len(shape)}I{len(values)}{kind}"
    return struct.pack(form, code, len(shape), *shape, *values)


@pytest.mark.parametrize("clean", [CONTEST, CSV])
@pytest.mark.parametrize(
    "saved",
    [
        lambda x: x.replace("\n", "\r\n"),
        lambda x: x.replace("\n", "\r"),
        lambda x: "\ufeff" + x,
        lambda x: "\n" + x.replace("\n", "\n \n"),
        lambda x: x.rstrip(),
        lambda x: x.replace(" ", "\t").replace(",", "\t"),
        lambda x: x.replace(" ", "   ").replace(",", " , "),
        lambda x: x.replace(",", " "),
        lambda x: gzip.compress(x.encode()),
    ],
)
def test_ways_to_save_a_file(clean, saved):
    assert contents(saved(clean)) == contents(clean)


@pytest.mark.parametrize(
    "text",
    [
        "My results\n\n" + CSV,
        "My results,,\n,,\n" + CSV + ",,\n",
        CSV.replace("\n", ",\n"),
        CSV.replace(",", ";").replace(".", ","),
        "sep=;\n" + CSV.replace(",", ";"),
        "".join('"' + line.replace(",", '","') + '"\n' for line in CSV.split()),
        "".join(f"{i or ''},{line}\n" for i, line in enumerate(CSV.split())),
        "\ufeff" + CSV.partition("\n")[2],
    ],
)
def test_ways_to_lay_out_a_table(text):
    assert contents(text) == ([[1.5, 2], [3, 4.25], [5, 6]], list("aba"), [[7, 8]])


def test_small_cases():
    assert contents("3 ?\n1 a\n2 b") == ([[1], [2]], ["a", "b"], [[3]])
    assert contents("\ufeff1,2,a\n3,4,b")[0] == [[1, 2], [3, 4]]
    assert contents("0,5;1,5;a\n2,5;3,5;b")[0] == [[0.5, 1.5], [2.5, 3.5]]
    assert contents('x,y\n1,"a, ""b""\nc"\n2,d')[1] == ['a, "b"\nc', "d"]
    assert parsed("1 10\n2 2\n3 1").fit().classes_ == ["1", "2", "10"]


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_other_encodings_need_the_flag(encoding):
    content = CSV.replace("a", "é").encode(encoding)
    with pytest.raises(InputError, match="--encoding"):
        parsed(content)
    assert parsed(content, encoding=encoding).y == list("ébé")


@pytest.mark.parametrize("cell", ["?", "NA", ""])
def test_missing_cells_are_filled_with_a_notice(cell):
    data = parsed(f"1,{cell},a\n2,4,b\n3,8,a\n4,6,{cell}")
    assert "filled 1 missing" in data.notice and len(data.unlabelled) == 1
    model = data.fit()
    assert model.predict_proba(data.X[:1]) == model.predict_proba([[1, 4]])


def test_a_contests_labels_keep_their_spelling():
    data = parsed("1 007\n2 7\n3 +1")
    assert data.y == ["007", "7", "+1"]


def test_kinds_of_column():
    text = "id,n,zip,colour,note,y\n"
    text += "".join(f"{i},{i % 3},{i % 2},c{i % 2},Hi hi,{'ab'[i % 2]}\n" for i in range(20))
    row = parsed(text, drop="id", categorical=3, text="note").X[1]
    assert row == {"n": 1, "zip": "1", "colour": "c1", "note": "Hi hi"}


@pytest.mark.parametrize(
    "content, message",
    [
        ("1 2 a\n3 b\n4 5 a", "line 2, column 3"),
        *[(f"1 2 a\n3 {x} b\n4 5 a", "line 2, column 2") for x in ("x", "nan", "1e999", "?")],
        ("1 2 ?\n3 4 ?", "no labelled row"),
        ("", "no rows"),
        (
            "x,y\n" + "".join(f"{i},a\n" for i in range(20)) + "3.1o,a",
            "line 22, column 1.*--categorical",
        ),
        ("x,y\n1,a\n2,b,c\n3,a", "line 3, column 3"),
        ('x,y\n1,a\n2,"b\n3,a', "line 3, column 2: a quote"),
        ('x,y\n"1,200",a\n"2,500",b', "--decimal"),
        ("1 2:1 2:3", "line 1: an index appears twice"),
        ("1 1:1\n1,2 1:1", "line 2.*several labels"),
        (gzip.compress(CONTEST.encode())[:-20], "gzip"),
    ],
    ids=lambda x: None if isinstance(x, str) else "gzip",
)
def test_errors_say_where(content, message):
    with pytest.raises(InputError, match=message):
        parsed(content)


def test_limits(monkeypatch):
    with pytest.raises(InputError, match="limit of 16,000,000"):
        parsed(b"1" * 17_000_000)
    monkeypatch.setattr("softmaxlite.data.arrays.MAX_CELLS", 100)
    with pytest.raises(InputError, match="limit of 100 cells"):
        parsed(CONTEST)


def answers(training, text):
    model = parsed(training).fit()
    return [
        x for rows in stream(io.BytesIO(text.encode()), like=model) for x in model.predict(rows)
    ]


def test_columns_match_by_name():
    training = "u,v,y\n1,0,a\n0,1,b"
    assert answers(training, "v,u\n0,1") == answers(training, "y;v;w;u\nb;0;7;1") == ["a"]
    with pytest.raises(InputError, match="'u'"):
        answers(training, "v,y\n0,a")


def test_prediction_streams():
    source = io.BytesIO(b"1 2\n" * 500_000)
    batches = stream(source, like=Model.from_weights([[1, 1]], [0], [0, 1]))
    assert next(batches)[0] == [1, 2] and source.tell() < 50_000
    batches.close()


def test_libsvm():
    assert parsed("+1 1:1\n1.0 1:2\n1 1:3").y == [1, 1, 1]
    assert answers("1 0:1\n-1 1:1", "0 1:1\n0 0:1 99:5") == [-1, 1]
    assert parsed("1 7:1\n-1 4000000000:1").fit().terms_ == [7, 4000000000]
    assert parsed("1 5:2 2:1\n# note\n1 qid:3 1:0.5 # row:1\n2").X == [{5: 2, 2: 1}, {1: 0.5}, {}]


def test_idx(write):
    assert read_idx(io.BytesIO(bytes.fromhex("00000b01 00000002 0100fffe"))) == [256, -2]
    images, labels = idx(8, [2, 1, 2], [1, 2, 3, 4]), idx(8, [2], [7, 9])
    assert contents(images, labels=write(labels))[:2] == ([[1, 2], [3, 4]], [7, 9])
    for first, second, message in [
        (images[:-1], labels, "short"),
        (images + b"\0", labels, "longer"),
        (idx(8, [2, 2**31, 2**31], []), labels, "limit"),
        (images, idx(8, [3], [1, 2, 3]), "counts differ"),
        (labels, images, "swapped"),
    ]:
        with pytest.raises(InputError, match=message):
            parsed(first, labels=write(second))


def written(seed):
    """Random rows in each format: the file's bytes, and the rows and labels in it."""
    draw = random.Random(seed)
    n, d = draw.randint(2, 9), draw.randint(1, 5)
    X = [[draw.gauss(0, 1) * 10 ** draw.randint(-20, 20) for _ in range(d)] for _ in range(n)]
    y = [draw.choice(["a", "é", "x-1", "猫"]) for _ in X]
    yield "\n".join(" ".join([*map(repr, x), label]) for x, label in zip(X, y)).encode(), X, y
    delimiter = draw.choice(",;\t")
    y = [f'a{"".join(draw.choices(",; .", k=2))}"b' for _ in X]
    lines = [[*map(repr, x), '"{}"'.format(label.replace('"', '""'))] for x, label in zip(X, y)]
    yield "\n".join(map(delimiter.join, ["uvwxyz"[: d + 1], *lines])).encode(), X, y
    X = [dict(zip(draw.sample(range(10**9), d), x)) for x in X]
    y = [draw.randint(-3, 3) for _ in X]
    lines = [[str(label), *(f"{j}:{v!r}" for j, v in x.items())] for x, label in zip(X, y)]
    yield "\n".join(map(" ".join, lines)).encode(), X, y


@pytest.mark.parametrize("seed", range(40))
def test_writing_then_reading_is_the_identity(seed):
    for content, X, y in written(seed):
        assert contents(content) == (X, y, [])
    code, top = [(8, 255), (9, 127), (11, 2**15 - 1), (12, 2**31 - 1), (13, 2**24), (14, 2**53)][
        seed % 6
    ]
    values = [random.Random(seed + i).randint(-top * (code > 8), top) for i in range(6)]
    rows = read_idx(io.BytesIO(idx(code, [2, 3], values)))
    assert list(map(list, rows)) == [values[:3], values[3:]]


@pytest.mark.sweep
@pytest.mark.filterwarnings("ignore::softmaxlite.FitWarning")
@pytest.mark.parametrize("seed", range(40))
def test_a_mutated_file_gives_a_model_or_our_error(seed, write):
    draw, labels = random.Random(seed), write(idx(8, [2], [0, 1]))
    files = [content for content, _, _ in written(seed)]

    def fits(content, clean):
        try:
            data = parsed(content, labels=None if clean[0] else labels)
            answers = data.fit().predict(data.X)
        except InputError:
            return False
        assert len(answers) == len(data.y) and set(answers) <= set(data.y)
        return True

    outcomes = []
    for clean in [*files, gzip.compress(files[1], mtime=0), idx(13, [2, 2], [1, 2, 3, 4])]:
        assert fits(clean, clean)
        for _ in range(8):
            at = draw.randrange(len(clean))
            junk = bytes(draw.choices(b'\0\xff\n\t ",;:?#e9-.', k=draw.randrange(3)))
            outcomes.append(
                fits(clean[:at] + junk + clean[at + draw.choice([0, 1, 2, 999]) :], clean)
            )
    assert set(outcomes) == {True, False}  # some harm is harmless, and some is refused

"""Labelled lines: a label, white space, and a text. fastText's `__label__` marks a label too."""

from __future__ import annotations

from itertools import chain, islice
from typing import Collection, Iterable, Iterator, Tuple

from ..data.labels import ONE_LABEL
from ..errors import InputError
from ..records.text import is_unspaced

HEAD_ROWS = 60  # that show how the rest are written
MARK = "__label__"

Line = Tuple[int, str]


def are_labelled_texts(lines: Iterable[str]) -> bool:
    """Do most lines have words after their first, which vary more than it does?

    >>> are_labelled_texts(["LOC where is it", "NUM how many"]), are_labelled_texts(["1 2 red fox"])
    (True, False)
    """
    head = list(islice(filter(None, map(str.split, lines)), HEAD_ROWS))
    if 2 * sum(words[0].startswith(MARK) for words in head) > len(head):
        return True
    rows = [words for words in head if not (len(words) == 1 and words[0].isdecimal())]
    texts = [" ".join(words[1:]) for words in rows]
    has_more_texts = len(set(texts)) >= len({words[0] for words in rows})
    # Lines of one length are the rows of a table, unless they are counted and none asks an answer.
    is_even = len(set(map(len, rows))) == 1 and not any(map(_is_unspaced, texts))
    if (is_even and (rows == head or any(x[-1] == "?" for x in rows))) or "?" in texts:
        return False
    return has_more_texts and 2 * sum(map(_is_phrase, texts)) > len(texts)


def _is_phrase(text: str) -> bool:
    are_words = [not word.lstrip("+-\u2212.")[:1].isdigit() for word in text.split()]
    return _is_unspaced(text) or (sum(are_words) > max(1, len(are_words) / 2) and are_words[0])


def _is_unspaced(text: str) -> bool:
    """Is it longer than a label, in a script that has no spaces?"""
    return len(text) > 4 and is_unspaced(text)


def labelled_texts(
    lines: Iterable[str], classes: Collection[str] = ()
) -> Iterator[tuple[int, list[str]]]:
    """Each line's number, with its label and its text. A whole number counts the lines below it.

    Once some `classes` are known, lines may be plain texts, which get the label `?`. They are,
    unless they start with known labels. Among them, a blank line is a text too.
    """
    rest: Iterator[Line] = enumerate((line.lstrip("\ufeff").strip() for line in lines), 1)
    known, was_counted = set(classes), False
    while opening := next((x for x in rest if x[1]), None):
        start, first = opening
        count = int(first) if first.isdecimal() and len(first) < 10 else None
        if count is None and was_counted and not first.startswith("?"):
            raise InputError(f"line {start} comes after all the rows that were counted")
        head = [*([opening] if count is None else []), *islice(rest, HEAD_ROWS)]
        texts = [text for _, text in head]
        starts = [text.split()[0] for text in texts if text][:count]
        are_plain = bool(known) and not all(x in known or x == "?" or MARK in x for x in starts)
        is_marked = any(x.startswith(MARK) for x in starts)
        is_double_spaced = not any(texts[::2]) or (len(texts) > 3 and not any(texts[1::2]))
        rest = chain(head, rest)
        rows = rest if are_plain and not is_double_spaced else (x for x in rest if x[1])
        n_rows, was_counted = 0, True
        for number, text in islice(rows, count):
            cells = [*text.split(None, 1), ""][:2]
            if are_plain:
                cells = ["?" if text or count else "", text]
            elif is_marked:
                cells = _without_mark(number, text)
            known.add(cells[0])
            n_rows += 1
            yield number, cells
        if count not in (None, n_rows):
            raise InputError(f"line {start} counts {count:,} rows, but {n_rows:,} follow it")


def _without_mark(number: int, line: str) -> list[str]:
    words = line.split()
    labels = [word[len(MARK) :] for word in words if word.startswith(MARK)] or ["?"]
    if len(labels) > 1:
        raise InputError(f"line {number} has {len(labels)} labels: {ONE_LABEL}")
    return [labels[0], " ".join(word for word in words if not word.startswith(MARK))]

"""Python source as few bytes. bz2 alone would make the bundle a fifth too large.

Each name, sign and indentation is one symbol, which is drawn from a chain of urns. An urn holds
what has lately followed one context, such as the last two symbols, and some blanks. A blank
passes the draw on to the next urn, and past the last any symbol is as likely as another. A symbol
that fills much of the urns takes few bits to write, by Duda's asymmetric numeral systems.
"""

from __future__ import annotations

import re
from operator import sub
from typing import Iterator, NamedTuple

from .unpack import (
    BLANK,
    FIRST_WORD,
    LEAST_STATE,
    MEMORIES,
    NEW_WORD,
    RECENT_BLANKS,
    RECENT_WORDS,
    SAME_DEPTH,
    SLOT_BITS,
    SURPRISES,
    contexts,
)

WORD = re.compile("[A-Za-z_]+")
INDENT = re.compile("\n((?:    ){0,11})")  # so that every change of depth has a code from 9 to 31
SPACE_BETWEEN_WORDS = re.compile("(?<=[^\0-\x7f]) (?=[^\0-\x7f])")  # it goes without saying


class Packed(NamedTuple):
    """The arguments of `unpack`."""

    data: bytes
    n_symbols: int
    words: list[str]


def pack(source: str) -> Packed:
    """For printable ASCII and line breaks.

    >>> from softmaxlite.bundle.unpack import unpack
    >>> unpack(*pack("def f(x):\\n    return [x, -x]"))
    'def f(x):\\n    return [x, -x]'
    """
    words = list(dict.fromkeys(WORD.findall(source)))
    codes = {word: chr(code) for code, word in enumerate(words, FIRST_WORD)}
    symbols = SPACE_BETWEEN_WORDS.sub("", WORD.sub(lambda word: codes[word[0]], source))
    depths = [0, *(len(indent) // 4 for indent in INDENT.findall(symbols))]
    changes = map(sub, depths[1:], depths)
    symbols = INDENT.sub(lambda _: chr(SAME_DEPTH + next(changes)), symbols)

    # The steps of `draw_symbols`, undone from the last to the first.
    backwards = bytearray()
    state = LEAST_STATE
    for share in reversed(list(_shares(symbols))):
        size = share.size()
        while state >= 256 * size * (LEAST_STATE >> SLOT_BITS):
            state, byte = divmod(state, 256)
            backwards.append(byte)
        state, rank = divmod(state, size)
        state = (state << SLOT_BITS) + share.slot(rank)
    backwards += state.to_bytes(10, "little")
    # In small letters, a constant's name has more in common with the other words.
    spellings = [f"^{word.lower()}" if word.isupper() else word for word in words]
    return Packed(bytes(reversed(backwards)), len(symbols), spellings)


class Share(NamedTuple):
    """A symbol's slots: an urn's width for each time that it is there, and then `least` more."""

    symbol: str
    chain: list[tuple[str, int]]  # each urn, and its width
    least: int

    def size(self) -> int:
        return self.least + sum(width * urn.count(self.symbol) for urn, width in self.chain)

    def slot(self, rank: int) -> int:
        """The one of this rank among them."""
        if not self.chain:
            return ord(self.symbol) * self.least + rank
        urn, width = self.chain[0]
        here = width * urn.count(self.symbol)
        if rank < here:
            return _slot_of(self.symbol, rank, urn, width)
        later = Share(self.symbol, self.chain[1:], self.least)
        return _slot_of(BLANK, later.slot(rank - here), urn, width)


def _slot_of(symbol: str, rank: int, urn: str, width: int) -> int:
    earlier, within = divmod(rank, width)
    after = urn.split(symbol, earlier + 1)[-1]
    return (len(urn) - len(after) - 1) * width + within


def _shares(symbols: str) -> Iterator[Share]:
    """Each symbol's, given those before it."""
    urns: dict[str, str] = {}
    n_known = FIRST_WORD
    last, shape, brackets = "..", "....", ".."
    recent = head = ""
    for symbol in symbols:
        drawn = NEW_WORD if ord(symbol) == n_known else symbol
        added = NEW_WORD + symbol if drawn == NEW_WORD else symbol
        keys = contexts(last, shape, brackets, head)
        chosen = [urns.get(key, BLANK) for key in keys]
        for key, urn, memory, surprise in zip(keys, chosen, MEMORIES, SURPRISES):
            blanks = "" if drawn in urn else surprise[: len(urn) ** 2]
            urns[key] = BLANK + urn[1:][-memory:] + added + blanks
        span = 1 << SLOT_BITS
        chain = []
        for urn in (*chosen, RECENT_BLANKS + recent):
            width = span // len(urn)
            span = width * urn.count(BLANK)
            chain.append((urn, width))
        yield Share(drawn, chain, span // n_known)

        last = last[1:] + symbol
        if drawn == NEW_WORD:
            n_known += 1
        if ord(symbol) >= FIRST_WORD:
            recent = (recent + symbol)[-RECENT_WORDS:]
            head = head or symbol
            symbol = "a"
        elif symbol in "([{":
            brackets += last
        elif symbol in ")]}":
            brackets = brackets[:-2] or ".."
        elif symbol < " ":
            head = ""
        shape = shape[1:] + symbol

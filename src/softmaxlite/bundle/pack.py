"""Python source as few bytes. bz2 alone would make the bundle a fifth too large.

Each name, sign and indentation is one symbol, which is drawn from a chain of urns. An urn holds
what has lately followed one context, such as the last four symbols, and some blanks. A blank
passes the draw on to the next urn, and past the last any symbol is as likely as another. A symbol
that fills much of the urns takes few bits to write, by Duda's asymmetric numeral systems.
"""

from __future__ import annotations

import re
from typing import Hashable, Iterator, NamedTuple

from .unpack import (
    BLANK,
    FIRST_INDENT,
    FIRST_WORD,
    LEAST_STATE,
    MEMORY,
    N_INDENTS,
    NEW_WORD,
    RECENT_BLANKS,
    RECENT_WORDS,
    SLOT_BITS,
    SURPRISE,
)

WORD = re.compile("[A-Za-z_]+")
INDENT = re.compile(f"\n((?:    ){{0,{N_INDENTS - 1}}})")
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
    symbols = INDENT.sub(lambda indent: chr(FIRST_INDENT + len(indent[1]) // 4), symbols)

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
    backwards += state.to_bytes(8, "little")
    return Packed(bytes(reversed(backwards)), len(symbols), words)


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
    urns: dict[Hashable, str] = {}
    n_known = FIRST_WORD
    last = shape = brackets = "...."  # a shape is the last symbols, with every word alike
    recent = ""
    for symbol in symbols:
        drawn = NEW_WORD if ord(symbol) == n_known else symbol
        added = NEW_WORD + symbol if drawn == NEW_WORD else symbol
        urns[None] = RECENT_BLANKS + recent
        span = 1 << SLOT_BITS
        chain = []
        for key in last, last[2:], (brackets[-1], shape), (brackets[-1], shape[3]), None:
            urn = urns.get(key, BLANK)
            width = span // len(urn)
            span = width * urn.count(BLANK)
            chain.append((urn, width))
            newest = added if drawn in urn else added + SURPRISE
            urns[key] = BLANK + urn[1:][-MEMORY:] + newest
        yield Share(drawn, chain, span // n_known)

        last = last[1:] + symbol
        if drawn == NEW_WORD:
            n_known += 1
        if ord(symbol) >= FIRST_WORD:
            recent = (recent + symbol)[-RECENT_WORDS:]
            symbol = "a"
        elif symbol in "([{":
            brackets += symbol
        elif symbol in ")]}":
            brackets = brackets[:-1] or "."
        shape = shape[1:] + symbol

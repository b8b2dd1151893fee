"""The half of the bundle's coder that travels with it. pack.py has the other, and the method."""

from __future__ import annotations

BLANK, NEW_WORD, WORD_EDGE = "\0", "\1", "\2"
FIRST_INDENT, FIRST_WORD = 14, 128  # the codes of symbols that stand for more than themselves
N_INDENTS = 18

MEMORY = 300  # symbols in an urn; older ones say less
SURPRISE = BLANK * 3  # goes into an urn each time that it lacked the symbol
RECENT_WORDS = 30  # in the last urn, which is for the names that were just used
RECENT_BLANKS = BLANK * 30
SLOT_BITS = 50  # the urns share out so many slots that even the last gets some
LEAST_STATE = 1 << 54  # the larger the coder's state, the less its rounding costs


def unpack(data: bytes, count: int, words: list[str]) -> str:
    table = {code: WORD_EDGE + word + WORD_EDGE for code, word in enumerate(words, FIRST_WORD)}
    for depth in range(N_INDENTS):
        table[FIRST_INDENT + depth] = "\n" + "    " * depth
    text = draw_symbols(data, count).translate(table)
    return text.replace(WORD_EDGE * 2, " ").replace(WORD_EDGE, "")


def draw_symbols(data: bytes, count: int) -> str:
    """A bundle spends most of its start here, so the five urns are written out, with no call."""
    unread = iter(data)
    after_last: dict[str, str] = {}
    after_shape: dict[str, str] = {}
    symbols = []
    state = 0
    n_known = FIRST_WORD
    last = shape = brackets = "...."
    recent = ""
    for _ in range(count):
        while state < LEAST_STATE:
            state = state << 8 | next(unread)
        state, slot = divmod(state, 1 << SLOT_BITS)

        key_b, key_c, key_d = last[2:], brackets[-1] + shape, brackets[-1] + shape[3]
        a = after_last.get(last, BLANK)
        b = after_last.get(key_b, BLANK)
        c = after_shape.get(key_c, BLANK)
        d = after_shape.get(key_d, BLANK)
        e = RECENT_BLANKS + recent
        width_a = (1 << SLOT_BITS) // len(a)
        width_b = width_a * a.count(BLANK) // len(b)
        width_c = width_b * b.count(BLANK) // len(c)
        width_d = width_c * c.count(BLANK) // len(d)
        width_e = width_d * d.count(BLANK) // len(e)
        least = width_e * len(RECENT_BLANKS) // n_known

        # Follow the slot down the urns, to its symbol and its rank among that one's slots there.
        passed = 0
        for urn, width in (a, width_a), (b, width_b), (c, width_c), (d, width_d), (e, width_e):
            place, slot = divmod(slot, width)
            symbol = urn[place]
            slot += width * urn.count(symbol, 0, place)
            if symbol != BLANK:
                break
            passed += 1
        else:
            place, slot = divmod(slot, least)
            symbol = chr(place)

        # Which of the symbol's slots it was says nothing, so that goes back into the state.
        in_a = width_a * a.count(symbol)
        in_b = width_b * b.count(symbol)
        in_c = width_c * c.count(symbol)
        in_d = width_d * d.count(symbol)
        shares = in_a, in_b, in_c, in_d, width_e * recent.count(symbol), least
        state = state * sum(shares) + sum(shares[:passed]) + slot

        added = symbol
        if symbol == NEW_WORD:
            symbol = chr(n_known)
            added += symbol
            n_known += 1
        surprising = added + SURPRISE
        after_last[last] = BLANK + a[1:][-MEMORY:] + (added if in_a else surprising)
        after_last[key_b] = BLANK + b[1:][-MEMORY:] + (added if in_b else surprising)
        after_shape[key_c] = BLANK + c[1:][-MEMORY:] + (added if in_c else surprising)
        after_shape[key_d] = BLANK + d[1:][-MEMORY:] + (added if in_d else surprising)

        symbols.append(symbol)
        last = last[1:] + symbol
        if symbol > "~":
            recent = (recent + symbol)[-RECENT_WORDS:]
            symbol = "a"
        elif symbol in "([{":
            brackets += symbol
        elif symbol in ")]}":
            brackets = brackets[:-1] or "."
        shape = shape[1:] + symbol
    return "".join(symbols)

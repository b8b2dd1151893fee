"""The half of the bundle's coder that travels with it. pack.py has the other, and the method."""

from __future__ import annotations

BLANK, NEW_WORD, WORD_EDGE = "\0", "\1", "\2"
FIRST_WORD = 128  # the code of the first word
SAME_DEPTH = 20  # and of a line break; one more indents the next line, and one less dedents it

MEMORIES = 30, 120, 1000, 1000  # symbols in each urn; older ones say less
SURPRISES = BLANK * 9, BLANK * 4, BLANK * 4, BLANK * 9  # go into an urn when it lacked the symbol
RECENT_WORDS = 30  # in the last urn, which is for the names that were just used
RECENT_BLANKS = BLANK * 30
SLOT_BITS = 50  # the urns share out so many slots that even the last gets some
LEAST_STATE = 1 << 54  # the larger the coder's state, the less its rounding costs


def unpack(data: bytes, count: int, words: list[str]) -> str:
    words = [word[1:].upper() if word[0] == "^" else word for word in words]
    pieces = []
    depth = 0
    for code in map(ord, draw_symbols(data, count)):
        if code < 32:
            depth += code - SAME_DEPTH
            pieces.append("\n" + "    " * depth)
        elif code < FIRST_WORD:
            pieces.append(chr(code))
        else:
            pieces.append(WORD_EDGE + words[code - FIRST_WORD] + WORD_EDGE)
    return "".join(pieces).replace(WORD_EDGE * 2, " ").replace(WORD_EDGE, "")


def draw_symbols(data: bytes, count: int) -> str:
    """A bundle spends most of its start here, so the five urns are written out, with no call."""
    unread = iter(data)
    urns: dict[str, str] = {}
    memory_a, memory_b, memory_c, memory_d = MEMORIES
    surprise_a, surprise_b, surprise_c, surprise_d = SURPRISES
    symbols = []
    state = 0
    n_known = FIRST_WORD
    last, shape, brackets = "..", "....", ".."
    recent = ""
    for _ in range(count):
        while state < LEAST_STATE:
            state = state << 8 | next(unread)
        state, slot = divmod(state, 1 << SLOT_BITS)

        # The keys differ in length, so the urns can share a table.
        key_a = "a" + brackets[-2] + last[1]
        key_c = brackets[-1] + shape
        key_d = "dd" + brackets[-1] + shape[3]
        a = urns.get(key_a, BLANK)
        b = urns.get(last, BLANK)
        c = urns.get(key_c, BLANK)
        d = urns.get(key_d, BLANK)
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
        # An urn that is new, and so only one blank, is hardly surprised.
        urns[key_a] = (
            BLANK + a[1:][-memory_a:] + added + ("" if in_a else surprise_a[: len(a) ** 2])
        )
        urns[last] = BLANK + b[1:][-memory_b:] + added + ("" if in_b else surprise_b[: len(b) ** 2])
        urns[key_c] = (
            BLANK + c[1:][-memory_c:] + added + ("" if in_c else surprise_c[: len(c) ** 2])
        )
        urns[key_d] = (
            BLANK + d[1:][-memory_d:] + added + ("" if in_d else surprise_d[: len(d) ** 2])
        )

        symbols.append(symbol)
        last = last[1] + symbol
        if symbol > "~":
            recent = (recent + symbol)[-RECENT_WORDS:]
            symbol = "a"
        elif symbol in "([{":
            brackets += last
        elif symbol in ")]}":
            brackets = brackets[:-2] or ".."
        shape = shape[1:] + symbol
    return "".join(symbols)

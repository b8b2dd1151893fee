"""The half of the bundle's coder that travels with it. pack.py has the other, and the method."""

from __future__ import annotations

BLANK, NEW_WORD, WORD_EDGE = "\0", "\1", "\2"
FIRST_WORD = 128  # the code of the first word
SAME_DEPTH = 20  # and of a line break; one more indents the next line, and one less dedents it

MEMORIES = 30, 60, 600, 1000, 1000  # symbols in each urn; older ones say less
SURPRISES = [BLANK * n for n in (9, 6, 6, 6, 9)]  # go into an urn when it lacked the symbol
RECENT_WORDS = 30  # in the last urn, which is for the names that were just used
RECENT_BLANKS = BLANK * 20
SLOT_BITS = 62  # the urns share out so many slots that even the last gets some
LEAST_STATE = 1 << 66  # the larger the coder's state, the less its rounding costs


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
    unread = iter(data)
    urns: dict[str, str] = {}
    symbols = []
    state = 0
    n_known = FIRST_WORD
    last, shape, brackets = "..", "....", ".."
    recent = head = ""
    for _ in range(count):
        while state < LEAST_STATE:
            state = state << 8 | next(unread)
        state, slot = divmod(state, 1 << SLOT_BITS)

        keys = contexts(last, shape, brackets, head)
        chain = []
        span = 1 << SLOT_BITS
        for urn in (*[urns.get(key, BLANK) for key in keys], RECENT_BLANKS + recent):
            width = span // len(urn)
            span = width * urn.count(BLANK)
            chain.append((urn, width))
        least = span // n_known

        # Follow the slot down the urns, to its symbol and its rank among that one's slots there.
        passed = 0
        for urn, width in chain:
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
        shares = [width * urn.count(symbol) for urn, width in chain]
        state = state * (sum(shares) + least) + sum(shares[:passed]) + slot

        added = symbol
        if symbol == NEW_WORD:
            symbol = chr(n_known)
            added += symbol
            n_known += 1
        for key, (urn, _), share, memory, surprise in zip(keys, chain, shares, MEMORIES, SURPRISES):
            kept = BLANK + urn[-memory:] if len(urn) > memory else urn
            # An urn that is new, and so only one blank, is hardly surprised.
            urns[key] = kept + (added if share else added + surprise[: len(urn) ** 2])

        symbols.append(symbol)
        last = last[1] + symbol
        if symbol > "~":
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
    return "".join(symbols)


def contexts(last: str, shape: str, brackets: str, head: str) -> tuple[str, ...]:
    """The urns to draw from. Their keys differ in length, so that they can share a table.

    A `shape` is the last symbols, with every word alike. `brackets` are those that are open, each
    after the symbol before it. `head` is the line's first word.
    """
    opener, bracket = brackets[-2], brackets[-1]
    return (
        f"a{opener}{last[1]}",
        last,
        f"{opener}{shape[2:]}ccc{head}",
        bracket + shape,
        f"ee{bracket}{shape[3]}",
    )

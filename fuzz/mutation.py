"""Changes to an input that keep most of its shape, which random bytes seldom do."""

import re

# An input names these, so that it stays small while what the parser sees is not.
_BULK = {
    b"$DEEP": b"[" * 5_000 + b"]" * 5_000,
    b"$NESTED": b'{"a":' * 900 + b"0" + b"}" * 900,  # Python can read it, but only just
    b"$LONG": b"x" * 60_000,
    b"$DIGITS": b"9" * 4_000,
    b"$ACCENTS": ("a" + "\u0301" * 25_000 + "\u0316" * 25_000).encode(),  # the worst order to normalise
}
_BULK_NAME = re.compile(b"|".join(map(re.escape, _BULK)))
_MOST_BULK = 2

_NUMBERS = [
    *b"0 1 2 3 7 99 -1 -0.0 0.5 1e-320 1e308 1e999 NaN nan Infinity -inf 2147483648 $DIGITS".split(),
    *(b"%d" % number for number in (2**63, -(2**63) - 1, 2**64, 10**400)),
]
_VALUES = [*b'null true false 0 "" [] {} [null] [[]] [0,0] {"type":[]}'.split(), *[b"$DEEP", b"$NESTED"] * 2]
_WORST_TEXTS = [*rb"\u0000 \ud800 \u001b[2J %00 $LONG $ACCENTS".split(), b"\x00", b"\xed\xa0\x80"]
_TEXTS = [
    *_WORST_TEXTS * 3,
    *rb"\udc00x \n \u202e %ed%a0%80 %ff ../ ~x".split(),
    *(b"\xff", b"\r", b"\n", b"\t", b" ", b'"', b",", b";", b"\x1b[2J"),
    *(text.encode() for text in ("ß", "İ", "ﷺ", "²", "٣", "\u0344", "\u200b", "\u2028", "👩‍👩‍👧")),
]
# The keys of JSON objects are matched only to be passed over.
_TOKEN = re.compile(rb'(?P<key>"\w+":|@.)|"[^"\n]*"|\[[^][{\n]*\]|[-$\w.\x80-\xff]+')


def expand(data):
    return _BULK_NAME.sub(lambda found: _BULK[found[0]], data, count=_MOST_BULK)


def mutate(data, chance):
    """`chance` is a random.Random."""
    tokens = [token for token in _TOKEN.finditer(data) if not token["key"]]
    way = chance.random()
    if way < 0.1 or not tokens:
        return _rearrange(data, chance)
    token = chance.choice(tokens)
    start, end = token.span()
    if way < 0.2:
        new = chance.choice(tokens)[0]
    elif way < 0.4:
        new = chance.choice(_VALUES)
    elif way < 0.45 or token[0][:1].isdigit():
        new = chance.choice(_NUMBERS)
    else:
        new, quoted = chance.choice(_TEXTS), token[0].startswith(b'"')
        start = end = chance.choice([start + quoted, end - quoted])
    return data[:start] + new + data[end:]


def _rearrange(data, chance):
    """Drop, repeat or replace one step or line."""
    separator = b"\n@" if b"\n@" in data else b"\n"
    parts = data.split(separator)
    at = chance.randrange(len(parts))
    parts[at : at + chance.randrange(2)] = chance.sample(parts, chance.randrange(2))
    return separator.join(parts)

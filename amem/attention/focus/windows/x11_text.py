"""The encodings of X11's text properties. python-xlib decodes neither compound text nor damaged UTF-8."""

import re

# Compound text is ISO 2022: an escape sequence names the character set of the low or the high half of the bytes.
_PIECES = re.compile(
    rb"\x1b%G(?P<utf8>.*?)(?:\x1b%@|\Z)"
    rb"|\x1b(?P<wide>\$?)(?P<half>[()-])(?P<set>[0-~])"
    rb"|(?P<skipped>\x1b[ -/]*[0-~]?|\x9b[0-9]*\])"
    rb"|(?P<low>[!-~]+)|(?P<high>[\xa0-\xff]+)|(?P<space>\s)",
    re.DOTALL,
)
_ISO_8859_PARTS = dict(zip("ABCDLGFHMVTY_bf", (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 13, 14, 15, 16), strict=True))
_DOUBLE_BYTE = {"A": "gb2312", "B": "euc_jp", "C": "euc_kr"}


def _codec(piece: re.Match[bytes]) -> str:
    """For the set's characters as high bytes, except that "ascii" is for low ones."""
    final = piece["set"].decode()
    if piece["wide"]:
        return _DOUBLE_BYTE.get(final, "utf-8")
    if piece["half"] == b"-":
        return f"iso8859_{_ISO_8859_PARTS.get(final, 1)}"
    return "shift_jis" if final == "I" else "ascii"


def _compound(data: bytes) -> str:
    low, high, text = "ascii", "latin-1", []
    for piece in _PIECES.finditer(data):
        if piece["half"] == b"(":
            low = _codec(piece)
        elif piece["half"]:
            high = _codec(piece)
        elif run := piece["low"]:
            text.append((run if low == "ascii" else bytes(byte | 0x80 for byte in run)).decode(low, "replace"))
        elif run := piece["high"]:
            text.append(run.decode(high, "replace"))
        elif run := piece["utf8"] or piece["space"]:
            text.append(run.decode(errors="replace"))
    return "".join(text)


def decode(data: bytes, encoding: str) -> str:
    """`encoding` is the name of the property's type."""
    if encoding == "UTF8_STRING":
        return data.decode(errors="replace")
    if encoding == "COMPOUND_TEXT" and b"\x1b" in data:
        return _compound(data)
    try:
        return data.decode()  # Latin-1 by the standard, yet many programs put UTF-8 there
    except UnicodeDecodeError:
        return data.decode("latin-1")

"""The numbers in an event's text. Events that differ in them are never repeats, so the index keeps a hash of them."""

import re
import unicodedata

_NUMBER = r"(?:(?<!\w)[-+])?\d+(?:[.,]\d+)*[a-z]*|[<>$€£¥]|[〇二三四五六七八九十百千万]"


def numbers_in(text: str) -> tuple[str, ...]:
    """Every number in the whole text, since a long text that differs only at its end is still not a repeat."""
    return tuple(re.findall(_NUMBER, unicodedata.normalize("NFKC", text).lower()))

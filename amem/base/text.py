"""Text as people and their editors save it."""

import codecs

from amem.errors import InputError

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def encoding_of(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    # UTF-16 without a mark: mostly ASCII, so every other byte is zero.
    head = data[:200]
    if head[1::2].count(0) * 4 > len(head) > 3:
        return "utf-16-le"
    if head[0::2].count(0) * 4 > len(head) > 3:
        return "utf-16-be"
    return "utf-8-sig"


def decode(data: bytes, source: str) -> str:
    """UTF-8, -16 or -32, without its mark. Other encodings cannot be told apart, so they are refused."""
    encoding = encoding_of(data)
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].count(b"\n") + 1
        raise InputError(
            "bad_encoding",
            f"{source} is not valid {encoding.removesuffix('-sig').upper()} at line {line}.",
            "Save it as UTF-8 and try again.",
        ) from error


def unix_lines(text: str) -> str:
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")

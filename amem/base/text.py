"""Text as people and their editors save it: UTF-8, -16 or -32, with or without a byte-order mark."""

import codecs
import json

from amem.errors import InputError


def decode(data: bytes, source: str, errors: str = "strict") -> str:
    """The text without its byte-order mark. `source` names it in the error, and `errors` is as in `bytes.decode`."""
    try:
        return data.decode(json.detect_encoding(data), errors)
    except UnicodeDecodeError as error:
        raise bad_encoding(error, source) from error


def bad_encoding(error: UnicodeDecodeError, source: str, first_line: int = 1) -> InputError:
    line = first_line + error.object[: error.start].count(b"\n")
    message = f"{source} is not valid {error.encoding.upper()} at line {line}."
    return InputError("bad_encoding", message, "Save it as UTF-8 and try again.")


def decode_document(data: bytes, source: str) -> str:
    """Decode for a parser: with Unix line ends, and without a second byte-order mark or an end-of-file character."""
    return without_bom(unix_lines(decode(data, source))).rstrip("\x1a\0")


def without_bom(text: str) -> str:
    """Strip the byte-order mark that remains where files were joined, or where a shell passed on `$(cat file)`."""
    return text.lstrip("\ufeff")


def is_utf8(start: bytes) -> bool:
    """Whether `decode` reads data with this start as UTF-8, whose lines can be split before they are decoded."""
    return json.detect_encoding(start).startswith("utf-8")


def encode_like(original: bytes, text: str, errors: str = "strict") -> bytes:
    """The reverse of `decode`: in the encoding, byte order and mark of the original."""
    encoding: str = json.detect_encoding(original)
    if encoding in ("utf-16", "utf-32"):  # these would write this machine's byte order
        encoding += "-le" if original.startswith(codecs.BOM_UTF16_LE) else "-be"
        text = "\ufeff" + text
    return text.encode(encoding, errors)


def unix_lines(text: str) -> str:
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")

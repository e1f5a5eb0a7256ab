import pytest

from amem.base import text
from amem.errors import InputError

ENCODINGS = ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_text_is_read_and_written_back_as_it_was_saved(encoding, mark):
    data = f"{mark}Café 日本\r\n".encode(encoding)
    assert text.decode(data, "It") == "Café 日本\r\n"
    assert text.encode_like(data, "Café 日本\r\n") == data


@pytest.mark.parametrize("mark", [b"", b"\xef\xbb\xbf"])
def test_other_bytes_are_refused_with_their_line(mark):
    with pytest.raises(InputError) as raised:
        text.decode(mark + b"one\n\xe9", "notes.md")
    assert str(raised.value) == "notes.md is not valid UTF-8 at line 2. Save it as UTF-8 and try again."


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_value_is_piped_in_as_windows_saves_it(a, encoding):
    a.run("config", "set", "sync.timeout", "-", stdin="77\r\n".encode(encoding))
    assert "77" in a.run("config", "get", "sync.timeout").stdout

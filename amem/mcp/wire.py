"""The lines that pass between an MCP client and this process."""

import os
import re

# Each escape is matched whole, so that the text after an escaped backslash is not taken for one.
_ESCAPE = re.compile(r"\\(?:ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(ud[89a-f][0-9a-f]{2})|.)", re.IGNORECASE)


def without_half_pairs(json_text: str) -> str:
    """Replace each unpaired surrogate with U+FFFD. JavaScript leaves one where it cuts a text inside an emoji."""
    return _ESCAPE.sub(lambda escape: r"\ufffd" if escape[1] else escape[0], json_text)


class Wire:
    """Takes stdin and stdout for itself, so that neither a child process nor a stray print can use them."""

    def __init__(self) -> None:
        self._input, self._output = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        with open(os.devnull, "rb") as nothing:
            os.dup2(nothing.fileno(), 0)
        os.dup2(2, 1)
        # Lines to read again, and an id in them whose answer the client has had.
        self.unread: list[str] = []
        self.answered_id = f"amem-{os.urandom(8).hex()}"

    def readline(self) -> str:
        if self.unread:
            return self.unread.pop(0)
        return without_half_pairs(self._input.readline().decode(errors="replace"))

    def write(self, line: str) -> None:
        if self.answered_id not in line:
            self._output.write(line.encode())

    def flush(self) -> None:
        self._output.flush()

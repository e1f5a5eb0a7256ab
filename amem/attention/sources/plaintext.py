"""The words of a piece of HTML."""

from html.parser import HTMLParser

_UNSEEN = ("script", "style", "template")
_INLINE = ("a", "abbr", "b", "code", "em", "i", "mark", "s", "small", "span", "strong", "sub", "sup", "u")


class _Words(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._unseen = False

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._unseen = self._unseen or tag in _UNSEEN
        self.handle_data("" if tag in _INLINE else " ")

    def handle_endtag(self, tag: str) -> None:
        self._unseen = self._unseen and tag not in _UNSEEN
        self.handle_data("" if tag in _INLINE else " ")

    def handle_data(self, data: str) -> None:
        if not self._unseen:
            self.pieces.append(data)


def of_html(html: str) -> str:
    words = _Words()
    try:
        words.feed(html)
        words.close()
    except AssertionError:  # how the parser refuses a malformed declaration; the words before it stand
        pass
    return "".join(words.pieces)

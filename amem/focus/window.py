"""A window: what counts as the same one, and what kind of thing it shows."""

import re
import unicodedata
from functools import cache
from typing import NamedTuple

from amem.focus import lexicon

# Unread counts, clocks, progress, and the marks of an unsaved file or a spinner, change while the activity does not.
_PASSING = re.compile(r"[(\[]\d+\+?[)\]]|\d+(?::\d\d)+|\d+(?:\.\d+)? ?%|\d+ (?:new|unread)\b|[●•*✳◐◑◒◓⠀-⣿]|\[\+\]")
_SEPARATORS = re.compile(r"\s+[-–—|/·•:]+\s+")


def plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().replace("’", "'").split())


def holds(text: str, phrase: str) -> bool:
    """As whole words, so that "cat" is not in "concatenate". Both are `plain`."""
    return phrase in text and bool(re.search(rf"(?<![a-z0-9]){re.escape(phrase)}(?![a-z0-9])", text))


@cache
def _pattern(listed: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z0-9])(?:{'|'.join(map(re.escape, listed.split('|')))})(?![a-z0-9])")


def cue(text: str, listed: str) -> str:
    """The first of a lexicon's entries that a `plain` text holds."""
    found = _pattern(listed).search(text)
    return found[0] if found else ""


def app_name(app: str) -> str:
    """The same for Google Chrome, google-chrome and GOOGLE_CHROME.exe."""
    return plain(re.sub(r"[-_]|\.(?:exe|app)$", " ", plain(app)))


class Window(NamedTuple):
    app: str
    title: str = ""

    @property
    def context(self) -> tuple[str, str]:
        return app_name(self.app), plain(_PASSING.sub(" ", plain(self.title)))

    def is_among(self, *lists: str) -> bool:
        return any(cue(app_name(self.app), listed) for listed in lists)

    @property
    def is_broad(self) -> bool:
        """Whether the app's name says little of what is done in it."""
        return self.is_among(
            lexicon.BROWSERS, lexicon.CALLS, lexicon.CHAT, lexicon.MAIL, lexicon.MUSIC, lexicon.PLAYERS
        )

    @property
    def is_own(self) -> bool:
        """The console, a notification, or a terminal that is running amem. An editor in a folder `amem` is not."""
        title = plain(self.title)
        is_console = self.is_among(lexicon.BROWSERS) and title.startswith("amem · ")
        return (
            is_console
            or app_name(self.app) == "amem"
            or bool(re.match(r"amem(?:$|:? (?:focus|serve|console)\b)", title))
        )

    @property
    def parts(self) -> list[str]:
        """Of a browser's title, less the browser's own name and whatever follows that."""
        parts = [part for each in _SEPARATORS.split(plain(self.title)) if (part := plain(_PASSING.sub(" ", each)))]
        own = [at for at, part in enumerate(parts) if at and len(part.split()) <= 3 and cue(part, lexicon.BROWSERS)]
        return parts[: own[-1]] if own else parts

    def site_among(self, *lists: str) -> str:
        """A site names itself last or first, and alone. So "Netflix/zuul · GitHub" is not Netflix."""
        if not (self.is_among(lexicon.BROWSERS) and (parts := self.parts)):
            return ""
        last, first = parts[-1], parts[0].partition(": ")[0]
        last = "reddit" if re.fullmatch(r"r/\w+", last) else last
        known = {name for listed in lists for name in listed.split("|")}
        # "Steam - Wikipedia" and "Netflix - Google Search" are pages of the site that comes last.
        is_claimed = any(last in listed.split("|") for listed in _SITES)
        return last if last in known else first if first in known and not is_claimed else ""


_SITES = (lexicon.WORK_SITES, lexicon.SEARCHES, lexicon.PLAY_SITES, lexicon.MIXED_SITES, lexicon.MAIL, lexicon.CHAT)

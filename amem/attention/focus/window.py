"""A window: what counts as the same one, and what kind of thing it shows."""

import re
import unicodedata
from functools import cache
from typing import NamedTuple

from amem.attention.focus import wordlists

# Unread counts, clocks, progress, and the marks of an unsaved file or a spinner, change while the activity does not.
_PASSING = re.compile(r"[(\[]\d+\+?[)\]]|\d+(?::\d\d)+|\d+(?:\.\d+)? ?%|\d+ (?:new|unread)\b|[●•*✳◐◑◒◓⠀-⣿]|\[\+\]")
_SEPARATORS = re.compile(r"\s+[-–—|/·•:]+\s+|_(?=哔哩哔哩|bilibili)")
# What a browser says of a tab, between the page's title and its own name.
_TAB_STATE = (
    r" [-–—] (?:audio (?:playing|muted)|pinned|(?:high )?memory usage [-–—] [\d.,]+ ?[kmg]b|part of (?:unnamed )?group"
    r"[^-–—]*?|(?:camera|microphone)[a-z ]* recording|video playing in picture.in.picture mode)(?= [-–—] |$)"
    r"| and \d+ more pages?(?= [-–—] |$)"
)
_BROWSER_NAME = (
    rf"(?:(?:google|mozilla|microsoft) ?)?(?:{wordlists.BROWSERS})(?<!^browser)"
    r"(?: (?:browser|beta|dev|canary|nightly|developer edition|gx))?(?: \(.*\))?"
)
# Edge and Firefox put a profile's name before their own, where only a usual one can be told from a site's.
_PROFILE_NAME = r"(?:personal|work|school|default|original profile|profile|person)(?: \d+)?"


def plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().replace("’", "'").replace("\u200b", "").split())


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


def cues(text: str, listed: str) -> set[str]:
    return set(_pattern(listed).findall(text))


def is_one_of(name: str, *lists: str) -> bool:
    return any(name in listed.split("|") for listed in lists)


def app_name(app: str) -> str:
    """The same for Google Chrome, google-chrome and GOOGLE_CHROME.exe."""
    return plain(re.sub(r"[-_]|\.(?:exe|app)$", " ", plain(app)))


class Window(NamedTuple):
    app: str
    title: str = ""

    @property
    def context(self) -> tuple[str, str]:
        return app_name(self.app), plain(_PASSING.sub(" ", re.sub(_TAB_STATE, "", plain(self.title))))

    @property
    def product(self) -> str:
        """The app's name without its maker or version: chess for org.gnome.Chess, minecraft for Minecraft* 1.21."""
        return re.sub(r"^(?:(?:com|org|net|io)\.\w+\.|gnome )|(?: app|\*)? [\d.]+$", "", app_name(self.app))

    @property
    def is_for_play(self) -> bool:
        return is_one_of(self.product, wordlists.GAMES, wordlists.PLAY_APPS)

    def is_among(self, *lists: str) -> bool:
        return any(cue(app_name(self.app), listed) for listed in lists)

    @property
    def is_broad(self) -> bool:
        """Whether the app's name says little of what is done in it."""
        return self.is_among(
            wordlists.BROWSERS, wordlists.CALLS, wordlists.CHAT, wordlists.MAIL, wordlists.MUSIC, wordlists.PLAYERS
        )

    @property
    def is_own(self) -> bool:
        """The console, a notification, or a terminal that is running amem. An editor in a folder `amem` is not."""
        title = plain(self.title)
        is_console = self.is_among(wordlists.BROWSERS) and title.startswith("amem · ")
        return (
            is_console
            or app_name(self.app) == "amem"
            or bool(re.match(r"amem(?:$|:? (?:focus|serve|console)\b)", title))
        )

    @property
    def parts(self) -> list[str]:
        """Of the title, less all that a browser adds to a page's."""
        title = re.sub(_TAB_STATE, "", plain(self.title))
        parts = [part for each in _SEPARATORS.split(title) if (part := plain(_PASSING.sub(" ", each)))]
        if not self.is_among(wordlists.BROWSERS):
            return parts
        own = [at for at, part in enumerate(parts) if at and re.fullmatch(_BROWSER_NAME, part)]
        if not own:
            return parts
        *page, last = parts[: own[-1]]
        # Edge counts the other tabs right after the page, so a single part after that is the profile.
        follows_count = re.search(rf" and \d+ more pages? - {re.escape(last)} - ", plain(self.title))
        is_profile = follows_count or ("chrom" not in parts[own[-1]] and re.fullmatch(_PROFILE_NAME, last))
        return page if page and is_profile else [*page, last]

    @property
    def page(self) -> str:
        return " - ".join(self.parts)

    def site_among(self, *lists: str) -> str:
        return site if (site := self._site()) and is_one_of(site, *lists) else ""

    def _site(self) -> str:
        """A site names itself last or first, and alone. So "Netflix/zuul · GitHub" is not Netflix."""
        if not (self.is_among(wordlists.BROWSERS) and (parts := self.parts)):
            return ""
        last, first = parts[-1], parts[0].partition(": ")[0]
        if re.fullmatch(r"r/\w+", last):
            return "reddit"
        if last.startswith("instagram photos and videos"):
            return "instagram"
        # "Steam - Wikipedia" and "Netflix - Google Search" are pages of the site that comes last.
        if is_one_of(last, *_SITES):
            return last
        # "Twitch - Acme wiki" is a page about Twitch, on a site that is not known.
        if is_one_of(first, wordlists.PLAY_SITES, wordlists.FEEDS) and not is_one_of(first, wordlists.NAMED_FIRST):
            return first if cue(self.page, wordlists.SLOGANS) else ""
        return first


_SITES = (
    *(wordlists.WORK_SITES, wordlists.SEARCHES, wordlists.PLAY_SITES, wordlists.MIXED_SITES),
    *(wordlists.MAIL, wordlists.CHAT, wordlists.CALLS, wordlists.MUSIC),
)

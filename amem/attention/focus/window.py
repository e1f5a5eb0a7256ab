"""Normalizing a window's app and title, and recognizing which kind of app or site it shows."""

import re
import unicodedata
from functools import cache
from typing import NamedTuple

from amem.attention.focus import wordlists

# Unread counts, clocks, progress, and the marks of an unsaved file or a spinner, change while the activity does not.
_TRANSIENT = re.compile(
    r"[(\[]\d+\+?[)\]]|(?<!\d)\d++(?:(?::\d\d)+|(?:\.\d+)? ?%| (?:new|unread)\b)|[●•*✳◐◑◒◓⠀-⣿]|\[\+\]"
)
_SEPARATORS = re.compile(r"(?<!\s)\s+[-–—|/·•:]+\s+|_(?=哔哩哔哩|bilibili)")
# A tab's state, which a browser puts between the page's title and its own name.
_TAB_STATE = (
    r" [-–—] (?:audio (?:playing|muted)|pinned|(?:high )?memory usage [-–—] [\d.,]+ ?[kmg]b|part of (?:unnamed )?group"
    r"[^-–—]*?|(?:camera|microphone)[a-z ]* recording|video playing in picture.in.picture mode)(?= [-–—] |$)"
    r"| and \d+ more pages?(?= [-–—] |$)"
)
_BROWSER_NAME = (
    rf"(?:(?:google|mozilla|microsoft) ?)?(?:{wordlists.BROWSERS})(?<!^browser)"
    r"(?: (?:browser|beta|dev|canary|nightly|developer edition|gx))?(?: \(.*\))?"
)
# Edge and Firefox put the browser profile's name before their own. Only common names can be told from a site's.
_PROFILE_NAME = r"(?:personal|work|school|default|original profile|profile|person)(?: \d+)?"


def normalize(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().replace("’", "'").replace("\u200b", "").split())


def has_phrase(text: str, phrase: str) -> bool:
    """Whether `text` contains `phrase` as whole words, so "cat" is not in "concatenate". Both must be normalized."""
    return phrase in text and bool(re.search(rf"(?<![a-z0-9]){re.escape(phrase)}(?![a-z0-9])", text))


@cache
def _pattern(listed: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z0-9])(?:{'|'.join(map(re.escape, listed.split('|')))})(?![a-z0-9])")


def cue(text: str, listed: str) -> str:
    """The first entry of the word list `listed` that occurs in the normalized `text`, or ""."""
    found = _pattern(listed).search(text)
    return found[0] if found else ""


def cues(text: str, listed: str) -> set[str]:
    return set(_pattern(listed).findall(text))


def is_one_of(name: str, *lists: str) -> bool:
    return any(name in listed.split("|") for listed in lists)


def app_name(app: str) -> str:
    """An app's normalized name, which is the same for Google Chrome, google-chrome and GOOGLE_CHROME.exe."""
    return normalize(re.sub(r"[-_]|\.(?:exe|app)$", " ", normalize(app)))


class Window(NamedTuple):
    app: str
    title: str = ""

    @property
    def context(self) -> tuple[str, str]:
        """The normalized app and title. Two windows with the same context count as the same window."""
        return app_name(self.app), normalize(_TRANSIENT.sub(" ", re.sub(_TAB_STATE, "", normalize(self.title))))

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
    def is_multipurpose(self) -> bool:
        """Whether the app's name says little of what is done in it."""
        return self.is_among(
            wordlists.BROWSERS, wordlists.CALLS, wordlists.CHAT, wordlists.MAIL, wordlists.MUSIC, wordlists.PLAYERS
        )

    @property
    def is_own(self) -> bool:
        """Whether this is amem's console, notification or terminal. An editor in a folder named `amem` is not."""
        title = normalize(self.title)
        is_console = self.is_among(wordlists.BROWSERS) and title.startswith("amem · ")
        return (
            is_console
            or app_name(self.app) == "amem"
            or bool(re.match(r"amem(?:$|:? (?:focus|serve|console)\b)", title))
        )

    @property
    def parts(self) -> list[str]:
        """The title split at its separators, without the parts that a browser adds to a page's title."""
        title = re.sub(_TAB_STATE, "", normalize(self.title))
        parts = [part for each in _SEPARATORS.split(title) if (part := normalize(_TRANSIENT.sub(" ", each)))]
        if not self.is_among(wordlists.BROWSERS):
            return parts
        own = [at for at, part in enumerate(parts) if at and re.fullmatch(_BROWSER_NAME, part)]
        if not own:
            return parts
        *page, last = parts[: own[-1]]
        # Edge counts the other tabs right after the page, so a single part after that is the profile.
        follows_count = re.search(rf" and \d+ more pages? - {re.escape(last)} - ", normalize(self.title))
        is_profile = follows_count or ("chrom" not in parts[own[-1]] and re.fullmatch(_PROFILE_NAME, last))
        return page if page and is_profile else [*page, last]

    @property
    def page(self) -> str:
        return " - ".join(self.parts)

    def site_among(self, *lists: str) -> str:
        return site if (site := self._site()) and is_one_of(site, *lists) else ""

    def _site(self) -> str:
        """The site's name: the whole last or first part of the title. So "Netflix/zuul · GitHub" is not Netflix."""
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
